"""Matching the columns of new rows to the training columns."""

from difflib import get_close_matches

import numpy as np
import pandas as pd

from clustering.core import Dataset, GroupfinderError, Role, Settings
from clustering.core.formatting import format_list
from clustering.preprocessing.row_names import convert_to_text
from clustering.preprocessing.schema import ColumnSchema, check_numeric, check_roles


def align_columns(
    dataset: Dataset, training_table: pd.DataFrame, schema: ColumnSchema, reshape: Settings
) -> pd.DataFrame:
    """Return the used columns of `dataset`, with the training names, order and types."""
    table, used = dataset.table, list(schema.used)
    if not reshape.transpose and (reshape.words == "counts" or reshape.pivot):
        # A word or an item that no new row has is absent from the table, which is no error.
        return table.reindex(columns=used, fill_value=np.nan if (reshape.pivot or ())[2:] else 0.0)
    missing = [name for name in used if name not in table]
    detected = {role: name for name, role in (dataset.defaults.roles or {}).items()}
    if missing and used == schema.coordinate_columns and Role.LATITUDE in detected:
        return table[[detected[Role.LATITUDE], detected[Role.LONGITUDE]]].set_axis(used, axis=1)
    if missing:
        raise _create_missing_error(missing, [name for name in table if name not in training_table])
    table, text_columns = table[used], list(training_table[used].select_dtypes("str"))
    for name in text_columns:
        table[name] = convert_to_text(table[name])
    binary = [name for name in schema.list_columns(Role.BINARY) if name in text_columns]
    check_roles(table, dict.fromkeys(binary, Role.BINARY))
    check_numeric(table, [name for name in used if name not in text_columns])
    return table


def _create_missing_error(missing: list[str], unexpected: list[str]) -> GroupfinderError:
    candidates = {name.lower(): name for name in unexpected}
    hints = [
        f"“{candidates[match]}” may be “{name}”"
        for name in missing[:5]
        for match in get_close_matches(name.lower(), candidates, n=1)
    ]
    return GroupfinderError(
        "missing-columns",
        f"The new rows have no column called {format_list([f'“{name}”' for name in missing], 10)}.",
        f"Use the same headers as before{': ' if hints else ''}{format_list(hints)}.",
    )
