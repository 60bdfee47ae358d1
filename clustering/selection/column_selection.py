"""The choice of the columns that form the clusters, and the modality that results."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import pandas as pd

from clustering.core import GroupfinderError, Role, Settings
from clustering.core.formatting import format_list
from clustering.preprocessing import role_inference as inference
from clustering.preprocessing.dates import contains_dates
from clustering.preprocessing.distance_matrix import find_matrix_columns
from clustering.preprocessing.role_inference import InferredRole
from clustering.preprocessing.schema import (
    ColumnSchema,
    build_text_schema,
    check_column_names,
    check_roles,
)
from clustering.selection import modalities
from clustering.spaces.metrics import METRICS, MetricFamily

# With this many numeric columns, a table is clustered by them and not by its coordinates.
_MIN_NUMERIC_OVER_COORDINATES = 4
# More words than most names, titles and addresses have.
_MIN_PROSE_WORDS = 7

Roles = dict[str, InferredRole]


class ColumnSelection(NamedTuple):
    schema: ColumnSchema
    modality: modalities.Modality


def select_columns(table: pd.DataFrame, settings: Settings) -> ColumnSelection:
    """Reads `roles`, `columns`, `text` and `distance`, whose family can bring in columns."""
    given_roles, requested = settings.roles or {}, settings.columns or ()
    check_column_names(table, [*given_roles, *requested])
    numeric = dict.fromkeys(inference.list_numeric_columns(table))
    unchecked = {n: r for n, r in given_roles.items() if r is not Role.NUMERIC or n not in numeric}
    check_roles(table, unchecked)
    roles = inference.infer_roles(table, given_roles)
    if text_column := settings.text or _find_text_column(table, roles, requested):
        return ColumnSelection(build_text_schema(table, given_roles, text_column), modalities.TEXT)
    if matrix := find_matrix_columns(table, [n for n in requested or numeric if n in numeric]):
        roles |= dict.fromkeys(matrix, InferredRole(Role.NUMERIC))
        return ColumnSelection(ColumnSchema(roles, tuple(matrix)), modalities.PRECOMPUTED)
    roles |= _assign_usable_roles(table, roles, requested, numeric)
    family = METRICS[settings.distance].family if settings.distance else None
    return _select_features(table, roles, requested, numeric, family)


def _select_features(
    table: pd.DataFrame,
    roles: Roles,
    requested: Sequence[str],
    float_columns: Collection[str],
    family: MetricFamily | None,
) -> ColumnSelection:
    schema = ColumnSchema(roles)
    numeric = dict.fromkeys([*float_columns, *schema.list_columns(Role.NUMERIC)])
    used = list(dict.fromkeys(requested)) or _choose_default_columns(schema, numeric, family)
    if not used:
        if not (used := [name for name in numeric if table[name].nunique() == 1]):
            raise _create_no_columns_error(schema)
        roles |= dict.fromkeys(used, InferredRole(Role.NUMERIC))
    used_numeric, coordinates = (
        [name for name in used if name in numeric],
        schema.coordinate_columns,
    )
    is_float_pair = len(used_numeric) == 2 and set(used_numeric) <= set(float_columns)
    if family is MetricFamily.GEOGRAPHIC and not coordinates and is_float_pair:
        latitude, longitude = coordinates = used_numeric
        roles |= {latitude: InferredRole(Role.LATITUDE), longitude: InferredRole(Role.LONGITUDE)}
    if coordinates and (family is MetricFamily.GEOGRAPHIC or set(used) == set(coordinates)):
        used, modality = coordinates, modalities.GEOGRAPHIC
    elif used_numeric != used or set(schema.list_columns(Role.CATEGORY)) & set(used):
        modality = modalities.MIXED
    else:
        values = inference.extract_numeric_values(table, used, float_columns)
        if len(used) > 1 and inference.find_binary_columns(values).all():
            modality = modalities.BINARY
        else:
            modality = modalities.COUNTS if inference.are_counts(values) else modalities.NUMERIC
    return ColumnSelection(ColumnSchema(roles, tuple(used), None, float_columns), modality)


def _find_text_column(table: pd.DataFrame, roles: Roles, requested: Sequence[str]) -> str | None:
    """Return the column with the longest texts, if there is little else to cluster by."""
    candidates = {name: roles[name].role for name in requested or roles}
    present = list(candidates.values())
    if present.count(Role.NUMERIC) + present.count(Role.BINARY) > 1 or Role.LATITUDE in present:
        return None
    lengths = {
        name: inference.compute_median_word_count(table[name])
        for name, role in candidates.items()
        if role in (Role.NAME, Role.TEXT) and table[name].dtype == "str"
    }
    longest = max(lengths, key=lengths.__getitem__, default=None)
    has_features = any(role in (Role.NUMERIC, Role.BINARY, Role.CATEGORY) for role in present)
    has_features = has_features or (not requested and inference.CONSTANT in roles.values())
    min_words = _MIN_PROSE_WORDS if has_features else 2
    return longest if longest and lengths[longest] >= min_words else None


def _choose_default_columns(
    schema: ColumnSchema, numeric: Collection[str], family: MetricFamily | None
) -> list[str]:
    numbers = [name for name in schema.list_columns(Role.NUMERIC, Role.BINARY) if name in numeric]
    booleans = [name for name in schema.list_columns(Role.BINARY) if name not in numeric]
    categories, coordinates = schema.list_columns(Role.CATEGORY), schema.coordinate_columns
    prefers_coordinates = coordinates and len(numbers) < _MIN_NUMERIC_OVER_COORDINATES
    if (prefers_coordinates and family is None) or (coordinates and not numbers):
        return coordinates
    used = numbers + booleans + categories
    if _are_sufficient(len(numbers), len(booleans) + len(categories)):
        used = used if family is MetricFamily.MIXED else numbers
    elif (numbers or booleans[1:]) and _are_sufficient(len(numbers + booleans), len(categories)):
        used = numbers + booleans
    used = list(filter(set(used).__contains__, schema.roles))
    return coordinates if prefers_coordinates and len(used) < 2 else used


def _are_sufficient(feature_count: int, other_count: int) -> bool:
    """Whether some columns can form the clusters, leaving the others to describe them."""
    few_others = feature_count >= 3 and other_count <= 2 * feature_count
    return few_others or other_count <= 1 <= feature_count


def _assign_usable_roles(
    table: pd.DataFrame, roles: Roles, requested: Sequence[str], numeric: Collection[str]
) -> Roles:
    """A column that the user names is a feature, whatever its inferred role."""
    assigned = {
        name: Role.NUMERIC if name in numeric or contains_dates(table[name]) else Role.CATEGORY
        for name in requested
        if roles[name].role in (Role.NAME, Role.TEXT, Role.EXCLUDED)
    }
    check_roles(table, assigned)
    return {name: InferredRole(role) for name, role in assigned.items()}


def _create_no_columns_error(schema: ColumnSchema) -> GroupfinderError:
    columns = format_list([schema.describe_column(name) for name in schema.roles])
    return GroupfinderError(
        "nothing-to-group-by",
        f"No column holds numbers or categories to group by. There is only {columns}.",
        "Check how the table was read and each column's role, or bring one with numbers.",
    )
