"""The tables of a paper: models side by side, a description of the columns, and their correlations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import stdtr

from ..arrays import Vector
from ..data.table import Kind, WeightType
from ..data.terms.learned import Variable
from ..data.weights import Weights, compute_weighting_effect
from ..errors import InputError
from ..i18n import _, listing, number, sentences
from ..results.comparison import Record
from ..results.estimates import INTERCEPT, Estimates
from ..training.losses import LOSSES
from ..training.problem import Problem
from ..training.settings import PENALTIES
from .clusters import warn_of_few_clusters
from .statistics_notes import describe_weights

_STARS = (0.1, 0.05, 0.01)
_MOST_LEVELS, _MOST_CORRELATED = 12, 30


@dataclass(frozen=True)
class PaperTable:
    """Its rules go above the head, below the head, and below the body. The first column has the names."""

    title: str
    head: list[list[str]]
    body: list[list[str]]
    note: str


def figure(value: float | None) -> str:
    """With three decimals, or with more to show three digits."""
    if value is None or not math.isfinite(value):
        return ""
    if value and not 1e-6 <= abs(value) < 1e10:
        return number(value, 3)
    size = math.floor(math.log10(abs(value))) if value else 0
    return f"{value:.{max(3, 2 - size) if size < 4 else 0}f}".replace("-", "−")


def check_has_optimum(problem: Problem) -> None:
    """Refuse a table of coefficients for a fit whose coefficients grow without bound."""
    if not problem.optimum.exists:
        message = _("There is no table of coefficients, because none are best: {cause}. Add a ridge penalty.")
        raise InputError(message.format(cause=_(problem.loss.why_no_optimum)))


def models_table(records: Sequence[Record]) -> PaperTable:
    """Of the exact fits of these runs."""
    models = [record.estimates for record in records if record.estimates]
    if lacking := [record.title for record in records if record.estimates is None]:
        message = _("{names}: there is no exact fit on record. Untick that, or train it again.")
        raise InputError(message.format(names=listing(lacking)))
    names = dict.fromkeys(name for model in models for name in model.names)
    head = [["", *(f"({at})" for at in range(1, len(models) + 1))]]
    if any(record.name for record in records):
        head.append(["", *(record.name for record in records)])
    head.append(["", *(model.target for model in models)])
    body = []
    for name in sorted(names, key=lambda name: name == INTERCEPT):
        cells = [_coefficient(model, name) for model in models]
        is_our_word = any(record.settings.curve for record in records)
        body.append([_(name) if is_our_word and name else name or _("Constant"), *(cell[0] for cell in cells)])
        if any(cell[1] for cell in cells):
            body.append(["", *(cell[1] for cell in cells)])
    for name in dict.fromkeys(name for model in models for name in model.fixed_effects):
        cells_of_each = (_("Yes") if name in model.fixed_effects else _("No") for model in models)
        body.append([_("{name} fixed effects").format(name=name), *cells_of_each])
    losses = [LOSSES[record.loss] for record in records]
    fits = {
        "N": [f"{model.rows:,}" for model in models],
        "R²": [_share(each.r2) if loss.link.is_identity else "" for each, loss in zip(models, losses, strict=True)],
        _("Adjusted R²"): [_share(model.adjusted_r2) for model in models],
        _("Pseudo R²"): [
            "" if loss.link.is_identity else _share(each.r2) for each, loss in zip(models, losses, strict=True)
        ],
    }
    body += ([name, *cells] for name, cells in fits.items() if any(cells))
    return PaperTable(_("Regression results"), head, body, _about_models(records, models))


def _share(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}".replace("-", "−")


def _stars(t: float, freedom: float | None) -> str:
    p = 2 * stdtr(freedom or math.inf, -abs(t))
    return "*" * sum(p < level for level in _STARS)


def _coefficient(model: Estimates, name: str) -> tuple[str, str]:
    if name not in model.names:
        return "", ""
    index = model.names.index(name)
    value, error = model.coefficients[index], model.standard_errors[index]
    if value is None or error is None:
        return figure(value), ""
    return figure(value) + _stars(value / error, model.degrees_of_freedom[index]), f"({figure(error)})"


def _about_models(records: Sequence[Record], models: list[Estimates]) -> str:
    def of_each(phrases: list[str]) -> list[str]:
        """A sentence for each distinct one, with its models' numbers unless it holds for all."""
        said = []
        for phrase in filter(None, dict.fromkeys(phrases)):
            among = listing((f"({at})" for at, own in enumerate(phrases, 1) if own == phrase), 50)
            said.append(
                phrase if len(set(phrases)) == 1 else _("{models}: {sentence}").format(models=among, sentence=phrase)
            )
        return said

    errors = {
        "classical": _("Standard errors in brackets."),
        "robust": _("Robust standard errors in brackets."),
        "clustered": _("Standard errors clustered by {name} in brackets."),
        "newey-west": _("Newey–West standard errors in brackets."),
        "": _("There are no standard errors."),
    }
    classical_note = _("Those of the constant and of the groups' own coefficients are classical.")
    methods = [_method(record) for record in records]
    said = [
        *of_each(methods),
        *of_each([errors.get(model.kind, "").format(name=model.groups or _("duplicate rows")) for model in models]),
        *of_each([_("They allow for overdispersion (quasi-likelihood).") * each.is_overdispersed for each in models]),
        *of_each(
            ["".join(warn_of_few_clusters(model.cluster_count, model.effective_cluster_count)) for model in models]
        ),
        *of_each([classical_note * each.has_classical_fixed_effects for each in models]),
        *of_each([_about(_("Omitted as collinear: {names}."), each.omitted) for each in models]),
        *of_each([_about(_("Baselines: {names}."), each.baselines) for each in models]),
        *of_each([_about(_("The rows cannot settle {names}."), list(map(_, each.unsettled))) for each in models]),
        *of_each([each.weights and describe_weights(each.weights, each.weight_type) for each in models]),
        *of_each(
            [each.condition and _("Only rows with {condition}.").format(condition=each.condition) for each in models]
        ),
    ]
    if not all(LOSSES[record.loss].link.is_identity for record in records):
        said.append(_("Pseudo R² is the share of the deviance explained."))
    if len({(model.rows, model.which_rows) for model in models}) > 1:
        said.append(_("The models do not all use the same rows."))
    return sentences([*said, _about_stars()])


