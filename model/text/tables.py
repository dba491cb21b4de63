"""Results laid out in rows of text, the same for the window, the terminal and the report."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Indices, Vector
from ..i18n import _, number, sentences, titled, two_digits, with_unit
from ..results.comparison import score_title
from ..results.constants import Measured
from ..results.covariance import chance_of, residual_error
from ..results.estimates import adjusted
from ..results.snapshot import ResidualSummary, Snapshot, baseline_mse, own_spread
from ..training.influence import Influence
from ..training.metrics import R2, Metric, Unit, r_squared
from ..training.problem import Problem
from ..training.run import Run, Status
from ..training.settings import LABELS, STANDARD_ERRORS, Descent, Settings
lazy from ..results.inference import Inference

_LARGEST_EXPONENT = 700
_LEAST_CHANCE = 1e-300
_CHANCES = 0
"""In place of the digits, for a column of p-values."""

type Show = Callable[[float, int], str]
type Rows = tuple[list[str], int, Callable[[int], list[str]]]
"""The headers, the number of rows, and how to write each: a window writes only those on screen."""


@dataclass(frozen=True, eq=False)
class Columns:
    """Numbers that can be sorted before they are written."""

    heading: str
    labels: list[str] | Indices
    numbers: dict[str, tuple[Vector, int]]
    """By header: the values, of which there may be fewer than labels, and the digits to show."""

    def order(self, column: int, descending: bool) -> Indices:
        """Rows with no number come last."""
        if column == 0:
            keys = np.char.lower(self.labels) if isinstance(self.labels, list) else self.labels
            return np.argsort(keys)[:: -1 if descending else 1]
        values = list(self.numbers.values())[column - 1][0]
        return np.append(np.argsort(-values if descending else values), np.arange(len(values), len(self.labels)))

    def rows(self, show: Show = number, order: Indices | None = None) -> Rows:
        def cell(value: float, digits: int) -> str:
            return shown_p(value, show) if digits == _CHANCES else show(value, digits)

        def write(place: int) -> list[str]:
            at = place if order is None else order[place]
            cells = (cell(float(each[at]), digits) if at < len(each) else "" for each, digits in self.numbers.values())
            return [str(self.labels[at]), *cells]

        return [self.heading, *self.numbers], len(self.labels), write

    def table(self, show: Show = number, order: Indices | None = None) -> list[list[str]]:
        """A header, then the rows."""
        headers, count, write = self.rows(show, order)
        return [headers, *map(write, range(count))]


def in_target_digits(problem: Problem, value: float) -> str:
    """A prediction or an error, to the decimal place that tells the rows and their errors apart."""
    if not math.isfinite(value):
        return number(value)
    if problem.link.gives_probability:
        places = 5 if 1e-5 <= abs(value) < 1e-3 else 3
        return f"{round(value, places) + 0.0:.{places}f}".replace("-", "−")
    spread, error = own_spread(problem)
    size = spread / 100 if error < 1e-7 * spread else min(spread / 100, error)
    places = 1 - math.floor(math.log10(size or 1e-300))
    if places > 9:
        return number(_without_noise(problem, value), 5)
    largest = 1000 * problem.sizes.magnitude if problem.link.is_identity else 1e7 * spread
    if abs(value) > min(1e15, largest):
        return f"{value:.1e}".replace("e+", "e").replace("-", "−")
    return f"{round(value, max(0, places)) + 0.0:.{max(0, places)}f}".replace("-", "−")


def contribution_title(problem: Problem) -> str:
    """Of the column that gives each term's part of a row's total."""
    link = problem.link
    return _("Contribution") if link.is_identity else _("Contribution to {scale}").format(scale=_(link.scale))


def shown_contribution(problem: Problem, value: float) -> str:
    return in_target_digits(problem, value) if problem.link.is_identity else number(value, 5)


@dataclass(frozen=True)
class Figure:
    keys: set[str]
    """What the stage and lessons may call it."""
    title: str
    text: str
    about: str


def figures(snapshot: Snapshot, residuals: ResidualSummary | None) -> list[Figure]:
    """The loss's metrics, in the target's own units. Those that need a pass over the rows are "…" until it is made."""
    problem, score = snapshot.problem, snapshot.problem.loss.score
    known = residuals.metrics if residuals else snapshot.known_metrics
    found = [
        Figure({metric.title}, _(metric.title), _written(problem, metric, known.get(metric)), _(metric.about))
        for metric in problem.loss.metrics
    ]
    if problem.dataset.is_a_power_law and problem.is_least_squares:  # In its own units, the largest row would decide.
        r2 = r_squared(snapshot.score, baseline_mse(problem))
        found[-1] = Figure({R2.title}, problem.link.of_scale(R2.title), _written(problem, R2, r2), _(R2.about))
    found[0].keys.add("score")
    if problem.validation:
        held_out = (residuals or snapshot).validation_score if known else None
        about = _("The {score} on the held-out rows, which training never uses.").format(score=_(score.title))
        about = sentences([about, *_which_are_held_out(problem)])
        title = score_title(problem.loss, is_held_out=True)
        found.append(Figure({"validation"}, title, _written(problem, score, held_out), about))
    return found


def _which_are_held_out(problem: Problem) -> list[str]:
    dataset = problem.dataset
    if dataset.held_out_groups:
        return [_("They are whole groups by {name}.").format(name=dataset.held_out_groups.field.name)]
    if dataset.holds_out_last_periods:
        return [_("They are the last periods of the series.")]
    if problem.unseen_groups:
        return [_("Training sees other rows of their groups, so the formula may look better than it is on new groups.")]
    if dataset.time:
        return [_("Training sees later rows too, so the formula may look better than it is at forecasting.")]
    return []


def precision_figures(precision: float, recall: float) -> list[Figure]:
    shares = [f"{each:.0%}" if each >= 0 else "–" for each in (precision, recall)]
    return [
        Figure({"precision"}, _("Precision"), shares[0], _("Of the rows that are called yes, the share that are.")),
        Figure({"recall"}, _("Recall"), shares[1], _("Of the rows that are yes, the share that are called so.")),
    ]


def loss_figure(snapshot: Snapshot) -> Figure:
    return Figure({"J"}, "J", shown_loss(snapshot.problem, snapshot.loss), _(snapshot.problem.loss.about))


def _written(problem: Problem, metric: Metric, value: float | None) -> str:
    if value is None:
        return "…"
    match metric.unit:
        case Unit.TARGET:
            return with_unit(number(_without_noise(problem, value)), problem.dataset.target.unit)
        case Unit.TARGET_SQUARED:
            return number(_without_noise(problem, math.sqrt(value)) ** 2)
        case Unit.SHARE if value > -100:
            return f"{value:.4f}".replace("-", "−")
        case Unit.PERCENT:
            return f"{value:.1%}"
    return number(value)


def in_a_sentence(metric: Metric) -> str:
    title = _(metric.title)
    return title if title.isupper() or title.startswith("Huber") else title.lower()


def loss_label(problem: Problem) -> str:
    """What J is, for an axis."""
    loss = problem.loss
    label = f"J = {_(loss.score.title)}" if loss.divisor == 1 else f"J = {_(loss.score.title)} ÷ {loss.divisor}"
    if problem.settings.is_penalised:
        label = _("{loss} + penalty").format(loss=label)
    return problem.dataset.target.link.of_scale("J", label)


def rough_error(problem: Problem, error: float) -> str:
    return with_unit(two_digits(_without_noise(problem, error)), problem.dataset.target.unit)


def shown_error(problem: Problem, error: float) -> str:
    """By the metric that the loss names for new rows."""
    if problem.loss.on_new_rows.unit is not Unit.TARGET:
        return number(error, 3)
    return with_unit(number(_without_noise(problem, error), 3), problem.dataset.target.unit)


def shown_loss(problem: Problem, loss: float) -> str:
    return number(0.0 if problem.is_rounding(loss) else loss)


def _without_noise(problem: Problem, error: float) -> float:
    """An error in the target's own units, or 0 if it is of a size that only rounding leaves."""
    return 0.0 if abs(error) < 1e-7 * own_spread(problem)[0] else error


