"""The history of the sum of squared errors (SSE), as a chart, a sentence and a table."""

import pandas as pd
import plotly.graph_objects as go

from clustering.core.formatting import format_count, format_list, format_number
from clustering.figures.style import COLOURS, NEUTRAL, Trace, build_figure
from clustering.pipeline import Analysis
from clustering.selection.settings_summary import describe_algorithm

# The name and final SSE of another run, which is drawn as a horizontal line.
Baseline = tuple[str, float]
_MAX_LABELLED_SPLITS = 8


def plot_sse(analysis: Analysis, baseline: Baseline | None = None) -> go.Figure:
    model, history, names = analysis.model, analysis.sse_history or [], list_step_names(analysis)
    is_bisecting = model.splits is not None
    steps = [index + is_bisecting for index in range(len(history))]
    hover_texts = [f"{name}<br>SSE {sse:,.7g}" for name, sse in zip(names, history, strict=True)]

    def build_curve(name: str, start: int) -> Trace:
        return {
            "name": name,
            "x": steps[start:],
            "y": history[start:],
            "mode": "lines+markers",
            "line": {"color": COLOURS[0], "width": 2.5},
            "marker": {"size": 8 if len(history) <= 60 else 4},
            "hovertext": hover_texts[start:],
            "hoverinfo": "text",
        }

    traces = [build_curve(describe_algorithm(analysis.settings), 0)]
    if model.splits is not None and len(model.splits) <= _MAX_LABELLED_SPLITS:
        texts = [name.replace(": Groups", ":<br>Groups") for name in names]
        traces[0] |= {"mode": "lines+markers+text", "text": texts}
        traces[0] |= {"textposition": "top right", "cliponaxis": False}
    if model.local_search_steps:
        curve = build_curve("Escape from a local minimum", -model.local_search_steps)
        diamond = {"symbol": "diamond", "size": 12, "color": COLOURS[1]}
        traces.append(curve | {"mode": "markers", "marker": diamond})
    if baseline:
        traces.append(build_baseline_trace(baseline, steps[0], steps[-1] + 0.3))
    unit = analysis.prepared.metric.unit
    iteration_title = "Iteration, then each escape" if model.local_search_steps else "Iteration"
    x_axis = {
        "title": "Number of groups" if is_bisecting else iteration_title,
        "dtick": 1 if len(steps) <= 20 else None,
        "range": [steps[0] - 0.3, steps[-1] + (0.9 if model.splits else 0.3)],
        "zeroline": False,
    }
    y_axis = {"title": f"SSE ({unit}²)" if unit else "SSE"}
    return build_figure(traces, height=430, showlegend=len(traces) > 1, xaxis=x_axis, yaxis=y_axis)


def build_baseline_trace(baseline: Baseline, start: float, end: float) -> Trace:
    name, sse = baseline
    return {
        "name": f"{name}: {format_number(sse)}",
        "x": [start, end],
        "y": [sse, sse],
        "mode": "lines",
        "line": {"color": NEUTRAL, "dash": "dash", "width": 1.5},
        "hoverinfo": "skip",
    }


def describe_sse(analysis: Analysis) -> str:
    model = analysis.model
    history = model.sse_history or (model.sse,)
    start, end = format_number(history[0]), format_number(model.sse)
    if model.splits is not None:
        return f"{format_count(len(model.splits), 'split')} took the SSE from {start} to {end}."
    iteration_count = len(history) - model.local_search_steps - 1
    text = (
        f"The SSE went from {start} at the start to {format_number(history[iteration_count])} in "
        f"{format_count(iteration_count, 'iteration')}, after which nothing moved."
    )
    if model.local_search_steps:
        search_steps = format_count(model.local_search_steps, "escape")
        text += f" That was a local minimum, and {search_steps} lowered it to {end}."
    elif analysis.settings.escape:
        text += " Trying other places for the centres found nothing better."
    return text


def build_split_table(analysis: Analysis) -> pd.DataFrame:
    """Return one row per bisection, with each side named by its final clusters."""
    history = analysis.sse_history or []

    def describe_side(labels: tuple[int, ...]) -> str:
        size = sum(analysis.clusters[label].size for label in labels)
        return f"{_format_labels(labels, analysis.k)} ({format_count(size, 'row')})"

    return pd.DataFrame(
        {
            "Split": number,
            "What was split": describe_side(split.first + split.second),
            "Into": describe_side(split.first),
            "And": describe_side(split.second),
            "SSE after": format_number(history[number]),
        }
        for number, split in enumerate(analysis.model.splits or (), start=1)
    )


def _format_labels(labels: tuple[int, ...], k: int) -> str:
    numbers = format_list([str(label + 1) for label in sorted(labels)], 6)
    return "All rows" if len(labels) == k else f"Group{'s' * (len(labels) > 1)} {numbers}"


def list_step_names(analysis: Analysis) -> list[str]:
    """Return a name for each value of the SSE history."""
    model = analysis.model
    if model.splits is not None:
        parents = [_format_labels(split.first + split.second, analysis.k) for split in model.splits]
        return ["One group", *(f"Split: {parent}" for parent in parents)]
    iterations = range(1, len(model.sse_history or ()) - model.local_search_steps)
    searches = [f"Escape {i + 1} from a local minimum" for i in range(model.local_search_steps)]
    return ["The start", *(f"Iteration {number}" for number in iterations), *searches]
