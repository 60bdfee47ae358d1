"""Errors, notices and progress. Streamlit parses most text as Markdown, so user text is escaped."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

import streamlit as st

from clustering.core import GroupfinderError, Notice
from clustering.core.formatting import format_count
from clustering.runtime import limits, memory
from clustering.ui.server import job_queue, memory_budget

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit detects links, emoji and arrows after unescaping. A word joiner here prevents that.
_BREAK_POINTS = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=@)|(?<=[-<>~])(?=[-=>])", re.I)


def escape_markdown(text: str) -> str:
    line = _BREAK_POINTS.sub("\N{WORD JOINER}", " ".join(text.split()))
    return _PUNCTUATION.sub(r"\\\g<0>", line)


def show_error(error: GroupfinderError) -> None:
    st.error(escape_markdown(str(error)), icon=":material/error:")


def show_notices(notices: Iterable[Notice]) -> None:
    if lines := [f":material/info: {escape_markdown(notice.text)}" for notice in notices]:
        st.caption("  \n".join(lines))


def show_spinner(activity: str) -> AbstractContextManager[object]:
    """The spinner appears only after half a second."""
    return st.spinner(f"{activity}…", show_time=True)


def create_queue_reporter() -> Callable[[int], None]:
    """Each update of the message also lets Streamlit cancel the wait for a rerun."""
    placeholder = st.empty()

    def report_position(position: int) -> None:
        text = f"The server is busy. Waiting for {format_count(position, 'job')} ahead of yours."
        if position:
            placeholder.info(text, icon=":material/schedule:")
        else:
            placeholder.empty()

    return report_position


@contextmanager
def show_fetch_progress() -> Iterator[Callable[[int, int], None]]:
    """Yield a progress callback for fetching feeds. The bar appears at its first call."""
    placeholder = st.empty()

    def report_progress(done: int, total: int) -> None:
        job_queue.release_job_slot()
        # A feed's size is unknown until it is downloaded, so no memory could be reserved for it.
        if done and memory.get_resident_bytes() + limits.RESERVED_BYTES > limits.MEMORY_BYTES:
            raise memory_budget.create_memory_error()
        placeholder.progress(done / total, f"Fetched {done} of {total}")

    try:
        yield report_progress
    finally:
        placeholder.empty()
