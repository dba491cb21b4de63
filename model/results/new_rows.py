"""Reading new rows as the training rows were read."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import polars as pl

from .. import limits
from ..arrays import Vector, beyond
from ..data.columns import ParsedTable, decimal_of
from ..data.dataset import Dataset
from ..data.field import Field
from ..data.names import ColumnName
from ..data.parse import units
from ..data.parse.clock import are_in_first_round, clock_hours
from ..data.parse.contents import Contents, read_as_categories, read_as_dates, with_codes
from ..data.parse.dates import date_of
from ..data.parse.numbers import read_numbers, tidy
from ..data.parse.time_style import SEVERAL_DAYS
from ..data.parse.typed import read_typed
from ..data.questions import check_readable
from ..data.table import Kind, ValueFormat, texts
from ..data.terms.learned import Variable
from ..errors import InputError
from ..i18n import _, number, shortened

_MOST_FAR_OUT = 3


@dataclass(frozen=True)
class Extent:
    """Where a variable's training values lie."""

    low: float
    high: float
    typical: str
    usual: tuple[float, float]
    """The same without a few that lie far out."""


def extents(dataset: Dataset) -> dict[Variable, Extent]:
    found = {}
    for variable in dataset.variables:
        values = dataset.sources.values[variable.column][dataset.training]
        values = values[~np.isnan(values)]
        if len(values):
            typical = written(variable, typical_value(variable, values[:10_001]))
            usual = values if variable.kind is Kind.CATEGORY else usual_values(values)
            found[variable] = Extent(values.min(), values.max(), typical, (usual.min(), usual.max()))
        else:
            found[variable] = Extent(-np.inf, np.inf, "", (-np.inf, np.inf))
    return found