def coefficient_columns(snapshot: Snapshot, inference: Inference | None) -> Columns:
    problem = snapshot.problem
    columns = {_("Learned"): (problem.scaling.to_original(snapshot.trained), 7)}
    if snapshot.status is Status.CONVERGED:
        columns = {_("Coefficient"): (problem.optimum.coefficients, 7)}
    elif problem.optimum.exists:
        columns[_("Exact")] = (problem.optimum.coefficients, 7)
    if inference:
        columns |= {
            _("Std. error"): (inference.standard_errors, 6),
            "z" if math.isinf(inference.covariance.freedom) else "t": (inference.t, 4),
            _p_label(problem): (inference.p, _CHANCES),
            _("95% from"): (inference.intervals[:, 0], 5),
            _("95% to"): (inference.intervals[:, 1], 5),
            "VIF": (inference.inflation, 4),
        }
    if problem.optimum.exists and problem.loss.ratio:
        columns[_(problem.loss.ratio)] = (np.exp(np.minimum(problem.exact.slopes, _LARGEST_EXPONENT)), 4)
    return Columns(_("Term"), problem.parameter_names, columns)


def constant_columns(constants: list[Measured], critical_t: float) -> Columns:
    values, errors = np.array([(each.value, each.standard_error) for each in constants]).T
    columns = {
        _("Value"): (values, 6),
        _("Std. error"): (errors, 5),
        _("95% from"): (values - critical_t * errors, 5),
        _("95% to"): (values + critical_t * errors, 5),
    }
    return Columns(_("Parameter"), [titled(_(each.title), each.unit) for each in constants], columns)


