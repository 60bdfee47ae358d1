"""Limited-memory BFGS (Nocedal, 1980). Importing scipy.optimize would delay the first chart."""

from collections import deque
from collections.abc import Callable

import numpy as np

from clustering.core import Floats

_HISTORY_LENGTH = 10
_MAX_ITERATIONS, _MAX_BACKTRACKS = 500, 20
# Armijo's condition: a step must achieve this fraction of the decrease that the gradient predicts.
_MIN_DECREASE = 1e-4

# Returns the value and the gradient.
Objective = Callable[[Floats], tuple[float, Floats]]
# Per iteration: the step, the change of gradient, and their dot product.
History = deque[tuple[Floats, Floats, float]]


def minimise_lbfgs(objective: Objective, x: Floats, step_size: float, tolerance: float) -> Floats:
    """Start at `x` with `step_size`. Stop when the relative decrease is within `tolerance`."""
    value, gradient = objective(x)
    history: History = deque(maxlen=_HISTORY_LENGTH)
    for _ in range(_MAX_ITERATIONS):
        step = -_apply_inverse_hessian(gradient, history, step_size)
        for _ in range(_MAX_BACKTRACKS):
            new_value, new_gradient = objective(x + step)
            if new_value < value + _MIN_DECREASE * min(float(np.vdot(step, gradient)), 0.0):
                break
            step /= 2
        else:
            return x
        x = x + step
        if value - new_value <= tolerance * value:
            return x
        change = new_gradient - gradient
        if (curvature := float(np.vdot(step, change))) > 0:
            history.append((step, change, curvature))
            step_size = curvature / float(np.vdot(change, change))
        value, gradient = new_value, new_gradient
    return x


def _apply_inverse_hessian(gradient: Floats, history: History, step_size: float) -> Floats:
    product, coefficients = gradient.copy(), []
    for step, change, curvature in reversed(history):
        coefficients.append(np.vdot(step, product) / curvature)
        product -= coefficients[-1] * change
    product *= step_size
    for step, change, curvature in history:
        product += (coefficients.pop() - np.vdot(change, product) / curvature) * step
    return product
