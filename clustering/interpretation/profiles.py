"""Each cluster's difference from the overall mean, for each feature.

It uses effect sizes, not p-values: the clusters were fitted to differ, so a test would be circular.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from clustering.core import NO_CLUSTER, Floats, Ints, Role
from clustering.preprocessing.column_encoders import BinaryEncoder
from clustering.preprocessing.dates import contains_dates
from clustering.preprocessing.role_inference import extract_numeric_values, list_numeric_columns
from clustering.preprocessing.row_names import convert_to_text
from clustering.preprocessing.schema import ColumnSchema
from clustering.runtime import limits

if TYPE_CHECKING:
    from clustering.preprocessing.text.term_matrix import TermMatrix

_BLOCK_CELLS = 1_000_000
_MAX_KEYWORDS, _MAX_CLUSTERS = 5, 20


@dataclass(frozen=True)
class Feature:
    """A numeric column, or the fraction of rows that are true or equal `value` in a column."""

    column: str
    is_fraction: bool = False
    value: str | None = None
    is_date: bool = False

    @property
    def label(self) -> str:
        if self.is_date:
            return f"{self.column} (days back)"
        return self.column if self.value is None else f"{self.column}: {self.value}"


@dataclass(frozen=True, eq=False)
class Profile:
    """`means` and `effects` have one row per cluster and one column per feature."""

    features: tuple[Feature, ...]
    means: Floats
    overall_means: Floats
    # In standard deviations from the overall mean, or Cohen's h for a fraction.
    effects: Floats

    def select_top_features(self, max_count: int) -> Ints:
        """Return the sorted indices of the features with the largest effect in any cluster."""
        return np.sort(np.argsort(-np.abs(self.effects).max(axis=0), kind="stable")[:max_count])


def build_profile(table: pd.DataFrame, schema: ColumnSchema, labels: Ints) -> Profile:
    """Profile every numeric, binary and categorical column, including the unused ones."""
    coordinates = [name for name in schema.coordinate_columns if name in schema.used]
    numeric = coordinates + schema.list_columns(Role.NUMERIC)
    binary = schema.list_columns(Role.BINARY)
    unparsed = set(numeric).difference(list_numeric_columns(table))
    dates = {name for name in unparsed if contains_dates(table[name])}
    features = [Feature(name, is_date=name in dates) for name in numeric]
    features += [Feature(name, is_fraction=True) for name in binary]
    means, overall, deviations = [np.empty((labels.max() + 1, 0))], [np.empty(0)], [np.empty(0)]
    for block in _encode_blocks(table, numeric, binary):
        means.append(block.groupby(labels).mean().drop(NO_CLUSTER, errors="ignore").to_numpy())
        overall.append(block.mean().to_numpy())
        deviations.append(block.std().to_numpy())
    for name in schema.list_columns(Role.CATEGORY):
        if len(features) < limits.TABLE_COLUMNS:
            values, counts = tabulate_by_cluster(table[name], labels)
            features += [Feature(name, True, value) for value in values]
            means.append(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
            overall.append(counts.sum(axis=0) / max(counts.sum(), 1))
    return _add_effects(features, np.hstack(means), np.hstack(overall), np.hstack(deviations))


def _encode_blocks(
    table: pd.DataFrame, numeric: list[str], binary: list[str]
) -> Iterator[pd.DataFrame]:
    """Yield a few columns at a time, since pandas makes several copies of what it averages."""
    step, parsed = max(1, _BLOCK_CELLS // len(table)), list_numeric_columns(table)
    for start in range(0, len(numeric), step):
        names = numeric[start : start + step]
        yield pd.DataFrame(extract_numeric_values(table, names, parsed), copy=False)
    for start in range(0, len(binary), step):
        columns = (table[name] for name in binary[start : start + step])
        yield pd.concat([BinaryEncoder.fit(column).transform(column) for column in columns], axis=1)


def build_word_profile(terms: "TermMatrix", labels: Ints, keywords: Sequence[list[str]]) -> Profile:
    """Profile the top keywords by the fraction of each cluster's documents that contain them."""
    top_words = (word for ranked in keywords[:_MAX_CLUSTERS] for word in ranked[:_MAX_KEYWORDS])
    words = list(dict.fromkeys(top_words)) or terms.words[:1]
    columns = {word: index for index, word in enumerate(terms.words)}
    occurrences = (terms.counts[:, [columns[word] for word in words]] > 0).tocoo()
    # Noise points are counted in row 0, which is dropped.
    counts, sizes = np.zeros((len(keywords) + 1, len(words))), np.bincount(labels + 1)[1:]
    np.add.at(counts, (labels[occurrences.row] + 1, occurrences.col), 1)
    means, overall = counts[1:] / sizes[:, None], counts[1:].sum(axis=0) / sizes.sum()
    return _add_effects([Feature(word, True) for word in words], means, overall, np.empty(0))


def _add_effects(features: list[Feature], means: Floats, overall: Floats, std: Floats) -> Profile:
    """The numeric features must come first, and `std` starts with their standard deviations."""
    n = sum(not feature.is_fraction for feature in features)
    z_scores = (means[:, :n] - overall[:n]) / np.where(std > 0, std, np.inf)[:n]
    cohens_h = 2 * (np.arcsin(np.sqrt(means[:, n:])) - np.arcsin(np.sqrt(overall[n:])))
    return Profile(tuple(features), means, overall, np.nan_to_num(np.hstack([z_scores, cohens_h])))


def tabulate_by_cluster(column: pd.Series, labels: Ints) -> tuple[list[str], Ints]:
    """Return the distinct values of `column`, and their counts with one row per cluster."""
    codes, values = pd.factorize(column, sort=True)
    is_valid, k = (codes >= 0) & (labels != NO_CLUSTER), int(labels.max()) + 1
    counts = np.bincount((labels * len(values) + codes)[is_valid], minlength=k * len(values))
    return convert_to_text(pd.Series(values)).astype(str).tolist(), counts.reshape(k, len(values))
