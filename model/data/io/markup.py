"""Tables in HTML, or in Excel's XML of 2003. Many programs export these under the name .xls."""

import datetime
import re
from collections.abc import Callable
from html.parser import HTMLParser
from typing import TextIO
from xml.etree import ElementTree

import polars as pl

from ... import limits
from ...errors import InputError
from ...i18n import _
from ..table import grid_of
from .looks import LONGEST_TIME, is_percent_format, written_time
from .sheet import Sheet
from .workbooks import choose_sheet

_SHEET = "{urn:schemas-microsoft-com:office:spreadsheet}"
_PIECE = 200_000


def read_markup(text: TextIO, sample: str, wanted: str | None, report: Callable[[], None]) -> Sheet:
    reader = _XmlSheets() if re.search(r"<(\w+:)?Workbook[\s>]", sample) else _HtmlTables()
    try:
        while piece := text.read(_PIECE):
            reader.feed(piece.lstrip("\ufeff"))
            report()
        reader.close()
    except (ElementTree.ParseError, AssertionError, ValueError) as error:
        if isinstance(error, UnicodeError):
            raise
        raise InputError(_("Its HTML or XML is damaged. Save it again from your spreadsheet.")) from error
    return choose_sheet(list(reader.sheets), wanted, lambda name: (reader.sheets[name].grid(), True))


class _Cells:
    """Cells that arrive row by row, and may span several rows or columns."""

    def __init__(self) -> None:
        self.rows: list[list[str]] = []
        self._width = 0
        self._spanning: dict[int, tuple[str, int]] = {}
        """By column: the text from above, and the row that it ends before."""

    def new_row(self) -> None:
        self._finish_row()
        self.rows.append([])
        limits.check_shape(len(self.rows), self._width)

    def add(self, text: str, across: int = 1, down: int = 1, column: int = 0) -> None:
        if not self.rows:
            self.new_row()
        row = self.rows[-1]
        limits.check_shape(len(self.rows), max(column, len(row)) + across)
        while self._from_above(len(row)) is not None or len(row) < column:
            row.append(self._from_above(len(row)) or "")
        for cell in [text] + [""] * (across - 1):
            if down > 1:
                self._spanning[len(row)] = (cell, len(self.rows) + down)
            row.append(cell)
        self._width = max(self._width, len(row))

    def grid(self) -> pl.DataFrame:
        self._finish_row()
        return grid_of(self.rows).fill_null("")

    def _from_above(self, column: int) -> str | None:
        text, end = self._spanning.get(column, ("", 0))
        return text if len(self.rows) < end else None

    def _finish_row(self) -> None:
        self._spanning = {at: span for at, span in self._spanning.items() if len(self.rows) < span[1]}
        if self._spanning:
            row = self.rows[-1]
            row += (self._from_above(at) or "" for at in range(len(row), max(self._spanning) + 1))


class _HtmlTables(HTMLParser):
    """All the tables of a page on one sheet, with an empty row between them."""

    def __init__(self) -> None:
        super().__init__()
        self._cells = _Cells()
        self.sheets = {"HTML": self._cells}
        self._open: tuple[list[str], dict[str, str | None]] | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_endtag(tag)  # A cell need not be closed before the next begins.
        if tag in ("td", "th"):
            self._open = ([], dict(attrs))
        elif tag == "tr" or (tag == "table" and self._cells.rows):
            self._cells.new_row()
        elif tag in ("br", "p", "div"):
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if self._open and tag in ("td", "th", "tr", "table"):
            parts, attributes = self._open
            spans = (attributes.get(name) or "" for name in ("colspan", "rowspan"))
            across, down = (max(1, int(span)) if span.isdecimal() else 1 for span in spans)
            self._cells.add(" ".join("".join(parts).split()), across, down)
            self._open = None

    def handle_data(self, data: str) -> None:
        if self._open:
            self._open[0].append(data)


class _XmlSheets:
    def __init__(self) -> None:
        self.sheets: dict[str, _Cells] = {}
        self._cells = _Cells()
        self._percent_styles: set[str] = set()
        self._parser: ElementTree.XMLPullParser[ElementTree.Element] = ElementTree.XMLPullParser(("start", "end"))
        self._has_begun = False
        self._day_zero = datetime.datetime(1899, 12, 31)
        self._has_times = False

    def feed(self, text: str) -> None:
        self._parser.feed(text if self._has_begun else text.lstrip())
        self._has_begun = True
        for event, element in self._parser.read_events():  # type: ignore[misc]
            assert isinstance(element, ElementTree.Element)
            name = element.tag.removeprefix(_SHEET)
            if (event, name) == ("start", "Worksheet"):
                self._cells = self.sheets[element.get(f"{_SHEET}Name", "")] = _Cells()
            elif name.endswith("}Date1904"):
                self._day_zero = datetime.datetime(1904, 1, 1)
            elif (event, name) == ("end", "Style"):
                self._note_style(element)
            elif (event, name) == ("end", "Row"):
                self._add_row(element)
                element.clear()

    def close(self) -> None:
        self._parser.close()

    def _note_style(self, style: ElementTree.Element) -> None:
        for number_format in style.iterfind(f"{_SHEET}NumberFormat"):
            code = number_format.get(f"{_SHEET}Format", "")
            if code == "Percent" or is_percent_format(code):
                self._percent_styles.add(style.get(f"{_SHEET}ID", ""))

    def _add_row(self, row: ElementTree.Element) -> None:
        position = int(row.get(f"{_SHEET}Index", 0))
        limits.check_shape(position, 100)
        for _row in range(max(1, position - len(self._cells.rows))):
            self._cells.new_row()
        for cell in row.iterfind(f"{_SHEET}Cell"):
            across, down, column = (int(cell.get(_SHEET + name, 0)) for name in ("MergeAcross", "MergeDown", "Index"))
            self._cells.add(self._text_of(cell), across + 1, down + 1, column - 1)

    def _date_or_time(self, text: str) -> str:
        """A time is stored as a moment on, or soon after, the day on which the workbook's calendar begins."""
        if re.fullmatch(r"(1899-12|190[04]-01)-[0-9]{2}T[0-9:.]+", text):
            days = (datetime.datetime.fromisoformat(text) - self._day_zero) / datetime.timedelta(days=1)
            if 0 <= days < 1 or (0 < days < LONGEST_TIME and self._has_times):
                self._has_times = True
                return written_time(days)
        return text.removesuffix(".000").removesuffix("T00:00:00")

    def _text_of(self, cell: ElementTree.Element) -> str:
        data = cell.find(f"{_SHEET}Data")
        if data is None:
            return ""
        text, kind = "".join(data.itertext()), data.get(f"{_SHEET}Type")
        if kind == "DateTime":
            return self._date_or_time(text)
        if kind == "Number" and text and cell.get(f"{_SHEET}StyleID") in self._percent_styles:
            return f"{float(text) * 100:.15g}%"
        return text
