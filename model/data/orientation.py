"""Tables that stand the wrong way for a fit, which wants a row for each observation and names on top."""

import re

from . import edits
from .columns import ParsedTable
from .parse.units import split_headers
from .table import Kind
lazy from .io.cells import Cell, kind_of

_PERIOD = re.compile(r"(19|20)[0-9]{2}(?![0-9])|^(19|20)[0-9]{4}$")
_VARIABLES = re.compile(r"指标.*|指標.*|项目|項目|变量|(indicator|series|variable|item)s?( ?name)?", re.IGNORECASE)


def has_periods_across(parsed: ParsedTable) -> bool:
    """Whether the header is years or dates, after a first column of names."""
    first, *others = parsed.fields
    headers = [field.label.written for field in others if field.contents.kind is not Kind.EMPTY]
    periods = sum(bool(_PERIOD.search(header)) and len(header) < 16 for header in headers)
    return first.contents.kind in (Kind.TEXT, Kind.CATEGORY) and periods >= max(3, 0.9 * len(headers))


def is_turned_round(parsed: ParsedTable) -> bool:
    """Whether those names are of variables. With regions, one year can well be fitted from others."""
    if not has_periods_across(parsed):
        return False
    names = parsed.table.columns[0].cells.head(100).drop_nulls().to_list()
    units = {unit for _name, unit in split_headers(names) if unit}
    return bool(_VARIABLES.fullmatch(parsed.fields[0].label.written)) or len(units) > 1


def has_names_in_first_row(parsed: ParsedTable) -> bool:
    """Whether a table with no names of its own begins with words that are not among its values."""
    table = parsed.table
    if not table.height or not edits.has_default_names(table):
        return False
    cells = [table.cell(0, at) for at in range(table.width)]
    if not all(kind_of(cell) is Cell.WORDS for cell in cells):
        return False
    below = [table.cell(1, at) if table.height > 1 else "" for at in range(table.width)]
    return len(set(cells)) == len(cells) > 1 and not all(kind_of(cell) is Cell.WORDS for cell in below)
