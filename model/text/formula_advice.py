"""Findings about the formula and its data, the most valuable first, and a list of what was looked for."""

import math
from dataclasses import replace
from functools import partial

from ..data.columns import ParsedTable
from ..data.field import Field
from ..data.table import Kind, Role, Weighting
from ..data.terms.edits import fill_gaps, ignore_everywhere
from ..data.terms.expression import Reference, column_keys
from ..data.terms.notation import name_of
from ..data.terms.writing import write_term
from ..data.weights import set_weighting
from ..i18n import _, listing, ngettext, number, roughly, sentences, shortened
from ..results.curve import is_curve
from ..results.diagnostics import Diagnostics
from ..results.outliers import can_judge_rows
from ..results.snapshot import baseline_mse
from ..selection import uneven
from ..selection.cross_validation import CrossValidation
from ..selection.omissions import Omission, Omitted, can_find_omissions
from ..selection.recommendation import MIN_RESIDUAL_DEGREES_OF_FREEDOM
from ..training.groups import FEWEST_ROWS
from ..training.losses import Huber, Poisson
from ..training.metrics import Unit
from ..training.problem import Problem
from .tables import in_a_sentence, rough_error, shown_error
from .verdict import Command, Finding, Remedy

_OVERFITTED = 1.4
"""The error on rows left out, over that on the training rows."""
_WORSE_THAN_BASELINE = 1.05
"""The ratio of the cross-validated error to that of predicting the mean, above which the model is called worse."""


def formula_findings(parsed: ParsedTable, diagnostics: Diagnostics) -> list[Finding]:
    """Faults of the data come first, since they make every other figure doubtful."""
    omitted = [
        _omission(parsed, diagnostics, omission) for omission in diagnostics.omissions if not omission.rejection_reason
    ]
    growth, is_calibration = _growth(parsed, diagnostics), len(diagnostics.problem.dataset.variables) == 1
    found = [
        _leakage(parsed, diagnostics),
        _unsettled(diagnostics),
        _labels(parsed, diagnostics),
        _outliers(diagnostics),
        _negative_counts(diagnostics),
        _quoting(_overfitting(diagnostics)),
        growth if is_calibration else None,
        *map(_quoting, omitted),
        None if is_calibration else growth,
        _gaps(parsed, diagnostics),
        _quoting(_weakness(diagnostics)),
        _serial_correlation(diagnostics),
        _collinearity(diagnostics),
    ]
    return list(filter(None, found))


def _quoting(finding: Finding | None) -> Finding | None:
    return finding and replace(finding, quotes_the_fit=True)


def what_was_checked(diagnostics: Diagnostics, found: list[Finding]) -> str:
    problem = diagnostics.problem
    can_add_terms = problem.freedom > MIN_RESIDUAL_DEGREES_OF_FREEDOM
    # A pattern whose term was rejected has been found, so the list must not report it as absent.
    has_rejected_terms = any(omission.rejection_reason for omission in diagnostics.omissions)
    omissions = can_find_omissions(problem) and can_add_terms and not (diagnostics.leakage or has_rejected_terms)
    checks = {
        _("ignored columns that would help"): omissions,
        _("a missing curve, product or logarithm"): omissions and problem.is_least_squares,
        _("a missing curve or product"): omissions and not problem.is_least_squares,
        _("overfitting"): diagnostics.left_out is not None,
        _("wild rows"): can_judge_rows(problem),
        _("errors that grow with a column"): uneven.can_find_growth(problem) and problem.rows >= uneven.FEWEST_ROWS,
        _("rows that come in groups"): problem.rows >= FEWEST_ROWS
        and bool(problem.dataset.possible_groups)
        and not problem.groups,
        _("rows lost to gaps"): True,
        _("errors that follow each other in time"): diagnostics.problem.serial_correlation is not None,
        _("features that repeat each other or the target"): len(problem.dataset.variables) > 1,
    }
    text = _("Checked for: {checks}.") if found else _("None of these was found: {checks}.")
    return text.format(checks=_("; ").join(name for name, is_made in checks.items() if is_made))


