"""How finely a column was written down, as its values show."""

import numpy as np

from ..arrays import EPSILON, Vector, spread_over

_FEWEST_DIGITS = 6
"""A column with fewer digits, and fewer decimals, is taken as measured. Programs round to this many or more."""
_MOST_DIGITS = 15
"""With more, a column is as fine as a float."""
_SINGLE = float(np.finfo(np.float32).eps)
_SINGLE_WHOLE_NUMBERS = 2**24
"""Single precision holds every whole number up to this."""
_SAMPLE = 200


def rounding_errors(values: Vector) -> Vector:
    """The most by which each value may have been moved when it was saved: half a unit of its last place."""
    errors = np.zeros(len(values))
    present = np.flatnonzero(np.isfinite(values) & (values != 0))
    if not len(present):
        return errors
    sizes = np.abs(values[present])
    sample = sizes[spread_over(len(sizes), _SAMPLE)]
    counts = np.array([_significant_digits(size) for size in sample.tolist()])
    digits, decimals = counts.max(), (counts - 1 - _exponents(sample)).max()
    # It was rounded either to so many digits or to so many decimals. The other count then gives too fine a place.
    last_place = 10.0 ** np.maximum(_exponents(sizes) + 1 - digits, -decimals)
    if max(digits, decimals) >= _FEWEST_DIGITS and digits <= _MOST_DIGITS:
        errors[present] = last_place / 2
    is_exact_in_single = decimals <= 0 and sizes.max() <= _SINGLE_WHOLE_NUMBERS
    if not is_exact_in_single and _could_be_single(sample, 10.0 ** (_exponents(sample) + 1 - counts)):
        errors[present] += _SINGLE * sizes  # Twice its rounding, for the arithmetic that made it.
    return errors


def _exponents(sizes: Vector) -> Vector:
    return np.floor(np.log10(sizes))


def _significant_digits(size: float) -> int:
    """A change of unit on reading, as from 12.3% to 0.123, may have moved the last bits."""
    for digits in range(1, _MOST_DIGITS + 1):
        if abs(float(f"{size:.{digits}g}") - size) <= 2 * EPSILON * size:
            return digits
    return _MOST_DIGITS + 1


def _could_be_single(sizes: Vector, last_places: Vector) -> bool:
    """Whether each is a single-precision float, to the digits that it has."""
    with np.errstate(over="ignore"):
        return bool(np.all(np.abs(sizes.astype(np.float32) - sizes) <= last_places / 2 + 2 * EPSILON * sizes))
