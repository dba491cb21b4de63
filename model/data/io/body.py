"""What a table's rows of data look like, learned from a sample, so that other rows can be told from them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..table import Row
from .cells import Cell, cell_at, filled, is_comment, kind_of, names_a_time
from .records import usual_width

_SAMPLED_ROWS = 30
_SAMPLED_COLUMNS = 60


@dataclass(frozen=True)
class Punctuation:
    """How a file's lines are written, where that bears on which of them is the header."""

    separator: str = ","
    has_quoted_rows: bool = False
    """Whether its rows begin with a quoted cell, as those that R writes do."""


class Body:
    """A sample of the rows of data, and which columns hold values in it."""

    def __init__(self, rows: Sequence[Row]) -> None:
        """The first third of the rows is passed over, since titles and headers may be among them."""
        wide = [row for row in rows if filled(row) > 1 and not is_comment(row)]
        self.width = usual_width(wide)
        self.rows = wide[len(wide) // 3 :][-_SAMPLED_ROWS:]
        self.value_columns: list[int] = []
        self.time_columns: list[int] = []
        """Those of the value columns that hold dates or periods."""
        for at in range(min(self.width, _SAMPLED_COLUMNS)):
            cells = [cell_at(row, at) for row in self.rows]
            kinds = list(map(kind_of, cells))
            if kinds.count(Cell.VALUE) >= max(1, kinds.count(Cell.WORDS)):
                self.value_columns.append(at)
                if any(map(names_a_time, cells)):
                    self.time_columns.append(at)

    def values_and_labels(self, row: Row) -> tuple[int, int]:
        """How many of the row's cells in columns of values are values, and how many are labels, as in a header."""
        values = labels = 0
        for at in self.value_columns:
            cell = cell_at(row, at)
            kind = kind_of(cell)
            # 2024年 or a date, above plain numbers, names a column.
            if kind is Cell.WORDS or (kind is Cell.VALUE and at not in self.time_columns and names_a_time(cell)):
                labels += 1
            elif kind is Cell.VALUE:
                values += 1
        return values, labels
