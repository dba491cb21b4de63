"""Saving a table only once it is known to open again as it is shown.

A text file holds cells alone. Which rows and columns are in the fit is worked out from them at each opening, and an
edit can change what that comes to.
"""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...i18n import _, listing, shortened
from ...progress import Progress, unwatched
from ..columns import ParsedTable, parse
from ..field import Field
from ..table import MARKDOWN, Table
from .cell_range import CellRange
from .options import ReadOptions
from .reading import read_table
from .writing import write_table

_WRITING = 0.5
"""The share of a checked save that writing takes."""


class OpensDifferently(Exception):
    """The file was not saved, since it would give another fit."""

    def __init__(self, differences: dict[str, str]) -> None:
        super().__init__(differences)
        self.differences = differences
        """A sentence for each kind of difference."""


def save_checked(
    table: Table, path: Path, options: ReadOptions, accepted: Collection[str] = (), progress: Progress = unwatched
) -> None:
    """`options` are those that the file will be read with. The `accepted` kinds of difference do not stop the save."""
    # The file does not record that a guess about codes or letter case was undone, so opening it makes that again.
    options = replace(options, value_format=replace(options.value_format, gaps=(), keep_codes=False, letter_case=None))
    if table.dialect.separator == MARKDOWN:  # The draft's name does not say so.
        options = replace(options, separator=MARKDOWN)

    def check(draft: Path) -> None:
        shown = parse(table, progress=lambda _done: progress(_WRITING))
        if shown.target is None or not shown.features:
            return
        try:
            reopened = read_table(draft, options, lambda done: progress(_WRITING + done * (1 - _WRITING)))
        except InputError:
            found = {"unreadable": _("It would not be read as a table.")}
        else:
            found = differences(shown, parse(reopened, progress=lambda _done: progress(1)))
        if not found.keys() <= set(accepted):
            raise OpensDifferently(found)

    write_table(table, path, lambda done: progress(done * _WRITING), check)


def options_after_saving(table: Table, before: ReadOptions) -> ReadOptions:
    """The user's word on how to read the file, brought up to date with where the saved table stands in it."""
    dialect = table.dialect
    top, left = dialect.offset[0] + len(dialect.titles), dialect.offset[1]
    cells = CellRange(top, left, top + dialect.has_header + table.height, left + table.width)
    return ReadOptions(
        separator=dialect.separator if before.separator else None,
        header_row=None if before.header_row is None else top + 1 if dialect.has_header else 0,
        value_format=table.value_format,
        cell_range=cells if before.cell_range else None,
    )


def differences(shown: ParsedTable, reopened: ParsedTable) -> dict[str, str]:
    """What would make the fit of the reopened table another."""
    assert shown.target
    if reopened.target is None:
        return {"target": _("It would have no target.")}
    if reopened.target.header != shown.target.header:
        message = _("The target would be {other}, not {name}.")
        return {"target": message.format(other=shortened(reopened.target.name), name=shortened(shown.target.name))}
    found = {}
    features = {field.header: field for field in reopened.features}
    headers = {field.header for field in shown.features}
    if gained := [field.name for field in reopened.features if field.header not in headers]:
        found["gained"] = _("These columns would become features: {names}.").format(names=listing(gained))
    if lost := [field.name for field in shown.features if field.header not in features]:
        found["lost"] = _("These columns would be ignored: {names}.").format(names=listing(lost))
    kept = [field for field in shown.features if field.header in features]
    before = _fitted_values(shown, [*kept, shown.target])
    after = _fitted_values(reopened, [*(features[field.header] for field in kept), reopened.target])
    if len(before[0]) != len(after[0]):
        message = _("The fit would have {other:,} rows, not {count:,}.")
        found["rows"] = message.format(other=len(after[0]), count=len(before[0]))
    elif not all(map(np.array_equal, before, after, strict=True)):
        found["values"] = _("Some cells would be read as other values.")
    return found


def _fitted_values(parsed: ParsedTable, fields: list[Field]) -> list[np.ndarray]:
    """Each of these columns, in the rows that are whole in all of them."""
    rows = parsed.rows_in_play()
    for field in fields:
        rows[field.contents.unusable] = False
    return [field.contents.values[rows] for field in fields]
