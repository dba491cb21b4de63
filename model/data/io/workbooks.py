"""The sheets of an xlsx, xls or ods workbook as grids of text."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl
lazy import fastexcel
lazy import xlrd

from ... import limits
from ...errors import InputError
from ...i18n import _, listing
from ..table import Dialect, blanks, texts
from .blocks import main_block
from .cell_range import CellRange, column_number
from .formats import XLS_SIGNATURE
from .looks import (
    LONGEST_TIME,
    Looks,
    chart_sheets,
    is_duration_format,
    is_percent_format,
    is_time_format,
    looks_of,
    with_looks,
    written_duration,
    written_minutes,
    written_time,
)
from .sheet import Sheet

_ERROR_CELL = re.compile(rb'(\bt="e"[^>]*>(?:<(?:\w+:)?f\b[^>]*>(?:[^<]*</(?:\w+:)?f>)?)?<(?:\w+:)?v>)[^<]*')
_DAY_ZERO = r"^(1899-12-3[01]|1903-12-31|1904-01-01) "
"""The reader gives a time the date on which the workbook's calendar begins."""


def read_workbook(path: Path, wanted: str | None) -> Sheet:
    content = path.read_bytes()
    return _read_xls(content, wanted) if content.startswith(XLS_SIGNATURE) else _read_zipped(content, wanted)


def choose_sheet(names: Sequence[str], wanted: str | None, load: Callable[[str], tuple[pl.DataFrame, bool]]) -> Sheet:
    """The sheet with this name or position from 1; with none, the first visible one that holds a table of numbers.

    `load` gives a sheet's cells, and whether it is visible.
    """
    if wanted is not None and wanted not in names:
        if not (wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(names)):
            message = _("There is no sheet called {name}. The sheets are: {names}.")
            raise InputError(message.format(name=wanted, names=listing(names)))
        wanted = names[int(wanted) - 1]
    best, best_weight = Sheet(pl.DataFrame(), Dialect()), -1.0
    for name in names if wanted is None else [wanted]:
        grid, is_visible = load(name)
        sheet = Sheet(grid, Dialect(sheet=name, sheets=tuple(names)))
        block = main_block(sheet.blocks) if sheet.blocks else None
        if block and is_visible and block.value_columns > 1 and block.data_rows > 1 and not block.is_output:
            return sheet
        weight = block.weight if block else 0
        if weight > best_weight:
            best, best_weight = sheet, weight
    return best


@contextmanager
def _damage_refused() -> Iterator[None]:
    """The libraries raise errors of many kinds for a damaged file."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:
        message = _("The workbook is damaged, too large or has a password. Save it again from your spreadsheet.")
        raise InputError(message) from error


def _read_zipped(content: bytes, wanted: str | None) -> Sheet:
    with _damage_refused():
        archive = zipfile.ZipFile(io.BytesIO(content))
        _check_unpacked_size(archive)
        book = fastexcel.read_excel(content)
        charts = chart_sheets(archive)

    def load(name: str) -> tuple[pl.DataFrame, bool]:
        def cells(kind: Literal["string", "float", "duration"]) -> fastexcel.ExcelSheet:
            nonlocal book
            try:
                return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind)
            except fastexcel.CalamineError as error:
                if "cell error value" not in str(error):
                    raise
            book = fastexcel.read_excel(_with_older_errors(content))
            return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind)

        with _damage_refused(), ThreadPoolExecutor(1) as thread:
            found = thread.submit(looks_of, archive, name)
            text = cells("string")
            limits.check_shape(text.height, text.width)
            numbers = cells("float").to_polars()
            looks = found.result()
            texts_read = text.to_polars()
            has_times = looks.durations or any(column.str.contains(_DAY_ZERO).any() for column in texts_read)
            durations = cells("duration").to_polars() if has_times else pl.DataFrame()
        places = [column.absolute_index for column in text.selected_columns]
        limits.check_shape(text.height, max(places, default=0) + 1)
        columns = [blanks(text.height)] * (max(places, default=-1) + 1)
        for at, written, values in zip(places, texts_read, numbers, strict=True):
            columns[at] = _as_text(written, values)
        for at, values in zip(places, durations, strict=False):
            columns[at] = _with_durations(columns[at], values, looks.durations[at])
        return with_looks(columns, looks), text.visible == "visible"

    with archive:
        return choose_sheet([name for name in book.sheet_names if name not in charts], wanted, load)


def _with_older_errors(content: bytes) -> bytes:
    """The workbook with each error as #N/A. The reader refuses a sheet for one newer error, such as #SPILL!."""
    rewritten = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(rewritten, "w") as copy:
        for name in archive.namelist():
            member = archive.read(name)
            copy.writestr(name, _ERROR_CELL.sub(rb"\1#N/A", member) if "worksheets/" in name else member)
    return rewritten.getvalue()