def term_test_columns(inference: Inference) -> Columns:
    tests = inference.term_tests.values()
    freedoms, f = np.array([test.freedom for test in tests], float), np.array([test.f for test in tests])
    are_chi_squared = all(math.isinf(test.denominator_freedom) for test in tests)
    statistic = {"χ²": (f * freedoms, 5)} if are_chi_squared else {"F": (f, 5)}
    columns = {
        _("Degrees of freedom"): (freedoms, 4),
        **statistic,
        _p_label(inference.problem): (np.array([test.p for test in tests]), _CHANCES),
    }
    return Columns(_("Term"), [term.name for term in inference.term_tests], columns)


def influence_columns(influence: Influence) -> Columns:
    columns = {
        fitted_error_label(influence.problem): (-influence.residuals, 5),
        _("Leverage"): (influence.leverage, 4),
    }
    if influence.problem.is_least_squares:
        columns[_("Size of studentised residual")] = (np.abs(influence.studentised), 4)
        columns[_("Cook's distance")] = (influence.cooks_distance, 4)
    return Columns(_("Row"), influence.numbers, columns)


def _p_label(problem: Problem) -> str:
    return "p" if problem.dataset.optimism is None else _("p (optimistic)")


def fitted_error_label(problem: Problem) -> str:
    link = problem.dataset.target.link
    return _("Error ŷ − y") if link.is_identity else _("Error of {scale}").format(scale=_(link.scale))


def fit_table(inference: Inference, is_reached: bool, show: Show = number) -> list[list[str]]:
    """The figures of the exact fit. Until it `is_reached`, they say so, as other figures stand near them."""
    rows = _fit_table(inference, show)
    return (
        rows if is_reached else [[_("Once converged: {sentence}").format(sentence=rows[0][0]), rows[0][1]], *rows[1:]]
    )


