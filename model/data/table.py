"""A table as it was typed: every cell is text, and an edit makes a new table that shares the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..arrays import Indices, Vector
from ..i18n import N_
from .surroundings import Surroundings
from .terms.expression import Node

if TYPE_CHECKING:
    from .parse.saved_values import SavedValues

type Row = Sequence[str]
type ValueLabels = tuple[tuple[str, float], ...]

SPACES = " "
MARKDOWN = "markdown"
EITHER_COMMA = "，,"
SEPARATORS = {
    "\t": N_("tabs"),
    ";": N_("semicolons"),
    ",": N_("commas"),
    "，": N_("full-width commas"),
    "；": N_("full-width semicolons"),
    "|": N_("vertical bars"),
    EITHER_COMMA: N_("commas of both widths"),
    SPACES: N_("spaces"),
    MARKDOWN: N_("Markdown table"),
}


class Role(StrEnum):
    FEATURE = "feature"
    TARGET = "target"
    IGNORED = "ignored"


class Mark(IntEnum):
    """Why a row stays out of the fit. Experiment files store these names."""

    DATA = 0
    LEFT_OUT = 1
    UNITS = 2
    TOTAL = 3
    NOTE = 4
    TOO_LONG = 5
    TOO_SHORT = 6


class Kind(StrEnum):
    """What a column holds. The user can choose one of the first three."""

    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"
    EMPTY = "empty"


class Period(StrEnum):
    """What the number after a year counts, in a cell such as 2018.1 or 2011-12."""

    MONTHS = "months"
    QUARTERS = "quarters"
    HALVES = "half-years"
    WEEKS = "weeks"
    YEARS = "school-years"


FIRST_YEARS = range(1000, 9901)
"""Where a century of four-digit years can begin."""
YEAR_STARTS = range(1, 53)
"""The months, quarters or weeks with which a fiscal year can start."""


@dataclass(frozen=True)
class ValueFormat:
    """What the user has said about how values are written. None leaves it to the cells."""

    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    gaps: tuple[str, ...] = ()
    keep_codes: bool = False
    """Whether a number such as −999 counts as a number even where it lies far from all the others."""
    letter_case: Literal["keep", "ignore"] | None = None
    """Whether AA and aa are two categories or one."""
    first_year: int | None = None
    """Two-digit years are among the hundred that begin with this one."""
    periods: Period | None = None
    midnight: Literal["next-day", "same-day"] | None = None
    """Which day 00:20 is on, beside 23:40."""
    utc_offsets: Literal["apply", "ignore"] | None = None
    release: Literal[2, 3] | None = None
    """The major release whose parsing rules apply instead of the current ones. Only migrations set it, briefly."""
    year_start: int | None = None
    """The month, quarter or week with which each year of a year column starts: 4 for April to March."""

    def __post_init__(self) -> None:
        if self.first_year is not None and self.first_year not in FIRST_YEARS:
            raise ValueError("first_year")
        if self.year_start is not None and self.year_start not in YEAR_STARTS:
            raise ValueError("year_start")


@dataclass(frozen=True)
class Dialect:
    """Everything about the file but its cells, kept so that saving gives the same kind of file."""

    encoding: str = "utf-8"
    separator: str = ","
    newline: str = "\r\n"
    sep_line: bool = False
    titles: tuple[tuple[str, ...], ...] = ()
    has_header: bool = True
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    empty_last_rows: int = 0
    """How many the file ended with. Any more are rows that were never used, and are not saved."""
    quotes_row_names: bool = False
    """Whether a first column with no name has its cells in quotes, as R writes its row names."""
    row_names: bool = False
    """Whether the first column is R's row names, which have no cell in the header."""
    offset: tuple[int, int] = (0, 0)
    """The rows of the sheet above the titles, and its columns to the left of the table."""
    cell_range: str = ""
    other_blocks: tuple[str, ...] = ()
    """Where the table and the sheet's other blocks stand, as in A1:C31. Empty if the table is the whole sheet."""


