"""Random tables under random settings give a valid result or an expected error."""

import json
import os
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

from clustering import Analysis, GroupfinderError, analyse, place
from clustering.core import NO_CLUSTER, Role
from clustering.core.settings import OPTIONS
from clustering.exports.formats import FORMATS, build_export
from clustering.exports.json_output import serialise_analysis
from clustering.exports.tables import TABLES
from clustering.figures import evaluation, profiles, sse, tables
from clustering.figures.animation import plot_iterations
from clustering.figures.cluster_map import build_cluster_map
from clustering.figures.dendrogram import plot_dendrogram
from clustering.figures.heatmap import plot_heatmap
from clustering.figures.scatter import plot_scatter
from clustering.figures.tree_layout import compute_tree_layout
from clustering.pipeline import row_queries, sensitivity
from clustering.pipeline.cache import StageCache
from clustering.pipeline.cross_tabulation import build_cross_table, list_unused_columns
from clustering.pipeline.geographic_summary import has_locations, summarise_locations
from clustering.pipeline.iteration_history import find_worst_initialisation
from clustering.selection.validation import CHOICES
from clustering.sources.loading import read_files

# To search further: GROUPFINDER_CASES=5000 pytest tests/pipeline/test_any_settings.py
CASE_COUNT = int(os.environ.get("GROUPFINDER_CASES", "50"))
WORDS = ["rain", "wind", "storm", "goal", "match", "team", "bread", "oven", "flour", "the", "and"]
COLUMNS = {
    "size": lambda rng, n: (rng.normal(size=n) * 10.0 ** rng.integers(-3, 7)).round(6),
    "extreme": lambda rng, n: rng.choice([0, 1e-200, 1e-9, 1e9 + 0.1, 1e9 + 0.2, -1e14], n),
    "count": lambda rng, n: rng.poisson(1, n),
    "flag": lambda rng, n: rng.integers(0, 2, n),
    "same": lambda rng, n: np.full(n, rng.choice([0, 1, 0.1])),
    "colour": lambda rng, n: rng.choice(["red", "<b>green", "=blue"], n),
    "answer": lambda rng, n: rng.choice(["yes", "no"], n),
    "opinion": lambda rng, n: rng.choice(["Disagree", "Neutral", "Agree", "Don't know"], n),
    "remark": lambda rng, n: [" ".join(rng.choice(WORDS, rng.integers(1, 16))) for _ in range(n)],
    "name": lambda rng, n: [f"O'Name {row}" for row in range(n)],
}
# Exports add columns with these names.
CONFLICTING_HEADERS = ["Group", "Group name", "Name", "Row", "Latitude", "x", "text", "Rows", "ID"]
COLUMN_MIXES = [
    list(COLUMNS),
    ["size"],
    ["extreme", "count", "same"],
    ["flag"],
    ["remark", "colour"],
]
EXPECTED_ERRORS = {
    "bad-setting",
    "cannot-pivot",
    "cannot-transpose",
    "no-words",
    "nothing-to-group-by",
    "too-few-rows",
    "unknown-column",
    "unsuitable-distance",
    "unsuitable-role",
}


@contextmanager
def allow_expected_errors():
    try:
        yield
    except GroupfinderError as error:
        assert error.code in EXPECTED_ERRORS
        assert error.problem and error.remedy
        # Every drawn value is valid by itself. Only a height can conflict with the algorithm.
        assert error.code != "bad-setting" or error.problem.startswith("height=")


def generate_table(rng):
    n = int(rng.integers(2, rng.choice([5, 12, 41])))
    column_types = rng.choice(COLUMN_MIXES[rng.integers(len(COLUMN_MIXES))], rng.integers(1, 7))
    table = pd.DataFrame(
        {f"{name} {index}": COLUMNS[name](rng, n) for index, name in enumerate(column_types)}
    )
    if rng.random() < 0.3:
        table.columns = rng.permutation(CONFLICTING_HEADERS)[: len(column_types)]
    if rng.random() < 0.2:
        table["latitude"], table["longitude"] = rng.uniform(-1, 1, (2, n)) * [[90], [180]]
    if rng.random() < 0.3:
        table = table.iloc[rng.integers(0, rng.integers(1, n + 1), n)].reset_index(drop=True)
    if rng.random() < 0.05:
        positions = rng.integers(0, 9, n)
        table = pd.DataFrame(np.abs(positions - positions[:, None])).add_prefix("to ")
    return table.mask(rng.random(table.shape) < rng.choice([0, 0, 0.1, 0.5]))


def generate_settings(rng, headers):
    def choose_value(values):
        return list(values)[rng.integers(len(values))]

    def choose_columns(max_count):
        return tuple(rng.permutation(headers)[: rng.integers(1, max_count + 1)].tolist())

    options = {name: choose_value(registry) for name, registry in CHOICES.items()} | {
        "k": choose_value([1, 2, 3, 5, 50]),
        "height": choose_value([0.0, 0.5, 3.0, 1e9]),
        "min_size": choose_value([2, 3, 50]),
        "seed": choose_value([0, 7, 2**40]),
        "escape": choose_value([True, False]),
        "columns": choose_columns(4),
        "roles": {name: choose_value(Role) for name in choose_columns(2)},
        "transpose": choose_value([True, False]),
        "pivot": choose_columns(3),
        "text": choose_value(headers),
        "word_share": choose_value([(0.0, 1.0), (0.1, 0.6)]),
    }
    # These options are rejected for most tables, so they are drawn less often.
    probabilities = {"pivot": 0.06, "text": 0.1, "height": 0.1, "roles": 0.2, "columns": 0.2}
    return {
        name: options[name]
        for name in OPTIONS
        if name in options and rng.random() < probabilities.get(name, 0.35)
    }


