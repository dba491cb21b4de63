"""One update written out step by step, so that any line can be checked with a calculator."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from ..arrays import Indices, Matrix, Vector
from ..data.parse.dates import date_of
from ..data.table import Kind
from ..data.terms.expression import Call, Date, Node, Symbol, substituted, walk
from ..data.terms.learned import Evaluation, Variable
from ..data.terms.notation import Readable, Written, name_of
from ..data.terms.operators import Binding
from ..i18n import _, number, shortened
from ..results.arithmetic import Update
from ..training.losses import DELTA, ERROR, TOTAL, Y_HAT, Y
from ..training.problem import Problem
from .steps import Step, feature_letter, for_parameter
from .tables import Rows

MOST_ROWS = 200
_TERMS = 60
_LETTERS = {
    TOTAL: Symbol("Xw + b", is_sum=True),
    Y_HAT: Symbol("ŷ"),
    Y: Symbol("y"),
    ERROR: Symbol("e"),
    DELTA: Symbol("δ"),
}
_ROUNDING = 1e-13
"""Below this share of its usual size, a number is only what rounding has left of 0."""


@dataclass(frozen=True, eq=False)
class WorkedExample:
    update: Update
    row: int = 0
    """The chosen row, as a position in the batch."""
    parameter: int = 0
    digits: int = 4

    @cached_property
    def positions(self) -> Indices:
        """The rows that are listed: the first ones, and the chosen one."""
        return np.union1d(np.arange(min(len(self.update.rows), MOST_ROWS)), [self.row])

    @cached_property
    def x(self) -> Matrix:
        features = self._problem.dataset.x(self.update.rows[self.positions])
        return _rounded_off(self._problem.scaling.apply(features), self._sizes)

    @cached_property
    def totals(self) -> Vector:
        return _rounded_off(self.x @ self.before, self._size)

    @cached_property
    def predicted(self) -> Vector:
        return self._problem.loss.link.inverse(self.totals)

    @cached_property
    def actual(self) -> Vector:
        return self._problem.dataset.y[self.update.rows[self.positions]]

    @cached_property
    def errors(self) -> Vector:
        return _rounded_off(self._problem.loss.derivative(self.totals, self.actual), self._size)

    @cached_property
    def row_weights(self) -> Vector | None:
        weights = self._problem.dataset.weights
        return weights.of(self.update.rows[self.positions]) if weights else None

    @cached_property
    def before(self) -> Vector:
        return _rounded_off(self.update.before[0], self._size / self._sizes)

    @cached_property
    def after(self) -> Vector:
        return _rounded_off(self.update.after[0], self._size / self._sizes)

    @cached_property
    def gradient(self) -> Vector:
        return _rounded_off(self.update.gradient, self._size * self._sizes)

    @property
    def loss(self) -> float:
        return self.update.loss if self.update.loss > (_ROUNDING * self._size) ** 2 else 0.0

    @property
    def is_bias(self) -> bool:
        return self.parameter == len(self._problem.dataset.features)

    @property
    def _size(self) -> float:
        """Of a total."""
        return self._problem.sizes.magnitude

    @property
    def _problem(self) -> Problem:
        return self.update.run.problem

    @cached_property
    def _sizes(self) -> Vector:
        """Of what each parameter multiplies."""
        return np.append(self._problem.standard.scales / self._problem.scaling.scales, 1.0)[: self._problem.size]

    def result(self, step: Step) -> str:
        """The step's outcome for the chosen row or parameter."""
        update, at, row = self.update, self.parameter, min(self.row, len(self.positions) - 1)
        match step:
            case Step.STANDARDISE:
                return f"{feature_letter(update.run.problem)} = {self._n(self.x[row, at])}"
            case Step.PREDICT:
                return f"ŷ = {self._n(self.predicted[row])}"
            case Step.ERROR:
                return f"e = {self._n(self.errors[row])}"
            case Step.LOSS:
                return f"J = {self._n(self.loss)}"
            case Step.GRADIENT:
                return f"g = {self._n(self.gradient[at])}"
            case Step.UPDATE:
                return f"{self._n(self.before[at])} → {self._n(self.after[at])}"
        return self._n(update.run.problem.scaling.to_original(self.before)[at])

    def table(self, step: Step) -> Rows:
        update, problem = self.update, self._problem
        scaling, memory = problem.scaling, update.run.plan.optimizer.memory
        centres, scales = np.append(scaling.centres, np.nan), np.append(scaling.scales, np.nan)
        value = _("Standardised value") if problem.settings.standardise else _("Value")
        columns: dict[str, Vector]
        match step:
            case Step.STANDARDISE:
                columns = {_("Mean μ"): scaling.centres, _("Deviation σ"): scaling.scales}
            case Step.PREDICT:
                shown = problem.trained_names[: len(scaling.scales)][:4]
                columns = {self._heading(name): self.x[:, at] for at, name in enumerate(shown)} | {"ŷ": self.predicted}
            case Step.ERROR:
                y = f"{problem.dataset.target.logarithm}(y)" if problem.dataset.target.logarithm else "y"
                columns = {"ŷ": self.predicted, y: self.actual, "e": self.errors}
            case Step.LOSS:
                formula, given = problem.loss.value_line.formula, self._by_symbol
                columns = {_LETTERS[symbol].text: given[symbol] for symbol in given if symbol in walk(formula)}
                values = problem.loss.divisor * problem.loss.value(self.totals, self.actual)
                columns[Readable().write(substituted(formula, _LETTERS))] = _rounded_off(
                    values, _ROUNDING * self._size**2
                )
                if self.row_weights is not None:
                    columns[_("Row weight v")] = self.row_weights
            case Step.GRADIENT:
                columns = {value: self.before, _("Gradient g"): self.gradient}
            case Step.UPDATE:
                columns = {value: self.before, _("Gradient g"): self.gradient}
                columns |= dict(zip(memory, update.after[1:], strict=False)) | {_("New value"): self.after}
            case Step.UNITS:
                columns = {value: self.before, _("Mean μ"): centres, _("Deviation σ"): scales}
                columns[_("In original units")] = scaling.to_original(self.before)
        names = problem.trained_names

        def write(at: int) -> list[str]:
            label = str(update.rows[self.positions[at]] + 1) if step.is_by_row else names[at]
            return [label, *(self._n(values[at]) for values in columns.values())]

        return [_("Row") if step.is_by_row else _("Term"), *columns], min(map(len, columns.values())), write

    def written_out(self, step: Step) -> list[str]:
        update, problem = self.update, self._problem
        at, row = self.parameter, min(self.row, len(self.positions) - 1)
        weights, count, scaling = self.before, len(update.rows), problem.scaling
        name = problem.trained_names[at]
        row_name = _("Row {row}").format(row=update.rows[self.row] + 1)
        is_bias, ridge = self.is_bias, problem.objective.ridge
        match step:
            case Step.STANDARDISE if is_bias or not problem.settings.standardise:
                return [*([] if is_bias else self._term(at)), _("{name} is used as it is.").format(name=name)]
            case Step.STANDARDISE:
                raw = problem.dataset.x(update.rows[[self.row]])[0, at]
                mean, deviation = self._p(scaling.centres[at]), self._n(scaling.scales[at])
                sum_ = f"({self._n(raw)} − {mean}) / {deviation} = {self._n(self.x[row, at])}"
                return [f"{row_name}, {name}:", *self._term(at), sum_]
            case Step.PREDICT:
                terms: Iterable[str] = (
                    f"{self._p(w)} × {self._p(x)}"
                    for w, x in zip(weights[: len(scaling.scales)], self.x[row], strict=False)
                )
                bias = f" + {self._p(weights[-1])}" if scaling.intercept else ""
                lines = [f"{row_name}:", f"{_sum(terms, len(scaling.scales))}{bias} = {self._n(self.totals[row])}"]
                if not problem.loss.link.is_identity:
                    linked = self._filled(problem.loss.link.inverse_expression(TOTAL), row)
                    lines.append(f"{linked} = {self._n(self.predicted[row])}")
                return lines
            case Step.ERROR:
                sum_ = f"{self._filled(problem.loss.error_line.formula, row)} = {self._n(self.errors[row])}"
                return [f"{row_name}:", *self._worked_out(problem.dataset.target.fitted), sum_]
            case Step.LOSS:
                fine = float(problem.objective.penalty(weights))
                divisor, formula = problem.loss.divisor, problem.loss.value_line.formula
                rest = f" / {count}" if divisor == 1 else f" / ({divisor} × {count})"
                if problem.settings.is_penalised:
                    rest += f" + {self._n(fine)}"
                terms = self._weighted(
                    self._filled(formula, each, Binding.PRODUCT) for each in range(len(self.positions))
                )
                total = self._n((self.loss - fine) * divisor * count)
                return [f"({_sum(terms, count)}){rest} = {total}{rest} = {self._n(self.loss)}"]
            case Step.GRADIENT:
                pull = 0.0 if ridge is None else ridge[at] * weights[at]
                rest = f" / {count}" + (
                    f" + {self._n(ridge[at])} × {self._p(weights[at])}" if ridge is not None else ""
                )
                terms = self._weighted(
                    f"{self._p(error)} × {self._p(x)}" for error, x in zip(self.errors, self.x[:, at], strict=True)
                )
                total = self._n((self.gradient[at] - pull) * count)
                return [f"{name}:", f"({_sum(terms, count)}){rest} = {total}{rest} = {self._n(self.gradient[at])}"]
            case Step.UPDATE:
                return [f"{name}:", *self._rule()]
        original = scaling.to_original(weights)
        if not is_bias:
            return [f"{name}:", f"{self._n(weights[at])} / {self._n(scaling.scales[at])} = {self._n(original[at])}"]
        shifts = (f"{self._p(a)} × {self._p(mean)}" for a, mean in zip(original, scaling.centres, strict=False))
        return [f"{name}:", f"{self._n(weights[at])} − ({_sum(shifts, at)}) = {self._n(original[at])}"]

    @cached_property
    def _by_symbol(self) -> dict[Symbol, Vector]:
        constants = {symbol: np.full(len(self.totals), value) for symbol, value in self._problem.loss.constants.items()}
        return {TOTAL: self.totals, Y_HAT: self.predicted, Y: self.actual, ERROR: self.errors} | constants

    def _weighted(self, terms: Iterable[str]) -> Iterable[str]:
        if self.row_weights is None:
            return terms
        return (f"{self._n(weight)} × {term}" for weight, term in zip(self.row_weights, terms, strict=True))

    def _filled(self, formula: Node, row: int, at_least: Binding = Binding.COMPARISON) -> str:
        """One of the loss's formulas with a row's numbers put in."""
        numbers = {
            symbol: Symbol(self._n(values[row]), is_sum=values[row] < 0) for symbol, values in self._by_symbol.items()
        }
        return Readable().write(substituted(formula, numbers), at_least)

    def _heading(self, name: str) -> str:
        name = shortened(name, 12)
        return f"z ({name})" if self._problem.settings.standardise else name + " " * (name == "ŷ")

    def _term(self, feature: int) -> list[str]:
        return self._worked_out(self._problem.dataset.features[feature].node)

    def _worked_out(self, node: Node) -> list[str]:
        """A term with the chosen row's numbers put in. A plain column needs no such line."""
        if not isinstance(node, Call):
            return []
        values = Evaluation(self._problem.dataset.sources, self.update.rows[[self.row]])
        return [f"{name_of(node)} = {_WithNumbers(values, self._p).write(node)} = {self._n(values.of(node)[0])}"]

    def _rule(self) -> list[str]:
        update, at, optimizer = self.update, self.parameter, self.update.run.plan.optimizer
        numbers = {name: self._p(value) for name, value in (vars(optimizer) | update.scalars).items()}
        numbers |= {"rate": self._n(update.rate), "g": self._p(self.gradient[at]), "t": str(update.count)}
        for symbol, old, new in zip(
            ("w", *optimizer.memory), (self.before, *update.before[1:]), (self.after, *update.after[1:]), strict=False
        ):
            numbers |= {symbol: self._p(old[at]), f"new_{symbol}": self._p(new[at])}
        if update.inverse_hessian is not None:
            products = (
                f"{self._p(h)} × {self._p(g)}" for h, g in zip(update.inverse_hessian[at], self.gradient, strict=True)
            )
            numbers["inverse_times_g"] = _sum(products, len(self.gradient))
        lasso = None if self.is_bias else self._problem.objective.lasso
        if lasso is not None:
            numbers["new_w"] = self._p(self.before[at] - update.rate * self.gradient[at])
        lines = [f"{for_parameter(rule, self.is_bias)}:   {line.format(**numbers)}" for rule, line in optimizer.lines]
        if update.scalars.get("before") == 0:
            lines[0] = _("β = 0, since there is no earlier gradient.")
        if lasso is not None:
            text = _("Then {rate} × {strength} towards 0, but not past it: {weight}")
            lines.append(text.format(rate=numbers["rate"], strength=self._n(lasso[at]), weight=self._n(self.after[at])))
        return lines

    def _n(self, value: float) -> str:
        return number(value, self.digits).replace(",", "")

    def _p(self, value: float) -> str:
        """In brackets if negative."""
        return f"({self._n(value)})" if value < 0 else self._n(value)


class _WithNumbers(Readable):
    def __init__(self, values: Evaluation, show: Callable[[float], str]) -> None:
        super().__init__()
        self._values, self._show = values, show

    def leaf(self, node: Node) -> Written:
        if isinstance(node, Date):
            return super().leaf(node)
        value = float(self._values.of(node)[0])
        if np.isnan(value):
            return _("gap"), Binding.ATOM
        is_date = isinstance(node, Variable) and node.kind is Kind.DATE
        return str(date_of(value)) if is_date else self._show(value), Binding.ATOM


def _rounded_off(values: Matrix, sizes: Vector | float) -> Matrix:
    return np.where(np.abs(values) < _ROUNDING * sizes, 0.0, values)


def _sum(terms: Iterable[str], count: int) -> str:
    if count <= _TERMS:
        return " + ".join(islice(terms, count))
    return " + ".join([*islice(terms, 6), "…"])
