import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from clustering import GroupfinderError, analyse, load, save
from clustering.algorithms import ALGORITHMS
from clustering.algorithms.hierarchical import linkage
from clustering.algorithms.kmeans import lloyd
from clustering.exports.formats import build_export
from clustering.exports.json_output import serialise_analysis
from clustering.runtime import limits
from clustering.sources.loading import read_files

VERSION_1 = Path(__file__).with_name("version-1.groups")


def save_and_reload(result):
    return analyse(read_files([("a.groups", build_export(result, ".groups"))]))


def list_colour_indices(result):
    return [cluster.colour_index for cluster in result.clusters]


def assert_results_equal(first, second):
    first_record, second_record = serialise_analysis(first), serialise_analysis(second)
    for key in ("names", "columns", "k", "labels", "group_names", "sse", "sse_history", "tree"):
        assert first_record[key] == second_record[key]
    assert list_colour_indices(first) == list_colour_indices(second)
    assert first.model.splits == second.model.splits
    assert build_export(first, ".csv") == build_export(second, ".csv")
    if first.centres is not None:
        pd.testing.assert_frame_equal(pd.DataFrame(first.centres), pd.DataFrame(second.centres))


def rewrite_member(content, member, transform):
    output = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, transform(old.read(name)) if name == member else old.read(name))
    return output.getvalue()


def update_manifest(content, **values):
    return rewrite_member(
        content, "groupfinder.json", lambda old: json.dumps(json.loads(old) | values)
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_round_trip_preserves_the_result(result, algorithm):
    result = result.but(algorithm=algorithm)
    assert_results_equal(save_and_reload(result), result)
    assert_results_equal(save_and_reload(save_and_reload(result)), result)


@pytest.mark.parametrize(
    ("sample", "options"),
    [
        ("feeds", {"by": "post"}),
        ("feeds", {"words": "counts", "distance": "cosine"}),
        ("feeds", {"transpose": True, "k": 4}),
        ("shoppers", {"transpose": True}),
        ("shoppers", {"distance": "gower", "gaps": "drop"}),
        ("shoppers", {"pivot": ["Comes by", "Main department", "Age"]}),
    ],
)
def test_round_trip_supports_each_reshape_setting(sample, options):
    result = analyse(load(f"sample:{sample}"), **options)
    assert_results_equal(save_and_reload(result), result)


def test_round_trip_preserves_coordinates_parsed_from_text():
    text = "Shop,Location\n" + "".join(f's{n},"45.{n}1, -122.{n}3"\n' for n in range(9))
    result = analyse(read_files([("shops.csv", text.encode())]))
    assert result.settings.distance == "great-circle"
    assert_results_equal(save_and_reload(result), result)


def test_saved_labels_are_used_until_a_clustering_setting_changes(monkeypatch):
    saved = [
        analyse(load("sample:countries"), algorithm=name) for name in ("hierarchical", "kmeans")
    ]
    contents = [build_export(result, ".groups") for result in saved]
    with monkeypatch.context() as patch:
        patch.delattr(linkage, "build_tree")
        patch.delattr(lloyd, "run_lloyd_iterations")
        for result, content in zip(saved, contents, strict=True):
            reloaded = analyse(read_files([("renamed.zip", content)]))
            assert_results_equal(reloaded.but(mds="sammon"), result)
    assert reloaded.but(k=5).labels == saved[1].but(k=5).labels


def test_version_1_file_loads():
    """Guards backward compatibility: never regenerate the file. It holds the shoppers sample."""
    result = analyse(load(VERSION_1))
    assert result.group_names[0] == "Weekly shop"
    assert [cluster.size for cluster in result.clusters] == [38, 32, 28, 22]
    assert result.labels[:8] == [2, 1, 1, 2, 3, 2, 3, 1]
    assert (result.settings.scale, len(result.tree)) == ("standard", 119)
    assert result.dataset.read_raw_cells()["Age"][:2].tolist() == ["29", ""]


def test_newer_or_oversized_file_is_rejected(monkeypatch):
    content = VERSION_1.read_bytes()
    with pytest.raises(GroupfinderError, match="newer Groupfinder"):
        read_files([("a.groups", update_manifest(content, version=2))])
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000_000)
    oversized = rewrite_member(content, "table.parquet", lambda _: bytes(2_000_000))
    with pytest.raises(GroupfinderError, match="too large"):
        read_files([("a.groups", oversized)])


@pytest.mark.parametrize(
    "values",
    [
        {"version": "one"},
        {"groups": []},
        {"groups": [{"name": "a"}]},
        {"settings": {"k": "4"}},
        {"settings": {"k": 9}},
        {"settings": {"what": 1}},
        {"sse": None},
        {"escapes": 3},
        {"splits": [[[1], [9]]]},
        {"feeds": [{"address": "a", "title": "b", "entries": 1, "problem": None}]},
    ],
)
def test_invalid_manifest_is_rejected(values):
    with pytest.raises(GroupfinderError, match="damaged"):
        analyse(read_files([("a.groups", update_manifest(VERSION_1.read_bytes(), **values))]))


def test_corruption_is_rejected_or_leaves_the_labels_unchanged():
    content, rng = VERSION_1.read_bytes(), np.random.default_rng(0)
    expected, rejected_count = analyse(load(VERSION_1)).labels, 0
    for offset in rng.integers(len(content), size=100):
        flipped = content[:offset] + bytes([content[offset] ^ 0x55]) + content[offset + 1 :]
        for corrupted in (content[:offset], flipped):
            try:
                assert analyse(read_files([("a.groups", corrupted)])).labels == expected
            except GroupfinderError:
                rejected_count += 1
    assert rejected_count > 180


def test_round_trip_through_a_path(tmp_path):
    result = analyse(load("sample:venues"))
    save(result, tmp_path / "venues.groups")
    assert analyse(load(tmp_path / "venues.groups")).labels == result.labels
