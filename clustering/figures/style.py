"""The palette, marker styles and layout defaults that all figures share."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from clustering.core import NO_CLUSTER, Ints
from clustering.core.formatting import format_list, truncate_text
from clustering.interpretation.cluster_summary import ClusterSummary
from clustering.pipeline import Analysis
from clustering.runtime import limits

Trace = dict[str, Any]

# Legible on white and on near-black, and distinguishable with red-green colour blindness.
COLOURS = (
    "#3B7DD8", "#E8862E", "#1FA187", "#C11F55", "#C6A7F1",
    "#E0BD6C", "#2C6A96", "#E8B0CF", "#C1845C", "#586D17",
)  # fmt: skip
# Marker symbols distinguish clusters without relying on colour.
SYMBOLS = (
    "circle", "square", "diamond", "triangle-up", "cross",
    "triangle-down", "x", "star", "pentagon", "hexagram",
)  # fmt: skip
NEUTRAL = "#8A929E"
# The midpoint is a translucent grey, so that it blends with a light or a dark background.
DIVERGING = [[0, "#2166AC"], [0.5, "rgba(138,146,158,0.12)"], [1, "#D6403A"]]
NON_INTERACTIVE = {"hoverinfo": "skip", "showlegend": False}
RING_MARKER = {"symbol": "circle-open", "line": {"width": 2.5}}

# Further clusters share a style, since hundreds of traces would stall the browser.
_MAX_STYLES = 30
_MAX_LEGEND_ENTRIES = 13
# Braces would run in folium's templates, and streamlit-folium rewrites names after an underscore.
_UNSAFE_CHARACTERS = re.compile(r"""[&<>"'`\\{}$%_(]""")


@dataclass(frozen=True)
class MarkerStyle:
    """A legend entry, and the cluster labels that are drawn in its colour and symbol."""

    colour: str
    symbol: str
    legend: str
    labels: tuple[int, ...]

    def build_marker(self, size: int, **properties: Any) -> dict[str, Any]:
        return {"color": self.colour, "symbol": self.symbol, "size": size, **properties}


def get_colour(cluster: ClusterSummary) -> str:
    return COLOURS[cluster.colour_index % len(COLOURS)]


def get_marker_styles(analysis: Analysis) -> list[MarkerStyle]:
    clusters_by_style: dict[int, list[ClusterSummary]] = {}
    for cluster in analysis.clusters:
        clusters_by_style.setdefault(cluster.colour_index % _MAX_STYLES, []).append(cluster)
    styles = []
    for index, clusters in clusters_by_style.items():
        legend = f"{escape_label(clusters[0].title)} ({clusters[0].size:,})"
        if len(clusters) > 1:
            legend = f"Groups {format_list([str(cluster.number) for cluster in clusters], 3)}"
        symbol = SYMBOLS[(index + index // len(COLOURS)) % len(SYMBOLS)]
        labels = tuple(cluster.number - 1 for cluster in clusters)
        styles.append(MarkerStyle(get_colour(clusters[0]), symbol, legend, labels))
    if noise_count := int((analysis.partition.labels == NO_CLUSTER).sum()):
        legend = f"No group ({noise_count:,})"
        styles.append(MarkerStyle(NEUTRAL, "circle-open", legend, (NO_CLUSTER,)))
    return styles


def list_cluster_titles(analysis: Analysis) -> list[str]:
    """Return the escaped titles, indexed by label. NO_CLUSTER (−1) indexes the last one."""
    return [*(escape_html(cluster.title) for cluster in analysis.clusters), "No group"]


def escape_html(text: str) -> str:
    """Escape user text, so that Plotly and Leaflet display it literally and on one line."""
    return _UNSAFE_CHARACTERS.sub(lambda match: f"&#{ord(match[0])};", " ".join(text.splitlines()))


def escape_label(text: str, max_length: int = 40) -> str:
    return escape_html(truncate_text(text, max_length))


def sample_drawn_rows(labels: Ints, max_rows: int = limits.DRAWN_POINTS) -> Ints:
    """Return all indices or, above `max_rows`, a repeatable sample that includes every cluster."""
    if len(labels) <= max_rows:
        return np.arange(len(labels))
    first_rows = np.unique(labels, return_index=True)[1][: max_rows // 2]
    sample = np.random.default_rng(0).choice(len(labels), max_rows - len(first_rows), replace=False)
    return np.union1d(first_rows, sample)


def build_figure(
    traces: list[Trace], frames: list[Trace] | None = None, **layout: Any
) -> go.Figure:
    defaults = {
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "hovermode": "closest",
        "hoverlabel": {"align": "left"},
    }
    if sum(bool(trace.get("name")) for trace in traces) > _MAX_LEGEND_ENTRIES:
        # The legend would push the chart off the screen, and the hover text names each cluster.
        layout["showlegend"] = False
    return go.Figure([{"type": "scatter"} | trace for trace in traces], defaults | layout, frames)
