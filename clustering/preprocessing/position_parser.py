"""Parsing of angles and positions: decimal degrees, degrees-minutes-seconds and WKT points."""

import re
from math import isnan, nan

# Axis 0 is latitude, and axis 1 is longitude.
_HEMISPHERE_AXES = {"N": 0, "S": 0, "E": 1, "W": 1}

_NUMBER = r"\d+(?:[.,]\d+)?"
_ANGLE = re.compile(
    rf"(?P<prefix>[NSEW])? ?(?P<sign>[-+−])?(?P<degrees>{_NUMBER})"
    rf"(?:(?P<separator> ?[°º˚D:] ?| )(?P<minutes>{_NUMBER})"
    rf"(?:(?: ?['′’:] ?| )(?P<seconds>{_NUMBER}))?)? ?[°º˚'′’\"″”]{{0,2}} ?(?P<suffix>[NSEW])?"
)
_WKT_POINT = re.compile(r"(?:SRID=\d+;)?POINT ?Z?M? ?\( ?(\S+) (\S+?)(?: \S+?){0,2} ?\)")
# In order of precedence: a comma may be a decimal separator, and a space may precede minutes.
_SEPARATORS = [re.compile(pattern) for pattern in (" ?[;/|] ?", " ?, ", " ", ",")]


def parse_position(text: str, longitude_first: bool = False) -> tuple[float, float]:
    """Return (latitude, longitude), or NaNs. WKT and hemispheres override `longitude_first`."""
    text = normalise_cell(text)
    if point := _WKT_POINT.fullmatch(text):
        return parse_angle(point[2])[0], parse_angle(point[1])[0]
    text = text.strip("()[]{} ")
    for separator in (match for pattern in _SEPARATORS for match in pattern.finditer(text)):
        first, first_axis = parse_angle(text[: separator.start()])
        second, second_axis = parse_angle(text[separator.end() :])
        if not (isnan(first) or isnan(second)) and {first_axis, second_axis} in ({None}, {0, 1}):
            is_reversed = longitude_first if first_axis is None else first_axis == 1
            return (second, first) if is_reversed else (first, second)
    return nan, nan


def normalise_cell(text: str) -> str:
    return " ".join(text.upper().split()) if len(text) <= 100 else ""


def parse_angle(text: str) -> tuple[float, int | None]:
    """Return the degrees in normalised `text`, or NaN, and the axis of its hemisphere, if any."""
    match = _ANGLE.fullmatch(text)
    if not match or (match["prefix"] and match["suffix"]):
        return nan, None
    hemisphere = match["prefix"] or match["suffix"]
    fields = match.group("degrees", "minutes", "seconds")
    degrees, minutes, seconds = (float((field or "0").replace(",", ".")) for field in fields)
    is_ambiguous = match["separator"] == " " and not hemisphere
    if match["minutes"] and (degrees % 1 or max(minutes, seconds) > 60 or is_ambiguous):
        return nan, None
    sign = -1 if hemisphere in ("S", "W") or match["sign"] in ("-", "−") else 1
    return sign * (degrees + minutes / 60 + seconds / 3600), _HEMISPHERE_AXES.get(hemisphere)
