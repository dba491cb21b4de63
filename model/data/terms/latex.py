"""Terms in LaTeX. A name is only ever text in it."""

import re
from collections.abc import Mapping
from typing import ClassVar

from .expression import Call, Node, Number, Symbol
from .notation import Readable, Written
from .operators import Binding

_ESCAPES = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
}


class Latex(Readable):
    signs: ClassVar[Mapping[str, str]] = {
        **{"*": r"\cdot", "<=": r"\le", ">=": r"\ge", "!=": r"\ne", "fill": r"\operatorname{fill}"},
        **{"log": r"\ln", "log10": r"\log_{10}", "log2": r"\log_{2}", "exp": r"\exp", "min": r"\min", "max": r"\max"},
        **{"month": r"\operatorname{month}", "weekday": r"\operatorname{weekday}"},
    }

    def call(self, node: Call) -> Written:
        match node:
            case Call("/", (above, below)):
                return rf"\frac{{{self.write(above)}}}{{{self.write(below)}}}", Binding.POWER
            case Call("sqrt", (inner,)):
                return rf"\sqrt{{{self.write(inner)}}}", Binding.POWER
            case Call("abs", (inner,)):
                return rf"\left|{self.write(inner)}\right|", Binding.ATOM
        return super().call(node)

    def power(self, base: Node, exponent: Node) -> str:
        is_short = isinstance(base, Number | Symbol)
        left = self.write(base, Binding.ATOM) if is_short else self.bracketed(self.write(base))
        return f"{left}^{{{self.write(exponent)}}}"

    def bracketed(self, text: str) -> str:
        return rf"\left({text}\right)"

    def truth(self, comparison: str) -> str:
        return rf"\left[{comparison}\right]"

    def text(self, words: str) -> str:
        return r"\text{" + as_text(words) + "}"

    def number(self, value: float) -> str:
        text = super().number(value)
        return self.bracketed(scientific(text)) if "e" in text else text


def as_text(words: str) -> str:
    return "".join(_ESCAPES.get(sign, sign) for sign in " ".join(words.split()))


def scientific(number: str) -> str:
    return re.sub(r"e(.+)", lambda power: rf" \times 10^{{{int(power[1])}}}", number)
