"""The file uploader. Uploads stay in memory, and count against the memory budget."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from clustering.runtime import limits
from clustering.ui.messages import show_error
from clustering.ui.server import memory_budget, streamlit_adapter
from clustering.ui.widgets import bind_event
from clustering.ui.workspace import PendingInput


def show_uploader(label: str, name: str, on_upload: Callable[[PendingInput], object]) -> None:
    """`on_upload` receives the files once, before the rerun, and the uploader is then emptied."""
    rejected_key = f"{name}_is_rejected"

    def handle_uploads(uploads: list[Any]) -> None:
        if any(upload.type == streamlit_adapter.REJECTED_UPLOAD_TYPE for upload in uploads):
            st.session_state[rejected_key] = True
        elif uploads:
            on_upload(PendingInput(files=[(upload.name, upload.getvalue()) for upload in uploads]))
        streamlit_adapter.remove_uploads(streamlit_adapter.get_session_id())

    max_megabytes, binding = limits.FILE_BYTES // limits.MB, bind_event(name, handle_uploads)
    st.file_uploader(label, accept_multiple_files=True, max_upload_size=max_megabytes, **binding)
    if st.session_state.pop(rejected_key, False):
        show_error(memory_budget.create_memory_error())
