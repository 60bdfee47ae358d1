"""The report: a self-contained HTML file that needs no network access."""

from collections.abc import Iterator
from pathlib import Path

import plotly.graph_objects as go
from jinja2 import Environment, StrictUndefined
from plotly.offline import get_plotlyjs

from clustering.algorithms.hierarchical.tree_cut import find_cut_height
from clustering.core.formatting import format_count, truncate_text
from clustering.evaluation.verdict import VERDICT_HEADLINES
from clustering.exports import method_summary, reproduction_code
from clustering.figures.dendrogram import plot_dendrogram
from clustering.figures.profiles import plot_profiles
from clustering.figures.scatter import describe_stress, plot_scatter
from clustering.figures.sse import describe_sse, plot_sse
from clustering.figures.style import get_colour
from clustering.figures.tables import build_stability_table
from clustering.figures.tree_layout import compute_tree_layout
from clustering.pipeline import Analysis
from clustering.pipeline.geographic_summary import has_locations, summarise_locations
from clustering.pipeline.row_queries import list_examples

_MAX_CLUSTERS = 50
# A dendrogram with more leaves does not fit on a printed page.
_MAX_LEAVES = 50


def encode_report(analysis: Analysis) -> bytes:
    environment = Environment(
        undefined=StrictUndefined, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"truncate_text": truncate_text, "format_count": format_count}
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    return template.render(
        analysis=analysis,
        title=f"{analysis.source.title}: {format_count(analysis.k, 'group')}",
        headline=VERDICT_HEADLINES[analysis.verdict],
        clusters=analysis.clusters[:_MAX_CLUSTERS],
        get_colour=get_colour,
        list_examples=list_examples,
        charts=list(_render_charts(analysis)),
        stability_table=build_stability_table(analysis).head(_MAX_CLUSTERS),
        method=" ".join(method_summary.describe_method(analysis).values()),
        needs_saved_file=reproduction_code.needs_saved_file(analysis),
        command=reproduction_code.build_command(analysis),
        python_code=reproduction_code.build_python_code(analysis),
        plotly_js=get_plotlyjs(),
        map=_render_map(analysis) if has_locations(analysis) else None,
    ).encode()


def _render_charts(analysis: Analysis) -> Iterator[tuple[str, str, str]]:
    """Yield the title, caption and HTML of each chart."""
    notices = " ".join(notice.text for notice in analysis.prepared.projection.notices)
    caption = f"Like rows lie close together. {describe_stress(analysis.stress)} {notices}"
    figure = plot_scatter(analysis, size=(680, 520))
    yield "All rows in one picture", caption, _render_figure(figure)
    if analysis.prepared.modality.has_profile_chart:
        caption = "How far each group lies from the overall average."
        yield "What sets the groups apart", caption, _render_figure(plot_profiles(analysis))
    if (tree := analysis.tree) is not None:
        layout = compute_tree_layout(tree, analysis.partition.labels, _MAX_LEAVES)
        figure = plot_dendrogram(analysis, tree, layout, find_cut_height(tree, analysis.k))
        yield "Dendrogram", "Like rows join near the left.", _render_figure(figure)
    if analysis.sse_history is not None:
        yield "Sum of squared errors", describe_sse(analysis), _render_figure(plot_sse(analysis))


def _render_figure(figure: go.Figure) -> str:
    figure.update_layout(template="plotly_white", font={"family": "system-ui, sans-serif"})
    config = {"displaylogo": False, "toImageButtonOptions": {"format": "svg"}}
    return figure.to_html(full_html=False, include_plotlyjs=False, config=config)


def _render_map(analysis: Analysis) -> dict[str, object]:
    from clustering.figures.cluster_map import build_cluster_map

    locations = summarise_locations(analysis)
    # OpenStreetMap rejects tile requests from a local file, which sends no Referer header.
    cluster_map = build_cluster_map(analysis, locations, has_tiles=False)
    cluster_map.cluster_layer.add_to(cluster_map.base)
    return {
        "html": cluster_map.base.get_root().render(),
        "notices": " ".join(notice.text for notice in cluster_map.notices),
        "areas": locations.areas.drop(columns="Group name").head(_MAX_CLUSTERS),
    }
