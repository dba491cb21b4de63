"""The formula as a Python function. It raises an error for a row that the program gives no prediction."""

import keyword
import re
import unicodedata
from collections.abc import Mapping
from typing import ClassVar

from ..data.parse.categories import category_keys, differ_by_case
from ..data.parse.dates import date_of
from ..data.parse.numbers import GAPS, gap_codes, tidy_text
from ..data.table import Kind, Period, ValueFormat, texts
from ..data.terms.expression import Call, Date, Node, Number, Symbol, is_call, walk
from ..data.terms.learned import Categories, Indicator, Variable, can_fail
from ..data.terms.notation import Notation, Written, name_of
from ..data.terms.operators import COMPARISONS, LOGARITHMS, SAME, Binding
from ..results.formula import Formula

_IMPORTS = {
    "math": "import math",
    "re": "import re",
    "unicodedata": "import unicodedata",
    "datetime": "from datetime import datetime, timedelta",
}
_HELPERS = {
    "category": """
def category(cell, known, gaps=(), if_gap=None, keeps_case=False):
    key = " ".join(unicodedata.normalize("NFKC", "" if cell is None else str(cell)).split())
    key = re.sub(r"(\\w)[.。]$", r"\\1", key if keeps_case else key.lower())
    if key not in known and key.lower() not in gaps:
        raise ValueError("unknown category: " + key)
    return key if key in known else if_gap
""",
    "one_of": """
def one_of(value, known, if_gap=None):
    if value is None:
        return if_gap
    for each in known:
        if difference(value, each) == 0:
            return each
    raise ValueError(f"unknown category: {value}")
""",
    "number_or_gap": """
def number_or_gap(value, codes=()):
    return None if value in (None, "", *codes) or not math.isfinite(value) else value
""",
    "filled": """
def filled(compute, instead):
    try:
        return compute()
    except (TypeError, ValueError, ArithmeticError):  # A gap, or a value outside a function's domain.
        return instead
""",
    "difference": f"""
def difference(a, b):
    return 0 if abs(a - b) < {SAME!r} * abs(b) else a - b  # 0.1 + 0.2 is not above 0.3.
""",
    "days": """
def days(date, may_be_month=True):
    if date in (None, "") or date != date:
        return None
    date = str(date)
    if may_be_month and re.fullmatch(r"\\d{4}-\\d\\d", date):
        date += "-01"  # A month stands for its first day.
    if not re.match(r"\\d{4}-?(\\d\\d-?\\d\\d|W\\d\\d(-?\\d)?)($|[ T])", date):
        raise ValueError("write the date as 2024-03-31, not as " + date)
    return (datetime.fromisoformat(date) - datetime(1970, 1, 1)) / timedelta(days=1)
""",
    "date_at": """
def date_at(day):
    return datetime(1970, 1, 1) + timedelta(days=day)
""",
}
_RESERVED = {
    *_IMPORTS,
    *_HELPERS,
    *"predict timedelta str len int float abs min max isinstance".split(),
    *"ValueError TypeError ArithmeticError __debug__".split(),
}


class _Python(Notation):
    signs: ClassVar[Mapping[str, str]] = {
        "^": "**",
        "=": "==",
        "log": "math.log",
        "log10": "math.log10",
        "log2": "math.log2",
        "exp": "math.exp",
        "sqrt": "math.sqrt",
    }

    def __init__(self, variables: tuple[Variable, ...], gaps: list[str]) -> None:
        self._gaps = gaps
        self._taken = set(_RESERVED)
        self.names: dict[Node, str] = {variable: self._identifier(variable.name) for variable in variables}
        self.lines: list[str] = []
        """They work out the categories, before the sum."""
        self.helpers: set[str] = set()

    def leaf(self, node: Node) -> Written:
        match node:
            case Variable():
                return self.names[node], Binding.ATOM
            case Date(days):
                return self.helper("days", repr(str(date_of(days)))), Binding.ATOM
            case Indicator(categories, level):
                return f"({self._categories(categories)} == {_key(categories, level)!r})", Binding.ATOM
        return super().leaf(node)

    def call(self, node: Call) -> Written:
        first, last = node.arguments[0], node.arguments[-1]
        if node.name in COMPARISONS:
            sign = self.signs.get(node.name, node.name)
            if isinstance(first, Variable) and isinstance(last, Number | Date) and node.name not in ("=", "!="):
                return f"int({self.write(first)} {sign} {self.write(last)})", Binding.ATOM
            return f"int({self.helper('difference', self.write(first), self.write(last))} {sign} 0)", Binding.ATOM
        if node.name == "fill":
            return self.helper("filled", f"lambda: float({self.write(first)})", self.write(last)), Binding.ATOM
        if node.name in ("month", "weekday"):
            part = "month" if node.name == "month" else "isoweekday()"
            return f"{self.helper('date_at', self.write(first))}.{part}", Binding.ATOM
        if node.name == "^" and can_fail(node) and not isinstance(last, Symbol):
            # The operator would give a complex number.
            return self.function("math.pow", self.write(first), self.write(last)), Binding.ATOM
        return super().call(node)

    def helper(self, name: str, *arguments: str) -> str:
        self.helpers |= {name, "difference"} if name == "one_of" else {name}
        return self.function(name, *arguments)

    def _categories(self, node: Categories) -> str:
        if node not in self.names:
            known = repr([_key(node, level) for level in range(len(node.values))])
            source, if_gap = self.write(node.source), []
            if node.gap_level is not None:
                if_gap = [repr(_key(node, node.gap_level))]
            if node.column:
                options = [repr(self._gaps), *if_gap] if if_gap else []
                if differ_by_case(node.labels):
                    options.append("keeps_case=True")
                value = self.helper("category", source, known, *options)
            else:
                source = self.helper("filled", f"lambda: float({source})", "None") if if_gap else f"float({source})"
                value = self.helper("one_of", source, known, *if_gap)
            self.names[node] = self._identifier(name_of(node) + " group")
            self.lines.append(f"{self.names[node]} = {value}")
        return self.names[node]

    def _identifier(self, name: str) -> str:
        signs = (sign if f"a{sign}".isidentifier() else "_" for sign in unicodedata.normalize("NFKC", name))
        identifier = unicodedata.normalize("NFKC", re.sub("_+", "_", "".join(signs)).strip("_"))
        if not identifier.isidentifier():
            identifier = "x_" + identifier
        while identifier in self._taken or keyword.iskeyword(identifier):
            identifier += "_"
        self._taken.add(identifier)
        return identifier


