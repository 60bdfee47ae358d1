"""The parsed table, with the controls that change how it is parsed and reshaped."""

import pandas as pd
import streamlit as st

from clustering.core import Dataset, GroupfinderError, Role
from clustering.core.formatting import format_count
from clustering.pipeline import Analysis
from clustering.preprocessing.addresses import is_address_table
from clustering.ui import components, geocoding, read_options, reshape_options, role_editor
from clustering.ui.downloads import show_table_button
from clustering.ui.messages import escape_markdown, show_notices, show_spinner
from clustering.ui.navigation import switch_page
from clustering.ui.workspace import Workspace


def show_preview(workspace: Workspace) -> None:
    pending = workspace.rejected or workspace.accepted
    if (source := pending.source) is None:
        read_options.show_read_options(workspace, pending)
        return
    geocoding.discard_stale_job(source)
    analysis = pending.create_analysis() if workspace.rejected else workspace.analysis
    try:
        base_dataset = analysis.prepared.base_dataset
    except GroupfinderError:
        base_dataset = source
    table = base_dataset.table if workspace.rejected else analysis.dataset.table
    roles = base_dataset.defaults.roles or {}
    can_geocode = not source.feeds and Role.LATITUDE not in roles.values()
    # A table of addresses is of little use until it is geocoded, so that panel comes first.
    needs_geocoding = can_geocode and is_address_table(source)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(gap=None):
            st.subheader(escape_markdown(source.title), anchor=False)
            rows, columns = format_count(len(table), "row"), format_count(table.shape[1], "column")
            st.caption(escape_markdown(f"{rows} and {columns}. {source.description}"))
        if not workspace.rejected:
            _show_actions(workspace, source, needs_geocoding)

    if needs_geocoding:
        geocoding.show_geocoding_panel(workspace, source)
    reshape_options.show_reshape_options(workspace, pending, source)
    if not workspace.rejected:
        with show_spinner("Looking at the columns"):
            show_notices(analysis.notices)
    if source.feeds:
        _show_feed_status(source)
    components.show_table(table, "The table as it was read", height=320)
    if not source.feeds:
        role_editor.show_role_editor(workspace, pending, base_dataset)
        read_options.show_read_options(workspace, pending)
    if can_geocode and not needs_geocoding:
        geocoding.show_geocoding_panel(workspace, source)


def _show_actions(workspace: Workspace, source: Dataset, needs_geocoding: bool) -> None:
    analysis = workspace.analysis
    if source.feeds:
        show_table_button("Word table (TSV)", source, lambda: _count_words(analysis), "words.tsv")
    # A GCT file has a row for each gene, but users usually cluster its columns, the samples.
    is_gct = source.title.lower().endswith(".gct")
    if is_gct and st.button("Heat map of the samples", icon=":material/grid_on:"):
        workspace.queue_input(workspace.accepted.replace_settings(transpose=True))
        switch_page("profiles", view="Heat map")
    icon = ":material/arrow_forward:"
    if st.button("See the groups", type="secondary" if needs_geocoding else "primary", icon=icon):
        switch_page("groups")


def _count_words(analysis: Analysis) -> pd.DataFrame:
    """Return the textbook's word count table, whatever the current text representation."""
    return analysis.but(words="counts").prepared.base_dataset.table


def _show_feed_status(source: Dataset) -> None:
    feeds = sorted(source.feeds, key=lambda feed: feed.problem is None)
    read_count = sum(feed.problem is None for feed in feeds)
    rows = [(feed.url, feed.problem or "Read", feed.title, feed.entry_count) for feed in feeds]
    table = pd.DataFrame(rows, columns=["Address", "Status", "Title", "Entries"])
    label = f"{read_count} of {format_count(len(feeds), 'feed')} were read"
    with st.expander(label, expanded=read_count < len(feeds)):
        components.show_table(table, "What became of each feed", height=250)
