"""The input tabs: file upload, pasted cells, feed URLs and samples."""

import streamlit as st

from clustering.sources.feeds import read_feeds, split_urls
from clustering.sources.loading import PASTED_FILE_NAME
from clustering.sources.samples import SAMPLES, load_sample
from clustering.ui.messages import show_fetch_progress, show_spinner
from clustering.ui.uploads import show_uploader
from clustering.ui.workspace import PendingInput, Workspace


def show_input_tabs(workspace: Workspace) -> None:
    tabs = {
        ":material/upload_file: Upload": _show_upload_tab,
        ":material/content_paste: Paste": _show_paste_tab,
        ":material/rss_feed: Feeds": _show_feeds_tab,
        ":material/science: Samples": _show_samples_tab,
    }
    for tab, show_tab in zip(st.tabs(list(tabs)), tabs.values(), strict=True):
        with tab:
            show_tab(workspace)


def _show_upload_tab(workspace: Workspace) -> None:
    label = "A table (Excel, CSV, TSV, ODS, Parquet, GeoJSON), feeds, OPML or a saved analysis"
    show_uploader(label, "upload", workspace.queue_input)


def _show_paste_tab(workspace: Workspace) -> None:
    with st.form("paste", border=False):
        text = st.text_area("Cells copied from a spreadsheet", height=120)
        if st.form_submit_button("Read the cells"):
            file = (PASTED_FILE_NAME, text.encode(errors="replace"))
            workspace.queue_input(PendingInput(files=[file]))


def _show_feeds_tab(workspace: Workspace) -> None:
    with st.form("feeds", border=False):
        text = st.text_area(
            "Addresses of feeds or blogs, one on each line",
            height=120,
            placeholder="https://example.org/feed.xml",
            key="addresses",
            persist_state="session",
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            is_submitted = st.form_submit_button("Fetch the feeds")
            refresh = st.checkbox("Fetch afresh, even those read a moment ago")
    if is_submitted:
        with show_fetch_progress() as report, show_spinner("Reading the feeds"):
            workspace.load_source(
                lambda: read_feeds(split_urls(text), refresh=refresh, progress=report)
            )


def _show_samples_tab(workspace: Workspace) -> None:
    row = st.container(horizontal=True, gap="xsmall")
    keys = [key for key, item in SAMPLES.items() if row.button(item.label, help=item.description)]
    if keys:
        with show_spinner("Opening the sample"):
            workspace.load_source(lambda: load_sample(keys[0]))