def python_function(formula: Formula, value_format: ValueFormat) -> str:
    variables = formula.problem.dataset.variables
    notation = _Python(variables, [*GAPS, *(tidy_text(marker).lower() for marker in value_format.gaps)])
    terms = formula.sum_of_terms(
        formula.in_full(), lambda size, feature: f"{size} * {notation.write(feature.node, Binding.PRODUCT)}\n"
    )
    lines = "".join(f"    {line.strip()}\n" for line in terms.split("\n") if line.strip())
    prediction = notation.write(formula.expression(f"\n{lines}"), Binding.PRODUCT)
    # In plain arithmetic a NaN spreads by itself, but a comparison or a maximum would hide it.
    inner = (part for feature in formula.features for part in walk(feature.node) if not _is_arithmetic(part))
    checked = {part for node in inner for part in walk(node)}
    body = [f"# Returns {formula.target.title!r}."]
    for variable in variables:
        body += _preparation(variable, notation, variable in checked, value_format)
    body += [*notation.lines, *f"return {prediction}".split("\n")]
    function = f"def predict({', '.join(notation.names[variable] for variable in variables)}):\n"
    function += "".join(f"    {line}\n" for line in body)
    helpers = [code.lstrip() for name, code in _HELPERS.items() if name in notation.helpers]
    imports = "".join(
        f"{line}\n" for name, line in _IMPORTS.items() if re.search(rf"\b{name}[.(]", "".join([*helpers, function]))
    )
    return "\n\n".join(filter(None, [imports, *helpers, function]))


def _preparation(variable: Variable, notation: _Python, is_checked: bool, value_format: ValueFormat) -> list[str]:
    name = notation.names[variable]
    if variable.kind is Kind.DATE:
        style = variable.time_style  # In some columns 2011-12 is a school year, or a week.
        is_no_month = style.period is not Period.MONTHS and (
            style.mark == "-" or style.period in (Period.WEEKS, Period.YEARS)
        )
        return [f"{name} = {notation.helper('days', name, *(['may_be_month=False'] if is_no_month else []))}"]
    lines = [f"# {name} is a number in {variable.unit!r}."] if variable.unit else []
    if variable.time_style.hours_on_dial == 12:
        lines.append(f"# {name} counts on past noon: 1:30 in the afternoon is 13:30.")
    elif variable.time_style.next_day_before:
        lines.append(f"# {name} counts on past midnight: 01:30 on the next day is 25:30.")
    codes = gap_codes(variable.codes, value_format, variable.decimal or ".", variable.unit)
    if variable.kind is Kind.NUMBER and (is_checked or codes):
        lines.append(f"{name} = {notation.helper('number_or_gap', name, *([repr(codes)] if codes else []))}")
    return lines


def _is_arithmetic(node: Node) -> bool:
    if isinstance(node, Call):
        return is_call(node, "+", "-", "*", "/", "negative", "sqrt", "exp", "abs", *LOGARITHMS) or (
            node.name == "^" and not can_fail(node)
        )
    return not isinstance(node, Categories)


def _key(categories: Categories, level: int) -> str | float:
    if level == len(categories.values):
        return ""
    if not categories.column:
        return categories.values[level]
    return str(category_keys(texts([categories.labels[level]]), categories.labels)[0])
