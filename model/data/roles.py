"""Which column is the target and which are features, wherever the user has not said.

"Workings" are columns that the table's author worked out from the others, such as x², xy, a fit or its residuals.
A reason to ignore a column is an untranslated text, and an empty one means that the column is used.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..i18n import N_
from .field import Field
from .row_numbers import counts_rows, is_row_number
from .seasons import is_season_column
from .table import Column, Kind, Role, Table
from .weights import holds_weights
from .workings import Workings, find_workings

WORKED_OUT, ROW_NUMBER, WEIGHTS = N_("worked out"), N_("row number"), N_("row weights")
GROUPS = N_("labels groups")
_WHY_IGNORED = {
    Kind.EMPTY: N_("empty"),
    Kind.TEXT: N_("free text"),
    Kind.CATEGORY: N_("categories"),
    Kind.DATE: N_("dates"),
}
_MENTIONS_Y = re.compile(r"(?<![a-z])yi?(?![a-z])", re.IGNORECASE)
"""The letter by itself, as in "y - fit", and not as in "year"."""
_Y = re.compile(r"y(?:$|[ (（\[:：/])", re.IGNORECASE)
"""The whole name, perhaps with a unit after it: y, y (cm) or y/cm. So are the two below."""
_X = re.compile(r"x(?:$|[ (（\[:：/])", re.IGNORECASE)
_NUMBERED_X = re.compile(r"x[ _.]?[0-9₀-₉]+(?:$|[ (（\[:：/])", re.IGNORECASE)
_FULL_ENOUGH_FOR_A_TARGET = 1 / 3
"""Of the fullest column's values."""
_FULL_ENOUGH_FOR_A_FEATURE = 1 / 2
"""Of the target's values. An emptier feature would take most rows out of the fit."""


def with_roles(table: Table, fields: Sequence[Field]) -> tuple[Field, ...]:
    """Give each column its role: first the target, then the features. The user's choices always stand."""
    chosen = {field: table.columns[field.index].role for field in fields}
    reasons = {field: _why_ignored(table, field, fields) for field in fields}
    target = next((field for field in fields if chosen[field] is Role.TARGET), None)

    numeric = [field for field in fields if not reasons[field]]
    workings = find_workings(numeric, target.index if target else None) if None in chosen.values() else Workings()
    reasons |= {fields[at]: WORKED_OUT for at in workings.columns}
    usable = [field for field in numeric if not reasons[field]]
    target = target or _automatic_target([field for field in usable if chosen[field] is None], usable, workings)

    if target is None and not usable:  # A table of words alone: the last yes or no is predicted from the others.
        words = [field for field in fields if chosen[field] is None and _is_a_few_categories(field)]
        target = words[-1] if len(words) > 1 and len(words[-1].contents.levels) == 2 else None

    has_features = Role.FEATURE in (*chosen.values(), *(term.role for term in table.terms)) or any(
        field is not target for field in usable
    )
    if target and not has_features:
        undecided = [field for field in fields if chosen[field] is None]
        categories = [field for field in undecided if _is_categorical_feature(field, target, reasons[field])]
        if axis := _find_series_axis(undecided, reasons, categories):
            reasons[axis] = ""
        else:
            reasons |= {field: "" for field in undecided if _is_a_few_categories(field) and reasons[field] != GROUPS}
    return tuple(_with_role(field, table.columns[field.index], reasons[field], target) for field in fields)


def _is_a_few_categories(field: Field) -> bool:
    return 1 < len(field.contents.levels) <= field.contents.count / 2


def _is_categorical_feature(field: Field, target: Field, why_ignored: str) -> bool:
    """Return whether `field` is categorical and would be a feature if the table had no numeric feature."""
    has_enough_values = field.contents.count >= _FULL_ENOUGH_FOR_A_FEATURE * target.contents.count
    return field is not target and why_ignored != GROUPS and has_enough_values and _is_a_few_categories(field)


