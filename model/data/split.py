"""Which rows are held out for validation: single rows at random, whole groups, or the last periods of a series.

A row or a group that has been given a side keeps it, whatever is edited.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices, Mask, Vector
from .columns import ParsedTable
from .duplicates import find_duplicates, find_original_ids
from .field import Field
from .groups import GroupColumn, get_data_rows
from .series import time_column
from .table import Grouping, Role, RowIdSource, Table
from .terms.expression import column_keys

_UNDEALT, _TRAINING, _HELD_OUT = 0, 1, 2
_FEWEST_TRAINING_GROUPS = 2
"""With one, no group could be left out in cross-validation, and no standard error clustered."""


@dataclass(frozen=True, eq=False)
class Split:
    fraction: float
    seed: int
    id_source: RowIdSource
    sides: NDArray[np.int8]
    """By row id, so deleted rows are remembered for when they are brought back."""
    by_time: bool = False
    groups: object | None = None
    """The key of the column whose groups are kept whole."""
    grouping: Grouping | None = None
    """The user's word on groups when those were chosen. They lapse if it changes."""

    @classmethod
    def undealt(cls, table: Table, fraction: float, seed: int) -> Split:
        return cls(fraction, seed, table.id_source, np.zeros(0, np.int8))

    @classmethod
    def holding_out(cls, rows: Indices, table: Table, fraction: float, seed: int) -> Split:
        sides = np.full(table.id_source.issued, _TRAINING, np.int8)
        sides[table.row_ids[rows]] = _HELD_OUT
        return cls(fraction, seed, table.id_source, sides)

    def suits(self, table: Table, fraction: float, seed: int) -> bool:
        return (self.fraction, self.seed) == (fraction, seed) and self.id_source is table.id_source

    def share_of(self, rows: int) -> int:
        """How many of so many rows to hold out."""
        return max(1, round(rows * self.fraction))

    def held_out(self, table: Table) -> Mask:
        return np.asarray(self._sides_for(table)[table.row_ids] == _HELD_OUT)

    def _sides_for(self, table: Table) -> NDArray[np.int8]:
        """A copy, with room for the rows that have been added since."""
        return np.pad(self.sides, (0, table.id_source.issued - len(self.sides)), constant_values=_UNDEALT)


def deal(
    parsed: ParsedTable, fraction: float, seed: int, earlier: Split | None = None, at_random: bool = False
) -> Split:
    """Give each row a side, so that the share held out comes as near to `fraction` as it can.

    Groups that the `earlier` split kept whole stay whole. Otherwise a series holds out its last periods.
    """
    table = parsed.table
    if earlier is None or not earlier.suits(table, fraction, seed):
        earlier = Split.undealt(table, fraction, seed)
    if not at_random:
        if earlier.groups in table.positions and earlier.grouping == table.grouping:
            field = parsed.field_of(earlier.groups)
            if field.role is not Role.TARGET and (split := by_group(parsed, field, earlier)):
                return split
        if (time := time_column(parsed)) and (split := _by_time(parsed, time, earlier)):
            return split
    has_separated_copies = earlier.grouping == Grouping(None) and find_duplicates(parsed)
    if earlier.groups or earlier.by_time or has_separated_copies:
        earlier = Split.undealt(table, fraction, seed)
    return _by_row(parsed, earlier)


def _by_row(parsed: ParsedTable, earlier: Split) -> Split:
    """Deal the rows that have no side at random.

    Rows that have gaps or are left out get a side too. Otherwise a change of columns would deal the others again.
    """
    rows = get_data_rows(parsed)
    row_ids, original_ids = parsed.table.row_ids[rows], find_original_ids(parsed)[rows]
    sides, ids = earlier._sides_for(parsed.table), row_ids[row_ids == original_ids]
    new = np.sort(ids[sides[ids] == _UNDEALT])
    missing = earlier.share_of(len(ids)) - np.count_nonzero(sides[ids] == _HELD_OUT)
    sides[new] = _TRAINING
    sides[np.random.default_rng(earlier.seed).permutation(new)[: max(0, missing)]] = _HELD_OUT
    is_new_copy = sides[row_ids] == _UNDEALT
    sides[row_ids[is_new_copy]] = sides[original_ids[is_new_copy]]
    return replace(earlier, sides=sides, grouping=parsed.table.grouping)


