"""A table parsed: each column's name, unit, values and role."""

import dataclasses
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from ..arrays import Indices, Mask, spread_over
from ..errors import InputError
from ..i18n import _, listing, shortened
from ..progress import Progress, unwatched
from ..threads import in_parallel
from .field import Field
from .names import names_and_units
from .parse.codes import shared_codes
from .parse.contents import Contents, Hint, read_contents
from .parse.heading import Heading
from .parse.numbers import usual_decimal
from .roles import WORKED_OUT, with_roles
from .table import Column, Kind, Mark, Role, Table, Term, texts
from .terms.expression import Node, Reference, column_keys
lazy from .condition import rows_that_fail

_ROWS_WORTH_THREADS = 50_000


@dataclass(frozen=True, eq=False)
class ParsedTable:
    table: Table
    fields: tuple[Field, ...]
    decimal: str | None
    not_data: Indices
    """Rows of units, totals and notes, which say nothing about what a column holds."""
    hints: tuple[Hint, ...]
    read_alone: tuple[Contents, ...]
    """Each column as its own cells have it, before the other columns have had their say."""
    empty_rows: Indices
    data_rows: int
    """How many rows are neither `not_data` nor empty."""
    filtered_out: Indices = dataclasses.field(default_factory=lambda: np.arange(0))
    """The rows that do not meet the table's condition."""
    why_no_subset: str = ""
    """Why that condition cannot be applied."""

    @cached_property
    def target(self) -> Field | None:
        return next((field for field in self.fields if field.role is Role.TARGET), None)

    @property
    def features(self) -> list[Field]:
        """The columns that are features as they are."""
        return [field for field in self.fields if field.role is Role.FEATURE]

    @cached_property
    def target_term(self) -> Node | None:
        chosen = (term.expression for term in self.table.terms if term.role is Role.TARGET)
        return next(chosen, self.reference(self.target) if self.target else None)

    @cached_property
    def feature_terms(self) -> list[Node]:
        """In the order that was asked for; else the columns, and then the other terms."""
        terms = [Term(self.reference(field), rank=self.table.columns[field.index].rank) for field in self.features]
        terms += (term for term in self.table.terms if term.role is Role.FEATURE and not self.uses_target(term))
        return [
            term.expression for term in sorted(terms, key=lambda term: math.inf if term.rank is None else term.rank)
        ]

    @property
    def feature_column_keys(self) -> frozenset[object]:
        """The keys of the columns that `feature_terms` reference."""
        return frozenset(key for term in self.feature_terms for key in column_keys(term))

    @cached_property
    def used(self) -> dict[int, Field]:
        """The columns that the target, the features and the row weights are made from, by position."""
        weighting = self.table.weighting
        terms = filter(None, [self.target_term, *self.feature_terms, weighting.expression if weighting else None])
        return {field.index: field for term in terms for field in map(self.field_of, column_keys(term))}

    @property
    def ignored_columns(self) -> list[str]:
        """Those that the user did not ask to ignore, each with the reason."""
        ignored = (field for field in self.fields if field.why_ignored and field.index not in self.used)
        return [f"{field.name} ({_(field.why_ignored)})" for field in ignored]

    @property
    def workings(self) -> list[Field]:
        return [field for field in self.fields if field.why_ignored == WORKED_OUT]

    def rows_in_play(self) -> Mask:
        """A new mask of the rows that are not marked, empty or filtered out."""
        rows: Mask = self.table.marks == Mark.DATA.value
        rows[self.empty_rows] = rows[self.filtered_out] = False
        return rows

    def gaps_in(self, field: Field) -> int:
        """Among the rows of data. Bad cells count too."""
        contents = field.contents
        filled = np.count_nonzero(~contents.gaps) if contents.kind is Kind.TEXT else contents.count
        return max(0, self.data_rows - int(filled))

    def field_of(self, key: object) -> Field:
        return self.fields[self.table.positions[key]]

    def kind_of(self, key: object) -> Kind:
        return self.field_of(key).contents.kind

    def reference(self, field: Field) -> Reference:
        return Reference(self.table.columns[field.index].key)

    def uses_target(self, term: Term) -> bool:
        return self.target is not None and self.reference(self.target).key in column_keys(term.expression)

    def named(self, wanted: str, by_position: bool = True) -> Field | None:
        """The column with this header or, failing that, at this position from 1, or with this name."""
        if found := [
            field for field in self.fields if wanted in (field.header, self.table.columns[field.index].header)
        ]:
            return found[0]
        if by_position and wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(self.fields):
            return self.fields[int(wanted) - 1]
        key = wanted.strip().casefold()
        found = [field for field in self.fields if key in (field.header.casefold(), field.name.casefold())]
        return min(found, key=lambda field: field.name != wanted.strip(), default=None)

    def with_suffix(self, wanted: str) -> Field | None:
        """The only column whose header is this name and then a suffix. Of x (a) and X (b), x means the first."""
        found = [field for field in self.fields if field.label.is_suffixed(wanted)]
        if len(found) > 1:
            found = [field for field in found if field.header.startswith(wanted.strip())]
        return found[0] if len(found) == 1 else None

    def find(self, wanted: str) -> Field:
        if field := self.named(wanted) or self.with_suffix(wanted):
            return field
        raise InputError(self.no_column(wanted))

    def no_column(self, wanted: str) -> str:
        if alike := [field.header for field in self.fields if field.label.is_suffixed(wanted)]:
            message = _(
                "{name} could be any of these columns: {names}. Give the whole name, in a term between backticks."
            )
            return message.format(name=shortened(wanted), names=listing(alike))
        message = _("There is no column called {name}. The columns are: {names}.")
        return message.format(name=shortened(wanted), names=listing((field.header for field in self.fields), 30))


