"""How single rows lie about their predictions, where that is not evenly and normally.

The errors of rows that were left out are divided by their usual size at their own level of prediction. The quantiles of
what is left, times the size at a new row's level, give its interval. This is normalised conformal prediction.

Sizes and quantiles are taken in windows of rows with similar predictions. A window never separates rows whose
predictions are tied, or differ by less than their sampling error, since the order of such rows follows their residuals.
"""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
lazy from scipy.special import bdtrc, chdtrc, stdtrit

from ..arrays import Indices, Mask, Matrix, Vector

_MOST_BINS = 20
_ROWS_FOR_A_SIZE, _ROWS_FOR_QUANTILES = 40, 100
_MIN_WINDOW_ROWS = 200
"""Each 2.5% tail then has five rows. With fewer, the coverage at one level varies too much between tables."""
_TIE_TOLERANCE = 2
"""Predictions within this many standard errors of each other count as tied."""
_MAX_BOUND_SHIFT = 0.5
"""The fraction of an interval's width by which a bound may move to include a point mass."""
_MIN_COVERAGE = 0.9
"""Where the classical interval covers less than this at some level, beyond chance, it is not used."""
_FEWEST_TESTED = 15
"""Fewer rows cannot show that their errors are uneven."""
_FEWEST_RANKED = 39
"""With fewer, even the least and the greatest do not span 95%, and their shape is not tested."""
_FEWEST_FOR_A_BIAS = 100
_PERCENT = re.compile("%|％|pct|percent|百分", re.IGNORECASE)
_SHARE = re.compile("share|proportion|fraction|prob|rate|ratio|率|比|份额", re.IGNORECASE)
_NATURAL_LIMITS = (0, 1, 100)
_ROWS_A_FEATURE, _LEAST_SIZE, _LEAST_CONTRAST = 20, 0.2, 1.6
"""The second is a share of the mean size, and the third a ratio of sizes."""
_TAIL, _ONE_TAIL = 0.025, 0.045
_NORMAL_REACH = 1.96
_CHANCE = 0.001
_UNEVEN, _SKEWED, _TAILED, _BIASED = 1.3, 0.35, 0.7, 0.3
"""A ratio of sizes, a skewness, an excess kurtosis and a share of the deviation. Less leaves the textbook right."""
_AT_A_BOUND = 0.01
"""The share of the rows that sit on the greatest or least value, if it is a limit such as 100%."""


@dataclass(frozen=True, eq=False)
class Profile:
    """A broken line through a few points, and level beyond them."""

    levels: Vector
    values: Vector

    def at(self, levels: Vector) -> Vector:
        return np.interp(levels, self.levels, self.values)


