"""Sparse document-term matrices."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike
from scipy import sparse

from clustering.preprocessing.text.tokenisation import tokenise_text

# Counting takes some tens of bytes per character of a batch.
_BATCH_CHARACTERS = 5_000_000
# Trimmed only to reduce the number of distinct chunks.
_PUNCTUATION = ".,;:!?\"'()"


class TermMatrix(NamedTuple):
    """`counts` has a row per document and a column per item of `words`."""

    counts: sparse.csr_array
    words: list[str]


def count_terms(texts: Iterable[str]) -> TermMatrix:
    """The words are in order of first occurrence."""
    columns: dict[str, int] = defaultdict(count().__next__)
    blocks = [_count_batch(batch, columns) for batch in _split_batches(texts)]
    for block in blocks:
        block.resize(block.shape[0], len(columns))
    return TermMatrix(sparse.vstack(blocks, format="csr"), list(columns))


def count_document_frequencies(counts: sparse.csr_array) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def binarise_counts(counts: sparse.csr_array) -> sparse.csr_array:
    return build_indicator_matrix(counts.indices, counts.indptr, counts.shape[1])


def build_indicator_matrix(indices: ArrayLike, indptr: ArrayLike, width: int) -> sparse.csr_array:
    """Return a CSR matrix whose stored values are all 1."""
    indices, indptr = np.asarray(indices, np.int32), np.asarray(indptr, np.int32)
    ones = np.ones(len(indices), np.float32)
    return sparse.csr_array((ones, indices, indptr), shape=(len(indptr) - 1, width))


def convert_to_counts(values: sparse.csr_array | ArrayLike) -> sparse.csr_array:
    """Return a sparse copy that stores only the positive values."""
    counts = sparse.csr_array(values, dtype=np.float32, copy=True)
    counts.data[~(counts.data > 0)] = 0
    counts.eliminate_zeros()
    return counts


def _split_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        if size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text)
    yield batch


def _count_batch(texts: list[str], columns: dict[str, int]) -> sparse.csr_array:
    """Arrow splits at whitespace, so that Python tokenises each distinct chunk only once."""
    # Arrow rejects the unpaired surrogates that a malformed file can contain.
    encoded = pa.array([text.encode(errors="replace") for text in texts], pa.string())
    split = pc.ascii_split_whitespace(encoded)
    chunks = pc.ascii_lower(pc.ascii_trim(split.flatten(), _PUNCTUATION)).dictionary_encode()
    words = [tokenise_text(chunk) for chunk in chunks.dictionary.to_pylist()]
    indices = [columns[word] for word in chain.from_iterable(words)]
    chunk_words = build_indicator_matrix(indices, np.cumsum([0, *map(len, words)]), len(columns))
    return build_indicator_matrix(chunks.indices, split.offsets, len(words)) @ chunk_words
