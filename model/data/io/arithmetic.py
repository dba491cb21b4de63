"""What a row's numbers say about whether it sums other rows up."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ...arrays import Indices, Mask, Matrix, Vector
from ..parse.numbers import read_numbers
from ..table import ValueFormat
from .body import Body
from .cells import Cell, kind_of
from .summaries import PUBLISHED_ROUNDING, Statistic

FEWEST_ROWS = 4
"""Fewer small numbers add up by chance, as 1, 2, 3, 6 do."""
_MOST_COLUMNS = 12
_NO_CHANCE = 0.01
_TWO_DIGITS = 25
"""A last digit that is at most one part in this many of a value leaves it about two significant ones."""
_MOST_OF_THE_SUM = 0.8
"""A total is still at least this much of its column's sum after a few rows were changed or added."""
_TOP_STANDARD = 4
"""A calibration's highest standard may be up to this many times the next."""
_SMALLEST_TELLING_SUM = 10
_SMALLEST_TELLING_LONE_SUM = 100


class NumericColumns:
    """Each is read when it is first needed, since one often settles the matter."""

    def __init__(self, cells: pl.DataFrame, body: Body, value_format: ValueFormat) -> None:
        self._cells = cells
        self._value_format = replace(value_format, keep_codes=True)
        self._values: dict[int, Vector] = {}
        numeric = [at for at in body.value_columns if at not in body.time_columns and at < cells.width]
        self.positions = numeric[::-1][:_MOST_COLUMNS]
        """From the right, where the columns that are added up usually stand."""

    def __getitem__(self, at: int) -> Vector:
        if at not in self._values:
            self._values[at] = self.part(at, slice(None))
        return self._values[at]

    def part(self, at: int, rows: slice) -> Vector:
        return read_numbers(self._cells.to_series(at)[rows], self._value_format).values

    def compare(self, row: int, others: Indices) -> Comparison:
        return Comparison(self, row, others)

    def has_number(self, row: int, at: int) -> bool:
        return kind_of(self._cells.item(row, at) or "") is Cell.VALUE and bool(np.isfinite(self[at][row]))


@dataclass(frozen=True, eq=False)
class Comparison:
    """One row beside some others. It yields its number and theirs, for each column in which it has one."""

    _columns: NumericColumns
    _row: int
    _others: Indices

    def __iter__(self) -> Iterator[tuple[float, Vector]]:
        for at in self._columns.positions:
            if self._columns.has_number(self._row, at):
                values = self._columns[at][self._others]
                if len(known := values[np.isfinite(values)]):
                    yield float(self._columns[at][self._row]), known

    def is_statistic(self, statistic: Statistic, is_named_so: bool) -> bool:
        """Whether some numbers match too well for chance or, for a row that `is_named_so` and no more, all of them."""
        chance, matches = float(len(self._columns.positions)), []
        for value, others in self:
            match = statistic.chance_of_match(value, _last_digit(value), others)
            matches.append(match is not None)
            chance *= 1 if match is None else match
            if chance < _NO_CHANCE:
                return True
        return is_named_so and bool(matches) and all(matches)

    def is_statistic_throughout(self, statistic: Statistic) -> bool:
        """Whether every number, of at least two, is the statistic to two or more digits."""
        count = 0
        for value, others in self:
            if statistic.chance_of_match(value, min(_last_digit(value), abs(value) / _TWO_DIGITS), others) is None:
                return False
            count += 1
        return count > 1

    def outweighs(self) -> bool:
        """Whether most numbers are those of a total that is out of date, or that counts rows which are not listed."""
        return _most(
            len(others) > 2 and others.min() >= 0 and value > max(others.max(), _MOST_OF_THE_SUM * others.sum())
            for value, others in self
        )

    def is_central(self, deviations: float) -> bool:
        """Whether most numbers are this near to their column's mean, as a weighted or an outdated mean is."""
        return _most(abs(value - others.mean()) <= deviations * others.std() for value, others in self)

    def is_ceiling(self) -> bool:
        """Whether most numbers are as high as any in their column, as full marks are."""
        return _most(value >= others.max() for value, others in self)

    def is_unlike_the_data(self) -> bool:
        return _most(not others.min() <= value <= others.max() for value, others in self)

    def exact_sums(self) -> list[tuple[float, Vector]]:
        return [
            (value, others)
            for value, others in self
            if value and len(others) >= FEWEST_ROWS and math.isclose(value, others.sum(), rel_tol=1e-6)
        ]

    def is_an_outdated_sum(self) -> bool:
        """Whether one number is a sum past chance, and all, of at least two, are nearer to the sum than the mean."""
        exact = self.exact_sums()
        nearer = [abs(value - others.sum()) < abs(value - others.mean()) for value, others in self]
        return bool(exact) and not _may_be_by_design(*exact[0]) and len(nearer) > 1 and all(nearer)


