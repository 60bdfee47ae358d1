"""The command line's output against that of the release. README.md describes the files."""

import json
from pathlib import Path

import pytest

from clustering.cli import main
from clustering.runtime.paths import DATA

SAVED = Path(__file__).with_name("saved")
RECORDED = Path(__file__).with_name("recorded")
MODALITIES = ["measures", "mixed", "pivoted", "distances", "places", "text", "feeds"]
SAMPLES = ["countries", "shoppers", "feeds", "venues"]
ALGORITHMS = ["hierarchical", "kmeans", "bisecting", "density"]


@pytest.fixture
def run_json(capsys):
    def run_command(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run_command


def approximate_floats(value, tolerance=1e-5):
    """LSA and MDS use single precision, whose rounding depends on the processor."""
    if isinstance(value, dict):
        return {key: approximate_floats(item, tolerance) for key, item in value.items()}
    if isinstance(value, list):
        return [approximate_floats(item, tolerance) for item in value]
    return pytest.approx(value, 1e-5, tolerance) if isinstance(value, float) else value


def read_expected(path):
    return json.loads(path.read_text("utf-8"))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("sample", SAMPLES)
def test_samples_give_the_recorded_output(run_json, sample, algorithm):
    expected = read_expected(RECORDED / f"{sample}-{algorithm}.json")
    actual = run_json("run", f"sample:{sample}", "--algorithm", algorithm, "--with", "mds,verdict")
    coordinates = expected.pop("mds")
    extent = max(abs(value) for pair in coordinates for value in pair)
    assert actual.pop("mds") == approximate_floats(coordinates, 0.01 * extent)
    assert actual.pop("stress") == pytest.approx(expected.pop("stress"), abs=1e-4)
    assert actual == approximate_floats(expected)


@pytest.mark.parametrize("name", MODALITIES)
def test_version_1_files_open_unchanged(run_json, name):
    actual = run_json("run", SAVED / f"{name}.groups", "--with", "verdict")
    assert actual["group_names"][0] == f"First {name} group"
    assert actual == approximate_floats(read_expected(SAVED / f"{name}.json"))


@pytest.mark.parametrize("name", [name for name in MODALITIES if name != "distances"])
def test_version_1_files_predict_new_rows(run_json, name):
    """The new rows include an unseen category, a later date, an unseen item and unseen words."""
    new_feeds = sorted((DATA / "feeds").glob("*-3.*"))
    inputs = new_feeds if name == "feeds" else [SAVED / f"{name}-new.csv"]
    actual = run_json("place", SAVED / f"{name}.groups", *inputs)
    assert actual == approximate_floats(read_expected(SAVED / f"{name}-placed.json"))