def _by_time(parsed: ParsedTable, time: Field, earlier: Split) -> Split | None:
    """Hold out the last periods, whichever those are now. None if there is only one."""
    times = time.contents.values
    periods, sizes = np.unique(times[_has_a_target(parsed) & ~np.isnan(times)], return_counts=True)
    if len(periods) < 2:
        return None
    rows_from = np.cumsum(sizes[::-1])[::-1]
    first = 1 + np.abs(rows_from[1:] - earlier.share_of(int(sizes.sum()))).argmin()
    split = Split.holding_out(np.flatnonzero(times >= periods[first]), parsed.table, earlier.fraction, earlier.seed)
    return replace(split, by_time=True)


def by_group(parsed: ParsedTable, field: Field, earlier: Split) -> Split | None:
    """Hold out whole groups. None if they are too few.

    If the `earlier` split was by this column too, each group stays on the side that most of its rows have.
    """
    table, key, rows = parsed.table, parsed.reference(field).key, get_data_rows(parsed)
    rows = rows[np.argsort(table.row_ids[rows])]  # Sorting the table must not renumber the groups.
    column = GroupColumn.of(parsed, field)
    codes, ids = column.codes(rows), table.row_ids[rows]
    is_usable = _has_a_target(parsed)[rows]
    if table.grouping:  # The fit excludes the rows that have no label in a named column.
        is_usable &= ~column.get_unlabelled_mask(rows)
    sizes = np.bincount(codes, is_usable)
    if np.count_nonzero(sizes) <= _FEWEST_TRAINING_GROUPS:
        return None

    sides = earlier._sides_for(table)
    held, training = (np.bincount(codes, sides[ids] == side) for side in (_HELD_OUT, _TRAINING))
    of_groups = np.select([held > training, training > 0], [_HELD_OUT, _TRAINING], _UNDEALT)
    has_both_sides = sizes[of_groups == _HELD_OUT].any() and (
        np.count_nonzero(sizes[of_groups != _HELD_OUT]) >= _FEWEST_TRAINING_GROUPS
    )
    if earlier.groups is not key or not has_both_sides:
        sides[:] = of_groups[:] = _UNDEALT

    in_order = codes[np.sort(np.unique(codes, return_index=True)[1])]
    new = in_order[(of_groups[in_order] == _UNDEALT) & (sizes[in_order] > 0)]
    of_groups[new] = _TRAINING
    missing = earlier.share_of(int(sizes.sum())) - sizes[of_groups == _HELD_OUT].sum()
    spare = np.count_nonzero(sizes[of_groups == _TRAINING]) - _FEWEST_TRAINING_GROUPS
    shuffled = np.random.default_rng(earlier.seed).permutation(new)
    of_groups[_making_up(missing, shuffled, sizes)[:spare]] = _HELD_OUT
    if not sizes[of_groups == _HELD_OUT].any():  # Even the smallest group is far more than the share.
        of_groups[shuffled[sizes[shuffled].argmin()]] = _HELD_OUT
    sides[ids] = of_groups[codes]
    return replace(earlier, sides=sides, by_time=False, groups=key, grouping=table.grouping)


def _making_up(missing: float, groups: Indices, sizes: Vector) -> list[int]:
    """Take each of the groups in turn, if it brings the number of rows taken nearer to `missing`."""
    taken = []
    for group, size in zip(groups.tolist(), sizes[groups].tolist(), strict=True):
        if size < 2 * missing:
            taken.append(group)
            missing -= size
    return taken


def _has_a_target(parsed: ParsedTable) -> Mask:
    """The rows in play that a prediction could be checked against."""
    rows = parsed.rows_in_play()
    for key in column_keys(parsed.target_term) if parsed.target_term else ():
        rows[parsed.field_of(key).contents.unusable] = False
    return rows
