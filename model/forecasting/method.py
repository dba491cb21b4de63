"""The forecast of a row of numbers, one a period, and a trial of it on their own last periods."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Indices, Matrix, Vector
from .seasons import Seasons
from .smoothing import MOST_PERIODS, Trend

FEWEST_PERIODS = 3
_FEWEST_TRIED = 4
"""The periods that a trial must have to learn from."""
_ASTRAY = 2
"""In widths of the interval."""


@dataclass(frozen=True, eq=False)
class Parts:
    """What a forecast is made of."""

    seasons: Seasons
    trend: Trend
    next_season: int
    is_never_negative: bool

    @classmethod
    def of(cls, values: Vector, seasons: int, pace: float, parameters: float = 0.0) -> Parts:
        """A cycle has so many `seasons`, counted from the first value. Gaps are NaN, and not at the ends."""
        each, lowest = np.arange(len(values)) % seasons, float(np.nanmin(values))
        found = Seasons.of(values, each, seasons, may_be_factors=lowest > 0)
        trend = Trend.of(found.removed(values, each), pace, parameters + found.parameters)
        return cls(found, trend, len(values) % seasons, lowest >= 0)

    def seasons_of(self, ahead: Indices) -> Indices:
        return (self.next_season + ahead - 1) % len(self.seasons.effects)

    def at(self, ahead: Indices | Vector) -> Matrix:
        """The forecasts for so many periods ahead, from 1; then their intervals' lower ends, and their upper ends."""
        whole = np.arange(MOST_PERIODS + 1)
        path = np.interp(ahead, whole, np.append(self.trend.level, self.trend.path))
        reaches = np.interp(ahead, whole[1:], self.trend.reaches)
        seasons = self.seasons_of(np.ceil(ahead).astype(np.intp))
        lean = np.zeros(len(ahead))
        if self.is_never_negative and self.seasons.are_factors:  # It is even about the root, as it can rise further.
            path = np.maximum(path, 0)
            lean = reaches * np.minimum(reaches / np.maximum(4 * path, 1e-300), 0.5)
        lows = path - reaches + np.where(reaches < 2 * path, lean, 0)
        found = self.seasons.applied(np.array([path, lows, path + reaches + lean]), seasons)
        if self.is_never_negative:
            found[2] += np.maximum(-found[0], 0)
        return np.maximum(found, 0) if self.is_never_negative else found


@dataclass(frozen=True)
class Trial:
    """The last periods, forecast from those before them."""

    periods: int
    error: float
    """The mean size of the errors."""
    naive_error: float
    """That of repeating the last cycle or, if `is_seasonal` is false, the last value."""
    is_seasonal: bool

    @classmethod
    def of(cls, values: Vector, seasons: int, pace: float, periods: int) -> Trial | None:
        known = np.flatnonzero(~np.isnan(values))
        earlier = known[known < len(values) - min(periods, MOST_PERIODS, max(1, len(values) // 3))]
        if len(earlier) < _FEWEST_TRIED or len(values) - earlier[-1] > MOST_PERIODS:
            return None
        past, later = values[: earlier[-1] + 1], known[len(earlier) :]
        forecast = Parts.of(past, seasons, pace).at(later - earlier[-1])[0]
        lag = seasons if len(past) >= seasons else 1
        naive = np.interp(len(past) - lag + (later - len(past)) % lag, earlier, past[earlier])
        error, naive_error = (float(np.abs(each - values[later]).mean()) for each in (forecast, naive))
        return cls(len(later), error, naive_error, lag > 1)


def is_last_astray(values: Vector, seasons: int, pace: float) -> bool:
    """Whether the last value is far outside what the earlier ones foretold, as a slip of the finger would be."""
    known = np.flatnonzero(~np.isnan(values))
    if len(known) <= _FEWEST_TRIED or known[-1] - known[-2] > MOST_PERIODS:
        return False
    expected, low, high = Parts.of(values[: known[-2] + 1], seasons, pace).at(known[-1:] - known[-2])[:, 0]
    return bool(abs(values[-1] - expected) > max(_ASTRAY * (high - low), 0.1 * np.ptp(values[known[:-1]])))