@dataclass(frozen=True, eq=False)
class RankedLevels:
    """The predictions of the calibration rows, in ascending order."""

    values: Vector
    standard_errors: Vector

    def select_rows(self, indices: Indices) -> RankedLevels:
        """Return the levels at the ascending `indices`."""
        return RankedLevels(self.values[indices], self.standard_errors[indices])

    def find_windows(self, bin_count: int, min_row_count: int = 0) -> list[slice]:
        """Return up to `bin_count` overlapping windows of rows, in ascending order of their mean level.

        Each is an equal-count bin, widened to `min_row_count` rows and then to every row that is tied with an end.
        """
        row_count, windows = len(self.values), {}
        for start, stop in pairwise(np.linspace(0, row_count, bin_count + 1).round().astype(int).tolist()):
            length = min(row_count, max(stop - start, min_row_count))
            start = min(max(0, (start + stop - length) // 2), row_count - length)
            tolerance = _TIE_TOLERANCE * np.median(self.standard_errors[start : start + length])
            window = slice(
                self.values.searchsorted(self.values[start] - tolerance, "left"),
                self.values.searchsorted(self.values[start + length - 1] + tolerance, "right"),
            )
            windows[self.values[window].mean()] = window
        return [windows[level] for level in sorted(windows)]


@dataclass(frozen=True, eq=False)
class Support:
    """The target's distinct values, in ascending order."""

    values: Vector
    is_point_mass: Mask
    """Whether many rows have that value, as with small counts or ratings."""

    @classmethod
    def from_values(cls, y: Vector) -> Support:
        values, counts = np.unique(y, return_counts=True)
        return cls(values, counts >= _compute_point_mass_threshold(len(y)))

    def widen_bounds(self, bounds: Matrix) -> Matrix:
        """Return the lower and upper `bounds`, each moved outwards to its nearest value if that is a point mass.

        This is a continuity correction: an upper bound of 0.98 would exclude every count of 1.
        """
        indices = ((self.values[:-1] + self.values[1:]) / 2).searchsorted(bounds)
        nearest = self.values[indices]
        shifts = (nearest - bounds) * [[-1], [1]]
        is_close = (shifts > 0) & (shifts <= _MAX_BOUND_SHIFT * (bounds[1] - bounds[0]))
        return np.where(is_close & self.is_point_mass[indices], nearest, bounds)


@dataclass(frozen=True, eq=False)
class Scatter:
    size: Profile
    low: Profile
    high: Profile
    """These two are in sizes."""
    possible: tuple[float, float]
    on_the_limits: tuple[Profile, Profile]
    """The share of the rows that sit on the least possible value, and on the greatest."""
    support: Support

    @classmethod
    def of(
        cls,
        levels: RankedLevels,
        y: Vector,
        unseen: Vector,
        deviations: Vector,
        possible: tuple[float, float],
        count: int,
    ) -> Scatter:
        """Calibrate on the errors of `unseen`, the out-of-fold predictions of `y`.

        `deviations` are what is known beforehand of each error's size, as from its weight. The rows tell as much as
        `count` independent ones, which is fewer than they are if they come in groups.
        """
        errors = (y - unseen.clip(*possible)) / deviations
        size = _estimate_sizes(levels, errors, count)
        scaled = errors / size.at(levels.values)
        bin_count = max(1, min(_MOST_BINS, count // _ROWS_FOR_QUANTILES))
        windows = levels.find_windows(bin_count, _MIN_WINDOW_ROWS * len(y) // count)
        # The sizes were learned from these very errors, and so fit them better than they will fit new ones.
        t = float(stdtrit(max(1, count // 2), 0.975))
        if len(errors) < _FEWEST_RANKED:
            reach = t * math.sqrt(np.mean(scaled**2))
            lows, highs = np.array([[-reach], [reach]])
        else:
            # No row lies beyond a limit that the interval reaches, so the other end may leave out more.
            above, below = (
                np.where(_average_windows(y == limit, windows) > _TAIL, _ONE_TAIL, _TAIL) for limit in possible
            )
            parts = zip(windows, below, above, strict=True)
            ends = [np.quantile(scaled[window], [low, 1 - high], method="weibull") for window, low, high in parts]
            lows, highs = np.array(ends).T * (t / _NORMAL_REACH)
        middles, narrow_windows = _average_windows(levels.values, windows), _find_size_windows(levels, count)
        on_the_least, on_the_greatest = (
            Profile(size.levels[1:-1], _average_windows(y == limit, narrow_windows)) for limit in possible
        )
        low, high = Profile(middles, np.minimum(lows, 0)), Profile(middles, np.maximum(highs, 0))
        return cls(size, low, high, possible, (on_the_least, on_the_greatest), Support.from_values(y))

    def ends(self, levels: Vector, deviations: Vector | float, further_variances: Vector, widening: float) -> Matrix:
        """The lower, and then the upper. They reach a limit that many rows of this level sit on."""
        sizes = widening * np.sqrt((self.size.at(levels) * deviations) ** 2 + further_variances)
        least, most = limits = self._limits_at(levels)
        ends = levels.clip(least, most) + np.array([self.low.at(levels), self.high.at(levels)]) * sizes
        for end, limit, share in zip(ends, limits, self.on_the_limits, strict=True):
            np.copyto(end, limit, where=(share.at(levels) > _TAIL) & np.isfinite(limit))
        return self.support.widen_bounds(ends.clip(least, most))

    def _limits_at(self, levels: Vector) -> tuple[Vector, Vector]:
        """A limit that was only seen in the rows says nothing of a level beyond it that no row had."""
        least, most = self.possible
        is_below, is_above = levels < min(least, self.size.levels[0]), levels > max(most, self.size.levels[-1])
        return (
            np.where(is_below & (least not in _NATURAL_LIMITS), -math.inf, least),
            np.where(is_above & (most not in _NATURAL_LIMITS), math.inf, most),
        )


def are_even_and_normal(errors: Vector) -> bool:
    """Unless they differ from that beyond chance, and by enough to matter. They are in the order of their levels."""
    count = len(errors)
    if count < _FEWEST_TESTED or not 0 < errors.std() < math.inf:
        return True
    errors = errors / errors.std()
    parts = np.array_split(errors, 3 if count < _FEWEST_FOR_A_BIAS else 5)
    rows, means = np.array([(len(part), part.mean()) for part in parts]).T
    variances = np.array([max(np.mean(part**2), 1e-12) for part in parts])
    bartlett = count * math.log(rows @ variances / count) - rows @ np.log(variances)
    is_uneven = variances.max() > _UNEVEN**2 * variances.min()
    if is_uneven and chdtrc(len(parts) - 1, bartlett / (1 + len(parts) / count)) < _CHANCE:
        return False
    if count >= _FEWEST_FOR_A_BIAS and chdtrc(len(parts), rows @ means**2) < _CHANCE and max(abs(means)) > _BIASED:
        return False
    # The moments of a target with few distinct values can look normal while a point mass lies just outside.
    outside = np.array([np.count_nonzero(np.abs(part) > _NORMAL_REACH) for part in parts])
    is_beyond_chance = bdtrc(outside - 1, rows.astype(int), 2 * _TAIL) < _CHANCE / len(parts)
    if np.any(is_beyond_chance & (outside > (1 - _MIN_COVERAGE) * rows)):
        return False
    centred = errors - errors.mean()
    is_skewed = abs(np.mean(centred**3)) > max(_SKEWED, 3.5 * math.sqrt(6 / count))
    is_tailed = abs(np.mean(centred**4) - 3) > max(_TAILED, 5.5 * math.sqrt(24 / count))
    return count < _FEWEST_RANKED or not (is_skewed or is_tailed)


@dataclass(frozen=True, eq=False)
class Spread:
    """How the errors' size depends on the features, beyond what the level says: an old machine may scatter more."""

    slopes: Vector
    most: float

    @classmethod
    def of(cls, z: Matrix, levels: RankedLevels, errors: Vector) -> Spread | None:
        """By regressing their sizes on the standardised features, as Glejser's test does. None unless it matters."""
        count = len(errors)
        if count < max(_FEWEST_FOR_A_BIAS, _ROWS_A_FEATURE * z.shape[1]):
            return None
        sizes = np.minimum(np.abs(errors) / _estimate_sizes(levels, errors, count).at(levels.values), 5)
        slopes = np.linalg.lstsq(z, sizes)[0]
        fitted = z @ slopes
        low, high = np.quantile(fitted, [0.05, 0.95])
        is_beyond_chance = chdtrc(z.shape[1], count * fitted.var() / (sizes.var() or 1)) < _CHANCE / 10
        return cls(slopes, float(fitted.max())) if is_beyond_chance and high > _LEAST_CONTRAST * low else None

    def at(self, z: Matrix) -> Vector:
        return np.asarray(np.clip(z @ self.slopes, _LEAST_SIZE, self.most))


def possible_range(actual: Vector, title: str) -> tuple[float, float]:
    """The values that the target can take: never past 0 if it has not been, nor past a limit that many rows sit on."""
    least, most = float(actual.min()), float(actual.max())
    many = _compute_point_mass_threshold(len(actual))
    low = least if np.count_nonzero(actual == least) >= many else 0.0 if least >= 0 else -math.inf
    high = most if np.count_nonzero(actual == most) >= many else 0.0 if most <= 0 else math.inf
    if least >= 0 and 0.9 < most <= 1 and _SHARE.search(title):
        high = 1.0
    elif least >= 0 and 1 < most <= 100 and _PERCENT.search(title):
        high = min(high, 100.0)
    return low, high


def _compute_point_mass_threshold(row_count: int) -> float:
    """Return how many of `row_count` rows must share a value for it to count as a point mass."""
    return max(3, _AT_A_BOUND * row_count)


def bin_means(values: Vector | Mask, bins: int) -> Vector:
    return np.array([part.mean() for part in np.array_split(values, bins)])


def _average_windows(values: Vector | Mask, windows: list[slice]) -> Vector:
    return np.array([values[window].mean() for window in windows])


def _find_size_windows(levels: RankedLevels, count: int) -> list[slice]:
    """Return the windows for the errors' scale, which needs fewer of the `count` independent rows than a quantile."""
    return levels.find_windows(min(len(levels.values), max(3, min(_MOST_BINS, count // _ROWS_FOR_A_SIZE))))


def _estimate_sizes(levels: RankedLevels, errors: Vector, count: int) -> Profile:
    """Return the mean absolute error in each window, extrapolated linearly to the lowest and the highest level."""
    windows = _find_size_windows(levels, count)
    middles, sizes = _average_windows(levels.values, windows), _average_windows(np.abs(errors), windows)
    sizes = np.maximum(sizes, max(1e-3 * sizes.mean(), 1e-300))

    def extrapolate_size(end: int, inner: int) -> float:
        run = middles[end] - middles[inner]
        rise = (sizes[end] - sizes[inner]) * (levels.values[end] - middles[end]) / run if run else 0.0
        return float(sizes[end] + max(rise, -sizes[end] / 4))

    inner = min(max(1, len(windows) // 4), len(windows) - 1)
    return Profile(
        np.array([levels.values[0], *middles, levels.values[-1]]),
        np.array([extrapolate_size(0, inner), *sizes, extrapolate_size(-1, -1 - inner)]),
    )
