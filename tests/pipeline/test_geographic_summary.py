import json

import numpy as np
import pandas as pd
import pytest

from clustering import GroupfinderError, analyse, load
from clustering.algorithms import ALGORITHMS
from clustering.exports.formats import FORMATS
from clustering.figures.cluster_map import build_cluster_map
from clustering.pipeline.geographic_summary import summarise_locations
from tests.oracles import compute_haversine, get_notice_codes


def get_layer_data(result):
    (layer,) = build_cluster_map(
        result, summarise_locations(result)
    ).cluster_layer._children.values()
    return layer.data


@pytest.fixture
def venues():
    return load("sample:venues")


def test_height_bounds_the_diameter_of_each_cluster(venues):
    result = analyse(venues, linkage="complete", height=8)
    degrees, labels = venues.table[["Latitude", "Longitude"]].to_numpy(), np.array(result.labels)
    distances = compute_haversine(degrees, degrees)
    assert distances[labels[:, None] == labels].max() <= 8
    coarser_labels = np.array(result.but(k=result.k - 1).labels)
    assert distances[coarser_labels[:, None] == coarser_labels].max() > 8
    assert "more than 8 km apart" in result.explanation


def test_height_is_replaced_by_its_k_when_the_tree_changes(venues):
    cut = analyse(venues, linkage="complete", height=8)
    assert cut.but(mds="sammon").settings.height == 8
    for other in (cut.but(linkage="single"), cut.but(algorithm="kmeans")):
        assert (other.k, other.settings.height) == (cut.k, None)
    with pytest.raises(GroupfinderError, match="height=8 needs a tree"):
        analyse(venues, algorithm="kmeans", height=8)


@pytest.mark.parametrize(
    "options", [*({"algorithm": a} for a in ALGORITHMS), {"distance": "manhattan"}]
)
def test_each_cluster_reports_its_radius_and_central_location(venues, options):
    result = analyse(venues, **options)
    degrees = venues.table[["Latitude", "Longitude"]].to_numpy()
    for _, area in summarise_locations(result).areas.iterrows():
        row_indices = np.flatnonzero(result.partition.row_labels == area["Group"] - 1)
        km = compute_haversine(
            degrees[row_indices], np.array([[area["Latitude"], area["Longitude"]]])
        )[:, 0]
        assert area["Mean km from centre"] == pytest.approx(km.mean(), abs=1e-3)
        assert area["Greatest km from centre"] == pytest.approx(km.max(), abs=1e-3)
        assert area["Most central place"] == result.names[row_indices[km.argmin()]]


@pytest.mark.parametrize("algorithm", ["hierarchical", "kmeans", "bisecting"])
def test_locations_around_a_pole_are_centred_on_it(algorithm):
    locations = pd.DataFrame({"lat": [89] * 4 + [10, 11], "lon": [0, 90, 180, 270, 5, 5]})
    result = analyse(locations, algorithm=algorithm, k=2)
    assert result.labels == [1, 1, 1, 1, 2, 2]
    assert result.centres[0, 0] == pytest.approx(90, abs=1e-4)


def test_numeric_columns_take_precedence_and_locations_are_still_mapped(venues):
    values = np.random.default_rng(0).normal(size=(70, 5))
    table = venues.table.assign(**dict(zip("abcde", values.T, strict=True)))
    table.loc[3, "Latitude"] = np.nan
    result = analyse(table, k=3)
    assert result.columns == list("abcde")
    assert len(get_layer_data(result)["points"]) == 69
    assert get_notice_codes(build_cluster_map(result, summarise_locations(result))) == [
        "rows-not-mapped"
    ]
    assert result.but(distance="great-circle").columns == ["Latitude", "Longitude"]


def test_rows_with_invalid_coordinates_are_reported_and_exported():
    table = pd.DataFrame(
        {"Name": list("abcde"), "lat": [10, 10.5, None, 95, -20], "lon": [359, 1, 3, 400, 200]}
    )
    result = analyse(table, k=2)
    assert get_notice_codes(result).count("rows-left-out") == 2
    features = json.loads(FORMATS[".geojson"].build(result))["features"]
    assert [feature["geometry"] and feature["geometry"]["coordinates"] for feature in features] == [
        [-1, 10],
        [1, 10.5],
        None,
        None,
        [-160, -20],
    ]
    properties = [feature["properties"] for feature in features]
    assert [row["Group"] for row in properties] == [1, 1, None, None, 2]
    assert [row["Why no group"] for row in properties[2:4]] == [
        "no coordinates",
        "impossible coordinates",
    ]


@pytest.mark.parametrize(
    ("name", "row_count"),
    [
        ("quakes.csv", 1_000),
        ("earthquakes-23k.csv", 23_412),
        ("zipcodes.csv", 42_049),
        ("openflights_airports.dat", 7_698),
        ("usgs_earthquakes.geojson", 1_707),
    ],
)
def test_reference_locations_are_mapped_with_default_settings(reference, name, row_count):
    result = analyse(load(reference / "geo" / name))
    assert result.settings.distance == "great-circle"
    assert len(result.labels) == sum(cluster.size for cluster in result.clusters) == row_count
    assert get_notice_codes(build_cluster_map(result, summarise_locations(result))) == (
        ["map-thinned"] if row_count > 10_000 else []
    )


def test_the_quakes_are_contiguous_across_the_antimeridian(reference):
    points = get_layer_data(analyse(load(reference / "geo" / "quakes.csv")))["points"]
    longitudes = [point[1] for point in points]
    assert 165 < min(longitudes) < 180 < max(longitudes) < 189
