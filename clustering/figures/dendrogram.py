"""The dendrogram, with row names on the y-axis and branches coloured by cluster."""

import html
from typing import Any
from unicodedata import east_asian_width

import numpy as np
import plotly.graph_objects as go

from clustering.algorithms.hierarchical.tree_cut import MIXED
from clustering.core import NO_CLUSTER, Floats
from clustering.core.formatting import format_count, format_list, format_number, truncate_text
from clustering.figures import style
from clustering.figures.tree_layout import TreeLayout
from clustering.pipeline import Analysis

_MAX_HOVER_NAMES = 10
_CHARACTER_PIXELS = 6
_MIXED_STYLE = style.MarkerStyle(style.NEUTRAL, "circle", "", (MIXED,))


def plot_dendrogram(
    analysis: Analysis,
    tree: Floats,
    layout: TreeLayout,
    cut_height: float | None,
    max_name_length: int = 48,
) -> go.Figure:
    """Each marker's `customdata` is its node index.

    `tree` may come from another algorithm: a branch is coloured if all its rows share a cluster.
    """
    member_names, titles = get_member_names(analysis, layout), style.list_cluster_titles(analysis)

    def format_hover_text(node: int) -> str:
        size, label = layout.sizes[node], layout.labels[node]
        names = [style.escape_label(name, 120) for name in member_names[node]]
        if size == 1:
            return f"<b>{names[0]}</b><br>{titles[label]}"
        distance = format_number(tree[node - len(tree) - 1, 2])
        heading = f"<b>{format_count(size, 'row')}, joined at {distance}</b>"
        title = [f"<i>{titles[label]}</i>"] if label >= 0 else []
        remainder = [f"and {size - len(names):,} more"] if size > len(names) else []
        return "<br>".join([heading, *title, *names, *remainder])

    traces = build_branch_traces(analysis, layout)
    # Plotly reports hover and click events only for markers, so every node has one.
    for marker in [*style.get_marker_styles(analysis), _MIXED_STYLE]:
        nodes = [node for node in layout.coordinates if layout.labels[node] in marker.labels]
        trace = {
            "x": [layout.coordinates[node][0] for node in nodes],
            "y": [layout.coordinates[node][1] for node in nodes],
            "mode": "markers",
            "marker": {
                "color": marker.colour,
                "symbol": [
                    "circle" if node in layout.children else marker.symbol for node in nodes
                ],
                "size": [5 if node in layout.children else 8 for node in nodes],
                "line": {"width": int(NO_CLUSTER in marker.labels)},
                "opacity": 1,
            },
            "customdata": nodes,
            "hovertext": [format_hover_text(node) for node in nodes],
            "hoverinfo": "text",
            "name": marker.legend,
            "legendgroup": marker.legend,
            "showlegend": bool(marker.legend),
        }
        traces.append(trace)
    leaf_axis, leaf_count = (
        build_leaf_axis(layout, member_names, max_name_length),
        len(layout.leaves),
    )
    # The margin is computed here, since Plotly's automargin draws the figure twice.
    label_width = max(_estimate_width(html.unescape(label)) for label in leaf_axis["ticktext"])
    height = 150 + leaf_count * int(np.clip(480 // leaf_count, 15, 40))
    max_distance = max(distance for distance, _ in layout.coordinates.values()) or 1.0
    cut_line = {}
    if cut_height is not None and cut_height <= 1.07 * max_distance:
        cut_line = _build_cut_line(cut_height, analysis.k)
    metric = analysis.prepared.metric
    unit = f", {metric.unit}" if metric.unit else ""
    return style.build_figure(
        traces,
        height=height,
        xaxis={
            "title": {"text": f"Distance ({metric.label}{unit})", "standoff": 4},
            "side": "top",
            "automargin": False,
            "range": [-0.012 * max_distance, 1.07 * max_distance],
            "showgrid": True,
            "zeroline": False,
        },
        yaxis=leaf_axis | {"range": [leaf_count - 0.3, -1.2], "automargin": False},
        margin={"l": 16 + _CHARACTER_PIXELS * label_width, "r": 10, "t": 75, "b": 10},
        legend={"orientation": "h", "x": 0, "y": 1 + 46 / (height - 130), "yanchor": "bottom"},
        **cut_line,
    )


def build_branch_traces(analysis: Analysis, layout: TreeLayout) -> list[style.Trace]:
    segments, traces = layout.compute_segments(), []
    for marker in [*style.get_marker_styles(analysis), _MIXED_STYLE]:
        endpoints = [endpoint for label in marker.labels for endpoint in segments[label]]
        x, y = np.array(endpoints).reshape(-1, 2).T
        trace = {"x": x, "y": y, "mode": "lines", "line": {"color": marker.colour, "width": 1.7}}
        traces.append(trace | style.NON_INTERACTIVE | {"legendgroup": marker.legend})
    return traces


def get_member_names(analysis: Analysis, layout: TreeLayout) -> dict[int, list[str]]:
    """Return the names of the first rows under each drawn node."""
    members = {node: layout.get_node_rows(node)[:_MAX_HOVER_NAMES] for node in layout.coordinates}
    samples = np.unique(np.concatenate(list(members.values())))
    names = dict(zip(samples.tolist(), analysis.prepared.get_sample_names(samples), strict=True))
    return {node: [names[row] for row in rows.tolist()] for node, rows in members.items()}


def build_leaf_axis(
    layout: TreeLayout, member_names: dict[int, list[str]], max_length: int
) -> dict[str, Any]:
    def format_leaf(leaf: int) -> str:
        if layout.sizes[leaf] == 1:
            return truncate_text(member_names[leaf][0], max_length)
        names = [truncate_text(name, min(20, max_length // 2)) for name in member_names[leaf]]
        return format_list(names, 2 if max_length > 30 else 1, layout.sizes[leaf])

    return {
        "tickvals": list(range(len(layout.leaves))),
        "ticktext": [style.escape_html(format_leaf(leaf)) for leaf in layout.leaves],
        "tickfont": {"size": 12},
        # Checking each label for overflow would take most of Plotly's rendering time.
        "ticklabeloverflow": "allow",
        "showgrid": False,
        "zeroline": False,
        "automargin": True,
    }


def _estimate_width(text: str) -> float:
    """The unit is the width of an average lowercase letter."""
    return sum(
        2 if east_asian_width(char) in "WF" else 1.35 if char.isupper() or char in "mw@%" else 1
        for char in text
    )


def _build_cut_line(height: float, k: int) -> dict[str, Any]:
    line = {"color": style.NEUTRAL, "width": 1.5, "dash": "dash"}
    span = {"x0": height, "x1": height, "yref": "paper", "y0": 0, "y1": 1}
    anchor = {"x": height, "xanchor": "left", "yref": "paper", "y": 1, "yanchor": "top"}
    annotation = anchor | {"text": f"Cut: {format_count(k, 'group')}", "showarrow": False}
    return {"shapes": [{"type": "line", "line": line, **span}], "annotations": [annotation]}
