"""Keep the choices about the model that an experiment was saved with, after the rules for making them have changed.

A saved choice that the current rules would make anyway stays automatic. Any other becomes the user's own.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

from ..data.classes import chosen_yes, yes_term
from ..data.columns import ParsedTable, parse
from ..data.edits import set_kinds
from ..data.series import find_year_columns
from ..data.table import Grouping, Kind, Table, WeightType
from ..data.terms.dose_scale import DOSE_SCALES
from ..data.terms.edits import set_target
from ..data.weights import WEIGHT_TYPE_LABELS
from ..data.year_parts import infer_year_start
from ..experiment import Experiment
from ..i18n import N_, _, listing, shortened
from ..pipeline import Prepared, prepare
from ..progress import Progress
from ..training.losses import LOSSES
from ..training.settings import LABELS, STANDARD_ERRORS, Settings
from . import experiment_schema as schema

SAVED_CHOICES_NOTE = N_("The experiment keeps the choices that it was saved with.")


@dataclass(frozen=True)
class ModelChoices:
    """What each choice came to, whether the user or the program made it."""

    positive_class: str | None
    loss: str
    weight_type: WeightType | None
    group_key: object | None
    standard_errors: str
    dose_scale: str | None
    year_start: int | None
    omitted_features: frozenset[str]
    """The stored keys of the features that were dropped as collinear."""
    has_duplicates: bool

    @classmethod
    def from_prepared(cls, prepared: Prepared) -> ModelChoices:
        problem, parsed = prepared.problem, prepared.parsed
        assert problem
        return cls(
            positive_class=chosen_yes(parsed) if problem.dataset.is_yes_or_no else None,
            loss=problem.loss.name,
            weight_type=problem.dataset.weights.weight_type if problem.dataset.weights else None,
            group_key=parsed.reference(problem.groups.column.field).key if problem.groups else None,
            standard_errors=problem.standard_errors,
            dose_scale=problem.dataset.curve.dose_scale.name if problem.dataset.curve else None,
            year_start=_get_year_start(parsed),
            has_duplicates=problem.dataset.duplicates is not None,
            omitted_features=frozenset(entry.feature.stored_key for entry in problem.dropped_features if entry.follows),
        )


def _get_year_start(parsed: ParsedTable) -> int | None:
    columns = find_year_columns(parsed, list(parsed.used.values()))
    return (parsed.table.value_format.year_start or infer_year_start(columns)) if columns else None


def encode_model(prepared: Prepared) -> schema.Model | None:
    if prepared.problem is None:
        return None
    choices, optimum = ModelChoices.from_prepared(prepared), prepared.problem.optimum
    return schema.Model(
        loss=choices.loss,
        positive_class=choices.positive_class,
        weight_type=choices.weight_type.value if choices.weight_type else None,
        groups=prepared.table.positions.get(choices.group_key),
        standard_errors=choices.standard_errors,
        dose_scale=choices.dose_scale,
        year_start=choices.year_start,
        has_duplicates=choices.has_duplicates,
        omitted_features=sorted(choices.omitted_features),
        coefficients=tuple(optimum.coefficients.tolist()) if optimum.exists else None,
    )


def decode_choices(stored: schema.Model, table: Table) -> ModelChoices:
    return ModelChoices(
        positive_class=stored.positive_class,
        loss=stored.loss,
        weight_type=WeightType(stored.weight_type) if stored.weight_type else None,
        group_key=None if stored.groups is None else table.columns[stored.groups].key,
        standard_errors=stored.standard_errors,
        dose_scale=stored.dose_scale,
        year_start=stored.year_start,
        has_duplicates=stored.has_duplicates,
        omitted_features=frozenset(stored.omitted_features),
    )


def _set_positive_class(prepared: Prepared, value: str | None) -> tuple[Table, Settings]:
    parsed = prepared.parsed
    assert parsed.target
    if value is None:  # Two numbers that the user calls numbers are a quantity.
        return set_kinds(prepared.table, {parsed.target.index: Kind.NUMBER}), prepared.settings
    return set_target(prepared.table, yes_term(parsed, parsed.target, value)), prepared.settings


def _set_loss(prepared: Prepared, loss: str) -> tuple[Table, Settings]:
    return prepared.table, replace(prepared.settings, loss=loss)


def _set_dose_scale(prepared: Prepared, scale: str | None) -> tuple[Table, Settings]:
    return prepared.table, replace(prepared.settings, dose_scale=scale)


def _set_year_start(prepared: Prepared, start: int | None) -> tuple[Table, Settings]:
    table = prepared.table
    return replace(table, value_format=replace(table.value_format, year_start=start)), prepared.settings


def _set_weight_type(prepared: Prepared, weight_type: WeightType | None) -> tuple[Table, Settings]:
    table = prepared.table
    weighting = table.weighting and replace(table.weighting, weight_type=weight_type)
    return replace(table, weighting=weighting), prepared.settings


def _set_omitted_features(prepared: Prepared, keys: frozenset[str]) -> tuple[Table, Settings]:
    table = prepared.table
    return replace(table, saved_choices=replace(table.saved_choices, omitted_features=keys)), prepared.settings


def _set_duplicates(prepared: Prepared, has_duplicates: bool) -> tuple[Table, Settings]:
    choices = replace(prepared.table.saved_choices, duplicates_are_independent=not has_duplicates)
    return replace(prepared.table, saved_choices=choices), prepared.settings


def _set_groups(prepared: Prepared, key: object | None) -> tuple[Table, Settings]:
    table = replace(prepared.table, grouping=Grouping(key))
    return keep_unlabelled_rows(table, prepared.parsed), prepared.settings


def keep_unlabelled_rows(table: Table, earlier: ParsedTable | None = None) -> Table:
    """Return `table` with each blank label in its named group column as a group, so that no row is excluded."""
    if table.grouping is None or table.grouping.key is None:
        return table
    parsed = parse(table, earlier)
    if not parsed.field_of(table.grouping.key).contents.gaps[parsed.rows_in_play()].any():
        return table
    return replace(table, saved_choices=replace(table.saved_choices, blank_labels_are_groups=True))


def _set_standard_errors(prepared: Prepared, kind: str) -> tuple[Table, Settings]:
    return prepared.table, replace(prepared.settings, standard_errors=kind)


def _format_value(value: object, _parsed: ParsedTable) -> str:
    return _("none") if value is None else shortened(str(value))


def _format_group(key: object | None, parsed: ParsedTable) -> str:
    return _("none") if key is None else shortened(parsed.field_of(key).name)


def _format_with(labels: Mapping[Any, str]) -> Callable[[Any, ParsedTable], str]:
    """Return a formatter that translates the value's entry in `labels`."""
    return lambda value, parsed: _(labels[value]) if value in labels else _format_value(value, parsed)


