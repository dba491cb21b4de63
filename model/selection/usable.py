"""Which columns the search may use."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Indices, Vector
from ..data.columns import ParsedTable
from ..data.field import Field
from ..data.leaks import Leak, find_leaks
from ..data.roles import GROUPS, ROW_NUMBER, WEIGHTS, WORKED_OUT
from ..data.series import time_column
from ..data.table import Kind, Role
from ..i18n import N_

LEAKAGE = N_("the target in disguise")
_STANDARDS = N_("names the standards")
_SAMPLE_NAME = re.compile(
    r"sample|standard|std|calibrator|well|name|label|\bid\b|样品|样本|标准|孔|名称|编号", re.IGNORECASE
)
_COUNTER = re.compile(r"order|obs\w*|case|record|rows?(names?)?|seq\w*|serial|number|num|顺序", re.IGNORECASE)
_NAMED_REASONS = (ROW_NUMBER, WORKED_OUT, WEIGHTS, GROUPS, N_("free text"), N_("empty"))
_DISTINCT, _SPARSEST = 0.95, 2
"""A count of the rows hardly repeats, and spans no more than this many times their number."""


@dataclass(frozen=True, eq=False)
class Usability:
    reasons: dict[Field, str]
    """For each column but the target: an untranslated reason to leave it out, or nothing."""
    suspects: list[Field]
    """They may be used, but their numbers look worked out from the target."""

    @classmethod
    def of(cls, parsed: ParsedTable, fields: Sequence[Field], rows: Indices, y: Vector) -> Usability:
        """`y` is for `rows`."""
        reasons = {field: _why_unreadable(field) for field in fields if field.role is not Role.TARGET}
        readable = [field for field, reason in reasons.items() if not reason]
        assert parsed.target
        numeric = [field for field in readable if field.contents.kind is Kind.NUMBER]
        if len(numeric) == 1:
            reasons |= {field: _STANDARDS for field in readable if _names_standards(field, numeric[0], rows)}
            readable = [field for field in readable if not reasons[field]]
        leaks = find_leaks(readable, rows, y, parsed.target, time_column(parsed))
        if len(readable) > 1:  # The only column is all that there is to predict from.
            reasons |= {field: ROW_NUMBER for field in readable if _counts_rows(field, rows, parsed.data_rows)}
            reasons |= {field: LEAKAGE for field, leak in leaks.items() if leak is Leak.PROVEN}
        return cls(reasons, [field for field in leaks if not reasons[field]])


def _why_unreadable(field: Field) -> str:
    if field.why_ignored in _NAMED_REASONS:
        return field.why_ignored
    if field.contents.kind in (Kind.TEXT, Kind.EMPTY) or field.contents.count < 2:
        return N_("free text") if field.contents.kind is Kind.TEXT else N_("empty")
    return N_("ambiguous") if field.contents.doubtful or field.contents.clashing else ""


def _names_standards(field: Field, doses: Field, rows: Indices) -> bool:
    """Whether it is named like a sample's label, and each of its categories has a dose of its own."""
    if field.contents.kind is not Kind.CATEGORY or not _SAMPLE_NAME.search(field.name):
        return False
    pairs = np.column_stack([field.contents.values[rows], doses.contents.values[rows]])
    pairs = np.unique(pairs[~np.isnan(pairs).any(axis=1)], axis=0)
    return len(pairs) == len(np.unique(pairs[:, 0])) > 2


def _counts_rows(field: Field, rows: Indices, data_rows: int) -> bool:
    """Whether it is named like a counter, and counts."""
    if field.contents.kind is not Kind.NUMBER or not _COUNTER.fullmatch(field.name):
        return False
    values = field.contents.values[rows]
    values = values[~np.isnan(values)]
    is_distinct = len(np.unique(values)) > _DISTINCT * len(values)
    return bool(is_distinct and not np.any(values % 1) and np.ptp(values) < _SPARSEST * data_rows)
