"""Trees, k-means, bisecting and MDS through the public API, against the fastest peer libraries."""

import os
import sys
from functools import partial
from pathlib import Path

import fastcluster
import numpy as np
import pandas as pd
import s_gd2
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist
from sklearn.cluster import BisectingKMeans, KMeans
from sklearn.datasets import load_digits, make_blobs
from sklearn.decomposition import PCA
from sklearn.manifold import MDS

from benchmarks.timing import (
    format_ratio,
    format_seconds,
    measure_best_times,
    print_header,
    print_row,
)
from clustering import analyse

REFERENCE_DIRECTORY = Path(os.environ.get("GROUPFINDER_DATA", "no-such-directory"))
SCIPY_METRIC_NAMES = {"pearson": "correlation", "manhattan": "cityblock"}
# Row count, column count, linkage, metric and target speed-up.
TREE_CASES = [
    (5_000, 700, "average", "pearson", 8),
    (10_000, 20, "average", "pearson", 2),
    (20_000, 2, "ward", "euclidean", 8),
    (20_000, 2, "single", "euclidean", 2),
    (5_000, 10, "ward", "euclidean", 2),
    (20_000, 14, "ward", "euclidean", 2),
    (4_000, 40, "ward", "euclidean", 2),
    (3_000, 30, "complete", "manhattan", 2),
    (1_000, 50, "average", "euclidean", 2),
    (100, 700, "average", "pearson", 2),
]


def generate_blobs(row_count, column_count, cluster_std=3.0, cluster_count=20):
    options = {"centers": cluster_count, "cluster_std": cluster_std, "random_state": row_count}
    return make_blobs(row_count, column_count, **options)[0]


def generate_noise(row_count, column_count):
    return np.random.default_rng(row_count).normal(size=(row_count, column_count))


def generate_large_tables():
    return {
        "200,000 × 16, apart": generate_blobs(200_000, 16, 1.0),
        "200,000 × 16, overlapping": generate_blobs(200_000, 16, 6.0, 35),
        "20,000 × 300, apart": generate_blobs(20_000, 300, 3.0),
        "20,000 × 300, overlapping": generate_blobs(20_000, 300, 30.0, 35),
        "50,000 × 10, no groups": generate_noise(50_000, 10),
    }


def build_tree(values, method, metric):
    return analyse(values, linkage=method, distance=metric, scale="none").tree


def compare_trees(row_count, column_count, method, metric, target):
    values = generate_blobs(row_count, column_count)
    scipy_metric = SCIPY_METRIC_NAMES.get(metric, metric)
    peers = {}
    if row_count <= 10_000:
        peers["SciPy"] = partial(linkage, values, method, scipy_metric)
        peers["fastcluster"] = partial(fastcluster.linkage, values, method, scipy_metric)
    if method in ("ward", "single"):
        peers["linkage_vector"] = partial(fastcluster.linkage_vector, values, method)
    (seconds, tree), *peer_runs = measure_best_times(
        partial(build_tree, values, method, metric), *peers.values()
    )
    peer_name, (peer_seconds, expected_tree) = min(
        zip(peers, peer_runs, strict=True), key=lambda named_run: named_run[1][0]
    )
    print_row(
        f"{method}, {metric}, {row_count:,} × {column_count}",
        format_seconds(seconds),
        f"{peer_name} {format_seconds(peer_seconds)}",
        format_ratio(peer_seconds / seconds, target),
        f"{target}×",
        "yes" if np.allclose(tree, expected_tree, rtol=1e-7, atol=1e-10) else "**no**",
    )


def benchmark_trees():
    print_header("Tree", "Ours", "Fastest peer", "Ratio", "Target", "Same tree")
    for case in TREE_CASES:
        compare_trees(*case)
    values = generate_blobs(5_000, 700)
    (midpoint_seconds, _), (average_seconds, _) = measure_best_times(
        *(partial(build_tree, values, method, "pearson") for method in ("midpoint", "average"))
    )
    ratio = midpoint_seconds / average_seconds
    print(f"\nMidpoint, Pearson: {ratio:.1f} times the time of average (target: 3).")


