"""Detection of rows that are copies of each other: a file appended twice, an oversampled class, a bootstrap sample.

Identical rows are not always copies, since a table of few distinct values has them by chance. But such a table also has
many rows that differ in one column only, and those predict how many are identical by chance. Identical rows count as
copies only where they are far more frequent than that, or where every row's count is a multiple of one number.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from numpy.typing import NDArray
lazy from scipy.special import pdtrc

from ..arrays import Indices, Matrix, Vector, sampled
from .columns import ParsedTable
from .field import Field
from .roles import ROW_NUMBER
from .row_numbers import counts_rows
from .series import time_column
from .table import Grouping, Kind
from .terms.expression import column_keys

type Hashes = NDArray[np.uint64]

_MAX_TESTED_ROWS = 10_000
_MIN_REPEATED_ROWS = 3
"""One or two distinct rows that repeat are point masses, such as a row of zeros."""
_MIN_DESIGN_EFFECT = 1.05
"""With less, the copies change a standard error by under 2.5%."""
_MIN_EXCESS_RATIO = 3
"""Of the repeated rows to those expected by chance. The margin allows for dependence that the estimate misses."""
_MIN_EXPECTED_COUNT = 0.1
"""Added to the estimate, since observing no nearly identical rows does not make chance repeats impossible."""
_SIGNIFICANCE_LEVEL = 1e-3
_MIN_ROWS_FOR_COMMON_DIVISOR = 20
"""The counts of this many distinct rows have a common divisor by chance once in a million tables."""
_MAX_CLASS_COUNT = 10
"""A target with at most this many values is tested class by class too, since one class may have been oversampled."""
_MAX_SIZE_RATIO = 8
"""A row that repeats this many times more often than the median repeated row is a point mass."""
_MAX_DISCRETE_FRACTION = 0.5
"""A column is discrete if its distinct values number at most this fraction of the distinct rows."""
_SATURATED_FRACTION = 0.1
"""A random sample with at most this fraction of distinct rows has nearly all of the table's."""

_cache: WeakKeyDictionary[ParsedTable, Duplicates | None] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Duplicates:
    """A partition of rows into sets of copies. A row with no copy is a set by itself."""

    codes: Indices
    """The index of each row's set, from 0."""

    @cached_property
    def sizes(self) -> Indices:
        return np.bincount(self.codes)

    @property
    def count(self) -> int:
        """The number of sets, which is the number of independent rows."""
        return len(self.sizes)

    @cached_property
    def first_indices(self) -> Indices:
        """The index of each set's first row, in ascending order."""
        return np.sort(self.compute_minima(np.arange(len(self.codes))))

    def compute_minima(self, values: Indices) -> Indices:
        """Return the least of `values`, which has one for each row, in each set."""
        minima = np.full(self.count, values.max())
        np.minimum.at(minima, self.codes, values)
        return minima

    def select_rows(self, rows: Indices) -> Duplicates | None:
        """Return the partition of `rows` alone, or None if no two of them are copies."""
        codes = self.codes[rows]
        is_present = np.bincount(codes) > 0
        return Duplicates((np.cumsum(is_present) - 1)[codes]) if is_present.sum() < len(rows) else None


def find_duplicates(parsed: ParsedTable) -> Duplicates | None:
    """Return the partition of all the table's rows, or None if they are independent or the user has said so.

    Unused columns are compared too, except identifiers and the labels of whole copies of the table.
    """
    if parsed not in _cache:
        table = parsed.table
        are_independent = table.grouping == Grouping(None) or table.saved_choices.duplicates_are_independent
        _cache[parsed] = None if are_independent else _detect_duplicates(parsed)
    return _cache[parsed]


def drop_duplicates(duplicates: Duplicates | None, rows: Indices) -> Indices:
    """Return the ascending `rows` of the table, with only the first of each set of copies."""
    selected = duplicates and duplicates.select_rows(rows)
    return rows[selected.first_indices] if selected else rows


