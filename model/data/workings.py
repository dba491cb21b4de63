"""Columns in which someone has worked a regression out by hand: x², xy, deviations, fitted values and residuals.

Numbers that agree in every row are past all chance, so then the names, which come in every language, are not asked.
Once a cell has been changed they agree only in most rows. That is one witness, and the column's name must be the other.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import combinations, combinations_with_replacement, permutations

import numpy as np

from ..arrays import Matrix, Vector
from .field import Field

_FITTED = re.compile(
    r"(?<![a-z])(fit(s|ted)?|pred(ict(ed|ions?))?|y[ _]?hat|trend(line)?|calc(ulated)?|estimated?)(?![a-z])"
    r"|ŷ|拟合|预测|估计",
    re.IGNORECASE,
)
_RESIDUAL = re.compile(r"^e$|(?<![a-z])(res(id(uals?)?)?|err(ors?)?)(?![a-z])|残差|误差", re.IGNORECASE)
_PRODUCT = re.compile(r"[²*×·^]|^(xy|yx|xx|yy|[xy]2)$|squared?$|平方|乘积", re.IGNORECASE)
_MOST_ROWS = 5000
_MOST_COLUMNS = 30
_MOST_VARIABLES = 6
_SAMPLE = 100
_ROUNDING, _ROUNDING_OF_A_FIT = 0.03, 0.1
"""How far people round, as a share of a column's spread. Rounded coefficients take a fit further off."""
_NEARLY_QUADRATIC = 0.3
"""The share of its spread that a rounded working may leave unexplained."""
_A_FAIR_TRY = 0.7
"""A trial line's errors are under this share of the target's spread."""
_CHANGED = 0.2
"""The share of the rows that may no longer agree. In a short table one always may."""
_ROUNDING_IF_OUTDATED = 0.02
"""Of a column's spread."""
_FEWEST_ROWS = 5


class Step(Enum):
    DEVIATION = auto()
    SQUARE = auto()
    PRODUCT = auto()
    FIT = auto()


@dataclass(frozen=True)
class Working:
    step: Step
    sources: tuple[int, ...]
    """The columns that it is made from. For a fit, the one that was fitted and any trial line."""


@dataclass(frozen=True)
class Workings:
    columns: frozenset[int] = frozenset()
    target: int | None = None
    """The column that was fitted, where the workings show it."""


def find_workings(fields: Sequence[Field], target: int | None) -> Workings:
    """Squares and products may be features that were meant, so they count only as a sheet's last columns.

    With a `target`, only a regression of that column counts.
    """
    columns = {field.index: field.contents.values for field in fields}
    if not 3 <= len(columns) <= _MOST_COLUMNS or len(next(iter(columns.values()))) > _MOST_ROWS:
        return Workings()
    with np.errstate(all="ignore"):
        first = fields[: _MOST_VARIABLES + 2]
        outdated = _outdated_products(first)
        outdated |= _outdated_fit([field for field in first if field.index not in outdated])
        found = dict(sorted((outdated | _worked_out(columns)).items()))
    if target in found:
        return Workings()
    for at, working in found.items():
        if working.step is Step.FIT and target in (None, working.sources[0]):
            later = (other for other in columns if other > at and other != target)
            return Workings(frozenset((*found, *later, *working.sources[1:])), working.sources[0])
    has_square = any(working.step is Step.SQUARE for working in found.values())
    has_product = any(working.step is Step.PRODUCT and target in (None, *working.sources) for working in found.values())
    return Workings(frozenset(found)) if has_square and has_product and max(columns) in found else Workings()


def _worked_out(columns: Mapping[int, Vector]) -> dict[int, Working]:
    variables: dict[int, Vector] = {}
    found = {}
    for at, values in columns.items():
        if working := _working_of(values, variables):
            found[at] = working
        elif len(variables) == _MOST_VARIABLES:
            break
        else:
            variables[at] = values
    return found


def _working_of(values: Vector, variables: Mapping[int, Vector]) -> Working | None:
    rows = np.isfinite(np.array([values, *variables.values()])).all(axis=0)
    values = values[rows]
    # The square of a column of noughts and ones is that column, and so tells nothing.
    if len(values) < 4 or len(np.unique(values)) < 3:
        return None
    known = {at: variable[rows] for at, variable in variables.items()}
    if not _is_nearly_quadratic(values, list(known.values())):
        return None
    for working, expected, tolerance in (*_sums_of_squares(known), *_fits(known), *_errors_of_trial_lines(known)):
        if working.step is Step.FIT and not np.any(values % 1):  # Rounded to whole numbers, so up to a half off.
            tolerance = max(tolerance, min(0.51, 3 * tolerance))
        if np.abs(values - expected).max() < tolerance:
            return working
    return None


def _is_nearly_quadratic(values: Vector, variables: list[Vector]) -> bool:
    """Every step is such a function of the variables, so this one test spares most columns all the others."""
    factors = [np.ones(len(values)), *((each - each.mean()) / (each.std() or 1) for each in variables)]
    x = np.column_stack([a * b for a, b in combinations_with_replacement(factors, 2)])[:_SAMPLE]
    values = values[:_SAMPLE]
    return bool(np.isfinite(x).all() and _residuals(x, values).std() <= _NEARLY_QUADRATIC * values.std())


def _residuals(x: Matrix, y: Vector) -> Vector:
    return np.asarray(y - x @ np.linalg.lstsq(x, y)[0])


