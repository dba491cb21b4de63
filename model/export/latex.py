"""The formula in LaTeX."""

from ..data.terms.latex import Latex, scientific
from ..data.terms.operators import Binding
from ..results.formula import Formula


def latex(formula: Formula) -> str:
    notation = Latex()
    terms = formula.sum_of_terms(
        list(map(scientific, formula.rounded())),
        lambda size, feature: rf"{size} \cdot {notation.write(feature.node, Binding.PRODUCT)}",
    )
    target = formula.target
    left = rf"P\left({notation.text(target.event)}\right)" if target.is_probability else notation.write(target.own)
    right = formula.as_powers(formula.rounded(), notation, scientific) or notation.write(formula.expression(terms))
    return f"{left} = {right}"