def _leakage(parsed: ParsedTable, diagnostics: Diagnostics) -> Finding | None:
    target = name_of(diagnostics.problem.dataset.target.subject)
    unless = _("If that is not known before {target} is, the formula cannot predict anything.").format(target=target)
    if diagnostics.is_a_sum:
        return Finding(
            "disguise", sentences([_("{target} is exactly a sum of other columns.").format(target=target), unless])
        )
    if diagnostics.leakage is None:
        return None
    problem, fields = diagnostics.problem, diagnostics.leakage.fields
    text = _("{name} may be the target in disguise: one looks worked out from the other.")
    said = [text.format(name=listing(field.name for field in fields))]
    if (new := diagnostics.cross_validation) and (without := diagnostics.leakage.without):
        text, metric = (
            _("The {score} on new rows is {error} with that, and {without} without."),
            problem.loss.on_new_rows,
        )
        error, other = (shown_error(problem, each.error) for each in (new, without))
        said.append(text.format(score=in_a_sentence(metric), error=error, without=other))
    return Finding("disguise", sentences([*said, unless]), _ignoring(parsed, fields))


def _ignoring(parsed: ParsedTable, fields: list[Field]) -> Remedy:
    keys = [parsed.reference(field).key for field in fields]
    label = _("Ignore this column") if len(fields) == 1 else _("Ignore them")
    return Remedy(label, edit=lambda table: ignore_everywhere(table, *keys))


def _unsettled(diagnostics: Diagnostics) -> Finding | None:
    if not diagnostics.unsettled:
        return None
    text = _(
        "These rows cannot settle {names}: very different values fit about as well. "
        "Measure a wider range, or fit a simpler formula."
    )
    return Finding("unsettled", text.format(names=listing(_(each.title) for each in diagnostics.unsettled)))


def _labels(parsed: ParsedTable, diagnostics: Diagnostics) -> Finding | None:
    dataset, groups = diagnostics.problem.dataset, diagnostics.problem.unseen_groups
    if groups is None or dataset.group_column or len(dataset.variables) < 2:
        return None
    field = groups.column.field
    if field.contents.kind is not Kind.NUMBER or all(each.column != field.index for each in dataset.variables):
        return None
    text = _("{name} only labels groups of rows, but the formula uses it as a quantity.").format(name=field.name)
    return Finding("labels", text, _ignoring(parsed, [field]))


def _growth(parsed: ParsedTable, diagnostics: Diagnostics) -> Finding | None:
    if (growth := diagnostics.growth) is None:
        return None
    weights = write_term(growth.weights, parsed)
    text = _(
        "The errors grow with {name}, about {times} times from its low end to its high end, "
        "so the high rows have too much say. Weights of {weights} even that out."
    ).format(name=growth.field.name, times=roughly(growth.times, 1), weights=weights)
    weigh = partial(set_weighting, weighting=Weighting(growth.weights))
    robust = Remedy(_("Robust standard errors"), standard_errors="robust")
    return Finding(
        "uneven",
        text,
        Remedy(_("Weight by {weights}").format(weights=shortened(weights, 24)), edit=weigh),
        alternative=robust if len(diagnostics.problem.dataset.variables) > 1 else None,
    )


def _outliers(diagnostics: Diagnostics) -> Finding | None:
    if (outliers := diagnostics.outliers) is None:
        return None
    rows = outliers.rows.tolist()
    said = [
        ngettext(
            "Row {rows} lies far off the others. Check it for a typing error.",
            "Rows {rows} lie far off the others. Check them for typing errors.",
            len(rows),
        )
    ]
    if outliers.share > 0.1:
        said.append(
            ngettext(
                "Without it the squared error would be {share:.0%} lower.",
                "Without them the squared error would be {share:.0%} lower.",
                len(rows),
            )
        )
    text = sentences(said).format(
        rows=listing((str(row + 1) for row in rows), len(rows)), share=min(outliers.share, 0.99)
    )
    label = ngettext("Leave this row out", "Leave these rows out", len(rows))
    discount = Remedy(ngettext("Discount it (Huber)", "Discount them (Huber)", len(rows)), loss=Huber.name)
    alternative = None if diagnostics.problem.dataset.weights else discount
    return Finding("dominant", text, Remedy(label, rows=tuple(rows)), alternative=alternative)


