"""What to fit and how to train it, in the user's terms: column names, and the names of the command line's flags."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import partial, reduce
from typing import Any, Literal

from .data.classes import yes_term
from .data.columns import ParsedTable, parse
from .data.edits import set_baseline, set_kinds
from .data.table import Grouping, Kind, Weighting, WeightType
from .data.terms.choosing import read_baseline, with_terms
from .data.terms.edits import set_target
from .data.terms.expression import Node, call
from .data.terms.laws import LAWS
from .data.terms.writing import write_term
from .data.weights import set_weighting
from .errors import InputError, InvalidChoiceError
from .i18n import _
from .training.settings import PENALTIES, Settings, Specification
lazy from .data.terms.reading import read_term

_SETTING_NAMES = tuple(setting.name for setting in fields(Specification))
_COLUMN_TYPES = (Kind.NUMBER, Kind.CATEGORY, Kind.DATE)
_WEIGHT_TYPES = ("auto", WeightType.FREQUENCY, WeightType.SAMPLING, WeightType.PRECISION)


@dataclass(frozen=True)
class ModelSpecification:
    """What is fitted. A field that is None is chosen automatically.

    A *term* is a column's name or an expression such as "log(Area)". The fields are the flags of `fit`.
    """

    target: str | None = None
    """A term. The default is the last numeric column."""
    features: str | Sequence[str] | None = None
    """Terms. The default is the other numeric columns."""
    _keyword_only: KW_ONLY
    loss: str | None = None
    """One of "squared", "huber", "logistic" and "poisson"."""
    positive: str | float | None = None
    """The value of the target that counts as yes."""
    types: Mapping[str, str] = field(default_factory=dict)
    """For some columns, "number", "category" or "date"."""
    baseline: Mapping[str, str] = field(default_factory=dict)
    """For some categorical columns, the category that gets no coefficient."""
    where: str | Sequence[str] = ()
    """Terms that must all be true in a row for it to be fitted."""
    weights: str | None = None
    weight_type: str | None = None
    """One of "frequency", "sampling" and "precision"."""
    errors: str | None = None
    """A term with each row's measurement error, instead of `weights`."""
    group: str | None = None
    """The column that labels clusters of rows, or "none" for independent rows."""
    standard_errors: str | None = None
    """One of "classical", "robust", "clustered" and "newey-west"."""
    curve: str | None = None
    """One of "decay", "saturation", "sigmoid" and "power", or None for no named curve."""
    dose_scale: str | None = None
    intercept: bool = True
    degree: int = 1
    ridge: float | Literal["auto"] = 0.0
    lasso: float | Literal["auto"] = 0.0
    """With "auto", a penalty's strength is chosen by cross-validation."""
    standardise: bool = True
    validation: float = 0.0
    """The fraction of the rows that is held out."""
    hold_out_at_random: bool = False
    seed: int = 42


@dataclass(frozen=True, kw_only=True)
class OptimizerOptions:
    """How the optimum is searched for. A field that is None is chosen automatically."""

    learning_rate: float | None = None
    epochs: int | None = None
    """None trains until convergence."""
    optimizer: str | None = None
    """One of "gd", "momentum", "nesterov", "rmsprop", "adam", "conjugate" and "newton"."""
    batch_size: int | None = None
    """None uses all the rows in each update."""
    momentum: float | None = None
    epsilon: float | None = None
    decay: float = 0.0
    start: Literal["random", "zeros"] | Sequence[float] = "random"
    """Given values are a weight for each standardised feature, and then the bias."""


def build_settings(specification: ModelSpecification) -> Settings:
    """Return the settings that `specification` implies, with 0 for a penalty whose strength is automatic."""
    values = {name: getattr(specification, name) for name in _SETTING_NAMES}
    values |= {penalty: 0.0 for penalty in PENALTIES if values[penalty] == "auto"}
    values = {name: None if value == "auto" else value for name, value in values.items()}
    settings = Settings(**values)
    if settings.curve and settings.intercept:  # Some curves have no constant.
        return replace(settings, intercept=LAWS[settings.curve].has_intercept)
    return settings


def apply_options(settings: Settings, options: OptimizerOptions) -> Settings:
    """Return `settings` with the fields of `options`."""
    if isinstance(options.start, str) and options.start not in ("random", "zeros"):
        raise InvalidChoiceError("start", options.start, ["random", "zeros"])
    start = options.start if isinstance(options.start, str) else tuple(map(float, options.start))
    values: dict[str, Any] = vars(options) | {"start": start}
    return replace(settings, **values)


