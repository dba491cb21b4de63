"""A workbook with the data, the coefficients, and a live formula for each row's prediction.

Its cells hold the values as the program read them, and its formulas are stored apart from any locale.
"""

import datetime
import io
import math
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
lazy import xlsxwriter
lazy from xlsxwriter.exceptions import FileCreateError

from ... import limits
from ...arrays import Indices
from ...data.columns import ParsedTable
from ...data.field import Field
from ...data.io.cell_range import column_letters
from ...data.parse.categories import differ_by_case
from ...data.parse.dates import SERIAL_OF_1970
from ...data.table import Kind, Mark
from ...data.terms.expression import Symbol, walk
from ...data.terms.learned import Categories, Variable
from ...data.terms.notation import name_of
from ...data.terms.operators import Binding
from ...errors import InputError
from ...files import replacing, with_scratch_folder
from ...i18n import _, sentences, shortened, width_of
from ...progress import Progress, unwatched
from ...results.forecast import Forecast
from ...results.formula import Formula
from ...results.outlook import Outlook
from ...results.score import Score
from ...text.curve_tables import NumberCell, about_the_marks
from ...text.forecasts import about_forecast, forecast_table
from ...text.outcome import about_formula
from ...text.paper import PaperTable
from .capacity import FIRST_DAY, LONGEST_TEXT, excess_of, length
from .cells import Cells
from .notation import CALENDAR_CYCLE, SheetNotation

MOST_CELLS = 3_000_000
_MOST_ROWS = 1_048_575
_MOST_CHARACTERS = 300_000_000
_PAGE_WIDTH = 110
_PART = 4000
"""Once a sum has this many characters, it goes on in another column."""
_ROW = "\0"
_SHIFTED_DATE = "DATE(LEFT({0},4)+2000,MID({0},6,2),MID({0},9,2))"
_EARLY_DATES = Cells(
    if_text=f'IF(AND(MID({{0}},5,1)="-",MID({{0}},8,1)="-",MONTH({_SHIFTED_DATE})=VALUE(MID({{0}},6,2))),'
    f"{_SHIFTED_DATE}-{5 * CALENDAR_CYCLE}+IF(LEN({{0}})>10,TIMEVALUE(MID({{0}},12,99)),0),NA())",
    has_early_dates=True,
)
"""A date before a spreadsheet's first is written as text. It is read 2,000 years later, and then counted back."""


class _Notation(SheetNotation):
    """Categories are listed on a sheet, so that any number of them makes a short check."""

    def __init__(self, cells: Mapping[Variable, Cells], lists: Mapping[Categories, str]) -> None:
        super().__init__({variable: f"${column_letters(variable.column)}{_ROW}" for variable in cells}, cells)
        self._lists = lists

    def is_level(self, categories: Categories, source: str, level: int) -> str:
        return self._equal(categories, source, f"{self._lists[categories]}${level + 2}")

    def matches(self, categories: Categories, source: str) -> str:
        column = self._lists[categories]
        listed = f"{column}$2:{column.rpartition('!')[2]}${len(categories.values) + 1}"
        return f"SUMPRODUCT(1*({self._equal(categories, source, listed)}))" if categories.values else ""

    def _equal(self, categories: Categories, source: str, listed: str) -> str:
        if not categories.column:
            return f"{source}={listed}"
        if differ_by_case(categories.column.levels):
            return f"EXACT(TRIM({source}),{listed})"
        return f"EXACT(LOWER(TRIM({source})),LOWER({listed}))"


@dataclass(frozen=True)
class Additions:
    """The sheets for a reader, beside those that calculate."""

    summary: Sequence[str] = ()
    """A title, and then paragraphs."""
    forecast: Forecast | None = None
    tables: Sequence[PaperTable] = ()
    unknowns: Sequence[list[str]] = ()
    """Values read backwards, under a header."""


