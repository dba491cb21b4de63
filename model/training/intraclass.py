"""One-way analysis of variance: how strongly values are correlated within groups."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Indices, Vector

_WINSORIZATION_LIMIT = 4
"""In standard deviations. Values are clipped to it, so that two outliers make no groups."""
_MIN_VARIANCE = 1e-12
_MIN_NEIGHBOUR_VARIANCE_FRACTION = 0.5
"""Of the variance between groups. Neighbouring labels show all of it, and neighbouring points on a curve none."""


@dataclass(frozen=True)
class IntraclassCorrelation:
    correlation: float = 0.0
    z_score: float = 0.0
    """Of the F test that all groups have one mean."""
    neighbour_z_score: float = 0.0
    """Of the same test on the differences between consecutive groups, which a smooth curve does not pass."""
    is_rough: bool = False
    """Whether consecutive groups differ about as much as any two."""


def compute_intraclass_correlation(codes: Indices, values: Vector) -> IntraclassCorrelation:
    """Return the correlation of `values` within the groups of `codes`. Groups of one row are ignored."""
    is_repeated = np.bincount(codes)[codes] > 1
    codes, values = np.unique(codes[is_repeated], return_inverse=True)[1], values[is_repeated]
    sizes = np.bincount(codes)
    if len(sizes) < 2 or not 0 < (deviation := float(values.std())) < math.inf:
        return IntraclassCorrelation()
    values = np.clip((values - values.mean()) / deviation, -_WINSORIZATION_LIMIT, _WINSORIZATION_LIMIT)
    means = np.bincount(codes, values) / sizes
    between_degrees, within_degrees = len(sizes) - 1, len(codes) - len(sizes)
    between = float(sizes @ (means - values.mean()) ** 2) / between_degrees
    within = max(float(np.sum((values - means[codes]) ** 2)) / within_degrees, _MIN_VARIANCE)
    typical_size = (len(codes) - float(sizes @ sizes) / len(codes)) / between_degrees
    group_variance = max(0.0, (between - within) / typical_size)

    weights = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
    between_neighbours = float(np.mean(weights * np.diff(means) ** 2))
    neighbour_variance = (between_neighbours - within) / (2 * float(weights.mean()))
    return IntraclassCorrelation(
        correlation=group_variance / (group_variance + within),
        z_score=_convert_f_to_z(between / within, between_degrees, within_degrees),
        # Consecutive differences have a correlation of −1/2, which costs a third of the degrees of freedom.
        neighbour_z_score=_convert_f_to_z(between_neighbours / within, between_degrees * 2 / 3, within_degrees),
        is_rough=neighbour_variance > _MIN_NEIGHBOUR_VARIANCE_FRACTION * group_variance,
    )


def _convert_f_to_z(statistic: float, numerator_degrees: float, denominator_degrees: float) -> float:
    """Return the normal quantile of an F statistic, by Paulson's approximation: its cube root is nearly normal."""
    root, first, second = math.cbrt(statistic), 2 / (9 * numerator_degrees), 2 / (9 * denominator_degrees)
    return ((1 - second) * root - (1 - first)) / math.sqrt(first + second * root**2)