def apply_specification(parsed: ParsedTable, specification: ModelSpecification) -> ParsedTable:
    """Return `parsed` with the columns and terms of `specification`. What that leaves open stays as in the table.

    Weights and groups come before the target, so that a last column of either is not taken for the default target.
    """
    parsed = _apply_types(parsed, specification.types)
    parsed = _apply_conditions(parsed, _as_list(specification.where))
    for name, value in specification.baseline.items():
        parsed = apply_baseline(parsed, f"{name}={value}")
    parsed = _apply_group(_apply_weights(parsed, specification), specification.group)
    parsed = with_terms(parsed, specification.target, _as_list(specification.features or ()))
    if specification.positive is None or parsed.target is None:
        return parsed
    positive = specification.positive
    value = f"{positive:.15g}" if isinstance(positive, float) else str(positive)
    return parse(set_target(parsed.table, yes_term(parsed, parsed.target, value)), parsed)


def apply_baseline(parsed: ParsedTable, assignment: str) -> ParsedTable:
    """Return `parsed` with the baseline category that `assignment` gives as COLUMN=VALUE."""
    return parse(set_baseline(parsed.table, *read_baseline(assignment, parsed)), parsed)


def extract_specification(parsed: ParsedTable, settings: Settings) -> ModelSpecification:
    """Return the specification that gives the terms of `parsed` and these `settings`."""
    table, weighting = parsed.table, parsed.table.weighting

    def format_term(term: Node | None) -> str | None:
        return write_term(term, parsed) if term else None

    group = None
    if table.grouping:
        group = "none" if table.grouping.key is None else parsed.field_of(table.grouping.key).header
    columns = {parsed_column.header: column for parsed_column, column in zip(parsed.fields, table.columns, strict=True)}
    weights = weighting if weighting and not weighting.are_errors else None
    return ModelSpecification(
        target=format_term(parsed.target_term),
        features=tuple(write_term(term, parsed) for term in parsed.feature_terms),
        types={header: column.kind.value for header, column in columns.items() if column.kind},
        baseline={header: column.baseline for header, column in columns.items() if column.baseline},
        where=format_term(table.condition) or (),
        weights=format_term(weights.expression) if weights else None,
        weight_type=weights.weight_type if weights else None,
        errors=format_term(weighting.expression) if weighting and weighting.are_errors else None,
        group=group,
        **{name: getattr(settings, name) for name in _SETTING_NAMES},
    )


def _as_list(texts: str | Sequence[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _apply_types(parsed: ParsedTable, types: Mapping[str, str]) -> ParsedTable:
    kinds = {}
    for name, column_type in types.items():
        if column_type not in _COLUMN_TYPES:
            raise InvalidChoiceError(f"types[{name!r}]", column_type, _COLUMN_TYPES)
        kinds[parsed.find(name).index] = Kind(column_type)
    return parse(set_kinds(parsed.table, kinds), parsed) if kinds else parsed


def _apply_conditions(parsed: ParsedTable, texts: list[str]) -> ParsedTable:
    """Return `parsed` restricted to the rows in which all the conditions hold. "none" clears its own condition."""
    if not texts:
        return parsed
    conditions = [read_term(text, parsed) for text in texts if text != "none" or parsed.named(text)]
    condition = reduce(partial(call, "*"), conditions) if conditions else None
    return parse(replace(parsed.table, condition=condition), parsed)


def _apply_weights(parsed: ParsedTable, specification: ModelSpecification) -> ParsedTable:
    if specification.weights and specification.errors:
        raise InputError(_("Give weights or measurement errors, but not both."))
    weighting, weight_type = parsed.table.weighting, specification.weight_type
    text = specification.weights or specification.errors
    if text == "none" and not any(column.name == text for column in parsed.fields):
        weighting = None
    elif text is not None:
        weighting = Weighting(read_term(text, parsed), WeightType.MEASUREMENT_ERROR if specification.errors else None)
    if weight_type is not None and weight_type not in _WEIGHT_TYPES:
        raise InvalidChoiceError("weight_type", weight_type, _WEIGHT_TYPES)
    if weight_type and weighting and not weighting.are_errors:
        weighting = replace(weighting, weight_type=None if weight_type == "auto" else WeightType(weight_type))
    elif weight_type not in (None, "auto"):
        raise InputError(_("A weight type needs weights. Name the column or term that holds them."))
    if weighting == parsed.table.weighting and text is None:
        return parsed
    return parse(set_weighting(parsed.table, weighting), parsed)


def _apply_group(parsed: ParsedTable, name: str | None) -> ParsedTable:
    if name is None:
        return parsed
    if name in ("auto", "none") and not parsed.named(name):
        grouping = Grouping(None) if name == "none" else None
    else:
        grouping = Grouping(parsed.reference(parsed.find(name)).key)
    return parse(replace(parsed.table, grouping=grouping), parsed)
