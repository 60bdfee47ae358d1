"""An animation of k-means or bisecting. The figure holds all frames, so it plays in the browser."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from clustering.core.formatting import format_number
from clustering.figures import style
from clustering.figures.sse import Baseline, build_baseline_trace, list_step_names
from clustering.pipeline import Analysis
from clustering.pipeline.iteration_history import Frame, build_frames

_MAX_POINTS = 1_500
_FRAME_MS, _TRANSITION_MS = 900, 500
_DARK_COLOUR = "#17212E"


def plot_iterations(
    analysis: Analysis, baseline: Baseline | None = None, step: int = 0, is_narrow: bool = False
) -> go.Figure:
    """The slider starts at `step`. `is_narrow` stacks the scatter above the SSE curve."""
    k, history = analysis.k, analysis.sse_history or []
    samples = style.sample_drawn_rows(analysis.partition.labels, _MAX_POINTS)
    coordinates = analysis.prepared.projection.coordinates[samples]
    frames, names = build_frames(analysis, samples), list_step_names(analysis)
    is_bisecting = analysis.model.splits is not None
    steps = [index + is_bisecting for index in range(len(history))]

    def build_updates(frame: Frame) -> list[style.Trace]:
        return [
            {"type": "scatter", "marker": {"color": frame.labels.astype(np.int16)}},
            {"type": "scatter", "x": frame.centres[:, 0], "y": frame.centres[:, 1]},
            {"type": "scatter", "x": steps[: frame.step + 1], "y": history[: frame.step + 1]},
        ]

    initial_index = max(index for index, frame in enumerate(frames) if frame.step <= step)
    points, centres, curve = build_updates(frames[initial_index])
    colours = [style.get_colour(cluster) for cluster in analysis.clusters]
    # Frames hold labels, which a stepped colour scale maps, since colour strings would be larger.
    scale = [[(label + end) / k, colour] for label, colour in enumerate(colours) for end in (0, 1)]
    points["marker"] |= {"colorscale": scale, "cmin": -0.5, "cmax": k - 0.5}
    points["marker"] |= {"size": 8 if len(samples) <= 400 else 5, "opacity": 0.7}
    outline = {"color": _DARK_COLOUR, "width": 1.5}
    centres["marker"] = {"color": colours, "size": 20, "symbol": "x", "line": outline}
    sse_axes = {"xaxis": "x2", "yaxis": "y2"}
    solid_line = {"color": style.COLOURS[0], "width": 2.5}
    dotted_line = {"color": style.NEUTRAL, "width": 1, "dash": "dot"}
    traces = [
        points | {"x": coordinates[:, 0], "y": coordinates[:, 1], "mode": "markers"},
        centres | {"mode": "markers"},
        curve | sse_axes | {"mode": "lines+markers", "line": solid_line},
        sse_axes | {"x": steps, "y": history, "mode": "lines", "line": dotted_line},
    ]
    if baseline:
        traces.append(sse_axes | build_baseline_trace(baseline, steps[0], steps[-1]))
    all_coordinates = np.vstack([coordinates, *(frame.centres for frame in frames)])
    low, high = np.nanmin(all_coordinates, axis=0), np.nanmax(all_coordinates, axis=0)
    padding = 0.06 * ((high - low).max() or 1.0)
    x_range, y_range = np.column_stack([low - padding, high + padding])
    hidden = {"showticklabels": False, "showgrid": False, "zeroline": False}
    x_domain, y_domain = ([0, 1], [0.44, 1]) if is_narrow else ([0, 0.6], [0, 1])
    captions = {
        str(frame.step): f"{names[frame.step]}: SSE {format_number(history[frame.step])}"
        for frame in frames
    }
    return style.build_figure(
        [trace | {"hoverinfo": "skip", "showlegend": "name" in trace} for trace in traces],
        [
            {"name": str(frame.step), "traces": [0, 1, 2], "data": build_updates(frame)}
            for frame in frames
        ],
        height=640 if is_narrow else 540,
        legend={"xanchor": "right", "x": 1, "y": 0.38 if is_narrow else 1, "yanchor": "bottom"},
        xaxis=hidden | {"domain": x_domain, "range": x_range},
        yaxis=hidden | {"domain": y_domain, "scaleanchor": "x", "range": y_range},
        xaxis2={
            "domain": [0 if is_narrow else 0.68, 1],
            "anchor": "y2",
            "title": "Number of groups" if is_bisecting else "Step",
            "zeroline": False,
            "dtick": 1 if len(history) <= 12 else None,
        },
        yaxis2={"domain": [0, 0.38 if is_narrow else 1], "anchor": "x2", "title": "SSE"},
        **_build_controls(captions, initial_index, is_narrow),
    )


def _build_controls(
    captions: dict[str, str], initial_index: int, is_narrow: bool
) -> dict[str, Any]:
    """Return the layout of the buttons and the slider. `captions` is keyed by frame name."""

    def build_control(label: str, frames: object, duration: int, **options: bool) -> dict[str, Any]:
        frame = {"duration": duration, "redraw": False}
        transition = {"duration": min(duration, _TRANSITION_MS)}
        timing = {"mode": "immediate", "frame": frame, "transition": transition}
        return {"label": label, "method": "animate", "args": [frames, timing | options]}

    play = build_control("Play", None, _FRAME_MS, fromcurrent=True)
    left = 0.42 if is_narrow else 0.16
    anchor = {"y": 0, "yanchor": "top", "xanchor": "left"}
    menu = anchor | {
        "type": "buttons",
        "direction": "left",
        "buttons": [play, build_control("Pause", [None], 0)],
        "showactive": False,
        "x": 0,
        "pad": {"t": 72},
        "bgcolor": "#E9EEF5",
        "font": {"color": _DARK_COLOUR},
    }
    caption_font = {"color": style.NEUTRAL, "size": 13 if is_narrow else 15}
    slider = anchor | {
        "steps": [build_control(text, [name], _TRANSITION_MS) for name, text in captions.items()],
        "active": initial_index,
        "x": left,
        "len": 1 - left,
        "pad": {"t": 50},
        # The tick labels are transparent, since `currentvalue` shows the active step's caption.
        "font": {"color": "rgba(0,0,0,0)", "size": 1},
        "currentvalue": {"font": caption_font, "xanchor": "right"},
    }
    return {"updatemenus": [menu], "sliders": [slider]}
