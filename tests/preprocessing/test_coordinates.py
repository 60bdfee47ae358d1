"""Detection of coordinate columns, in synthetic tables and reference files."""

import numpy as np
import pandas as pd
import pytest

from clustering import analyse, load
from clustering.core import Dataset, Role, Settings
from clustering.preprocessing.coordinates import detect_coordinates
from clustering.sources.loading import convert_to_dataset

RNG = np.random.default_rng(0)
PORTLAND = RNG.normal([45.5, -122.6], 0.1, (30, 2)).round(6)
BERLIN = RNG.normal([52.5, 13.4], 0.1, (30, 2)).round(6)
NAMES = [f"Shop {number}" for number in range(30)]


def build_dataset(degrees=PORTLAND, latitude_header="lat", longitude_header="lon", **extra_columns):
    columns = {"Name": NAMES, latitude_header: degrees[:, 0], longitude_header: degrees[:, 1]}
    return convert_to_dataset(pd.DataFrame(columns | extra_columns))


def build_text_dataset(header, template, degrees=PORTLAND):
    cells = [template.format(*position) for position in degrees]
    return convert_to_dataset(pd.DataFrame({"Name": NAMES, header: cells}))


def get_coordinate_columns(dataset):
    columns_by_role = {role: name for name, role in (dataset.defaults.roles or {}).items()}
    roles = (Role.LATITUDE, Role.LONGITUDE)
    return [columns_by_role[role] for role in roles if role in columns_by_role]


def get_coordinates(dataset):
    return dataset.table[get_coordinate_columns(dataset)].to_numpy()


def get_notices(dataset):
    return {notice.code: notice.text for notice in dataset.notices}


@pytest.mark.parametrize(
    "headers",
    [
        ("LAT", "Long_"),
        ("decimalLatitude", "decimalLongitude"),
        ("pickup_lat", "pickup_lng"),
        ("Latitude (°N)", "Longitude (°E)"),
        ("Store's latitude", "Longitude E/W"),
        ("Breitengrad", "LÄNGENGRAD"),
        ("geogr. Breite", "geogr. Länge"),
        ("Широта", "Долгота"),
        ("纬度", "经度"),
        ("Y (lat)", "X (lon)"),
        ("Y_WGS84", "X_WGS84"),
        ("Column 2", "Column 3"),
    ],
)
def test_coordinate_headers_are_detected(headers):
    dataset = build_dataset(BERLIN, *headers)
    detected = detect_coordinates(dataset)
    assert (get_coordinate_columns(detected), detected.notices) == (list(headers), ())
    assert detected.table is dataset.table
    assert detect_coordinates(detected) is detected


@pytest.mark.parametrize(
    "dataset",
    [
        build_dataset(BERLIN, "y", "x"),
        build_dataset(BERLIN, "Breite", "Länge"),
        build_dataset(BERLIN, "Lat pulldown", "Long jump"),
        build_dataset(BERLIN, "latency", "longevity"),
        build_dataset(BERLIN.round(1), "Column 2", "Column 3"),
        build_dataset(BERLIN * np.nan),
        build_text_dataset("Interval", "[{}, {}]"),
        build_text_dataset("Location", "{:.0f}, {:.0f}"),
        build_text_dataset("Location", "{:.0f} N. West St."),
        convert_to_dataset(pd.DataFrame(BERLIN, columns=["Column 1", "Column 2"])),
        convert_to_dataset(pd.DataFrame({"lat": [], "lon": [], "geo": pd.array([], "str")})),
        Dataset("Given", build_dataset().table, defaults=Settings(roles={"lat": Role.NUMERIC})),
    ],
)
def test_dataset_without_coordinates_is_returned_unchanged(dataset):
    assert detect_coordinates(dataset) is dataset


@pytest.mark.parametrize("weight", [1, 0.07])
def test_lat_and_long_are_coordinates_unless_they_hold_term_counts(weight):
    words = ["lat", "long", *(f"w{number}" for number in range(300))]
    table = pd.DataFrame(np.random.default_rng(0).poisson(0.8, (30, 302)) * weight, columns=words)
    assert get_coordinate_columns(detect_coordinates(convert_to_dataset(table))) == []
    table[["lat", "long"]] = BERLIN
    assert get_coordinate_columns(detect_coordinates(convert_to_dataset(table))) == ["lat", "long"]


def test_x_and_y_are_coordinates_if_there_is_an_address():
    assert get_coordinate_columns(
        detect_coordinates(build_dataset(BERLIN, "Y", "X", Address=NAMES))
    ) == ["Y", "X"]


def test_columns_with_the_same_prefix_are_paired():
    dataset = build_dataset(BERLIN, "start_latitude", "end_longitude", start_longitude=BERLIN[:, 1])
    assert get_coordinate_columns(detect_coordinates(dataset)) == [
        "start_latitude",
        "start_longitude",
    ]


