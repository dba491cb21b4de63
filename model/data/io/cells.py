"""What a cell holds, as far as finding the table goes: nothing, a mark for a gap, a value or words."""

import re
from enum import IntEnum
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..parse.numbers import NUMBER_GAPS, tidy_text, unit_of
from ..table import Row
lazy from ..parse.dates import looks_like_date

_PERIOD = re.compile(r"[0-9]{4}(?:[-/: ]?[qmw]|[-/:])[0-9]{1,2}|[0-9]{1,4}[年月日].{0,8}", re.IGNORECASE)
_LONGEST_VALUE = 40
_ALL_DIGITS_ALIKE = str.maketrans("023456789", "1" * 9)


class Cell(IntEnum):
    BLANK = 0
    GAP = 1
    VALUE = 2
    """A number, with or without a unit, or a date."""
    WORDS = 3


@lru_cache(maxsize=4096)
def kind_of(cell: str) -> Cell:
    text = tidy_text(cell)
    if not text:
        return Cell.BLANK
    if text.lower() in NUMBER_GAPS:
        return Cell.GAP
    if len(text) > _LONGEST_VALUE:
        return Cell.WORDS
    return Cell.VALUE if unit_of(text) is not None or names_a_time(text) else Cell.WORDS


def kind_at(row: Row, at: int) -> Cell:
    return kind_of(cell_at(row, at))


def kinds_of(cells: pl.Series) -> NDArray[np.int8]:
    """`kind_of` for many cells. It is asked once for all that differ only in their digits."""
    kinds = np.full(len(cells), Cell.VALUE, np.int8)
    others = cells.cast(pl.Float64, strict=False).is_finite().not_().fill_null(True).arg_true()
    written = cells.gather(others).fill_null("").to_list()
    kinds[others.to_numpy()] = [kind_of(_pattern_of(cell)) for cell in written]
    return kinds


def names_a_time(cell: str) -> bool:
    """Whether it is a date or a period, such as 2024-01-31, 2024Q1 or 2024年."""
    return bool(_PERIOD.fullmatch(cell.strip())) or looks_like_date(cell)


def cell_at(row: Row, at: int) -> str:
    """Blank past the end of a short row."""
    return row[at] if at < len(row) else ""


def filled(row: Row) -> int:
    """How many of the row's cells are not blank."""
    return len(row) - list(map(str.strip, row)).count("")


def is_comment(row: Row) -> bool:
    return (cell_at(row, 0) + " ").startswith(("# ", "##"))


def _pattern_of(cell: str) -> str:
    """The cell with each digit a 1. An error such as #DIV/0! needs its own."""
    return cell if "#" in cell else cell.translate(_ALL_DIGITS_ALIKE)
