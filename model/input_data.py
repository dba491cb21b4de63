"""The forms in which the API takes data: a file, a DataFrame, a mapping of columns or a `Table`."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Protocol

import msgspec
import polars as pl

from .data import edits
from .data.io import reading
from .data.io.cell_range import CellRange
from .data.io.frames import convert_frame
from .data.io.options import ReadOptions
from .data.table import Table, ValueFormat
from .errors import InputError
from .export.experiment_file import is_experiment
from .i18n import _

type FilePath = str | os.PathLike[str]


class ColumnCollection(Protocol):
    """Anything whose `items` are names with their columns, such as a pandas DataFrame."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


type Data = Table | FilePath | pl.DataFrame | Mapping[str, Any] | ColumnCollection


def read_table(
    path: FilePath,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
    cell_range: str | None = None,
    transpose: bool = False,
    keep_totals: bool = False,
    missing: Iterable[str] = (),
    keep_codes: bool = False,
    decimal: Literal[".", ","] | None = None,
    letter_case: Literal["keep", "ignore"] | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    first_year: int | None = None,
    year_start: int | None = None,
    periods: str | None = None,
    midnight: Literal["next-day", "same-day"] | None = None,
    utc_offsets: Literal["apply", "ignore"] | None = None,
) -> Table:
    """Read the table in a text file, a workbook or a statistical package's file.

    Each option is the flag of `fit` with that name, and None infers it from the file.
    """
    if is_experiment(Path(path)):
        raise InputError(_("{file} is an experiment. Open it with read_experiment.").format(file=Path(path).name))
    format_fields = {
        "gaps": [missing] if isinstance(missing, str) else list(missing),
        "keep_codes": keep_codes,
        "decimal": decimal,
        "letter_case": letter_case,
        "date_order": date_order,
        "first_year": first_year,
        "year_start": year_start,
        "periods": periods,
        "midnight": midnight,
        "utc_offsets": utc_offsets,
    }
    try:
        value_format = msgspec.convert(format_fields, ValueFormat)
    except msgspec.ValidationError as error:
        raise InputError(_("An option has an invalid value: {cause}.").format(cause=error)) from error
    cells = CellRange.from_address(cell_range) if cell_range else None
    table = reading.read_table(Path(path), ReadOptions(encoding, separator, header_row, sheet, value_format, cells))
    if keep_totals:
        table = edits.with_totals_as_data(table)
    return edits.transpose(table) if transpose else table


def convert_to_table(data: Data) -> Table:
    """Return `data` as a table, reading it first if it is a path."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        return read_table(data)
    if not (isinstance(data, pl.DataFrame) or hasattr(data, "items")):
        message = _("The data must be a path, a DataFrame or a dictionary of columns, but is of type {name}.")
        raise InputError(message.format(name=type(data).__name__))
    return convert_frame(data)