def write_workbook(
    formula: Formula,
    parsed: ParsedTable,
    path: Path,
    progress: Progress = unwatched,
    additions: Additions | None = None,
) -> None:
    additions = additions or Additions()
    forecast = additions.forecast
    nodes = (part for feature in formula.features for part in walk(feature.node))
    categories = list(dict.fromkeys(node for node in nodes if isinstance(node, Categories)))
    parts = list(_parts(formula, parsed, categories))
    rows = np.setdiff1d(np.flatnonzero(parsed.table.marks <= Mark.LEFT_OUT), parsed.empty_rows)
    width, characters = parsed.table.width + 1 + len(parts), sum(len(text) for text, _features in parts)
    most = min(_MOST_ROWS, MOST_CELLS // width, _MOST_CHARACTERS // characters)
    if len(rows) > most or width > limits.COLUMNS:
        message = _("A workbook of this formula can have {limit:,} rows, and the table has {count:,}. Keep fewer rows.")
        raise InputError(message.format(limit=most, count=len(rows)))

    def packed(folder: str) -> io.BytesIO:
        content = io.BytesIO()
        book = xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": folder})
        try:
            _write_summary(book, additions.summary)
            _write_data(book, formula, parsed, rows, parts, forecast.forecaster.outlook if forecast else None, progress)
            if forecast:
                _write_forecast(book, forecast)
            if additions.unknowns:
                _write_unknowns(book, additions.unknowns)
            _write_coefficients(book, formula)
            _write_categories(book, categories)
            for table in additions.tables:
                _write_paper_table(book, table)
            book.close()
        except FileCreateError as error:
            [cause] = error.args
            # The library's half-made archive must go now. Once `content` has, it would complain as it closes.
            traceback.clear_frames(cause.__traceback__)
            raise cause from None
        finally:
            _close_temporary_files(book)
        return content

    with replacing(path) as file:
        file.write(with_scratch_folder(packed, beside=path).getbuffer())


def _close_temporary_files(book: Any) -> None:
    """The library leaves them open unless it succeeds."""
    for sheet in book.worksheets():
        for file in filter(None, (sheet.row_data_fh, sheet.fh)):
            with suppress(OSError):
                file.close()


def _parts(formula: Formula, parsed: ParsedTable, categories: list[Categories]) -> Iterator[tuple[str, slice]]:
    """The sum in pieces that each fit a cell, and the features in each."""
    cells = {
        variable: _EARLY_DATES if _has_early_dates(parsed.fields[variable.column]) else Cells()
        for variable in formula.problem.dataset.variables
    }
    lists = {node: _on(_("Categories"), f"${column_letters(at)}") for at, node in enumerate(categories)}

    def term(notation: _Notation, at: int) -> str:
        return f"{_coefficient(at)}*{notation.write(formula.features[at].node, Binding.PRODUCT)}"

    notation, terms, start, text = _Notation(cells, lists), [], 0, ""
    for at, feature in enumerate(formula.features):
        terms.append(term(notation, at))
        if at > start and (len(text) > _PART or _excess_of(notation.checked("+".join(terms)))):
            yield text, slice(start, at)
            notation, start = _Notation(cells, lists), at
            terms = [term(notation, at)]
        text = notation.checked("+".join(terms))
        if at == start and (excess := _excess_of(text)):
            message = _("The term {name} does not fit a workbook's cell. {cause} Part it into simpler terms.")
            raise InputError(message.format(name=shortened(feature.name, 60), cause=excess))
    yield text, slice(start, len(formula.features))


def _excess_of(part: str) -> str:
    """Why a part may not fit: in the last row, and with all that the prediction's cell can put around it."""
    factor = _coefficient(limits.FEATURES)
    return excess_of(f'=IFERROR(1/(1+{factor}*EXP(-({part}+{factor}))),"")'.replace(_ROW, str(_MOST_ROWS)))


def _has_early_dates(field: Field) -> bool:
    return field.contents.kind is Kind.DATE and bool(np.any(field.contents.values < FIRST_DAY))


def _on(sheet: str, address: str) -> str:
    return f"'{sheet}'!{address}"


def _coefficient(at: int) -> str:
    return _on(_("Coefficients"), f"$B${at + 2}")


def _write_data(
    book: Any,
    formula: Formula,
    parsed: ParsedTable,
    rows: Indices,
    parts: list[tuple[str, slice]],
    outlook: Outlook | None,
    progress: Progress,
) -> None:
    sheet, width, dataset = book.add_worksheet(_("Data")), parsed.table.width, formula.problem.dataset
    headers = [field.title for field in parsed.fields] + [formula.target.prediction_title]
    total = parts[0][0]
    if len(parts) > 1:
        headers += (_("Part {number} of the sum").format(number=at + 1) for at in range(len(parts)))
        total = f"SUM({column_letters(width + 1)}{_ROW}:{column_letters(width + len(parts))}{_ROW})"
    if formula.has_intercept:
        total += f"+{_coefficient(len(formula.features))}"
    total = SheetNotation({}, {}).write(formula.expression(total, Symbol(_coefficient(len(formula.coefficients)))))
    formulas = [f'IFERROR({total},"")', *(text for text, _features in parts if len(parts) > 1)]
    write_headers(book, sheet, headers)
    sheet.freeze_panes(1, 0, 1, max(0, width - 6))  # It opens with the predictions in view.
    writers = [_writer(book, sheet, parsed, field) for field in parsed.fields]
    for start in range(0, len(rows), 2000):
        progress(start / len(rows))
        some = rows[start : start + 2000]
        x = dataset.x(some)
        results = [
            formula.predict(dataset.sources, some),
            *(x[:, features] @ formula.slopes[features] for _text, features in parts),
        ]
        ahead = outlook.ahead(dataset.sources, some)[0] if outlook else np.full(len(some), np.nan)
        cells = [column.cells.gather(some).to_list() for column in parsed.table.columns]
        for at, row in enumerate(some.tolist()):
            line = start + at + 1
            for write, text in zip(writers, cells, strict=True):
                write(line, row, text[at])
            for place, (template, values) in enumerate(zip(formulas, results, strict=False)):
                value = values[at] if np.isfinite(values[at]) else ("#N/A" if place else "")
                sheet.write_formula(line, width + place, template.replace(_ROW, str(line + 1)), None, value)
            if np.isfinite(ahead[at]):
                sheet.write_number(line, width, ahead[at])


def _write_summary(book: Any, summary: Sequence[str]) -> None:
    if not summary:
        return
    sheet, wrapped = book.add_worksheet(_("Summary")), book.add_format({"text_wrap": True, "valign": "top"})
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, _PAGE_WIDTH)
    write_text(sheet, 0, 0, summary[0], book.add_format({"bold": True, "font_size": 14}))
    for line, text in enumerate(summary[1:], 2):
        sheet.set_row(line, 15 * (1 + width_of(text) // _PAGE_WIDTH) + 6)
        write_text(sheet, line, 0, text, wrapped)


def _write_paper_table(book: Any, table: PaperTable) -> None:
    """As text, since a figure has its stars and its brackets."""
    sheet, rows = book.add_worksheet(table.title), [*table.head, *table.body]
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 32)
    sheet.set_column(1, len(rows[0]), 14)
    for line, cells in enumerate(rows):
        rules = {"top": 2 * (line == 0), "bottom": 2 if line == len(rows) - 1 else int(line == len(table.head) - 1)}
        name, figure = book.add_format(rules), book.add_format(rules | {"align": "center"})
        for at, text in enumerate(cells):
            write_text(sheet, line, at, text, figure if at else name)
    write_text(sheet, len(rows), 0, table.note)


def _write_unknowns(book: Any, table: Sequence[list[str]]) -> None:
    sheet, (headers, *rows) = book.add_worksheet(_("Read backwards")), table
    write_headers(book, sheet, headers)
    for line, cells in enumerate(rows, 1):
        for at, cell in enumerate(cells):
            if isinstance(cell, NumberCell) and math.isfinite(cell.value):
                sheet.write_number(line, at, cell.value)
            else:
                write_text(sheet, line, at, cell)
    write_text(sheet, len(rows) + 2, 0, about_the_marks(table))


def _write_forecast(book: Any, forecast: Forecast) -> None:
    sheet, (headers, *rows) = book.add_worksheet(_("Forecast")), forecast_table(forecast)
    write_headers(book, sheet, headers, 16)
    numbers = np.vstack([forecast.values, *([] if forecast.intervals is None else forecast.intervals)]).T
    for line, (cells, values) in enumerate(zip(rows, numbers.tolist(), strict=True), 1):
        write_text(sheet, line, 0, cells[0])
        sheet.write_row(line, 1, [value if math.isfinite(value) else "" for value in values])
    for line, text in enumerate(about_forecast(forecast), len(rows) + 2):
        write_text(sheet, line, 0, text)


def _writer(book: Any, sheet: Any, parsed: ParsedTable, field: Field) -> Callable[[int, int, str | None], None]:
    """It writes one of the table's rows, whose cell has the given text, to a line of the sheet."""
    contents, look = field.contents, None
    if contents.kind is Kind.DATE:
        look = book.add_format({"num_format": "yyyy-mm-dd hh:mm" if np.any(contents.values % 1 > 0) else "yyyy-mm-dd"})
    offset = SERIAL_OF_1970 if look else 0

    def write(line: int, row: int, text: str | None) -> None:
        value = float(contents.values[row])
        if math.isnan(value):
            if text and (not contents.gaps[row] or field.index not in parsed.used):
                write_text(sheet, line, field.index, text)
        elif contents.kind is Kind.CATEGORY:
            write_text(sheet, line, field.index, contents.levels[int(value)])
        elif look and value < FIRST_DAY:
            write_text(sheet, line, field.index, _as_text(value))
        else:
            sheet.write_number(line, field.index, value + offset, look)

    return write


def _as_text(days: float) -> str:
    moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=round(days * 86_400))
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def write_text(sheet: Any, line: int, column: int, text: str, *look: Any) -> None:
    """The library would cut a long text short, and would take one between <r> and </r> for its own XML."""
    if length(text) > LONGEST_TEXT:
        message = _("“{text}” has {count:,} characters, and a workbook's cell takes {limit:,}. Shorten it.")
        raise InputError(message.format(text=shortened(text), count=length(text), limit=LONGEST_TEXT))
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(line, column, text[:1], text[1:2], text[2:], *look)
    else:
        sheet.write_string(line, column, text, *look)


