"""The scatter plot of the 2-D projection."""

import numpy as np
import plotly.graph_objects as go

from clustering.core import Floats, Ints
from clustering.core.formatting import truncate_text
from clustering.figures import style
from clustering.pipeline import Analysis

_MAX_NAMES = 1_000
_MAX_NAME_LENGTH = 26
_MAX_SVG_POINTS = 3_000
_CHARACTER_PIXELS, _LINE_PIXELS = 6.0, 14.0
# Exclusive upper bounds on the stress, after Kruskal (1964).
_STRESS_GRADES = {0.05: "faithful", 0.1: "good", 0.2: "fair", np.inf: "only a rough guide"}


def describe_stress(stress: float) -> str:
    grade = next(grade for bound, grade in _STRESS_GRADES.items() if stress < bound)
    error = "less than 1%" if stress < 0.01 else f"about {stress:.0%}"
    text = f"distances on the page are off by {error} (stress {stress:.3f})"
    return f"The picture is {grade}: {text}."


def plot_scatter(
    analysis: Analysis,
    name_mode: str = "fitting",
    size: tuple[int, int] = (950, 600),
    highlighted_samples: Ints | None = None,
) -> go.Figure:
    """Each marker's `customdata` is its sample index.

    `name_mode` is "all", "none" or "fitting": the names that do not overlap at `size` pixels.
    """
    prepared, titles = analysis.prepared, style.list_cluster_titles(analysis)
    samples = style.sample_drawn_rows(analysis.partition.labels)
    points, labels = prepared.projection.coordinates[samples], analysis.partition.labels[samples]
    names = prepared.get_sample_names(samples)
    short_names = [truncate_text(name, _MAX_NAME_LENGTH) for name in names]
    is_named = np.full(len(samples), name_mode == "all" and len(samples) <= _MAX_NAMES)
    if name_mode != "none" and not is_named.any():
        is_named = _select_fitting_names(points, short_names, size)

    renderer = {"cliponaxis": False} if len(samples) <= _MAX_SVG_POINTS else {"type": "scattergl"}
    traces = []
    for marker in style.get_marker_styles(analysis):
        rows = np.flatnonzero(np.isin(labels, marker.labels))
        texts = [style.escape_html(short_names[i]) if is_named[i] else "" for i in rows]
        hover_texts = [
            f"<b>{style.escape_label(names[i], 120)}</b><br>{titles[labels[i]]}" for i in rows
        ]
        trace = {
            "name": marker.legend,
            "x": points[rows, 0],
            "y": points[rows, 1],
            "mode": "markers+text",
            "marker": marker.build_marker(9 if len(samples) <= 400 else 5, opacity=0.85),
            "text": np.array(texts, object),
            "textposition": "top center",
            "textfont": {"size": 11},
            "customdata": samples[rows].tolist(),
            "hovertext": np.array(hover_texts, object),
            "hoverinfo": "text",
        }
        traces.append(renderer | trace)
    if highlighted_samples is not None:
        x, y = prepared.projection.coordinates[highlighted_samples].T
        rings = style.RING_MARKER | {"size": [26] + [16] * (len(x) - 1), "color": style.NEUTRAL}
        trace = {"x": x, "y": y, "mode": "markers", "marker": rings}
        traces.append(renderer | trace | style.NON_INTERACTIVE)
    suffix = f" {prepared.metric.unit}" if prepared.metric.unit else ""
    # The margin is fixed, since Plotly's automargin draws every point twice.
    axis = {"automargin": False, "zeroline": False, "showgrid": True, "ticksuffix": suffix}
    return style.build_figure(
        traces,
        margin={"l": 76 if suffix else 56, "r": 10, "t": 10, "b": 30},
        height=size[1],
        showlegend=True,
        xaxis=axis,
        yaxis=axis | {"scaleanchor": "x", "scaleratio": 1},
    )


def find_points_in_polygon(analysis: Analysis, vertices: Floats) -> Ints:
    """Return the sample indices inside a polygon (even-odd rule), including those not drawn."""
    x, y = analysis.prepared.projection.coordinates.T
    is_inside = np.zeros(len(x), bool)
    for (x1, y1), (x2, y2) in zip(vertices, np.roll(vertices, 1, axis=0), strict=True):
        if y1 != y2:
            is_inside ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
    return np.flatnonzero(is_inside)


def _select_fitting_names(points: Floats, names: list[str], size: tuple[int, int]) -> np.ndarray:
    """Return a mask. Outer points come first, being the least crowded and the most interesting."""
    units_per_pixel = np.ptp(points, axis=0) / (0.8 * np.array(size))
    x, y = (points / (units_per_pixel.max() or 1.0)).T
    half_widths = np.array([len(name) for name in names]) * _CHARACTER_PIXELS / 2 + 3
    is_candidate, is_named = np.ones(len(names), bool), np.zeros(len(names), bool)
    for i in np.argsort(-np.hypot(x - x.mean(), y - y.mean()))[:_MAX_NAMES]:
        if not is_candidate[i]:
            continue
        dx, dy = np.abs(x - x[i]), y - y[i]
        is_covered = (dx < half_widths[i]) & (dy > 4) & (dy < 6 + _LINE_PIXELS)
        if not is_covered.any():
            is_named[i] = True
            is_candidate &= (dx > half_widths + half_widths[i]) | (np.abs(dy) > _LINE_PIXELS)
    return is_named
