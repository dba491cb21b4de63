"""Evidence in a table's structure that a column labels groups. It depends on neither names nor the row order."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Indices, Vector
from .groups import GroupColumn
from .table import Role

_MAX_COMPARED_COLUMN_COUNT = 100
"""A candidate is compared with this many of its nearest columns, so that the time is linear in the table's width."""
_MIN_EXPECTED_COUNT = 10
"""The absence of an event is evidence if chance would give this many: a Poisson count is then 0 once in 22,000."""
_MAX_EXCEPTION_FRACTION = 0.05
"""Of the expected count. It allows for a few duplicated or mistyped rows."""
_MIN_REVERSAL_COUNT = 5
"""Squares, logarithms, bins and indicators of a quantity change direction fewer times than this along it."""
_MIN_VON_NEUMANN_RATIO = 0.5
_MAX_BALANCED_DISPERSION = 0.2
"""The variance of the group sizes over their mean. Independent draws of a quantity give at least 1."""
_MAX_SINGLETON_FRACTION = 0.05
"""Of the rows. A quantity with widely spaced values has more rows than this with a value of their own."""
_MIN_NUMBERING_DENSITY = 0.8
"""The fraction of the integers in its range that a consecutive numbering has."""


@dataclass(frozen=True, eq=False)
class GroupStructure:
    """The structure of `column` within the training `rows`. Each property is computed on demand."""

    column: GroupColumn
    rows: Indices
    sample_rows: Indices
    """The labelled subset of `rows` on which columns are compared."""

    @cached_property
    def sample_codes(self) -> Indices:
        return self.column.codes(self.sample_rows)

    @cached_property
    def codes(self) -> Indices:
        return self.sample_codes if len(self.sample_rows) == len(self.rows) else self.column.codes(self.rows)

    @cached_property
    def sizes(self) -> Indices:
        """The number of rows with each label."""
        return np.bincount(self.codes[~self.column.get_unlabelled_mask(self.rows)])

    @property
    def is_balanced(self) -> bool:
        """Whether the group sizes are too even for the frequencies of a quantity or a sampled category."""
        return bool(self.sizes.var() < _MAX_BALANCED_DISPERSION * (self.sizes.mean() - 1))

    @property
    def has_label_frequencies(self) -> bool:
        """Whether a numeric column's values are consecutive or all repeated, with frequencies that follow no density.

        A quantity's frequencies rise and fall with its value, and its tails have values that occur once.
        """
        if not is_rough(np.log(self.sizes)):
            return False
        if np.count_nonzero(self.sizes == 1) < _MAX_SINGLETON_FRACTION * self.sizes.sum():
            return True
        values = self.column.field.contents.values[self.rows]
        return bool(len(self.sizes) > _MIN_NUMBERING_DENSITY * (np.nanmax(values) - np.nanmin(values)))

    @cached_property
    def has_crossed_column(self) -> bool:
        """Whether no value of some other column recurs within a group, as with the periods of a panel."""
        return any(are_crossed(*pair) for pair in self._iterate_code_pairs())

    @cached_property
    def has_constant_column(self) -> bool:
        """Whether some other column is constant within each group, and is not calculated from this one."""
        return any(
            is_nested(codes, other_codes) and not (self.column.is_numeric and _is_smooth_function(codes, other_codes))
            for codes, other_codes in self._iterate_code_pairs()
        )

    def iterate_other_columns(self) -> Iterator[GroupColumn]:
        """Yield the nearest columns, without the target."""
        parsed, own_index = self.column.parsed, self.column.field.index
        fields = [field for field in parsed.fields if field.index != own_index and field.role is not Role.TARGET]
        fields.sort(key=lambda field: abs(field.index - own_index))
        return (GroupColumn.of(parsed, field) for field in fields[:_MAX_COMPARED_COLUMN_COUNT])

    def _iterate_code_pairs(self) -> Iterator[tuple[Indices, Indices]]:
        """Yield this column's codes and each other column's, in the sample rows where the other has a value."""
        for other in self.iterate_other_columns():
            has_value = ~other.get_unlabelled_mask(self.sample_rows)
            if has_value.any():
                yield self.sample_codes[has_value], other.codes(self.sample_rows[has_value])


def is_nested(inner_codes: Indices, outer_codes: Indices) -> bool:
    """Return whether each inner group lies within one outer group, beyond chance."""
    observed, expected = _count_combinations(inner_codes, outer_codes)
    group_count = int(np.count_nonzero(np.bincount(inner_codes)))
    return _is_absent(observed - group_count, expected - group_count)


def are_crossed(codes: Indices, other_codes: Indices) -> bool:
    """Return whether each combination of the two codes occurs in one row at most, beyond chance."""
    observed, expected = _count_combinations(codes, other_codes)
    return _is_absent(len(codes) - observed, len(codes) - expected)


def is_rough(values: Vector) -> bool:
    """Return whether von Neumann's ratio is near 1, as for unrelated neighbours, and not near 0, as along a curve."""
    return bool(np.mean(np.diff(values) ** 2) >= _MIN_VON_NEUMANN_RATIO * 2 * values.var())


def _is_absent(observed_count: float, expected_count: float) -> bool:
    return expected_count >= _MIN_EXPECTED_COUNT and observed_count <= _MAX_EXCEPTION_FRACTION * expected_count


def _count_combinations(codes: Indices, other_codes: Indices) -> tuple[int, float]:
    """Return the number of distinct pairs of codes, and its expected value if the columns were independent.

    Groups of a and b among n rows are disjoint with a probability of about min((1 − a/n)ᵇ, (1 − b/n)ᵃ), which is exact
    where a or b is 1.
    """
    observed = len(np.unique(codes * (other_codes.max() + 1) + other_codes))
    sizes, size_counts = np.unique(np.bincount(codes), return_counts=True)
    other_sizes, other_size_counts = np.unique(np.bincount(other_codes), return_counts=True)
    a, b, n = sizes[:, None], other_sizes[None, :], len(codes)
    disjoint_probabilities = np.minimum((1 - a / n) ** b, (1 - b / n) ** a)
    return observed, float(size_counts @ (1 - disjoint_probabilities) @ other_size_counts)


def _is_smooth_function(codes: Indices, other_codes: Indices) -> bool:
    """Return whether `other_codes`, which are constant within groups, follow the order of `codes` as a curve would."""
    group_values = other_codes[np.unique(codes, return_index=True)[1]]
    steps = np.diff(group_values)
    reversal_count = np.count_nonzero(np.diff(np.sign(steps[steps != 0])))
    return bool(reversal_count < _MIN_REVERSAL_COUNT or not is_rough(group_values.astype(float)))
