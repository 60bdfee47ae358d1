import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

from clustering.projection.lbfgs import minimise_lbfgs


@pytest.mark.parametrize("dimension_count", [2, 3])
def test_converges_to_rosenbrock_minimum(dimension_count):
    initial_point = np.zeros(dimension_count)
    minimum = minimise_lbfgs(lambda x: (rosen(x), rosen_der(x)), initial_point, 1e-3, 1e-12)
    np.testing.assert_allclose(minimum, 1, atol=1e-5)
