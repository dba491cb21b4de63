"""Store how each column was parsed, so that opening an experiment depends on none of the parser's heuristics."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import polars as pl
from msgspec.structs import asdict

from ..arrays import Vector
from ..data.columns import ParsedTable, blank_rows, parse
from ..data.parse.contents import Contents
from ..data.parse.saved_values import SavedValues, is_parsed_equally
from ..data.parse.time_style import SEVERAL_DAYS, TimeStyle
from ..data.table import Kind, Period
from ..threads import in_parallel
from . import experiment_schema as schema

_BLOCK_SIZE = 100_000
"""Converting more values in one call would hold the interpreter lock long enough to stall the window."""


def encode_columns(parsed: ParsedTable) -> list[schema.Column | None]:
    def encode(indices: slice) -> schema.Column | None:
        contents = parsed.fields[indices.start].contents
        return None if contents.is_ambiguous else _encode_column(contents, _get_data_cells(parsed, indices.start))

    return in_parallel(encode, parsed.table.width, 1, is_worth_threads=parsed.table.height > _BLOCK_SIZE)


def decode_columns(stored: Sequence[schema.Column | None], parsed: ParsedTable) -> list[Contents | None]:
    def decode(indices: slice) -> Contents | None:
        column = stored[indices.start]
        return _decode_column(column, _get_data_cells(parsed, indices.start)) if column else None

    return in_parallel(decode, parsed.table.width, 1, is_worth_threads=parsed.table.height > _BLOCK_SIZE)


def restore_values(parsed: ParsedTable, saved: Sequence[Contents | None]) -> ParsedTable:
    """Return the newly opened table with the `saved` contents of each column that is now parsed differently.

    It repeats until all agree, because one column's missing-value codes affect how the others are parsed.
    """
    table, columns = parsed.table, list(parsed.table.columns)
    for field, hint, contents in zip(parsed.fields, parsed.hints, saved, strict=True):
        if contents and not hint.saved_values and not is_parsed_equally(contents, field.contents):
            saved_values = SavedValues(contents, _get_data_cells(parsed, field.index), hint.kind, table.value_format)
            columns[field.index] = replace(columns[field.index], saved_values=saved_values)
    if tuple(columns) == table.columns:
        return parsed
    return restore_values(parse(replace(table, columns=tuple(columns)), parsed), saved)


def _get_data_cells(parsed: ParsedTable, index: int) -> pl.Series:
    return blank_rows(parsed.table.columns[index].cells, parsed.not_data)


def _encode_column(contents: Contents, cells: pl.Series) -> schema.Column:
    time_fields = dict(vars(contents.time_style))
    if contents.time_style.next_day_before == SEVERAL_DAYS:
        time_fields["next_day_before"] = "several-days"
    stored = schema.Column(
        type=contents.kind.value,
        unit=contents.unit,
        decimal="," if contents.decimal == "," else ".",
        affixes=contents.affixes,
        converted_units=contents.converted,
        missing_value_codes=contents.codes,
        footnotes=contents.footnotes,
        has_colons=contents.has_colons,
        is_duration=contents.is_duration,
        is_abbreviated=contents.is_abbreviated,
        levels=contents.levels,
        time=schema.TimeFormat(**time_fields),
        invalid_rows=contents.bad.tolist(),
    )
    if not np.array_equal(_read_literal_values(stored, cells), contents.values, equal_nan=True):
        blocks = (contents.values[start : start + _BLOCK_SIZE] for start in range(0, len(cells), _BLOCK_SIZE))
        stored.values = [msgspec.Raw(msgspec.json.encode(block.tolist())) for block in blocks]
    return stored


def _decode_column(stored: schema.Column, cells: pl.Series) -> Contents:
    blocks = [np.array(msgspec.json.decode(block, type=list[float | None]), float) for block in stored.values]
    values = np.concatenate(blocks) if blocks else _read_literal_values(stored, cells)
    is_missing = np.isnan(values) if stored.type != "text" else (cells.fill_null("") == "").to_numpy(writable=True)
    has_levels = stored.type != "category" or np.isin(values[~is_missing], np.arange(len(stored.levels))).all()
    if len(values) != len(cells) or not has_levels:
        raise ValueError("resolved.columns")
    is_missing[stored.invalid_rows] = False
    time_fields: dict[str, Any] = asdict(stored.time) | {"period": stored.time.period and Period(stored.time.period)}
    if stored.time.next_day_before == "several-days":
        time_fields["next_day_before"] = SEVERAL_DAYS
    return Contents(
        values,
        is_missing,
        kind=Kind(stored.type),
        unit=stored.unit,
        decimal=stored.decimal,
        affixes=stored.affixes,
        converted=stored.converted_units,
        codes=stored.missing_value_codes,
        footnotes=stored.footnotes,
        has_colons=stored.has_colons,
        is_duration=stored.is_duration,
        is_abbreviated=stored.is_abbreviated,
        levels=stored.levels,
        time_style=TimeStyle(**time_fields),
    )


def _read_literal_values(stored: schema.Column, cells: pl.Series) -> Vector:
    """Return the value of each cell that is a plain number or exactly a level, and NaN for the others.

    This is part of the file format, so it must never change, nor call the parser.
    """
    if stored.type == "category":
        indices = {level: float(index) for index, level in enumerate(stored.levels)}
        return cells.replace_strict(indices, default=None, return_dtype=pl.Float64).to_numpy()
    if stored.type != "number":
        return np.full(len(cells), np.nan)
    if stored.decimal == ",":
        cells = cells.str.replace(",", ".", literal=True)
    values = cells.cast(pl.Float64, strict=False).to_numpy()
    return np.where(np.isfinite(values), values, np.nan)
