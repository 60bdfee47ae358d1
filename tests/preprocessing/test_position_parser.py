"""Parsing of a position in one cell."""

import numpy as np
import pytest

from clustering.preprocessing.position_parser import parse_position


@pytest.mark.parametrize(
    "text",
    [
        "-33.51, -70.75",
        "−33,51; −70,75",
        "-33,51 -70,75",
        "-33.51,-70.75",
        "33.51S 70.75W",
        "s 33.51, w 70.75",
        "33°30'36\"S 70°45'0\"W",
        "70° 45′ W, 33° 30′ 36″ S",
        "S 33° 30.6' W 070° 45.0'",
        "33 30 36 S 70 45 00 W",
        "-33:30:36, -70:45:00",
        "SRID=4326;POINT Z (-70.75 -33.51 520)",
    ],
)
def test_position_formats_are_parsed(text):
    assert parse_position(text) == pytest.approx((-33.51, -70.75))


@pytest.mark.parametrize(
    "text", ["", "45.5", "45N 46S", "45°70'N 12°E", "52°N 13°O", "12 Main St", "1, 2, 3", "9" * 500]
)
def test_invalid_position_gives_nan(text):
    assert np.isnan(parse_position(text)).all()
