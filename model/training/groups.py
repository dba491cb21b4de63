"""Groups of rows whose errors are alike. Such rows tell less than as many independent ones would.

Detection takes two signals: residuals that are correlated within a column's groups, and evidence that the column
holds labels. For the second, text with many levels suffices; other columns need the structure of `GroupStructure`.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ..arrays import Indices, Matrix, Vector, sampled
from ..data.dataset import Dataset, feature_matrix
from ..data.group_structure import GroupStructure, are_crossed, is_nested, is_rough
from ..data.groups import GroupColumn, stand_together
from ..data.leaks import cuts_into_bands
from ..data.roles import ROW_NUMBER
from ..data.terms.learned import Categories, Variable, variables_of
from ..errors import InputError
from ..i18n import _
from .intraclass import IntraclassCorrelation, compute_intraclass_correlation

_MOST_ROWS = 20_000
"""Of a larger table, a sample is looked at."""
_MANY_GROUPS, _FEWEST_GROUPS = 20, 10
"""A few groups are just a column of categories. Between these two, text needs further evidence."""
FEWEST_ROWS = 2 * _FEWEST_GROUPS
_LEAST_CORRELATION, _LEAST_DESIGN_EFFECT = 0.05, 1.25
"""With less, standard errors and the error on new rows hardly change."""
_BEYOND_CHANCE = 3.3
"""In standard deviations: once in 2,000 columns."""
_MIN_CONFIRMING_Z_SCORE = 2.0
"""For a second test of a column that has passed the first."""
_MIN_COVARIATE_CORRELATION = 0.3
"""The intraclass correlation at which another column counts as varying mainly by group."""
_MAX_TESTED_FEATURE_COUNT = 20
"""Of the features whose scores are tested. Each adds to the chance of a false positive."""
_MIN_SCORE_GROUP_SIZE = 8
"""Demeaning a group of T rows alone gives its scores a correlation of 1/(T − 1)², which is 0.02 at this size."""


@dataclass(frozen=True, eq=False)
class Groups:
    column: GroupColumn
    codes: Indices
    """Each row's group, from 0."""
    correlation: float
    """Between the errors of two rows of one group."""
    unlabelled_row_count: int = 0
    """The rows with no label in a detected column. They may belong together, so they share the last code."""

    @property
    def name(self) -> str:
        return self.column.field.name

    @cached_property
    def sizes(self) -> Indices:
        return np.bincount(self.codes)

    @property
    def count(self) -> int:
        return len(self.sizes)

    @property
    def effective_count(self) -> float:
        return _compute_effective_group_count(self.sizes)

    @property
    def design_effect(self) -> float:
        """How many of these rows tell as much as one independent row: 1 + (group size − 1) × correlation (Kish)."""
        sizes = self.sizes[:-1] if self.unlabelled_row_count else self.sizes
        return 1 + (float(sizes @ sizes) / float(sizes.sum()) - 1) * self.correlation

    def are_alike(self, errors: Vector) -> bool:
        """Whether these other errors of the same rows are alike within the groups too."""
        is_labelled = self.codes < self.count - bool(self.unlabelled_row_count)
        intraclass = compute_intraclass_correlation(self.codes[is_labelled], errors[is_labelled])
        return _is_significant(intraclass) and replace(self, correlation=intraclass.correlation).matter

    @property
    def matter(self) -> bool:
        return self.correlation > _LEAST_CORRELATION and self.design_effect > _LEAST_DESIGN_EFFECT


type OfRows = Callable[[Indices], Vector]


def groups_in(dataset: Dataset, errors_of: OfRows) -> Groups | None:
    """The groups of the training rows: those that were named or searched by, or else those found in the errors.

    Groups that are held out whole were found before, and those left for training may be too few to be found again.
    Fixed effects are the last choice, since their dummies already account for part of the correlation.
    """
    if column := dataset.group_column or dataset.held_out_groups:
        return named(column, dataset.training, errors_of)
    taken = columns_of_categories(dataset)
    columns = (column for column in dataset.possible_groups if column.field.index not in taken)
    return find_groups(columns, dataset.training, errors_of, dataset.y) or _find_fixed_effect_groups(dataset, errors_of)


def columns_of_categories(dataset: Dataset) -> set[int]:
    """The positions of the columns whose every value has a coefficient of its own."""
    return {variable.column for variable in variables_of(_iterate_categories(dataset))}


def named(column: GroupColumn, rows: Indices, errors_of: OfRows) -> Groups:
    structure = _build_structure(column, rows)
    if len(structure.sizes) < 2:
        raise InputError(_("{name} is the same in every row, so it makes no groups.").format(name=column.field.name))
    intraclass = compute_intraclass_correlation(structure.sample_codes, errors_of(structure.sample_rows))
    return _build_groups(structure, rows, intraclass.correlation)


