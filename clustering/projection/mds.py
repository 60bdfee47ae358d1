"""Multidimensional scaling to two dimensions, on condensed distances as in SciPy's pdist."""

from functools import partial
from typing import Any

import numpy as np

from clustering.core import Floats, Ints, Notice
from clustering.projection.base import Projection
from clustering.projection.classical_mds import compute_classical_mds
from clustering.projection.lbfgs import minimise_lbfgs
from clustering.runtime import limits
from clustering.runtime.jit import compile_fastmath_kernel, vector_range
from clustering.runtime.parallel import map_parallel, split_row_ranges
from clustering.spaces.base import Space
from clustering.spaces.euclidean import EuclideanSpace

_SMACOF_STEPS, _OUT_OF_SAMPLE_STEPS = 10, 20
_BLOCK_ROWS, _STRESS_SAMPLE_ROWS = 4_000, 1_500
# In a kernel, a float literal would promote the arithmetic to double precision.
_ZERO: Any = np.float32(0)
_ONE: Any = np.float32(1)
_EPSILON: Any = np.float32(1e-20)


def compute_mds(space: Space, relative: bool | None) -> Projection:
    """Minimise Sammon's stress if `relative`, or else raw stress. None gives classical MDS."""
    if (n := len(space)) <= limits.MDS_ROWS:
        distances = _compute_pdist(space)
        points = _fit_coordinates(distances, n, relative)
        return Projection(points, _compute_stress(points, distances))
    rng = np.random.default_rng(0)
    sample = rng.choice(n, limits.MDS_ROWS, replace=False)
    sample_points = _fit_coordinates(_compute_pdist(space.take_rows(sample)), len(sample), relative)
    landmarks = slice(int(np.clip(limits.MDS_LANDMARK_PAIRS // n, *limits.MDS_LANDMARKS)))
    points = _project_out_of_sample(space, sample[landmarks], sample_points[landmarks], relative)
    points[sample] = sample_points
    stress_rows = rng.choice(n, min(n, _STRESS_SAMPLE_ROWS), replace=False)
    stress = _compute_stress(points[stress_rows], _compute_pdist(space.take_rows(stress_rows)))
    text = f"The scatter was fitted to {len(sample):,} of the {n:,} rows, and the rest were placed "
    text += "among them. Its stress is measured on a sample."
    return Projection(points, stress, (Notice("mds-sampled", text),))


def _compute_pdist(space: Space) -> Floats:
    return space.convert_to_distances(space.compute_squared_pdist())


def _fit_coordinates(distances: Floats, n: int, relative: bool | None) -> Floats:
    if (scale := np.sqrt(distances @ distances / len(distances))) == 0:
        return np.zeros((n, 2))
    distances = distances / scale
    points = compute_classical_mds(distances * distances, 2)[:, ::-1]
    # Orient each axis to positive skewness, so that its sign does not depend on the eigensolver.
    points = points * np.where((points**3).sum(axis=0) < 0, -1, 1)
    return (points if relative is None else _minimise_stress(points, distances, relative)) * scale


def _minimise_stress(points: Floats, distances: Floats, relative: bool) -> Floats:
    # Single precision doubles the speed, and its error is far below one pixel.
    n, distances = len(points), distances.astype(np.float32)
    task_count = len(split_row_ranges(len(distances), len(distances)))

    def evaluate_stress(axes: Floats, relative: bool = relative) -> tuple[float, Floats]:
        task = partial(_sum_errors, axes.astype(np.float32), distances, relative, task_count)
        errors, gradients = zip(*map_parallel(task, range(task_count)), strict=True)
        return sum(errors), np.sum(gradients, 0, np.float64)

    # Jitter the start, since the gradient between coincident points is zero.
    points = points + np.random.default_rng(0).normal(scale=3e-7, size=points.shape)
    # SMACOF goes first: from a poor start, a long L-BFGS step can reach a worse local minimum.
    axes, step_size = np.ascontiguousarray(points.T), 1 / (2 * n)
    for _ in range(_SMACOF_STEPS):
        axes -= step_size * evaluate_stress(axes, relative=False)[1]
    # The tolerance grows with n, since the last iterations then only reorder close neighbours.
    return minimise_lbfgs(evaluate_stress, axes, step_size, max(1e-6, 5e-9 * n)).T


def _compute_stress(points: Floats, distances: Floats) -> float:
    errors = _compute_pdist(EuclideanSpace(points))
    errors -= distances
    return float(np.sqrt(errors @ errors / (distances @ distances))) if distances.any() else 0.0


def _project_out_of_sample(
    space: Space, landmarks: Ints, landmark_points: Floats, relative: bool | None
) -> Floats:
    """Triangulate from landmarks (de Silva and Tenenbaum, 2004), then reduce each row's stress."""
    centroid = landmark_points.mean(axis=0)
    inverse = np.linalg.pinv(landmark_points - centroid, rcond=1e-6)
    mean_squares = (space.compute_distances(landmarks, landmarks) ** 2).mean(axis=0)
    axes = np.ascontiguousarray(landmark_points.T)

    def project_block(start: int) -> Floats:
        distances = space.compute_distances(slice(start, start + _BLOCK_ROWS), landmarks)
        points = centroid + 0.5 * (mean_squares - distances**2) @ inverse.T
        if relative is not None:
            _refine_points(points, distances, axes, relative)
        return points

    return np.concatenate(map_parallel(project_block, range(0, len(space), _BLOCK_ROWS)))


@compile_fastmath_kernel
def _compute_weight(distance: float, relative: bool) -> Any:
    # Identical rows have no relative error. Their equal distances to other rows keep them together.
    return np.float32(distance > 1e-6) / (distance + _EPSILON) if relative else _ONE


@compile_fastmath_kernel
def _sum_errors(
    axes: np.ndarray, distances: np.ndarray, relative: bool, row_step: int, first_row: int
) -> tuple[float, np.ndarray]:
    """Return the weighted squared error and its gradient, over every `row_step`th row's pairs."""
    n = axes.shape[1]
    gradient, error = np.zeros((2, n), np.float32), 0.0
    for i in range(first_row, n - 1, row_step):
        offset = i * n - i * (i + 1) // 2
        targets, xs, ys = distances[offset : offset + n - i - 1], axes[0, i + 1 :], axes[1, i + 1 :]
        gradient_x, gradient_y = gradient[0, i + 1 :], gradient[1, i + 1 :]
        x, y, sum_x, sum_y, row_error = axes[0, i], axes[1, i], _ZERO, _ZERO, _ZERO
        for j in vector_range(len(targets)):
            dx, dy = x - xs[j], y - ys[j]
            projected = np.sqrt(dx * dx + dy * dy) + _EPSILON
            weighted = _compute_weight(targets[j], relative) * (projected - targets[j])
            row_error += weighted * (projected - targets[j])
            factor = (weighted + weighted) / projected
            sum_x += factor * dx
            sum_y += factor * dy
            gradient_x[j] -= factor * dx
            gradient_y[j] -= factor * dy
        gradient[0, i] += np.sum(sum_x)
        gradient[1, i] += np.sum(sum_y)
        error += float(np.sum(row_error))
    return error, gradient


@compile_fastmath_kernel
def _refine_points(points: Floats, distances: Floats, axes: Floats, relative: bool) -> None:
    """Apply the Guttman transform to each point in place, with the landmarks' `axes` fixed."""
    for i in range(len(points)):
        for _ in range(_OUT_OF_SAMPLE_STEPS):
            x, y, total_weight = 0.0, 0.0, 1e-150
            for j in range(axes.shape[1]):
                dx, dy = points[i, 0] - axes[0, j], points[i, 1] - axes[1, j]
                ratio = distances[i, j] / (np.sqrt(dx * dx + dy * dy) + 1e-150)
                weight = _compute_weight(distances[i, j], relative)
                x += weight * (axes[0, j] + ratio * dx)
                y += weight * (axes[1, j] + ratio * dy)
                total_weight += weight
            points[i, 0], points[i, 1] = x / total_weight, y / total_weight
