"""A table to features: column encoding, row filtering, imputation, then one-hot encoding."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from clustering.core import Dataset, Floats, GroupfinderError, Notice, Role, Settings
from clustering.core.formatting import format_count, format_list, truncate_text
from clustering.core.row_index import RowIndex, exclude_rows
from clustering.preprocessing import column_encoders as encoders
from clustering.preprocessing.dates import DateEncoder
from clustering.preprocessing.features import FeatureMatrix, report_exclusions
from clustering.preprocessing.imputation import (
    Imputer,
    MissingValueFilter,
    has_missing,
    measure_missing,
)
from clustering.preprocessing.likert import LikertEncoder
from clustering.preprocessing.role_inference import take_columns
from clustering.preprocessing.schema import ColumnSchema
from clustering.runtime import limits

# Numeric columns need no encoder, and have no entry.
ColumnEncoders = dict[str, encoders.ColumnEncoder]


@dataclass(frozen=True, eq=False)
class TableEncoder:
    columns: tuple[str, ...]
    column_encoders: ColumnEncoders
    row_filter: MissingValueFilter
    imputer: Imputer

    def transform(self, dataset: Dataset) -> FeatureMatrix:
        values = _encode_columns(dataset.table, self.columns, self.column_encoders)
        exclusions = self.row_filter.find_exclusions(measure_missing(values))
        return self.build_features(values, exclude_rows(dataset.row_ids, exclusions))

    def build_features(self, values: Floats, rows: RowIndex) -> FeatureMatrix:
        values, notices = values[rows.positions] if rows.exclusions else values, []
        if has_missing(values):
            values, notice = self.imputer.transform(values)
            notices.append(notice)
        check_magnitude(values)
        labels = {
            name: encoder.labels
            for name, encoder in self.column_encoders.items()
            if isinstance(encoder, encoders.CategoryEncoder)
        }
        values, columns, categories = _encode_one_hot(values, self.columns, labels)
        return FeatureMatrix(values, rows, columns, categories, tuple(notices))


def fit_table_encoder(
    dataset: Dataset, schema: ColumnSchema, settings: Settings
) -> tuple[TableEncoder, FeatureMatrix]:
    table, strategy = dataset.table, str(settings.gaps)
    column_encoders = _fit_column_encoders(table, schema)
    values = _encode_columns(table, schema.used, column_encoders)
    row_filter = MissingValueFilter.fit(missing := measure_missing(values), strategy)
    rows = exclude_rows(dataset.row_ids, row_filter.find_exclusions(missing))
    notices = (*report_exclusions(dataset, schema, rows), *_describe_encoders(column_encoders))

    def encode_training_column(name: str) -> Floats:
        encoder = column_encoders.get(name, encoders.IdentityEncoder())
        return encoder.transform(table[name]).to_numpy()[rows.positions]

    imputer = Imputer(strategy, schema, encode_training_column)
    encoder = TableEncoder(schema.used, column_encoders, row_filter, imputer)
    features = encoder.build_features(values, rows)
    return encoder, replace(features, notices=notices + features.notices)


def check_magnitude(values: Floats) -> None:
    if (magnitude := max(values.max(initial=0), -values.min(initial=0))) > limits.MAX_MAGNITUDE:
        problem = f"The number {magnitude:.3g} is too large to compute with."
        remedy = "If it stands for a missing value, empty that cell."
        raise GroupfinderError("number-too-large", problem, remedy)


def _fit_column_encoders(table: pd.DataFrame, schema: ColumnSchema) -> ColumnEncoders:
    numeric, fitted = set(schema.float_columns), ColumnEncoders()
    # Accessing thousands of 0/1 columns one by one is slow, and only ticks need an encoder.
    if binary := [name for name in schema.list_columns(Role.BINARY) if name in numeric]:
        numeric -= set(np.array(binary)[np.fmin.reduce(table[binary].to_numpy()) == 1])
    for name in schema.used:
        if (role := schema.roles[name].role) is Role.CATEGORY:
            fitted[name] = encoders.CategoryEncoder.fit(table[name])
        elif name not in numeric and role is Role.BINARY:
            fitted[name] = encoders.BinaryEncoder.fit(table[name])
        elif name not in numeric and (encoder := encoders.fit_numeric_encoder(table[name])):
            fitted[name] = encoder
    return fitted


def _encode_columns(table: pd.DataFrame, names: tuple[str, ...], fitted: ColumnEncoders) -> Floats:
    encoded = table[list(names)] if fitted else take_columns(table, names)
    for name, encoder in fitted.items():
        encoded[name] = encoder.transform(table[name])
    return encoded.to_numpy(np.float64)


def _describe_encoders(fitted: ColumnEncoders) -> list[Notice]:
    notices = [
        Notice(
            "dates-counted", f"Counted “{truncate_text(name)}” in days back from its latest date."
        )
        for name, encoder in fitted.items()
        if isinstance(encoder, DateEncoder)
    ]
    likert = {name: item.scores for name, item in fitted.items() if isinstance(item, LikertEncoder)}
    if likert:
        scores = sorted(next(iter(likert.values())).items(), key=lambda item: item[1])
        scale = format_list([f"“{truncate_text(text)}” is {score:g}" for text, score in scores], 7)
        columns = format_list([truncate_text(name) for name in likert], 3)
        notices.append(Notice("answers-scored", f"Scored the answers in {columns}: {scale}."))
    return notices


def _encode_one_hot(
    values: Floats, columns: tuple[str, ...], labels: dict[str, list[str]]
) -> tuple[Floats, tuple[str, ...], tuple[str | None, ...]]:
    """Return the expanded values, with each feature's source column and category."""
    if not labels:
        return values, columns, (None,) * len(columns)
    features = [
        (index, name, code, label)
        for index, name in enumerate(columns)
        for code, label in enumerate(labels.get(name, [None]))
    ]
    if len(values) * len(features) > limits.TABLE_CELLS:
        problem = f"The categories have too many values for {format_count(len(values), 'row')}."
        remedy = "Leave out the columns with the most different values, or use fewer rows."
        raise GroupfinderError("too-many-categories", problem, remedy)
    expanded = np.empty((len(values), len(features)), order="F")
    for output, (index, name, code, label) in zip(expanded.T, features, strict=True):
        output[:] = values[:, index] if label is None else values[:, index] == code
        if label is not None:
            output[values[:, index] == len(labels[name])] = np.nan
    return expanded, tuple(item[1] for item in features), tuple(item[3] for item in features)