def find_groups(columns: Iterable[GroupColumn], rows: Indices, errors_of: OfRows, y: Vector) -> Groups | None:
    """Of the columns with many groups within which the errors are alike, the one in which that matters most."""
    sample_rows = sampled(rows, _MOST_ROWS)
    get_errors = cache(lambda: errors_of(sample_rows))
    candidates = []
    for structure in _iterate_candidates(columns, rows):
        errors = get_errors()[sample_rows.searchsorted(structure.sample_rows)]
        intraclass = compute_intraclass_correlation(structure.sample_codes, errors)
        if _is_significant(intraclass) and _holds_labels(structure, intraclass, y):
            groups = _build_groups(structure, rows, intraclass.correlation)
            if groups.matter:
                candidates.append(groups)
    return _select_groups(candidates, rows, get_errors()) if candidates else None


def _compute_effective_group_count(sizes: Indices) -> float:
    """Return (Σs)² / Σs²: the number of equal groups in which two rows would as often be in the same one."""
    return float(sizes.sum()) ** 2 / float(sizes @ sizes)


def _iterate_categories(dataset: Dataset) -> Iterator[Categories]:
    return (factor for term in dataset.groups for factor in term.factors if isinstance(factor, Categories))


def _build_structure(column: GroupColumn, rows: Indices) -> GroupStructure:
    sample_rows = sampled(rows, _MOST_ROWS)
    return GroupStructure(column, rows, sample_rows[~column.get_unlabelled_mask(sample_rows)])


def _build_groups(structure: GroupStructure, rows: Indices, correlation: float) -> Groups:
    return Groups(structure.column, structure.codes, correlation, len(rows) - int(structure.sizes.sum()))


def _iterate_candidates(columns: Iterable[GroupColumn], rows: Indices) -> Iterator[GroupStructure]:
    """Yield the structure of each column that could hold labels, has one in most `rows`, and has enough groups."""
    sample_rows = sampled(rows, _MOST_ROWS)
    for column in columns:
        if len(rows) >= FEWEST_ROWS and column.may_label_groups(sample_rows):
            structure = _build_structure(column, rows)
            if 2 * len(structure.sample_rows) > len(sample_rows) and _count_groups(structure) >= _FEWEST_GROUPS:
                yield structure


def _count_groups(structure: GroupStructure) -> float:
    """Return the number of groups of several rows, or fewer if a few of them hold most of the rows."""
    sizes = np.bincount(structure.sample_codes)
    return min(int(np.count_nonzero(sizes > 1)), 1.5 * _compute_effective_group_count(sizes))


def _is_significant(intraclass: IntraclassCorrelation) -> bool:
    return intraclass.correlation > _LEAST_CORRELATION and intraclass.z_score > _BEYOND_CHANCE


def _holds_labels(structure: GroupStructure, residual_intraclass: IntraclassCorrelation, y: Vector) -> bool:
    """Return whether the column labels groups, and is no quantity, ordinary category or binned copy of `y`."""
    column, codes, sample_y = structure.column, structure.sample_codes, y[structure.sample_rows]
    if column.is_named_so and (column.field.why_ignored == ROW_NUMBER or stand_together(codes)):
        return True
    if column.is_numeric:
        is_label = _is_numeric_label(structure, residual_intraclass, sample_y)
    else:
        is_label = _count_groups(structure) >= _MANY_GROUPS or (
            not column.is_time
            and (stand_together(codes) or _has_panel_structure(structure) or _has_group_level_covariate(structure))
        )
    return is_label and not cuts_into_bands(column.field, codes + 0.0, sample_y)


def _is_numeric_label(structure: GroupStructure, residual_intraclass: IntraclassCorrelation, sample_y: Vector) -> bool:
    """Return whether integers are labels. A quantity with a curved effect has correlated residuals too."""
    if not residual_intraclass.is_rough or residual_intraclass.neighbour_z_score < _MIN_CONFIRMING_Z_SCORE:
        return False
    if (structure.is_balanced and structure.has_crossed_column) or structure.has_constant_column:
        return True
    # A polynomial's residuals can be rough where `sample_y` is smooth, so weaker structure needs both to be rough.
    codes = structure.sample_codes
    if not is_rough(np.bincount(codes, sample_y) / np.bincount(codes)):
        return False
    return structure.is_balanced or structure.has_label_frequencies or structure.has_crossed_column


def _has_panel_structure(structure: GroupStructure) -> bool:
    return (
        structure.column.is_named_so
        or structure.is_balanced
        or structure.has_crossed_column
        or structure.has_constant_column
    )


