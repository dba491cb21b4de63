"""Finding the header among a table's first rows, and the names that it gives the columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..parse.numbers import unit_of
from ..parse.units import describes_a_column, is_plain_amount
from ..table import SPACES, Dialect, Row
from .body import Body, Punctuation
from .cells import Cell, cell_at, filled, is_comment, kind_of
from .flawed_row import is_flawed_data, is_no_name
from .numbered_header import has_years_across, is_numbered_header

_MOST_COLUMNS_UNDER_ONE_NAME = 3
"""In so narrow a table, a row with one name past its first cell may be the header. In a wider one it is a title."""
_FEWEST_NAMES_OF_A_TWIN = 3
"""Two full rows of fewer different words are a title and a header, and not a header in two languages."""
_UNITS_IN_A_ROW = 1 / 3
"""A row is one of units if this share of its cells are known units or types."""


@dataclass(frozen=True)
class Head:
    """Positions among the rows that were searched. Any rows between the two hold units or types."""

    header: int | None
    first_data: int


def find_header(rows: Sequence[Row], body: Body, punctuation: Punctuation) -> Head:
    """Find the header and the first row of data. Some row must have text.

    Titles, sentences and comments are passed over. Of the rows that remain above the data, the header is the fullest
    that has words where the body has values.
    """
    if punctuation.separator == SPACES and body.value_columns:
        rows = [[] if _is_sentence(row, at, body, punctuation) else row for at, row in enumerate(rows)]
    wide = [at for at, row in enumerate(rows) if is_wide(row, body)]
    wide = wide or [at for at, row in enumerate(rows) if filled(row)] or [0]
    if not body.value_columns:
        return _head_of_words(rows, wide, body)
    # Of a block of comments, only the last line can be the header.
    wide = [at for at in wide if not all(map(is_comment, rows[at : at + 2]))] or wide
    labelled, first_data = _rows_of_labels(rows, wide, body)
    if not labelled:
        # Rows above the first full one are titles, unless they too begin like data.
        begins_like_data = (at for at in wide if len(rows[at]) >= body.width and body.values_and_labels(rows[at])[0])
        start = next(begins_like_data, min(first_data, wide[-1]))
        while start and is_flawed_data(rows, start - 1, body):
            start -= 1
        return Head(None, start)
    header = _fullest(rows, labelled, body)
    describing = [at for at in labelled if at > header and not body.values_and_labels(rows[at])[0]]
    return Head(header, max([header, *describing]) + 1)


def is_plainly_a_header(row: Row, body: Body, is_set_off: bool) -> bool:
    """Whether a header that was found under other rows of data begins a new table, and is no mere bad row.

    Unless an empty row or a title sets it off, it must give each column of values a name of its own.
    """
    values, labels = body.values_and_labels(row)
    columns = len(body.value_columns)
    if is_set_off:
        return (2 * labels >= columns and labels >= (2 if values else 1)) or has_years_across(row, body)
    names = {cell_at(row, at).strip() for at in body.value_columns}
    return labels == len(names) == columns > 1


def is_wide(row: Row, body: Body) -> bool:
    """Whether the row has more than a title's one cell."""
    return filled(row) > 1 or (filled(row[1:]) > 0 and body.width <= _MOST_COLUMNS_UNDER_ONE_NAME)


def _head_of_words(rows: Sequence[Row], wide: list[int], body: Body) -> Head:
    """With no values to go by, the first full row is the header, unless it is a lone number."""
    if body.width == 1 and _begins_with_a_value([cell_at(rows[at], 0) for at in wide]):
        return Head(None, wide[0])
    header = next((at for at in wide if len(rows[at]) >= body.width), wide[0])
    return Head(header, header + 1)


def _begins_with_a_value(column: list[str]) -> bool:
    """A number with a unit is a name above bare numbers. An amount, such as 5k, is one only above times."""
    first, *others = column
    if (unit := unit_of(first)) and set(map(unit_of, others)) - {None} == {""}:
        return is_plain_amount(unit) and ":" not in others[0]
    return kind_of(first) is Cell.VALUE or is_no_name(first.strip())


def _rows_of_labels(rows: Sequence[Row], wide: list[int], body: Body) -> tuple[list[int], int]:
    """The rows above the data that could be its header, and the first row of data."""
    labelled: list[int] = []
    first_data = len(rows)
    for at in wide:
        values, labels = body.values_and_labels(rows[at])
        has_header = any(filled(rows[above]) >= filled(rows[at]) for above in labelled)
        if labels and is_flawed_data(rows, at, body):
            first_data = at
            break
        # Until a header as full as this row is found, one word or a run of years is enough.
        if labels > values or (not has_header and (labels or is_numbered_header(rows[at], body))):
            labelled.append(at)
        elif values * 2 > len(body.value_columns) or (values and has_header):
            first_data = at
            break
    # A comment can be the header only as the last of these rows, or where # is a cell of its own.
    return [at for at in labelled if not is_comment(rows[at]) or rows[at][0] == "#" or at == labelled[-1]], first_data