def usual_values(values: Vector) -> Vector:
    """Without the few, if any, that lie beyond the others by more than the others' whole range."""
    few = max(1, min(_MOST_FAR_OUT, len(values) // 10))
    if len(values) < 2 * few + 3:
        return values
    low, high = np.partition(values, [few, -1 - few])[[few, -1 - few]]
    return values[beyond(values, low, high) <= 1] if low < high else values


def typical_value(variable: Variable, values: Vector) -> float:
    """The commonest category, or a middle value that a row really has, since a number may stand for a category."""
    values = values[~np.isnan(values)]
    if not len(values):
        return np.nan
    if variable.kind is Kind.CATEGORY:
        return float(np.bincount(values.astype(np.intp)).argmax())
    return float(np.quantile(values, 0.5, method="lower"))


def written(variable: Variable, value: float) -> str:
    """A variable's value as it would be typed."""
    if variable.kind is Kind.CATEGORY:
        return variable.levels[int(value)]
    if variable.kind is Kind.DATE:
        return str(date_of(value))
    return number(value, 7).replace(",", "").replace(".", variable.decimal or ".")


def in_words(variable: Variable, value: float) -> str:
    """A variable's value as it stands in a sentence."""
    if variable.kind is Kind.CATEGORY:
        return shortened(variable.levels[int(value)], 24)
    return str(date_of(value)) if variable.kind is Kind.DATE else number(value)


@lru_cache(maxsize=2 * limits.FEATURES)
def typed_value(variable: Variable, text: str) -> Vector:
    """Read a typed value. It is cached, as a form has all its fields read again when one, or the epoch, changes."""
    is_clock_time = variable.time_style.next_day_before is not None and ":" in text
    if variable.kind is Kind.NUMBER and not is_clock_time:
        contents = Contents(**vars(read_typed(text, variable.decimal, variable.unit)))
    else:
        contents = _read(variable, texts([text]), ValueFormat(), None, "")
    if not contents.count or contents.doubtful or contents.doubt:
        is_date = variable.kind is Kind.DATE
        message = _("{name}: type a date such as 2024-03-31.") if is_date else _("{name}: type a number.")
        raise InputError(message.format(name=variable.name))
    return _as_trained(variable, Field(variable.label, contents.unit or variable.unit, contents))


def matched(variables: Sequence[Variable], parsed: ParsedTable) -> dict[Variable, Field]:
    """Each variable's column, by header or name, exactly or else in any case. None stands for two, as for t and T."""
    found: dict[Variable, Field] = {}
    keys: list[Callable[[ColumnName], str]] = [
        lambda label: label.header,
        lambda label: label.short,
        lambda label: label.header.casefold(),
        lambda label: label.short.casefold(),
    ]
    for key in keys:
        wanted = {variable: key(variable.label) for variable in variables if variable not in found}
        claims = Counter(wanted.values())
        taken = set(found.values())
        free = {key(field.label): field for field in reversed(parsed.fields) if field not in taken}
        found |= {variable: free[name] for variable, name in wanted.items() if name in free and claims[name] == 1}
    return found


class NewColumns:
    """The columns of another table."""

    def __init__(self, parsed: ParsedTable) -> None:
        self._parsed = parsed
        self._decimals = {mark: decimal_of(parsed.table, mark) for mark in ".,"}

    def read(self, variable: Variable, field: Field, extent: Extent | None = None) -> Field:
        """The field again, with the values and in the unit that the variable had."""
        table, stated = self._parsed.table, self._parsed.hints[field.index].unit
        unit = stated or ("" if variable.is_abbreviated else variable.unit)
        value_format = replace(table.value_format, gaps=(*table.value_format.gaps, *map(repr, variable.codes)))
        column = table.columns[field.index]
        cells = with_codes(column.cells, column.value_labels) if variable.kind is Kind.NUMBER else column.cells
        contents = _read(variable, cells, value_format, self._decimals[variable.decimal or "."], unit)
        field = replace(field, contents=contents, unit=contents.unit or unit)
        check_readable(field, table.value_format)
        values = _as_trained(variable, field)
        if extent and variable.unit == "%" and not (contents.unit or stated):
            _check_for_fractions(field.name, values, extent)
        return replace(field, contents=replace(contents, values=values))


def _check_for_fractions(name: str, values: Vector, percentages: Extent) -> None:
    values = np.abs(values[np.isfinite(values)])
    if np.any(values % 1) and values.max() <= 1 < percentages.low:
        message = _(
            "{name} was trained in %, and here looks like fractions. Write 0.8 as 80%, or as 0.8% if it is that."
        )
        raise InputError(message.format(name=name))


def _read(variable: Variable, cells: pl.Series, value_format: ValueFormat, decimal: str | None, unit: str) -> Contents:
    if variable.kind is Kind.CATEGORY:
        return read_as_categories(cells, value_format, variable.levels)
    if variable.kind is Kind.DATE:
        return read_as_dates(cells, value_format, trained=variable.time_style)
    numbers = Contents(**vars(read_numbers(cells, value_format, decimal, unit)))
    if variable.time_style.next_day_before is None:
        return numbers
    return _on_the_training_clock(variable, cells, numbers, variable.time_style.next_day_before)


def _on_the_training_clock(variable: Variable, cells: pl.Series, numbers: Contents, next_day_before: float) -> Contents:
    """Read times as in training: after rows from 22:00 to 01:40, 02:00 is 26:00. A plain number stands as it is."""
    text = tidy(cells)
    hours = np.where(numbers.gaps, np.nan, clock_hours(text))
    may_be_later = are_in_first_round(text, hours, variable.time_style)
    if next_day_before == SEVERAL_DAYS and may_be_later.any():
        message = _(
            "{name} ran over several days, so {cell} could be on any of them. Give the time since the first "
            "midnight as a number, in the unit of the training rows."
        )
        raise InputError(message.format(name=variable.name, cell=shortened(text[int(may_be_later.argmax())])))
    hours = hours + variable.time_style.hours_on_dial * (may_be_later & (hours < next_day_before))
    if np.isnan(hours).all():
        return numbers
    in_an_hour = 60 if variable.unit == "min" else 1
    return replace(numbers, values=np.where(np.isnan(hours), numbers.values, hours * in_an_hour), unit="")


def _as_trained(variable: Variable, field: Field) -> Vector:
    """The field's values in the unit that the formula expects."""
    factor = units.conversion(field.unit, variable.unit) if field.unit and variable.unit else 1.0
    if field.contents.unit and not variable.unit:
        factor = units.conversion(field.unit, "") or 1.0  # 1.2万 is 12000 among plain numbers.
    if variable.is_abbreviated and not field.unit:
        factor = 1 / units.measure(variable.unit)[1]
    if factor is None:
        raise InputError(
            _("{name} is in {unit} here, but the formula needs {wanted}.").format(
                name=field.name, unit=field.unit, wanted=variable.unit
            )
        )
    return field.contents.values * factor
