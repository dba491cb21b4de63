"""Cells that the user pointed at, which can be found again after other edits have moved them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..arrays import Indices
from ..errors import InputError
from ..i18n import _
from .table import Table


class Gone(InputError):
    """The cells that an edit was meant for are no longer in the table."""

    def __init__(self) -> None:
        super().__init__(_("The edit was not made: its cells are no longer in the table."))


@dataclass(frozen=True, eq=False)
class Region:
    """Each of these rows in each of these columns, as positions in one version of a table."""

    table: Table
    rows: Indices
    columns: tuple[int, ...]

    @classmethod
    def of(cls, table: Table, rows: range | Indices | list[int] = range(0), columns: Iterable[int] = ()) -> Region:
        positions = np.arange(rows.start, rows.stop) if isinstance(rows, range) else np.asarray(rows, np.intp)
        return cls(table, positions, tuple(columns))

    @property
    def row(self) -> int:
        return int(self.rows[0])

    @property
    def column(self) -> int:
        return self.columns[0]

    def found_in(self, table: Table) -> Region:
        """The same cells, in the same order, in another version of the table."""
        if table is self.table:
            return self
        if table.id_source is not self.table.id_source:
            raise Gone
        rows = self.rows
        if len(rows) and table.row_ids is not self.table.row_ids:
            position_of_id = np.full(table.id_source.issued, -1)
            position_of_id[table.row_ids] = np.arange(table.height)
            rows = position_of_id[self.table.row_ids[rows]]
        columns = tuple(table.positions.get(self.table.columns[at].key, -1) for at in self.columns)
        if -1 in columns or np.any(rows < 0):
            raise Gone
        return Region(table, rows, columns)
