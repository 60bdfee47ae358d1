"""Assigns the rows of an uploaded file to the current clusters."""

import streamlit as st

from clustering.core import GroupfinderError
from clustering.core.formatting import format_count
from clustering.exports.tables import build_export_table
from clustering.ui import components, downloads, uploads
from clustering.ui.messages import escape_markdown, show_error, show_notices, show_spinner
from clustering.ui.workspace import Workspace


def show_prediction(workspace: Workspace) -> None:
    label = "A file with the same columns, such as next month's customers"
    uploads.show_uploader(label, "new_upload", workspace.set_new_rows)
    try:
        with show_spinner("Placing the rows"):
            prediction = workspace.predict_new_rows()
    except GroupfinderError as error:
        show_error(error)
        return
    if prediction is None:
        return
    assigned_count = sum(number is not None for number in prediction.labels)
    rows = f"{assigned_count:,} of {format_count(len(prediction.labels), 'row')}"
    title = escape_markdown(prediction.dataset.title)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{rows}** found a group. :gray[{title}]", width="content")
        downloads.show_export_buttons(prediction, [".xlsx", ".csv"], "new rows", title="New rows")
    show_notices(prediction.notices)
    table = build_export_table(prediction, use_raw_cells=False)
    input_width = prediction.dataset.table.shape[1]
    column_order = [0, *range(input_width, table.shape[1]), *range(1, input_width)]
    components.show_table(table.iloc[:, column_order], "The new rows", 320)
