"""Findings about the data, which hold whatever way it is trained. They are judged at the exact fit."""

from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from ..arrays import Vector, holds, length, mean_square, sampled
from ..data.columns import ParsedTable, parse
from ..data.dataset import Dataset
from ..data.field import Field
from ..data.leaks import correlation, find_leaks
from ..data.table import Kind, Weighting
from ..data.terms.edits import ignore_everywhere
from ..data.terms.expression import column_keys
from ..data.terms.features import Feature
from ..data.weights import set_weighting
from ..progress import Progress, unwatched
from ..selection.cross_validation import CrossValidation, cross_validate, leave_one_out, training_predictions
from ..selection.omissions import Omission, Omitted, omissions, refitted, rows_to_refit
from ..selection.uneven import Growth, find_growth
from ..training.influence import Influence
from ..training.metrics import R2
from ..training.problem import Problem
from .constants import Measured, constants_of, unsettled
from .outliers import Outliers, find_outliers
lazy from .outlook import Outlook

type _Outlook = Outlook | None  # Named in a field itself, the lazy import would be loaded at once.

_FEW = 2


@dataclass(frozen=True, eq=False)
class Leakage:
    fields: list[Field]
    without: CrossValidation | None
    """Of the formula without them."""


@dataclass(frozen=True, eq=False)
class Diagnostics:
    problem: Problem
    influence: Influence
    r2: float
    """In the target's own units, like the next three."""
    error: float
    """On the training rows, by the metric of cross-validation."""
    cross_validation: CrossValidation | None
    left_out: CrossValidation | None
    """Of these very terms, without regard to time. Beside the training error it shows overfitting, in a series too."""
    omissions: list[Omission]
    outliers: Outliers | None
    collinear: tuple[Feature, ...]
    worst_inflation: float
    leakage: Leakage | None
    growth: Growth | None
    is_a_sum: bool
    """Whether the target is just some columns added up or taken away."""
    costly_gaps: tuple[Field, int] | None
    """A column, and the rows that filling its gaps would bring back."""
    below_zero: int
    """The rows for which a straight formula predicts a count of less than none."""
    outlook: _Outlook
    constants: list[Measured]
    unsettled: list[Measured]
    """Those of a named curve, and those among them that the rows cannot settle."""


def diagnose(parsed: ParsedTable, problem: Problem, progress: Progress = unwatched) -> Diagnostics:
    influence = Influence.of(problem, progress)
    leakage = _leakage(parsed, problem, progress)
    outliers, growth, omitted = _patterns_in_errors(parsed, problem, influence, leakage, progress)
    progress(0)
    cross_validation, left_out = _validations(influence, progress)
    collinear, worst_inflation = _collinear(problem)
    fitted = training_predictions(influence)
    return Diagnostics(
        problem=problem,
        influence=influence,
        r2=R2.of(fitted),
        error=problem.loss.on_new_rows.of(fitted),
        cross_validation=cross_validation,
        left_out=left_out and _like_training(left_out, problem),
        omissions=omitted,
        outliers=outliers,
        collinear=collinear,
        worst_inflation=worst_inflation,
        leakage=leakage,
        growth=growth,
        is_a_sum=_is_a_sum(problem),
        costly_gaps=_costly_gaps(parsed, problem.dataset),
        constants=constants_of(problem),
        unsettled=unsettled(problem),
        outlook=Outlook.of(problem) if problem.dataset.clock else None,
        below_zero=_counts_below_zero(problem, fitted.predicted),
    )


def _validations(influence: Influence, progress: Progress) -> tuple[CrossValidation | None, CrossValidation | None]:
    """The error on new rows, and that of leaving out one row at a time. For most tables they are the same."""
    problem, found = influence.problem, cross_validate(influence, progress)
    is_plain = problem.dataset.time is None and problem.dataset.optimism is None and not problem.unseen_groups
    return found, found if is_plain else leave_one_out(influence)


def _patterns_in_errors(
    parsed: ParsedTable, problem: Problem, influence: Influence, leakage: Leakage | None, progress: Progress
) -> tuple[Outliers | None, Growth | None, list[Omission]]:
    """They are looked for together, since one can pass for another."""
    outliers = find_outliers(influence)
    progress(0)  # Here and below, a window that is late gets its turn.
    growth = find_growth(parsed, problem.linearised)
    omitted = (
        []
        if leakage or problem.dataset.curve
        else omissions(parsed, influence, outliers.rows if outliers else np.empty(0, np.intp), progress)
    )
    # A bend makes its outermost row look like an outlier.
    if outliers and any(_explains(omission.influence, outliers) for omission in omitted):
        outliers = None
    if growth:  # Errors that grow make the highest rows look like outliers, or like a bend.
        weighted = parse(set_weighting(parsed.table, Weighting(growth.weights)), parsed)
        if evened := refitted(weighted, problem.settings, rows_to_refit(problem), progress):
            outliers = outliers and find_outliers(evened)
            if any(each.kind is Omitted.CURVE for each in omitted):
                still = {each.kind for each in omissions(weighted, evened, np.empty(0, np.intp), progress)}
                omitted = [each for each in omitted if each.kind is not Omitted.CURVE or each.kind in still]
    if outliers and _are_one_group(problem, outliers):
        outliers = None
    return outliers, growth, omitted


