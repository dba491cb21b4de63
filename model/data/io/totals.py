"""Finding the rows that sum a table up: totals, subtotals and statistics.

A row is set aside on two witnesses. Usually those are its name and its numbers: Total, and a sum. A row with no such
name needs numbers that agree twice, in columns that do not simply rise together. With one witness a row stays in.

By its label a row is "named" (Total, Mean), "hinted" (Highest, Full marks: words that data has too) or "plain".
"Unnamed" rows are the hinted and the plain together. A "nameless" row has no label at all.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise, takewhile

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...arrays import Indices, Mask, spread_over
from ..table import Mark, Row, ValueFormat, rows_of
from . import summaries
from .arithmetic import FEWEST_ROWS, NumericColumns, add_up, group_totals, may_be_a_top_standard
from .body import Body
from .cells import Cell, cell_at, kind_at, kind_of
from .notes import last_rows
from .summaries import DEVIATION, MEAN, STATISTICS, SUM, is_only_that_name, statistics_named

_LABEL_COLUMNS = 3
_MOSTLY_WORDS = 0.6
_HEAD_ROWS, _FOOT_ROWS = 5, 20
_SHORT_TABLE = 1000
"""Above the foot of a longer one, only sums are looked for, and only by name."""
_ROWS_TRIED = 20
"""Of the rows that share a label. Those decide for all."""
_MOST_LABELS = 1000
_NEAR_A_WEIGHTED_MEAN, _NEAR_AN_OUTDATED_MEAN = 1.0, 0.3
"""In standard deviations."""
_IN_PROPORTION_IF_NAMELESS, _IN_PROPORTION_IF_NAMED = 0.03, 0.15
"""How far columns may stray from one ratio and still count as one witness."""


def mark_totals(marks: NDArray[np.int8], cells: pl.DataFrame, body: Body, value_format: ValueFormat) -> tuple[int, ...]:
    """Mark the totals among the rows of data, and return the rows with one witness, which stay in."""
    search = _Search(cells, marks == Mark.DATA, body, value_format)
    if search.columns.positions and search.foot:
        with np.errstate(all="ignore"):  # Later rules lean on what earlier ones found.
            search.take_rows_with_everyday_names()
            search.take_named_rows()
            search.take_a_list_of_statistics()
            search.take_nameless_last_rows()
            search.take_totals_with_ordinary_names()
            search.take_rows_next_to_totals()
            search.take_the_rest_of_the_closing_list()
    marks[search.is_total] = Mark.TOTAL
    return tuple(sorted({row for row in search.doubted if not search.is_total[row]}))


class _Search:
    """The rules. Each `take_…` sets `is_total` for some rows, and may note others as `doubted`."""

    def __init__(self, cells: pl.DataFrame, is_data: Mask, body: Body, value_format: ValueFormat) -> None:
        self._cells = cells
        self._is_data = is_data
        self._body = body
        self.columns = NumericColumns(cells, body, value_format)
        self.foot = {at: row for at, row in last_rows(cells, _FOOT_ROWS).items() if is_data[at] and any(row)}
        """The last rows, by position."""
        self.is_total = np.zeros(cells.height, bool)
        self.doubted: list[int] = []

    # Rows whose name is one witness

    def take_rows_with_everyday_names(self) -> None:
        """Highest or Points possible counts only at one end of the data, and only with the very numbers."""
        for row, label in self._hinted.items():
            beyond, data = sorted(np.split(self._plain, [np.searchsorted(self._plain, row)]), key=len)
            compared = self.columns.compare(row, data)
            if summaries.FULL_MARKS.fullmatch(label):
                self.is_total[row] = compared.is_ceiling()
                self.doubted.append(row)
            elif len(data) >= FEWEST_ROWS * max(1, len(beyond)):
                statistics = summaries.statistics_suggested(label)
                self.is_total[row] = any(compared.is_statistic(each, is_named_so=True) for each in statistics)

    def take_named_rows(self) -> None:
        """Rows that are called Total, Mean, Slope and the like."""
        for (column, label), rows in list(self._labels.items())[:_MOST_LABELS]:
            if self.is_total[rows].all():
                continue
            if column in self._body.value_columns and (is_only_that_name(label) or self._is_under_the_data(rows[0])):
                self.is_total[rows] = True  # The name stands where every row of data has a value.
            elif summaries.RESULT.search(label):
                self.is_total[[row for row in rows if row in self.foot and not self._is_full(self.foot[row])]] = True
            elif len(rows) == 1:
                self._judge_lone_label(label, rows[0])
            else:
                self._judge_repeated_label(label, rows)

    def take_a_list_of_statistics(self) -> None:
        """Mean, SD and Max in the last rows vouch for each other, so their numbers need only be of another kind."""
        lone = {rows[0] for (_at, label), rows in self._labels.items() if len(rows) == 1 and is_only_that_name(label)}
        listed = list(takewhile(lone.__contains__, (row for row in reversed(self.foot) if row not in self._hinted)))
        witnesses = len(listed) + sum(self.is_total[row] for row in self._hinted if row > min(listed, default=0))
        if witnesses > 1 and not self.is_total[listed].any():
            rows = [self.columns.compare(row, self._plain) for row in listed]
            if any(row.is_unlike_the_data() or row.is_central(_NEAR_AN_OUTDATED_MEAN) for row in rows):
                self.is_total[listed] = True

    def _judge_lone_label(self, label: str, row: int) -> None:
        """Take the row if it is the statistic that it names, or at either end of the data an outdated one."""
        statistics, is_named_so = statistics_named(label), is_only_that_name(label)
        if self._sums_up(row, statistics, is_named_so):
            self.is_total[row] = True
        elif self._is_under_the_data(row) or not np.searchsorted(self._unnamed, row):
            compared = self.columns.compare(row, self._unnamed)
            nearness = _NEAR_A_WEIGHTED_MEAN if SUM in statistics else _NEAR_AN_OUTDATED_MEAN
            is_a_mean = summaries.NEVER_A_NAME.fullmatch(label) and compared.is_central(nearness)
            self.is_total[row] = bool(is_a_mean) or (SUM in statistics and compared.outweighs())
            if is_named_so:
                self.doubted.append(row)

    def _judge_repeated_label(self, label: str, rows: list[int]) -> None:
        """Subtotals repeat their label, but so does a category that happens to be called Total or Average."""
        statistics = statistics_named(label)
        tried = [rows[at] for at in spread_over(len(rows), _ROWS_TRIED)]
        agreeing = sum(self._sums_up(row, statistics, is_named_so=True) for row in tried)
        if agreeing > len(tried) / 2 or (SUM in statistics and self._add_up_to_the_rest(rows)):
            self.is_total[rows] = True
        elif rows[-1] == max(self.foot) and SUM in statistics:
            self.is_total[rows[-1]] = self._sums_up(rows[-1], [SUM], is_named_so=False)

    def _sums_up(self, row: int, statistics: list[summaries.Statistic], is_named_so: bool) -> bool:
        comparisons = (self.columns.compare(row, group) for group in self._groups_for(row))
        return any(each.is_statistic(statistic, is_named_so) for each in comparisons for statistic in statistics)

    def _groups_for(self, row: int) -> Iterator[Indices]:
        """The sets of rows that a named row may sum up: its group above or below, or all the data."""
        place, named, unnamed = int(np.searchsorted(self._unnamed, row)), self._named, self._unnamed
        if place:
            earlier = named[: np.searchsorted(named, unnamed[place - 1])]
            yield unnamed[np.searchsorted(unnamed, earlier[-1]) if len(earlier) else 0 : place]
        if place < len(unnamed):
            later = named[np.searchsorted(named, unnamed[place]) :]
            yield unnamed[place : np.searchsorted(unnamed, later[0]) if len(later) else None]
        if len(named) > 1 and (row in self.foot or not place):
            yield unnamed
            yield self._data_above(row)  # A named row above may be data after all, such as a person called Max.
        if self._hinted:
            yield self._plain

    def _add_up_to_the_rest(self, rows: list[int]) -> bool:
        """Whether subtotals come to the sum of all other rows, as Total does with Male and Female in any order."""
        if len(self._unnamed) < 2 * len(rows):
            return False
        columns = (self.columns[at] for at in self.columns.positions)
        return any(add_up(np.nansum(values[self._unnamed]), np.nansum(values[rows])) for values in columns)

    def _is_under_the_data(self, row: int) -> bool:
        below = (
            cells for at, cells in self.foot.items() if at > row and at not in self._named and not self.is_total[at]
        )
        return row in self.foot and not any(map(self._is_full, below))

    # Rows that only their numbers give away

    def take_nameless_last_rows(self) -> None:
        """Rows at the foot that lack the label which the others have, or in a table with no labels."""
        candidates = [at for at, row in self.foot.items() if not self.is_total[at] and self._count_values(row)]
        nameless = list(takewhile(self._is_nameless, reversed(candidates)))[: len(STATISTICS)][::-1]
        for start, first in enumerate(nameless):
            # A cheap first test spares a long table the reading of its columns.
            may_stand_out = self._cells.height <= _SHORT_TABLE or self._label_columns or first in self._outliers
            if may_stand_out and self._are_statistics(nameless[start:]):
                self.is_total[nameless[start:]] = True
                return

    def take_totals_with_ordinary_names(self) -> None:
        """Such as a region's row above its provinces. The groups must take in every row."""
        if self._cells.height > _SHORT_TABLE or len(self.columns.positions) < 2 or 0 in self._body.value_columns:
            return
        values = np.column_stack([self.columns[at] for at in self.columns.positions])
        rows = np.flatnonzero(self._is_data & ~self.is_total & np.isfinite(values).any(axis=1))
        values = np.nan_to_num(values[rows])
        totals = group_totals(values) if len(rows) > FEWEST_ROWS else rows[:0]
        if len(totals) == 1:
            total, others = values[totals[0]], np.delete(values, totals, axis=0)
            summed = add_up(others.sum(axis=0), total)
            if may_be_a_top_standard(total[summed], others[:, summed], _IN_PROPORTION_IF_NAMED):
                self.doubted.append(int(rows[totals[0]]))
                return
        self.is_total[rows[totals]] = True

    def take_rows_next_to_totals(self) -> None:
        """A row right under a total is one too if it is named so or lacks a feature. Right above, it must be both."""
        for above, at in pairwise(self.foot):
            if self.is_total[above] and self._count_values(self.foot[at]):
                self.is_total[at] |= at in self._named or self._lacks_a_feature(self.foot[at])
        for below, at in pairwise(reversed(self.foot)):
            if self.is_total[below]:
                self.is_total[at] |= at in self._named and self._lacks_a_feature(self.foot[at])

    def take_the_rest_of_the_closing_list(self) -> None:
        """A row among the statistics under the data needs little else to be one. With nothing else, it is in doubt."""
        start = self._start_of_the_closing_list()
        data = self._data_above(start)
        listed = [at for at, row in self.foot.items() if at >= start and self._count_values(row)]
        others = [at for at in listed if not self.is_total[at]]
        if len(others) >= len(data):
            return
        for row in others:
            compared = self.columns.compare(row, data)
            is_enclosed = self.is_total[row - 1] and row < listed[-1] and self.is_total[row + 1]
            is_exact = any(map(compared.is_statistic_throughout, STATISTICS))
            is_odd = self.is_total[listed].sum() > 1 and compared.is_unlike_the_data()
            self.is_total[row] = row in self._hinted or row in self._named or is_enclosed or is_exact or is_odd
            self.doubted.append(row)
        if summaries.UNCHECKED.search(self._hinted.get(start - 1, "")):
            self.doubted.append(start - 1)

    def _start_of_the_closing_list(self) -> int:
        """The first of the last totals that are each another statistic. A second sum or mean belongs to a group."""
        start, seen = self._cells.height, set[summaries.Statistic]()
        for row in reversed([at for at in self.foot if self.is_total[at]]):
            labels = [cell.strip() for cell in self.foot[row][:_LABEL_COLUMNS]]
            named = {each for label in labels for each in statistics_named(label)}
            if not named and row not in self._hinted:
                named = {SUM}
            if named & seen and not self.is_total[row:start].all():
                break
            start, seen = row, seen | named
        return start

    def _are_statistics(self, rows: list[int]) -> bool:
        """Whether these last rows, which have no names, sum up the rows above them."""
        above = self._data_above(rows[0])
        fewest = FEWEST_ROWS - 1 if self._label_columns else FEWEST_ROWS  # A missing label makes up for one row.
        if len(above) < fewest:
            return False
        compared = [self.columns.compare(row, above) for row in rows]
        if len(rows) > 1:
            found = {next(filter(row.is_statistic_throughout, STATISTICS), None) for row in compared}
            return None not in found and len(found) == len(rows) and (SUM in found or {MEAN, DEVIATION} <= found)
        last = compared[0]
        if self._label_columns or not self.foot[rows[0]][0].strip():  # The missing label is one witness.
            return last.is_statistic(SUM, is_named_so=True) or last.is_statistic_throughout(MEAN)
        exact = last.exact_sums()
        if len(exact) < 2:  # A cell may have been changed since the sums were made.
            return last.is_an_outdated_sum()
        totals, columns = zip(*exact, strict=True)
        is_whole = len(set(map(len, columns))) == 1
        if is_whole and may_be_a_top_standard(np.array(totals), np.array(columns).T, _IN_PROPORTION_IF_NAMELESS):
            self.doubted.append(rows[0])
            return False
        return True

    @cached_property
    def _outliers(self) -> set[int]:
        """The last rows that lie outside the range of those above them by more than its width."""
        first = min(self.foot)
        start = max(0, first - _SHORT_TABLE)
        found: set[int] = set()
        for at in self.columns.positions[:2]:
            values = self.columns.part(at, slice(start, max(self.foot) + 1))
            low, high = (end.reduce(values[: first - start], initial=np.nan) for end in (np.fmin, np.fmax))
            found.update((start + np.flatnonzero((values > 2 * high - low) | (values < 2 * low - high))).tolist())
        return found

    # What the rows are called

    @cached_property
    def _labels(self) -> dict[tuple[int, str], list[int]]:
        """The rows that have each label which names a summary, by its column and its text, from the top down."""
        found = {}
        for at, column in enumerate(self._cells.get_columns()[:_LABEL_COLUMNS]):
            rows = np.union1d(summaries.rows_that_may_be_named(column, len(column) > _SHORT_TABLE), list(self.foot))
            if in_foot := list(filter(summaries.names_a_summary, (cell_at(row, at) for row in self.foot.values()))):
                rows = np.union1d(rows, column.is_in(in_foot).arg_true().to_numpy())  # SD may be a team throughout.
            rows = rows[self._is_data[rows]]
            labelled = pl.DataFrame({"label": column.gather(rows).str.strip_chars(), "row": rows}).drop_nulls()
            for label, same in labelled.group_by("label").agg("row").iter_rows():
                if kind_of(label) is Cell.WORDS and summaries.names_a_summary(label):
                    found[at, label] = same
        return dict(sorted(found.items(), key=lambda item: (item[1][0], item[0])))

    @cached_property
    def _hinted(self) -> dict[int, str]:
        """The first and last rows whose label only hints at a summary, by position. A repeated one is a category."""
        ends = dict(enumerate(rows_of(self._cells.head(_HEAD_ROWS)))) | self.foot
        return {
            row: cell.strip()
            for row, cells in ends.items()
            for at, cell in enumerate(cells[:_LABEL_COLUMNS])
            if self._is_data[row] and summaries.hints_at_a_summary(cell.strip())
            if (self._cells.to_series(at) == cell).sum() == 1
        }

    @cached_property
    def _plain(self) -> Indices:
        """The rows whose labels neither name a summary nor hint at one."""
        return self._unnamed[~np.isin(self._unnamed, list(self._hinted))]

    @cached_property
    def _named(self) -> Indices:
        """The rows whose labels name a summary, whatever their numbers are."""
        return np.unique(np.concatenate([np.arange(0), *self._labels.values()]))

    @cached_property
    def _unnamed(self) -> Indices:
        is_unnamed = self._is_data.copy()
        is_unnamed[self._named] = False
        return np.flatnonzero(is_unnamed)

    @cached_property
    def _label_columns(self) -> list[int]:
        """Those of the first columns that hold words in nearly all rows."""
        rows = self._body.rows
        return [
            at
            for at in range(min(_LABEL_COLUMNS, self._cells.width))
            if sum(kind_at(row, at) is Cell.WORDS for row in rows) > _MOSTLY_WORDS * len(rows)
        ]

    def _is_nameless(self, row: int) -> bool:
        return not any(cell_at(self.foot[row], at).strip() for at in self._label_columns[:1])

    def _data_above(self, row: int) -> Indices:
        return np.flatnonzero(self._is_data[:row] & ~self.is_total[:row])

    def _count_values(self, row: Row) -> int:
        return self._body.values_and_labels(row)[0]

    def _is_full(self, row: Row) -> bool:
        return self._count_values(row) == len(self._body.value_columns)

    def _lacks_a_feature(self, row: Row) -> bool:
        """A row that lacks only its last value may be one to predict."""
        return any(kind_at(row, at) is not Cell.VALUE for at in self._body.value_columns[:-1])