@dataclass(frozen=True)
class _Choice:
    label: str
    get_value: Callable[[ModelChoices], object]
    set_value: Callable[[Prepared, Any], tuple[Table, Settings]]
    format_value: Callable[[Any, ParsedTable], str] = _format_value

    def describe(self, saved: object, current: object, parsed: ParsedTable) -> str:
        saved_text, current_text = (self.format_value(value, parsed) for value in (saved, current))
        message = _("{choice}: {saved}, where this version would choose {current}.")
        return message.format(choice=_(self.label), saved=saved_text, current=current_text)


_LOSS_LABELS = {name: loss.title for name, loss in LOSSES.items()}
_DOSE_SCALE_LABELS = {name: scale.title for name, scale in DOSE_SCALES.items()}
_CHOICES = (
    _Choice(N_("Counts as yes"), attrgetter("positive_class"), _set_positive_class),
    _Choice(LABELS["loss"], attrgetter("loss"), _set_loss, _format_with(_LOSS_LABELS)),
    _Choice(LABELS["dose_scale"], attrgetter("dose_scale"), _set_dose_scale, _format_with(_DOSE_SCALE_LABELS)),
    _Choice(N_("Fiscal years start in period"), attrgetter("year_start"), _set_year_start),
    _Choice(N_("Weight type"), attrgetter("weight_type"), _set_weight_type, _format_with(WEIGHT_TYPE_LABELS)),
    _Choice(
        N_("Omitted terms"),
        attrgetter("omitted_features"),
        _set_omitted_features,
        lambda keys, _parsed: listing(sorted(keys)) or _("none"),
    ),
    _Choice(
        N_("Duplicate rows"),
        attrgetter("has_duplicates"),
        _set_duplicates,
        _format_with({False: N_("independent"), True: N_("clustered")}),
    ),
    _Choice(N_("Groups"), attrgetter("group_key"), _set_groups, _format_group),
    _Choice(
        LABELS["standard_errors"], attrgetter("standard_errors"), _set_standard_errors, _format_with(STANDARD_ERRORS)
    ),
)
"""In order: an automatic choice may depend on those above it."""


def restore_choices(
    experiment: Experiment, get_saved_choices: Callable[[Prepared], ModelChoices], progress: Progress
) -> Experiment:
    """Return the newly opened `experiment`, prepared, with a note of each saved choice that had to be restored."""
    prepared = prepare(experiment.table, experiment.settings, experiment.decisions, experiment.prepared, progress)
    notes, saved = [], None
    for choice in _CHOICES if prepared.problem else ():
        saved = saved or get_saved_choices(prepared)
        saved_value, current_value = choice.get_value(saved), choice.get_value(ModelChoices.from_prepared(prepared))
        if saved_value == current_value:
            continue
        changed = _apply_choice(experiment, *choice.set_value(prepared, saved_value))
        attempt = prepare(changed.table, changed.settings, changed.decisions, prepared, progress)
        if attempt.problem:  # A saved choice that is now refused must not cost the user the result.
            notes.append(choice.describe(saved_value, current_value, prepared.parsed))
            experiment, prepared, saved = changed, attempt, None
    if not notes:
        return replace(experiment, prepared=prepared)
    experiment = replace(experiment, notes=(_(SAVED_CHOICES_NOTE), *notes))
    return update_fingerprint(experiment, prepared, progress)


def _apply_choice(experiment: Experiment, table: Table, settings: Settings) -> Experiment:
    """Return `experiment` with this table and these settings, and with its held-out rows and tuning still in force."""
    split = experiment.decisions.split
    if split and table.grouping != experiment.table.grouping:
        split = replace(split, grouping=table.grouping)
    decisions = replace(experiment.decisions, split=split, settings=settings)
    return replace(experiment, table=table, settings=settings, decisions=decisions)


def update_fingerprint(experiment: Experiment, prepared: Prepared, progress: Progress) -> Experiment:
    """Return `experiment` with the fingerprint of `prepared`: stating a choice can change that, but not the numbers."""
    old, new = experiment.decisions.fingerprint, prepared.fingerprint
    if not old or not new or old == new:
        return replace(experiment, prepared=prepared)
    runs = tuple(replace(run, fingerprint=new) if run.fingerprint == old else run for run in experiment.runs)
    decisions = replace(experiment.decisions, fingerprint=new)
    prepared = prepare(experiment.table, experiment.settings, decisions, prepared, progress)
    return replace(experiment, runs=runs, decisions=decisions, prepared=prepared)
