"""Data sets of statistics packages: SPSS, Stata and Weka. The library for the first two is loaded only when needed."""

import codecs
import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TextIO
lazy from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
lazy from multiprocessing import get_context

import polars as pl
lazy import pyreadstat

from ... import limits
from ...errors import InputError
from ...i18n import _, shortened
from ..parse.contents import are_few_and_repeated
from ..parse.dates import SERIAL_NUMBERS
from ..parse.heading import Heading
from ..parse.numbers import unit_of
from ..table import Column, Dialect, Kind, ValueLabels, grid_from, grid_of, texts
from .declared_times import declared_times, in_java_format
from .sheet import Sheet, decoding
from .weka import Attribute, arff_lines, read_attributes, read_row

_ROWS_AT_ONCE = 10_000
_STATA_IN_UNICODE = (
    b"<stata_dta><header><release>118",
    b"<stata_dta><header><release>119",
    b"<stata_dta><header><release>12",
)
"""How a file of Stata 14 or later begins. An older one is in the code page of whoever saved it, and does not say so."""
_BYTES_AS_THEY_ARE = "ISO-8859-1"
_EVIDENCE = 1000
"""Distinct texts of each column that the encoding is detected from."""


def read_data_set(path: Path, encoding: str | None, detect_encoding: Callable[[bytes], str]) -> Sheet:
    """An SPSS or Stata file. `encoding` is the user's word on its text."""
    content, is_stata = path.read_bytes(), path.suffix.lower() == ".dta"
    is_undeclared = bool(encoding) or (is_stata and not content.startswith(_STATA_IN_UNICODE))
    read = pyreadstat.read_dta if is_stata else pyreadstat.read_sav
    frame, about = _read_in_a_subprocess(
        partial(read, io.BytesIO(content), encoding=_BYTES_AS_THEY_ARE if is_undeclared else None)
    )
    variables = [
        _variable(
            column,
            about.readstat_variable_types[column.name],
            about.original_variable_types[column.name] or "",
            about.variable_measure.get(column.name, ""),
            about.variable_value_labels.get(column.name, {}),
        )
        for column in frame
    ]
    if is_undeclared:
        encoding = encoding or detect_encoding(_text_among(variables))
        with decoding(encoding):
            variables = [_decoded(variable, encoding) for variable in variables]
    return _sheet(variables, path.stem, codecs.lookup(encoding or "utf-8").name)


def _read_in_a_subprocess(read: Callable[..., Any]) -> tuple[pl.DataFrame, Any]:
    """The library crashes outright on some damaged files, so it runs in a process of its own."""
    try:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            about = process.submit(read, metadataonly=True, output_format="dict").result()[1]
            width = max(1, len(about.column_names))
            limits.check_shape(about.number_rows or 0, width)
            # A compressed file need not say how many rows it has.
            most = 0 if about.number_rows else limits.CELLS // width + 1
            rows = process.submit(read, output_format="polars", row_limit=most, disable_datetime_conversion=True)
            frame = rows.result()[0]
    except BrokenProcessPool as error:
        raise _damaged(_("its reader stopped")) from error
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError, ValueError) as error:
        raise _damaged(error) from error
    limits.check_shape(frame.height, frame.width)
    return frame, about


def _variable(column: pl.Series, stored_as: str, code: str, measure: str, labels: Mapping[Any, str]) -> Column:
    """`code` is the format in which the package shows it, and `measure` SPSS's scale, ordinal or nominal."""
    is_numeric = column.dtype.is_numeric()
    if is_numeric and (times := declared_times(column.cast(pl.Float64).to_numpy(), code)):
        return Column(column.name, times[0], declared=times[1])
    if is_numeric and (measure == "scale" or _would_pass_for_serial_dates(column)):
        binary_labels = _get_binary_labels(column, labels)
        return Column(column.name, _as_text(column, stored_as), declared=Kind.NUMBER, value_labels=binary_labels)
    # Codes become their labels where each has one in words. Labels for a few values only mark those.
    codes = column.drop_nulls().unique().sort().to_list() if labels else []
    if codes and all(unit_of(labels.get(code, "0")) is None for code in codes):
        named = {code: labels[code] for code in codes}
        cells = column.replace_strict(named, default="", return_dtype=pl.String)
        is_reversible = is_numeric and len(set(named.values())) == len(named)
        value_labels = tuple((label, float(code)) for code, label in named.items()) if is_reversible else ()
        declared = Kind.CATEGORY if measure == "nominal" else None
        return Column(column.name, cells, declared=declared, value_labels=value_labels)
    # SPSS calls a new variable nominal until it is told otherwise, so the values must bear that out.
    known = column.drop_nulls()
    is_nominal = measure == "nominal" and is_numeric and are_few_and_repeated(known.n_unique(), len(known))
    is_category = is_nominal and (known % 1 == 0).all()
    return Column(column.name, _as_text(column, stored_as), declared=Kind.CATEGORY if is_category else None)


