"""Keyword arguments for widgets whose state is stored elsewhere, and so survives page switches."""

from collections.abc import Callable
from typing import Any

import streamlit as st

Handler = Callable[[Any], object]


def bind_value(key: str, value: object, on_change: Handler) -> dict[str, Any]:
    """Make a widget show `value` and pass each new value to `on_change`."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def bind_event(name: str, handler: Handler, event: str = "on_change") -> dict[str, Any]:
    """Pass a widget's state to `handler` before the rerun, and reset it by changing its key."""
    counter_key = f"{name}_event_count"
    key = f"{name}_{st.session_state.setdefault(counter_key, 0)}"

    def handle_event() -> None:
        st.session_state[counter_key] += 1
        handler(st.session_state[key])

    return {"key": key, event: handle_event}