def _may_be_by_design(total: float, others: Vector) -> bool:
    """Whether a sum may have come about as that of the doses 10, 20, 30, 40 and 100 does."""
    if not np.any(others > 0) or total > _TOP_STANDARD * others.max():
        return False
    multiples = others / others[others > 0].min()
    return total < _SMALLEST_TELLING_LONE_SUM or total % 10 == 0 or bool(np.allclose(multiples, multiples.round()))


def may_be_a_top_standard(row: Vector, others: Matrix, tolerance: float) -> bool:
    """Whether a row that equals the others' sum may only be the largest of a series, as a lab's strongest standard is.

    Where all columns are in proportion, a row that is the sum in one of them is so in all, whatever it is.
    """
    directions = others / np.linalg.norm(others, axis=0)
    is_in_proportion = np.linalg.norm(directions - directions[:, :1], axis=0).max() < tolerance
    return bool(is_in_proportion and np.all(np.abs(row) <= _TOP_STANDARD * np.abs(others).max(axis=0)))


def group_totals(values: Matrix) -> Indices:
    """Totals above or below their groups, if those take in every row, with or without a grand total at one end."""
    rows = np.arange(len(values))
    for grand, rest in ((rows[:1], rows[1:]), (rows[-1:], rows[:-1]), (rows[:0], rows)):
        for order in (rest, rest[::-1]):
            totals = order[_group_ends(values[order])]
            if len(totals) > len(grand) and _mostly_add_up(values[totals].sum(axis=0), values[grand]).all():
                return np.concatenate([totals, grand])
    return rows[:0]


def add_up(sums: Matrix | float, totals: Matrix | float) -> Mask:
    return np.asarray(np.isclose(sums, totals, PUBLISHED_ROUNDING, 0) & (np.abs(totals) >= _SMALLEST_TELLING_SUM))


def _group_ends(values: Matrix) -> list[int]:
    """The rows that each add up those since the last such, or none unless the last row is one of them."""
    ends: list[int] = []
    start = 0
    while start < len(values):
        found = np.flatnonzero(_mostly_add_up(np.cumsum(values[start:-1], axis=0)[1:], values[start + 2 :]))
        if not len(found):
            return []
        ends.append(start + 2 + int(found[0]))
        start = ends[-1] + 1
    return ends


def _mostly_add_up(sums: Matrix, totals: Matrix) -> Mask:
    """For each row, whether two columns, and half of them, do. Rates do not add up at all."""
    return np.asarray(add_up(sums, totals).sum(axis=1) >= max(2, totals.shape[1] / 2))


def _most(answers: Iterable[bool | np.bool_]) -> bool:
    votes = list(map(bool, answers))
    return sum(votes) >= max(1, len(votes) / 2)


def _last_digit(value: float) -> float:
    """The worth of the last digit that the value needs, and 1 for a whole number."""
    return 10.0 ** -len(f"{value:.10f}".rstrip("0").partition(".")[2])
