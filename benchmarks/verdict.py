"""The accuracy of the verdict and of the automatic k: `python -m benchmarks.verdict`.

Every case runs through `clustering.analyse`, with default settings unless its model has others.
The reference files are read from the directory in GROUPFINDER_DATA.
"""

import argparse
import os
import timeit
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

import clustering
from clustering.core import Floats
from clustering.evaluation.silhouette import compute_silhouettes
from clustering.evaluation.stability import measure_stability
from clustering.evaluation.verdict import evaluate_separation
from clustering.pipeline import Analysis
from clustering.selection.cluster_count import sweep_k
from support.evaluation_datasets import NULL_MODELS, analyse_reference_datasets, draw_log_uniform

# The range of a mixture's mean cluster size.
CLUSTER_SIZE_RANGES = {"30 to 150 rows a group": (30, 150), "12 to 30 rows a group": (12, 30)}
# The distance from each centre to its nearest neighbour, in standard deviations.
CENTRE_DISTANCE = 6.0


def draw_mixture(rng: Generator, k: int, mean_size: int, column_count: int) -> Floats:
    """Return k spherical Gaussian clusters, with sizes within 25% of `mean_size`."""
    centres = np.zeros((1, column_count))
    while len(centres) < k:
        direction = rng.normal(size=column_count)
        centre = rng.choice(centres) + CENTRE_DISTANCE * direction / np.linalg.norm(direction)
        if np.linalg.norm(centres - centre, axis=1).min() > CENTRE_DISTANCE - 1e-9:
            centres = np.vstack([centres, centre])
    sizes = (mean_size * rng.uniform(0.75, 1.25, k)).round().astype(int)
    means = np.repeat(centres, sizes, axis=0)
    return rng.permutation(means + rng.normal(size=means.shape))


def print_null_model_table(seed: int, draw_count: int) -> None:
    print("| One cloud | Clear | Weak | None |\n|---|--:|--:|--:|")
    for index, (name, model) in enumerate(NULL_MODELS.items()):
        rng, counts = np.random.default_rng([seed, index]), Counter[str]()
        for _ in range(draw_count):
            row_count = draw_log_uniform(rng, *model.row_range)
            data = model.draw_data(rng, (row_count, draw_log_uniform(rng, *model.column_range)))
            counts[clustering.analyse(data, **model.settings).verdict] += 1
        rates = (f"{counts[level] / draw_count:.0%}" for level in ("clear", "weak", "none"))
        print(f"| {name} | {' | '.join(rates)} |", flush=True)


def print_mixture_table(seed: int, draw_count: int) -> None:
    print("\n| 2 to 10 groups, 6 deviations apart | Right k | Clear | Both |\n|---|--:|--:|--:|")
    for name, size_range in CLUSTER_SIZE_RANGES.items():
        rng, outcomes = np.random.default_rng([seed, *size_range]), []
        for index in range(draw_count):
            k, mean_size = 2 + index % 9, draw_log_uniform(rng, *size_range)
            values = draw_mixture(rng, k, mean_size, draw_log_uniform(rng, 2, 30))
            analysis = clustering.analyse(values)
            is_correct_k, is_clear = analysis.k == k, analysis.verdict == "clear"
            outcomes.append((is_correct_k, is_clear, is_correct_k and is_clear))
        rates = (f"{rate:.1%}" for rate in np.mean(outcomes, axis=0))
        print(f"| {name} | {' | '.join(rates)} |", flush=True)


def print_reference_table() -> None:
    print("\n| Data | Classes | Suggested k | Verdict | With k = classes |\n|---|--:|--:|---|---|")
    directory = Path(os.environ.get("GROUPFINDER_DATA") or "no-such-directory")
    for name, k, analysis in analyse_reference_datasets(directory):
        print(f"| {name} | {k} | {analysis.k} | {analysis.verdict} | {analysis.but(k=k).verdict} |")


def run_evaluation(analysis: Analysis) -> None:
    space, features = analysis.prepared.space, analysis.prepared.features
    labels = analysis.partition.labels
    sweep_k(space, features)
    compute_silhouettes(space, labels)
    measure_stability(labels, analysis.clustering.fit_resample)
    evaluate_separation(space, labels, features)


def run_sklearn_sweep(analysis: Analysis) -> None:
    points = analysis.prepared.space.points
    for k in range(2, 11):
        silhouette_score(points, KMeans(k, random_state=0).fit_predict(points))


def print_timing_table(seed: int) -> None:
    rng = np.random.default_rng(seed)
    datasets = {
        "5 groups, 2 columns": draw_mixture(rng, 5, 300, 2)[:1000],
        "10 groups, 10 columns": draw_mixture(rng, 10, 150, 10)[:1000],
        "One cloud, 50 columns": rng.normal(size=(1000, 50)),
    }
    print("\n| 1,000 rows | Summary, s | scikit-learn sweep, s | Ratio |\n|---|--:|--:|--:|")
    for name, values in datasets.items():
        analysis = clustering.analyse(values)
        seconds, baseline = (
            min(timeit.repeat(partial(function, analysis), number=1, repeat=5))
            for function in (run_evaluation, run_sklearn_sweep)
        )
        print(f"| {name} | {seconds:.3f} | {baseline:.3f} | {seconds / baseline:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=7301)
    parser.add_argument("--draws", type=int, default=60, help="datasets per null model")
    options = parser.parse_args()
    print_null_model_table(options.seed, options.draws)
    print_mixture_table(options.seed, 6 * options.draws)
    print_reference_table()
    print_timing_table(options.seed)


if __name__ == "__main__":
    main()
