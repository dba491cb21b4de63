"""A long column's cells are mostly written alike, as $1,234.50 or 89,5平米 are. One pattern reads all of those."""

from collections.abc import Callable

import numpy as np
import polars as pl

from ...arrays import Vector
from ...threads import in_parallel
from ..table import texts

_LONG = 20_000
_BLOCK = 100_000
_DIGITS = r"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+)(?:[{decimal}][0-9]+)?"


def is_long(cells: pl.Series) -> bool:
    return len(cells) > _LONG


def read_plain(cells: pl.Series, decimal: str) -> Vector:
    """NaN for a cell that is more than digits and that mark."""
    return _with_points(cells, decimal).cast(pl.Float64, strict=False).to_numpy(writable=True)


def read_alike(cells: pl.Series, before: str, after: str, decimal: str) -> Vector:
    """NaN for a cell that is written in any other way."""
    group = "," if decimal == "." else "."
    digits = _DIGITS.format(group=group, decimal=decimal)
    pattern = f"^-?{pl.escape_regex(before)}-?{digits}{pl.escape_regex(after)}$"

    def plain(block: pl.Series) -> pl.Series:
        text = block.str.strip_suffix(after)
        if before:
            text = text.str.replace(before, "", literal=True)
        text = _with_points(text.str.replace_all(group, "", literal=True), decimal)
        return text.zip_with(block.str.contains(pattern), texts([None]))

    values = _in_blocks(cells, plain)
    return np.where(np.isfinite(values), values + 0.0, np.nan)


def _with_points(text: pl.Series, decimal: str) -> pl.Series:
    return text if decimal == "." else text.str.replace(",", ".", literal=True)


def _in_blocks(cells: pl.Series, plain: Callable[[pl.Series], pl.Series]) -> Vector:
    """A block stays in the processor's cache, and several are read at once."""
    values = np.empty(len(cells))

    def read(block: slice) -> None:
        values[block] = plain(cells[block]).cast(pl.Float64, strict=False).to_numpy()

    in_parallel(read, len(cells), _BLOCK)
    return values