def _about(sentence: str, names: Sequence[str]) -> str:
    return sentence.format(names=listing(names, 20)) if names else ""


def _method(record: Record) -> str:
    loss, penalties = LOSSES[record.loss], [kind for kind in PENALTIES if getattr(record.settings, kind)]
    name = record.settings.shown("curve") if record.settings.curve else _(loss.regression)
    return _("{method}.").format(method=listing([name, *map(record.settings.describe, penalties)]))


def _about_stars() -> str:
    return _("* p < 0.1, ** p < 0.05, *** p < 0.01.")


def _columns(problem: Problem) -> dict[str, Vector]:
    """The target and each column in use, on the training rows. A category is 1 in its rows, and else 0."""
    dataset, found = problem.dataset, {}
    target = dataset.target
    found[target.event if target.is_probability else target.title] = dataset.training_actual
    for variable in dataset.variables:
        found |= _of_a_variable(variable, dataset.sources.values[variable.column][dataset.training])
    return found


def _of_a_variable(variable: Variable, values: Vector) -> dict[str, Vector]:
    if variable.kind is Kind.NUMBER:
        return {variable.title: values}
    levels = variable.levels if len(variable.levels) <= _MOST_LEVELS else ()
    known = np.where(np.isnan(values), np.nan, 1)
    return {f"{variable.name} = {level}": known * (values == at) for at, level in enumerate(levels)}


