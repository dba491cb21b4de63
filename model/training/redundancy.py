"""Finding features that add nothing. With them the best formula would not be unique, so they are left out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from ..arrays import EPSILON, Indices, Matrix, Vector, length, mean_square, sampled, triangular_factor
from ..data.dataset import Dataset
from ..data.table import Kind
from ..data.terms.features import Feature, LearnedTerm
from ..data.terms.learned import Categories, Evaluation, Sources, variables_of
from ..errors import InputError
from ..i18n import N_, _, listing
from .moments import Moments
from .rounding import rounding_errors
from .settings import Specification

# Spreadsheets keep 15 digits, which is about this many times coarser than a float.
_ROUNDING = 64 * EPSILON
_CANCELLING = 1e-6
"""Features that come this near to following from each other leave too few digits to judge one more."""
_NEARLY = 1e-3
"""A rounded copy differs from its original by less than this share of its spread."""
_DISTINCT = 1e-2
"""Its originals differ from each other by more than this. Powers that were saved as columns do not."""
_BEYOND_CHANCE = 15
"""A likelihood-ratio statistic that mere rounding reaches once in ten thousand tables."""
_ROWS = 20_000
"""Enough to tell how large the rounding is."""


class Reason(Enum):
    CONSTANT = N_("{name} is left out: it is the same in every row.")
    EXACT = N_("{name} is left out: it follows exactly from {others}.")
    ABSORBED = N_("{name} is omitted: it is absorbed by the fixed effects of {others}.")
    ROUNDED_COPY = N_("{name} is left out: it follows from {others}, but for the rounding of the last digit.")
    TOO_FEW_DIGITS = N_(
        "{name} is left out: 16 digits are too few to tell it from {others}. "
        "Add any lower powers that are missing, or subtract a round number first, as in (x-2000)^6."
    )


@dataclass(frozen=True)
class Redundant:
    feature: Feature
    follows: tuple[Feature, ...] = ()
    """The features that it can be computed from; none if it is constant."""
    reason: Reason = Reason.CONSTANT

    def __str__(self) -> str:
        return self.describe(self.feature.name)

    def get_name(self, dataset: Dataset) -> str:
        """Return the feature's name, or its term's if fixed effects absorb all of that."""
        is_whole_term = self.reason is Reason.ABSORBED and self.feature.term not in dataset.groups
        return self.feature.term.name if is_whole_term else self.feature.name

    def describe(self, name: str) -> str:
        """Return why the feature is dropped, in a sentence that calls it `name`."""
        names = (other.term.name if self.reason is Reason.ABSORBED else other.name for other in self.follows)
        return _(self.reason.value).format(name=name, others=listing(dict.fromkeys(names)))


def describe_dropped_features(dropped: Sequence[Redundant], dataset: Dataset) -> list[str]:
    """Return a sentence for each dropped feature, but only one for a term that fixed effects absorb entirely."""
    return list(dict.fromkeys(entry.describe(entry.get_name(dataset)) for entry in dropped))


def without_redundancy(
    dataset: Dataset, moments: Moments, settings: Specification
) -> tuple[Dataset, Moments, tuple[Redundant, ...]]:
    """The dataset and its moments with only the features that add something, and those that do not."""
    if constant(moments, intercept=True)[-1]:
        message = _("{name} is the same in every row, so there is nothing to learn. Choose another target.")
        raise InputError(message.format(name=dataset.target.name))
    is_flat = constant(moments, settings.intercept)
    flat = [Redundant(feature) for at, feature in enumerate(dataset.features) if is_flat[at]]
    if len(flat) == len(dataset.features):
        message = _("No feature varies from row to row: {names}. Choose other features.")
        raise InputError(message.format(names=listing(feature.name for feature in dataset.features)))
    dataset, moments = _dropping(dataset, moments, flat)
    needed = len(dataset.features) + settings.intercept
    if settings.ridge or (settings.lasso and moments.count < needed):  # Then the penalty settles the optimum.
        return dataset, moments, tuple(flat)
    if moments.count < needed:
        raise InputError(
            _(
                "{rows} rows cannot settle a formula in {names}, which needs at least {needed}. "
                "Add rows, ignore some columns, or set a ridge penalty."
            ).format(rows=moments.count, needed=needed, names=listing(feature.name for feature in dataset.features))
        )
    collinear = _find_collinear_features(
        *_select_features(dataset, moments, order_by_priority(dataset.features, dataset.omitted_first)),
        settings.intercept,
    )
    return *_dropping(dataset, moments, collinear), (*flat, *collinear)


def order_by_priority(features: Sequence[Feature], last_keys: frozenset[str] = frozenset()) -> list[int]:
    """Return the indices of `features` in the order in which they are kept: of a collinear set, the last is dropped.

    Fixed effects come first, and then the terms with the most categories, so that a variable which they absorb is
    dropped, and never one of their dummies. A product follows its own factors. Ties keep the user's order, and so
    do the features whose stored keys are in `last_keys`, which come last.
    """
    terms = list(dict.fromkeys(feature.term for feature in features))
    products = [term for term in terms if term.has_categories and len(term.factors) > 1]

    def compute_sort_key(term: LearnedTerm) -> tuple[bool, int, int]:
        is_fixed_effect = _is_fixed_effect(term)
        containing = [
            product
            for product in products
            if _is_fixed_effect(product) == is_fixed_effect and set(term.factors) <= set(product.factors)
        ]
        cell_count = max(map(_count_cells, [term, *containing]))
        return not is_fixed_effect, -cell_count, len(term.factors) if containing else 1

    keys = {term: compute_sort_key(term) for term in terms}
    last = [index for index, feature in enumerate(features) if last_keys and feature.stored_key in last_keys]
    others = sorted(set(range(len(features))).difference(last))
    return sorted(others, key=lambda index: keys[features[index].term]) + last


def _is_fixed_effect(term: LearnedTerm) -> bool:
    return all(isinstance(factor, Categories) for factor in term.factors)


def _count_cells(term: LearnedTerm) -> int:
    """Return the number of combinations of the term's categories, which is 1 if it has none."""
    return math.prod(len(factor.labels) for factor in term.factors if isinstance(factor, Categories))