def find_original_ids(parsed: ParsedTable) -> Indices:
    """Return, for each row of the table, the id of the oldest row that it is a copy of, or else its own id."""
    row_ids, duplicates = parsed.table.row_ids, find_duplicates(parsed)
    return duplicates.compute_minima(row_ids)[duplicates.codes] if duplicates else row_ids


def _detect_duplicates(parsed: ParsedTable) -> Duplicates | None:
    targets = [parsed.field_of(key) for key in column_keys(parsed.target_term)] if parsed.target_term else []
    is_active = parsed.rows_in_play()
    for target in targets:
        is_active[target.contents.unusable] = False
    rows = np.flatnonzero(is_active)
    if not targets or len(rows) < 2 * _MIN_REPEATED_ROWS:
        return None
    sample = sampled(rows, _MAX_TESTED_ROWS)
    others = [field for field in parsed.fields if field not in targets and not _is_identifier(parsed, field, sample)]
    copy_count = _count_copies(parsed, others, targets, rows, may_be_partial=True)
    if not copy_count and _count_distinct(_hash_rows(parsed, targets, sample)) > _MAX_CLASS_COUNT:
        # A whole table may have been stacked several times, with an unused column that labels each copy.
        unlabelled = [
            field for field in others if field.index in parsed.used or field.contents.kind is not Kind.CATEGORY
        ]
        if len(unlabelled) < len(others):
            others, copy_count = unlabelled, _count_copies(parsed, unlabelled, targets, rows, may_be_partial=False)
    if not copy_count:
        return None
    fields = [*others, *targets]
    partition = _partition_rows(_hash_rows(parsed, fields, rows))
    # If the whole table was repeated, any further identical rows were identical in the original.
    partition = _split_sets(partition, copy_count, copy_count) if copy_count > 1 else _split_point_masses(partition)
    codes = partition.count - 1 + np.cumsum(~is_active)
    codes[rows] = partition.codes
    return Duplicates(codes)


def _count_copies(
    parsed: ParsedTable, others: Sequence[Field], targets: Sequence[Field], rows: Indices, may_be_partial: bool
) -> int:
    """Return how often the whole table is repeated; 1 if it `may_be_partial` and some rows are copies; or else 0."""
    if not others:
        return 0
    fields, tested = [*others, *targets], _select_tested_rows(parsed, others, targets, rows)
    partition = _partition_rows(_hash_rows(parsed, fields, tested))
    if partition.count == len(tested):
        return 0
    sizes = _find_replicate_sizes(partition, _partition_rows(_hash_rows(parsed, others, tested)))
    is_replicated_design = sizes is not None
    sizes = partition.sizes if sizes is None else sizes
    if len(sizes) >= _MIN_ROWS_FOR_COMMON_DIVISOR and (divisor := int(np.gcd.reduce(sizes))) > 1:
        return divisor
    return int(may_be_partial and not is_replicated_design and _has_excess_repeats(parsed, fields, tested, partition))


def _find_replicate_sizes(partition: Duplicates, conditions: Duplicates) -> Indices | None:
    """Return the sizes of the sets whose condition has several outcomes, or None unless the design is replicated.

    `conditions` partitions the same rows by their predictors alone. In a replicated design, a condition with several
    outcomes has no more rows than one whose outcomes all agree, and that agreement is no evidence of copying.
    """
    set_conditions = conditions.codes[partition.first_indices]
    is_mixed = np.bincount(set_conditions) > 1
    if is_mixed.all() or not is_mixed.any():
        return None
    if np.median(conditions.sizes[is_mixed]) > np.median(conditions.sizes[~is_mixed]):
        return None
    return partition.sizes[partition.codes[partition.first_indices[is_mixed[set_conditions]]]]


def _is_identifier(parsed: ParsedTable, field: Field, rows: Indices) -> bool:
    """Return whether `field` only labels `rows`, so that copies may differ in it. A series' time does more."""
    if field.contents.kind in (Kind.TEXT, Kind.CATEGORY):
        return bool(parsed.table.columns[field.index].cells.gather(rows).is_unique().all())
    if field.contents.kind is not Kind.NUMBER:
        return False
    values = field.contents.values
    if field.why_ignored != ROW_NUMBER:
        is_key = not np.any(values[rows] % 1) and len(np.unique(values[rows])) == len(rows)
        if not (is_key and (field.index not in parsed.used or counts_rows(values))):
            return False
    return field is not time_column(parsed)