def _fit_table(inference: Inference, show: Show) -> list[list[str]]:
    """The test of all the features and, under squared error, the figures that go with it."""
    problem, overall, freedom = inference.problem, inference.overall, inference.overall.denominator_freedom
    statistic = [f"F({overall.freedom}, {freedom:.0f})", show(overall.f, 5)]
    if math.isinf(freedom):
        name = _("Wald χ²({freedom})") if overall.is_wald else _("Likelihood ratio χ²({freedom})")
        statistic = [name.format(freedom=overall.freedom), show(overall.f * overall.freedom, 5)]
    test = [statistic, [_p_label(problem), shown_p(overall.p, show)]]
    if problem.dataset.curve:  # Without its coefficient, a curve's inner constants mean nothing.
        test = []
    if problem.loss.is_robust:
        return [
            *test,
            *([symbol.text.replace("delta", "δ"), show(value, 5)] for symbol, value in problem.loss.constants.items()),
        ]
    if not problem.is_least_squares:
        return test if problem.dispersion is None else [*test, [_("Dispersion"), show(problem.dispersion, 5)]]
    r2, freedom = r_squared(problem.optimum.score, baseline_mse(problem)), problem.freedom
    rows = [
        [problem.link.of_scale("R²"), show(r2, 6)],
        [_("Adjusted R²"), show(adjusted(r2, problem), 6)],
    ]
    if (misfit := problem.chi_squared) is None:
        return [*rows, *test, [_("Residual std. error"), show(residual_error(problem), 5)]]
    return [
        *rows,
        [_("χ² of the residuals"), show(misfit, 5)],
        [_("χ² per degree of freedom"), show(misfit / freedom, 4)],
        [_("Chance of a χ² so large"), shown_p(chance_of(misfit, freedom), show)],
    ]


def shown_p(p: float, show: Show = number) -> str:
    """A chance is never 0, though it may be too small for a float."""
    return "<1e-300" if p < _LEAST_CHANCE else show(p, 3)


def weights_table(snapshot: Snapshot) -> list[list[str]]:
    problem = snapshot.problem
    standard = problem.standard
    weights = standard.from_original(snapshot.formula.coefficients)
    rows = [[_("Term"), _("Standardised weight"), _("Mean"), _("Deviation"), _("In original units")]]
    for at, (name, original) in enumerate(zip(problem.parameter_names, snapshot.formula.rounded(), strict=True)):
        scaling = [number(values[at], 7) if at < len(values) else "" for values in (standard.centres, standard.scales)]
        rows.append([name, number(weights[at], 10), *scaling, original.replace("-", "−", original[0] == "-")])
    return rows


def settings_table(run: Run, is_whole: bool) -> list[list[str]]:
    """Every setting, with what "automatic" came to. Unless it `is_whole`, only those that shape the formula."""
    plan, settings = run.plan, run.settings
    decided = {
        "learning_rate": number(plan.rate),
        "optimizer": _(plan.optimizer.title),
        "loss": _(run.problem.loss.title),
        "standard_errors": _(STANDARD_ERRORS[run.problem.standard_errors]),
    }
    for name in ("momentum", "epsilon"):
        if (value := getattr(plan.tuning, name)) is not None:
            decided[name] = number(value, 7)
    rows = []
    for name, label in LABELS.items():
        is_about_rate = name in ("learning_rate", "decay") and not plan.optimizer.takes_rate
        if is_about_rate or (name in ("momentum", "epsilon") and name not in decided):
            continue  # This optimiser has none.
        if name == "hold_out_at_random" and not settings.validation:
            continue
        if not is_whole and (name not in settings.differences(Settings()) or name in (*vars(Descent()), "seed")):
            continue
        shown = settings.shown(name)
        if name in decided and getattr(settings, name) is None:
            shown += f" ({decided[name]})"
        if name == "start" and plan.starts_from_a_sample:
            shown = _("the best fit to a sample of the rows")
        rows.append([_(label), shown])
    return rows