def _has_group_level_covariate(structure: GroupStructure) -> bool:
    """Return whether some numeric column varies largely by group, so that clustering would change its error."""
    for other in structure.iterate_other_columns():
        if other.is_numeric:
            values = other.field.contents.values[structure.sample_rows]
            has_value = ~np.isnan(values)
            intraclass = compute_intraclass_correlation(structure.sample_codes[has_value], values[has_value])
            if _is_significant(intraclass) and intraclass.correlation > _MIN_COVARIATE_CORRELATION:
                return True
    return False


def _select_groups(candidates: list[Groups], rows: Indices, sample_errors: Vector) -> Groups:
    """Return the candidate with the largest design effect, among those that no other candidate explains."""
    sample_indices = sampled(np.arange(len(rows)), _MOST_ROWS)
    candidates = sorted(
        candidates, key=lambda groups: (-groups.design_effect, not groups.column.is_named_so, groups.column.is_numeric)
    )
    best = candidates[0]
    for other in candidates[1:]:
        codes, other_codes = best.codes[sample_indices], other.codes[sample_indices]
        if other.count > best.count and is_nested(other_codes, codes):
            # An attribute of people, such as their year of birth, inherits their correlation and adds none.
            first_indices, inverse, sizes = np.unique(other_codes, True, True, True)[1:]
            means = np.bincount(inverse, sample_errors) / sizes
            if compute_intraclass_correlation(codes[first_indices], means).z_score < _MIN_CONFIRMING_Z_SCORE:
                best = other
        elif other.correlation > best.correlation and are_crossed(codes, other_codes):
            best = other  # The periods of a panel have many rows each, but a far lower correlation than its units.
    return best


def _find_fixed_effect_groups(dataset: Dataset, errors_of: OfRows) -> Groups | None:
    """Return the groups of a categorical term by which the other terms' standard errors should be clustered."""
    sources = (categories.source for categories in _iterate_categories(dataset))
    indices = {source.column for source in sources if isinstance(source, Variable)}
    columns = (column for column in dataset.possible_groups if column.field.index in indices and not column.is_time)
    structures = _iterate_candidates(columns, dataset.training)
    candidates = (_test_fixed_effects(dataset, structure, errors_of) for structure in structures)
    return max(filter(None, candidates), key=lambda groups: groups.correlation, default=None)


def _test_fixed_effects(dataset: Dataset, structure: GroupStructure, errors_of: OfRows) -> Groups | None:
    """Return the groups of a categorical term's column, or None if it is an ordinary category.

    Every useful category has correlated residuals in the fit without its dummies. It must therefore also have the
    structure of a panel, or else scores that remain correlated in the fit with them.
    """
    column, rows, codes = structure.column, structure.sample_rows, structure.sample_codes
    features = [
        feature
        for feature in dataset.features
        if all(variable.column != column.field.index for variable in feature.variables)
    ]
    if not features or not (errors := errors_of(rows)).any():
        return None
    features.sort(key=lambda feature: feature.term.has_categories)  # The scores of other dummies are tested last.
    x = feature_matrix(features, dataset.sources, rows)
    intraclass = compute_intraclass_correlation(codes, _compute_linear_residuals(x, dataset.y[rows]))
    groups = _build_groups(structure, dataset.training, intraclass.correlation)
    is_correlated = _is_significant(intraclass) and groups.matter
    if is_correlated and _has_panel_structure(structure) and _holds_labels(structure, intraclass, dataset.y):
        return groups
    if column.is_numeric and not (column.is_named_so or structure.is_balanced or structure.has_label_frequencies):
        return None  # A quantity's scores are correlated wherever it interacts with another feature.
    return groups if _has_correlated_scores(codes, x[:, :_MAX_TESTED_FEATURE_COUNT], errors) else None


def _compute_linear_residuals(x: Matrix, y: Vector) -> Vector:
    """Return the least-squares residuals of `y` on `x` and an intercept. They stand in for those of any loss."""
    x, y = x - x.mean(axis=0), y - y.mean()
    x /= np.maximum(np.abs(x).max(axis=0), np.finfo(float).tiny)
    return np.asarray(y - x @ np.linalg.lstsq(x.T @ x, x.T @ y)[0])


def _has_correlated_scores(codes: Indices, x: Matrix, errors: Vector) -> bool:
    """Return whether (x − its group's mean) × error is correlated within groups, for some column of `x`.

    That correlation, from serial errors or slopes that differ by group, is what clustering corrects.
    """
    sizes = np.bincount(codes)
    is_tested = sizes[codes] >= _MIN_SCORE_GROUP_SIZE
    if np.count_nonzero(sizes >= _MIN_SCORE_GROUP_SIZE) < _FEWEST_GROUPS:
        return False
    for values in x.T:
        scores = (values - (np.bincount(codes, values) / sizes)[codes]) * errors
        if _is_significant(compute_intraclass_correlation(codes[is_tested], scores[is_tested])):
            return True
    return False
