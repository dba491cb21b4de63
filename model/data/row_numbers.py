"""Telling a column that numbers or identifies the rows from one that measures them.

It takes two witnesses: a name such as ID, and values that count or label. The more else a name can mean, the more is
asked of the values.
"""

import re
from collections.abc import Sequence

import numpy as np

from ..arrays import Vector
from .field import Field
from .table import Kind, Table

_ONLY_AN_IDENTIFIER = re.compile(
    r"(?i:.+[ _.]id|row( ?(id|no\.?|number))?|unnamed: ?\d+|.*(编号|序号|編號|序號)|行号|学号|工号)|.*[a-z]I[Dd]|id"
)
_USUALLY_AN_IDENTIFIER = re.compile(r"#|№|no\.|nr\.?|sl?\.? ?no\.?|id|idx", re.IGNORECASE)
"""ID is also an inner diameter, and # a count of things."""
_SOMETIMES_AN_IDENTIFIER = re.compile(
    r"no|index|(obs|observation|case|record|subject|participant|respondent|serial)\.?([ _]?(no\.?|number|#))?"
    r"|(sample|student|patient|item)[ _]?(no\.?|number|#)|观测值?|样本号"
    r"|row[ _.]?(no\.?|num(ber)?|names?|index|#)",
    re.IGNORECASE,
)
"""NO is also nitric oxide, and an index one of prices."""
_OUTER_DIAMETER = re.compile(r"o\.?d\b", re.IGNORECASE)
_IN_STEP = 0.8
"""The share of its steps that are 1, in a count from which a few rows were dropped."""
_DENSE = 0.8
"""The share of the numbers in its range that a count still has, after it was also shuffled."""
_NEVER_DISTINCT_BY_CHANCE = 20
"""Among this many whole measurements, some would be the same."""
_SELDOM_REPEATED = 0.8
"""The share of distinct values in a key of which a few occur again, as when a patient comes back."""
_SMALLEST_SERIAL_NUMBER = 1000


def is_row_number(table: Table, field: Field, fields: Sequence[Field]) -> bool:
    """Whether this one of the table's `fields` only numbers or identifies the rows."""
    column = table.columns[field.index]
    header = column.header.strip()
    names = (_ONLY_AN_IDENTIFIER, _USUALLY_AN_IDENTIFIER, _SOMETIMES_AN_IDENTIFIER)
    if not table.dialect.has_header or (header and not any(name.fullmatch(header) for name in names)):
        return False
    if field.contents.kind is not Kind.NUMBER or np.any(field.contents.values % 1 > 0) or _is_a_bore(field, fields):
        return False
    if _ONLY_AN_IDENTIFIER.fullmatch(header):
        return True
    if field.index == 0 and table.dialect.quotes_row_names and column.cells.is_unique().all():
        return True
    values = field.contents.values[np.argsort(table.row_ids)]  # As they stood before any sorting.
    values = values[~np.isnan(values)]
    if counts_rows(values):
        return True
    if header and not _USUALLY_AN_IDENTIFIER.fullmatch(header):
        return False
    is_rising = bool(np.all(np.diff(values) > 0))
    distinct = len(np.unique(values))
    if not header:
        is_first = all(other.contents.kind is Kind.EMPTY for other in fields[: field.index])
        return is_first and (is_rising or distinct == len(values) >= _NEVER_DISTINCT_BY_CHANCE)
    is_a_key = distinct >= max(_NEVER_DISTINCT_BY_CHANCE, _SELDOM_REPEATED * len(values))
    return is_rising or is_a_key or _are_serial_numbers(values) or _counts_groups(values)


def may_be_measurements(table: Table, field: Field) -> bool:
    """Whether a row number is in doubt: its name can mean something else, and its values are no plain count."""
    is_row_names = field.index == 0 and (table.dialect.row_names or table.dialect.quotes_row_names)
    if is_row_names or _ONLY_AN_IDENTIFIER.fullmatch(table.columns[field.index].header.strip()):
        return False
    values = field.contents.values
    return not counts_rows(np.unique(values)) and not _are_serial_numbers(values[~np.isnan(values)])


def _is_a_bore(field: Field, fields: Sequence[Field]) -> bool:
    """Whether ID is an inner diameter: it counts nothing, and is less than an OD in every row."""
    if field.header.strip().lower() != "id" or counts_rows(field.contents.values):
        return False
    outer = (other.contents for other in fields if _OUTER_DIAMETER.match(other.header))
    return any(each.kind is Kind.NUMBER and not np.any(field.contents.values >= each.values) for each in outer)


def counts_rows(values: Vector) -> bool:
    """Whether the values go 1, 2, 3…, from any start, though a few rows may have been dropped and the rest shuffled."""
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return len(values) == 1
    if np.mean(np.diff(values) == 1) >= _IN_STEP:
        return True
    return len(np.unique(values)) == len(values) > _DENSE * float(np.ptp(values))


def _are_serial_numbers(values: Vector) -> bool:
    """Long numbers, all with as many digits."""
    low, high = values.min(), values.max()
    return bool(low >= _SMALLEST_SERIAL_NUMBER and int(np.log10(low)) == int(np.log10(high)))


def _counts_groups(values: Vector) -> bool:
    """Whether each subject has several rows: 1, 1, 2, 2, 3, 3 in any order, or runs of any numbers."""
    distinct = np.unique(values)
    stands_in_runs = np.count_nonzero(np.diff(values)) + 1 == len(distinct) <= len(values) / 2
    return bool(stands_in_runs or (distinct[0] <= 1 and counts_rows(distinct)))