def _negative_counts(diagnostics: Diagnostics) -> Finding | None:
    problem, count = diagnostics.problem, diagnostics.below_zero
    if not count or problem.chi_squared is not None:
        return None
    text = ngettext(
        "{name} looks like a count, but the formula predicts less than 0 for {count:,} row.",
        "{name} looks like a count, but the formula predicts less than 0 for {count:,} rows.",
        count,
    )
    remedy = Remedy(_("Use the Poisson loss"), loss=Poisson.name)
    return Finding("counts", text.format(name=problem.dataset.target.name, count=count), remedy)


def _overfitting(diagnostics: Diagnostics) -> Finding | None:
    problem, left_out = diagnostics.problem, diagnostics.left_out
    count = len(problem.dataset.distinct_training_rows)
    if len(problem.dataset.features) < (2 if count <= problem.size + 1 else 3) or count >= 10 * problem.size:
        return None
    remedy = Remedy(_("Choose a ridge penalty"), command=Command.RIDGE)
    if problem.settings.lasso:
        remedy = Remedy(_("Choose a lasso penalty"), command=Command.LASSO)
    if not problem.optimum.exists:  # The verdict has said so, with the same remedy.
        return None
    if left_out is None:
        text = _("Overfitting: {size} coefficients can pass through any {count} rows, so the close fit proves nothing.")
        return Finding("overfitting", text.format(size=problem.size, count=count), remedy)
    if not problem.is_least_squares:
        if left_out.error < _OVERFITTED * diagnostics.error:
            return None
        text = _(
            "Overfitting: the {score} is {training} on the rows that it learned from, "
            "but {new} on rows left out in turn."
        )
        figures = {"training": number(diagnostics.error, 3), "new": number(left_out.error, 3)}
        return Finding("overfitting", text.format(score=in_a_sentence(problem.loss.on_new_rows), **figures), remedy)
    missed, missed_on_new = 1 - diagnostics.r2, 1 - left_out.r2
    if not (missed_on_new > max(2 * missed, missed + 0.1) or missed_on_new > max(16 * missed, missed + 0.002)):
        return None
    before, after = _apart(diagnostics.r2, left_out.r2)
    text = _("Overfitting: R² is {training} on the rows that it learned from, but {new} on rows left out in turn.")
    return Finding("overfitting", text.format(training=before, new=after), remedy)


def _omission(parsed: ParsedTable, diagnostics: Diagnostics, omission: Omission) -> Finding:
    terms = [write_term(term, parsed) for term in omission.terms]
    columns = [parsed.field_of(key).name for key in column_keys(omission.terms[-1])]
    text, label = {
        Omitted.COLUMN: (
            _("{name} is ignored. Using {terms} would {gain}."),
            _("Use {terms}"),
        ),
        Omitted.PRODUCT: (
            _("The effect of {name} depends on {other}. Adding {terms} would {gain}."),
            _("Add {terms}"),
        ),
        Omitted.CURVE: (
            _("The errors follow a pattern along {name}. Adding {terms} would {gain}."),
            _("Add {terms}"),
        ),
        Omitted.LOGARITHM: (
            _("{name} suits a logarithm. Fitting {terms} would {gain}."),
            _("Fit {terms}"),
        ),
    }[omission.kind]
    if isinstance(omission.terms[0], Reference) and omission.kind is Omitted.COLUMN:
        text, terms = _("The ignored column {name} would {gain}."), columns
    whole = listing(terms, longest=200)  # So that they can be typed.
    text = text.format(name=columns[-1], other=columns[0], terms=whole, gain=_gain(diagnostics, omission.left))
    remedy = Remedy(label.format(terms=shortened(listing(terms), 24)), edit=omission.edit)
    may_be_a_law = omission.kind is Omitted.CURVE and is_curve(diagnostics.problem) and not diagnostics.outlook
    return Finding(omission.kind, text, remedy, alternative=_search(diagnostics.problem) if may_be_a_law else None)


def _gain(diagnostics: Diagnostics, left: float) -> str:
    """What leaving this share of the misfit would do."""
    if diagnostics.problem.is_least_squares:
        after = _apart(diagnostics.r2, 1 - (1 - diagnostics.r2) * left)[1]
        share = min(0.99, 1 - math.sqrt(left))
        return _("take {share:.0%} off the RMSE, and raise R² to {after}").format(share=share, after=after)
    metric = diagnostics.problem.loss.on_new_rows
    share = min(0.99, 1 - (math.sqrt(left) if metric.unit is Unit.TARGET else left))
    return _("take {share:.0%} off the {score}").format(share=share, score=in_a_sentence(metric))


