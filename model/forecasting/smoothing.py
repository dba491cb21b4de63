"""The level and the trend of a series without seasons, by exponential smoothing.

    expected = level + φ·trend       error = value − expected
    level ← expected + α·error       trend ← φ·trend + β·error

No one choice of α, β and φ is relied on. Thirty-five smoothers run side by side, on the values and on their logarithms.
Their forecasts are averaged, each by how well it foretold the recent past. Memories and fades are given for a year
or, in a series of days or hours, for its `pace`.
"""

import math
from dataclasses import dataclass
from itertools import compress, product

import numpy as np
lazy from scipy.special import stdtrit

from ..arrays import Indices, Matrix, Vector

MOST_PERIODS = 1000

_ALPHAS = (0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 1.0)
_TRENDS = (
    # The share of the long-run slope, β over α, φ, and a handicap in twice the log-likelihood.
    (0.0, 0.0, 1.0, 0),  # No trend.
    (0.5, 0.0, 0.97, 0),  # Half of the slope, as in the Theta method.
    (1.0, 0.0, 0.97, 1),
    (1.0, 0.0, 1.0, 4),  # A straight line for ever must be earned.
    (0.0, 0.6, 0.65, 1),  # Holt's own trend, damped.
)
_MEMORY_OF_THE_SLOPE, _MEMORY_OF_ERRORS = 0.9, 0.85
_MOST_EVIDENCE, _TEMPER = 30, 0.8
"""The past misleads, so a smoother's errors count as those of at most so many periods, and not in full."""
_DECISIVE = (5, 9)
"""Ratios of squared errors. Values and logarithms count alike up to the first, and from the second one wins."""
_STARTING_PERIODS = 40
_WIDENING = 1.05
"""No smoother foresees a break in the pattern. With this, 95% intervals held 95% of public series' futures."""
_LARGEST_EXPONENT = 200


@dataclass(frozen=True, eq=False)
class Trend:
    """The forecast for h periods ahead is level + trend·(1 + fade + … + fadeʰ⁻¹)."""

    level: float
    trend: float
    fade: float
    """Above 1 for a series that grows by a steady share."""
    reaches: Vector
    """Half of the width of the 95% interval, for 1, 2 … periods ahead."""

    @classmethod
    def of(cls, values: Vector, pace: float, parameters: float) -> Trend:
        """`values` may have gaps, but not at its ends. So many `parameters` have been fitted to them already."""
        count = np.count_nonzero(~np.isnan(values))
        runs = [_Smoothers.over(values, pace)]
        if np.nanmin(values) > 0:
            runs.append(_Smoothers.over(np.log(values), pace).exponentiated())
        least = min(run.misfit for run in runs) + 1e-300
        shares = np.interp([math.log(run.misfit / least + 1e-300) for run in runs], np.log(_DECISIVE), [1, 0])
        runs, shares = list(compress(runs, shares)), shares[shares > 0] / shares.sum()
        weights = np.concatenate([share * run.weights for share, run in zip(shares, runs, strict=True)])
        paths = np.vstack([run.paths for run in runs])
        path, freedom = weights @ paths, max(2, count - parameters - 2)
        variances = np.vstack([run.variances for run in runs]) * count / freedom + (paths - path)[:, 1:] ** 2
        reaches = _WIDENING * stdtrit(freedom, 0.975) * np.sqrt(np.maximum.accumulate(weights @ variances))
        return cls(float(path[0]), *_trend_and_fade(path[: max(8, round(2 * pace)) + 1], pace), reaches)

    @property
    def path(self) -> Vector:
        """For 1, 2 … periods ahead."""
        with np.errstate(over="ignore"):
            return self.level + self.trend * np.cumsum(np.minimum(self.fade ** np.arange(MOST_PERIODS), 1e100))


