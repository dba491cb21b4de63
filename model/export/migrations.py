"""Bringing experiment files of earlier format versions up to date."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from ..data.columns import ParsedTable, parse
from ..data.dataset import has_a_yes_or_a_no, make_dataset
from ..data.edits import mark_rows, pin_roles, set_kinds, set_roles
from ..data.field import Field
from ..data.parse.numbers import read_numbers
from ..data.split import Split
from ..data.table import Kind, Mark, Role, Table
from ..data.terms.edits import set_target
from ..errors import InputError
from ..experiment import Experiment, PlaybackPosition
from ..i18n import _, in_every_language
from ..pipeline import Decisions, Prepared, prepare
from ..progress import Progress
from ..results.comparison import RUN_TITLE, Record
from ..training.losses import SquaredError
from ..training.plan import make_plan
from ..training.settings import Settings
from . import experiment_schema as schema
from .column_storage import restore_values
from .model_choices import SAVED_CHOICES_NOTE, keep_unlabelled_rows, restore_choices, update_fingerprint
from .release_2 import as_release_2_read_it
from .release_3 import get_release_3_choices, get_release_3_target

_NAMED_AS_DATE = re.compile(r"(.+[ _])?date|datum|.*日期", re.IGNORECASE)
_SAMPLED_ROWS = 2000
"""The first rows of a column, by which its kind in version 1 is told."""


def migrate_experiment(experiment: Experiment, stored: schema.Experiment) -> Experiment:
    """Return `experiment`, from a file of version 1 to 3, with the values that it was saved with."""
    table = experiment.table
    if stored.version < 3 or (stored.decided.held_out is not None and stored.decided.held_out_by is None):
        experiment = _hold_out_at_random(experiment)
    if stored.version < 3:
        experiment = _under_squared_error(replace(experiment, table=as_release_2_read_it(table)))
    else:
        value_format = replace(table.value_format, release=2 if stored.table.value_format.as_release_2 else 3)
        experiment = replace(experiment, table=replace(table, value_format=value_format))
    if stored.version == 1:
        experiment = _from_version_1(experiment)
    return _keep_released_values(replace(experiment, table=keep_unlabelled_rows(experiment.table)))


def restore_release_3_choices(experiment: Experiment, progress: Progress) -> Experiment:
    """Return the migrated `experiment` with the automatic choices that release 3.0.0 made for it."""
    assert experiment.prepared
    get_saved_choices = partial(get_release_3_choices, experiment.decisions)
    if target := get_release_3_target(experiment.prepared.parsed):
        experiment = replace(experiment, table=set_target(experiment.table, target), notes=(_(SAVED_CHOICES_NOTE),))
        experiment = restore_choices(experiment, get_saved_choices, progress)
        assert experiment.prepared
        return update_fingerprint(experiment, experiment.prepared, progress)
    return restore_choices(experiment, get_saved_choices, progress)


def _keep_released_values(experiment: Experiment) -> Experiment:
    """Return `experiment` under the current parsing rules, with the values that `value_format.release` gave."""
    table = experiment.table
    released = [None if field.contents.is_ambiguous else field.contents for field in parse(table).fields]
    parsed = restore_values(parse(replace(table, value_format=replace(table.value_format, release=None))), released)
    return replace(experiment, table=parsed.table, prepared=Prepared(parsed, experiment.settings))


def _hold_out_at_random(experiment: Experiment) -> Experiment:
    """For a file that does not say how its rows were dealt. That was at random, whatever their groups or times."""

    def as_it_was(settings: Settings) -> Settings:
        return replace(settings, hold_out_at_random=True) if settings.validation else settings

    settings = as_it_was(experiment.settings)
    runs = tuple(replace(run, settings=as_it_was(run.settings)) for run in experiment.runs)
    return replace(experiment, settings=settings, runs=runs, decisions=replace(experiment.decisions, settings=settings))


def _under_squared_error(experiment: Experiment) -> Experiment:
    """Before version 3 there was no other loss, even for a target of 0 and 1."""
    if not has_a_yes_or_a_no(experiment.table):
        return experiment
    settings = replace(experiment.settings, loss=SquaredError.name)
    runs = tuple(replace(run, settings=replace(run.settings, loss=SquaredError.name)) for run in experiment.runs)
    return replace(experiment, settings=settings, runs=runs, decisions=replace(experiment.decisions, settings=settings))


def _from_version_1(experiment: Experiment) -> Experiment:
    """Version 1 stored no decisions, so they are made again as release 1.0.0 made them, and written down.

    Where that release's rule is still today's, as for the automatic rate, today's code is used. Whoever changes
    such a rule moves the old one here. The tests hold the results that the release showed.
    """
    runs = tuple(map(_numbered, experiment.runs))
    experiment = replace(experiment, runs=runs, position=experiment.position and _numbered(experiment.position))
    parsed = _as_version_1_read_it(experiment.table)
    table, settings = pin_roles(parsed), experiment.settings
    parsed = parse(table, parsed)
    try:
        dataset = make_dataset(parsed)
    except InputError:
        return replace(experiment, table=table)
    split = None
    if settings.validation:
        # It shuffled only the rows that were complete.
        count = max(1, round(len(dataset.training) * settings.validation))
        held_out = np.random.default_rng(settings.seed).permutation(dataset.training)[:count]
        split = Split.holding_out(held_out, table, settings.validation, settings.seed)
    if len(dataset.with_gaps):
        # A column that was dropped from the fit still took the rows in which it had gaps.
        problem = prepare(table, settings, Decisions(split), Prepared(parsed, settings)).problem
        if problem and len(regained := np.setdiff1d(dataset.with_gaps, problem.dataset.with_gaps)):
            table = mark_rows(table, regained, Mark.LEFT_OUT)
    decisions = Decisions(split)
    if settings.optimizer is None and settings.learning_rate is None:
        decisions = _with_its_optimiser(prepare(table, settings, decisions, Prepared(parsed, settings)))
    return replace(experiment, table=table, decisions=decisions)


def _with_its_optimiser(prepared: Prepared) -> Decisions:
    """The decisions with version 1's optimiser: momentum, where plain descent would need over 100,000 epochs."""
    settings, plan = prepared.settings, prepared.plan
    if plan is None or plan.batch_size:
        return prepared.decisions
    needed = make_plan(plan.problem, replace(settings, optimizer="gd", decay=0)).needed
    is_slow = needed is None or needed > min(100_000, 20_000_000_000 // plan.problem.size**2)
    chosen = replace(settings, optimizer="momentum" if is_slow else "gd", momentum=None)
    return replace(prepared.decisions, tuning=make_plan(plan.problem, chosen).tuning)


def _as_version_1_read_it(table: Table) -> ParsedTable:
    table = replace(table, value_format=replace(table.value_format, keep_codes=True))
    parsed = parse(table)
    if any("NA" in field.contents.levels for field in parsed.fields):
        table = replace(table, value_format=replace(table.value_format, gaps=(*table.value_format.gaps, "NA")))
    kinds = {field.index: Kind.NUMBER for field in parsed.fields if _was_numbers(field, parsed)}
    parsed = parse(set_kinds(table, kinds), parsed)
    automatic = [field for field in parsed.fields if table.columns[field.index].role is None]
    roles = {field.index: Role.IGNORED for field in automatic if _was_ignored(field, table)}
    if parsed.workings:  # It took them for variables like any other.
        roles |= {field.index: Role.FEATURE for field in parsed.workings if field in automatic}
        if parsed.target and parsed.target in automatic:
            roles |= {parsed.target.index: Role.FEATURE, parsed.workings[-1].index: Role.TARGET}
    return parse(set_roles(parsed.table, roles), parsed)


def _was_numbers(field: Field, parsed: ParsedTable) -> bool:
    """Whether version 1 read the column as numbers, as it did 1Fam, and 202201 under any header but a date's."""
    if field.contents.kind not in (Kind.CATEGORY, Kind.DATE) or _NAMED_AS_DATE.fullmatch(field.name):
        return False
    numbers = read_numbers(parsed.table.columns[field.index].cells.head(_SAMPLED_ROWS), parsed.table.value_format)
    return bool(2 * np.count_nonzero(np.isfinite(numbers.values)) > np.count_nonzero(~numbers.gaps))


def _was_ignored(field: Field, table: Table) -> bool:
    """Whether version 1 ignored the column: dates, even beside one series; durations; nameless whole numbers."""
    column, contents = table.columns[field.index], field.contents
    if contents.kind is not Kind.NUMBER:
        return contents.kind is Kind.DATE
    is_nameless = table.dialect.has_header and not column.header.strip() and not np.any(contents.values % 1 > 0)
    durations = column.cells.head(_SAMPLED_ROWS).str.contains("[0-9]:[0-9]").sum()
    return is_nameless or bool(2 * durations > min(_SAMPLED_ROWS, contents.count))


def _numbered[Listed: (Record, PlaybackPosition)](run: Listed) -> Listed:
    """Turn a name such as "Run 3", which version 1 stored in the language of the moment, into a number."""
    if found := re.search(r"[0-9]{1,8}", run.name):
        number = int(found[0])
        if run.name in (usual.format(number=number) for usual in in_every_language(RUN_TITLE)):
            return replace(run, name="", number=number)
    return run
