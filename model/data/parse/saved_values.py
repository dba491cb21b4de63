"""Keep a column's values as its experiment was saved with them, whatever the parser's rules have become."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ...arrays import Indices
from ..table import Kind, ValueFormat
from .contents import Contents


@dataclass(frozen=True, eq=False)
class SavedValues:
    """They hold while rows are sorted, deleted or left out, and lapse once the column's text or format is edited."""

    contents: Contents
    cells: pl.Series
    """The text that they were parsed from. This and `contents` are indexed by row id."""
    stated_kind: Kind | None
    value_format: ValueFormat

    def restore_contents(
        self, cells: pl.Series, row_ids: Indices, stated_kind: Kind | None, value_format: ValueFormat
    ) -> Contents | None:
        """Return the saved contents of the rows `row_ids`, whose text is now `cells`, or None if they have lapsed."""
        value_format = replace(value_format, year_start=self.value_format.year_start)  # It affects no cell's value.
        if (stated_kind, value_format) != (self.stated_kind, self.value_format) or not len(self.cells):
            return None
        saved_rows = np.minimum(row_ids, len(self.cells) - 1)
        is_blank = (cells.fill_null("") == "").to_numpy()
        is_unchanged = cells.eq_missing(self.cells.gather(saved_rows)).to_numpy() & (row_ids == saved_rows)
        if not np.all(is_unchanged | is_blank):
            return None
        values = np.where(is_blank, np.nan, self.contents.values[saved_rows])
        return replace(self.contents, values=values, gaps=is_blank | self.contents.gaps[saved_rows], is_restored=True)


def is_parsed_equally(saved: Contents, current: Contents) -> bool:
    """Return whether both give the same fit and parse new rows alike, with no question for the user in `current`."""
    if current.is_ambiguous or (saved.kind, saved.levels) != (current.kind, current.levels):
        return False
    if saved.kind in (Kind.TEXT, Kind.EMPTY):
        return True
    if (saved.unit, saved.time_style) != (current.unit, current.time_style):
        return False
    return np.array_equal(saved.values, current.values, equal_nan=True) and np.array_equal(saved.gaps, current.gaps)
