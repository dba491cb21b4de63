"""Convert settings, runs and training decisions to and from the schema of an experiment file.

Fields are passed by keyword, so one that exists on only one side raises a TypeError and is never silently lost.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from msgspec.structs import asdict

from ..data.split import Split
from ..data.table import Table, WeightType
from ..experiment import Experiment
from ..pipeline import Decisions
from ..results.comparison import Record
from ..results.estimates import Estimates
from ..training.losses import LOSSES
from ..training.plan import Tuning
from ..training.settings import Settings
from . import experiment_schema as schema

_ARRAY_FIELDS = ("epochs", "losses", "coefficients")


def encode_settings(settings: Settings) -> schema.Settings:
    return schema.Settings(**vars(settings))


def decode_settings(stored: schema.Settings) -> Settings:
    return Settings(**asdict(stored))


def encode_run(record: Record) -> schema.Run:
    fields: dict[str, Any] = vars(record) | {name: getattr(record, name).tolist() for name in _ARRAY_FIELDS}
    fields["settings"] = encode_settings(record.settings)
    fields["estimates"] = record.estimates and schema.Estimates(**vars(record.estimates))
    return schema.Run(**fields)


def decode_run(stored: schema.Run) -> Record:
    fields: dict[str, Any] = asdict(stored) | {name: np.array(getattr(stored, name)) for name in _ARRAY_FIELDS}
    fields["settings"] = decode_settings(stored.settings)
    fields["estimates"] = stored.estimates and _decode_estimates(stored.estimates)
    shape = (len(stored.losses), len(stored.terms) + stored.settings.intercept)
    if (
        stored.loss not in LOSSES
        or not 0 < len(stored.epochs) == len(stored.losses)
        or fields["coefficients"].shape != shape
    ):
        raise ValueError("runs")
    return Record(**fields)


def _decode_estimates(stored: schema.Estimates) -> Estimates:
    degrees_of_freedom = stored.degrees_of_freedom
    if not isinstance(degrees_of_freedom, tuple):
        degrees_of_freedom = (degrees_of_freedom,) * len(stored.names)
    if not len(stored.names) == len(stored.coefficients) == len(stored.standard_errors) == len(degrees_of_freedom):
        raise ValueError("runs")
    fields = asdict(stored)
    fields.update(
        degrees_of_freedom=degrees_of_freedom, weight_type=stored.weight_type and WeightType(stored.weight_type)
    )
    return Estimates(**fields)


def encode_decisions(experiment: Experiment) -> schema.Decisions:
    """Return the held-out rows and the tuning, as far as they still apply to the experiment's table and settings."""
    decisions, settings, table = experiment.decisions, experiment.settings, experiment.table
    stored, split = schema.Decisions(), decisions.split
    if split and split.suits(table, settings.validation, settings.seed):
        stored.held_out = np.flatnonzero(split.held_out(table)).tolist()
        stored.held_out_by = table.positions.get(split.groups, "time" if split.by_time else "row")
    if decisions.settings == settings:
        stored.tuning = schema.Tuning(**vars(decisions.tuning)) if decisions.tuning else None
        stored.fingerprint = decisions.fingerprint
    return stored


def decode_decisions(stored: schema.Decisions, table: Table, settings: Settings) -> Decisions:
    split, tuning = None, None
    if stored.held_out is not None:
        split = Split.holding_out(np.array(stored.held_out, np.intp), table, settings.validation, settings.seed)
        split = replace(split, by_time=stored.held_out_by == "time")
        if isinstance(stored.held_out_by, int):
            split = replace(split, groups=table.columns[stored.held_out_by].key, grouping=table.grouping)
    if stored.tuning:
        tuning = Tuning(**asdict(stored.tuning))
        replace(settings, **vars(replace(tuning, start=tuning.start or ())))  # It refuses a value that is out of range.
    return Decisions(split, tuning, settings, stored.fingerprint)