def check_result(result):
    labels = [label for label in result.labels if label is not None]
    assert set(labels) == set(range(1, result.k + 1))
    assert len(result.labels) == len(result.names) == len(result.dataset.table)
    assert len(result.clusters) == len(result.evaluation.stability) == result.k
    assert len(labels) + sum(map(len, result.partition.exclusions.values())) == len(result.labels)
    assert np.isfinite(
        [result.sse, result.stress, *result.mds[result.partition.positions].flat]
    ).all()
    assert result.explanation
    assert (
        len(result.interpretation.keywords) == len(result.interpretation.profile.means) == result.k
    )
    assert np.isfinite(
        result.interpretation.centre_distances[result.partition.labels != NO_CLUSTER]
    ).all()
    json.dumps(serialise_analysis(result, ["mds", "verdict"]), allow_nan=False)


def check_figures(result):
    charts = [
        plot_scatter(result),
        plot_heatmap(result).figure,
        profiles.plot_profiles(result),
        evaluation.plot_silhouettes(result),
        evaluation.plot_k_sweep(result, result.evaluation.sweep.sse, "SSE", 1),
    ]
    if result.algorithm.builds_tree:
        layout = compute_tree_layout(result.tree, result.partition.labels, 100)
        charts.append(plot_dendrogram(result, result.tree, layout, None))
    if result.sse_history:
        charts += [sse.plot_sse(result), plot_iterations(result)]
        assert sse.describe_sse(result)
    if result.model.splits:
        assert len(sse.build_split_table(result)) == result.k - 1
    if has_locations(result):
        assert build_cluster_map(result, summarise_locations(result), has_tiles=False)
    assert all(json.loads(chart.to_json()) for chart in charts)
    assert len(tables.build_stability_table(result)) == result.k
    tables.build_profile_table(result)
    tables.build_borderline_table(result, 5)
    for name in list_unused_columns(result):
        cross_table = build_cross_table(result, name)
        assert len(tables.format_cross_table(result, cross_table)) == result.k
        assert tables.describe_cross_table(name, cross_table)


def check_queries(result, table, rng):
    assert all(row_queries.list_examples(result, cluster) for cluster in result.clusters)
    assert np.isfinite(row_queries.find_neighbours(result, 0)[1]).all()
    comparison = sensitivity.compare_settings(result, lambda _: None)
    assert np.isfinite([other.agreement for other in comparison.alternatives]).all()
    assert len(tables.build_comparison_table(comparison)) == len(comparison.alternatives)
    tables.build_reassignment_table(result, comparison, 5)
    with allow_expected_errors():
        samples = rng.permutation(len(result.prepared.space))[: rng.integers(2, 9)]
        assert len(analyse(row_queries.build_subset(result, samples)).labels) == len(samples)
    if not result.prepared.reshape_settings.transpose and not result.prepared.modality.is_pairwise:
        new_rows = table.sample(
            rng.integers(1, len(table) + 1), random_state=rng, ignore_index=True
        )
        placement = place(result, new_rows)
        assert set(placement.labels) <= {None, *range(1, result.k + 1)}
        assert build_export(placement, ".csv")
    if result.settings.start and rng.random() < 0.2:
        find_worst_initialisation(result)


def check_change(result, changes):
    """Cached stages of one analysis must not alter the next."""
    cached = Analysis(result.source, result.user_settings, StageCache())
    assert cached.group_names == result.group_names
    with allow_expected_errors():
        changed = cached.but(**changes)
        uncached = Analysis(result.source, changed.user_settings)
        assert (changed.labels, changed.notices) == (uncached.labels, uncached.notices)
        assert len(changed.clusters) == uncached.k


def check_exports(result, with_report):
    for extension, file_format in FORMATS.items():
        if file_format.supports_result(result) and (with_report or extension != ".html"):
            assert build_export(result, extension)
    assert all(build_export(result, ".csv", table) for table in TABLES)
    reopened = analyse(read_files([("saved.groups", build_export(result, ".groups"))]))
    assert (reopened.labels, reopened.group_names) == (result.labels, result.group_names)


def analyse_case(seed):
    """Return the random generator, the table, and the result or None."""
    rng = np.random.default_rng(seed)
    table = generate_table(rng)
    settings = generate_settings(rng, list(table))
    print(table.to_csv(index=False), settings)
    with allow_expected_errors():
        result = analyse(table, **settings)
        assert result.labels
        return rng, table, result
    return rng, table, None


def test_most_cases_give_a_result():
    assert sum(analyse_case(seed)[2] is not None for seed in range(50)) >= 30


@pytest.mark.parametrize("seed", range(CASE_COUNT))
def test_every_view_of_a_result_is_valid(seed):
    rng, table, result = analyse_case(seed)
    if result is not None:
        check_result(result)
        check_figures(result)
        check_queries(result, table, rng)
        check_change(result, generate_settings(rng, list(table)))
        check_exports(result, with_report=seed % 10 == 0)
