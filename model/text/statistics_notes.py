"""The sentences that go with the statistics: what they rest on, and how to read them."""

import math

from ..data.dataset import Dataset
from ..data.table import WeightType
from ..i18n import _, number, sentences, two_digits, with_unit
from ..results.constants import Measured
from ..results.covariance import allows_for_overdispersion, find_fixed_effects, leaves_no_scatter, why_no_covariance
from ..results.snapshot import Snapshot
from ..training.losses import Poisson
from ..training.problem import Problem
from ..training.run import Status
from .clusters import describe_blank_labels, warn_of_few_clusters
from .duplicates import describe_duplicates


def about_constants(constants: list[Measured]) -> list[str]:
    def one(each: Measured) -> str:
        text = number(each.value)
        if 0 < each.standard_error < 1e9:  # Both end at the error's second digit.
            decimals = max(0, 1 - math.floor(math.log10(each.standard_error)))
            text = f"{text} ± {two_digits(each.standard_error)}"
            if decimals <= 9 and abs(each.value) < 1e9:
                text = f"{each.value:z.{decimals}f} ± {each.standard_error:.{decimals}f}".replace("-", "−")
        return f"{_(each.title)} = {with_unit(text, each.unit)}"

    text = _("{constants} (± standard error).")
    return [text.format(constants=_("; ").join(map(one, constants)))] if constants else []


def about_rows(problem: Problem) -> str:
    if problem.is_least_squares:
        return _("A studentised residual above 3 is unusual. Click a header to sort.")
    return _("A row with a high leverage has much say in the fit. Click a header to sort.")


def about_optimism(problem: Problem) -> list[str]:
    is_optimistic = problem.dataset.optimism is not None and not why_no_covariance(problem)
    return [_("A search chose these terms, so their p-values and intervals are optimistic.")] if is_optimistic else []


def about_groups(problem: Problem) -> list[str]:
    if (groups := problem.groups) is None:
        return describe_duplicates(problem)
    said = [_("The rows come in {count:,} groups by {name}.")]
    if problem.dataset.group_column is None and groups.matter:
        said = [_("The rows come in {count:,} groups by {name}, within which the errors are alike.")]
    if problem.dataset.held_out_groups:
        said.append(_("Further groups are held out for validation."))
    is_clustered = problem.standard_errors == "clustered" and not why_no_covariance(problem)
    if problem.unseen_groups:
        both = _("So the formula is judged on groups that it has not seen, and standard errors are clustered.")
        said.append(both if is_clustered else _("So the formula is judged on groups that it has not seen."))
    elif is_clustered:
        said.append(_("So standard errors are clustered."))
    warnings = warn_of_few_clusters(groups.count, groups.effective_count) if is_clustered else []
    summary = sentences(said).format(count=groups.count, name=groups.name)
    return [sentences([summary, *describe_blank_labels(groups), *warnings]), *describe_duplicates(problem)]


def kind_of_errors(problem: Problem) -> list[str]:
    """Nothing for the classical kind."""
    if why_no_covariance(problem):
        return []
    if leaves_no_scatter(problem):
        return [_("The fit is perfect, so there is no scatter to make t or p from.")]
    if problem.standard_errors == "clustered" and problem.groups:
        text = _("Standard errors are clustered by {name} ({count:,} groups).")
        if find_fixed_effects(problem, problem.groups).any():
            text = sentences([text, _("The groups' own coefficients, and tests that include them, are classical.")])
        warnings = warn_of_few_clusters(problem.groups.count, problem.groups.effective_count)
        return [text.format(name=problem.groups.name, count=problem.groups.count), *warnings]
    if problem.standard_errors == "clustered" and problem.duplicates:
        text = _("Standard errors are clustered by duplicate rows ({count:,} distinct rows).")
        return [text.format(count=problem.duplicates.count)]
    if problem.standard_errors == "newey-west":
        return [
            _("Standard errors allow for errors that follow each other in time (Newey–West, lags: {lags}).").format(
                lags=problem.linearised.lags
            )
        ]
    if problem.standard_errors != "robust":
        return []
    return [_("Standard errors are robust.") if problem.loss.is_likelihood else _("Standard errors are robust (HC1).")]