def compare_partitions(label, values, k, algorithm, create_peer, target, best_known_sse=None):
    """Print the median time and SSE over several seeds, against a scikit-learn estimator."""

    def compute_sse(seed):
        return analyse(values, algorithm=algorithm, k=k, scale="none", seed=seed).sse

    def compute_peer_sse(seed):
        return create_peer(k, random_state=seed).fit(values).inertia_

    runs = [
        measure_best_times(
            partial(compute_sse, seed), partial(compute_peer_sse, seed), max_repeats=3
        )
        for seed in range(15 if values.size < 20_000 else 5)
    ]
    (seconds, sse), (peer_seconds, peer_sse) = np.median(runs, axis=0)
    excess_over_best = ""
    if best_known_sse:
        max_sse = np.max(runs, axis=0)[0, 1]
        excess_over_best = f"{sse / best_known_sse - 1:+.2%} ({max_sse / best_known_sse - 1:+.2%})"
    times = map(format_seconds, (seconds, peer_seconds))
    ratio = format_ratio(peer_seconds / seconds, target)
    print_row(label, k, *times, ratio, f"{sse / peer_sse - 1:+.2%}", excess_over_best)


def benchmark_kmeans():
    columns = ("k", "Ours", "KMeans(n_init=10)", "Ratio", "SSE against it")
    print_header("k-means (target 3×)", *columns, "Against best known (worst seed)")
    create_peer = partial(KMeans, n_init=10)
    if (REFERENCE_DIRECTORY / "benchmarks").is_dir():
        cases = pd.read_csv(REFERENCE_DIRECTORY / "expected/best_known_sse.tsv", sep="\t")
        for _, case in cases.iterrows():
            table = pd.read_csv(REFERENCE_DIRECTORY / f"benchmarks/{case.dataset}.tsv", sep="\t")
            values = table.drop(columns="label", errors="ignore").to_numpy(float)
            compare_partitions(case.dataset, values, case.k, "kmeans", create_peer, 3, case.sse)
    for label, values in generate_large_tables().items():
        compare_partitions(label, values, 20, "kmeans", create_peer, 3)


def benchmark_bisecting():
    columns = ("k", "Ours", "BisectingKMeans(n_init=5)", "Ratio", "SSE against it", "")
    print_header("Bisecting (target 2×)", *columns)
    tables = {"1,000 × 5": generate_blobs(1_000, 5)} | generate_large_tables()
    for label, values in tables.items():
        compare_partitions(label, values, 20, "bisecting", partial(BisectingKMeans, n_init=5), 2)


def benchmark_mds():
    print_header("MDS of the digits, 1,797 × 64", "Time", "Ratio", "Target", "Stress")
    values = load_digits().data
    pca_coordinates = PCA(2).fit_transform(values)

    def run_scikit_learn():
        return MDS(2, n_init=1, init="classical_mds").fit_transform(values, init=pca_coordinates)

    (seconds, coordinates), *peer_runs = measure_best_times(
        lambda: analyse(values, scale="none", distance="euclidean").mds,
        run_scikit_learn,
        lambda: s_gd2.mds_direct(len(values), pdist(values), random_seed=0),
    )
    distances = pdist(values)

    def format_stress(projection):
        return f"{np.linalg.norm(pdist(projection) - distances) / np.linalg.norm(distances):.5f}"

    print_row("Ours", format_seconds(seconds), "", "", format_stress(coordinates))
    targets = {"scikit-learn": 50, "s_gd2": 20}
    for (name, target), (peer_seconds, projection) in zip(targets.items(), peer_runs, strict=True):
        ratio, stress = format_ratio(peer_seconds / seconds, target), format_stress(projection)
        print_row(name, format_seconds(peer_seconds), ratio, f"{target}×", stress)


SECTIONS = {
    "trees": benchmark_trees,
    "kmeans": benchmark_kmeans,
    "bisecting": benchmark_bisecting,
    "mds": benchmark_mds,
}


def main():
    # A warm-up. Compilation time is measured by the dashboard benchmark.
    for algorithm in ("hierarchical", "kmeans", "bisecting"):
        assert analyse(generate_blobs(1_000, 5), algorithm=algorithm, k=3).sse
    assert analyse(generate_blobs(1_000, 5), distance="manhattan").stress
    for name in sys.argv[1:] or SECTIONS:
        SECTIONS[name]()


if __name__ == "__main__":
    main()
