"""A sample of a space's rows as Euclidean coordinates, for the density dip test."""

from dataclasses import dataclass

import numpy as np

from clustering.core import Floats, Ints
from clustering.core.row_index import sample_rows
from clustering.preprocessing.features import FeatureMatrix
from clustering.preprocessing.scaling import SCALERS
from clustering.projection.classical_mds import compute_classical_mds
from clustering.runtime import limits
from clustering.spaces.base import ALL_ROWS, Space
from clustering.spaces.medoids import PrecomputedSpace
from clustering.spaces.spherical import GeographicSpace

# A difference below this fraction of the range is a rounding error.
_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class EvaluationSample:
    # The index in the space of each row of `points`.
    rows: Ints
    points: Floats
    # `rows` before duplicate and degenerate rows were dropped.
    drawn_rows: Ints
    # Each column's median difference between consecutive distinct values: 1 for integers, nearly
    # 0 for continuous data. An empty interval no wider than a step is no evidence of clusters.
    steps: Floats
    # The index at which each input column starts, since a category has several one-hot columns.
    column_starts: Ints
    on_sphere: bool = False
    # Whether each row was divided by its norm, as for Pearson and cosine.
    is_normalised: bool = False


def draw_evaluation_sample(
    space: Space, max_rows: int, features: FeatureMatrix | None
) -> EvaluationSample:
    """Without `features`, every column of the space counts as a separate input column."""
    rows, points = _sample_coordinates(space, max_rows)
    steps, resolutions = _measure_steps(points)
    starts = np.arange(points.shape[1])
    is_normalised = space.on_sphere and not isinstance(space, GeographicSpace)
    if features is not None and not isinstance(space, PrecomputedSpace | GeographicSpace):
        if is_normalised:
            # Normalisation hides the steps of discrete values, but not the dips between them.
            values, width = features.values[rows], features.values.shape[1]
            value_steps, resolutions = _measure_steps(values)
            deviations = values.std(axis=0)
            scales = points[:, :width].std(axis=0) / np.where(deviations > 0, deviations, 1.0)
            steps[:width] = np.maximum(steps[:width], value_steps * scales)
        names = np.array(features.columns)
        starts = np.delete(starts, 1 + np.flatnonzero(names[1:] == names[:-1]))
    # With more possible rows than pairs of rows, equal rows are duplicates and not coincidences.
    drop_duplicates = -np.log(resolutions).sum() > 2 * np.log(len(rows))
    kept = _find_unique_rows(points) if drop_duplicates else np.arange(len(rows))
    # Rows that cannot be normalised are offset on the last axis, which creates a spurious dip.
    if is_normalised and not points[:, -1].all():
        kept = kept[points[kept, -1] == 0]
    on_sphere = space.on_sphere
    return EvaluationSample(rows[kept], points[kept], rows, steps, starts, on_sphere, is_normalised)


def standardise_sample(sample: EvaluationSample, features: FeatureMatrix) -> EvaluationSample:
    """Return the same rows with their z-scores as coordinates, regardless of the metric."""
    points = SCALERS["standard"].fit_transform(features.values[sample.rows])
    steps = _measure_steps(points)[0]
    starts = sample.column_starts[sample.column_starts < points.shape[1]]
    return EvaluationSample(sample.rows, points, sample.drawn_rows, steps, starts)


def _sample_coordinates(space: Space, max_rows: int) -> tuple[Ints, Floats]:
    if isinstance(space, PrecomputedSpace):
        rows = sample_rows(len(space), min(max_rows, limits.EVALUATION_MATRIX_ROWS))
        squared = space.take_rows(rows).compute_squared_distances(ALL_ROWS, ALL_ROWS)
        return rows, compute_classical_mds(squared)
    row_budget = max(limits.EVALUATION_CELLS // space.points.shape[1], limits.EVALUATION_MIN_ROWS)
    rows = sample_rows(len(space), min(max_rows, row_budget))
    return rows, space.points[rows]


def _measure_steps(values: Floats) -> tuple[Floats, Floats]:
    """Return each column's median step, and its resolution: 1 / (1 + range / minimum step)."""
    steps = np.diff(np.sort(values.T, axis=1), axis=1, prepend=values.min(axis=0)[:, None])
    ranges = steps.sum(axis=1)
    steps[steps <= _TOLERANCE * ranges[:, None]] = np.inf
    steps.sort(axis=1)
    step_counts = np.isfinite(steps).sum(axis=1)
    medians = steps[np.arange(len(steps)), np.maximum(step_counts - 1, 0) // 2]
    return np.where(step_counts > 0, medians, 0.0), 1 / (1 + ranges / steps[:, 0])


def _find_unique_rows(points: Floats) -> Ints:
    # A random projection serves as a hash, since distinct rows almost never collide.
    hashes = points @ np.random.default_rng(0).normal(size=points.shape[1])
    hashes = (hashes - hashes.min()) / (np.ptp(hashes) or 1.0)
    return np.sort(np.unique((hashes / _TOLERANCE).round(), return_index=True)[1])
