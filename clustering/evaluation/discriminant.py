"""Cross-fitted projection of two clusters onto Fisher's linear discriminant.

With enough columns, any two sets of rows are linearly separable. So each half of the rows is
projected onto the direction fitted to the other half.
"""

import numpy as np

from clustering.core import Floats, Ints
from clustering.evaluation.sampling import EvaluationSample

_SPLIT_COUNT = 4
# The cost of the scatter matrix is quadratic in the column count.
_MAX_SCATTER_COLUMNS = 64
# The weight of the spherical prior on the covariance, in rows per column.
_RIDGE_ROWS = 2


def compute_discriminant_scores(sample: EvaluationSample, first: Ints, second: Ints) -> Floats:
    """Return one row per random split, with the scores of `first` and then of `second`."""
    rng = np.random.default_rng(0)
    points = sample.points[np.concatenate([first, second])]
    permutations = [rng.random((_SPLIT_COUNT, len(side))).argsort() for side in (first, second)]
    masks = np.hstack(permutations) % 2 == 0
    directions = _fit_directions(points, len(first), np.vstack([masks, ~masks]), sample.steps)
    scores = _compute_angles(points, directions) if sample.on_sphere else directions @ points.T
    scores -= scores.mean(axis=1, keepdims=True)
    # Jitter each input column by one step, or one change of category. That removes the dips between
    # the discrete values of one column, and keeps those on which several columns agree.
    shifts, starts = directions * sample.steps, sample.column_starts
    jitter_widths = np.maximum.reduceat(np.maximum(shifts, 0), starts, axis=1)
    jitter_widths -= np.minimum.reduceat(np.minimum(shifts, 0), starts, axis=1)
    scores += jitter_widths @ rng.uniform(-0.5, 0.5, (len(starts), len(points)))
    return np.where(masks, scores[_SPLIT_COUNT:], scores[:_SPLIT_COUNT])


def _fit_directions(points: Floats, first_size: int, masks: np.ndarray, steps: Floats) -> Floats:
    """Return the ridge-regularised discriminant, as a unit vector, for each training mask."""
    sides = list(zip(np.vsplit(points, [first_size]), np.hsplit(masks, [first_size]), strict=True))
    means = [is_training @ rows / is_training.sum(axis=1)[:, None] for rows, is_training in sides]
    directions = _normalise_rows(means[1] - means[0])
    training_size, width = len(points) / 2, points.shape[1]
    if width > _MAX_SCATTER_COLUMNS:
        return directions
    scatter = np.zeros((len(masks), width, width))
    for (rows, is_training), centres in zip(sides, means, strict=True):
        for index, centre in enumerate(centres):
            offsets = rows[is_training[index]] - centre
            scatter[index] += offsets.T @ offsets
    scatter += np.diag(training_size * steps**2 / 12)
    traces = np.trace(scatter, axis1=1, axis2=2)[:, None, None]
    ridge = _RIDGE_ROWS / training_size * np.eye(width)
    covariances = scatter / np.where(traces > 0, traces, 1.0) + ridge
    return _normalise_rows(np.linalg.solve(covariances, directions[:, :, None])[:, :, 0])


def _compute_angles(points: Floats, directions: Floats) -> Floats:
    """Score unit vectors by angle: a linear projection of uniform ones is densest at its ends."""
    sines = (directions @ points.T).clip(-1, 1)
    # Pearson on three columns and cosine on two give a circle, whose halves arcsin would overlay.
    if points.shape[1] <= 4 and np.linalg.matrix_rank(points, rtol=1e-9) == 2:
        mean = points.mean(axis=0)
        orthogonals = _normalise_rows(mean - (directions @ mean)[:, None] * directions)
        return np.arctan2(sines, orthogonals @ points.T)
    return np.arcsin(sines)


def _normalise_rows(vectors: np.ndarray) -> Floats:
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(norms > 0, norms, 1.0)
