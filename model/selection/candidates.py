"""What the search chooses from: each column as it is, curved, bent, stepped or as categories."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from ..arrays import Indices, Matrix, Vector
from ..data.columns import ParsedTable
from ..data.field import Field
from ..data.table import Kind
from ..data.terms.expression import Date, Node, call, substituted
from ..data.terms.learned import Evaluation, Sources, Variable
from ..data.terms.suggestions import bend, round_dates, round_numbers
from ..progress import Progress, unwatched

MOST_LEVELS = 200
"""Each category is a parameter, and the search's time grows with their square."""
MOST_PRODUCT_FEATURES = 12
"""Enough for a slope in each month."""
MOST_NUMBERED_LEVELS = 31
"""Whole numbers with no more different values than this may stand for categories."""
_FEWEST_ROWS = 8
"""For a parameter of their own: on each side of a knot, or in a category."""
_KNOTS_A_COLUMN, _ROWS_A_KNOT, _MOST_KNOTS = 12, 15, 400
"""Knots that lie closer fit alike, and each costs three factors' time."""
_SEASONS = {"month": 365, "weekday": 7}
"""With the days in their cycle."""
_FEWEST_CYCLES = 1.5
"""Until a season comes round again, it cannot be told from a trend."""
_SMALLEST = 1e-25
"""Beyond this, and its inverse, the products of powers cannot be squared."""

# Surcharges. Among curves that fit alike they choose the more familiar, and the square and the logarithm pay none.
_ROOT, _SHIFTED_LOGARITHM, _INVERSE, _CUBE = 0.5, 1, 2, 6
_SEASON, _NUMBERS_AS_CATEGORIES = 2, 8
_KNOT_IN_TIME = 20
"""A series wanders, so some date always seems to be a turning point."""


class Shape(IntEnum):
    """From the simplest to the least."""

    PLAIN = 0
    CATEGORIES = 1
    CURVE = 2
    BEND = 3
    STEP = 4


@dataclass(frozen=True, eq=False)
class Factor:
    """A function of one column."""

    expression: Node
    column: int
    shape: Shape
    values: Matrix
    """A row for each feature, and a column for each row of the table. Categories have a row each."""
    base: Factor | None = None
    """The next lower power, without which a power fits badly."""
    surcharge: float = 0.0
    """For being unusual, or unsafe beyond the data."""
    knot: float | None = None
    """Where it bends or steps."""

    @property
    def is_simple(self) -> bool:
        return self.shape <= Shape.CATEGORIES

    @property
    def features(self) -> Matrix:
        """The values without the first category, which the intercept stands for."""
        return self.values[1:] if self.shape is Shape.CATEGORIES else self.values

    @cached_property
    def can_multiply(self) -> bool:
        """Categories can if they are few, and each has rows enough for a slope of its own."""
        if self.shape is Shape.CATEGORIES:
            return len(self.values) <= MOST_PRODUCT_FEATURES and int(self.values.sum(axis=1).min()) >= _FEWEST_ROWS
        return self.base is None


type Candidate = tuple[Factor, ...]
"""A term: one factor, or the product of two."""


def expression_of(candidate: Candidate) -> Node:
    if len(candidate) == 1:
        return candidate[0].expression
    ordered = sorted(candidate, key=lambda factor: (factor.shape is not Shape.CATEGORIES, factor.column))
    return call("*", *(factor.expression for factor in ordered))


def simplest_factors(factors: Sequence[Factor]) -> dict[int, Factor]:
    """Each column as it is, by its position."""
    return {factor.column: factor for factor in reversed(factors) if factor.is_simple}


def with_lower_terms(term: Candidate) -> list[Candidate]:
    """A product comes with its factors, and a power with the lower powers. They are dropped later if they can be."""
    lower = [each for factor in term for each in (factor.base and factor.base.base, factor.base, factor) if each]
    return list(dict.fromkeys([*((factor,) for factor in lower), term]))


