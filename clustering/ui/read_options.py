"""Controls that show how a file was parsed and override each detected value."""

from dataclasses import replace
from typing import Any

import streamlit as st

from clustering.core import Reading
from clustering.sources.analysis_file import is_analysis_file
from clustering.sources.feeds import contains_feeds
from clustering.sources.tables import DECIMALS, ENCODINGS, SEPARATORS, list_sheets
from clustering.ui.widgets import bind_value
from clustering.ui.workspace import PendingInput, Workspace


def show_read_options(workspace: Workspace, pending: PendingInput) -> None:
    files, source = pending.files, pending.source
    if len(files) != 1 or is_analysis_file(*files[0]) or contains_feeds(files[0][1]):
        return
    reading = source.reading if source and source.reading else pending.reading
    sheets = source.sheets if source else list_sheets(files[0][1])

    def show_field(name: str, label: str, choices: dict[str, str] | None = None) -> None:
        def set_value(new: Any) -> None:
            # Each sheet has a different layout, so the other overrides are reset.
            base = Reading() if name == "sheet" else pending.reading
            workspace.queue_input(PendingInput(files=files, reading=replace(base, **{name: new})))

        # After successful parsing, None means that the field does not apply to the format.
        if (value := getattr(reading, name)) is None and source:
            return
        binding = bind_value(f"reading_{name}", value, set_value)
        if choices is None:
            st.number_input(label, 0, value=None, step=1, placeholder="Guess", **binding)
        else:
            labels = choices if value is None or value in choices else choices | {value: value}
            st.selectbox(label, labels, None, labels.__getitem__, placeholder="Guess", **binding)

    is_expanded = len(sheets) > 1 or workspace.rejected is not None
    with st.expander("How the file was read", expanded=is_expanded), st.container(horizontal=True):
        if sheets:
            show_field("sheet", "Sheet", {name: name for name in sheets})
        else:
            show_field("encoding", "Encoding", ENCODINGS)
            show_field("separator", "Separator", SEPARATORS)
        show_field("decimal", "Decimal mark", DECIMALS)
        show_field("skip_rows", "Rows to skip at the top")
        show_field("header_rows", "Header rows")
