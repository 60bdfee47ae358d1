import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

# Resolved before any test changes the working directory or the environment.
REFERENCE = Path(os.environ.get("GROUPFINDER_DATA") or "no-such-directory").resolve()


@pytest.fixture(scope="session")
def reference():
    """The directory of third-party reference files, which are not in the repository."""
    if not (REFERENCE / "book").is_dir():
        pytest.skip("reference files: set GROUPFINDER_DATA to their directory")
    return REFERENCE


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
