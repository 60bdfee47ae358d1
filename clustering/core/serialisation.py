"""Conversion between records and the plain data of links, saved files and JSON output."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from clustering.core.dataset import Feed
from clustering.core.formatting import format_list, truncate_text
from clustering.core.messages import GroupfinderError, Notice
from clustering.core.settings import OPTIONS, Settings

# The keys of format version 1, in the order of each record's fields.
_KEYS = {Notice: ("code", "text"), Feed: ("address", "title", "entries", "problem")}


def serialise_record(record: Notice | Feed) -> dict[str, Any]:
    return dict(zip(_KEYS[type(record)], vars(record).values(), strict=True))


def check_option_names(names: Iterable[str]) -> None:
    for name in names:
        if name not in OPTIONS:
            remedy = f"The options are {format_list(list(OPTIONS), len(OPTIONS))}."
            raise GroupfinderError("bad-setting", f"There is no option called {name!r}.", remedy)


def parse_settings(values: Mapping[str, Any]) -> Settings:
    """Validate the name and type of each option. Registry keys are validated in `selection`."""
    check_option_names(values)
    return Settings(**{name: _parse_option(name, value) for name, value in values.items()})


def _parse_option(name: str, value: Any) -> Any:
    value_type = OPTIONS[name].value_type
    with suppress(TypeError, ValueError, LookupError, AttributeError):
        if value_type.is_valid(value):
            return value_type.normalise_value(value)
    raise create_option_error(name, value, value_type.expected)


def create_option_error(name: str, value: object, expected: str) -> GroupfinderError:
    problem = f"{name}={truncate_text(repr(value), 100)} is invalid."
    return GroupfinderError("bad-setting", problem, f"Expected {expected}.")
