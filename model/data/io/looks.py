"""What a spreadsheet shows that its cells' values do not say: merged cells, percentages and durations.

The library that reads the values of xlsx and ods files gives none of these, and those that do are ten times slower.
"""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

import numpy as np
import polars as pl

from ... import limits
from .cell_range import CellRange, column_number

LONGEST_TIME = 59
"""In days. A larger number that is shown as a time of day has a date of its own."""
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%", "46": "[h]:mm:ss"}
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


@dataclass
class Looks:
    merged: list[CellRange] = field(default_factory=list)
    percentages: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """Rows, by column."""
    durations: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """Likewise, in an xlsx file. The library gives their values when it is asked for durations."""
    times: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """The text of an ods file's times, by column and row. The library reads those as empty."""


def with_looks(columns: list[pl.Series], looks: Looks) -> pl.DataFrame:
    """A percentage is written as one, and a value that is merged down a column stands in each of its rows."""
    grid = {}
    sources: dict[int, np.ndarray] = defaultdict(lambda: np.arange(len(columns[0])))
    for merged in looks.merged:
        if merged.left < len(columns) and merged.bottom - merged.top > 1:
            sources[merged.left][merged.top : merged.bottom] = merged.top
    for at, cells in enumerate(columns):
        if rows := looks.percentages.get(at):
            cells = _as_percentages(cells, rows)
        if times := {row: time for row, time in looks.times[at].items() if row < len(cells)}:
            cells = cells.clone().scatter(list(times), list(times.values()))
        grid[str(at)] = cells.gather(sources[at]) if at in sources else cells
    return pl.DataFrame(grid)


def is_percent_format(code: str) -> bool:
    """A % in quotes or after a backslash is only a label, and multiplies nothing."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^\]]*\]', "", code)


def is_duration_format(code: str) -> bool:
    """Such a format counts hours on past a day."""
    return re.search(r"\[(h+|m+|s+)\]", code, re.IGNORECASE) is not None


def is_time_format(code: str) -> bool:
    """Such a format shows hours or seconds, and no date."""
    letters = re.sub(r'"[^"]*"|[\\_*].|\[[^\]]*\]|am/pm', "", code.lower())
    return bool(re.search("[hs]", letters)) and not re.search("[dye]", letters)


def written_duration(days: float) -> str:
    minutes, seconds = divmod(round(days * 86_400, 3), 60)
    return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")


def written_minutes(days: float) -> str:
    """For a column with a negative duration, which cannot be read as hours, minutes and seconds."""
    return f"{round(days * 86_400, 3) / 60:.15g} min"


def written_time(days: float) -> str:
    """As a clock shows it, with two digits for the hour."""
    duration = written_duration(days)
    return "0" + duration if duration.index(":") == 1 else duration


def looks_of(archive: zipfile.ZipFile, sheet: str) -> Looks:
    if "content.xml" in archive.namelist():
        return _ods_looks(archive, sheet)
    part = _sheet_parts(archive).get(sheet)
    return _xlsx_looks(archive, part) if part else Looks()


def chart_sheets(archive: zipfile.ZipFile) -> set[str]:
    return {name for name, part in _sheet_parts(archive).items() if "chartsheets/" in part}


def _as_percentages(cells: pl.Series, rows: list[int]) -> pl.Series:
    shown = np.isin(np.arange(len(cells)), rows)
    values = cells.cast(pl.Float64, strict=False)
    percentages = (values * 100).round_sig_figs(15).cast(pl.String).str.strip_suffix(".0") + "%"
    return percentages.zip_with(pl.Series(shown) & values.is_not_null(), cells)


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """The member of an xlsx file that holds each sheet."""
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    parts = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        target = next((targets.get(value, "") for key, value in sheet.items() if key.endswith("}id")), "")
        parts[sheet.get("name", "")] = target[1:] if target.startswith("/") else f"xl/{target}"
    return parts


def _formats(archive: zipfile.ZipFile) -> list[str]:
    """Each cell style's number format."""
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = {each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    codes = _BUILT_IN_FORMATS | own
    return [codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/{*}xf")]


def _xlsx_looks(archive: zipfile.ZipFile, part: str) -> Looks:
    looks, formats = Looks(), _formats(archive)
    kinds = {str(at).encode(): looks.percentages for at, code in enumerate(formats) if is_percent_format(code)}
    kinds |= {str(at).encode(): looks.durations for at, code in enumerate(formats) if is_duration_format(code)}
    cell = re.compile(rb'<(?:\w+:)?c (?=[^>]*?\bs="(%s)")[^>]*?\br="([A-Z]+)([0-9]+)"' % b"|".join(kinds))
    for tags in _whole_tags(archive, part):
        if b"mergeCell " in tags:
            addresses = re.findall(rb'mergeCell ref="(\w+:\w+)"', tags)
            looks.merged += (CellRange.from_address(address.decode()) for address in addresses)
        if kinds:
            for style, letters, row in cell.findall(tags):
                kinds[style][column_number(letters.decode()) - 1].append(int(row) - 1)
    return looks


def _whole_tags(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    rest = b""
    with archive.open(part) as file:
        while piece := file.read(4_000_000):
            whole, _sign, rest = (rest + piece).rpartition(b">")
            yield whole


def _ods_looks(archive: zipfile.ZipFile, sheet: str) -> Looks:
    looks, row, is_wanted = Looks(), 0, False
    if not any(
        re.search(b'rows-spanned|"percentage"|time-value', tags) for tags in _whole_tags(archive, "content.xml")
    ):
        return looks
    with archive.open("content.xml") as file:
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                is_wanted = element.get(f"{_TABLE}name") == sheet
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                if is_wanted:
                    rows = range(row, row + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
                    _add_ods_row(looks, element, rows)
                    row = rows.stop
                element.clear()
    return looks


def _add_ods_row(looks: Looks, cells: ElementTree.Element, rows: range) -> None:
    column = 0
    for cell in cells:
        columns = range(column, column + int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
        time = re.fullmatch(r"PT([0-9]+)H([0-9]{2})M([0-9]{2}(?:\.[0-9]+)?)S", cell.get(f"{_OFFICE}time-value", ""))
        if time or cell.get(f"{_OFFICE}value-type") == "percentage":
            limits.check_shape(rows.stop, columns.stop)
            for at in columns:
                if time:
                    looks.times[at] |= dict.fromkeys(rows, ":".join(time.groups()))
                else:
                    looks.percentages[at] += rows
        if spanned := cell.get(f"{_TABLE}number-rows-spanned"):
            looks.merged.append(CellRange(rows.start, column, rows.start + int(spanned), column + 1))
        column = columns.stop
