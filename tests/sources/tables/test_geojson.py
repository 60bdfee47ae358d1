"""GeoJSON files. All features are synthetic, except those of the reference file."""

import codecs
import json

import numpy as np
import pytest

from clustering import analyse, load
from clustering.core import GroupfinderError, Role
from clustering.preprocessing.coordinates import detect_coordinates
from clustering.runtime import limits
from clustering.sources.loading import read_files


def make_feature(coordinates, geometry_type="Point", **properties):
    geometry = {"type": geometry_type, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def make_collection(*features):
    return {"type": "FeatureCollection", "features": features}


def read_document(document):
    content = document if isinstance(document, bytes) else json.dumps(document).encode()
    return read_files([("places.json", content)])


def test_points_and_their_properties_become_rows():
    dataset = read_document(
        make_collection(
            make_feature([13.4, 52.5, 34], title="A", Name="Café", seats=12, zip="01067"),
            make_feature([-122.6, 45.5], title="B", Name="{{7*7}}", seats=None, rent=1.5)
            | {"id": "b"},
        )
    )
    assert dataset.table.astype(object).fillna(-1).to_dict("list") == {
        "Latitude": [52.5, 45.5],
        "Longitude": [13.4, -122.6],
        "title": ["A", "B"],
        "Name": ["Café", "{{7*7}}"],
        "seats": [12, -1],
        "zip": ["01067", -1],
        "rent": [-1, 1.5],
        "id": [-1, "b"],
    }
    assert dataset.defaults.distance == "great-circle"
    assert dataset.defaults.roles == {"Name": Role.NAME}


@pytest.mark.parametrize("prefix", [b"", codecs.BOM_UTF8, b"\r\n"])
@pytest.mark.parametrize(
    "wrap", [lambda feature: feature, lambda feature: feature["geometry"], make_collection]
)
def test_each_point_of_a_multipoint_is_a_row(prefix, wrap):
    document = wrap(make_feature([[1, 2], [3, 4]], "MultiPoint"))
    table = read_document(prefix + json.dumps(document, indent=1).encode()).table
    assert table.to_numpy().tolist() == [[2, 1], [4, 3]]


def test_a_non_point_feature_keeps_its_row_and_is_reported():
    non_points = [
        make_feature([[0, 0], [1, 1]], "LineString", name="Road"),
        make_feature([7]),
        make_feature("12"),
        None,
        make_feature([10**400, 1]),
        {"type": "Feature", "geometry": None, "properties": None},
    ]
    document = make_collection(make_feature([1, 2]), make_feature([3, 4]), *non_points)
    result = analyse(detect_coordinates(read_document(document)))
    assert [label is None for label in result.labels] == [False] * 2 + [True] * 6
    assert any("no coordinates: Road" in notice.text for notice in result.notices)


def test_nested_duplicate_and_unencodable_properties_are_converted():
    properties = {"tags": {"a": ["é"]}, "Latitude": 7, "\ud83d": "a\ud83d", "key": 2**60 + 1}
    document = make_collection(make_feature([1, 2], **properties), make_feature([3, 4], tags=5))
    dataset = detect_coordinates(read_document(document))
    assert dataset.table.iloc[0].tolist() == [2, 1, '{"a": ["é"]}', 7, "a?", str(2**60 + 1)]
    assert dataset.defaults.roles["Latitude"] is Role.LATITUDE


def test_projected_coordinates_use_euclidean_distance():
    points = [make_feature([1.49e6 + 900.5 * n, 6.89e6 - 70.5 * n**2]) for n in range(6)]
    result = analyse(detect_coordinates(read_document(make_collection(*points))), k=2)
    assert result.settings.distance == "euclidean"
    assert "coordinates-projected" in [notice.code for notice in result.notices]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"rows": [1, 2]}, "not GeoJSON"),
        ({"type": "FeatureCollection", "features": 3}, "not GeoJSON"),
        (b'{"type": "FeatureCollection", "features": [', "incomplete"),
        (b'{"a":' + b"[" * 200_000, "damaged"),
        (make_collection(), "empty"),
        (make_feature([[[0, 0], [1, 1], [1, 0], [0, 0]]], "Polygon"), "no points"),
    ],
    ids=["other", "no-list", "truncated", "nested", "empty", "areas"],
)
def test_invalid_documents_are_rejected(document, message):
    with pytest.raises(GroupfinderError, match=message):
        read_document(document)


@pytest.mark.parametrize("limit", ["TABLE_CELLS", "GEOJSON_BYTES"])
def test_size_limits_are_enforced(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 100)
    features = [make_feature([1, 2], **{f"only {n}": n}) for n in range(20)]
    with pytest.raises(GroupfinderError, match="too large"):
        read_document(make_collection(*features))


def test_repeated_multipoint_properties_count_towards_the_size_limit():
    with pytest.raises(GroupfinderError, match="unpacked"):
        read_document(make_feature([[1, 2]] * 3000, "MultiPoint", note="x" * 100_000))


def test_a_header_in_braces_is_still_a_table():
    assert list(read_document(b"{{7*7}},b\n1,2\n3,4\n").table) == ["{{7*7}}", "b"]


def test_earthquakes_are_clustered_by_location_despite_numeric_properties(reference):
    result = analyse(detect_coordinates(load(reference / "geo" / "usgs_earthquakes.geojson")), k=3)
    assert (len(result.labels), result.columns) == (1707, ["Latitude", "Longitude"])
    assert result.names[:2] == result.dataset.table["title"][:2].tolist()
    assert result.dataset.table["mag"].dtype == np.float64