def parse(table: Table, previous: ParsedTable | None = None, progress: Progress = unwatched) -> ParsedTable:
    """Columns that are as they were in `previous` are not read again."""
    not_data = np.flatnonzero(table.marks > Mark.LEFT_OUT.value)
    decimal = decimal_of(table)
    names, units = names_and_units(table)
    hints = tuple(
        Hint(unit, Heading.of(name.without_unit), _stated_kind(column), column.value_labels, column.saved_values)
        for name, unit, column in zip(names, units, table.columns, strict=True)
    )
    known = {}
    same_rules = previous and (previous.table.value_format, previous.decimal) == (table.value_format, decimal)
    if previous and same_rules and np.array_equal(previous.not_data, not_data):
        earlier = zip(previous.table.columns, previous.hints, previous.read_alone, strict=True)
        known = {(id(column.cells), hint): contents for column, hint, contents in earlier}

    def read(at: slice) -> Contents:
        cells, hint = table.columns[at.start].cells, hints[at.start]
        if contents := known.get((id(cells), hint)):
            return contents
        cells, saved = blank_rows(cells, not_data), hint.saved_values
        restored = saved.restore_contents(cells, table.row_ids, hint.kind, table.value_format) if saved else None
        return restored or read_contents(cells, table.value_format, decimal, hint)

    read_alone = in_parallel(read, table.width, 1, progress, is_worth_threads=table.height > _ROWS_WORTH_THREADS)
    codes = {code for contents in read_alone for code in contents.codes}
    fields = [
        Field(name, contents.unit or unit, _with_shared_codes(contents, codes))
        for name, unit, contents in zip(names, units, read_alone, strict=True)
    ]
    empty = _empty_rows(table, min((field.contents.unusable for field in fields), key=len, default=not_data))
    data_rows = table.height - len(np.union1d(not_data, empty))
    parsed = ParsedTable(
        table, with_roles(table, fields), decimal, not_data, hints, tuple(read_alone), empty, data_rows
    )
    try:
        return replace(parsed, filtered_out=rows_that_fail(table.condition, parsed)) if table.condition else parsed
    except InputError as refusal:
        return replace(parsed, why_no_subset=str(refusal))


def blank_rows(cells: pl.Series, rows: Indices) -> pl.Series:
    """Return `cells` with no text in `rows`."""
    return cells.clone().scatter(rows, "") if len(rows) else cells


def _empty_rows(table: Table, rows: Indices) -> Indices:
    """Those of the `rows` in which every cell is blank."""
    for column in table.columns:
        if len(rows):
            rows = rows[(column.cells.gather(rows).fill_null("").str.strip_chars() == "").to_numpy()]
    return rows


def _stated_kind(column: Column) -> Kind | None:
    """The user's word, or else the file's. A labelled scale that is made the target is its numbers."""
    is_a_scale = column.value_labels and column.role is Role.TARGET
    return column.kind or column.declared or (Kind.NUMBER if is_a_scale else None)


def _with_shared_codes(contents: Contents, codes: set[float]) -> Contents:
    """A number that is a missing-value code in one column needs less evidence in the others."""
    is_parsed_number = contents.kind is Kind.NUMBER and not contents.is_restored
    if not codes or not is_parsed_number or not (found := shared_codes(contents.values, codes)):
        return contents
    is_code = np.isin(contents.values, found)
    values = np.where(is_code, np.nan, contents.values)
    return replace(contents, values=values, gaps=contents.gaps | is_code, codes=(*contents.codes, *found))


def decimal_of(table: Table, expected: str | None = None) -> str | None:
    """The decimal mark for columns whose own cells do not settle it."""
    rows = spread_over(table.height, max(10, 10_000 // max(1, table.width)))
    rows = rows[table.marks[rows] == Mark.DATA]
    sample = pl.concat([texts([]), *(table.grid()[rows] if table.columns else ())])
    return table.value_format.decimal or usual_decimal(sample, table.dialect.separator, expected)


def bad_cell(parsed: ParsedTable, row: int, field: Field) -> str:
    if field.contents.kind is Kind.DATE:
        message = _("Row {row}, {name}: “{text}” is not a date. Correct it or leave the row out.")
    elif field.contents.unit:
        message = _("Row {row}, {name}: “{text}” is not a number in {unit}. Correct it or leave the row out.")
    else:
        message = _("Row {row}, {name}: “{text}” is not a number. Correct it or leave the row out.")
    text = shortened(parsed.table.cell(row, field.index))
    return message.format(row=row + 1, name=field.name, text=text, unit=field.unit)
