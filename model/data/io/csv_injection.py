"""Keeping text from running as a formula when a spreadsheet opens it."""

from collections.abc import Collection

import polars as pl

_RUNS = r"^'*(?:\s*[=+\-@＝＋－＠]|[\t\r])"
_HARMLESS = r"^\s*(?:[+\-＋－] ?[$€£¥]?[.,]?\d[\d.,．' ]*(?:[eE][+-]?\d+)?[\p{L}%°²³㎡℃$€£¥/ ]*|-\s*[$€£¥]?)\s*$"


def _needs_apostrophe(text: pl.Expr) -> pl.Expr:
    # Text that already starts with one gets another, so that reading can always take exactly one away.
    return text.str.contains(_RUNS) & ~text.str.strip_chars_start("'").str.contains(_HARMLESS)


def escape_formulas(text: pl.Expr, spared: Collection[str] = ()) -> pl.Expr:
    needs_one = _needs_apostrophe(text) & ~text.is_in(spared) if spared else _needs_apostrophe(text)
    return pl.when(needs_one).then("'" + text).otherwise(text)


def unescape_formulas(grid: pl.DataFrame) -> pl.DataFrame:
    """The reverse of `escape_formulas`, for every cell of a grid."""
    text = pl.all()
    added = text.str.starts_with("'") & _needs_apostrophe(text)
    return grid.select(pl.when(added).then(text.str.slice(1)).otherwise(text))


def bare_formulas(as_written: pl.DataFrame) -> list[str]:
    """The texts that a file has with no apostrophe, though `escape_formulas` would give them one."""
    cells = pl.concat([pl.Series(dtype=pl.String), *as_written])
    words = cells.filter(cells.cast(pl.Float64, strict=False).is_null()).to_frame()
    is_bare = _needs_apostrophe(pl.first()) & ~pl.first().str.starts_with("'")
    return words.filter(is_bare).to_series().unique().to_list()
