"""Every use of Streamlit's and Starlette's internals. Importing this module patches nothing."""

import gc
import io
import itertools
import logging
import sys
import threading
from collections.abc import Callable
from typing import Any

from starlette.datastructures import FormData, Headers, UploadFile
from starlette.formparsers import MultiPartParser
from starlette.requests import Request
from streamlit import config, runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from clustering.runtime import limits, memory
from clustering.ui.server.memory_budget import BUDGET

# The content type of the empty file that replaces an upload rejected by the memory budget.
REJECTED_UPLOAD_TYPE = "application/x-no-memory"
_DOWNLOAD_IDS = itertools.cycle(range(1_000))
_install_lock = threading.Lock()
_read_form = Request.form


def install_server_hooks() -> None:
    """Patch the server and tune the interpreter, once. Call after the libraries are imported."""
    with _install_lock:
        if Request.form is not _read_form:
            return
        Request.form = _read_form_within_budget  # type: ignore[method-assign, assignment]
        # Otherwise every upload over 1 MB would be spooled to disk.
        MultiPartParser.spool_max_size = sys.maxsize
        # This logger warns at every deferred download, whose thread has no script context.
        logging.getLogger(get_script_run_ctx.__module__).disabled = True
        # Otherwise every garbage collection would traverse all the libraries' objects.
        gc.freeze()
        memory.configure_allocator()
        # A fast page releases the GIL hundreds of times, and waits this long to get it back.
        sys.setswitchinterval(0.0005)


def configure_garbage_collection() -> None:
    """Collecting after every script run slows fast pages, so do it only if memory is low."""
    config.set_option("runner.postScriptGC", memory.get_resident_bytes() > limits.MEMORY_BYTES / 2)


def get_session_id() -> str:
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else ""


def is_session_active(session_id: str) -> bool:
    return runtime.get_instance().is_active_session(session_id)


def close_session(session_id: str) -> None:
    runtime.get_instance().close_session(session_id)


def schedule_call(delay: float, callback: Callable[..., object], *arguments: object) -> None:
    """Run `callback` on the server's event loop after `delay` seconds. Thread-safe."""
    loop = runtime.get_instance().stopped.get_loop()  # type: ignore[attr-defined]
    loop.call_soon_threadsafe(loop.call_later, delay, callback, *arguments)


def remove_uploads(session_id: str, file_id: str | None = None) -> None:
    """Remove one upload, or all the session's. Streamlit keeps them until the session ends."""
    manager: Any = runtime.get_instance().uploaded_file_mgr
    if file_id is None:
        manager.remove_session_files(session_id)
    else:
        manager.remove_file(session_id, file_id)
    BUDGET.release_upload_memory(session_id, file_id)


def retain_download(content: bytes, file_name: str, mime: str) -> None:
    """Keep a file for FETCH_SECONDS. Streamlit removes it after any two script runs: on a busy
    server before the browser has requested it, and on an idle server never."""
    manager, key = runtime.get_instance().media_file_mgr, f"download {next(_DOWNLOAD_IDS)}"
    manager.add(content, mime, key, file_name, is_for_static_download=True)
    is_large = len(content) > limits.LIGHT_BYTES

    def remove_download() -> None:
        manager.add(b"", "text/plain", key)
        # The first call marks the file and the second removes it.
        manager.remove_orphaned_files()
        manager.remove_orphaned_files()
        if is_large:
            memory.release_free_memory()

    timer = threading.Timer(limits.FETCH_SECONDS, remove_download)
    timer.daemon = True
    timer.start()


async def _read_form_within_budget(request: Request, **options: Any) -> FormData:
    """Streamlit reads any number of concurrent uploads before a page can reject them."""
    session_id, file_id = (request.path_params.get(key, "") for key in ("session_id", "file_id"))
    size = int(request.headers.get("content-length", 0))
    if not BUDGET.reserve_upload_memory(session_id, file_id, size):
        async for _ in request.stream():
            pass
        # Not an HTTP error, which the browser would show as a bare status code.
        headers = Headers({"content-type": REJECTED_UPLOAD_TYPE})
        return FormData(file=UploadFile(io.BytesIO(), headers=headers))
    try:
        form = await _read_form(request, **options)
    except BaseException:
        remove_uploads(session_id, file_id)
        raise
    # No page reads the file if the user switched pages during the upload.
    schedule_call(limits.UNCLAIMED_SECONDS, remove_uploads, session_id, file_id)
    return form
