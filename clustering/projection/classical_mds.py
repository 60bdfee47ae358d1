"""Classical multidimensional scaling (Torgerson, 1952), as in R's cmdscale."""

from math import isqrt

import numpy as np

from clustering.core import Floats

_MAX_DENSE_ROWS = 200
# An eigenvalue below this fraction of the largest is a rounding error.
_TOLERANCE = 1e-9


def compute_classical_mds(squared_distances: Floats, component_count: int | None = None) -> Floats:
    """Return the leading components in ascending order of eigenvalue, with arbitrary signs.

    `squared_distances` is condensed, or square and then overwritten. A square matrix needs no
    `component_count`, which defaults to the number of positive eigenvalues.
    """
    values, vectors = _decompose_gram_matrix(squared_distances, component_count)
    count = component_count or int(np.count_nonzero(values >= _TOLERANCE * values[-1]))
    return vectors[:, -count:] * np.sqrt(np.maximum(values[-count:], 0))


def _decompose_gram_matrix(squared: Floats, component_count: int | None) -> tuple[Floats, Floats]:
    if squared.ndim == 2:
        squared *= -0.5
        squared -= squared.mean(axis=0)
        squared -= squared.mean(axis=1, keepdims=True)
        return np.linalg.eigh(squared)
    if (n := isqrt(2 * len(squared)) + 1) <= _MAX_DENSE_ROWS:
        upper, centring = np.zeros((n, n)), np.eye(n) - 1 / n
        upper[np.triu_indices(n, 1)] = squared
        return np.linalg.eigh(-0.5 * centring @ (upper + upper.T) @ centring)
    from scipy.linalg.blas import dtpmv
    from scipy.sparse.linalg import LinearOperator, eigsh

    def multiply_vector(vector: Floats) -> Floats:
        """Multiply by the Gram matrix without building it: `squared` is a BLAS packed triangle."""
        vector = vector.ravel() - vector.mean()
        product = np.append(dtpmv(n - 1, squared, vector[1:], lower=1, trans=1), 0.0)
        product[1:] += dtpmv(n - 1, squared, vector[:-1], lower=1)
        return -0.5 * (product - product.mean())

    gram_matrix = LinearOperator((n, n), multiply_vector, dtype=np.float64)
    return eigsh(gram_matrix, component_count, which="LA", ncv=12, tol=1e-8, rng=0)
