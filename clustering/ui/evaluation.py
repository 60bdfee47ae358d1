"""The three views of the Evidence page."""

import streamlit as st

from clustering.core.formatting import format_count
from clustering.evaluation.stability import get_stability_notices
from clustering.figures import tables
from clustering.figures.evaluation import plot_k_sweep, plot_silhouettes
from clustering.pipeline.sensitivity import compare_settings
from clustering.ui.cards import show_verdict
from clustering.ui.components import show_chart, show_table
from clustering.ui.messages import show_notices, show_spinner
from clustering.ui.workspace import Workspace

_MAX_LISTED_ROWS = 200
_COMPARISON = "settings_comparison"
_ELBOW_HELP = "**Elbow.** Look for where more groups stop helping much."
_SILHOUETTE_HELP = "**Silhouette.** Higher means that rows fit their group better."


def show_k_sweep(workspace: Workspace) -> None:
    analysis = workspace.analysis
    with show_spinner("Trying each number of groups"):
        sweep = analysis.evaluation.sweep

    def set_k(k: int) -> None:
        changes = {} if analysis.algorithm.accepts_k else {"algorithm": None}
        workspace.queue_changes(k=k, **changes)

    reason = "fit the rows best"
    if sweep.is_by_density_dips:
        reason = "are the most that gaps in the data keep apart"
    with st.container(horizontal=True, vertical_alignment="center"):
        best = format_count(sweep.best_k, "group")
        st.markdown(f"**{best}** {reason}. Click any point to use its number.", width="stretch")
        for k, rank in ((sweep.best_k, "suggested"), (sweep.runner_up_k, "runner-up")):
            if k:
                st.button(f"Use {k} ({rank})", on_click=set_k, args=[k], disabled=k == analysis.k)
    left, right = st.columns(2, gap="large")
    for column, name, values, min_k, description in (
        (left, "SSE", sweep.sse, 1, _ELBOW_HELP),
        (right, "Mean fit", sweep.silhouettes, 2, _SILHOUETTE_HELP),
    ):
        with column:
            st.markdown(description)
            figure, alt = plot_k_sweep(analysis, values, name, min_k), f"{name} by number of groups"
            show_chart(figure, f"by_k_{min_k}", alt, lambda point: set_k(int(point["x"])))
    caption = "The curves come from cutting Ward's tree, so they are the same for every algorithm."
    st.caption(caption)
    show_notices(sweep.notices)


def show_stability(workspace: Workspace) -> None:
    analysis, evaluation = workspace.analysis, workspace.analysis.evaluation
    show_verdict(analysis)
    with show_spinner("Grouping again with some rows left out"):
        show_table(tables.build_stability_table(analysis), "Each group's stability and fit", 300)
    st.caption(
        "Stability is how much of a group comes back when a third of the rows are left out: from "
        "0.75 it is stable, and under 0.6 not to be trusted. Slices of one cloud can be stable."
    )
    table, borderline_count = tables.build_borderline_table(analysis, _MAX_LISTED_ROWS)
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("**How well each row fits.** Below 0, it is nearer another group.")
        show_chart(plot_silhouettes(analysis), "fit", "Each row's silhouette, by group")
    with right:
        rows = format_count(borderline_count, "borderline row")
        st.markdown(f"**{rows}**, about as near the next group as their own.")
        if borderline_count:
            show_table(table, "The borderline rows", 330)
    sampling_notices = get_stability_notices(len(analysis.prepared.space), analysis.k)
    show_notices([*evaluation.verdict.notices, *evaluation.silhouettes.notices, *sampling_notices])


def show_sensitivity(workspace: Workspace) -> None:
    analysis = workspace.analysis
    key = (analysis.source.digest, analysis.clustering.model_key)
    stored_key, comparison = st.session_state.get(_COMPARISON, (None, None))
    if stored_key != key:
        st.markdown("Real groups come back with other sensible algorithms, distances and scalings.")
        if not st.button("Try the other settings", type="primary"):
            return
        bar = st.progress(0.0, "Trying the other settings")
        with analysis.prepared.acquire_job_slot():
            st.session_state[_COMPARISON] = key, compare_settings(analysis, bar.progress)
        st.rerun()
    show_table(tables.build_comparison_table(comparison), "How far other settings agree")
    if len(table := tables.build_reassignment_table(analysis, comparison, _MAX_LISTED_ROWS)):
        st.markdown("**The rows that move most often.**")
        show_table(table, "The rows that change group", 300)
    else:
        st.markdown("**No row ever moves.**")
    show_notices(comparison.notices)
