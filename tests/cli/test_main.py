import json
import subprocess
import sys

import pandas as pd
import pytest

from clustering import analyse, load
from clustering.cli import main
from clustering.runtime.paths import DASHBOARD, DATA
from support.http_server import start_http_server

TABLE = "Name\tx\ty\tz\na\t1\t2\t9\nb\t1.5\t2\t8\nc\t9\t8\t1\nd\t\t\t\ne\t9.5\t8\t2\nf\t9\t9\t1\n"


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.tsv"
    path.write_text(TABLE)
    return str(path)


@pytest.fixture
def cli(capsys):
    def run_command(*arguments):
        assert main(["run", *arguments]) == 0
        stdout, stderr = capsys.readouterr()
        assert not stderr
        return json.loads(stdout) if "--json" in arguments else stdout

    return run_command


def test_json_keys_match_the_api_attributes(cli, table):
    output = cli(table, "-k", "2", "--json", "--with", "mds")
    result = analyse(load(table), k=2)
    assert output["labels"] == result.labels == [2, 2, 1, None, 1, 1]
    assert output["names"] == list("abcdef")
    assert output["mds"][3] is None
    assert output["sse_history"] is None
    assert output["tree"] == result.tree.tolist()
    assert output["centres"][1] == [1.25, 2, 8.5]
    assert [notice["code"] for notice in output["notices"]] == ["rows-left-out"]
    assert all(hasattr(result, key) for key in output)
    keys = "names columns settings k labels sse sse_history centres tree mds stress notices"
    assert set(output) >= set(keys.split())


def test_flags_are_passed_as_settings(cli, table):
    options = "--algorithm kmeans --distance manhattan --scale range --seed 3 --plain -k auto"
    output = cli(table, *options.split(), "--columns", "x, z", "--json")
    expected = {"algorithm": "kmeans", "distance": "manhattan", "scale": "range", "seed": 3}
    assert output["settings"].items() >= (expected | {"escape": False}).items()
    assert (output["columns"], output["tree"]) == (["x", "z"], None)
    assert cli(table, "--transpose", "--json")["names"] == ["x", "y", "z"]


def test_summary_and_tree_are_printed_as_text(cli, table):
    summary = cli(table, "-k", "2")
    assert "2 groups" in summary
    assert "Left out for having no values: d." in summary
    lines = cli(table, "-k", "2", "--tree").splitlines()
    assert len(lines) == 9
    assert lines[-2].startswith("    a ")


@pytest.mark.parametrize(("extension", "separator"), [("csv", ","), ("tsv", "\t")])
def test_output_file_has_every_row_and_its_cluster(cli, table, tmp_path, extension, separator):
    path = tmp_path / f"groups.{extension}"
    cli(table, "-k", "2", "-o", str(path))
    written = pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False)
    assert written["Group"].tolist() == ["2", "2", "1", "", "1", "1"]
    assert written["Why no group"][3] == "no values"
    assert written["x"].tolist() == ["1", "1.5", "9", "", "9.5", "9"]


def test_feed_urls_and_files_can_be_combined(cli, monkeypatch):
    files = sorted((DATA / "feeds").iterdir())
    with start_http_server(directory=DATA / "feeds") as server:
        monkeypatch.setenv("GROUPFINDER_ALLOW_HOSTS", server.host)
        urls = [server.get_url(f"/{path.name}") for path in files[1:]]
        output = cli(str(files[0]), *urls, server.get_url("/gone"), "-k", "4", "--json")
    assert sorted(output["labels"]) == sorted([1, 2, 3, 4] * 3)
    assert "dead-feeds" in [notice["code"] for notice in output["notices"]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.csv", "missing.csv"),
        ("{directory}", "directory"),
        ("sample:nothing", "countries"),
        ("{table} {table}", "one table"),
        ("{table} -k two", "an integer"),
        ("{table} --distance taxi", "euclidean"),
        ("{table} --columns x,w", "called w"),
        ("{table} -o {directory}/out.doc", ".csv"),
        ("{table} -o {directory}/none/out.csv", "cannot be written"),
        ("{table} -o {table}", "overwrite"),
        ("{table} --algorithm kmeans --tree", "no tree"),
    ],
)
def test_invalid_input_exits_with_status_2_and_one_error_line(
    arguments, message, table, tmp_path, capsys
):
    assert main(["run", *arguments.format(table=table, directory=tmp_path).split()]) == 2
    stdout, stderr = capsys.readouterr()
    assert (stdout, stderr.count("\n")) == ("", 1)
    assert message in stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [TABLE]


def test_control_characters_are_removed_from_the_output(cli, tmp_path):
    path = tmp_path / "names.parquet"
    pd.DataFrame({"Name": ["\x1b[2Ja", "b", "c"], "x": [1, 2, 9]}).to_parquet(path)
    summary = cli(str(path))
    assert "[2Ja" in summary
    assert "\x1b" not in summary


def test_default_command_starts_the_dashboard_on_loopback(monkeypatch):
    executed_command = []
    monkeypatch.setattr("os.execv", lambda _, command: executed_command.extend(command))
    main([])
    assert executed_command[2:] == [
        "streamlit",
        "run",
        str(DASHBOARD / "app.py"),
        "--server.address=127.0.0.1",
    ]


def test_module_runs_without_importing_streamlit():
    command = [sys.executable, "-X", "importtime", "-m", "clustering", "run", "sample:countries"]
    process = subprocess.run(command, capture_output=True, text=True, cwd=DASHBOARD, check=True)
    assert process.stdout.startswith("Countries: 3 groups")
    assert "numpy" in process.stderr
    assert "streamlit" not in process.stderr
