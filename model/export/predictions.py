"""A table of predictions as a file: text, or a plain workbook."""

import io
import math
from pathlib import Path

lazy import xlsxwriter

from ..data.columns import parse
from ..data.io.writing import in_dialect_for, write_table
from ..data.table import Kind, Table
from ..errors import InputError
from ..files import replacing
from ..i18n import _
from ..progress import Progress, unwatched
lazy from .spreadsheet.workbook import MOST_CELLS, write_headers, write_text

_A_CODE = r"^\s*(0[0-9]|[0-9]{16})"
"""As a number it would lose its leading zeros, or its last digits."""


def write_predictions(table: Table, path: Path, progress: Progress = unwatched) -> None:
    if path.suffix.lower() != ".xlsx":
        write_table(in_dialect_for(table, path), path, progress)
        return
    if table.height > (most := min(2**20 - 1, MOST_CELLS // table.width)):
        raise InputError(_("This workbook can have {limit:,} rows. Save the table as a CSV file.").format(limit=most))
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        write_headers(book, sheet, list(table.headers))
        sheet.autofilter(0, 0, table.height, table.width - 1)
        for field in parse(table).fields:
            progress(field.index / table.width)
            cells = table.columns[field.index].cells
            is_numeric = field.contents.kind is Kind.NUMBER and not (
                field.contents.unit or cells.str.contains(_A_CODE).any()
            )
            for line, (text, value) in enumerate(zip(cells, field.contents.values.tolist(), strict=True), 1):
                if is_numeric and math.isfinite(value):
                    sheet.write_number(line, field.index, value)
                elif text:
                    write_text(sheet, line, field.index, text)
    with replacing(path) as file:
        file.write(content.getvalue())
