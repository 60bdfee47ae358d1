"""Time and memory of the largest trees, and agreement of approximate results with exact ones."""

import multiprocessing
import os
from functools import partial
from unittest.mock import patch

from sklearn.metrics import adjusted_rand_score

from benchmarks.methods import generate_blobs
from benchmarks.timing import (
    format_seconds,
    get_peak_megabytes,
    measure_seconds,
    print_header,
    print_row,
)
from clustering import analyse
from clustering.runtime import limits

# Row count, linkage and metric.
TREE_CASES = [
    (200_000, "ward", "great-circle"),
    (200_000, "single", "great-circle"),
    (8_500, "average", "euclidean"),
    (8_500, "midpoint", "manhattan"),
    (30_000, "ward", "euclidean"),
    (200_000, "ward", "euclidean"),
]
AGREEMENT_ROW_COUNT = 12_000


def measure_tree(row_count, linkage, metric):
    column_count = 2 if metric == "great-circle" else 10
    values = generate_blobs(row_count, column_count, 1.0)
    result = analyse(values, linkage=linkage, distance=metric, k=20)
    seconds = measure_seconds(lambda: result.labels)
    label = f"{linkage}, {metric}, {row_count:,} × {column_count}"
    method = "micro-clusters" if result.clustering.tree.notices else "exact"
    print_row(label, method, format_seconds(seconds), f"{get_peak_megabytes()} MB")


def benchmark_large_trees():
    print_header("Trees, limits as for 1 GB", "Built", "Time", "Process's peak")
    with patch.dict(os.environ, GROUPFINDER_MEMORY_MB="1024"):
        for case in TREE_CASES:
            # A new process reads the limits again and has a separate memory peak.
            process = multiprocessing.get_context("spawn").Process(target=measure_tree, args=case)
            process.start()
            process.join()
            assert process.exitcode == 0, f"{case} ended with exit code {process.exitcode}."


def compute_exact_and_approximate(compute, tables, limit_name, max_exact_rows):
    """Return the pair of results for each table, switching method through `limits.<limit_name>`."""
    results = []
    for limit in (AGREEMENT_ROW_COUNT, max_exact_rows):
        with patch.object(limits, limit_name, limit):
            results.append([compute(table) for table in tables])
    return zip(*results, strict=True)


def compute_labels(table, linkage):
    return analyse(table, linkage=linkage, k=10).labels


def compute_stress(table):
    return analyse(table).stress


def benchmark_approximations():
    print_header("12,000 × 20 in 10 groups, k=10", "Groups apart", "Groups overlapping")
    tables = [generate_blobs(AGREEMENT_ROW_COUNT, 20, std, 10) for std in (1.5, 6.0)]
    for linkage in ("ward", "average"):
        compute = partial(compute_labels, linkage=linkage)
        pairs = compute_exact_and_approximate(compute, tables, "TREE_ROWS", 8_000)
        scores = (f"{adjusted_rand_score(*pair):.2f}" for pair in pairs)
        print_row(f"Adjusted Rand, {linkage} tree over micro-clusters and exact", *scores)
    pairs = compute_exact_and_approximate(compute_stress, tables, "MDS_ROWS", limits.MDS_ROWS)
    stresses = (f"{exact:.3f}, {approximate:.3f}" for exact, approximate in pairs)
    print_row("Stress, exact and through landmarks", *stresses)


if __name__ == "__main__":
    benchmark_large_trees()
    benchmark_approximations()
