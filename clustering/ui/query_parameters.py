"""Conversion between an analysis and a URL query. A query never contains uploaded data."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import urlencode

import streamlit as st

from clustering.core import Dataset, GroupfinderError, Notice, Settings
from clustering.core.formatting import format_list, truncate_text
from clustering.core.option_types import TEXT
from clustering.core.settings import OPTIONS, get_given_values
from clustering.pipeline import Analysis
from clustering.runtime import limits
from clustering.selection.validation import validate_settings
from clustering.sources.feeds import read_feeds
from clustering.sources.loading import load
from clustering.sources.samples import SAMPLE_PREFIX

Query = dict[str, list[str]]

DEFAULT_SAMPLE = "countries"
DEFAULT_QUERY = {"sample": [DEFAULT_SAMPLE]}
# Marks the keys of the map's example workspace, which has separate settings.
EXAMPLE_PREFIX = "map-"
VIEW_KEY = "view"
_COLOURS_KEY = "colours"
# Email clients and social networks add these parameters to any link.
_TRACKING_PREFIXES = ("utm_", "fbclid", "gclid")


def build_source_query(source: Dataset) -> Query | None:
    """Return None if the source is private, or its query is longer than LINK_CHARACTERS."""
    if not source.is_public:
        return None
    if len(source.origin) == 1 and source.origin[0].startswith(SAMPLE_PREFIX):
        return {"sample": [source.origin[0].removeprefix(SAMPLE_PREFIX)]}
    query = {"feed": list(source.origin)}
    return query if len(urlencode(query, doseq=True)) <= limits.LINK_CHARACTERS else None


def build_settings_query(analysis: Analysis, prefix: str = "") -> Query:
    return {
        prefix + name: [value if OPTIONS[name].value_type is TEXT else json.dumps(value)]
        for name, value in get_given_values(analysis.user_settings).items()
    }


def build_colours_query(analysis: Analysis) -> Query:
    """Colours depend on the history of changes, which the link's recipient does not have."""
    indices = analysis.metadata.colour_indices
    is_omitted = indices == tuple(range(analysis.k)) or analysis.k > limits.CATEGORY_VALUES
    return {} if is_omitted else {_COLOURS_KEY: ["-".join(map(str, indices))]}


def apply_linked_colours(analysis: Analysis, query: Query) -> Analysis:
    indices = tuple(map(int, re.findall(r"[0-9]{1,4}", query.get(_COLOURS_KEY, [""])[-1])))
    if not indices or not len(indices) == len(set(indices)) == analysis.k:
        return analysis
    return analysis.replace_metadata(replace(analysis.metadata, colour_indices=indices))


def read_query() -> Query:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def write_query(query: Query) -> Query:
    """Put `query` in the URL, keeping the current view, and return what was written."""
    current = read_query()
    query = {} if query == DEFAULT_QUERY else query
    query = query | {VIEW_KEY: current[VIEW_KEY]} if VIEW_KEY in current else query
    if query != current:
        st.query_params.from_dict(query)
    return query


def get_source_key(query: Query) -> list[str]:
    return query.get("feed") or query.get("sample", [DEFAULT_SAMPLE])


def load_linked_source(query: Query, progress: Callable[[int, int], None]) -> Dataset:
    if "feed" in query:
        return read_feeds(query["feed"], progress=progress)
    return load(SAMPLE_PREFIX + get_source_key(query)[-1])


def parse_settings(query: Query, prefix: str = "") -> tuple[Settings, list[Notice]]:
    """Malformed parameters keep their defaults, and are listed in a notice."""
    settings, malformed = Settings(), []
    for key, texts in query.items():
        is_option = key not in ("sample", "feed", VIEW_KEY, _COLOURS_KEY)
        has_expected_prefix = key.startswith(EXAMPLE_PREFIX) == bool(prefix)
        if not is_option or not has_expected_prefix or key.startswith(_TRACKING_PREFIXES):
            continue
        name = key.removeprefix(prefix)
        try:
            value = texts[-1] if OPTIONS[name].value_type is TEXT else json.loads(texts[-1])
            settings = validate_settings(get_given_values(settings) | {name: value})
        except (KeyError, ValueError, RecursionError):
            malformed.append(truncate_text(f"{key}={texts[-1]}"))
    text = f"Part of the link made no sense and was ignored: {format_list(malformed)}."
    return settings, [Notice("link-mangled", text)] if malformed else []


def report_link_error(error: GroupfinderError) -> Notice:
    return Notice("link-mangled", f"The link could not be followed in full. {error.problem}")