def _fullest(rows: Sequence[Row], labelled: list[int], body: Body) -> int:
    """Choose the header among several rows of words: the one with the most different words, or the lowest such.

    A title or a row of groups has fewer. The choice then moves up past a translation or a row of units, and down to a
    row with more cells.
    """
    header = max(reversed(labelled), key=lambda at: _different(rows[at]))
    for above in reversed([at for at in labelled if at < header]):
        # A full row of different words right above is the header too, with units or a translation under it.
        is_full = _different(rows[header]) >= max(_FEWEST_NAMES_OF_A_TWIN, body.width)
        is_twin = is_full and above == header - 1 and _different(rows[above]) == _different(rows[header])
        if is_twin or (_is_units(rows[header]) and filled(rows[above]) >= filled(rows[header])):
            header = above
    below = next((at for at in labelled if at > header), None)
    if below is not None and not _is_units(rows[below]) and filled(rows[below]) > filled(rows[header]):
        return below
    return header


def _is_sentence(row: Row, at: int, body: Body, punctuation: Punctuation) -> bool:
    """Whether a line of space-separated text is prose. Its words are cells, but a header has one for each column."""
    values, labels = body.values_and_labels(row)
    if values > labels and row[:1] != ["#"]:
        return False
    if is_comment(row):
        return len(row) - 1 != body.width and not (len(row) == body.width and _counts_its_rows(body))
    if len(row) == body.width - 1:  # R's header is one short.
        reads_as_a_title = row[0].istitle() and all(word.isalpha() and word.islower() for word in row[1:])
        return not punctuation.has_quoted_rows and (reads_as_a_title or at > 0)
    return len(row) < body.width or len(row) > max(map(len, body.rows))


def _counts_its_rows(body: Body) -> bool:
    """Whether the first column ends in two successive numbers, so that a # above it is its name."""
    numbers = [int(row[0]) for row in body.rows[-2:] if row[0].isdecimal()]
    return len(numbers) == 2 and numbers[1] == numbers[0] + 1


def _different(row: Row) -> int:
    return len({cell.strip() for cell in row} - {""})


def _is_units(row: Row) -> bool:
    cells = [cell for cell in row if cell.strip(" -")]
    return sum(map(describes_a_column, cells)) >= _UNITS_IN_A_ROW * len(cells)


# The names


def lacks_a_name_for_row_names(header: Row, body: Body, punctuation: Punctuation) -> bool:
    """Whether the header is one short, as R writes it above row names, which are all different."""
    if len(header) != body.width - 1 or is_comment(header):
        return False
    if not any(cell_at(row, body.width - 1).strip() for row in body.rows):
        return False  # The lines only end in a separator.
    firsts = [row[0].strip() for row in body.rows]
    if len(set(firsts)) < len(firsts):
        return False
    if punctuation.has_quoted_rows or 0 not in body.value_columns:
        return True
    # Between commas, 55,5 is as likely one number as a row's name and its first value.
    is_whole = all(map(str.isdecimal, firsts))
    return is_whole and (punctuation.separator != "," or all(int(b) - int(a) == 1 for a, b in pairwise(firsts)))


def fills_in(lower: Row, upper: Row, body: Body) -> bool:
    """Whether the lower row names a column that the upper one, merged across, leaves blank."""
    return not _is_units(lower) and any(
        cell_at(lower, at).strip() and not cell_at(upper, at).strip() for at in body.value_columns
    )


def column_names(head: Sequence[Row], header: int, body: Body, dialect: Dialect) -> list[str]:
    """The header's cells, each above its own column, with the help of a row of groups right above."""
    names = list(head[header])
    if dialect.row_names:
        return ["", *names]
    if dialect.separator == SPACES:
        return names[1:] if len(names) == body.width + 1 and names[0] == "#" else names
    groups = head[header - 1] if header else []
    if filled(groups) < 2 or is_comment(groups):
        return names
    # A name that is merged down over both rows stands in the upper one.
    names = [name if name.strip() else cell_at(groups, at) for at, name in enumerate(names)]
    if not dialect.sheets:  # A text file is saved with these names, and its header stays as it was written.
        return names
    counts, group, joined = Counter(names), "", []
    for at, name in enumerate(names):
        group = cell_at(groups, at).strip() or group
        joined.append(f"{group} {name}".strip() if name and counts[name] > 1 and group != name else name)
    return joined
