"""The automatic choices of release 3.0.0, which its experiment files do not record. None of these rules may change."""

import re
from dataclasses import replace

from ..data.class_labels import find_duplicate_spellings
from ..data.classes import classes_of
from ..data.columns import ParsedTable
from ..data.table import Grouping, Kind, Table, WeightType
from ..data.terms.dose_scale import LINEAR
from ..data.terms.expression import Node, Reference, Text, call
from ..pipeline import Decisions, Prepared, prepare
from ..training.losses import Logistic
from ..training.problem import Problem
from .model_choices import ModelChoices
from .release_3_groups import detect_group_column

_POSITIVE_LABEL = re.compile(
    r"y|yes|t|true|1|\+|pos(itive)?|pass(ed)?|success|present|admitted|accepted|approved|churn(ed)?|survived|ja|oui|s[ií]|"
    r"流失|违约|是|有|真|对|阳性|通过|及格|合格|成功|已.+",
    re.IGNORECASE,
)
_NEGATIVE_LABEL = re.compile(
    r"n|no|none|f|false|0|-|neg(ative)?|fail(ed|ure)?|absent|rejected|denied|nein|(no|not|non)\b.+|[否无假错]|阴性|失败|[不未没非].+",
    re.IGNORECASE,
)


def get_release_3_choices(decisions: Decisions, prepared: Prepared) -> ModelChoices:
    """Return what release 3.0.0 chose for the table and settings of `prepared`, with the stored `decisions`."""
    problem, current = prepared.problem, ModelChoices.from_prepared(prepared)
    assert problem
    return replace(
        current,
        positive_class=_get_positive_class(prepared, current.positive_class),
        dose_scale=current.dose_scale and LINEAR.name,
        year_start=current.year_start and 1,
        weight_type=_get_weight_type(prepared.table, problem),
        omitted_features=_get_omitted_features(prepared) if current.omitted_features else frozenset(),
        has_duplicates=False,
        group_key=_get_group_key(prepared, decisions),
        standard_errors=_get_standard_errors(problem),
    )


def _get_positive_class(prepared: Prepared, current: str | None) -> str | None:
    """Return the class that counted as yes, or None if the target was a quantity."""
    field = prepared.parsed.target
    if current is None or field is None or not isinstance(prepared.parsed.target_term, Reference):
        return current
    first, second = classes_of(field)
    if field.contents.kind is Kind.NUMBER:
        return second if (first, second) == ("0", "1") or prepared.settings.loss == Logistic.name else None
    return _select_positive_label(first, second)


def get_release_3_target(parsed: ParsedTable) -> Node | None:
    """Return the explicit target term for a two-level target that is now refused as two spellings of one answer."""
    field, target = parsed.target, parsed.target_term
    if field is None or not isinstance(target, Reference):
        return None
    levels = field.contents.levels
    if len(levels) != 2 or not find_duplicate_spellings(levels):
        return None
    return call("=", target, Text(_select_positive_label(*levels)))


def _select_positive_label(first: str, second: str) -> str:
    is_first_positive = _POSITIVE_LABEL.fullmatch(first) and not _POSITIVE_LABEL.fullmatch(second)
    is_second_negative = _NEGATIVE_LABEL.fullmatch(second) and not _NEGATIVE_LABEL.fullmatch(first)
    return first if is_first_positive or is_second_negative else second


def _get_weight_type(table: Table, problem: Problem) -> WeightType | None:
    if table.weighting is None:
        return None
    if table.weighting.are_errors:
        return WeightType.MEASUREMENT_ERROR
    return WeightType.FREQUENCY if problem.dataset.target.is_probability else WeightType.PRECISION


def _get_omitted_features(prepared: Prepared) -> frozenset[str]:
    """Return the collinear features that were dropped: always the last, in the user's order."""
    problem = prepared.problem
    assert problem
    features = (*problem.dataset.features, *(entry.feature for entry in problem.dropped_features))
    all_keys = frozenset(feature.stored_key for feature in features)  # If all come last, they keep their order.
    table = replace(prepared.table, saved_choices=replace(prepared.table.saved_choices, omitted_features=all_keys))
    in_order = prepare(table, prepared.settings, prepared.decisions, prepared)
    return ModelChoices.from_prepared(in_order if in_order.problem else prepared).omitted_features


def _get_group_key(prepared: Prepared, decisions: Decisions) -> object | None:
    table, problem = prepared.table, prepared.problem
    assert problem
    if table.grouping:
        return table.grouping.key
    if problem.dataset.group_column:
        return prepared.parsed.reference(problem.dataset.group_column.field).key
    if prepared.settings.validation and decisions.split:
        if decisions.split.groups:
            return decisions.split.groups
        # Groups that are detected now would have changed the training rows.
        ungrouped = replace(table, grouping=Grouping(None))
        problem = prepare(ungrouped, prepared.settings, decisions, prepared).problem or problem
    field = detect_group_column(prepared.parsed, problem)
    return prepared.parsed.reference(field).key if field else None


def _get_standard_errors(problem: Problem) -> str:
    if problem.settings.standard_errors:
        return problem.settings.standard_errors
    if problem.groups:
        return "clustered"
    return "newey-west" if problem.has_serial_errors and problem.chi_squared is None else "classical"
