"""Convert a pandas or polars DataFrame, or a mapping of columns, to a table."""

from typing import Any

import numpy as np
import polars as pl

from ... import limits
from ...errors import InputError
from ...i18n import _
from ..table import Column, Kind, Table, ValueFormat, texts


def convert_frame(frame: Any) -> Table:
    """Return `frame` as a table with every row as data. Floats keep all their digits, and an index is dropped."""
    named_values = frame.to_dict().items() if isinstance(frame, pl.DataFrame) else frame.items()
    series = [(str(name), _convert_to_series(str(name), values)) for name, values in named_values]
    row_counts = sorted({len(values) for _name, values in series})
    if len(row_counts) != 1:
        raise InputError(
            _("The data needs columns of one length, but has lengths {lengths}.").format(lengths=row_counts)
        )
    limits.check_shape(row_counts[0], len(series))
    columns = [
        Column(name, _format_cells(values), declared=Kind.CATEGORY if _is_categorical(values) else None)
        for name, values in series
    ]
    has_floats = any(values.dtype.is_float() for _name, values in series)
    return Table.new(columns, value_format=ValueFormat(decimal="." if has_floats else None))


def _convert_to_series(name: str, values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return values
    if isinstance(values, str) or not hasattr(values, "__iter__") or getattr(values, "ndim", 1) != 1:
        raise InputError(_("Column {name} must be a one-dimensional sequence of values.").format(name=name))
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "biufM":
        array = np.asarray(values)
        return pl.Series(array.astype("datetime64[us]") if dtype.kind == "M" else array)
    items = values.to_numpy(dtype=object, na_value=None) if hasattr(values, "isna") else list(values)  # pandas.
    cells = texts(None if item is None else str(item) for item in items)
    if getattr(dtype, "name", "") == "category":
        return cells.cast(pl.Categorical)
    if all(isinstance(item, float | int | None) and not isinstance(item, bool) for item in items):
        return cells.cast(pl.Float64) if any(isinstance(item, float) for item in items) else cells
    return cells


def _is_categorical(values: pl.Series) -> bool:
    return isinstance(values.dtype, pl.Categorical | pl.Enum)


def _format_cells(values: pl.Series) -> pl.Series:
    if values.dtype.is_float():
        values = values.fill_nan(None)
    elif isinstance(values.dtype, pl.Datetime) and (values.dt.truncate("1d") == values).all():
        values = values.dt.date()
    elif isinstance(values.dtype, pl.Duration):
        return (values.dt.total_microseconds() / 1e6).cast(pl.String).fill_null("").rename("")  # In seconds.
    return values.cast(pl.String).fill_null("").rename("")
