"""Ranges for axes that change in a few large steps, since each change draws the axes again."""

import math

import numpy as np

from ..arrays import Matrix, Vector

type Range = tuple[float, float]


def padded(values: Vector, share: float = 0.06) -> Range:
    low, high = float(values.min()), float(values.max())
    margin = share * (high - low) or abs(high) * share or 1.0
    margin = max(margin, 1e-12 * abs(high))
    return low - margin, high + margin


def padded_by_ratio(values: Vector) -> Range:
    """For a logarithmic axis, which has no place for a value of 0 or less."""
    low, high = padded(np.log(values[values > 0]))
    return math.exp(low), math.exp(high)


def rung(size: float, base: float, ratio: float = 4, top: int = 200) -> float:
    """The smallest of …, base/ratio, base, base·ratio, … that holds `size`, but at most `top` rungs up."""
    steps = math.ceil(math.log(max(size / base, 1e-6), ratio))
    return float(base * ratio ** min(steps, top))


def within_reach(values: Vector, limits: Range) -> Vector:
    """Values far off the plot are brought nearer, since the renderer is slow, or fails, on huge coordinates."""
    low, high = limits
    return np.clip(values, low - 20 * (high - low), high + 20 * (high - low))


def view_of(course: Matrix, ends: Matrix) -> Range:
    """A range that holds the ends, and widens in a few steps for a course that strays; a diverging one runs off."""
    low, high = padded(ends, 0.15)
    step = (high - low) / 4
    below, above = np.clip(np.ceil(np.array([low - course.min(), course.max() - high]) / step), 0, 6).tolist()
    return low - below * step, high + above * step


def widened(view: Range, predicted: Vector) -> Range:
    """The view, widened in steps on each side where predictions lie outside it."""
    low, high = view
    near = 0.25 * (high - low)

    def extension(overshoot: float, to_zero: float) -> float:
        if overshoot <= 0:
            return 0
        # Training starts by predicting about zero, so a long step is one that reaches it.
        step = max(to_zero, 0) + 0.3 * (high - low)
        return near if overshoot <= near else rung(max(overshoot, step), step)

    return low - extension(low - float(predicted.min()), low), high + extension(float(predicted.max()) - high, -high)
