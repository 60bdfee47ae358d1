"""The charts of the k sweep and of the silhouette scores."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from clustering.core import NO_CLUSTER
from clustering.core.formatting import format_count, format_number
from clustering.figures import style
from clustering.pipeline import Analysis

_MAX_SILHOUETTE_BARS = 1_000


def plot_k_sweep(analysis: Analysis, values: Sequence[float], title: str, min_k: int) -> go.Figure:
    """Plot `values`, which start at k=1, from `min_k` onwards, and highlight the current k."""
    ks, values = analysis.evaluation.sweep.k_values[min_k - 1 :], values[min_k - 1 :]
    value_by_k = dict(zip(ks, values, strict=True))
    curve = {
        "x": ks,
        "y": values,
        "mode": "lines+markers",
        "line": {"color": style.COLOURS[0]},
        "marker": {"size": 9},
        "hovertext": [f"{format_count(k, 'group')}: {format_number(value_by_k[k])}" for k in ks],
        "hoverinfo": "text",
    }
    current_ks = [k for k in ks if k == analysis.k]
    ring = {
        "x": current_ks,
        "y": [value_by_k[k] for k in current_ks],
        "mode": "markers+text",
        "text": ["Now"],
        "textposition": "top right",
        "marker": style.RING_MARKER | {"size": 20, "color": style.COLOURS[1]},
        "hoverinfo": "skip",
        "cliponaxis": False,
    }
    x_axis = {"title": "Number of groups", "dtick": 1 if len(ks) <= 12 else 2}
    y_axis = {"title": title}
    return style.build_figure(
        [curve, ring], height=340, showlegend=False, dragmode=False, xaxis=x_axis, yaxis=y_axis
    )


def plot_silhouettes(analysis: Analysis) -> go.Figure:
    drawn = style.sample_drawn_rows(analysis.partition.labels, _MAX_SILHOUETTE_BARS)
    labels, scores = analysis.partition.labels[drawn], analysis.evaluation.silhouettes.scores[drawn]
    traces, start, ticks = [], 0.0, {}
    for marker in style.get_marker_styles(analysis):
        bars = np.sort(scores[np.isin(labels, marker.labels)])[::-1]
        if NO_CLUSTER in marker.labels or not len(bars):
            continue
        outline = {"x": start + np.arange(len(bars) + 1), "y": np.append(bars, bars[-1])}
        line = {"color": marker.colour, "shape": "hv", "width": 1}
        fill = {"mode": "lines", "fill": "tozeroy", "fillcolor": marker.colour, "line": line}
        traces.append({"name": marker.legend, "hoverinfo": "y", **outline, **fill})
        ticks[start + len(bars) / 2] = str(marker.labels[0] + 1)
        start += len(bars) + 0.012 * len(drawn)
    x_axis = {"title": "The rows of each group", "zeroline": False}
    x_axis |= {"tickvals": list(ticks), "ticktext": list(ticks.values())}
    y_range = [min(scores.min(), 0) - 0.05, 1]
    y_axis = {"title": "Fit (silhouette)", "range": y_range, "zerolinecolor": style.NEUTRAL}
    return style.build_figure(traces, height=330, showlegend=False, xaxis=x_axis, yaxis=y_axis)
