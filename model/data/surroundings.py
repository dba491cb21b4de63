"""The rest of a table's file, which a save puts back. It is no part of the work, so no experiment holds it."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np
import polars as pl

from ..arrays import Indices

NO_LINE = -1


class Tie(StrEnum):
    """What cells beside the table belong to, once its rows are sorted, added or deleted."""

    ROW = "row"
    """They are the rest of a record, and go where it goes."""
    LINE = "line"
    """They are plainly another table, and stay where they are."""
    UNKNOWN = "unknown"
    """They go with their rows, unless the user says otherwise."""


@dataclass(frozen=True, eq=False)
class SideColumn:
    cells: pl.Series
    """From the line of the table's header down."""
    tie: Tie


@dataclass(frozen=True, eq=False)
class Surroundings:
    before: str = ""
    after: str = ""
    """Exactly as the file has them, titles included."""
    left: tuple[SideColumn, ...] = ()
    right: tuple[SideColumn, ...] = ()
    header_line: int = NO_LINE
    row_lines: Indices = field(default_factory=lambda: np.arange(0))
    """The positions in a side column of the cell beside the header, and of that beside each row, by its id."""
    own_lines: int = 0
    """How many lines the table had when it was read. A side column may go on below them."""
    rule: str = ""
    """The line under a Markdown table's header, which aligns its columns."""
    as_written: pl.DataFrame = field(default_factory=pl.DataFrame)
    """Cells of a text file before any apostrophe was taken off. A formula that had none is given none."""

    def lines_of(self, row_ids: Indices) -> Indices:
        """The line that each row was read from. A new row has none."""
        return np.asarray(np.append(self.row_lines, NO_LINE).take(row_ids, mode="clip"))

    def arranged(self, row_ids: Indices, has_header: bool) -> tuple[list[pl.Series], list[pl.Series]]:
        """The columns to the left and to the right of these rows, from the header's line down."""
        lines = self._lines_in_order(row_ids, has_header)
        has_moved = self._has_moved(lines)

        def cells_of(column: SideColumn) -> pl.Series:
            if column.tie is Tie.LINE or not has_moved:
                return column.cells
            order = np.append(lines, np.arange(self.own_lines, len(column.cells)))
            order = np.trim_zeros(order - NO_LINE, "b") + NO_LINE  # New rows at the end need no cells beside them.
            return column.cells.gather(pl.Series(order).replace(NO_LINE, None))

        return list(map(cells_of, self.left)), list(map(cells_of, self.right))

    def is_in_doubt(self, row_ids: Indices, has_header: bool) -> bool:
        """Whether rows have moved beside cells that may or may not belong to them."""
        has_unknown = any(column.tie is Tie.UNKNOWN for column in (*self.left, *self.right))
        return has_unknown and self._has_moved(self._lines_in_order(row_ids, has_header))

    def settled(self, tie: Tie, among: tuple[Tie, ...] = (Tie.UNKNOWN,)) -> Surroundings:
        """With this tie for the columns that had one of the others."""
        left, right = (
            tuple(replace(column, tie=tie) if column.tie in among else column for column in side)
            for side in (self.left, self.right)
        )
        return replace(self, left=left, right=right)

    def _lines_in_order(self, row_ids: Indices, has_header: bool) -> Indices:
        lines = self.lines_of(row_ids)
        return np.append(self.header_line, lines) if has_header else lines

    def _has_moved(self, lines: Indices) -> bool:
        return not np.array_equal(lines[: self.own_lines], np.arange(self.own_lines))