def describe_weights(name: str, weight_type: WeightType | None) -> str:
    """Return the sentence that names the weights and their type. A run that release 3.0.0 stored has no type."""
    match weight_type:
        case WeightType.FREQUENCY:
            text = _("{name} holds frequency weights: each row counts as that many cases.")
        case WeightType.SAMPLING:
            text = _("{name} holds sampling weights: each row is one case, and their scale does not matter.")
        case WeightType.PRECISION:
            text = _("{name} holds precision weights: each row is one case, with a variance in inverse proportion.")
        case WeightType.MEASUREMENT_ERROR:
            text = _("{name} is each row's measurement error σ, so the row is weighted by 1/σ².")
        case None:
            text = _("Each row is weighted by {name}.")
    return text.format(name=name)


def describe_weighting(dataset: Dataset) -> list[str]:
    """Return the note on the row weights, with the sample size if that is not the number of rows."""
    if (weights := dataset.weights) is None:
        return []
    text = describe_weights(weights.name, weights.weight_type)
    if not weights.are_frequencies:
        return [text]
    if dataset.has_proportions:
        text = _("{name} is the number of trials behind each proportion (frequency weights).").format(name=weights.name)
    return [sentences([text, _("N = {count:,}.").format(count=dataset.case_count)])]


def about_term_tests() -> str:
    return _("Type II tests: a small p means that the fit would be worse without the whole term, its products aside.")


def about_misfit(problem: Problem) -> list[str]:
    if (misfit := problem.chi_squared) is None or why_no_covariance(problem):
        return []
    text = _("The exact fit has χ² = {misfit}. It should be about {freedom:,}, the degrees of freedom.")
    return [text.format(misfit=number(misfit), freedom=problem.freedom)]


def about_dispersion(problem: Problem) -> list[str]:
    """Where the standard errors rest on anything but the rows' own scatter, or on more of it than the loss assumes."""
    if why_no_covariance(problem) or problem.standard_errors != "classical":
        return about_misfit(problem)
    if problem.chi_squared is not None:
        return [*about_misfit(problem), _("Standard errors rest on the measurement errors.")]
    if not allows_for_overdispersion(problem) or problem.dispersion is None:
        return []
    weights = problem.dataset.weights
    if problem.dataset.has_proportions and weights and weights.are_frequencies:
        text = _("The proportions vary {times} times as much as binomial ones, and the standard errors allow for that.")
    elif isinstance(problem.loss, Poisson) and (weights is None or weights.are_frequencies):
        text = _("The counts vary {times} times as much as Poisson's would, and the standard errors allow for that.")
    else:
        text = _("Standard errors are scaled by an estimated dispersion of {times}.")
    return [text.format(times=number(problem.dispersion, 3))]


def inference_note(snapshot: Snapshot) -> str:
    note = why_no_covariance(snapshot.problem)
    if not note and snapshot.status is not Status.CONVERGED:
        note = _("Standard errors, tests and intervals belong to the exact fit, not to the learned one.")
    note = sentences(
        [
            *kind_of_errors(snapshot.problem),
            *about_optimism(snapshot.problem),
            note,
            *about_dispersion(snapshot.problem),
        ]
    )
    if not snapshot.problem.loss.link.is_identity:
        note += " " + _("The coefficients add to {scale}.").format(scale=_(snapshot.problem.link.scale))
    if (target := snapshot.problem.dataset.target).logarithm:
        note += " " + _("These figures are those of {name}.").format(name=target.fitted_name)
    if snapshot.problem.is_least_squares and not snapshot.problem.has_a_level:
        note += " " + _("With no intercept, R² is the uncentred one: errors are compared with predicting zero.")
    return " ".join(note.split())
