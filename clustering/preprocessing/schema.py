"""The role of each column, the columns that form the clusters, and validation of both."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clustering.core import GroupfinderError, Notice, Role
from clustering.core.formatting import format_list, truncate_text
from clustering.preprocessing.column_encoders import BOOLEAN_WORDS, fit_numeric_encoder
from clustering.preprocessing.role_inference import InferredRole, infer_roles, list_numeric_columns
from clustering.runtime import limits
from clustering.runtime.cached_property import cached_property


@dataclass(frozen=True)
class ColumnSchema:
    roles: Mapping[str, InferredRole]
    used: tuple[str, ...] = ()
    # The only used column, if the rows are clustered by text.
    text_column: str | None = None
    # The float64 columns, which are slow to list again.
    float_columns: Collection[str] = ()

    def list_columns(self, *roles: Role) -> list[str]:
        present = [role for role in roles if role in self._columns_by_role]
        if len(present) > 1:
            return [name for name, inferred in self.roles.items() if inferred.role in present]
        return list(self._columns_by_role[present[0]]) if present else []

    @cached_property
    def _columns_by_role(self) -> dict[Role, list[str]]:
        columns: dict[Role, list[str]] = {}
        for name, inferred in self.roles.items():
            columns.setdefault(inferred.role, []).append(name)
        return columns

    @property
    def name_column(self) -> str | None:
        return next(iter(self.list_columns(Role.NAME)), self.text_column)

    @property
    def coordinate_columns(self) -> list[str]:
        """Latitude and longitude, or empty if either is missing."""
        pair = self.list_columns(Role.LATITUDE)[:1] + self.list_columns(Role.LONGITUDE)[:1]
        return pair if len(pair) == 2 else []

    def describe_column(self, name: str) -> str:
        return f"{truncate_text(name)} ({self.roles[name].reason or self.roles[name].role})"

    @property
    def notices(self) -> tuple[Notice, ...]:
        accounted = {*self.used, *self.list_columns(Role.NAME)}
        unused = [self.describe_column(name) for name in self.roles if name not in accounted]
        text = f"Not used to form the groups: {format_list(unused, 6)}."
        return (Notice("columns-unused", text),) if unused and not self.text_column else ()


def build_text_schema(table: pd.DataFrame, roles: Mapping[str, Role], column: str) -> ColumnSchema:
    check_column_names(table, [column])
    if table[column].dtype == np.float64:
        problem = f"“{column}” holds numbers, not text."
        raise GroupfinderError("unsuitable-role", problem, "Choose another column.")
    # Roles are inferred again, so that another column can name the rows.
    return ColumnSchema(infer_roles(table, {**roles, column: Role.TEXT}), (column,), column)


def check_column_names(table: pd.DataFrame, names: Sequence[str]) -> None:
    present = set(table.columns.tolist())
    if missing := [name for name in names if name not in present]:
        problem = f"There is no column called {format_list(missing)}."
        remedy = f"The columns are {format_list(table.columns.tolist(), 20)}."
        raise GroupfinderError("unknown-column", problem, remedy)


def check_roles(table: pd.DataFrame, roles: Mapping[str, Role]) -> None:
    for name, role in roles.items():
        is_coordinate = role in (Role.LATITUDE, Role.LONGITUDE)
        if is_coordinate or (role is Role.NUMERIC and not fit_numeric_encoder(table[name])):
            check_numeric(table, [name], role)
        elif role is Role.CATEGORY and table[name].nunique() > limits.CATEGORY_VALUES:
            cause = f"has more than {limits.CATEGORY_VALUES} different values"
            raise _create_role_error(name, role, cause)
        elif role is Role.BINARY and not _is_binary(table[name].dropna()):
            raise _create_role_error(name, role, "holds other values than yes and no, or 1 and 0")


def check_numeric(table: pd.DataFrame, names: Sequence[str], role: Role = Role.NUMERIC) -> None:
    numeric = set(list_numeric_columns(table))
    for name in names:
        if name not in numeric:
            cells = table[name].dropna()
            words = cells[pd.to_numeric(cells, errors="coerce").isna()].tolist() or cells.tolist()
            cause = f"holds text such as “{truncate_text(words[0])}”" if words else "is empty"
            raise _create_role_error(name, role, cause)


def _create_role_error(name: str, role: Role, cause: str) -> GroupfinderError:
    problem = f"“{name}” cannot be a {role} column, because it {cause}."
    return GroupfinderError("unsuitable-role", problem, "Give it another role, or leave it out.")


def _is_binary(cells: pd.Series) -> bool:
    if cells.dtype == np.float64:
        return bool(cells.isin([0, 1]).all())
    return bool(cells.str.strip().str.lower().isin(BOOLEAN_WORDS).all())
