"""Which operators suit which columns: a logarithm needs numbers, a month needs dates."""

from collections.abc import Callable
from enum import Enum, auto

from ...errors import InputError
from ...i18n import _
from ..table import Kind
from .expression import Call, Date, Node, Number, Reference, Text
from .operators import COMPARISONS, OPERATORS


class Yield(Enum):
    """What a part of a term gives."""

    NUMBERS = auto()
    DATES = auto()
    CATEGORIES = auto()
    INTERACTION = auto()
    """A product with categories in it, which becomes several features."""
    LABEL = auto()

    @property
    def is_categorical(self) -> bool:
        return self in (Yield.CATEGORIES, Yield.INTERACTION)


class Mismatch(InputError):
    def __init__(self, message: str, node: Node) -> None:
        super().__init__(message)
        self.node = node
        """The part that is at fault."""


def yield_of(node: Node, kind_of: Callable[[object], Kind]) -> Yield:
    """`kind_of` tells what the column with a key holds."""
    match node:
        case Reference(key) if kind_of(key) is Kind.TEXT:
            raise Mismatch(_("This column is free text. To use it, set its type to category."), node)
        case Reference(key):
            return {Kind.DATE: Yield.DATES, Kind.CATEGORY: Yield.CATEGORIES}.get(kind_of(key), Yield.NUMBERS)
        case Date():
            return Yield.DATES
        case Text():
            return Yield.LABEL
        case Call():
            check_count(node)
            return _yield_of_call(node, [yield_of(argument, kind_of) for argument in node.arguments])
    return Yield.NUMBERS


def check_count(node: Call) -> None:
    fewest, most = OPERATORS[node.name].arguments
    if len(node.arguments) < fewest:
        raise Mismatch(_("{function} needs two values, as in {function}(x,0).").format(function=node.name), node)
    if len(node.arguments) > most:
        raise Mismatch(_("This is one value too many for {function}.").format(function=node.name), node.arguments[most])


def _yield_of_call(node: Call, given: list[Yield]) -> Yield:
    name, first = node.name, given[0]
    if name in ("month", "weekday"):
        if first is not Yield.DATES or isinstance(node.arguments[0], Date):
            message = _("{function} needs a column of dates. For numbers that name categories, use category.")
            raise Mismatch(message.format(function=name), node.arguments[0])
        return Yield.CATEGORIES
    if name == "category" and first is Yield.DATES:
        raise Mismatch(_("For the categories of a date, use month or weekday."), node.arguments[0])
    if name == "category" and first in (Yield.NUMBERS, Yield.CATEGORIES):
        return Yield.CATEGORIES
    if name == "fill" and len(given) == 2 and not (first is Yield.NUMBERS and isinstance(node.arguments[1], Number)):
        raise Mismatch(_("Only gaps among numbers can be given a value, as in fill(x,0)."), node.arguments[1])
    if name == "fill" and first in (Yield.NUMBERS, Yield.DATES, Yield.CATEGORIES):
        return first
    if name in ("=", "!=") and given == [Yield.CATEGORIES, Yield.LABEL]:
        return Yield.NUMBERS
    if name in (*COMPARISONS, "-") and given == [Yield.DATES] * 2:
        return Yield.NUMBERS
    if name in COMPARISONS and Yield.DATES in given:
        raise Mismatch(_("Compare a date with a date, written as 2024-03-31."), node)
    for at, (argument, each) in enumerate(zip(node.arguments, given, strict=True)):
        if isinstance(argument, Date):
            raise Mismatch(_("A date can only be compared with a column of dates, or taken from one."), argument)
        is_factor = name == "*" or (name == "/" and at == 0)
        if each is Yield.LABEL or (each.is_categorical and not is_factor):
            raise Mismatch(_("Numbers are needed here. Categories can only be multiplied, or tested with =."), argument)
    return Yield.INTERACTION if any(each.is_categorical for each in given) else Yield.NUMBERS