def _sums_of_squares(known: Mapping[int, Vector]) -> Iterator[tuple[Working, Vector, float]]:
    deviations = {at: values - values.mean() for at, values in known.items()}
    candidates = [(Working(Step.DEVIATION, (at,)), values) for at, values in deviations.items()]
    for factors in (known, deviations):
        candidates += [(Working(Step.SQUARE, (at,)), values**2) for at, values in factors.items()]
        candidates += [(Working(Step.PRODUCT, (a, b)), factors[a] * factors[b]) for a, b in combinations(factors, 2)]
    for working, expected in candidates:
        yield working, expected, _ROUNDING * float(expected.std())


def _fits(known: Mapping[int, Vector]) -> Iterator[tuple[Working, Vector, float]]:
    """Of each column on each other one, and on all the others."""
    regressions = [(y, [x]) for y, x in permutations(known, 2)]
    if len(known) > 2:
        regressions += [(y, [x for x in known if x != y]) for y in known]
    deviations = {at: values - values.mean() for at, values in known.items()}
    for y, features in regressions:
        x = np.column_stack([deviations[at] / deviations[at].std() for at in features])
        if not np.isfinite(x).all() or not np.isfinite(deviations[y].std()):
            continue
        residuals = _residuals(x, deviations[y])
        # Of an exact fit, the fitted values are just a second copy. Of none at all, the residuals are.
        spread = min(residuals.std(), (deviations[y] - residuals).std())
        if spread > 1e-6 * deviations[y].std():
            for expected in (known[y] - residuals, residuals, -residuals):
                yield Working(Step.FIT, (y,)), expected, _ROUNDING_OF_A_FIT * float(spread)
            squares = residuals**2
            yield Working(Step.FIT, (y,)), squares, _ROUNDING_OF_A_FIT * float(min(squares.std(), spread**2))


def _errors_of_trial_lines(known: Mapping[int, Vector]) -> Iterator[tuple[Working, Vector, float]]:
    """A line with guessed or rounded coefficients looks like any column in another unit, until its errors follow."""
    for y, line in combinations(known, 2):
        others = [known[at] for at in known if at < line and at != y]
        x = np.column_stack([*others, np.ones(len(known[y]))])
        errors = known[y] - known[line]
        if not np.isfinite((x**2).sum()) or not np.sqrt(np.mean(errors**2)) < _A_FAIR_TRY * known[y].std():
            continue
        if np.abs(_residuals(x, known[line])).max() < _ROUNDING_OF_A_FIT * errors.std():
            for expected in (errors, -errors, errors**2):
                yield Working(Step.FIT, (y, line)), expected, _ROUNDING * float(expected.std())


# Workings that no longer add up


def _outdated_fit(fields: Sequence[Field]) -> dict[int, Working]:
    """The first column that is named like a fit or its residuals, and mostly is one."""
    for at, field in enumerate(fields):
        is_fit, is_residual = _FITTED.search(field.header), _RESIDUAL.search(field.header)
        if at < 2 or not (is_fit or is_residual):
            continue
        values = _whole_rows(fields[: at + 1])
        column = values[:, -1]
        candidates = [
            (float(np.median(np.abs(values[:, y] - fitted))), y)
            for y in range(at)
            for fitted in ((values[:, y] - column, values[:, y] + column) if is_residual else (column,))
            if len(values) >= max(_FEWEST_ROWS, at + 3)
            and _is_a_fit(fitted, values[:, y], np.delete(values[:, :-1], y, axis=1))
        ]
        if candidates:
            return {field.index: Working(Step.FIT, (fields[min(candidates)[1]].index,))}
    return {}


def _outdated_products(fields: Sequence[Field]) -> dict[int, Working]:
    """The columns that are named like a square or a product of earlier ones, and mostly are one."""
    found = {}
    for at, field in enumerate(fields):
        if _PRODUCT.search(field.header) and len(values := _whole_rows(fields[: at + 1])) >= _FEWEST_ROWS:
            for a, b in combinations_with_replacement(range(at), 2):
                differing = ~np.isclose(values[:, a] * values[:, b], values[:, -1], rtol=0.01)
                if np.count_nonzero(differing) <= _may_differ(len(values)) and len(np.unique(values[:, -1])) > 2:
                    step = Step.SQUARE if a == b else Step.PRODUCT
                    found[field.index] = Working(step, (fields[a].index, fields[b].index))
    return found


def _whole_rows(fields: Sequence[Field]) -> Matrix:
    values = np.column_stack([field.contents.values for field in fields])
    return np.asarray(values[(np.abs(values) < 1e100).all(axis=1)][:_SAMPLE])


def _may_differ(rows: int) -> int:
    return max(1, int(_CHANGED * rows))


def _is_a_fit(fitted: Vector, y: Vector, x: Matrix) -> bool:
    """Whether the values follow y, and lie on a plane over x once the few that stray the most are dropped."""
    rounding = _ROUNDING_IF_OUTDATED * float(np.median(np.abs(fitted - np.median(fitted))))
    is_a_copy = any(np.median(np.abs(fitted - column)) < rounding for column in x.T)  # As a set point is.
    if is_a_copy or not 0 < np.median(np.abs(y - fitted)) < np.median(np.abs(y - np.median(y))):
        return False
    design = np.column_stack([x - np.median(x, axis=0), np.ones(len(y))])
    for _dropped in range(_may_differ(len(y)) + 1):
        hat = design @ np.linalg.pinv(design)
        errors = np.abs(fitted - hat @ fitted)
        if errors.max() < min(rounding, 0.25 * float(np.median(np.abs(y - fitted)))):
            return True
        worst = np.argmax(errors / np.sqrt(np.maximum(1 - hat.diagonal(), 1e-12)))  # The studentised residual.
        design, fitted, y = (np.delete(each, worst, axis=0) for each in (design, fitted, y))
    return False
