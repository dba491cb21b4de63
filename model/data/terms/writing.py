"""A term as it is typed, so that reading the text gives the same term."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..names import ColumnName
from .expression import Call, Date, Node, Reference, Text, is_call
from .learned import Categories, Days, Indicator, Variable
from .notation import Notation, Written
from .operators import Binding
lazy from ..parse.dates import date_of

if TYPE_CHECKING:
    from ..columns import ParsedTable


class Typed(Notation):
    space = ""
    comma = ","

    def __init__(self, name_of: Callable[[Reference | Variable], str]) -> None:
        self._name_of = name_of

    def leaf(self, node: Node) -> Written:
        match node:
            case Reference() | Variable():
                return self._name_of(node), Binding.ATOM
            case Date(days):
                return str(date_of(days)), Binding.ATOM
            case Text(text):
                return text if text.isalnum() else '"' + text.replace('"', '""') + '"', Binding.ATOM
            case Indicator(categories, level):
                return f"{self.write(categories)}={self.write(Text(categories.labels[level]))}", Binding.COMPARISON
            case Days(date):
                return self.written(date)
        assert isinstance(node, Categories)
        text = self.write(node.source)
        if not node.column and not is_call(node.source, "month", "weekday"):
            text = self.function("category", text)
        return text if node.gap_level is None else self.function("fill", text), Binding.ATOM

    def call(self, node: Call) -> Written:
        text, binding = super().call(node)
        # 2020-10-11 is a date, so the sum of those numbers needs spaces.
        if node.name == "-" and not isinstance(node.arguments[1], Date) and re.search(r"[0-9]-[0-9]+-[0-9]+$", text):
            text = " - ".join(text.rsplit("-", 1))
        return text, binding


def quoted(name: str, always: bool = False) -> str:
    is_plain = name.replace(".", "_").isidentifier() and name[0] != "."
    return name if is_plain and not always else "`" + name.replace("`", "``") + "`"


def write_term(expression: Node, parsed: ParsedTable) -> str:
    """The term as it would be typed. A lone column is its header as written."""

    def label(node: Reference | Variable) -> ColumnName:
        return parsed.field_of(node.key).label if isinstance(node, Reference) else node.label

    if isinstance(expression, Reference):
        return label(expression).header
    text = Typed(lambda node: quoted(label(node).short)).write(expression)
    if parsed.named(text):  # A column that is called x*y would be taken for the product.
        return Typed(lambda node: quoted(label(node).short, always=True)).write(expression)
    return text