@dataclass(frozen=True, eq=False)
class Column:
    header: str
    cells: pl.Series
    """Text. Null stands for a cell that a short line never had."""
    role: Role | None = None
    kind: Kind | None = None
    """The user's choices, if they made them."""
    declared: Kind | None = None
    """What its file says that it holds, as a statistics package's does. That wins over any guess."""
    value_labels: ValueLabels = ()
    """The number behind each of its words, in a statistics package's file. It is read so if it is read as numbers."""
    baseline: str = ""
    """The category that the others are compared with, if the user has chosen one."""
    rank: int | None = None
    """Its place among the features, where they were asked for in an order of their own."""
    saved_values: SavedValues | None = None
    """The values that its experiment was saved with, if the current rules would parse the cells differently."""
    key: object = field(default_factory=object)
    """The same in every version of this column, wherever it is moved."""
    allocated: int = 0
    """The bytes that edits of its cells have taken so far."""


@dataclass(frozen=True)
class Term:
    """A formula over the columns, such as log(price). It has a role as a column does."""

    expression: Node
    role: Role = Role.FEATURE
    rank: int | None = None


class WeightType(StrEnum):
    """What a row's weight w means. All types give the same coefficients, but not the same uncertainty."""

    FREQUENCY = "frequency"
    """The row stands for w identical cases or, if its target is a proportion, for w trials."""
    SAMPLING = "sampling"
    """The row is one case, sampled with a probability proportional to 1/w."""
    PRECISION = "precision"
    """The row is one case, whose variance is proportional to 1/w."""
    MEASUREMENT_ERROR = "errors"
    """The column holds the row's known standard deviation σ, and w is 1/σ²."""


@dataclass(frozen=True)
class Weighting:
    """A column or a term that says how much each row counts."""

    expression: Node
    weight_type: WeightType | None = None
    """None leaves it to `infer_weight_type`."""

    @property
    def are_errors(self) -> bool:
        return self.weight_type is WeightType.MEASUREMENT_ERROR


@dataclass(frozen=True)
class Grouping:
    """The user's word on which column puts the rows in groups."""

    key: object | None
    """None says that the rows are independent."""


@dataclass(frozen=True)
class Searched:
    """That a search chose the terms, which makes them look better than they are."""

    target: object
    """Its column's key."""
    terms: frozenset[Node]
    added: frozenset[Node]
    """Those that the table did not have, and that another search may delete."""
    optimism: float
    """How many times larger the error on unseen rows is than cross-validating these terms shows."""
    groups: object | None = None
    """The key of the column on whose unseen groups the search was judged."""


@dataclass(frozen=True)
class SavedChoices:
    """Choices that an experiment was saved with, which differ from the current rules and which no setting expresses."""

    omitted_features: frozenset[str] = frozenset()
    """The stored keys of the features to drop first from a collinear set."""
    blank_labels_are_groups: bool = False
    """Whether each row with no group label is a group of its own, as in release 3.0.0."""
    duplicates_are_independent: bool = False
    """Whether copies of a row count as separate cases, however frequent they are."""


