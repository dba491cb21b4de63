"""Several units, such as stores, with one value each in every period, of which some are missing.

A mean over whichever units have a row would jump when a large or a small one is missing. So each missing value is
imputed from the other units in its period, and every period is averaged over the same units.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Indices, Mask, Matrix, Vector

_DECAY = 0.7
"""The weight that a unit's earlier rows keep with each later one, because units' relative sizes drift."""
_MIN_PERIODS_TO_CLOSE = 4
_MAX_UNEXPLAINED_FRACTION = 0.5
"""Of the variance within periods. Units that explain less are interchangeable, like replicates."""


@dataclass(frozen=True, eq=False)
class Panel:
    """The matrices have a row for each period that has any value, and a column for each unit."""

    periods: Indices
    is_observed: Mask
    values: Matrix
    """Observed or imputed."""
    season_count: int

    @classmethod
    def from_observations(cls, periods: Indices, observed: Matrix, season_count: int) -> Panel | None:
        """Impute the NaN in `observed`. Return None if there are none, or if the units do not differ in level."""
        is_observed = ~np.isnan(observed)
        if is_observed.all():
            return None
        modes = (False, True) if np.nanmin(observed) >= 0 else (False,)
        errors = {mode: np.nanmean(np.square(_predict_cells(observed, mode) - observed)) for mode in modes}
        is_multiplicative = min(errors, key=errors.__getitem__)
        if not errors[is_multiplicative] < _MAX_UNEXPLAINED_FRACTION * np.nanvar(observed, axis=1).mean():
            return None
        values = np.where(is_observed, observed, _predict_cells(observed, is_multiplicative))
        # The periods before a unit's first row are imputed in reverse order.
        values = np.where(np.isnan(values), _predict_cells(values[::-1], is_multiplicative)[::-1], values)
        return cls(periods, is_observed, values, season_count)

    @cached_property
    def is_active(self) -> Mask:
        """For each unit. It has closed once it is absent for a full cycle, and for longer than ever before."""
        last_seen = np.maximum.accumulate(np.where(self.is_observed, self.periods[:, None], -np.inf), axis=0)
        absences = self.periods[:, None] - last_seen
        longest_earlier = np.where(self.is_observed[1:] & np.isfinite(absences[:-1]), absences[:-1], 0).max(axis=0)
        return np.asarray(absences[-1] < np.maximum(max(self.season_count, _MIN_PERIODS_TO_CLOSE), longest_earlier + 1))

    @property
    def means(self) -> Vector:
        """Each period's mean over the active units."""
        return np.asarray(np.nanmean(self.values[:, self.is_active], axis=1))

    @property
    def variance(self) -> float:
        """The variance of an active unit about its period's mean."""
        return float(np.nanvar(self.values[:, self.is_active], axis=1).mean())


def _predict_cells(observed: Matrix, is_multiplicative: bool) -> Matrix:
    """Return each cell as predicted from its period's level and its unit's earlier rows, or NaN if it has none.

    A unit's effect is its ratio to the level, or its difference from it, over exponentially weighted earlier rows.
    A period's level comes from the units that have both a value and an effect.
    """
    predicted = np.full(observed.shape, np.nan)
    value_sums, level_sums, weight_sums = np.zeros((3, observed.shape[1]))
    level = 0.0
    for period_index, values in enumerate(observed):
        is_present = ~np.isnan(values)
        numerators, denominators = (
            (value_sums, level_sums) if is_multiplicative else (value_sums - level_sums, weight_sums)
        )
        effects = numerators / np.where(denominators > 0, denominators, np.nan)
        is_matched = is_present & ~np.isnan(effects)
        if is_multiplicative and effects[is_matched].sum() > 0:
            level = values[is_matched].sum() / effects[is_matched].sum()
        elif not is_multiplicative and is_matched.any():
            level = (values - effects)[is_matched].mean()
        elif not level and is_present.any():
            level = values[is_present].mean()
        predicted[period_index] = level * effects if is_multiplicative else level + effects
        value_sums[is_present] = _DECAY * value_sums[is_present] + values[is_present]
        level_sums[is_present] = _DECAY * level_sums[is_present] + level
        weight_sums[is_present] = _DECAY * weight_sums[is_present] + 1
    return predicted
