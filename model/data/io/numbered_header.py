"""Telling a header of numbers, such as years, 1, 2, 3 or wavelengths, from a row of data."""

import re
from itertools import pairwise

from ..table import Row
from .body import Body
from .cells import cell_at

_RARE_AMONG_DATA = 10
"""Where one in this many of the other cells looks like a year too, a row of them is nothing special."""
_IN_ORDER_BY_CHANCE = 3
"""This many numbers often rise or fall across a row of data."""
_ROWS_IN_ORDER = 0.2
"""Where more of the other rows run in order, as growth over time does, that order tells nothing."""
_FEWEST_WAVELENGTHS, _FEWEST_SPECTRA = 8, 4


def is_numbered_header(row: Row, body: Body) -> bool:
    """Whether the row's numbers run in order, above rows that do not."""
    if not (numbers := _in_order(row, body)):
        return False
    others = [other for other in body.rows if other is not row]
    cells = [cell for other in others for cell in other]
    if are_years(numbers):
        return sum(bool(re.fullmatch(r"\s*(19|20)\d\d\s*", cell)) for cell in cells) < len(cells) / _RARE_AMONG_DATA
    is_long = len(numbers) > _IN_ORDER_BY_CHANCE
    if is_long and sum(bool(_in_order(other, body)) for other in others) > _ROWS_IN_ORDER * len(others):
        return False
    if numbers not in (list(range(len(numbers))), list(range(1, len(numbers) + 1))):
        return len(numbers) >= _FEWEST_WAVELENGTHS and len(others) >= _FEWEST_SPECTRA
    # A short count could also be the first row of someone's small whole numbers, but not above fractions.
    fractions = sum("." in cell for cell in cells)
    if numbers == [0, 1]:
        return fractions > len(others)
    return is_long or (numbers != [1, 2] and fractions > len(others) / 2)


def has_years_across(row: Row, body: Body) -> bool:
    return are_years(_in_order(row, body)) and is_numbered_header(row, body)


def _in_order(row: Row, body: Body) -> list[float]:
    """The row's numbers, if they only rise or only fall."""
    cells = [cell_at(row, at).strip() for at in body.value_columns]
    numbers = [float(cell) for cell in cells if re.fullmatch(r"[0-9]{1,4}(\.[0-9]*[1-9])?", cell)]
    steps = {(after > before) - (after < before) for before, after in pairwise(numbers)}
    return numbers if len(numbers) >= len(cells) - 1 and steps in ({1}, {-1}) else []


def are_years(numbers: list[float]) -> bool:
    return all(number.is_integer() and 1900 <= number <= 2100 for number in numbers)
