"""Writing a term. Each notation says how it writes the leaves and the operators, and brackets follow from that."""

from collections.abc import Mapping
from typing import ClassVar

from ...i18n import _
from .expression import Call, Date, Node, Number, Symbol, is_call
from .learned import Categories, Days, Indicator, Variable
from .operators import COMPARISONS, OPERATORS, Binding
lazy from ..parse.dates import date_of

type Written = tuple[str, Binding]

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"


class Notation:
    signs: ClassVar[Mapping[str, str]] = {}
    """For operators that are not written as they are typed."""
    space: ClassVar[str] = " "
    comma = ", "

    def write(self, node: Node, at_least: Binding = Binding.COMPARISON) -> str:
        """In brackets, unless it binds at least that tightly."""
        text, binding = self.written(node)
        return text if binding >= at_least else self.bracketed(text)

    def written(self, node: Node) -> Written:
        if isinstance(node, Number):
            text = self.number(abs(node.value))
            return (self.signs.get("-", "-") + text, Binding.SUM) if node.value < 0 else (text, Binding.ATOM)
        if isinstance(node, Symbol):
            return node.text, Binding.SUM if node.is_sum else Binding.ATOM
        return self.call(node) if isinstance(node, Call) else self.leaf(node)

    def leaf(self, node: Node) -> Written:
        """Any node but a number, a symbol or a call. Unless a notation says otherwise, days are a subtraction."""
        assert isinstance(node, Days)
        return self.call(Call("-", (node.date, Date(node.origin))))

    def call(self, node: Call) -> Written:
        binding, first = OPERATORS[node.name].binding, node.arguments[0]
        if binding is Binding.ATOM:
            return self.function(node.name, *map(self.write, node.arguments)), binding
        if node.name == "negative":  # To a spreadsheet, -x^2 is (-x)^2.
            return self.signs.get("-", "-") + self.write(first, Binding.ATOM), binding
        tighter = Binding(binding + 1)
        left = self.write(first, binding if binding in (Binding.SUM, Binding.PRODUCT) else tighter)
        sign = self.signs.get(node.name, node.name)
        return self.space.join([left, sign, self.write(node.arguments[1], tighter)]), binding

    def function(self, name: str, *arguments: str) -> str:
        return self.signs.get(name, name) + self.bracketed(self.comma.join(arguments))

    def bracketed(self, text: str) -> str:
        return f"({text})"

    def number(self, value: float) -> str:
        return repr(float(value)).removesuffix(".0")


class Readable(Notation):
    """For people: 面积², log(price), [bmi > 30] or [region = north]."""

    signs: ClassVar[Mapping[str, str]] = {"*": "×", "-": "−", "<=": "≤", ">=": "≥", "!=": "≠"}

    def __init__(self, is_alone: bool = False) -> None:
        """A name that `is_alone` needs no brackets, whatever signs it has in it."""
        self._is_alone = is_alone

    def leaf(self, node: Node) -> Written:
        match node:
            case Variable():
                is_one_word = self._is_alone or not any(sign in node.name for sign in "+-−*×/^<>=")
                return self.text(node.name), Binding.ATOM if is_one_word else Binding.COMPARISON
            case Date(days):
                return self.text(str(date_of(days))), Binding.ATOM
            case Days(date, origin):
                since = _("days({name} since {date})").format(name=name_of(date), date=date_of(origin))
                return self.text(since), Binding.ATOM
            case Indicator(categories, level):
                return self.text(f"[{name_of(categories)} = {categories.label(level)}]"), Binding.ATOM
        assert isinstance(node, Categories)
        return self.written(node.source)

    def call(self, node: Call) -> Written:
        match node:
            case Call("=", (Indicator(categories, level), Number(0))):
                return self.text(f"[{name_of(categories)} ≠ {categories.label(level)}]"), Binding.ATOM
        if node.name in COMPARISONS:
            return self.truth(super().call(node)[0]), Binding.ATOM
        if node.name == "^":
            return self.power(*node.arguments), Binding.POWER
        if is_call(node, "fill") and isinstance(median := node.arguments[1], Number):
            return super().call(Call("fill", (node.arguments[0], Number(float(f"{median.value:.12g}")))))
        return super().call(node)

    def text(self, words: str) -> str:
        return words

    def truth(self, comparison: str) -> str:
        return f"[{comparison}]"

    def power(self, base: Node, exponent: Node) -> str:
        if isinstance(base, Variable | Days) and not name_of(base).isidentifier():
            left = self.bracketed(name_of(base))
        else:
            left = self.write(base, Binding.ATOM)
        right = self.write(exponent, Binding.ATOM)
        if isinstance(exponent, Number) and right.isdigit():
            return left + "".join(SUPERSCRIPTS[int(digit)] for digit in right)
        return f"{left}^{right}"


def name_of(node: Node, at_least: Binding = Binding.COMPARISON) -> str:
    return Readable(is_alone=isinstance(node, Variable)).write(node, at_least)
