"""Each test runs a new interpreter, since imports and server hooks affect the whole process."""

import subprocess
import sys
from textwrap import dedent

import pytest

from clustering.runtime.paths import DASHBOARD

# Defines `get_state`, which returns every value that `install_server_hooks` changes.
HOOK_PROBE = """
import gc, logging, sys
from starlette.formparsers import MultiPartParser
from starlette.requests import Request
from clustering.runtime import memory

allocator_calls = []
memory.configure_allocator = lambda: allocator_calls.append(None)

def get_state():
    logger = logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context")
    server = Request.form, MultiPartParser.spool_max_size, logger.disabled
    return *server, gc.get_freeze_count() > 0, sys.getswitchinterval(), len(allocator_calls)

initial_state = get_state()
"""
ASSERT_INSTALLED_ONCE = """
assert all(old != new for old, new in zip(initial_state, get_state(), strict=True)), get_state()
assert len(allocator_calls) == 1
"""


def run_script(*sections):
    command = [sys.executable, "-c", "\n".join(map(dedent, sections))]
    process = subprocess.run(command, cwd=DASHBOARD, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr


def test_imports_patch_nothing_and_repeated_installation_patches_once():
    script = """
        import importlib, pkgutil
        from concurrent.futures import ThreadPoolExecutor
        import clustering.ui

        for module in pkgutil.walk_packages(clustering.ui.__path__, "clustering.ui."):
            importlib.import_module(module.name)
        assert {"clustering.ui.uploads", "clustering.ui.server.warmup"} <= sys.modules.keys()
        assert get_state() == initial_state, get_state()

        from clustering.ui.server.streamlit_adapter import install_server_hooks

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: install_server_hooks(), range(4)))
        installed_state = get_state()
        install_server_hooks()
        assert get_state() == installed_state
    """
    run_script(HOOK_PROBE, script, ASSERT_INSTALLED_ONCE)


@pytest.mark.parametrize("entry_point", ["app.py", "pages/data.py"])
def test_every_entry_point_installs_the_hooks(entry_point):
    script = f"""
        from streamlit.testing.v1 import AppTest

        AppTest.from_file({str(DASHBOARD / entry_point)!r}, default_timeout=120).run()
    """
    run_script(HOOK_PROBE, script, ASSERT_INSTALLED_ONCE)


@pytest.mark.parametrize(
    ("module", "library"),
    [("job_queue", "streamlit"), ("memory_budget", "streamlit"), ("warmup", "pandas")],
)
def test_a_server_module_does_not_import_a_library(module, library):
    run_script(f"import sys, clustering.ui.server.{module}; assert {library!r} not in sys.modules")
