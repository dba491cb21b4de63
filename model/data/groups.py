"""Columns that may put the rows in groups: states over years, pupils in schools, repeated readings of one patient."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ..arrays import Indices, Mask
from ..errors import InputError
from ..i18n import _
from .columns import ParsedTable
from .field import Field
from .names import in_words
from .roles import WEIGHTS
from .table import Kind, Mark, Role
from .terms.learned import MONTHS

_NAMES_GROUPS = re.compile(
    r"(?<![a-z])(id|code|subj(ect)?|patient|participant|person|individual|student|pupil|child|teacher|rater|judge"
    r"|school|class(room)?|family|household|mother|firm|company|store|shop|branch|customer|client|user|team|hospital"
    r"|clinic|cent(er|re)|site|station|plot|block|batch|run|lab|plate|machine|device|sensor|cluster|group|country|state"
    r"|province|county|city|district|village|animal|rat|mouse|chick|pig|cow|dog|litter|plant|tree|seed)(id|no)?$"
    r"|编号|代码|学号|工号|受试者|患者|学生|学校|班级|家庭|公司|企业|门店|客户|医院|批次|省份|城市|组别"
)
_COUNTS_TIME = re.compile(
    r"(?<![a-z])(t|time|year|yr|quarter|month|mnth|week|day|hour|hr|period|wave|age)s?(?![a-z])|[年月周天时期]"
)
_MIN_YEAR, _MAX_YEAR = 1800, 2100
_PREVIEW_ROW_COUNT = 50
"""Most measurements show a fraction within this many rows, which saves reading the others."""
_MAX_RUN_LENGTH_DISPERSION = 0.5
"""The variance of merged cells' run lengths, as a fraction of what randomly scattered blanks would give."""


@dataclass(frozen=True, eq=False)
class GroupColumn:
    """A column whose values are read as group labels."""

    field: Field
    parsed: ParsedTable

    @classmethod
    def of(cls, parsed: ParsedTable, field: Field) -> GroupColumn:
        return cls(field, parsed)

    @property
    def is_numeric(self) -> bool:
        return self.field.contents.kind is Kind.NUMBER

    @property
    def is_named_so(self) -> bool:
        return bool(_NAMES_GROUPS.search(in_words(self.field.name)))

    @cached_property
    def is_time(self) -> bool:
        """Whether the column's name, or values that are all years or month names, mark it as a time column."""
        contents = self.field.contents
        if _COUNTS_TIME.search(in_words(self.field.name)):
            return True
        if not self.is_numeric:
            return bool(contents.levels) and all(level[:3].title() in MONTHS for level in contents.levels)
        return not (self.is_named_so or np.any((contents.values < _MIN_YEAR) | (contents.values > _MAX_YEAR)))

    @cached_property
    def label_source_rows(self) -> Indices | None:
        """For each table row, the row that holds its label, if the column is laid out as merged cells; else None.

        That takes two signals: each label occurs once, the first of them in the first data row; and the runs of blank
        cells below the labels are more regular than randomly missing values would be. In a column that a term uses,
        blank cells are missing values.
        """
        is_blank = self.field.contents.gaps
        if self.field.index in self.parsed.used or not is_blank.any() or self._blanks_are_groups:
            return None
        rows = get_data_rows(self.parsed)
        starts = np.flatnonzero(~is_blank[rows])
        if len(starts) < 2 or starts[0] > 0:
            return None
        run_lengths = np.diff(starts, append=len(rows))
        geometric_variance = run_lengths.mean() * (run_lengths.mean() - 1)
        if np.median(run_lengths) < 2 or run_lengths.var() > _MAX_RUN_LENGTH_DISPERSION * geometric_variance:
            return None
        if self._rank_labels(rows[starts]).max() + 1 < len(starts):
            return None
        source_rows = np.arange(len(is_blank))
        source_rows[rows] = np.repeat(rows[starts], run_lengths)
        return source_rows

    def get_unlabelled_mask(self, rows: Indices) -> Mask:
        """Return which of `rows` have no label, once merged cells are filled down."""
        return np.asarray(self.field.contents.gaps[self._get_source_rows(rows)] & (not self._blanks_are_groups))

    def codes(self, rows: Indices) -> Indices:
        """Return each row's group, from 0 in the order of the labels. Unlabelled rows share the last code."""
        codes = self._rank_labels(self._get_source_rows(rows))
        blanks = np.flatnonzero(codes < 0)
        codes[blanks] = codes.max(initial=-1) + 1 + (np.arange(len(blanks)) if self._blanks_are_groups else 0)
        return codes

    def may_label_groups(self, rows: Indices) -> bool:
        """Return whether the values in `rows` are text, or integers that have no unit and are not times."""
        if not self.is_numeric:
            return True
        values = self.field.contents.values
        if self.field.unit or np.any(values[rows[:_PREVIEW_ROW_COUNT]] % 1 > 0):
            return False
        return not (np.any(values[rows] % 1 > 0) or self.is_time)

    @property
    def _blanks_are_groups(self) -> bool:
        return self.parsed.table.saved_choices.blank_labels_are_groups

    def _get_source_rows(self, rows: Indices) -> Indices:
        return rows if self.label_source_rows is None else self.label_source_rows[rows]

    def _rank_labels(self, rows: Indices) -> Indices:
        """Return the dense rank of each row's cell, from 0, or -1 for a missing value.

        Cells that have no parsed value, such as free text or "A7" among numbers, rank last, by their text.
        """
        contents = self.field.contents
        values, ranks = contents.values[rows], np.full(len(rows), -1, np.intp)
        has_value = ~np.isnan(values)
        ranks[has_value] = np.unique(values[has_value], return_inverse=True)[1]
        is_text = ~(has_value | contents.gaps[rows])
        cells = self.parsed.table.columns[self.field.index].cells.gather(rows[is_text])
        spellings = cells.unique()  # The cells repeat, so it is faster to sort each spelling once.
        spelling_ranks = spellings.str.strip_chars().str.to_lowercase().rank("dense")
        text_ranks = cells.replace_strict(spellings, spelling_ranks, return_dtype=pl.Int64).to_numpy()
        ranks[is_text] = text_ranks + ranks.max(initial=-1)
        return ranks


