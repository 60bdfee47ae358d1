"""Local search out of k-means' local minima (after Fritzke, "Breathing k-means", 2020).

A step adds centres to the clusters with the largest SSE, then removes as many. Fritzke adds a
centre beside an existing one and removes the least useful. Here a new centre starts on a member
row, which also works for medoids, and the pairs of clusters with the lowest Ward cost merge.
Each step continues from the previous one, even if that raised the SSE.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from operator import attrgetter

import numpy as np
from numpy.random import Generator

from clustering.algorithms.base import Callback
from clustering.algorithms.kmeans.lloyd import MIN_GAIN, run_lloyd_iterations, run_trial_iterations
from clustering.core import Floats, Ints
from clustering.runtime.jit import compile_kernel
from clustering.spaces.base import Assignment, Centres

_MAX_ADDED_CENTRES = 12
_MAX_STALLED_STEPS, _MAX_REVISITS = 10, 5
# After sampling, stalled steps on the full data are limited both in count and in total rows.
_MAX_FULL_DATA_STEPS, _MAX_FULL_DATA_ROWS = 7, 1_000_000
_ROUNDING_TOLERANCE = 1e-6
# A sample cannot rank two results whose relative SSE difference is below this.
_SAMPLING_ERROR = 0.01
_SAMPLE_ROWS, _SAMPLE_ROWS_PER_CLUSTER, _MIN_ROWS_PER_CLUSTER = 8_000, 200, 30
_get_sse = attrgetter("sse")


def run_local_search(
    initial: Assignment, rng: Generator, callback: Callback | None = None
) -> tuple[Assignment, list[float]]:
    """Return the best assignment, converged, and the SSE of each accepted improvement."""
    if len(initial.centres) == 1:
        return initial, []
    best = initial
    history: list[float] = []
    for state in _generate_candidates(initial, rng):
        if state.sse < best.sse * (1 - _ROUNDING_TOLERANCE):
            if callback and history:
                callback(best)
            best = state
            history.append(state.sse)
    if history:
        refined = best.space.assign_rows(best.centres)
        refined.refine_labels()
        # Refinement assumes a flat space, so it can raise the SSE on a sphere.
        best, _ = run_lloyd_iterations(min(best, refined, key=_get_sse))
        history[-1] = best.sse
        if callback:
            callback(best)
    return best, history


def _generate_candidates(initial: Assignment, rng: Generator) -> Iterable[Assignment]:
    space, labels, k = initial.space, initial.labels, len(initial.centres)
    sample_size = max(_SAMPLE_ROWS, _SAMPLE_ROWS_PER_CLUSTER * k)
    if len(space) <= 2 * sample_size:
        return _run_steps(initial, rng, _MAX_STALLED_STEPS)
    # A sample also shows which cluster lacks a centre. Oversampling keeps small clusters' centres.
    rates = np.maximum(sample_size / len(labels), _MIN_ROWS_PER_CLUSTER / np.bincount(labels))
    rows = np.flatnonzero(rng.random(len(labels)) < rates[labels])
    sample = space.take_rows(rows)
    best, step_errors = run_trial_iterations(sample, sample.compute_centres(labels[rows], k)), []
    for candidate in _run_steps(best, rng, _MAX_STALLED_STEPS):
        best = min(best, candidate, key=_get_sse)
        step_errors.append(candidate.sse)
    state = run_trial_iterations(space, space.map_subset_centres(best.centres, rows))
    if any(MIN_GAIN * sse < sse - best.sse < _SAMPLING_ERROR * sse for sse in step_errors):
        max_stalled_steps = min(_MAX_FULL_DATA_STEPS, _MAX_FULL_DATA_ROWS // len(space))
        state = min(chain([state], _run_steps(state, rng, max_stalled_steps)), key=_get_sse)
    state.refine_labels()
    return [run_lloyd_iterations(state, MIN_GAIN / 10)[0]]


def _run_steps(state: Assignment, rng: Generator, max_stalled_steps: int) -> Iterator[Assignment]:
    """Yield the assignment after each step. Stop after `max_stalled_steps` consecutive steps with
    a relative SSE decrease below MIN_GAIN, or once `max_revisits` of them reach the best SSE."""
    max_revisits = min(len(state.centres) + 1, _MAX_REVISITS)
    min_sse, stalled_steps, revisits = state.sse, 0, 0
    while stalled_steps < max_stalled_steps and revisits < max_revisits and min_sse > 0:
        state = run_trial_iterations(state.space, _perturb_centres(state, rng))
        stalled_steps += 1
        revisits += state.sse < min_sse * (1 + MIN_GAIN)
        if state.sse < min_sse * (1 - MIN_GAIN):
            stalled_steps = revisits = 0
        min_sse = min(min_sse, state.sse)
        yield state


def _perturb_centres(state: Assignment, rng: Generator) -> Centres:
    space, k = state.space, len(state.centres)
    draws = rng.random(1 + int(rng.random() * min(_MAX_ADDED_CENTRES, k)))
    rows = _draw_centre_rows(state.labels, state.squared_residuals, k, draws)
    centres = np.concatenate([state.centres, space.get_row_centres(rows)])
    expanded, _ = run_lloyd_iterations(space.assign_rows(centres), tolerance=np.inf)
    squared = space.compute_squared_centre_pairs(expanded.centres)
    return space.merge_centres(expanded, _select_merges(squared, expanded.sizes, k))


@compile_kernel
def _draw_centre_rows(labels: Ints, residuals: Floats, k: int, draws: Floats) -> Ints:
    """Draw a row, weighted by `residuals`, from each of the clusters with the largest SSE."""
    errors, remaining, output_index = np.zeros(k), np.zeros(k), np.empty(k, np.int64)
    for i in range(len(labels)):
        errors[labels[i]] += residuals[i]
    count = 0
    for draw in draws:
        worst = 0
        for label in range(k):
            worst = label if errors[label] > errors[worst] else worst
        if errors[worst] > 0:
            remaining[worst] = (1 - draw) * errors[worst]
            output_index[worst], errors[worst] = count, 0.0
            count += 1
    rows = np.empty(count, np.int64)
    for i in range(len(labels)):
        if remaining[labels[i]] > 0:
            remaining[labels[i]] -= residuals[i]
            rows[output_index[labels[i]]] = i
    return rows


@compile_kernel
def _select_merges(costs: Floats, sizes: Ints, k: int) -> Ints:
    """Return each cluster's merge target, leaving k. `costs` starts as the squared distances."""
    count = len(sizes)
    targets = np.empty(count, np.int64)
    for i in range(count):
        targets[i] = i
        for j in range(i):
            costs[i, j] *= sizes[i] * sizes[j] / max(sizes[i] + sizes[j], 1)
    for _ in range(count - k):
        first, second, min_cost = 0, 0, np.inf
        for i in range(count):
            for j in range(i):
                if costs[i, j] < min_cost:
                    first, second, min_cost = i, j, costs[i, j]
        if sizes[first] < sizes[second]:
            first, second = second, first
        targets[second] = first
        for j in range(count):
            costs[first, j] = costs[j, first] = np.inf
            costs[second, j] = costs[j, second] = np.inf
    return targets