def _get_binary_labels(column: pl.Series, labels: Mapping[Any, str]) -> ValueLabels:
    """Return the text labels of a numeric `column` with two distinct values. They determine its positive class."""
    codes = column.drop_nulls().unique().sort() if labels else ()
    if len(codes) != 2:
        return ()
    return tuple((labels[code], float(code)) for code in codes if unit_of(labels.get(code, "0")) is None)


def _would_pass_for_serial_dates(column: pl.Series) -> bool:
    """Under `date`, 21915 is a day of 1959 to a spreadsheet. No package counts so, and this one shows a number."""
    return Heading.of(column.name).is_date and bool(column.is_between(*SERIAL_NUMBERS).any())


def _as_text(column: pl.Series, stored_as: str) -> pl.Series:
    if column.dtype == pl.Float64 and stored_as == "float":
        column = column.cast(pl.Float32)  # So that 3.1 is not written 3.0999999046325684.
    text = column.cast(pl.String).fill_null("")
    return text.str.strip_suffix(".0") if column.dtype.is_float() else text


def _not_ascii(cells: pl.Series) -> pl.Series:
    return cells.filter(cells.str.len_bytes() > cells.str.len_chars()).unique(maintain_order=True)


def _text_among(variables: Sequence[Column]) -> bytes:
    lines = (text for each in variables for text in (each.header, *_not_ascii(each.cells).head(_EVIDENCE)))
    return "\n".join(lines).encode(_BYTES_AS_THEY_ARE)


def _decoded(variable: Column, encoding: str) -> Column:
    def decoded(text: str) -> str:
        # A package cuts a text at so many bytes, even within a character. This decoder leaves such an end off.
        return codecs.getincrementaldecoder(encoding)().decode(text.encode(_BYTES_AS_THEY_ARE))

    cells = variable.cells.replace({text: decoded(text) for text in _not_ascii(variable.cells)})
    value_labels = tuple((decoded(label), code) for label, code in variable.value_labels)
    return replace(variable, header=decoded(variable.header), cells=cells, value_labels=value_labels)


def read_arff(text: TextIO, name: str, report: Callable[[], None]) -> Sheet:
    pieces, rows = [], []
    try:
        lines = arff_lines(text)
        attributes = read_attributes(lines)
        width = len(attributes)
        for line in lines:
            rows.append(read_row(line, attributes))
            if len(rows) == _ROWS_AT_ONCE:
                pieces.append(grid_of(rows, width + 1))
                rows = []
                limits.check_shape(len(pieces) * _ROWS_AT_ONCE, width)
                report()
    except UnicodeError:
        raise
    except ValueError as error:
        raise _damaged(error) from error
    limits.check_shape(max(1, len(pieces) * _ROWS_AT_ONCE + len(rows)), width)
    *columns, weights = pl.concat([*pieces, grid_of(rows, width + 1)]).get_columns()
    variables = list(map(_attribute, attributes, columns, strict=True))
    # The fit takes no weights. As a column that it ignores, they are named in its notes.
    if weights.is_not_null().any():
        variables.append(Column("instance weight", weights.fill_null("{1}"), declared=Kind.TEXT))
    return _sheet(variables, name, codecs.lookup(text.encoding).name)


def _attribute(attribute: Attribute, cells: pl.Series) -> Column:
    variable = Column(attribute.name, cells, declared=attribute.kind)
    if not attribute.date_format:
        return variable
    dates = in_java_format(cells, attribute.date_format, attribute.name)
    return replace(variable, declared=None) if dates is None else replace(variable, cells=dates)


def _sheet(variables: Sequence[Column], name: str, encoding: str) -> Sheet:
    grid = grid_from(pl.concat([texts([each.header]), each.cells.alias("")]) for each in variables)
    columns = tuple(each if (each.cells != "").any() else replace(each, declared=None) for each in variables)
    return Sheet(grid, Dialect(encoding, sheet=name, sheets=(name,)), is_data_set=True, columns=columns)


def _damaged(cause: Exception | str) -> InputError:
    message = _("It is damaged, or is not the kind of file that its name says ({cause}).")
    return InputError(message.format(cause=shortened(str(cause), 120)))