def get_data_rows(parsed: ParsedTable) -> Indices:
    """Return the rows that are not empty, units, totals or notes, whether or not the user has excluded them."""
    is_data = parsed.table.marks <= Mark.LEFT_OUT
    is_data[parsed.empty_rows] = False
    return np.flatnonzero(is_data)


def stand_together(codes: Indices) -> bool:
    """Whether each group's rows follow one another."""
    return int(np.count_nonzero(np.diff(codes))) + 1 == len(np.unique(codes))


def named_groups(parsed: ParsedTable) -> GroupColumn | None:
    """The column that the user has named."""
    grouping = parsed.table.grouping
    if grouping is None or grouping.key is None:
        return None
    field = parsed.field_of(grouping.key)
    if field.role is Role.TARGET:
        raise InputError(_("{name} is the target, so it cannot also name the groups.").format(name=field.name))
    return GroupColumn.of(parsed, field)


def find_unlabelled_rows(parsed: ParsedTable, is_usable: Mask) -> Indices:
    """Return the usable rows that have no label in the group column that the user named. The fit excludes them.

    A detected group column excludes no row, so that detection never changes the coefficients.
    """
    column = named_groups(parsed)
    if column is None:
        return np.arange(0)
    rows = np.flatnonzero(is_usable)
    is_unlabelled = column.get_unlabelled_mask(rows)
    if (label_count := np.count_nonzero(~is_unlabelled)) < 2:
        message = _("Group column {name} has a label in {count} of the usable rows. Fill it in, or choose another.")
        raise InputError(message.format(name=column.field.name, count=label_count))
    return rows[is_unlabelled]


def possible_groups(parsed: ParsedTable) -> tuple[GroupColumn, ...]:
    """The columns to look for groups in, used or not. There are none if the user has named one, or said so."""
    fields = () if parsed.table.grouping else parsed.fields
    suited = (field for field in fields if field.contents.kind in (Kind.NUMBER, Kind.CATEGORY, Kind.TEXT))
    candidates = (field for field in suited if field.role is not Role.TARGET and field.why_ignored != WEIGHTS)
    return tuple(GroupColumn.of(parsed, field) for field in candidates)
