import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from clustering.runtime.paths import DASHBOARD

DASHBOARD_SCRIPT = """
from streamlit.testing.v1 import AppTest
from clustering.runtime.paths import DASHBOARD
assert (DASHBOARD / ".streamlit" / "config.toml").is_file()
app = AppTest.from_file(DASHBOARD / "app.py", default_timeout=120).run()
print(DASHBOARD, app.title[0].value)
"""


def test_the_wheel_contains_the_dashboard_its_samples_and_the_command(tmp_path):
    (wheel,) = WheelBuilder(str(DASHBOARD)).build(directory=str(tmp_path), versions=["standard"])
    installed = tmp_path / "site"
    zipfile.ZipFile(wheel).extractall(installed)
    (scripts,) = installed.glob("*.dist-info/entry_points.txt")
    assert "groupfinder = clustering.__main__:run_program" in scripts.read_text()

    def run_python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=installed, capture_output=True, text=True, check=True
        ).stdout

    assert run_python("-c", DASHBOARD_SCRIPT).startswith(
        f"{installed}/clustering/dashboard Countries"
    )
    assert "5 groups" in run_python("-m", "clustering", "run", "sample:venues", "-o", "report.html")
    assert "L.CircleMarker" in (installed / "report.html").read_text()
