"""The dot plot of the cluster profiles."""

import numpy as np
import plotly.graph_objects as go

from clustering.core.formatting import format_number
from clustering.figures import style
from clustering.pipeline import Analysis

MAX_FEATURES = 25
_MAX_CLUSTERS = 30


def plot_profiles(analysis: Analysis) -> go.Figure:
    """Plot one row per feature, with a marker at each cluster's effect size."""
    profile, titles = analysis.interpretation.profile, style.list_cluster_titles(analysis)
    indices = profile.select_top_features(MAX_FEATURES).tolist()
    names = {index: style.escape_label(profile.features[index].label) for index in indices}

    def format_hover_text(label: int, index: int) -> str:
        format_value = "{:.0%}".format if profile.features[index].is_fraction else format_number
        mean, overall = map(
            format_value, (profile.means[label, index], profile.overall_means[index])
        )
        return f"<b>{titles[label]}</b><br>{names[index]}: {mean} against {overall} overall"

    traces, rows = [], list(range(len(indices)))
    for marker in style.get_marker_styles(analysis):
        labels = [label for label in marker.labels if 0 <= label < _MAX_CLUSTERS]
        trace = {
            "name": marker.legend,
            "x": profile.effects[np.ix_(labels, indices)].ravel().round(6),
            "y": rows * len(labels),
            "mode": "markers",
            "marker": marker.build_marker(13, opacity=0.9),
            "hovertext": [format_hover_text(label, index) for label in labels for index in indices],
            "hoverinfo": "text",
        }
        traces.append(trace)
    x_title = "Below or above the overall average (effect size)"
    ticks = {"tickvals": rows, "ticktext": list(names.values())}
    return style.build_figure(
        traces,
        height=150 + len(rows) * int(np.clip(400 // max(len(rows), 1), 22, 48)),
        showlegend=True,
        xaxis={"title": x_title, "zeroline": True, "zerolinecolor": style.NEUTRAL},
        yaxis=ticks | {"automargin": True, "range": [len(rows) - 0.5, -0.7], "zeroline": False},
    )
