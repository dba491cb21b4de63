"""Telling a first row of data that has an odd cell, such as a typing slip, from a header such as dose,1,2,3."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..parse.numbers import unit_of
from ..table import Row
from .body import Body
from .cells import Cell, cell_at, is_comment, kind_at, kind_of, names_a_time
from .numbered_header import are_years, is_numbered_header

_COMPARED_ROWS = 30
_VALUES_FOR_EACH_ODDITY = 4
"""A wide row may have one more odd cell, and one unusual value, for this many values."""
_NEARLY_ALL = 0.8
_SPOILED_NUMBER = re.compile(r"([<>≤≥~≈] ?)?[-+]?\.?[0-9][0-9OolI.,]*")
"""Such as 1O.5, 12..3 or <5. It begins with a digit, since O2 is a name."""
_NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")
_ROUND = re.compile(r"[0-9]?5?|12|16|32|64")
"""The significant digits of the numbers that people choose, as for doses and times."""


def is_flawed_data(rows: Sequence[Row], at: int, body: Body) -> bool:
    """Whether this row is like the data under it but for an odd cell, and its numbers are no run of names."""
    row = rows[at]
    if len(row) < body.width or is_comment(row):
        return False
    values = [column for column in body.value_columns if _is_a_value(row, column, body)]
    odd = [cell_at(row, column).strip() for column in body.value_columns if column not in values]
    allowance = len(values) // _VALUES_FOR_EACH_ODDITY
    if not 1 <= len(odd) <= 1 + allowance:
        return False

    below = [other for other in rows[at + 1 : at + 1 + _COMPARED_ROWS] if body.values_and_labels(other)[0]]
    columns = [[cell_at(other, column).strip() for other in below] for column in range(body.width)]
    if sum(not _belongs(row[column].strip(), columns[column]) for column in values) > allowance:
        return False
    words = [column for column in range(body.width) if column not in body.value_columns]
    words = [column for column in words if kind_at(row, column) is Cell.WORDS]
    if not any(odd):  # A title has blanks beside it too.
        return bool(values or words) and all(row[column].strip() in columns[column] for column in words)
    if any(_heads_categories(row[column].strip(), columns[column]) for column in words):
        return False
    numbers = [number for column in values if (number := _number_in(row[column])) is not None]
    if all(map(is_no_name, odd)):
        return not (len(numbers) > 2 and _count_up(numbers))
    return bool(values) and not (_run_like_names(numbers) or is_numbered_header(row, body))


def is_no_name(cell: str) -> bool:
    """Whether it marks a gap or is a spoiled number. Na may be sodium."""
    return (kind_of(cell) is Cell.GAP and not cell.istitle()) or bool(_SPOILED_NUMBER.fullmatch(cell))


def _is_a_value(row: Row, column: int, body: Body) -> bool:
    """A date above plain numbers is none."""
    return kind_at(row, column) is Cell.VALUE and (column in body.time_columns or not names_a_time(row[column]))


def _number_in(cell: str) -> float | None:
    found = None if names_a_time(cell) else _NUMBER.search(cell)
    return float(found[0].replace(",", ".")) if found else None


def _belongs(cell: str, column: list[str]) -> bool:
    """Whether a value is written as the column's are, and lies no further from them than they spread."""
    if (number := _number_in(cell)) is None:
        return any(map(names_a_time, column))
    alike = [other for other in column if unit_of(other) == unit_of(cell)]
    if not (others := [other for other in map(_number_in, alike) if other is not None]):
        return False
    if not _has_decimals(cell) and sum(map(_has_decimals, alike)) > _NEARLY_ALL * len(alike):
        return False
    if are_years([number]) and sum(are_years([other]) for other in others) < _NEARLY_ALL * len(others):
        return False
    spread = max(others) - min(others)
    return min(others) - spread <= number <= max(others) + spread


def _has_decimals(cell: str) -> bool:
    return "." in cell or "," in cell


def _heads_categories(cell: str, column: list[str]) -> bool:
    """Whether the column repeats a few words, and this is none of them."""
    return cell not in column and 2 * len(set(column)) <= len(column)


def _count_up(numbers: list[float]) -> bool:
    return {after - before for before, after in pairwise(numbers)} == {1}


def _run_like_names(numbers: list[float]) -> bool:
    """Whether they are in order, and round, evenly spaced or multiples of the least."""
    if not numbers or numbers not in (sorted(numbers), sorted(numbers, reverse=True)):
        return False
    digits = [re.sub(r"\D", "", f"{each:g}").strip("0") for each in numbers]
    if len(numbers) == 1:  # One number alone is too often round by chance.
        return len(digits[0]) <= 1
    if _count_up(numbers) or all(map(_ROUND.fullmatch, digits)):
        return True
    steps = {round(after - before, 9) for before, after in pairwise(numbers)}
    least = min(filter(None, map(abs, numbers)))
    return len(numbers) > 2 and (len(steps) == 1 or all(each % least == 0 for each in numbers))
