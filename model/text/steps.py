"""The steps of one epoch, and each as mathematics."""

import re
from enum import IntEnum

from ..data.terms.expression import Node, Symbol, substituted
from ..data.terms.latex import Latex
from ..data.terms.operators import Binding
from ..i18n import N_, _, sentences
from ..training.losses import DELTA, ERROR, TOTAL, Y_HAT, Y
from ..training.plan import Plan
from ..training.problem import Problem

_TO_TEX = str.maketrans({"²": "^2", "ᵗ": "^t", "−": "-", "·": r"\,"})
_FITTED_IN_TEX = {"": "y", "log": r"\log y", "log10": r"\log_{10} y", "log2": r"\log_{2} y"}


class Step(IntEnum):
    STANDARDISE = 0
    PREDICT = 1
    ERROR = 2
    LOSS = 3
    GRADIENT = 4
    UPDATE = 5
    UNITS = 6

    @property
    def is_by_row(self) -> bool:
        return self in (Step.PREDICT, Step.ERROR, Step.LOSS)


TITLES = {
    Step.STANDARDISE: N_("First: standardise"),
    Step.PREDICT: N_("1 Predict"),
    Step.ERROR: N_("2 Error"),
    Step.LOSS: N_("3 Loss"),
    Step.GRADIENT: N_("4 Gradient"),
    Step.UPDATE: N_("5 Update"),
    Step.UNITS: N_("Last: original units"),
}


def about(step: Step, plan: Plan) -> str:
    if step is Step.STANDARDISE and not plan.problem.settings.standardise:
        return _("Standardising is off, so each feature is used as it is.")
    if step is Step.UPDATE and plan.problem.settings.lasso:
        return _("Move against the gradient g. The lasso then moves each weight η·λ towards 0, but not past it.")
    if step in (Step.LOSS, Step.GRADIENT) and plan.problem.dataset.weights:
        return sentences([_about(step, plan), _("Each row counts v times: its weight, scaled to a mean of 1.")])
    return _about(step, plan)


def _about(step: Step, plan: Plan) -> str:
    if step is Step.ERROR and plan.problem.dataset.target.logarithm:
        return _("The logarithm is what is fitted, so each prediction is compared with the actual value's logarithm.")
    loss = plan.problem.loss
    if step is Step.PREDICT and not loss.link.is_identity:
        message = _("Multiply each feature by its weight and add the bias. That total is {scale} of the prediction.")
        return message.format(scale=_(loss.link.scale))
    return {
        Step.STANDARDISE: _("Done once, before training: each feature loses its mean and is divided by its deviation."),
        Step.PREDICT: _("Multiply each feature by its weight and add the bias."),
        Step.ERROR: _(loss.error_line.about),
        Step.LOSS: _(loss.value_line.about),
        Step.GRADIENT: _("How fast the loss rises with each parameter. The bias multiplies 1."),
        Step.UPDATE: _(plan.optimizer.about),
        Step.UNITS: _("Undo the standardising, so that the formula takes the table's own numbers."),
    }[step]


def feature_letter(problem: Problem) -> str:
    """z is a standardised x."""
    return "z" if problem.settings.standardise else "x"


def for_parameter(rule: str, is_bias: bool) -> str:
    return re.sub(r"\bw\b", "b", rule) if is_bias else rule


def in_tex(step: Step, plan: Plan, is_bias: bool) -> str:
    """The step as mathematics, for one parameter: a weight, or the bias."""
    settings, x = plan.problem.settings, feature_letter(plan.problem)
    loss, j = plan.problem.loss, "" if len(plan.problem.dataset.features) == 1 else "_j"
    products = f"{x.upper()}w" if j else f"w{x}"
    symbols = {
        TOTAL: Symbol(f"{products} + b" if settings.intercept else products, is_sum=True),
        Y_HAT: Symbol(r"\hat{y}"),
        Y: Symbol(_FITTED_IN_TEX[plan.problem.dataset.target.logarithm]),
        ERROR: Symbol("e"),
        DELTA: Symbol(r"\delta "),
    }
    weight = r"v\," if plan.problem.dataset.weights else ""

    def written(formula: Node, at_least: Binding = Binding.COMPARISON) -> str:
        return Latex().write(substituted(formula, symbols), at_least)

    match step:
        case Step.STANDARDISE if not settings.standardise:
            return "x"
        case Step.STANDARDISE:
            return r"z = \dfrac{x - \mu}{\sigma}" if settings.intercept else r"z = \dfrac{x}{\sigma}"
        case Step.PREDICT:
            return rf"\hat{{y}} = {written(loss.link.inverse_expression(TOTAL))}"
        case Step.ERROR:
            return f"e = {written(loss.error_line.formula)}"
        case Step.LOSS:
            count = "n" if loss.divisor == 1 else f"{loss.divisor}n"
            penalty = r" + \dfrac{\lambda}{2}\,\Sigma\, w^2" if settings.ridge else ""
            penalty += r" + \lambda\,\Sigma\, |w|" if settings.lasso else ""
            each = weight + written(loss.value_line.formula, Binding.PRODUCT)
            return rf"J = \dfrac{{1}}{{{count}}}\,\Sigma\, {each}{penalty}"
        case Step.GRADIENT if is_bias:
            return r"g = \dfrac{\partial J}{\partial b} = \dfrac{1}{n}\,\Sigma\, " + weight + "e"
        case Step.GRADIENT:
            pull = rf" + \lambda w{j}" if settings.ridge else ""
            slope = "" if settings.lasso else rf"\dfrac{{\partial J}}{{\partial w{j}}} = "
            return rf"g = {slope}\dfrac{{1}}{{n}}\,\Sigma\, {weight}e\,{x}{j}{pull}"
        case Step.UPDATE if settings.lasso and not is_bias:
            return r"w ← \mathrm{shrink}(w - η\,g,\ η\,\lambda)"
        case Step.UPDATE:
            return for_parameter(plan.optimizer.lines[-1][0], is_bias).translate(_TO_TEX)
    if not settings.standardise:
        return "b" if is_bias else f"w{j}"
    return rf"b - \Sigma\,\dfrac{{w{j}\,\mu{j}}}{{\sigma{j}}}" if is_bias else rf"\dfrac{{w{j}}}{{\sigma{j}}}"
