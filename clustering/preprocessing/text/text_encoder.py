"""A text column to features: tokenisation, a fitted vocabulary, then LSA."""

from dataclasses import dataclass, replace

import numpy as np

from clustering.core import Dataset, Floats, Settings
from clustering.core.row_index import exclude_rows
from clustering.preprocessing.features import FeatureMatrix, report_exclusions
from clustering.preprocessing.schema import ColumnSchema
from clustering.preprocessing.text.lsa import LsaTransformer
from clustering.preprocessing.text.term_matrix import TermMatrix
from clustering.preprocessing.text.vocabulary import Vocabulary, count_tokens


@dataclass(frozen=True, eq=False)
class TextEncoder:
    column: str
    vocabulary: Vocabulary
    lsa: LsaTransformer

    def transform(self, dataset: Dataset) -> FeatureMatrix:
        terms = self.vocabulary.transform(count_tokens(dataset.table[self.column]))
        return _build_features(dataset, terms, self.lsa.transform(terms.counts))


def _build_features(dataset: Dataset, terms: TermMatrix, vectors: Floats) -> FeatureMatrix:
    rows = exclude_rows(dataset.row_ids, {"no usable words": np.flatnonzero(~vectors.any(axis=1))})
    values = vectors[rows.positions] if rows.exclusions else vectors
    columns = tuple(f"Topic {index + 1}" for index in range(vectors.shape[1]))
    return FeatureMatrix(values, rows, columns, (None,) * len(columns), terms=terms)


def fit_text_encoder(
    dataset: Dataset, schema: ColumnSchema, settings: Settings
) -> tuple[TextEncoder, FeatureMatrix]:
    tokens = count_tokens(dataset.table[schema.text_column])
    vocabulary = Vocabulary.fit(tokens)
    terms = vocabulary.transform(tokens)
    del tokens
    lsa, vectors = LsaTransformer.fit_transform(terms.counts)
    features = _build_features(dataset, terms, vectors)
    notices = vocabulary.notices + report_exclusions(dataset, schema, features.rows)
    return TextEncoder(str(schema.text_column), vocabulary, lsa), replace(features, notices=notices)
