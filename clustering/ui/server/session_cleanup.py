"""Closes disconnected sessions, which Streamlit frees only when another session disconnects."""

import time

import streamlit as st

from clustering.runtime import limits, memory
from clustering.ui.server import streamlit_adapter
from clustering.ui.server.memory_budget import BUDGET

_IS_MONITORED = "is_session_monitored"


def monitor_session() -> None:
    if _IS_MONITORED in st.session_state:
        return
    st.session_state[_IS_MONITORED] = True
    session_id = streamlit_adapter.get_session_id()
    # Slightly shorter than Streamlit's timeout, after which the session can no longer be closed.
    timeout = st.get_option("server.disconnectedSessionTTL") - 3

    def poll_session(last_active: float) -> None:
        now = time.monotonic()
        if streamlit_adapter.is_session_active(session_id):
            last_active = now
        is_abandoned = now - last_active > limits.DISCONNECTED_SECONDS
        if now - last_active > timeout or (is_abandoned and BUDGET.is_blocking_others(session_id)):
            streamlit_adapter.close_session(session_id)
            BUDGET.unregister_session(session_id)
            streamlit_adapter.schedule_call(0.5, memory.release_free_memory)
        else:
            streamlit_adapter.schedule_call(1, poll_session, last_active)

    streamlit_adapter.schedule_call(0, poll_session, time.monotonic())
