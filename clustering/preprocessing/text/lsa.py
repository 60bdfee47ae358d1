"""Latent semantic analysis: term counts to a unit vector per document.

Terms are weighted as in regularised spectral clustering. Inverse document frequency scored lower
on short texts.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg, sparse

from clustering.core import Floats
from clustering.preprocessing.text.term_matrix import count_document_frequencies

# 200,000 documents take 96 MB at the maximum.
MIN_DIMENSIONS, MAX_DIMENSIONS = 8, 60
_OVERSAMPLES = 10
_POWER_ITERATIONS = 5
# Below 1, so that some signal remains if all singular values are equal.
_NOISE_FRACTION = 0.95
_EPSILON = 1e-5


@dataclass(frozen=True, eq=False)
class LsaTransformer:
    # Per term: whether several training documents contain it, and whether it has an axis row.
    is_shared: np.ndarray
    is_used: np.ndarray
    # Per used term.
    divisors: np.ndarray
    axes: np.ndarray

    @classmethod
    def fit_transform(cls, counts: sparse.csr_array) -> tuple[Self, Floats]:
        has_terms = np.diff(counts.indptr) > 0
        document_count = int(has_terms.sum())
        # Further dimensions would fit the noise of a small corpus.
        dimensions = int(np.clip(2 * np.sqrt(document_count), MIN_DIMENSIONS, MAX_DIMENSIONS))
        is_shared = count_document_frequencies(counts) > int(document_count > dimensions)
        weights = _drop_unshared_terms(counts, is_shared)
        is_used = count_document_frequencies(weights) > 0
        weights = normalise_log_counts(weights[:, is_used])
        totals = weights.sum(axis=0)
        # Adding the mean limits the weight of rare terms.
        divisors = np.sqrt(totals + totals.mean())
        weights.data /= divisors[weights.indices]
        axes, eigenvalues = _compute_truncated_svd(weights, dimensions + 1)
        if min(document_count, len(eigenvalues)) > dimensions:
            axes = axes[:, :dimensions] * _compute_shrinkage(eigenvalues)
        return cls(is_shared, is_used, divisors, axes), _project_weights(weights, axes, has_terms)

    def transform(self, counts: sparse.csr_array) -> Floats:
        """A document without terms gets a zero vector."""
        has_terms = np.diff(counts.indptr) > 0
        counts = _drop_unshared_terms(counts, self.is_shared)
        weights = normalise_log_counts(counts[:, self.is_used])
        weights.data /= self.divisors[weights.indices]
        return _project_weights(weights, self.axes, has_terms)


def _project_weights(weights: sparse.csr_array, axes: np.ndarray, has_terms: np.ndarray) -> Floats:
    vectors = np.zeros((len(has_terms), max(axes.shape[1], 2)))
    vectors[:, : axes.shape[1]] = weights @ axes
    # The first axis is common to all documents. One that fits no topic lies along it.
    vectors[:, 0] = np.abs(vectors[:, 0]) + _EPSILON * has_terms
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + ~has_terms)[:, None]
    return vectors


def normalise_log_counts(counts: sparse.csr_array) -> sparse.csr_array:
    """Return log(1 + count), with each row scaled to unit length."""
    weights = counts.copy()
    weights.data = np.log1p(weights.data)
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(axis=1)), np.diff(weights.indptr))
    return weights


def _drop_unshared_terms(counts: sparse.csr_array, is_shared: np.ndarray) -> sparse.csr_array:
    """A document without any shared term keeps its terms."""
    is_isolated = counts @ is_shared == 0
    kept = counts.copy()
    kept.data *= is_shared[counts.indices] | np.repeat(is_isolated, np.diff(counts.indptr))
    kept.eliminate_zeros()
    return kept


def _compute_truncated_svd(weights: sparse.csr_array, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the right singular vectors and squared values, by seeded subspace iteration."""
    width = min(rank + _OVERSAMPLES, *weights.shape)
    # The dense factorisations run on the shorter side of the matrix.
    is_wide = weights.shape[0] < weights.shape[1]
    tall = weights.T if is_wide else weights
    basis = np.random.default_rng(0).standard_normal((tall.shape[1], width), np.float32)
    for _ in range(_POWER_ITERATIONS):
        basis = tall.T @ (tall @ basis)
        basis = linalg.qr(basis, mode="economic", overwrite_a=True, check_finite=False)[0]
    projected = tall @ basis
    eigenvalues, rotation = np.linalg.eigh(projected.T @ projected)
    eigenvalues, rotation = eigenvalues[::-1][:rank].clip(_EPSILON), rotation[:, ::-1][:, :rank]
    axes = projected @ (rotation / np.sqrt(eigenvalues)) if is_wide else basis @ rotation
    return axes, eigenvalues


def _compute_shrinkage(eigenvalues: np.ndarray) -> np.ndarray:
    """Return a factor for each axis but the last, whose eigenvalue estimates the noise.

    The factors decay towards zero, so the exact number of axes matters little.
    """
    signal = eigenvalues[:-1] - _NOISE_FRACTION * eigenvalues[-1]
    # The common first axis must not dominate the discriminating ones.
    signal[0] = signal[1]
    return np.sqrt(signal / eigenvalues[:-1])