@dataclass(frozen=True, eq=False)
class _Smoothers:
    """The matrices have a row for each smoother."""

    paths: Matrix
    """The level now, and then the forecasts."""
    variances: Matrix
    """Of the forecasts."""
    weights: Vector
    misfit: float
    """The best one's recent mean squared error."""
    usual: float
    """The series' recent mean."""

    @classmethod
    def over(cls, values: Vector, pace: float) -> _Smoothers:
        alpha, share, beta, fade, handicap = np.array([(each, *rest) for each, rest in product(_ALPHAS, _TRENDS)]).T
        beta, fade = beta * alpha * pace**-0.35, fade ** (1 / pace)  # Shorter periods say less of the trend.
        times = np.flatnonzero(~np.isnan(values))
        known, ages = values[times], (times[-1] - times) / pace
        slope = _long_run_slope(times, known, ages, pace)
        first = slice(max(10, round(pace)))
        trend = np.where(beta > 0, np.polyfit(times[first], known[first], 1)[0], share * slope)
        level = _first_level(times, known, alpha, trend)

        kept, errors = np.where(beta > 0, fade, 1), []  # A share of the slope fades only in the future.
        for value in values.tolist():
            trend = kept * trend
            level = level + trend
            if not math.isnan(value):
                errors.append(error := value - level)
                level, trend = level + alpha * error, trend + beta * error

        recency = _MEMORY_OF_ERRORS ** ages[1:]
        sizes = np.abs(errors[1:]) + 1e-12 * (np.abs(known).mean() + 1e-100)
        misfits, usual_sizes = (recency @ each / recency.sum() for each in (sizes**2, sizes))
        # By the errors' sizes and not their squares, or one odd period would decide.
        scores = 2 * min(recency.sum(), _MOST_EVIDENCE) * np.log(usual_sizes) + handicap
        weights = np.exp((scores.min() - scores) / 2 * _TEMPER)
        ahead = np.arange(1, MOST_PERIODS + 1)
        rises = np.cumsum(fade[:, None] ** ahead, axis=1)
        paths = np.column_stack([level, level[:, None] + trend[:, None] * rises])
        # Each later error moves the forecast by α + β·rise. The slope is uncertain too.
        moves = (alpha[:, None] + beta[:, None] * rises) ** 2
        of_the_slope = (alpha[:, None] ** 2 + 12 / len(values) ** 2) * ahead**2 / min(len(known), 8 * pace)
        variances = misfits[:, None] * (1 + np.cumsum(moves, axis=1) - moves + of_the_slope)
        return cls(paths, variances, weights / weights.sum(), float(misfits.min()), recency @ known[1:] / recency.sum())

    def exponentiated(self) -> _Smoothers:
        """From logarithms back to the series' own units."""
        paths, usual = np.exp(np.minimum(self.paths, _LARGEST_EXPONENT)), float(np.exp(self.usual))
        return _Smoothers(paths, self.variances * paths[:, 1:] ** 2, self.weights, self.misfit * usual**2, usual)


def _long_run_slope(times: Indices, known: Vector, ages: Vector, pace: float) -> float:
    """Midway between a line's that leans to recent values and the median change in a year, which no jump can move."""
    line = np.polyfit(times, known, 1, w=np.maximum(_MEMORY_OF_THE_SLOPE ** (ages / 2), 1e-6))[0]
    lag = max(1, min(round(pace), len(known) // 2))
    return float(line + np.median((known[lag:] - known[:-lag]) / (times[lag:] - times[:-lag]))) / 2


def _first_level(times: Indices, known: Vector, alpha: Vector, trend: Vector) -> Vector:
    """Before the first period: the early values less the trend, smoothed backwards."""
    times, known = times[:_STARTING_PERIODS], known[:_STARTING_PERIODS]
    weights = (1 - 0.9 * alpha[:, None]) ** times
    return np.asarray(np.average(known - trend[:, None] * (times + 1), axis=1, weights=weights))


def _trend_and_fade(path: Vector, pace: float) -> tuple[float, float]:
    """The one trend and fade that come closest to the averaged path, so that the forecast can be worked out by hand."""
    rises = path[1:] - path[0]
    growth = max(0.0, float(rises[0] / path[0])) if path[0] > 0 else 0.0
    fades = np.append(np.linspace(1, 0.5, 101) ** (1 / pace), 1 + min(growth, 1) * np.linspace(0.1, 1, 10))
    shapes = np.cumsum(fades[:, None] ** np.arange(len(rises)), axis=1)
    trends = shapes @ rises / np.vecdot(shapes, shapes)
    best = int(np.square(shapes * trends[:, None] - rises).sum(axis=1).argmin())
    return float(trends[best]), float(fades[best])
