"""A summary card for each cluster, and the verdict on the clustering."""

from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import quote

import streamlit as st

from clustering.core.formatting import format_count, format_list, truncate_text
from clustering.evaluation.verdict import VERDICT_HEADLINES
from clustering.figures.style import get_colour
from clustering.figures.tables import describe_stability
from clustering.interpretation.cluster_summary import ClusterSummary
from clustering.pipeline import Analysis
from clustering.pipeline.row_queries import Example, list_examples
from clustering.ui.messages import escape_markdown, show_spinner
from clustering.ui.widgets import bind_value
from clustering.ui.workspace import Workspace

_MAX_CARDS = 24
_MAX_EXAMPLES = 3
_EDITED_CLUSTER = "edited_cluster_number"
_ALERTS = {
    "clear": (st.success, ":material/check_circle:"),
    "weak": (st.warning, ":material/blur_on:"),
    "none": (st.info, ":material/cloud:"),
}


def show_verdict(analysis: Analysis) -> None:
    with show_spinner("Checking whether the groups are real"):
        verdict = analysis.evaluation.verdict
    alert, icon = _ALERTS[verdict.level]
    alert(f"**{VERDICT_HEADLINES[verdict.level]}.** {escape_markdown(verdict.reason)}", icon=icon)
    may_be_nonconvex = not analysis.algorithm.accepts_k or analysis.settings.linkage == "single"
    if may_be_nonconvex and verdict.level != "clear":
        st.caption("This check looks along straight lines, so it can miss groups that curve.")


def summarise_stability(analysis: Analysis) -> str:
    numbers_by_rating = defaultdict(list)
    for cluster, jaccard in zip(analysis.clusters, analysis.evaluation.stability, strict=True):
        numbers_by_rating[describe_stability(jaccard)].append(str(cluster.number))
    if len(numbers_by_rating) == 1:
        return f"When some rows are left out, every group is {next(iter(numbers_by_rating))}."
    clauses = []
    for rating, numbers in numbers_by_rating.items():
        noun, verb = ("group", "is") if len(numbers) == 1 else ("groups", "are")
        clauses.append(f"{noun} {format_list(numbers, 8)} {verb} {rating}")
    return f"When some rows are left out, {'; '.join(clauses)}."


def show_cluster_cards(workspace: Workspace) -> None:
    analysis = workspace.analysis
    for cluster in analysis.clusters[:_MAX_CARDS]:
        with st.container(border=True, gap="xxsmall"):
            _show_title(workspace, cluster)
            st.markdown("  \n".join(f":small[{line}]" for line in _format_body(analysis, cluster)))
    if (hidden_count := analysis.k - _MAX_CARDS) > 0:
        st.caption(f"The table below has the other {format_count(hidden_count, 'group')}.")


def _show_title(workspace: Workspace, cluster: ClusterSummary) -> None:
    number = cluster.number
    is_editing = st.session_state.get(_EDITED_CLUSTER) == number

    def toggle_editor() -> None:
        st.session_state[_EDITED_CLUSTER] = None if is_editing else number

    def rename_cluster(name: str) -> None:
        st.session_state[_EDITED_CLUSTER] = None
        workspace.rename_cluster(number, name)

    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        size = format_count(cluster.size, "row").replace(" ", "\N{NO-BREAK SPACE}")
        marker = f':color[●]{{foreground="{get_colour(cluster)}"}}'
        st.markdown(f"{marker} **{escape_markdown(cluster.title)}** · {size}", width="stretch")
        st.button("Rename", type="tertiary", key=f"rename_{number}", on_click=toggle_editor)
    # Inline and not in a popover, so that it is next in the tab order.
    if is_editing:
        binding = bind_value(f"name_{number}", cluster.name, rename_cluster)
        placeholder = "Leave it empty for the suggestion"
        st.text_input(f"Name of group {number}", placeholder=placeholder, **binding)


def _format_body(analysis: Analysis, cluster: ClusterSummary) -> list[str]:
    reshape_settings = analysis.prepared.reshape_settings
    lines, outliers = [escape_markdown(cluster.description)], _format_names("Odd", cluster.outliers)
    has_posts = bool(analysis.source.feeds) and not reshape_settings.transpose
    if not has_posts and not analysis.prepared.schema.text_column:
        return lines + _format_names("Typical", cluster.representatives[:4]) + outliers
    if reshape_settings.by == "feed":
        lines += _format_names("Feeds", cluster.representatives)
    examples = list_examples(analysis, cluster)[:_MAX_EXAMPLES]
    return lines + [_format_example(example) for example in examples] + outliers


def _format_names(label: str, names: Sequence[str]) -> list[str]:
    text = escape_markdown("; ".join(map(truncate_text, names)))
    return [f":gray[{label}:] {text}"] if names else []


def _format_example(example: Example) -> str:
    label, url = escape_markdown(example.label), quote(example.link, safe="%/:?#@!$&'*+,;=~")
    return f"• [{label}]({url})" if url else f"• {label}"