def _find_collinear_features(dataset: Dataset, moments: Moments, intercept: bool) -> list[Redundant]:
    """Return the features that follow from earlier ones, exactly or but for rounding."""
    repeats = dependent(dataset.features, moments, intercept)
    copies = rounded_copies(*_dropping(dataset, moments, repeats), intercept)
    if copies:  # A copy and its original cancel so far that any later feature may have seemed to follow from them.
        dataset, moments = _dropping(dataset, moments, copies)
        repeats = dependent(dataset.features, moments, intercept)
    return [*repeats, *copies]


def _select_features(dataset: Dataset, moments: Moments, indices: list[int]) -> tuple[Dataset, Moments]:
    return replace(dataset, features=tuple(dataset.features[index] for index in indices)), moments.keeping(indices)


def _dropping(dataset: Dataset, moments: Moments, redundant: list[Redundant]) -> tuple[Dataset, Moments]:
    if not redundant:
        return dataset, moments
    dropped = {entry.feature for entry in redundant}
    kept = [at for at, feature in enumerate(dataset.features) if feature not in dropped]
    return _select_features(dataset, moments, kept)


def constant(moments: Moments, intercept: bool) -> list[bool]:
    """Which columns never vary. Without an intercept, such a column can stand in for one, unless it is zero."""
    # A column of 0.1s has a spread of 1e-17, not 0, so compare with the size of its values.
    flat = moments.deviations <= 4 * EPSILON * moments.magnitudes if intercept else moments.magnitudes == 0
    return list(flat)


def dependent(features: Sequence[Feature], moments: Moments, intercept: bool) -> list[Redundant]:
    """The features that earlier ones give to within the rounding of a float."""
    columns, sizes = _unit_columns(moments, intercept)
    columns, noise = columns[:, :-1], _ROUNDING * moments.magnitudes[:-1] / sizes[:-1]
    if len(columns) >= len(features) and _least_difference(columns) > noise.sum():
        return []
    basis, found = _Basis(columns), []
    for at, feature in enumerate(features):
        weights, rest = basis.fit(at)
        if np.linalg.norm(rest) > noise[at] + np.abs(weights) @ noise:
            basis.add(at, weights, rest)
            continue
        involved = np.flatnonzero(np.abs(weights) > 1e-6 * np.abs(weights).max())
        is_lost = not feature.is_plain and len(involved) > 1 and _least_difference(columns[:, involved]) < _CANCELLING
        reason = Reason.TOO_FEW_DIGITS if is_lost else Reason.EXACT
        follows = tuple(features[other] for other in involved.tolist())
        if follows and all(_is_fixed_effect(other.term) and other.term is not feature.term for other in follows):
            reason = Reason.ABSORBED
        found.append(Redundant(feature, follows, reason))
    return found


