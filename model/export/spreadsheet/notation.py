"""Terms as a spreadsheet computes them, with the checks that keep a row with no value from getting a number."""

from collections.abc import Mapping
from typing import ClassVar

from ...data.parse.dates import SERIAL_OF_1970, date_of
from ...data.terms.expression import Call, Date, Node, Number, Symbol
from ...data.terms.learned import MONTHS, WEEKDAYS, Categories, Indicator, Variable, can_fail
from ...data.terms.notation import Notation, Written
from ...data.terms.operators import COMPARISONS, Binding
from .cells import NO_VALUE, Cells

_MOST_ARGUMENTS = 250
CALENDAR_CYCLE = 146_097
"""The days in 400 years, after which months and weekdays repeat."""


class SheetNotation(Notation):
    """It collects the checks of all that it has written."""

    signs: ClassVar[Mapping[str, str]] = {
        **{"!=": "<>", "log": "LN", "exp": "EXP", "sqrt": "SQRT", "abs": "ABS", "min": "MIN", "max": "MAX"},
        "log10": "LOG10",
    }
    space = ""
    comma = ","

    def __init__(self, addresses: Mapping[Variable, str], cells: Mapping[Variable, Cells]) -> None:
        self._addresses = addresses
        self._cells = cells
        self._counted: dict[str, None] = {}
        self._checks: dict[str, None] = {}
        self._fills = 0
        """How many fills are around what is being written. In one, a gap is an error that the fill catches."""

    def checked(self, formula: str) -> str:
        counted = list(self._counted)
        groups = (counted[start : start + _MOST_ARGUMENTS] for start in range(0, len(counted), _MOST_ARGUMENTS))
        checks = [*(f"COUNT({','.join(group)})={len(group)}" for group in groups), *self._checks]
        if not checks:
            return formula
        return f"IF({checks[0] if len(checks) == 1 else self.function('AND', *checks)},{formula},{NO_VALUE})"

    def leaf(self, node: Node) -> Written:
        match node:
            case Variable():
                return self._value(node), Binding.ATOM
            case Date(days):
                day = date_of(days)
                # Excel's DATE adds 1900 to an earlier year.
                text = (
                    f"DATE({day.year},{day.month},{day.day})" if day.year > 1900 else f"({days + SERIAL_OF_1970:.0f})"
                )
                return text, Binding.ATOM
            case Indicator(categories, level):
                return self._indicator(categories, level), Binding.ATOM
        return super().leaf(node)

    def call(self, node: Call) -> Written:
        first, last = node.arguments[0], node.arguments[-1]
        if node.name in COMPARISONS:
            return f"N({super().call(node)[0]})", Binding.ATOM
        if node.name == "fill":
            return self.function("IFERROR", self._filling(first), self.write(last)), Binding.ATOM
        if node.name == "log2":
            return self.function("LOG", self.write(first), "2"), Binding.ATOM
        if node.name == "month":
            return self.function("MONTH", self._in_calendar(first)), Binding.ATOM
        if node.name == "weekday":
            return self.function("WEEKDAY", self._in_calendar(first), "2"), Binding.ATOM
        if node.name == "^" and isinstance(last, Symbol):
            return self.function("POWER", self.write(first), self.write(last)), Binding.ATOM
        if node.name == "^" and can_fail(node) and not (isinstance(last, Number) and last.value.is_integer()):
            base, exponent = self.write(first, Binding.SUM), self.write(last, Binding.ATOM)
            # A spreadsheet takes odd roots of negative numbers.
            return f"IF(AND({base}<0,MOD({exponent},1)<>0),{NO_VALUE},{base})^{exponent}", Binding.POWER
        return super().call(node)

    def number(self, value: float) -> str:
        return super().number(value).upper()

    def is_level(self, categories: Categories, source: str, level: int) -> str:
        if categories.column:
            return self._cells[categories.column].is_level(source, level)
        return f"{source}={categories.values[level]:.17g}"

    def matches(self, categories: Categories, source: str) -> str:
        """How many of the categories the source is. For a row that has a value, it is 1."""
        return "+".join(f"({self.is_level(categories, source, level)})" for level in range(len(categories.values)))

    def _value(self, variable: Variable) -> str:
        cell, cells = self._addresses[variable], self._cells[variable]
        if self._fills:
            self._checks[f"OR({cells.is_gap(cell)},ISNUMBER({cell if cells.are_plain else cells.value(cell)}))"] = None
        elif cells.are_plain:
            self._counted[cell] = None
            return cell
        return cells.value(cell)

    def _in_calendar(self, date: Node) -> str:
        """A date with the same month and weekday, among those that a spreadsheet has."""
        if isinstance(date, Variable) and not self._cells[date].has_early_dates:
            return self.write(date)
        return f"MOD({self.write(date)},{CALENDAR_CYCLE})+{CALENDAR_CYCLE}"

    def _filling(self, node: Node) -> str:
        self._fills += 1
        text = self.write(node)
        self._fills -= 1
        return text

    def _indicator(self, categories: Categories, level: int) -> str:
        if column := categories.column:
            source = self._addresses[column]
            is_gap = self._cells[column].is_gap(source)
        elif categories.gap_level is None:
            source, is_gap = self.write(categories.source, Binding.SUM), ""
        else:
            source = f'IFERROR({self._filling(categories.source)},"")'
            is_gap = f'{source}=""'
        tests = [self.is_level(categories, source, level)] if level < len(categories.values) else []
        matches = self.matches(categories, source) or "0"
        if level == categories.gap_level:
            tests.append(is_gap)
        value = f"N({tests[0] if len(tests) == 1 else self.function('OR', *tests)})"
        if categories.gap_level is not None or (column and self._fills):
            self._checks[f"{matches}+({is_gap})=1"] = None
        if categories.gap_level is not None:
            return value
        if self._fills:
            return f"IF({matches}=1,{value},{NO_VALUE})"
        if categories.labels not in (MONTHS, WEEKDAYS) or column:  # Every date has one of those.
            self._checks[f"{matches}=1"] = None
        return value