def _with_role(field: Field, column: Column, why_ignored: str, target: Field | None) -> Field:
    """Any column but the target is a feature, unless the user or a reason has it ignored."""
    if field is target:
        return replace(field, role=Role.TARGET)
    if column.kind and field.contents.count and why_ignored not in (WORKED_OUT, WEIGHTS, GROUPS):
        why_ignored = ""  # Whoever sets a column's type means to use it.
    if field.contents.guesses.without_year:
        why_ignored = N_("dates with no year")
    if not why_ignored and target and field.contents.count < _FULL_ENOUGH_FOR_A_FEATURE * target.contents.count:
        is_unreadable = len(field.contents.bad) > np.count_nonzero(field.contents.gaps)
        why_ignored = N_("mostly unreadable") if is_unreadable else N_("mostly empty")
    if column.role is Role.FEATURE or (column.role is not Role.IGNORED and not why_ignored):
        return replace(field, role=Role.FEATURE)
    return replace(field, role=Role.IGNORED, why_ignored=why_ignored)


def _automatic_target(free: list[Field], usable: list[Field], workings: Workings) -> Field | None:
    """The column that the table's own workings fit, else the one that is called y, else the last."""
    fitted = [field for field in free if field.index == workings.target]
    if workings.columns and not fitted:
        fitted = [field for field in free if _MENTIONS_Y.search(field.header)]
    if fitted:
        return fitted[0]
    fullest = max((field.contents.count for field in usable), default=0)
    free = [field for field in free if field.contents.count > _FULL_ENOUGH_FOR_A_TARGET * fullest]
    named_y = [field for field in free if _Y.match(field.header)]
    if len(named_y) == 1 and _are_named_x([field for field in usable if field is not named_y[0]]):
        return named_y[0]
    return free[-1] if free else None


def _are_named_x(others: list[Field]) -> bool:
    """Beside x1 and x2, or beside x alone, y is the response. Beside x and z it may be a coordinate."""
    is_lone_x = len(others) == 1 and bool(_X.match(others[0].header))
    return is_lone_x or any(_NUMBERED_X.match(field.header) for field in others)


def _find_series_axis(fields: list[Field], reasons: dict[Field, str], categories: list[Field]) -> Field | None:
    """Return the time axis of a table with no numeric feature: its first date column, or else a row counter.

    A counter is preferred to `categories` only if one of them cycles through seasons along it.
    """
    dates = [field for field in fields if field.contents.kind is Kind.DATE]
    counters = [field for field in fields if reasons[field] == ROW_NUMBER and counts_rows(field.contents.values)]
    if any(field.contents.kind is Kind.CATEGORY for field in fields):  # These say more about a row than its ID does.
        counters = [field for field in counters if not field.header.strip().lower().endswith("id")]
    axes = (
        counter
        for counter in counters
        if not categories or any(is_season_column(field, counter.contents.values) for field in categories)
    )
    return dates[0] if dates else next(axes, None)


def _why_ignored(table: Table, field: Field, fields: Sequence[Field]) -> str:
    """An untranslated reason, or nothing for a column of measurements."""
    column = table.columns[field.index]
    if holds_weights(table, field):
        return WEIGHTS
    if table.grouping and table.grouping.key == column.key:
        return GROUPS
    if field.index == 0 and table.dialect.row_names and not column.header:
        return ROW_NUMBER
    if field.contents.kind is not Kind.NUMBER:
        return _WHY_IGNORED[field.contents.kind]
    if column.kind is Kind.NUMBER:
        return ""
    follows_a_date = field.index > 0 and fields[field.index - 1].contents.kind is Kind.DATE
    if follows_a_date and field is not fields[-1] and _is_time_of_day(table, field):
        return N_("time of day")
    return ROW_NUMBER if is_row_number(table, field, fields) else ""


def _is_time_of_day(table: Table, field: Field) -> bool:
    is_written_so = table.columns[field.index].cells.head(20).str.contains(r"[0-9]:[0-5][0-9]").any()
    a_day = 24 * 60 if field.contents.is_duration else 24
    is_clock = field.contents.time_style.next_day_before is not None
    return is_written_so and (is_clock or not np.any(field.contents.values >= a_day))