class RowIdSource:
    """Gives out row ids to all versions of one table. It never gives one twice, even after an undo."""

    def __init__(self) -> None:
        self.issued = 0

    def take(self, count: int) -> Indices:
        first = self.issued
        self.issued = first + count
        return np.arange(first, first + count)


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    marks: NDArray[np.int8]
    value_format: ValueFormat
    dialect: Dialect
    row_ids: Indices
    """A row keeps its id through every edit, wherever it is moved."""
    id_source: RowIdSource
    surroundings: Surroundings | None = None
    terms: tuple[Term, ...] = ()
    weighting: Weighting | None = None
    grouping: Grouping | None = None
    """Without it, groups are looked for."""
    condition: Node | None = None
    """Rows for which it is not true stay out of the fit."""
    searched: Searched | None = None
    saved_choices: SavedChoices = SavedChoices()
    may_be_totals: tuple[int, ...] = ()
    """The ids of rows that were read as data, though either their name or their numbers are those of a total."""

    @classmethod
    def new(
        cls,
        columns: Sequence[Column],
        marks: NDArray[np.int8] | None = None,
        value_format: ValueFormat | None = None,
        dialect: Dialect | None = None,
    ) -> Table:
        if marks is None:
            marks = np.zeros(len(columns[0].cells), np.int8)
        source = RowIdSource()
        row_ids = source.take(len(marks))
        return cls(tuple(columns), marks, value_format or ValueFormat(), dialect or Dialect(), row_ids, source)

    @classmethod
    def of(cls, headers: Row, rows: Sequence[Row]) -> Table:
        cells = grid_of(rows, len(headers)).get_columns()
        return cls.new(list(map(Column, headers, cells, strict=False)))

    @property
    def needs_an_experiment(self) -> bool:
        """Whether it holds any `choices`. Only an experiment can store those."""
        return any(self.choices)

    @property
    def choices(self) -> tuple[object, ...]:
        """Its terms, weights, groups, condition and baselines."""
        baselines = {column.key: column.baseline for column in self.columns if column.baseline}
        return self.terms, self.weighting, self.grouping, self.condition, baselines

    @property
    def height(self) -> int:
        return len(self.marks)

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def headers(self) -> list[str]:
        return [column.header for column in self.columns]

    @cached_property
    def positions(self) -> dict[object, int]:
        """The position of each column, by its key."""
        return {column.key: at for at, column in enumerate(self.columns)}

    def cell(self, row: int, column: int) -> str:
        return self.columns[column].cells[row] or ""

    def grid(self) -> pl.DataFrame:
        return grid_from(column.cells for column in self.columns)

    def rows_marked(self, mark: Mark) -> Indices:
        return np.flatnonzero(self.marks == mark.value)  # Beside an enum, numpy would widen every mark.

    def has_text_of(self, other: Table) -> bool:
        """Whether only roles, terms, marks or the format of values have changed since `other`."""
        return self.width == other.width and all(
            mine.cells is theirs.cells and mine.header == theirs.header
            for mine, theirs in zip(self.columns, other.columns, strict=True)
        )


def empty_last_rows(columns: Sequence[Column]) -> int:
    """How many rows at the end have no text at all."""
    count = len(columns[0].cells)
    for column in columns:
        if count == 0 or column.cells[-1]:
            return 0
        filled = (column.cells.tail(count) != "").arg_true()
        if len(filled):
            count -= filled[-1] + 1
    return count


def texts(values: Iterable[str | None]) -> pl.Series:
    return pl.Series("", list(values), pl.String)


def as_cells(values: Vector, has_decimal_commas: bool) -> pl.Series:
    """Numbers in full. NaN is a blank."""
    cells = pl.Series(values).fill_nan(None).cast(pl.String).fill_null("")
    return cells.str.replace(".", ",", literal=True) if has_decimal_commas else cells


def blanks(count: int) -> pl.Series:
    return texts([""]).new_from_index(0, count) if count else texts([])


def grid_from(columns: Iterable[pl.Series]) -> pl.DataFrame:
    """The columns, named "0", "1", …"""
    return pl.DataFrame({str(at): cells for at, cells in enumerate(columns)})


def grid_of(rows: Sequence[Row], width: int = 0) -> pl.DataFrame:
    """Rows of any lengths as columns, with null where a row is short."""
    width = max(width, max(map(len, rows), default=0))
    return grid_from(texts([row[at] if at < len(row) else None for row in rows]) for at in range(width))


def rows_of(grid: pl.DataFrame) -> list[list[str]]:
    """The reverse of `grid_of`."""
    rows = []
    for cells in grid.iter_rows():
        end = next((at for at in range(len(cells), 0, -1) if cells[at - 1] is not None), 0)
        rows.append([cell or "" for cell in cells[:end]])
    return rows
