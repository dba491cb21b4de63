"""Sums such as 18/7 or 2*a + 10, in a student's answer or a teacher's lesson. They are worked out, never run."""

import ast
import math
import operator
from collections.abc import Callable, Mapping

from ..errors import InputError
from ..i18n import _, shortened

_LONGEST = 300
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "sqrt": math.sqrt,
    "exp": math.exp,
    "ln": math.log,
    "log": math.log,
    "abs": abs,
}


def worked_out(text: str, names: Mapping[str, float] | None = None) -> float:
    def value_of(node: ast.expr) -> float:
        match node:
            case ast.Constant(int() | float() as value):
                return float(value)
            case ast.Name(name) if names:
                return names[name]
            case ast.UnaryOp(sign, operand):
                return _OPERATORS[type(sign)](value_of(operand))
            case ast.BinOp(left, sign, right):
                return _OPERATORS[type(sign)](value_of(left), value_of(right))
            case ast.Call(ast.Name(name), [argument], []):
                return _FUNCTIONS[name](value_of(argument))
        return math.nan

    try:
        found = (
            value_of(ast.parse(text.strip().replace("^", "**"), mode="eval").body)
            if len(text) <= _LONGEST
            else math.nan
        )
    except SyntaxError, ArithmeticError, KeyError, ValueError:
        found = math.nan
    if not math.isfinite(found):
        raise InputError(_("“{text}” is not a number.").format(text=shortened(text)))
    return found
