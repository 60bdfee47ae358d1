"""Lloyd's algorithm in any space."""

import numpy as np

from clustering.algorithms.base import Callback
from clustering.spaces.base import Assignment, Centres, Space

# Lloyd's algorithm converges. This only guards against a row oscillating through rounding error.
_MAX_ITERATIONS = 10_000
_ROUNDING_TOLERANCE = 1e-12
# A smaller relative SSE decrease does not count as an improvement in a trial.
MIN_GAIN = 1e-4


def run_lloyd_iterations(
    state: Assignment, tolerance: float = 0.0, callback: Callback | None = None
) -> tuple[Assignment, list[float]]:
    """Iterate until convergence, or until the relative SSE decrease is below `tolerance`.

    Mutates `state`. Returns the final assignment, and the SSE initially and after each iteration.
    No cluster ends empty if the space has at least as many distinct rows as centres.
    """
    history = [state.sse]
    if callback:
        callback(state)
    for _ in range(_MAX_ITERATIONS):
        if _has_empty_cluster(state) and _has_empty_cluster(state := _relocate_centres(state)):
            break
        changed_count = state.run_iteration()
        sse = state.sse
        decrease = history[-1] - sse
        if not changed_count and decrease <= _ROUNDING_TOLERANCE * sse:
            break
        history.append(sse)
        if callback:
            callback(state)
        if tolerance and decrease < tolerance * sse and not _has_empty_cluster(state):
            break
    return state, history


def run_trial_iterations(space: Space, centres: Centres) -> Assignment:
    """Evaluate `centres` cheaply: refine the labels, then iterate with a loose tolerance."""
    state = space.assign_rows(centres)
    state.refine_labels()
    return run_lloyd_iterations(state, 10 * MIN_GAIN)[0]


def _has_empty_cluster(state: Assignment) -> bool:
    return 0 in state.sizes.tolist()


def _relocate_centres(state: Assignment) -> Assignment:
    """Move the centre of each empty cluster to the row with the largest residual."""
    while _has_empty_cluster(state):
        centres, empty_label = state.centres.copy(), state.sizes.argmin()
        farthest_row = np.array([state.squared_residuals.argmax()])
        centres[empty_label] = state.space.get_row_centres(farthest_row)[0]
        state = state.space.assign_rows(centres)
        if not state.sizes[empty_label]:
            break
    return state
