"""The schema of origin.json, which is stored beside a document's recovery copy.

The encoded field names are file keys and must never change.
"""

from typing import ClassVar, Literal

import msgspec
import numpy as np

from model.arrays import Indices
from model.data.io.csv_injection import bare_formulas
from model.data.surroundings import SideColumn, Surroundings, Tie
from model.data.table import texts

type _Alignment = Literal["row", "line", "unknown"]

_TIES: dict[_Alignment, Tie] = {"row": Tie.ROW, "line": Tie.LINE, "unknown": Tie.UNKNOWN}
_ALIGNMENTS = {tie: alignment for alignment, tie in _TIES.items()}


class SideColumnSchema(msgspec.Struct, frozen=True, array_like=True):
    cells: list[str | None]
    alignment: _Alignment


class AdjacentContentSchema(msgspec.Struct, frozen=True, kw_only=True):
    """The rest of the table's file, which a save must write back and an experiment does not hold."""

    texts: tuple[str, str, str]
    """The text before the table, the text after it, and a Markdown table's delimiter row."""
    side_columns: tuple[list[SideColumnSchema], list[SideColumnSchema]] = msgspec.field(name="sides")
    header_line: int
    row_lines: list[int]
    table_line_count: int = msgspec.field(name="own_lines")
    formulas: list[str]

    @classmethod
    def from_surroundings(cls, surroundings: Surroundings, row_ids: Indices) -> AdjacentContentSchema:
        """Store `surroundings` in the order of `row_ids`, since an experiment's rows get new ids when it is opened."""
        left, right = (
            [SideColumnSchema(column.cells.to_list(), _ALIGNMENTS[column.tie]) for column in columns]
            for columns in (surroundings.left, surroundings.right)
        )
        return cls(
            texts=(surroundings.before, surroundings.after, surroundings.rule),
            side_columns=(left, right),
            header_line=surroundings.header_line,
            row_lines=surroundings.lines_of(row_ids).tolist() if left or right else [],
            table_line_count=surroundings.own_lines,
            formulas=bare_formulas(surroundings.as_written),
        )

    def to_surroundings(self) -> Surroundings:
        before, after, rule = self.texts
        left, right = (
            tuple(SideColumn(texts(column.cells), _TIES[column.alignment]) for column in columns)
            for columns in self.side_columns
        )
        return Surroundings(
            before=before,
            after=after,
            left=left,
            right=right,
            header_line=self.header_line,
            row_lines=np.array(self.row_lines, np.intp),
            own_lines=self.table_line_count,
            rule=rule,
            as_written=texts(self.formulas).to_frame(),
        )


class OriginSchema(msgspec.Struct, frozen=True, kw_only=True):
    VERSION: ClassVar[int] = 1

    version: int = 1
    title: str
    path: str | None = None
    stamp: tuple[int, int] | None = None
    is_renamed: bool = msgspec.field(default=False, name="renamed")
    adjacent_content: AdjacentContentSchema | None = msgspec.field(default=None, name="around")
    release_2_texts: tuple[str, str, str] | None = msgspec.field(default=None, name="texts")
    """Release 2.0.0 stored the adjacent content here, without its alignment to the rows."""