def _check_unpacked_size(archive: zipfile.ZipFile) -> None:
    limits.check_bytes(sum(member.file_size for member in archive.infolist()))
    for member in archive.infolist():
        if member.filename.startswith("xl/worksheets/") and not member.flag_bits & 1:
            with archive.open(member) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4096))
            if corner:
                limits.check_shape(int(corner[2]), column_number(corner[1].decode()))


def _as_text(written: pl.Series, values: pl.Series) -> pl.Series:
    # The reader's text for a number is rounded to nine decimals, so take it from the number itself.
    is_rounded = (written.cast(pl.Float64, strict=False) != values).fill_null(False)
    text = values.cast(pl.String).zip_with(is_rounded, written)
    return text.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1").fill_null("")


def _with_durations(cells: pl.Series, values: pl.Series, shown_as_durations: list[int]) -> pl.Series:
    """The reader's text for 31 hours, and for a time of day, is a moment in 1899, 1900 or 1904."""
    days = (values.dt.total_milliseconds() / 86_400_000).to_numpy()
    rows = [row for row in shown_as_durations if row < len(days) and not np.isnan(days[row])]
    is_time = np.abs(days) < LONGEST_TIME  # Times that are filled down run on past midnight.
    is_time[rows] = False
    times = np.flatnonzero(is_time).tolist() if np.any(days[is_time] < 1) else []
    if np.any(days[rows + times] < 0):  # To show these is why a workbook is given the calendar of 1904.
        return cells.scatter(sorted(rows + times), texts(map(written_minutes, days[sorted(rows + times)].tolist())))
    cells = cells.scatter(rows, texts(map(written_duration, days[rows].tolist())))
    return cells.scatter(times, texts(map(written_time, days[times].tolist())))


def _read_xls(content: bytes, wanted: str | None) -> Sheet:
    with _damage_refused():
        book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())
        formats = [book.format_map[style.format_key].format_str for style in book.xf_list]

    def text_of(cell: xlrd.sheet.Cell, write_duration: Callable[[float], str]) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE and cell.value < 2_958_466:
            code = formats[cell.xf_index]
            if 0 <= cell.value < 1 or is_duration_format(code) or (cell.value < LONGEST_TIME and is_time_format(code)):
                return write_duration(cell.value)
            if cell.value >= 0:
                return str(xlrd.xldate_as_datetime(cell.value, book.datemode)).removesuffix(" 00:00:00")
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return "true" if cell.value else "false"
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
        return cell.value if isinstance(cell.value, str) else repr(cell.value).removesuffix(".0")

    def load(name: str) -> tuple[pl.DataFrame, bool]:
        sheet = book.sheet_by_name(name)
        limits.check_shape(sheet.nrows, sheet.ncols)
        looks = Looks([CellRange(top, left, bottom, right) for top, bottom, left, right in sheet.merged_cells])
        columns = []
        with _damage_refused():
            is_percent = list(map(is_percent_format, formats))
            for at in range(sheet.ncols):
                cells = sheet.col(at)
                is_signed = any(cell.ctype == xlrd.XL_CELL_DATE and cell.value < 0 for cell in cells)
                write_duration = written_minutes if is_signed else written_duration
                columns.append(texts(text_of(cell, write_duration) for cell in cells))
                looks.percentages[at] = [row for row, cell in enumerate(cells) if is_percent[cell.xf_index]]
        return with_looks(columns, looks), not sheet.visibility

    return choose_sheet(book.sheet_names(), wanted, load)
