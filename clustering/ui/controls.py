"""The settings in the sidebar of every result page."""

from collections.abc import Sequence
from contextlib import nullcontext

import streamlit as st

from clustering.core.formatting import format_count, truncate_text
from clustering.core.option_types import BOOLEAN
from clustering.core.settings import OPTIONS, STAGE_OPTIONS, Stage
from clustering.pipeline import Analysis
from clustering.runtime import limits
from clustering.selection.validation import CHOICES
from clustering.spaces.metrics import MetricFamily
from clustering.ui.messages import escape_markdown, show_error, show_spinner
from clustering.ui.navigation import create_page
from clustering.ui.session_state import apply_url_changes, update_url
from clustering.ui.widgets import bind_value
from clustering.ui.workspace import Workspace

# The options that "Choose for me again" resets.
_METHOD_STAGES = (Stage.METRIC, Stage.ENCODING, Stage.SCALING, Stage.MODEL)
_METHOD_OPTIONS = [name for stage in _METHOD_STAGES for name in STAGE_OPTIONS[stage]]


def run_analysis(workspace: Workspace) -> Analysis:
    """Apply the pending changes, show the sidebar and compute the clusters."""
    apply_url_changes(workspace)
    with st.sidebar:
        with show_spinner("Preparing the data"):
            error = workspace.apply_pending_changes()
            _ = workspace.analysis.settings
        with st.container(gap="small"):
            _show_data_summary(workspace)
            _show_primary_options(workspace)
            with st.expander("More settings"):
                _show_secondary_options(workspace)
    update_url()
    with st.container():
        for notice in workspace.notices:
            st.warning(escape_markdown(notice.text), icon=":material/link_off:")
        if error:
            show_error(error)
        with show_spinner("Finding the groups"):
            _ = workspace.analysis.clusters, workspace.analysis.notices
    return workspace.analysis


def show_option(workspace: Workspace, name: str, choices: Sequence[str] | None = None) -> None:
    """Show the control that follows from the option's declaration. `choices` limits a menu."""
    option, value = OPTIONS[name], getattr(workspace.analysis.settings, name)
    label, registry = option.label, CHOICES.get(name)
    widget_key = f"{workspace.name}_{name}"
    binding = bind_value(widget_key, value, lambda new: workspace.queue_changes(**{name: new}))
    caption = escape_markdown(registry[value].help) if registry else option.help
    with st.container(gap="xxsmall") if caption else nullcontext():
        if registry:
            keys = [key for key in registry if choices is None or key in (*choices, value)]
            labels = {key: registry[key].label for key in keys}
            st.selectbox(label, keys, format_func=labels.__getitem__, filter_mode=None, **binding)
        elif option.value_type is BOOLEAN:
            st.toggle(label, **binding)
        elif option.value_type.normalise_value is int:
            st.number_input(label, int(option.value_type.minimum), step=1, **binding)
        else:
            st.number_input(label, float(option.value_type.minimum), format="%g", **binding)
        if caption:
            st.caption(caption)


def _show_data_summary(workspace: Workspace) -> None:
    analysis = workspace.analysis
    row_count, column_count = len(analysis.dataset.table), len(analysis.columns)
    with st.container(border=True, gap="xxsmall"):
        st.markdown(f"**{escape_markdown(analysis.source.title)}**")
        if analysis.prepared.schema.text_column:
            unit = analysis.prepared.reshape_settings.by or "row"
            st.caption(f"{format_count(row_count, unit)}, by their words")
        else:
            columns = format_count(column_count, "column")
            st.caption(f"{format_count(row_count, 'row')}, {columns} used")
        if workspace.history:
            title = escape_markdown(truncate_text(workspace.history[-1][1].source.title, 24))
            icon = ":material/arrow_back:"
            st.button(f"Back to {title}", icon=icon, type="tertiary", on_click=workspace.pop_source)
        icon = ":material/upload_file:"
        st.page_link(create_page("data"), label="Change the data", icon=icon, help="")


def _show_primary_options(workspace: Workspace) -> None:
    algorithm, prepared = workspace.analysis.algorithm, workspace.analysis.prepared
    primary = [name for name in algorithm.options if OPTIONS[name].is_primary]
    # If the algorithm accepts no k, its primary options replace that control.
    leading, trailing = (["k"], primary) if algorithm.accepts_k else (primary, [])
    for name in leading:
        show_option(workspace, name)
    # Only an exact tree guarantees a maximum diameter.
    is_exact = algorithm.accepts_k and len(prepared.space) <= limits.TREE_ROWS
    if prepared.metric.family is MetricFamily.GEOGRAPHIC and is_exact:
        _show_max_diameter(workspace)
    show_option(workspace, "algorithm")
    show_option(workspace, "distance", prepared.suitable_metrics)
    for name in trailing:
        show_option(workspace, name)


def _show_max_diameter(workspace: Workspace) -> None:
    """Cuts a complete-linkage tree, whose merge heights are the clusters' diameters."""

    def set_diameter(km: float | None) -> None:
        if km is None:
            workspace.queue_changes(k=workspace.analysis.k)
        else:
            workspace.queue_changes(algorithm="hierarchical", linkage="complete", height=km, k=None)

    settings = workspace.analysis.settings
    diameter = settings.height if settings.linkage == "complete" else None
    st.number_input(
        "Or the widest a group may be (km)",
        0.0,
        value=None,
        step=1.0,
        format="%g",
        placeholder="No limit",
        help="No two places in a group will be farther apart than this.",
        **bind_value(f"{workspace.name}_km", diameter, set_diameter),
    )


def _show_secondary_options(workspace: Workspace) -> None:
    analysis, prepared = workspace.analysis, workspace.analysis.prepared
    has_missing = prepared.features.notices and prepared.modality.has_column_options
    is_relevant = {
        "scale": prepared.metric.accepts_scaling and not prepared.schema.text_column,
        "gaps": has_missing or analysis.user_settings.gaps,
    }
    names = [*STAGE_OPTIONS[Stage.SCALING], *STAGE_OPTIONS[Stage.ENCODING]]
    for name in [*names, *analysis.algorithm.options]:
        if is_relevant.get(name, not OPTIONS[name].is_primary):
            show_option(workspace, name)
    st.button(
        "Choose for me again",
        icon=":material/restart_alt:",
        on_click=lambda: workspace.queue_changes(**dict.fromkeys(_METHOD_OPTIONS)),
        disabled=all(getattr(analysis.user_settings, name) is None for name in _METHOD_OPTIONS),
    )
