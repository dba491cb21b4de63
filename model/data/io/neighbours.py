"""Whether the cells beside a table belong to its rows."""

from dataclasses import replace

import polars as pl

from ... import limits
from ..surroundings import SideColumn, Tie
from ..table import Dialect
from .blocks import Block
from .cell_range import CellRange

_MUCH_LONGER = 1.25
"""A few more lines than the table has may be totals under the same records."""


def side_columns(grid: pl.DataFrame, blocks: list[Block], own: CellRange, columns: range) -> tuple[SideColumn, ...]:
    """These columns of the sheet, on the lines of the table that stands at `own`."""
    mine = [block for block in blocks if block.cells.overlaps(own)]
    found = []
    for at in columns:
        cells = grid.to_series(at)[own.top : own.bottom]
        there = [block for block in blocks if block.cells.overlaps(CellRange(own.top, at, own.bottom, at + 1))]
        if any(block in mine for block in there) or not (cells.str.strip_chars() != "").any():
            tie = Tie.ROW  # A chosen range has cut the records in two, or there is nothing to move.
        elif there and mine and all(_is_plainly_another_table(block, mine[0]) for block in there):
            tie = Tie.LINE
        else:
            tie = Tie.UNKNOWN
        found.append(SideColumn(cells, tie))
    return tuple(found)


def blocks_beside(dialect: Dialect) -> list[str]:
    """The addresses of the other blocks that share lines with the table."""
    if not dialect.cell_range:
        return []
    own = replace(CellRange.from_address(dialect.cell_range), left=0, right=limits.COLUMNS)
    return [address for address in dialect.other_blocks if CellRange.from_address(address).overlaps(own)]


def _is_plainly_another_table(block: Block, own: Block) -> bool:
    """A shorter block under a header on the same line is not: its last records may just be unfinished."""
    if block.is_results or own.is_results:
        return True
    if not block.names:
        return False
    starts_elsewhere = block.cells.top != own.cells.top and block.first_data != own.first_data
    has_its_own_key = block.names[:1] == own.names[:1]
    return starts_elsewhere or has_its_own_key or block.data_rows > _MUCH_LONGER * own.data_rows + 2
