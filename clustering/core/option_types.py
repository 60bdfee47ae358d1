"""The types of option values: how each is validated, and parsed from the command line."""

import csv
import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from numbers import Integral
from typing import Any


class Role(StrEnum):
    """How a column is used. The values appear in links, saved files and the dashboard."""

    NAME = "name"
    NUMERIC = "measure"
    CATEGORY = "category"
    BINARY = "yes/no"
    TEXT = "text"
    LATITUDE = "latitude"
    LONGITUDE = "longitude"
    EXCLUDED = "left out"


@dataclass(frozen=True)
class OptionType:
    # Completes "Expected …" in an error message.
    expected: str
    # May raise for a value of another type, which counts as invalid.
    is_valid: Callable[[Any], bool]
    normalise_value: Callable[[Any], Any]
    parse_argument: Callable[[str], Any] = str
    minimum: float = 0.0


def create_integer_type(minimum: int) -> OptionType:
    def is_valid(value: Any) -> bool:
        return not isinstance(value, bool) and isinstance(value, Integral) and int(value) >= minimum

    return OptionType(f"an integer from {minimum} up", is_valid, int, _parse_integer, minimum)


def _parse_integer(text: str) -> int | str:
    """Other text, such as "auto", is left for validation."""
    return int(text) if text.removeprefix("-").isdecimal() else text


def parse_names(text: str) -> list[str]:
    """Split at commas, except within double quotes."""
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True))]


def parse_fractions(text: str) -> tuple[float, ...]:
    return tuple(map(float, text.split(",")))


TEXT = OptionType("a string", lambda value: isinstance(value, str), str)
BOOLEAN = OptionType("True or False", lambda value: value in (True, False), bool)
DISTANCE = OptionType("a distance from 0 up", lambda x: 0 <= x < math.inf, lambda x: x, float)
NAMES = OptionType(
    "a list of column names",
    lambda names: all(isinstance(name, str) for name in names),
    lambda names: (names,) if isinstance(names, str) else tuple(names),
    parse_names,
)
FRACTION_RANGE = OptionType(
    "(low, high) with 0 <= low < high <= 1",
    lambda bounds: len(bounds) == 2 and 0 <= bounds[0] < bounds[1] <= 1,
    tuple,
    parse_fractions,
)
ROLES = OptionType(
    f"a role for each column, one of: {', '.join(Role)}",
    lambda roles: set(roles.values()) <= set(Role),
    lambda roles: {name: Role(role) for name, role in roles.items()},
    lambda text: text.rpartition("=")[::2],
)
