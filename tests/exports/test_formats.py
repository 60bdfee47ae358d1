"""Each export format, parsed by an independent reader."""

import csv
import io
import json
import shlex
from pathlib import Path

import dendropy
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import squareform
from sklearn.metrics import silhouette_samples

from clustering import GroupfinderError, Reading, analyse, load, save
from clustering.cli import main
from clustering.exports.formats import FORMATS, build_export
from clustering.exports.method_summary import describe_method
from clustering.exports.reproduction_code import build_command, build_python_code
from clustering.runtime import limits
from tests.exports import cases


def parse_delimited(content, separator=","):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), ""), delimiter=separator))


def list_expected_clusters(result):
    return [(number, number and result.group_names[number - 1]) for number in result.labels]


def find_cluster_columns(header):
    return header.index("Group name") - 1, header.index("Group name")


@pytest.mark.parametrize(("extension", "separator"), [(".csv", ","), (".tsv", "\t")])
def test_delimited_files_contain_clusters_and_no_formulas(result, extension, separator):
    header, *rows = parse_delimited(build_export(result, extension), separator)
    number, name = find_cluster_columns(header)
    actual = [
        (int(row[number]), row[name].removeprefix("'")) if row[number] else (None, None)
        for row in rows
    ]
    assert actual == list_expected_clusters(result)
    assert [row[0].removeprefix("'") for row in rows] == result.names
    assert not [cell for row in (header, *rows) for cell in row if cell.startswith(("=", "@", "+"))]


def test_exports_preserve_raw_cells(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cases.analyse_table()
    input_rows = list(csv.reader(io.StringIO(Path("my table.csv").read_text())))
    output_rows = parse_delimited(build_export(result, ".csv"))
    assert [[cell.removeprefix("'") for cell in row[:5]] for row in output_rows] == input_rows
    assert output_rows[0][5:] == ["Group (2)", "Group name", "Why no group", "Fit"]
    expected = silhouette_samples(result.prepared.compute_scaled_values(), result.partition.labels)
    actual = [float(row[-1]) for row in output_rows[1:] if row[-1]]
    np.testing.assert_allclose(actual, expected, atol=5e-4)

    sheet = openpyxl.load_workbook(io.BytesIO(build_export(result, ".xlsx")))["Rows"]
    assert [cell.value for cell in sheet[2]][:4] == [cases.AWKWARD[0], "02100", "$1,000.50", -3]


def test_workbook_contains_rows_profiles_and_method_without_formulas(result):
    workbook = openpyxl.load_workbook(io.BytesIO(build_export(result, ".xlsx")))
    assert workbook.sheetnames == ["Rows", "Groups", "Method"]
    cells = [cell for sheet in workbook for row in sheet for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert not any(cell.hyperlink for cell in cells)
    header, *rows = workbook["Rows"].values
    number, name = find_cluster_columns(header)
    assert [(row[number], row[name]) for row in rows] == list_expected_clusters(result)
    assert [row[0] for row in rows] == result.names
    profiles = list(workbook["Groups"].values)[1:-1]
    assert [row[:3] for row in profiles] == [
        (cluster.title, cluster.size, cluster.description) for cluster in result.clusters
    ]
    assert dict(list(workbook["Method"].values)[1:]) == describe_method(result)


def test_newick_path_lengths_match_cophenetic_distances(result):
    tree = dendropy.Tree.get(data=build_export(result, ".nwk").decode(), schema="newick")
    names = result.prepared.get_sample_names(np.arange(len(result.prepared.space)))
    leaves = {leaf.taxon.label: leaf.taxon for leaf in tree.leaf_nodes()}
    assert sorted(leaves) == sorted(names)
    measure_path = tree.phylogenetic_distance_matrix()
    distances = [[measure_path(leaves[a], leaves[b]) / 2 for b in names] for a in names]
    np.testing.assert_allclose(distances, squareform(cophenet(result.tree)), rtol=1e-9)


def test_coordinate_and_distance_tables_round_trip(result):
    save(result, "mds.csv", "mds")
    np.testing.assert_allclose(pd.read_csv("mds.csv")[["X", "Y"]], result.mds)
    save(result, "distances.xlsx", "distances")
    reloaded = analyse(load("distances.xlsx"), linkage="average")
    assert reloaded.settings.distance == "given"
    np.testing.assert_allclose(reloaded.tree[:, 2], result.but(linkage="average").tree[:, 2])


def test_command_and_python_code_reproduce_the_result(result, capsys):
    assert main([*shlex.split(build_command(result))[1:], "--json"]) == 0
    output = json.loads(capsys.readouterr().out)
    namespace = {}
    exec(build_python_code(result), namespace)
    assert output["labels"] == namespace["result"].labels == result.labels
    assert output["sse"] == namespace["result"].sse == result.sse


def test_command_round_trips_each_option_type(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [f"r{n};{n % 7},5;{n % 5};{n % 3}" for n in range(20)]
    Path("-odd.txt").write_text("\n".join(["junk;1;2;3", "who;a, b;-c;d", *rows]))
    data = load("-odd.txt", Reading(skip_rows=1, decimal=",", separator=";"))
    options = {"start": "random", "escape": False, "seed": 4, "columns": ["-c", "a, b"]}
    for result in (analyse(data, k=3, **options), analyse(data, transpose=True, mds="sammon")):
        assert main([*shlex.split(build_command(result))[1:], "--json"]) == 0
        output = json.loads(capsys.readouterr().out)
        assert (output["labels"], output["sse_history"]) == (result.labels, result.sse_history)


@pytest.mark.parametrize(
    ("extension", "table", "message"),
    [
        (".nwk", "rows", "kmeans builds no tree"),
        (".geojson", "rows", "latitude"),
        (".html", "mds", "cannot hold the table 'mds'"),
        (".csv", "distances", "too large"),
        (".xlsx", "rows", "as CSV"),
    ],
)
def test_failed_export_preserves_the_existing_file(
    extension, table, message, tmp_path, monkeypatch
):
    monkeypatch.setattr(limits, "MATRIX_ROWS", 10)
    monkeypatch.setattr(limits, "EXPORT_WORKBOOK_CELLS", 10)
    path = tmp_path / f"out{extension}"
    path.write_text("old")
    with pytest.raises(GroupfinderError, match=message):
        save(analyse(load("sample:countries"), algorithm="kmeans"), path, table)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("algorithm", ["hierarchical", "kmeans", "bisecting", "density"])
@pytest.mark.parametrize("values", [[1, 2], [1, 1, 1], [1, np.nan, 5, 6]])
def test_minimal_analyses_export_to_every_supported_format(values, algorithm):
    result = analyse(values, algorithm=algorithm)
    assert all(
        build_export(result, extension)
        for extension, file_format in FORMATS.items()
        if file_format.supports_result(result)
    )
