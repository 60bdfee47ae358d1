"""The clustered heatmap: standardised values, with rows and columns in dendrogram order."""

from dataclasses import dataclass, replace

import numpy as np
import plotly.graph_objects as go

from clustering.algorithms.hierarchical.linkage import LINKAGES, compute_linkage
from clustering.core import NO_CLUSTER, Floats, Ints
from clustering.core.row_index import sample_rows
from clustering.figures import style
from clustering.figures.dendrogram import build_branch_traces, build_leaf_axis, get_member_names
from clustering.figures.tree_layout import compute_tree_layout
from clustering.interpretation.profiles import Feature
from clustering.pipeline import Analysis
from clustering.preprocessing.scaling import SCALERS
from clustering.runtime import limits
from clustering.spaces.euclidean import EuclideanSpace

_MAX_ROWS = 40
_TREE_SAMPLE_SIZE = 2_000
# The z-score at which the colour scale saturates.
_MAX_Z_SCORE = 2.5
_ROW_PIXELS, _COLUMN_TREE_PIXELS = 12, 60


@dataclass(frozen=True)
class Heatmap:
    figure: go.Figure
    caption: str


def plot_heatmap(analysis: Analysis, is_narrow: bool = False) -> Heatmap:
    max_columns, max_name_length = (15, 18) if is_narrow else (60, 48)
    caption = "Red is above a column's average and blue below, "
    caption += f"in full from {_MAX_Z_SCORE} standard deviations."
    space = analysis.prepared.space
    samples, tree = np.arange(len(space)), None
    if len(space) <= limits.DEFAULT_TREE_ROWS:
        tree = analysis.but(algorithm="hierarchical").tree
    if tree is None:
        samples = sample_rows(len(space), _TREE_SAMPLE_SIZE)
        tree = compute_linkage(space.take_rows(samples), LINKAGES["ward"])
        caption += f" It shows a sample of {len(samples):,} rows."
    layout = compute_tree_layout(tree, analysis.partition.labels[samples], _MAX_ROWS)
    leaves = layout.leaves
    if len(leaves) < len(samples):
        caption += " Like rows are folded into one line, which shows their average."
    names, values, column_count = _select_columns(analysis, samples, max_columns)
    if len(names) < column_count:
        caption += f" Of {column_count:,} columns, it has the {len(names)}"
        caption += " that best tell the groups apart."
    scores = SCALERS["standard"].fit_transform(values)
    cells = np.array([scores[layout.get_node_rows(leaf)].mean(axis=0) for leaf in leaves])

    traces = [trace | {"xaxis": "x2"} for trace in build_branch_traces(analysis, layout)]
    order = np.arange(len(names))
    if len(names) > 1:
        column_tree = compute_linkage(EuclideanSpace(scores.T), LINKAGES["ward"])
        column_layout = compute_tree_layout(column_tree, np.zeros_like(order), len(names))
        order, (y, x) = column_layout.order, np.array(column_layout.compute_segments()[0]).T
        branches = {"x": x, "y": y, "mode": "lines", "line": {"color": style.NEUTRAL, "width": 1.3}}
        traces.append(branches | style.NON_INTERACTIVE | {"yaxis": "y2"})
    member_names = get_member_names(analysis, replace(layout, order=samples[layout.order]))
    leaf_axis = build_leaf_axis(layout, member_names, max_name_length)
    headers = [style.escape_label(names[index], 30) for index in order]
    traces.append(_build_cell_trace(cells[:, order], leaf_axis["ticktext"], headers))
    for marker in style.get_marker_styles(analysis):
        if NO_CLUSTER not in marker.labels:
            y = np.flatnonzero(np.isin(layout.labels[leaves], marker.labels)).tolist()
            trace = {"name": marker.legend, "marker": marker.build_marker(9), "hoverinfo": "skip"}
            traces.append(trace | {"x": [0] * len(y), "y": y, "xaxis": "x2", "mode": "markers"})

    grid_height = max(_ROW_PIXELS * len(leaves), 240)
    grid_top = grid_height / (grid_height + _COLUMN_TREE_PIXELS)
    leaf_axis |= {"domain": [0, grid_top], "side": "right", "tickfont": {"size": 11}}
    figure = style.build_figure(
        traces,
        height=grid_height + _COLUMN_TREE_PIXELS + 190,
        xaxis={
            "domain": [0.17, 1],
            "tickvals": list(range(len(order))),
            "ticktext": headers,
            "range": [-0.5, len(order) - 0.5],
            "automargin": True,
            "showgrid": False,
            "zeroline": False,
        },
        yaxis=leaf_axis | {"range": [len(leaves) - 0.5, -0.5]},
        xaxis2={"domain": [0, 0.165], "autorange": "reversed", "visible": False},
        legend={"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        yaxis2={"domain": [grid_top + 0.005, 1], "visible": False, "rangemode": "nonnegative"},
    )
    return Heatmap(figure, caption)


def _select_columns(analysis: Analysis, samples: Ints, limit: int) -> tuple[list[str], Floats, int]:
    """Return the names and values of the `limit` most discriminative columns, and the total."""
    features = analysis.prepared.features
    if terms := features.terms:
        profile = analysis.interpretation.profile
        words = [profile.features[index].column for index in profile.select_top_features(limit)]
        word_indices = [terms.words.index(word) for word in words]
        counts = terms.counts[features.rows.positions[samples]][:, word_indices]
        return words, np.log1p(counts.toarray().astype(np.float64)), len(terms.words)
    values = features.values[samples]
    values = SCALERS["log"].fit_transform(values) if analysis.settings.scale == "log" else values
    indices = np.arange(values.shape[1])
    if len(indices) > limit:
        scores = SCALERS["standard"].fit_transform(values)
        labels = analysis.partition.labels[samples]
        between_cluster_squares = sum(
            scores[labels == label].sum(axis=0) ** 2 / size
            for label, size in zip(*np.unique(labels, return_counts=True), strict=True)
        )
        indices = np.sort(np.argsort(-between_cluster_squares, kind="stable")[:limit])
    names = [Feature(features.columns[i], value=features.categories[i]).label for i in indices]
    return names, values[:, indices], values.shape[1]


def _build_cell_trace(cells: Floats, row_names: list[str], headers: list[str]) -> style.Trace:
    return {
        "type": "heatmap",
        "z": cells.round(2),
        "hovertext": [[f"<b>{name}</b><br>{header}" for header in headers] for name in row_names],
        "hovertemplate": "%{hovertext}: %{z:+.1f} standard deviations<extra></extra>",
        "colorscale": style.DIVERGING,
        "zmin": -_MAX_Z_SCORE,
        "zmax": _MAX_Z_SCORE,
        "showscale": False,
    }
