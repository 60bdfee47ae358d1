"""k-means: initialisation, Lloyd iterations, then an optional local search."""

import numpy as np

from clustering.algorithms.base import AlgorithmSpec, FitContext
from clustering.algorithms.kmeans import lloyd
from clustering.algorithms.kmeans.initialisation import INITIALISERS
from clustering.algorithms.kmeans.local_search import run_local_search
from clustering.algorithms.model import CentroidModel


def _fit_model(context: FitContext) -> CentroidModel:
    space, settings, callback = context.space, context.settings, context.callback
    rng = np.random.default_rng(settings.seed)
    centres = INITIALISERS[str(settings.start)].initialise_centres(space, context.k, rng)
    state, history = lloyd.run_lloyd_iterations(space.assign_rows(centres), callback=callback)
    state, steps = run_local_search(state, rng, callback) if settings.escape else (state, [])
    history += steps
    return CentroidModel(state.labels, history[-1], state.centres, tuple(history), len(steps))


SPEC = AlgorithmSpec(
    "k-means",
    "Moves one centre for each group until every row is with its nearest centre.",
    _fit_model,
    options=("start", "escape", "seed"),
    implied_by=("start", "escape"),
    model_type=CentroidModel,
)