def _write_coefficients(book: Any, formula: Formula) -> None:
    sheet = book.add_worksheet(_("Coefficients"))
    write_headers(book, sheet, [_("Term"), _("Coefficient")], 32)
    lines = list(zip(formula.problem.parameter_names, formula.coefficients.tolist(), strict=True))
    if formula.link.correction != 1:
        label = _("Factor before exp") if formula.target.logarithm == "log" else _("Factor before the power")
        lines.append((label, formula.link.correction))
    for line, (name, value) in enumerate(lines, 1):
        write_text(sheet, line, 0, name)
        sheet.write_number(line, 1, value)
    said = [formula.equation(_("the sum of each term times its coefficient")), *about_formula(formula.problem)]
    dataset = formula.problem.dataset
    predicted = formula.predict(dataset.sources, dataset.training)
    weights = dataset.weights_among(dataset.training)
    if score := Score.of(
        formula.problem.loss, predicted, dataset.training_actual, weights, formula.problem.has_a_level
    ):
        said.append(sentences([_("On the rows that it learned from:"), score.figures]))
    said.append(_("For a new row, type its values under the data and fill the formulas down."))
    if outlook := Outlook.of(formula.problem):
        said += outlook.why_not_the_formula, _("Their cells hold numbers, so filling down makes no forecast.")
    for line, text in enumerate(said, len(lines) + 2):
        write_text(sheet, line, 0, text)


def _write_categories(book: Any, categories: list[Categories]) -> None:
    if not categories:
        return
    sheet = book.add_worksheet(_("Categories"))
    write_headers(book, sheet, list(map(name_of, categories)))
    for level in range(max(len(node.values) for node in categories)):
        for at, node in enumerate(categories):
            if level < len(node.values) and node.column:
                write_text(sheet, level + 1, at, node.labels[level])
            elif level < len(node.values):
                sheet.write_number(level + 1, at, node.values[level])


def write_headers(book: Any, sheet: Any, headers: list[str], narrowest: int = 12) -> None:
    bold = book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for at, header in enumerate(headers):
        sheet.set_column(at, at, min(40, max(narrowest, width_of(header) + 2)))
        write_text(sheet, 0, at, header, bold)
