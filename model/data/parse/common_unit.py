"""Choosing one unit for a column whose cells have several, and the factor that brings each of them to it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...arrays import Vector
from . import units

NO_UNIT = ""
"""The unit of a bare number."""
_MORE_THAN_SLIPS = 1 / 4
"""Of the number of cells in the commonest unit."""
_JUST_OUTSIDE = 10
"""A converted value may lie this many times beyond the column's others."""
_UNMISTAKABLE_DECADES = 2
"""Units that are more powers of ten apart cannot both fit a column's range."""


@dataclass(frozen=True)
class CommonUnit:
    unit: str
    factors: Mapping[str, float]
    """For each unit that can be converted, `NO_UNIT` among them."""
    clashing: tuple[str, ...]
    is_abbreviated: bool

    @property
    def converted(self) -> tuple[str, ...]:
        return tuple(unit for unit, factor in self.factors.items() if unit and factor != 1)


def common_unit(by_unit: Mapping[str, Vector], header_unit: str, release: int | None) -> CommonUnit:
    """From the column's values as they are written, under each one's unit. `release` is as in `ValueFormat`."""
    common = _choose_unit(by_unit, header_unit, as_release_2=release == 2)
    has_bare_zeros = len(by_unit) > 1 and NO_UNIT in by_unit and not by_unit[NO_UNIT].any()
    if release or not has_bare_zeros or len(common.factors) == len(by_unit):
        return common
    # Zero is zero in every unit, so it must not decide which unit the column has.
    with_units = {unit: values for unit, values in by_unit.items() if unit != NO_UNIT and units.is_unit(unit)}
    return _choose_unit(with_units, header_unit, as_release_2=False) if with_units else common


def _choose_unit(by_unit: Mapping[str, Vector], header_unit: str, as_release_2: bool) -> CommonUnit:
    main = _main_unit(by_unit, header_unit)
    conversion = units.listed_conversion if as_release_2 else units.conversion
    # Beside both 2.5K and 1.2M, 900 is plainly nine hundred.
    has_two_multiples = len({units.measure(unit)[1] for unit in by_unit if units.is_plain_amount(unit)} - {1}) > 1
    factors, clashing = {}, []
    for unit, values in by_unit.items():
        factor = 1.0 if unit == main else conversion(unit or header_unit, main or header_unit)
        if factor is None and not unit and len(by_unit) == 2:
            factor = 1.0  # Beside 89㎡ alone, 132 is in ㎡ too.
        if factor and factor != 1 and not as_release_2:
            factor = _plausible(factor, values, unit, by_unit[main], main)
        is_a_guess = unit != main and NO_UNIT in (unit, main) and not (header_unit or has_two_multiples)
        if factor and not (is_a_guess and _is_nearer_unconverted(values, by_unit[main], factor)):
            factors[unit] = factor
        elif len(values) > _MORE_THAN_SLIPS * len(by_unit[main]) and units.is_unit(unit) and units.is_unit(main):
            clashing.append(unit)
    is_abbreviated = not header_unit and _only_shortens(main, {units.measure(unit)[1] for unit in factors})
    return CommonUnit(main, factors, tuple(clashing), is_abbreviated)


def _plausible(factor: float, some: Vector, unit: str, most: Vector, main: str) -> float | None:
    """The factor from `unit` to `main`, unless the values show that another is meant, or that none is."""
    if as_written := units.metric_conversion(unit, main):  # ML is most often millilitres, but may be megalitres.
        return min(factor, as_written, key=lambda each: decades_apart(some * each, most))
    if main == "%" and not unit and np.abs(some).max() > 1 and np.abs(most).max() <= 100:
        return None  # Among 10% and 20%, 0.3 is 30%, but 2 is not 200%.
    return factor


def _main_unit(by_unit: Mapping[str, Vector], header_unit: str) -> str:
    """The commonest unit. Where bare numbers are commonest but many cells read like 89㎡, it is ㎡ all the same."""
    commonest = max(by_unit, key=lambda unit: len(by_unit[unit]), default="")
    if commonest or header_unit or len(by_unit) != 2:
        return commonest
    [named] = filter(None, by_unit)
    is_a_measure = units.is_unit(named) and units.conversion(named, NO_UNIT) is None
    return named if is_a_measure and len(by_unit[named]) > _MORE_THAN_SLIPS * len(by_unit[NO_UNIT]) else NO_UNIT


def decades_apart(some: Vector, others: Vector) -> float:
    """By how many powers of ten their usual sizes differ."""
    size, usual = np.median(np.abs(some)), np.median(np.abs(others))
    return float(abs(np.log10(size / usual))) if size and usual else 0.0


def _is_nearer_unconverted(some: Vector, most: Vector, factor: float) -> bool:
    """Whether these values are more like the column's others as they stand than after conversion.

    万 is ten thousand. Beside 1.2万, 8000 is eight thousand. Beside 335万, 340 may well mean 340万, so it is not read.
    """
    size = np.median(np.abs(some))
    is_in_range = np.abs(most).min() / _JUST_OUTSIDE < size * factor < np.abs(most).max() * _JUST_OUTSIDE
    if is_in_range and abs(np.log10(factor)) > _UNMISTAKABLE_DECADES:
        return False
    return decades_apart(some, most) < decades_apart(some * factor, most)


def _only_shortens(unit: str, sizes: set[float]) -> bool:
    """Whether a bare number would be in ones, as among 900, 2.5K and 1.2M. Among 万 and 亿, 340 may well be in 万."""
    return units.is_plain_amount(unit) and len(sizes) > 1 and min(sizes) >= 1 and (1 in sizes or unit.isascii())
