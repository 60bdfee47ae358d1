import numpy as np
import pandas as pd
import pytest

from clustering import analyse, load
from clustering.algorithms import ALGORITHMS
from clustering.exports.json_output import serialise_analysis
from clustering.exports.tables import build_display_table
from clustering.figures.cluster_map import build_cluster_map
from clustering.figures.dendrogram import plot_dendrogram
from clustering.figures.heatmap import plot_heatmap
from clustering.figures.profiles import plot_profiles
from clustering.figures.scatter import find_points_in_polygon, plot_scatter
from clustering.figures.style import escape_html, get_colour
from clustering.figures.tree_layout import compute_tree_layout
from clustering.pipeline.geographic_summary import summarise_locations
from support.evaluation_datasets import generate_grid_blobs


@pytest.fixture
def blobs():
    return generate_grid_blobs()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_all_views_agree_on_the_cluster_name_and_colour_of_each_row(algorithm):
    # After a change of k, colours no longer follow the cluster numbers.
    previous = analyse(load("sample:venues"), k=3).renamed({3: "<i>Mine</i>"})
    analysis = previous.but(k=6, algorithm=algorithm).renamed({1: "First & $x$"})
    clusters = [number and analysis.clusters[number - 1] for number in analysis.labels]
    expected = {
        row: (escape_html(cluster.title), get_colour(cluster))
        for row, cluster in enumerate(clusters)
        if cluster
    }

    def get_marker_styles(figure):
        return {
            sample_index: (hover.split("<br>")[1], trace.marker.color)
            for trace in figure.data
            if trace.customdata is not None
            for sample_index, hover in zip(trace.customdata, trace.hovertext, strict=True)
            if sample_index in expected
        }

    tree = analysis.but(algorithm="hierarchical").tree
    layout = compute_tree_layout(tree, analysis.partition.labels, 300)
    assert get_marker_styles(plot_scatter(analysis)) == expected
    assert get_marker_styles(plot_dendrogram(analysis, tree, layout, None)) == expected

    cluster_map = build_cluster_map(analysis, summarise_locations(analysis))
    (layer,) = cluster_map.cluster_layer._children.values()
    styles = [layer.data["groups"][point[2]] for point in layer.data["points"]]
    assert {row: (styles[row]["title"], styles[row]["colour"]) for row in expected} == expected

    figures = (plot_scatter(analysis), plot_profiles(analysis), plot_heatmap(analysis).figure)
    legends = [
        [(trace.name, trace.marker.color) for trace in figure.data if trace.name][: analysis.k]
        for figure in figures
    ]
    assert legends[0] == legends[1] == legends[2]

    table, record = build_display_table(analysis), serialise_analysis(analysis)
    expected_names = [cluster.name for cluster in clusters if cluster]
    assert table["Group name"].dropna().tolist() == expected_names
    assert table["Group"].dropna().tolist() == [number for number in record["labels"] if number]
    assert record["group_names"][0] == "First & $x$"


def test_heatmap_cells_match_their_row_and_column_labels():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 5)), columns=list("abcde"))
    figure = plot_heatmap(analyse(table)).figure
    rows = [int(name.split()[1]) - 1 for name in figure.layout.yaxis.ticktext]
    scores = ((table - table.mean()) / table.std()).loc[rows, list(figure.layout.xaxis.ticktext)]
    (cells,) = [trace.z for trace in figure.data if trace.type == "heatmap"]
    np.testing.assert_allclose(cells, scores, atol=0.005)


def test_polygon_selects_the_points_inside_it(blobs):
    analysis = analyse(blobs)
    x, y = analysis.mds.T
    triangle = np.array([[0, 0], [99, 0], [0, 99]])
    expected = np.flatnonzero((x > 0) & (y > 0))
    assert find_points_in_polygon(analysis, triangle).tolist() == expected.tolist()


def test_branch_layout_contains_only_the_rows_of_the_branch(blobs):
    analysis = analyse(blobs)
    branch = int(analysis.tree[-1, 1])
    layout = compute_tree_layout(analysis.tree, analysis.partition.labels, 10, branch)
    assert len(layout.leaves) == 10
    rows = np.concatenate([layout.get_node_rows(tip) for tip in layout.leaves])
    labels = np.array(analysis.but(k=2).labels)
    assert sorted(rows) == np.flatnonzero(labels == labels[rows[0]]).tolist()