def factors_of(
    parsed: ParsedTable, fields: Sequence[Field], rows: Indices, progress: Progress = unwatched
) -> list[Factor]:
    """Every factor of these columns on these rows. Only the columns' own values are looked at, never the target's."""
    numeric = sum(field.contents.kind is not Kind.CATEGORY for field in fields)
    knots = min(_KNOTS_A_COLUMN, len(rows) // _ROWS_A_KNOT, _MOST_KNOTS // max(1, numeric))
    factors: list[Factor] = []
    for field in fields:
        progress(0)
        column = _Column(parsed, field, rows)
        if field.contents.kind is Kind.CATEGORY:
            factors += column.categories(column.expression, column.values)
        elif np.abs(column.values).max() < 1 / _SMALLEST and np.ptp(column.values) > _SMALLEST:
            factors += column.of_dates(knots) if field.contents.kind is Kind.DATE else column.of_numbers(knots)
    return factors


def categories_of(parsed: ParsedTable, field: Field, rows: Indices) -> list[Factor]:
    """The column's values as categories, even if they are numbers. There is no such factor if they are too many."""
    column = _Column(parsed, field, rows)
    is_numeric = field.contents.kind is not Kind.CATEGORY
    return list(
        column.categories(call("category", column.expression) if is_numeric else column.expression, column.values)
    )


class _Column:
    """Makes one column's factors, with its gaps filled."""

    def __init__(self, parsed: ParsedTable, field: Field, rows: Indices) -> None:
        self._field = field
        self._reference = parsed.reference(field)
        self.expression: Node = self._reference
        self.values = field.contents.values[rows]
        gaps = np.isnan(self.values)
        if parsed.gaps_in(field) > len(field.contents.bad):
            self.expression = call("fill", self._reference)
        if gaps.any():
            is_number = field.contents.kind is not Kind.CATEGORY and not gaps.all()
            self.values[gaps] = np.median(self.values[~gaps]) if is_number else -1
        self._variable = Variable(field.label, "")
        self._evaluation = Evaluation(Sources({field.index: self.values}))

    def categories(self, expression: Node, values: Vector, surcharge: float = 0.0) -> Iterator[Factor]:
        levels = np.unique(values)
        if 1 < len(levels) <= min(MOST_LEVELS, len(values) / 2):
            indicators = (values == levels[:, None]).astype(float)
            yield Factor(expression, self._field.index, Shape.CATEGORIES, indicators, surcharge=surcharge)

    def of_numbers(self, knots: int) -> Iterator[Factor]:
        x, distinct = self._variable, np.unique(self.values)
        yield (plain := self._factor(x, Shape.PLAIN))
        if len(distinct) < 3:  # A line passes through two values.
            return
        yield from self._curves(plain, distinct)
        are_few = len(distinct) <= min(MOST_NUMBERED_LEVELS, len(self.values) / _FEWEST_ROWS)
        if are_few and not np.any(distinct % 1):
            yield from self.categories(call("category", self.expression), self.values, _NUMBERS_AS_CATEGORIES)
        for knot in filter(self._parts_rows, round_numbers(self.values, knots)):
            yield self._factor(call(">", x, knot), Shape.STEP, knot=knot)
            if knot > distinct[0]:
                yield self._factor(bend(x, knot), Shape.BEND, knot=knot)
                yield self._factor(call("min", x, knot), Shape.BEND, knot=knot)

    def _curves(self, plain: Factor, distinct: Vector) -> Iterator[Factor]:
        """Powers, and those of the logarithm, inverse and root that every row of the table has."""
        x = self._variable
        yield (square := self._factor(call("^", x, 2), Shape.CURVE, plain))
        lowest = float(np.nanmin(self._field.contents.values))
        if lowest > _SMALLEST:
            yield self._factor(call("log", x), Shape.CURVE)
            yield self._factor(call("/", 1, x), Shape.CURVE, surcharge=_INVERSE)
        if lowest >= 0:
            yield self._factor(call("sqrt", x), Shape.CURVE, surcharge=_ROOT)
        if lowest == 0:
            shifted = call("+", x, _round_offset(distinct))
            yield self._factor(call("log", shifted), Shape.CURVE, surcharge=_SHIFTED_LOGARITHM)
        if len(distinct) > 4:  # A cubic passes through any four values.
            yield self._factor(call("^", x, 3), Shape.CURVE, square, _CUBE)

    def of_dates(self, knots: int) -> Iterator[Factor]:
        x, days = self._variable, (self.values - math.floor(self.values.min()))[None]
        yield Factor(self.expression, self._field.index, Shape.PLAIN, days)
        for season, length in _SEASONS.items():
            if days.max() > _FEWEST_CYCLES * length:
                yield from self.categories(call(season, self.expression), self._evaluation.of(call(season, x)), _SEASON)
        for day in filter(self._parts_rows, round_dates(self.values, knots)):
            yield self._factor(call(">=", x, Date(day)), Shape.STEP, surcharge=_KNOT_IN_TIME, knot=day)
            yield self._factor(bend(x, Date(day)), Shape.BEND, surcharge=_KNOT_IN_TIME, knot=day)

    def _parts_rows(self, knot: float) -> bool:
        return _FEWEST_ROWS <= int(np.count_nonzero(self.values > knot)) <= len(self.values) - _FEWEST_ROWS

    def _factor(
        self, node: Node, shape: Shape, base: Factor | None = None, surcharge: float = 0.0, knot: float | None = None
    ) -> Factor:
        expression = substituted(node, {self._variable: self.expression})
        return Factor(expression, self._field.index, shape, self._evaluation.of(node)[None], base, surcharge, knot)


def _round_offset(distinct: Vector) -> float:
    """What makes room for the logarithm of 0: 1 for counts, and else a power of ten near the small values."""
    return float(10.0 ** min(0, math.floor(math.log10(distinct[len(distinct) // 10 + 1]))))