def rounded_copies(dataset: Dataset, moments: Moments, intercept: bool) -> list[Redundant]:
    """The features that earlier ones give to within the digits that the table has. None may be `dependent`.

    What is left of such a feature must be no more than rounding can make, and must say nothing about the target.
    """
    features = dataset.features
    columns, sizes = _unit_columns(moments, intercept)
    factor = triangular_factor(columns)
    if np.abs(np.diag(factor)[: len(features)]).min() > _NEARLY:
        return []
    is_informative = _likelihood_ratios(factor, moments.count - len(features) - intercept) > _BEYOND_CHANCE
    basis, rounding, found = _Basis(columns[:, :-1]), _Rounding(dataset), []
    for at, feature in enumerate(features):
        weights, rest = basis.fit(at)
        size = float(np.linalg.norm(rest))
        if size <= _NEARLY and not is_informative[at]:
            originals = basis.needed(weights, size)
            plain = [other for other in originals.tolist() if features[other].is_plain]
            if len(originals) and (not plain or _least_difference(columns[:, plain]) > _DISTINCT):
                shares = np.linalg.lstsq(columns[:, originals], columns[:, at])[0]
                left = np.linalg.norm(columns[:, at] - columns[:, originals] @ shares)
                follows = tuple(features[other] for other in originals.tolist())
                if left <= rounding.of_sum((feature, *follows), np.append(-1 / sizes[at], shares / sizes[originals])):
                    found.append(Redundant(feature, follows, Reason.ROUNDED_COPY))
                    continue
        basis.add(at, weights, rest)
    return found


def _unit_columns(moments: Moments, intercept: bool) -> tuple[Matrix, Vector]:
    """The features and then the target, each divided by its size; and those sizes."""
    columns = moments.triangle if intercept else np.vstack([moments.triangle, moments.means])
    sizes = length(columns)
    return columns / sizes, sizes


def _least_difference(columns: Matrix) -> float:
    """The smallest singular value: 1 for unrelated columns, and 0 if one follows from the others."""
    return float(np.linalg.svd(columns, compute_uv=False)[-1])


def _likelihood_ratios(factor: Matrix, freedom: int) -> Vector:
    """For each feature, freedom × log(the squared error without it / that with it). `factor` is R of [X, y]."""
    count = factor.shape[1] - 1
    if freedom < 1:
        return np.zeros(count)
    inverse = np.linalg.inv(factor[:count, :count])
    added = (inverse @ factor[:count, -1] / length(inverse.T)) ** 2
    # In a perfect fit both are the rounding of floats, and their ratio means nothing.
    error = max(float(factor[count:, -1] @ factor[count:, -1]), _ROUNDING**2)
    return np.asarray(freedom * np.log1p(added / error))


class _Basis:
    """Gram–Schmidt: orthonormal directions that span the columns kept so far."""

    def __init__(self, columns: Matrix) -> None:
        self._columns = columns
        self._directions = np.zeros(columns.shape)
        self._recipes = np.zeros((columns.shape[1], columns.shape[1]))
        """How each direction is made from the kept columns."""

    def fit(self, at: int) -> tuple[Vector, Vector]:
        """The weights of the kept columns that come nearest to this one, and what is left of it."""
        column, directions = self._columns[:, at], self._directions
        shares = directions.T @ column
        # A second pass removes what rounding left of the first.
        shares += directions.T @ (column - directions @ shares)
        return self._recipes @ shares, column - directions @ shares

    def add(self, at: int, weights: Vector, rest: Vector) -> None:
        size = np.linalg.norm(rest)
        self._directions[:, at] = rest / size
        self._recipes[:, at] = -weights / size
        self._recipes[at, at] = 1 / size

    def needed(self, weights: Vector, left: float) -> Indices:
        """The kept columns without which a fit that leaves this much would leave over twice the squared error."""
        return np.flatnonzero(np.abs(weights) > left * length(self._recipes.T))


class _Rounding:
    """What the rounding of the table's cells can do to its features."""

    def __init__(self, dataset: Dataset) -> None:
        self._sources, self._rows = dataset.sources, sampled(dataset.training, _ROWS)
        self._errors: dict[int, Vector] = {}

    def of_sum(self, features: Sequence[Feature], coefficients: Vector) -> float:
        """How far it can move this sum, as a root mean square. A column moves all of its features together."""
        variables = variables_of(feature.node for feature in features)
        values = {each.column: self._sources.values[each.column][self._rows] for each in variables}
        squares = 0.0
        for variable in variables:
            if variable.kind is not Kind.NUMBER:
                continue
            column = variable.column
            if column not in self._errors:
                self._errors[column] = rounding_errors(values[column])
            before = Evaluation(Sources(values))
            after = Evaluation(Sources(values | {column: values[column] + self._errors[column]}))
            change = sum(
                coefficient * np.nan_to_num(after.of(feature.node) - before.of(feature.node))
                for feature, coefficient in zip(features, coefficients, strict=True)
                if variable in feature.variables
            )
            squares += mean_square(np.asarray(change))
        return math.sqrt(squares)