def _select_tested_rows(
    parsed: ParsedTable, others: Sequence[Field], targets: Sequence[Field], rows: Indices
) -> Indices:
    """Return about `_MAX_TESTED_ROWS` of `rows`, chosen by their values in `others` so that copies stay together."""
    if len(rows) <= 2 * _MAX_TESTED_ROWS:
        return rows
    sample = sampled(rows, _MAX_TESTED_ROWS)
    if _count_distinct(_hash_rows(parsed, [*others, *targets], sample)) <= _SATURATED_FRACTION * len(sample):
        return sample
    for field in sorted(others, key=lambda field: -_count_distinct(_hash_column(parsed, field, sample))):
        if len(rows) > 2 * _MAX_TESTED_ROWS:
            hashes = _hash_column(parsed, field, rows)
            rows = rows[hashes <= np.partition(hashes, _MAX_TESTED_ROWS)[_MAX_TESTED_ROWS]]
    return rows


def _hash_column(parsed: ParsedTable, field: Field, rows: Indices) -> Hashes:
    """Return a hash of each value in `rows`. Each column has its own seed, so a sum of hashes identifies a row."""
    if field.contents.kind is Kind.TEXT:
        values = parsed.table.columns[field.index].cells.gather(rows)
    else:
        values = pl.Series(field.contents.values[rows])
    # The second pass mixes the bits: polars may hash a number by one multiplication, which sums would not separate.
    hashes = values.hash(field.index).to_numpy()
    hashes = (hashes ^ (hashes >> 32)) * np.uint64(0xBF58476D1CE4E5B9 + 2 * field.index)
    return np.asarray(hashes ^ (hashes >> 29))


def _hash_rows(parsed: ParsedTable, fields: Sequence[Field], rows: Indices) -> Hashes:
    return sum((_hash_column(parsed, field, rows) for field in fields), np.zeros(len(rows), np.uint64))


def _count_distinct(hashes: Hashes) -> int:
    return pl.Series(hashes).n_unique()


def _partition_rows(keys: Hashes | Indices) -> Duplicates:
    return Duplicates(np.unique(keys, return_inverse=True)[1])


def _compute_design_effect(partition: Duplicates) -> float:
    """Return Σm² / n for sets of m copies: the factor by which they raise the variance of a mean."""
    return float(partition.sizes @ partition.sizes) / len(partition.codes)


def _split_point_masses(partition: Duplicates) -> Duplicates:
    """Return `partition` with each outsized set, such as the rows of zeros, divided into sets of the median size."""
    repeated_sizes = partition.sizes[partition.sizes > 1]
    median_size = int(np.median(repeated_sizes)) if len(repeated_sizes) else 1
    return _split_sets(partition, _MAX_SIZE_RATIO * median_size, median_size)


def _split_sets(partition: Duplicates, max_size: int, chunk_size: int) -> Duplicates:
    """Return `partition` with each set of more than `max_size` rows divided into sets of `chunk_size`."""
    codes = partition.codes
    rows = np.flatnonzero(partition.sizes[codes] > max_size)
    if not len(rows):
        return partition
    rows = rows[np.argsort(codes[rows], kind="stable")]
    ranks = np.arange(len(rows)) - codes[rows].searchsorted(codes[rows])
    split_codes = codes.copy()
    split_codes[rows] = partition.count + np.cumsum(ranks % chunk_size == 0)
    return _partition_rows(split_codes)


