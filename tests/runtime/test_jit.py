import subprocess
import sys

import numpy as np

from clustering import analyse, load
from clustering.runtime.jit import disable_jit


def test_interpreted_and_compiled_kernels_give_same_analysis():
    compiled = analyse(load("sample:countries"))
    with disable_jit():
        # These attributes are lazy, so they must be read while the JIT is disabled.
        interpreted = analyse(load("sample:countries"))
        tree, labels, points = interpreted.tree, interpreted.labels, interpreted.mds
        stability = interpreted.evaluation.stability
    np.testing.assert_allclose(tree, compiled.tree, rtol=1e-10)
    assert labels == compiled.labels
    np.testing.assert_allclose(points, compiled.mds, atol=1e-3)
    np.testing.assert_array_equal(stability, compiled.evaluation.stability)


def test_first_chart_imports_neither_numba_nor_scipy():
    script = """
import sys, clustering
from clustering.runtime.jit import disable_jit
from clustering.figures.scatter import plot_scatter
with disable_jit():
    result = clustering.analyse(clustering.load("sample:countries"))
    assert result.clusters and plot_scatter(result).data
print(*sorted({"numba", "scipy", "plotly"} & set(sys.modules)))
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (process.stdout.split(), process.stderr) == (["plotly"], "")
