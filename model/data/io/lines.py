"""Writing cells as lines of text."""

from collections.abc import Collection

import polars as pl

from ..table import EITHER_COMMA, MARKDOWN, SEPARATORS, SPACES, Dialect
from .csv_injection import escape_formulas

_PLAIN = r"^(?:-?[0-9]+(?:\.[0-9]+)?(?:e-?[0-9]+)?)?$"


def text_of_grid(
    grid: pl.DataFrame, dialect: Dialect, is_one_column: bool = False, spared: Collection[str] = ()
) -> str:
    """Text that a spreadsheet would run gets an apostrophe, unless it is among the `spared`."""
    if grid.is_empty():
        return ""
    # A line stays short only where nothing follows the cells that it lacks.
    columns, followed = [], pl.repeat(False, grid.height, eager=True)
    for column in reversed(grid.get_columns()):
        columns.append(column.fill_null("").zip_with(followed, column) if column.has_nulls() else column)
        followed = followed | column.is_not_null()
    cells = pl.DataFrame(columns[::-1])
    if dialect.separator == MARKDOWN:  # No spreadsheet opens it, so nothing in it can run.
        escaped = pl.all().str.replace_many(["|", "\r\n", "\n", "\r"], ["\\|", "<br>", "<br>", "<br>"], leftmost=True)
        line = "| " + pl.concat_str(escaped, separator=" | ", ignore_nulls=True) + " |"
    else:
        signs = "".join(rf"\x{{{ord(sign):x}}}" for sign in dialect.separator)
        if is_one_column:
            signs += ",;"  # With no separator in the file, a decimal comma would pass for one.
        special = r'["\s]|^$' if dialect.separator == SPACES else rf'["\r\n{signs}]'
        first = f".|{special}" if dialect.quotes_row_names else special
        # Most columns hold only numbers, and one quick test spares them the several slow ones.
        is_plain = pl.all().str.contains(_PLAIN) & pl.all().ne("").or_(dialect.separator != SPACES)
        is_usual = dialect.separator in SEPARATORS and not dialect.quotes_row_names
        quoted = [
            pl.nth(at) if plain and is_usual else _quoted(escape_formulas(pl.nth(at), spared), special if at else first)
            for at, plain in enumerate(cells.select(is_plain.all()).row(0))
        ]
        separator = "," if dialect.separator == EITHER_COMMA else dialect.separator
        line = pl.concat_str(quoted, separator=separator, ignore_nulls=True)
    return str(cells.select(line.fill_null("").str.join(dialect.newline)).item()) + dialect.newline


def _quoted(text: pl.Expr, pattern: str) -> pl.Expr:
    return pl.when(text.str.contains(pattern)).then('"' + text.str.replace_all('"', '""') + '"').otherwise(text)