def _has_excess_repeats(parsed: ParsedTable, fields: Sequence[Field], rows: Indices, partition: Duplicates) -> bool:
    """Return whether more of `rows` repeat than chance explains, and enough to matter. The last field is the target."""
    if _compute_design_effect(_split_point_masses(partition)) < _MIN_DESIGN_EFFECT:
        return False
    distinct_rows, target = rows[partition.first_indices], fields[-1].contents
    is_repeated = partition.sizes[partition.codes[partition.first_indices]] > 1
    columns = [_hash_column(parsed, field, distinct_rows) for field in fields]
    classes = np.unique(columns[-1])
    probabilities = _estimate_repeat_probabilities(
        columns, target.values[distinct_rows] if target.kind is Kind.NUMBER else None
    )
    strata = [np.ones(len(distinct_rows), bool)]
    if len(classes) <= _MAX_CLASS_COUNT:
        strata += [columns[-1] == label for label in classes]
    return any(
        _exceeds_chance(int(is_repeated[stratum].sum()), float(probabilities[:, stratum].sum(axis=1).max()))
        for stratum in strata
    )


def _exceeds_chance(repeated_count: int, expected_count: float) -> bool:
    """Return whether `repeated_count` is both several times `expected_count` and significantly above it."""
    expected_count += _MIN_EXPECTED_COUNT
    is_excessive = repeated_count >= max(_MIN_REPEATED_ROWS, _MIN_EXCESS_RATIO * expected_count)
    return bool(is_excessive and pdtrc(repeated_count - 1, expected_count) < _SIGNIFICANCE_LEVEL)


def _estimate_repeat_probabilities(columns: list[Hashes], target_values: Vector | None) -> Matrix:
    """Return several estimates (down) of the probability that each distinct row (across) repeats by chance.

    A row's neighbours along a column are the rows that differ from it in that column alone. If it has k of them, and
    its own value has the relative frequency f, about k·f / (1 − f) further rows should share that value too. Each
    of `columns` gives one estimate. The last is the target, whose `target_values` give another if it is numeric.
    """
    columns = [*_drop_derived_columns(columns[:-1], columns[-1]), columns[-1]]
    row_hashes, row_count = np.sum(columns, axis=0), len(columns[0])
    estimates, if_independent = [], np.full(row_count, float(row_count))
    for column in columns:
        frequencies = (_count_matches(column) - 1) / row_count
        neighbour_counts = _count_matches(row_hashes - column) - 1
        estimates.append(neighbour_counts * frequencies / (1 - frequencies))
        if_independent *= frequencies
    if target_values is not None:
        estimates.append(_estimate_local_density(row_hashes - columns[-1], target_values))
    return np.array([*estimates, if_independent]).clip(max=1)


def _count_matches(hashes: Hashes) -> Indices:
    """Return, for each of `hashes`, how many are equal to it."""
    partition = _partition_rows(hashes)
    return partition.sizes[partition.codes]


def _drop_derived_columns(columns: list[Hashes], target: Hashes) -> list[Hashes]:
    """Return `columns` without the discrete ones that the rest determine, as a total or a recoding would be.

    No two rows could differ in only one of a total and its parts, so these would hide every neighbour.
    """
    row_hashes, retained = np.sum([*columns, target], axis=0), []
    for column in sorted(columns, key=_count_distinct):
        is_discrete = _count_distinct(column) <= _MAX_DISCRETE_FRACTION * len(column)
        if is_discrete and _count_distinct(row_hashes - column) == len(column):
            row_hashes -= column
        else:
            retained.append(column)
    return retained


def _estimate_local_density(strata: Hashes, values: Vector) -> Vector:
    """Return the resolution of `values` over the mean distance from each to the adjacent values in its stratum.

    Where the features predict a rounded target closely, its values coincide far more often than their frequencies say.
    """
    resolution = np.diff(np.unique(values)).min(initial=np.inf)
    order = np.lexsort((values, strata))
    gaps = np.pad(np.diff(values[order]) * (strata[order][1:] == strata[order][:-1]), 1)
    spans, gap_counts = gaps[:-1] + gaps[1:], np.count_nonzero([gaps[:-1], gaps[1:]], axis=0)
    densities = np.empty(len(values))
    densities[order] = np.divide(gap_counts, spans / resolution, out=np.zeros(len(values)), where=spans > 0)
    return densities
