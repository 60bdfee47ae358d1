"""Download buttons, whose files are built only on a click."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from clustering.core import Dataset
from clustering.exports.delimited import encode_delimited
from clustering.exports.formats import FORMATS, build_export
from clustering.exports.tables import Result
from clustering.ui.server import job_queue, streamlit_adapter


def show_export_buttons(
    result: Result, extensions: list[str], stem: str, table: str = "rows", title: str = ""
) -> None:
    """Show a button for each of the formats that supports `result`."""
    for extension in extensions:
        if (file_format := FORMATS[extension]).supports_result(result):
            label = f"{title} ({file_format.label})" if title else file_format.label
            build = partial(build_export, result, extension, table)
            _show_button(label, result.dataset, build, stem + extension, file_format.mime_type)


def show_table_button(
    label: str, source: Dataset, build_table: Callable[[], pd.DataFrame], file_name: str
) -> None:
    """`file_name` ends in .csv or .tsv."""
    extension = file_name[-4:]
    separator, mime = "\t" if extension == ".tsv" else ",", FORMATS[extension].mime_type
    _show_button(label, source, lambda: encode_delimited(build_table(), separator), file_name, mime)


def _show_button(
    label: str, source: Dataset, build: Callable[[], bytes], file_name: str, mime: str
) -> None:
    # Read now, since the callback runs in a thread that has no session.
    session_id = streamlit_adapter.get_session_id()

    def build_download() -> bytes:
        with job_queue.acquire_job_slot(session_id, source):
            content = build()
        streamlit_adapter.retain_download(content, file_name, mime)
        return content

    icon = ":material/download:"
    st.download_button(label, build_download, file_name, mime, on_click="ignore", icon=icon)