def _gaps(parsed: ParsedTable, diagnostics: Diagnostics) -> Finding | None:
    if diagnostics.costly_gaps is None:
        return None
    field, count = diagnostics.costly_gaps
    text = _("{count:,} of the {rows:,} rows are lost to the gaps of {name} alone.")
    fill = partial(fill_gaps, column=parsed.reference(field), is_feature=field.role is Role.FEATURE)
    remedy = Remedy(_("Fill its gaps"), edit=fill)
    return Finding("gaps", text.format(count=count, rows=parsed.data_rows, name=field.name), remedy)


def _weakness(diagnostics: Diagnostics) -> Finding | None:
    problem, new = diagnostics.problem, diagnostics.cross_validation
    if problem.dataset.is_a_power_law and problem.optimum.score < 0.9 * baseline_mse(problem):
        return None  # It is judged by ratios.
    if new and new.error > _WORSE_THAN_BASELINE * new.error_of_the_mean:
        text = _describe_error_above_baseline(problem, new)
    elif problem.dataset.target.is_probability:
        if not new or new.error < 0.99 * new.error_of_the_mean:
            return None
        text = _("On new rows it does little or no better than giving every row the same probability.")
    elif new and new.error >= 0.97 * new.error_of_the_mean:
        text = _(
            "On new rows it does little or no better than the mean: its {score} is {error}, and the mean's {mean}."
        )
        error, mean = rough_error(problem, new.error), rough_error(problem, new.error_of_the_mean)
        text = text.format(score=in_a_sentence(problem.loss.on_new_rows), error=error, mean=mean)
    elif diagnostics.r2 < 0.1 and not problem.loss.is_robust:  # The outliers that it discounts would decide R².
        text = _("The formula explains next to nothing: {share:.1%} of the variation in {name}.")
        text = text.format(share=max(0, diagnostics.r2), name=problem.dataset.target.name)
    else:
        return None
    return Finding("weak", text, _search(problem))


def _describe_error_above_baseline(problem: Problem, result: CrossValidation) -> str:
    text = _("On new rows it does worse than the mean: its {score} is {error}, and the mean's {baseline}.")
    if problem.dataset.target.is_probability:
        text = _(
            "On new rows it does worse than giving every row the same probability: "
            "its {score} is {error}, against {baseline}."
        )
    error, baseline = shown_error(problem, result.error), shown_error(problem, result.error_of_the_mean)
    return text.format(score=in_a_sentence(problem.loss.on_new_rows), error=error, baseline=baseline)


def _serial_correlation(diagnostics: Diagnostics) -> Finding | None:
    problem = diagnostics.problem
    if not problem.has_serial_errors:
        return None
    said = [_("The errors follow each other in time (correlation {correlation:.2f}). Go by the error on later rows.")]
    if problem.standard_errors == "newey-west" and not problem.settings.is_penalised:
        said.append(_("The standard errors allow for much of that, but may still be too small."))
    return Finding("serial", sentences(said).format(correlation=problem.serial_correlation), _search(problem))


def _collinearity(diagnostics: Diagnostics) -> Finding | None:
    problem = diagnostics.problem
    if not diagnostics.collinear or problem.settings.is_penalised:
        return None
    text = _(
        "{names} nearly repeat each other (variance inflation up to {inflation}), "
        "so their separate coefficients are uncertain and may even have the wrong sign."
    ).format(
        names=listing(feature.name for feature in diagnostics.collinear),
        inflation=number(diagnostics.worst_inflation, 3),
    )
    return Finding("alike", text, Remedy(_("Choose a ridge penalty"), command=Command.RIDGE))


def _search(problem: Problem) -> Remedy | None:
    can_help = problem.dataset.optimism is None and problem.settings.intercept
    return Remedy(_("Improve the formula…"), command=Command.IMPROVE) if can_help else None


def _apart(first: float, second: float) -> tuple[str, str]:
    """Two values of R², with the digits that tell them from each other and from 1."""
    gap = min(abs(first - second), 1 - min(first, second), max(1 - max(first, second), abs(first - second) / 20))
    places = min(9, max(2, -math.floor(math.log10(max(gap, 1e-9)))))
    one, other = (f"{each:.{places}f}".replace("-", "−") if each > -10 else number(each, 2) for each in (first, second))
    return one, other
