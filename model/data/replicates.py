"""Repeated readings that stand side by side, as OD1 and OD2 do. A fit wants each in a row of its own."""

import re

import numpy as np

from .. import limits
from . import edits
from .columns import ParsedTable
from .field import Field
from .region import Region
from .table import Kind, Mark, Role, Table

_NUMBERED = re.compile(r"(?P<stem>.*?[^\W\d_]\d{3}|.*?[^\W_])[ _\-#]*(?:[1-9]|[ _\-][a-dA-D])(?P<unit>\s*[(（].*)?")
_CLOSE = 0.25
"""Two readings of one thing differ by less than this share of how much the things do."""


def replicates_of_the_target(parsed: ParsedTable) -> list[Field]:
    """The target and the features that are named like it and nearly equal it, if another feature is left."""
    target = parsed.target
    if target is None or parsed.table.columns[target.index].role or not (own := _NUMBERED.fullmatch(target.header)):
        return []
    features = [field for field in parsed.fields if field.role is Role.FEATURE]
    found = [field for field in features if _stem(field) == own["stem"] and _nearly_equals(field, target)]
    return sorted([*found, target], key=lambda field: field.index) if 0 < len(found) < len(features) else []


def stacked(columns: Region, table: Table) -> Table:
    """The first of the columns gets the others' cells, below its own, in copies of their rows."""
    first, *others = columns.found_in(table).columns
    rows = np.flatnonzero(table.marks == Mark.DATA)
    limits.check_shape(table.height + len(others) * len(rows), table.width)
    block, end = table.grid()[rows], int(rows[-1]) + 1
    for other in reversed(others):
        table = edits.insert_rows(table, end, len(rows))
        copy = block.with_columns(block.to_series(other).alias(block.columns[first]))
        table = edits.write(Region.of(table, range(end, end + len(rows)), range(table.width)), copy)
    if name := _NUMBERED.fullmatch(table.headers[first]):
        table = edits.rename(table, first, name["stem"] + (name["unit"] or ""))
    return edits.delete_columns(table, others)


def _stem(field: Field) -> str | None:
    name = _NUMBERED.fullmatch(field.header)
    return name["stem"] if name else None


def _nearly_equals(field: Field, target: Field) -> bool:
    if not field.contents.kind is target.contents.kind is Kind.NUMBER:
        return False
    differences = field.contents.values - target.contents.values
    known = ~np.isnan(differences)
    return bool(known.sum() > 2 and np.abs(differences[known]).mean() < _CLOSE * target.contents.values[known].std())
