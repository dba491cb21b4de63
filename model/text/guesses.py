"""Naming what the reader set aside, merged or joined on, and what it kept in doubt, each with the way to undo it."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise
from typing import Any

import numpy as np

from ..arrays import Indices, runs
from ..data import edits
from ..data.columns import ParsedTable
from ..data.field import Field
from ..data.io.cells import Cell, kind_of
from ..data.parse.categories import case_variants, differ_by_case
from ..data.parse.codes import suspected_code
from ..data.region import Region
from ..data.roles import ROW_NUMBER
from ..data.row_numbers import may_be_measurements
from ..data.series import find_year_columns, time_column
from ..data.table import Kind, Mark, Role, Table
from ..data.year_parts import infer_year_start
from ..i18n import _, listing, ngettext, number, sentences, shortened
lazy from ..data.io.sheet import range_of

_MOST_NAMED = 8
_MOST_BLOCKS = 100
_MAY_MEAN_ZERO = ["none", "无", "-", "--", "–", "—", "/"]


@dataclass(frozen=True)
class Guess:
    key: str
    text: str
    undoing: str
    """What the button says."""
    undo: Callable[[Table], Table]
    flag: str
    """What does the same for `fit`."""


def guesses(parsed: ParsedTable) -> list[Guess]:
    """None for a clean file. A column that is ignored beyond doubt is not among them: its header has the reason."""
    used = [parsed.used[at] for at in sorted(parsed.used)]
    return [
        *_describe_restored_columns(used),
        *_describe_saved_choices(parsed.table),
        *_totals(parsed.table),
        *_joined_below(parsed.table),
        *_joined_beside(parsed),
        *_row_numbers(parsed),
        *_codes(parsed, used),
        *_zeros(parsed, used),
        *_spellings(parsed, used),
        *_describe_fiscal_years(parsed),
    ]


def _describe_restored_columns(used: list[Field]) -> Iterator[Guess]:
    if names := [field.name for field in used if field.contents.is_restored]:
        text = _("This version would read {names} otherwise. The saved values are used until you edit the column.")
        text = text.format(names=listing(names))
        yield Guess("restored", text, _("Read again"), edits.discard_saved_values, "--read-again")


def _describe_saved_choices(table: Table) -> Iterator[Guess]:
    texts = []
    if table.saved_choices.omitted_features:
        texts.append(_("Collinear terms are omitted as when the experiment was saved. This version omits others."))
    if table.saved_choices.blank_labels_are_groups:
        texts.append(_("Each row with no group label is a group of its own, as when the experiment was saved."))
    if table.saved_choices.duplicates_are_independent:
        texts.append(_("Duplicate rows count as independent, as when the experiment was saved."))
    if texts:
        yield Guess("saved", sentences(texts), _("Use the current rules"), edits.discard_saved_choices, "--read-again")


def _totals(table: Table) -> Iterator[Guess]:
    if len(rows := table.rows_marked(Mark.TOTAL)):
        text = ngettext(
            "Out of the fit as a total or statistic: {rows}.",
            "Out of the fit as totals or statistics: {rows}.",
            len(rows),
        ).format(rows=_named(table, rows))
        yield Guess("totals", text, _("Use as data"), edits.with_totals_as_data, "--keep-totals")
    if table.may_be_totals:
        rows = np.flatnonzero(np.isin(table.row_ids, table.may_be_totals) & (table.marks == Mark.DATA))
        if len(rows):
            text = _("Kept as data, since name and numbers do not both show a total: {rows}.")
            yield _kept_rows("doubted", text.format(rows=_named(table, rows)), table, rows, first=int(rows[0]))


def _joined_below(table: Table) -> Iterator[Guess]:
    """Rows that go on after a title or a repeated header."""
    notes = table.rows_marked(Mark.NOTE)
    if not len(notes) or not len(data := _data_rows(table)):
        return
    notes = notes[(notes > data[0]) & (notes < data[-1])]
    blocks = []
    for start, end in islice(pairwise([*notes.tolist(), table.height]), _MOST_BLOCKS):
        rows = data[np.searchsorted(data, start) : np.searchsorted(data, end)].tolist()
        if filled := [row for row in (*rows[:5], *rows[-5:]) if any(table.grid().row(row))]:
            title = _label(table, start - 1 if start - 1 in notes else start)
            block = _("rows {first}–{last} (under “{title}”)")
            blocks.append(block.format(first=min(filled) + 1, last=max(filled) + 1, title=title))
    if blocks:
        text = _("Joined on to the table above: {blocks}.").format(blocks=listing(blocks, _MOST_NAMED, 80))
        yield _kept_rows("joined", text, table, data[data > notes[0]], first=int(notes[0]))


def _kept_rows(key: str, text: str, table: Table, rows: Indices, first: int) -> Guess:
    """A guess that leaving these rows out undoes. Its flag ends the table above `first`, if no other data goes too."""
    region, data, flag = Region.of(table, rows), _data_rows(table), ""
    if first > 0 and np.isin(data[data >= first], rows).all():
        cells = range_of(table)
        flag = f"--range {replace(cells, bottom=cells.top + table.dialect.has_header + first)}"

    def leave_out(later: Table) -> Table:
        return edits.mark_rows(later, region.found_in(later).rows, Mark.LEFT_OUT)

    return Guess(key, text, _("Leave out"), leave_out, flag)


def _joined_beside(parsed: ParsedTable) -> Iterator[Guess]:
    """Several columns in use that an empty one parts from others in use."""
    table = parsed.table
    is_spacer = np.array([field.contents.kind is Kind.EMPTY and not field.label.written for field in parsed.fields])
    groups = [group for group in runs(~is_spacer) if any(at in parsed.used for at in group)]
    if len(groups) > 1 and len(groups[0]) > 1 and len(groups[1]) > 1:
        joined = [at for group in groups[1:] for at in group]
        if any(table.columns[at].role for at in joined):
            return
        names = listing(parsed.fields[at].name for at in joined)
        text = _("Joined on across an empty column: {names}.").format(names=names)
        undo = partial(edits.set_roles, roles=dict.fromkeys(joined, Role.IGNORED))
        cells = replace(range_of(table), right=table.dialect.offset[1] + groups[0].stop)
        yield Guess("beside", text, _("Ignore them"), undo, f"--range {cells}")


def _row_numbers(parsed: ParsedTable) -> Iterator[Guess]:
    table = parsed.table
    for field in parsed.fields:
        is_guessed = field.why_ignored == ROW_NUMBER and table.columns[field.index].role is None
        if is_guessed and field.index not in parsed.used and may_be_measurements(table, field):
            text = _("{name} is ignored as a row number, though it does not simply count the rows.")
            undo = partial(edits.set_roles, roles={field.index: Role.FEATURE})
            flags = ["--type", f"{table.columns[field.index].header or field.index + 1}=number"]
            if parsed.target and parsed.target.index < field.index:  # Or it would be the last numeric column.
                flags += ["--target", parsed.target.header]
            key = f"row number {field.index}"
            yield Guess(key, text.format(name=shortened(field.name)), _("Use as a feature"), undo, shlex.join(flags))


def _codes(parsed: ParsedTable, used: list[Field]) -> Iterator[Guess]:
    value_format = parsed.table.value_format
    if coded := [field for field in used if field.contents.codes]:
        codes = dict.fromkeys(code for field in coded for code in field.contents.codes)
        text = ngettext(
            "{codes} is read as a gap in {names}: it lies far from all other values.",
            "{codes} are read as gaps in {names}: they lie far from all other values.",
            len(codes),
        ).format(codes=listing(number(code, 9) for code in codes), names=listing(field.name for field in coded))
        yield Guess("codes", text, _("Read as a number"), _with_format(keep_codes=True), "--keep-codes")
    for field in used if not value_format.keep_codes else ():
        if field.contents.kind is Kind.NUMBER and (code := suspected_code(field.contents.values)) is not None:
            text = _("{code} is read as a number in {name}, though it may stand for a missing value.")
            text = text.format(code=number(code, 9), name=shortened(field.name))
            undo = _with_format(gaps=(*value_format.gaps, f"{code:.12g}"))
            yield Guess("suspected code", text, _("Read as a gap"), undo, f"--missing={code:.12g}")
            return


def _zeros(parsed: ParsedTable, used: list[Field]) -> Iterator[Guess]:
    """A "none" or a dash among amounts that come near 0, and never are 0."""
    for field in used:
        values, rows = field.contents.values, field.contents.unusable
        rows = rows[parsed.table.marks[rows] == Mark.DATA]
        if field.contents.kind is not Kind.NUMBER or not (len(rows) and field.contents.count):
            continue
        cells = parsed.table.columns[field.index].cells.gather(rows).fill_null("").str.strip_chars()
        is_marked = cells.str.to_lowercase().is_in(_MAY_MEAN_ZERO).to_numpy()
        if is_marked.any() and 0 < np.nanmin(values) <= np.nanmax(values) / 2:
            text = _("“{marker}” is read as a gap in {name}, though it may mean 0.")
            text = text.format(marker=cells[int(is_marked.argmax())], name=shortened(field.name))
            undo = partial(edits.fill_each, [Region.of(parsed.table, rows[is_marked], [field.index])], "0")
            yield Guess(f"zeros {field.index}", text, _("Read as 0"), undo, "")


def _spellings(parsed: ParsedTable, used: list[Field]) -> Iterator[Guess]:
    table = parsed.table
    for field in used if table.value_format.letter_case is None else ():
        if field.contents.kind is not Kind.CATEGORY:
            continue
        cells = table.columns[field.index].cells.filter(~np.isnan(field.contents.values))
        variants = case_variants(cells, table.value_format)
        if not variants:
            continue
        if differ_by_case(field.contents.levels):
            text = _("In {name}, letter case tells categories apart: {spellings}.")
            undoing, case = _("Merge them"), "ignore"
        else:
            text = _("In {name}, these spellings are one category: {spellings}.")
            undoing, case = _("Keep them apart"), "keep"
        spellings = listing((" / ".join(group) for group in variants), _MOST_NAMED, 60)
        text = text.format(name=shortened(field.name), spellings=spellings)
        yield Guess(f"case {field.index}", text, undoing, _with_format(letter_case=case), f"--letter-case {case}")


def _describe_fiscal_years(parsed: ParsedTable) -> Iterator[Guess]:
    columns = find_year_columns(parsed, list(parsed.used.values()))
    if columns and parsed.table.value_format.year_start is None and (start := infer_year_start(columns)) > 1:
        if time_column(parsed):
            return
        text = _("Each {year} starts with {part} {first}, as the order of the rows shows.").format(
            year=shortened(columns.year.name), part=shortened(columns.part.name), first=columns.list_labels()[start - 1]
        )
        yield Guess("fiscal years", text, _("Read as calendar years"), _with_format(year_start=1), "--year-start 1")


def _named(table: Table, rows: Indices) -> str:
    def name(row: int) -> str:
        label = _label(table, row)
        return (_("row {row} ({label})") if label else _("row {row}")).format(row=row + 1, label=label)

    return listing(map(name, rows[: _MOST_NAMED + 1].tolist()), _MOST_NAMED, 60)


def _label(table: Table, row: int) -> str:
    cells = (table.cell(row, at) for at in range(min(3, table.width)))
    return shortened(next((cell for cell in cells if kind_of(cell) is Cell.WORDS), ""), 30)


def _data_rows(table: Table) -> Indices:
    return np.flatnonzero(table.marks[: table.height - table.dialect.empty_last_rows] == Mark.DATA)


def _with_format(**changes: Any) -> Callable[[Table], Table]:
    return lambda table: replace(table, value_format=replace(table.value_format, **changes))
