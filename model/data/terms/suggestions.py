"""The terms that can be made from one column with no typing."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Vector, spread_over
from ...i18n import N_
from ..columns import ParsedTable
from ..field import Field
from ..table import Kind, Role
from .expression import Date, Node, call

_MOST_PARTNERS = 60
_KNOTS = 9
"""Steps and bends are offered near the deciles."""


@dataclass(frozen=True)
class Suggestion:
    title: str
    """Untranslated."""
    terms: tuple[Node, ...]
    """One, or several to choose from."""
    is_instead: bool = False
    """Whether it is meant to stand in place of the column."""
    start: str = ""
    """How another of its kind begins when typed, with {0} for the column."""


def suggestions(parsed: ParsedTable, field: Field) -> list[Suggestion]:
    kind, column = field.contents.kind, parsed.reference(field)
    if field.role is Role.TARGET or kind in (Kind.TEXT, Kind.EMPTY):
        return []
    others = [other for other in parsed.fields if other is not field and other.role is not Role.TARGET]
    others = sorted(others, key=lambda other: other.index not in parsed.used)
    factors = [other for other in others if other.contents.kind in (Kind.NUMBER, Kind.CATEGORY)][:_MOST_PARTNERS]
    products = tuple(call("*", column, parsed.reference(other)) for other in factors)
    times = Suggestion(N_("Times"), products, start="{0}*")
    if kind is Kind.CATEGORY:
        return [times]
    values = field.contents.values[spread_over(parsed.table.height, 5000)]
    values = values[~np.isnan(values)]
    square = Suggestion(N_("Square"), (call("^", column, 2),))
    if kind is Kind.DATE:
        days = [Date(day) for day in round_dates(values, _KNOTS)]
        return [
            Suggestion(N_("Month"), (call("month", column),)),
            Suggestion(N_("Weekday"), (call("weekday", column),)),
            square,
            times,
            Suggestion(N_("Step at"), tuple(call(">=", column, day) for day in days), start="{0}>="),
            Suggestion(N_("Bend at"), tuple(bend(column, day) for day in days), start="max({0}-"),
        ]
    ratios = tuple(
        call("/", column, parsed.reference(other)) for other in factors if other.contents.kind is Kind.NUMBER
    )
    knots = round_numbers(values, _KNOTS)
    return [
        Suggestion(N_("Logarithm"), (call("log", column),), is_instead=True),
        Suggestion(N_("Square root"), (call("sqrt", column),), is_instead=True),
        square,
        Suggestion(N_("Power"), tuple(call("^", column, power) for power in (3, 4, 5, -1, -2)), start="{0}^"),
        times,
        Suggestion(N_("Divided by"), ratios, start="{0}/"),
        Suggestion(N_("Step at"), tuple(call(">", column, knot) for knot in knots), start="{0}>"),
        Suggestion(N_("Bend at"), tuple(bend(column, knot) for knot in knots), start="max({0}-"),
        Suggestion(N_("As categories"), (call("category", column),), is_instead=True),
    ]


def bend(column: Node, knot: Date | float) -> Node:
    """0 up to the knot, and the distance from it beyond."""
    if isinstance(knot, Date) or knot > 0:
        return call("max", call("-", column, knot), 0)
    return call("max", call("+", column, -knot) if knot else column, 0)


def round_numbers(values: Vector, count: int) -> list[float]:
    """About `count` numbers that part the values into equal shares, each the roundest number near its place."""
    if not len(values):
        return []
    edges = np.quantile(values, (np.arange(count + 1) + 0.5) / (count + 1), method="nearest")
    found = {roundest(low, high) for low, high in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True)}
    return sorted(number for number in found if values.min() <= number < values.max())


def round_dates(days: Vector, count: int) -> list[float]:
    """About `count` dates that part the days into equal shares: firsts of years, else of months, else any."""
    if not len(days):
        return []
    unit = "Y" if np.ptp(days) > 365 * count else "M" if np.ptp(days) > 31 * count else "D"
    places = np.quantile(days, np.arange(1, count + 1) / (count + 1)).astype(np.int64).view("datetime64[D]")
    starts = np.unique(places.astype(f"datetime64[{unit}]").astype("datetime64[D]").view(np.int64))
    return [float(day) for day in starts if day > days.min()]


def roundest(low: float, high: float) -> float:
    """The number between these two that has the fewest digits."""
    if low <= 0 <= high:
        return 0.0
    top = math.floor(math.log10(max(abs(low), abs(high))))
    for power in range(top, max(top - 12, -300), -1):
        for step in (10.0**power, 10.0**power / 2):
            near = float(f"{round((low / 2 + high / 2) / step) * step:.13g}")
            if low <= near <= high:
                return near
    return low