def _get_descriptive_weights(problem: Problem) -> Weights | None:
    """Return the weights that describe the population. Inverse variances say nothing about that."""
    weights = problem.dataset.weights
    return None if weights is None or weights.are_inverse_variances else weights


def _get_case_counts(problem: Problem) -> Vector:
    """Return how many cases each training row counts as."""
    weights = _get_descriptive_weights(problem)
    return weights.count_cases(problem.dataset.training) if weights else np.ones(problem.rows)


def _count_sample(problem: Problem, case_counts: Vector) -> int:
    """Return N for rows with these `case_counts`: their sum under frequency weights, and else their number."""
    weights = problem.dataset.weights
    return round(case_counts.sum()) if weights and weights.are_frequencies else len(case_counts)


def _describe_weighting(problem: Problem) -> list[str]:
    weights = _get_descriptive_weights(problem)
    return [describe_weights(weights.name, weights.weight_type)] if weights else []


def description_table(problem: Problem) -> PaperTable:
    body, all_counts = [], _get_case_counts(problem)
    for name, values in _columns(problem).items():
        known, counts = values[~np.isnan(values)], all_counts[~np.isnan(values)]
        size, figures = _count_sample(problem, counts), [math.nan] * 4
        if size > 1:
            mean = np.average(known, weights=counts)
            variance = np.average((known - mean) ** 2, weights=counts) * size / (size - 1)
            figures = [mean, math.sqrt(variance), known.min(), known.max()]
        body.append([name, f"{size:,}", *map(figure, map(float, figures))])
    head = [[_("Variable"), "N", _("Mean"), _("Std. deviation"), _("Minimum"), _("Maximum")]]
    note = _("Of the rows that the model uses. Dates, and columns of more than {count} categories, are not listed.")
    is_whole = all(
        each.kind is Kind.NUMBER or 0 < len(each.levels) <= _MOST_LEVELS for each in problem.dataset.variables
    )
    return PaperTable(
        _("Descriptive statistics"),
        head,
        body,
        sentences(
            [
                _("Of the rows that the model uses.") if is_whole else note.format(count=_MOST_LEVELS),
                *_describe_weighting(problem),
            ]
        ),
    )


def about_the_columns(problem: Problem) -> list[PaperTable]:
    correlations = correlation_table(problem)
    return [description_table(problem), *([correlations] if len(correlations.body) > 1 else [])]


def correlation_table(problem: Problem) -> PaperTable:
    """Of the first so many columns. A pair is taken on the rows that have both."""
    numeric = {each.title for each in problem.dataset.variables if each.kind is Kind.NUMBER}
    (target, y), *others = _columns(problem).items()
    columns = [(target, y), *(each for each in others if each[0] in numeric)][:_MOST_CORRELATED]
    head, body = [["", *(f"({at})" for at in range(1, len(columns) + 1))]], []
    for at, (name, values) in enumerate(columns):
        cells = [_format_correlation(problem, values, other) for _name, other in columns[:at]]
        body.append([f"({at + 1}) {name}", *cells, "1.000", *[""] * (len(columns) - at - 1)])
    return PaperTable(
        _("Correlations"),
        head,
        body,
        sentences([_("Pearson's correlations."), *_describe_weighting(problem), _about_stars()]),
    )


def _format_correlation(problem: Problem, a: Vector, b: Vector) -> str:
    known = ~np.isnan(a + b)
    a, b, counts = a[known], b[known], _get_case_counts(problem)[known]
    if len(a) < 3 or not (np.ptp(a) and np.ptp(b)):
        return ""
    covariance = np.cov(a, b, aweights=counts)
    r = float(covariance[0, 1] / np.sqrt(covariance.diagonal()).prod())
    size = _count_sample(problem, counts)
    if (weights := problem.dataset.weights) and weights.weight_type is WeightType.SAMPLING:
        size = round(size / compute_weighting_effect(counts))
    if size < 3:
        return _share(r)
    return _share(r) + _stars(r * math.sqrt((size - 2) / max(1 - r * r, 1e-300)), size - 2)