@pytest.mark.parametrize("shift", [(-1, -13.5), (0, 200)], ids=["greenwich", "to-360"])
def test_unnamed_columns_are_detected_from_their_values(shift):
    detected = detect_coordinates(build_dataset(BERLIN + shift, "Column 2", "Column 3"))
    assert (get_coordinate_columns(detected), detected.notices) == (["Column 2", "Column 3"], ())


@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("lat, lon", "{}, {}"),
        ("Location", "({}, {})"),
        ("Koordinaten", "{} {}"),
        ("lon/lat", "[{1}, {0}]"),
        ("LngLat", "{1};{0}"),
        ("Shape", "POINT ({1} {0})"),
        ("Where", "{1}°E {0}°N"),
        ("Column 2", "{}, {}"),
    ],
)
def test_position_column_is_parsed_into_two_new_columns(header, template):
    dataset = build_text_dataset(header, template, BERLIN)
    detected = detect_coordinates(dataset)
    np.testing.assert_allclose(get_coordinates(detected), BERLIN)
    pd.testing.assert_frame_equal(detected.table.iloc[:, :2], dataset.table)
    assert list(get_notices(detected)) == ["coordinates-parsed"]
    assert analyse(detected, k=2).settings.distance == "great-circle"


def test_text_columns_are_parsed_and_invalid_rows_are_reported():
    table = pd.DataFrame(
        {
            "Name": ["a", "b", "c", "d"],
            "Latitude": ["0°30'S", "1°15'N", "not known yet", None],
            "Longitude": ["-0°30'", "10.5 E", "3 E", "4 W"],
        }
    )
    detected = detect_coordinates(convert_to_dataset(table))
    assert get_coordinate_columns(detected) == ["Latitude (2)", "Longitude (2)"]
    assert get_coordinates(detected)[:2].tolist() == [[-0.5, -0.5], [1.25, 10.5]]
    assert "no coordinates: c and d" in get_notices(analyse(detected, k=2))["rows-left-out"]


def test_hemisphere_in_the_header_sets_the_sign():
    detected = detect_coordinates(build_dataset(np.abs(PORTLAND), "Lat (N)", "Long (W)"))
    np.testing.assert_array_equal(get_coordinates(detected), PORTLAND)


@pytest.mark.parametrize(
    "dataset", [build_dataset(PORTLAND[:, ::-1]), build_text_dataset("Location", "{1}, {0}")]
)
def test_swapped_columns_are_corrected(dataset):
    detected = detect_coordinates(dataset)
    np.testing.assert_allclose(get_coordinates(detected), PORTLAND)
    assert "coordinates-swapped" in get_notices(detected)


@pytest.mark.parametrize("city", [PORTLAND, BERLIN], ids=["swap-invalid", "swap-valid"])
def test_suspect_rows_are_reported_but_not_changed(city):
    degrees = city.copy()
    degrees[3], degrees[7], degrees[9], degrees[11] = city[3, ::-1], 0, (-33.9, 151.2), (95, 6)
    detected = detect_coordinates(build_dataset(degrees))
    np.testing.assert_array_equal(get_coordinates(detected), degrees)
    reported_rows = {code: text.split(": ")[-1] for code, text in get_notices(detected).items()}
    assert reported_rows == {"rows-look-swapped": "Shop 3.", "rows-at-zero": "Shop 7."}


def test_origin_is_not_reported_if_other_rows_are_near_it():
    degrees = BERLIN - BERLIN[0]
    assert detect_coordinates(build_dataset(degrees)).notices == ()


def test_projected_coordinates_get_a_notice_unless_degrees_exist():
    detected = detect_coordinates(build_dataset(BERLIN * 1e5))
    assert (get_coordinate_columns(detected), list(get_notices(detected))) == (
        [],
        ["coordinates-projected"],
    )
    assert detect_coordinates(detected) is detected
    with_degrees = build_dataset(BERLIN * 1e5, gps_lat=BERLIN[:, 0], gps_lon=BERLIN[:, 1])
    assert get_coordinate_columns(detect_coordinates(with_degrees)) == ["gps_lat", "gps_lon"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("book/places.txt", ["Column 4", "Column 5"]),
        ("geo/openflights_airports.dat", ["Column 7", "Column 8"]),
        ("geo/quakes.csv", ["lat", "long"]),
        ("geo/zipcodes.csv", ["latitude", "longitude"]),
        ("geo/earthquakes-23k.csv", ["Latitude", "Longitude"]),
        ("book/testSet.txt", []),
        ("book/blogdata.txt", []),
        ("book/portlandClubs.txt", []),
        ("tables/eurodist.txt", []),
    ],
)
def test_reference_files_have_the_expected_coordinate_columns(reference, path, expected):
    detected = detect_coordinates(load(reference / path))
    assert get_coordinate_columns(detected) == expected
    assert not [code for code in get_notices(detected) if "swapped" in code]
