"""A Streamlit server in a subprocess, bound to loopback."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

from clustering.runtime.paths import DASHBOARD
from support.polling import wait_until


@dataclass(frozen=True)
class StreamlitServer:
    url: str
    pid: int


@contextmanager
def start_streamlit_server(script=DASHBOARD / "app.py", **environment_overrides):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "streamlit", "run", script.name, f"--server.port={port}"]
    command += ["--server.address=127.0.0.1", "--server.headless=true"]
    command += ["--browser.gatherUsageStats=false"]
    environment = os.environ | {name: str(value) for name, value in environment_overrides.items()}
    with subprocess.Popen(
        command, cwd=script.parent, env=environment, stdout=subprocess.DEVNULL
    ) as process:
        try:
            wait_until(lambda: _is_port_open(port), f"Streamlit listens on port {port}")
            yield StreamlitServer(f"http://127.0.0.1:{port}", process.pid)
        finally:
            process.kill()


def _is_port_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
