"""How `fit` reads its file, and the flags that would read it otherwise."""

import argparse
import shlex
from dataclasses import fields, replace

from ..data.classes import ManyClasses
from ..data.columns import ParsedTable, parse
from ..data.edits import set_kinds, transpose, with_totals_as_data
from ..data.io.options import ReadOptions
from ..data.orientation import has_periods_across
from ..data.table import ValueFormat
from ..data.terms.dose_scale import DOSE_SCALES
from ..data.terms.writing import write_term
from ..errors import InputError
from ..examples import load_example
from ..experiment import Experiment
from ..export.experiment_file import is_experiment, open_file
from ..i18n import _, listing, sentences
from ..text.dose_scale import describe_dose_scale
from ..text.offers import offer
from ..text.outcome import Outcome


def opened(flags: argparse.Namespace) -> Experiment:
    """The file, or without one the example."""
    options = ReadOptions(
        flags.encoding, flags.separator, flags.header_row, flags.sheet, _value_format(ValueFormat(), flags), flags.range
    )
    options = replace(options, use_current_rules=flags.read_again)
    experiment = open_file(flags.file, options) if flags.file else load_example()
    table, value_format = experiment.table, _value_format(experiment.table.value_format, flags)
    if value_format != table.value_format:
        table = replace(table, value_format=value_format)
    return replace(experiment, table=with_totals_as_data(table) if flags.keep_totals else table)


def _value_format(base: ValueFormat, flags: argparse.Namespace) -> ValueFormat:
    given = {field.name: value for field in fields(ValueFormat) if (value := vars(flags).get(field.name))}
    given["gaps"] = tuple(dict.fromkeys([*base.gaps, *flags.gaps]))
    return replace(base, **given)


def parsed_as_asked(experiment: Experiment, flags: argparse.Namespace) -> ParsedTable:
    """The table's columns, after --transpose and --type."""
    table = transpose(experiment.table) if flags.transpose else experiment.table
    parsed = parse(table, experiment.prepared.parsed if experiment.prepared else None)
    kinds = {parsed.find(name).index: kind for name, kind in flags.types}
    return parse(set_kinds(parsed.table, kinds)) if kinds else parsed


def ways_out(parsed: ParsedTable, refusal: InputError) -> list[str]:
    """What else the file could be read as."""
    ways, dialect = _other_target(parsed), parsed.table.dialect
    if isinstance(refusal, ManyClasses):
        ways.append(_("Name it with --positive."))
    if has_periods_across(parsed):
        ways.append(_("To make its rows the columns, add --transpose."))
    if dialect.other_blocks:
        message = _("{range} was read. To take another block ({blocks}), add --range.")
        ways.append(message.format(range=dialect.cell_range, blocks=listing(dialect.other_blocks)))
    return ways


def _other_target(parsed: ParsedTable) -> list[str]:
    offered = offer(parsed)
    if offered is None or offered.key != "yes_or_no":
        return []
    return [sentences([offered.text, _("To predict it, name it with --target.")])]


def hints(outcome: Outcome, flags: argparse.Namespace) -> list[str]:
    """The flags that would read the file otherwise."""
    found = _other_target(outcome.parsed)
    keys = {finding.key for finding in outcome.advice}
    if not outcome.snapshot.problem.optimum.exists:
        found.append(_("To choose a ridge penalty, add --ridge auto."))
    if growth := outcome.diagnostics.growth:
        weights = shlex.quote(write_term(growth.weights, outcome.parsed)).replace("'", '"')
        found.append(_("To weight the rows so, add --weights {term}.").format(term=weights))
    problem = outcome.snapshot.problem
    if (problem.groups or problem.duplicates) and outcome.parsed.table.grouping is None:
        found.append(_("To take the rows as independent, add --group none."))
    weighting = outcome.parsed.table.weighting
    if weighting and weighting.weight_type is None:
        found.append(_("To state what the weights are, add --weight-type frequency, sampling or precision."))
    if describe_dose_scale(outcome.snapshot.problem) and outcome.snapshot.problem.settings.dose_scale is None:
        found.append(
            _("To read the doses on another scale, add --dose-scale {names}.").format(names="|".join(DOSE_SCALES))
        )
    if "counts" in keys:
        found.append(_("To fit it as a count, add --loss poisson."))
    if not flags.transpose and not flags.target and has_periods_across(outcome.parsed):
        found.append(
            sentences([_("The years or dates run across."), _("To make its rows the columns, add --transpose.")])
        )
    for guess in outcome.guesses:
        if guess.flag and not (guess.flag.startswith("--range") and (flags.transpose or is_experiment(flags.file))):
            found.append(_("{undoing}: add {flag}.").format(undoing=guess.undoing, flag=guess.flag))
    return found
