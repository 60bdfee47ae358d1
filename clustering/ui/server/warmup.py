"""A new server's first script run. This module is imported before pandas, and must not load it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import streamlit as st

import clustering

# Plotly inspects pandas if it is in sys.modules, so no other run may be importing it meanwhile.
_placeholder_lock = threading.Lock()
_has_started = threading.Event()
_HIDDEN_AXES = {"xaxis": {"visible": False}, "yaxis": {"visible": False}}
_COMPILE_DELAY_SECONDS = 2.0


@contextmanager
def warm_up_server() -> Iterator[bool]:
    """Yield whether this is the first run. If so, compile the kernels after it has ended."""
    placeholder = st.empty()
    with _placeholder_lock:
        if is_first_run := not _has_started.is_set():
            _has_started.set()
            # An empty chart makes the browser load Plotly, which takes over a second, meanwhile.
            figure = {"data": [{"type": "bar"}], "layout": _HIDDEN_AXES}
            placeholder.plotly_chart(figure, height=10, config={"staticPlot": True}, alt="Loading")
    if not is_first_run:
        yield False
        return
    try:
        yield True
    finally:
        from clustering.ui.server.streamlit_adapter import schedule_call

        thread = threading.Thread(target=_compile_kernels, daemon=True)
        schedule_call(_COMPILE_DELAY_SECONDS, thread.start)
    placeholder.empty()


def _compile_kernels() -> None:
    """A table of this size reaches nearly every kernel."""
    values = np.random.default_rng(0).normal(size=(1_500, 8))
    analysis = clustering.analyse(values[:50])
    _ = analysis.labels, analysis.mds
    for distance in ("euclidean", "manhattan"):
        for algorithm in ("hierarchical", "kmeans", "bisecting"):
            _ = clustering.analyse(values, algorithm=algorithm, distance=distance, k=3).sse