def _like_training(left_out: CrossValidation, problem: Problem) -> CrossValidation:
    """With no intercept the training R² compares the errors with predicting zero, and so must the one beside it."""
    if problem.has_a_level:
        return left_out
    return replace(left_out, r2=1 - left_out.rmse**2 / mean_square(problem.dataset.training_actual))


def _counts_below_zero(problem: Problem, predicted: Vector) -> int:
    """A count is whole and starts near 0. Prices and scores are whole too, but lie far from it."""
    below = int(np.count_nonzero(predicted < -1e-6 * problem.sizes.spread)) if problem.link.is_identity else 0
    actual = problem.dataset.training_actual
    return below if below and 0 <= actual.min() <= _FEW and actual.max() > 1 and not np.any(actual % 1) else 0


def _are_one_group(problem: Problem, outliers: Outliers) -> bool:
    """Then it is the group that is unusual, and no row was mistyped."""
    if problem.groups is None or len(outliers.rows) < 3:
        return False
    return not np.ptp(problem.groups.codes[problem.dataset.training.searchsorted(outliers.rows)])


def _explains(changed: Influence, outliers: Outliers) -> bool:
    return bool(holds(changed.problem.dataset.training, outliers.rows).all()) and find_outliers(changed) is None


def _collinear(problem: Problem) -> tuple[tuple[Feature, ...], float]:
    features = problem.dataset.features
    # Powers of one column, and the categories of one, resemble each other by construction.
    plain = [at for at, feature in enumerate(features) if feature.is_plain and problem.moments.deviations[at] > 0]
    if len(plain) < 2 or problem.is_perfect or (inflation := variance_inflation(problem, plain)).max() <= 10:
        return (), 1.0
    collinear = [at for at, factor in zip(plain, inflation, strict=True) if factor > 5]
    # The figure that is quoted is the one in the table of coefficients, which counts every term.
    return tuple(features[at] for at in collinear), float(variance_inflation(problem)[collinear].max())


def variance_inflation(problem: Problem, among: list[int] | None = None) -> Vector:
    """1 / (1 − R²), where R² is how well the other features predict each one: uncentred if there is no intercept."""
    moments = problem.moments
    columns = moments.triangle if problem.settings.intercept else np.vstack([moments.triangle, moments.means])
    columns = columns[:, :-1] if among is None else columns[:, among]
    _left, roots, axes = np.linalg.svd(columns / length(columns))
    roots = np.maximum(np.pad(roots, (0, len(axes) - len(roots))), 1e-15)
    return length(axes / roots[:, None]) ** 2


def _leakage(parsed: ParsedTable, problem: Problem, progress: Progress) -> Leakage | None:
    """As the search judges it, and any one of several columns that is the target to five digits."""
    dataset = problem.dataset
    rows = sampled(dataset.training, 1000)
    actual, fields = dataset.actual[rows], [parsed.fields[variable.column] for variable in dataset.variables]
    assert parsed.target
    leaks = find_leaks(fields, rows, actual, parsed.target, dataset.time)
    if len(fields) == 1 and fields[0].contents.kind is Kind.NUMBER and not dataset.target.is_probability:
        return None  # One feature that fits perfectly is just a good line.
    numbers = (field for field in fields if field.contents.kind is Kind.NUMBER and field is not dataset.time)
    equal = [field for field in numbers if correlation(field.contents.values[rows], actual) ** 2 > 1 - 1e-5]
    if not (found := [field for field in fields if field in leaks or field in equal]):
        return None
    changed = parse(ignore_everywhere(parsed.table, *(parsed.reference(field).key for field in found)), parsed)
    without = refitted(changed, problem.settings, rows_to_refit(problem), progress)
    return Leakage(found, cross_validate(without) if without else None)


def _is_a_sum(problem: Problem) -> bool:
    slopes = problem.optimum.coefficients[: len(problem.dataset.features)]
    signs = slopes.round(6)
    return bool(problem.is_perfect and np.count_nonzero(signs) > 1 and np.isin(signs, (-1, 0, 1)).all())


def _costly_gaps(parsed: ParsedTable, dataset: Dataset) -> tuple[Field, int] | None:
    rows = dataset.with_gaps[~np.isnan(dataset.y[dataset.with_gaps])]
    fewest = max(3, 0.1 * (len(rows) + len(dataset.training) + len(dataset.held_out)))
    if len(rows) < fewest or len(dataset.variables) < 2:  # With its one variable made up, a row would teach nothing.
        return None
    keys = (key for term in dataset.groups for key in column_keys(term.expression, into_fills=False))
    fields = list(map(parsed.field_of, dict.fromkeys(keys)))
    lacking = sum(np.isnan(field.contents.values[rows]).astype(np.intp) for field in fields)
    counts = {field: int(np.count_nonzero(field.contents.gaps[rows] & (lacking == 1))) for field in fields}
    return max(((field, count) for field, count in counts.items() if count >= fewest), key=itemgetter(1), default=None)
