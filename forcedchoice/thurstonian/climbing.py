"""L-BFGS for an objective whose value is slightly noisy and whose curvature is roughly known.

SciPy's line search stalls on the noise that iterated sites leave, and it ignores the known step length.
"""

from collections.abc import Callable

import numpy as np

from forcedchoice.arrays import Floats

NOISE = 0.1
# In standard errors.
SHORTEST_STEP = 0.1
LONGEST_STEP = 25.0


def climb(
    objective: Callable[[Floats], tuple[float, Floats]], start: Floats, root: Floats, steps: int
) -> tuple[Floats, Floats]:
    """Maximise, taking `root @ root.T` as the inverse curvature. Returns the point and the move in SDs."""

    def at(move: Floats) -> tuple[float, Floats]:
        value, gradient = objective(start + root @ move)
        return value, gradient @ root

    move = np.zeros(len(start))
    value, gradient = at(move)
    history: list[tuple[Floats, Floats]] = []
    for _ in range(steps):
        step = _direction(gradient, history)
        if np.abs(step).max() < SHORTEST_STEP:
            move = move + step
            break
        step *= min(1.0, LONGEST_STEP / np.abs(step).max())
        for _ in range(12):
            new_value, new_gradient = at(move + step)
            if new_value > value - NOISE:
                break
            step *= 0.3
        else:
            break
        if step @ (fall := gradient - new_gradient) > 1e-3 * (step @ step):
            history.append((step, fall))
        move, value, gradient = move + step, new_value, new_gradient
    return start + root @ move, move


def _direction(gradient: Floats, history: list[tuple[Floats, Floats]]) -> Floats:
    direction, weights = gradient.copy(), []
    for step, fall in reversed(history):
        weights.append(step @ direction / (step @ fall))
        direction -= weights[-1] * fall
    if history:
        step, fall = history[-1]
        direction *= step @ fall / (fall @ fall)
    for (step, fall), weight in zip(history, reversed(weights), strict=True):
        direction += step * (weight - fall @ direction / (step @ fall))
    return direction
