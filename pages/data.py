import streamlit as st

from clustering.ui import components, data_input, navigation, preview, session_state
from clustering.ui.messages import escape_markdown, show_error, show_spinner

workspace = navigation.enter_page()

description = "Bring a table or some feeds. What you upload stays in memory and is not saved."
components.show_heading("Data", description)
data_input.show_input_tabs(workspace)

with st.container():
    with show_spinner("Reading"):
        workspace.apply_pending_changes()
    if workspace.error:
        show_error(workspace.error)
        with st.container(horizontal=True, vertical_alignment="center"):
            title = escape_markdown(workspace.analysis.source.title)
            st.markdown(f"The other pages show **{title}** as it was.")
            st.button("Go back to that", on_click=workspace.dismiss_error)
session_state.update_url()
preview.show_preview(workspace)
