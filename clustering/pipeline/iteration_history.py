"""The steps of k-means or bisecting, in the coordinates of the 2-D projection."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clustering.core import Floats, Ints
from clustering.evaluation.agreement import build_contingency_table, find_best_matching
from clustering.pipeline.analysis import Analysis
from clustering.spaces.base import Assignment
from clustering.spaces.medoids import MedoidSpace

_MAX_FRAMES = 60
_MAX_SEEDS = 30


@dataclass(frozen=True, eq=False)
class Frame:
    """The state at index `step` of the SSE history, relabelled to match the final clusters."""

    step: int
    labels: Ints
    # One row per final cluster; NaN if the cluster does not exist yet.
    centres: Floats


def build_frames(analysis: Analysis, samples: Ints) -> list[Frame]:
    """Frames hold the labels of `samples` only. A long history is subsampled geometrically."""
    step_count = len(analysis.sse_history or ())
    steps = set(range(step_count))
    if step_count > _MAX_FRAMES:
        steps = {round(step) - 1 for step in np.geomspace(1, step_count, _MAX_FRAMES)}
    if analysis.model.splits is None:
        return _replay_iterations(analysis, samples, steps)
    return [frame for frame in _replay_splits(analysis, samples) if frame.step in steps]


def find_worst_initialisation(analysis: Analysis) -> Analysis | None:
    """Return the worst of several randomly initialised runs, unless its SSE matches the best."""
    best = analysis.but(algorithm="kmeans", k=analysis.k, start=None, escape=None)
    base = Analysis(best.source, best.user_settings, best.cache)
    seed_count = max(3, min(_MAX_SEEDS, 300_000 // len(analysis.prepared.space)))
    runs = (base.but(start="random", escape=False, seed=seed) for seed in range(seed_count))
    worst = max(runs, key=lambda run: run.sse)
    return worst if worst.sse > 1.001 * best.sse else None


def _replay_splits(analysis: Analysis, samples: Ints) -> Iterator[Frame]:
    coordinates, k = analysis.prepared.projection.coordinates, analysis.k
    ancestor_labels = np.zeros(k, np.int64)
    for step, split in enumerate([None, *(analysis.model.splits or ())]):
        if split:
            ancestor_labels[list(split.second)] = split.second[0]
        labels = ancestor_labels[analysis.partition.labels]
        yield Frame(step, labels[samples], _compute_means(coordinates, labels, k))


def _replay_iterations(analysis: Analysis, samples: Ints, steps: set[int]) -> list[Frame]:
    prepared, k = analysis.prepared, analysis.k
    coordinates, space = prepared.projection.coordinates, prepared.space
    search_start = len(analysis.sse_history or ()) - analysis.model.local_search_steps
    frames: list[Frame] = []
    step, previous_labels = 0, np.empty(0, np.int64)

    def locate_centres(state: Assignment) -> Floats:
        if isinstance(space, MedoidSpace):
            return coordinates[state.centres]
        # In a Lloyd iteration, a centre is the mean of its rows in the previous assignment.
        labels = previous_labels if 0 < step < search_start else state.labels
        centres = _compute_means(coordinates, labels, k)
        if (has_no_mean := np.isnan(centres[:, 0]) | (step == 0)).any():
            projected = _project_centres(state.centres, space.points[samples], coordinates[samples])
            centres[has_no_mean] = projected[has_no_mean]
        return centres

    def record_frame(state: Assignment) -> None:
        nonlocal step, previous_labels
        if step in steps:
            frames.append(Frame(step, state.labels[samples], locate_centres(state)))
        step, previous_labels = step + 1, state.labels.copy()

    with prepared.acquire_job_slot():
        next_labels = analysis.clustering.fit_model(record_frame).labels[samples]
    # Relabel from the last frame backwards, so that each centre has its final cluster's colour.
    mapping = np.arange(k)
    for index, frame in reversed(list(enumerate(frames))):
        if index == len(frames) - 1 or frames[index + 1].step >= search_start:
            mapping = find_best_matching(build_contingency_table(frame.labels, next_labels, k))
        next_labels = mapping[frame.labels]
        frames[index] = Frame(frame.step, next_labels, frame.centres[np.argsort(mapping)])
    return frames


def _compute_means(coordinates: Floats, labels: Ints, k: int) -> Floats:
    sizes = np.bincount(labels, minlength=k)[:, None]
    sums = np.column_stack([np.bincount(labels, axis, k) for axis in coordinates.T])
    return np.divide(sums, sizes, out=np.full((k, 2), np.nan), where=sizes > 0)


def _project_centres(centres: Floats, points: Floats, coordinates: Floats) -> Floats:
    """Apply the least-squares affine map from `points` to `coordinates`; exact for planar data."""
    mean, origin = points.mean(axis=0), coordinates.mean(axis=0)
    return origin + (centres - mean) @ np.linalg.lstsq(points - mean, coordinates - origin, 1e-3)[0]
