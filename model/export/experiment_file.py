"""Open and save an experiment: a table with its settings, runs and automatic choices, as one JSON document."""

import codecs
import zlib
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
from msgspec.structs import asdict

from .. import limits
from ..data.columns import parse
from ..data.edits import discard_saved_choices, discard_saved_values
from ..data.io.options import ReadOptions
from ..data.table import Table
from ..errors import InputError
from ..experiment import Experiment, PlaybackPosition
from ..files import opening, replacing
from ..i18n import _
from ..pipeline import Prepared, prepare
from ..progress import Progress, unwatched
lazy from ..data.io.reading import read_table
lazy from . import column_storage, experiment_schema, migrations, model_choices, run_storage, table_storage

SUFFIX = ".gradlab"
_DECODING_FRACTION = 0.7
"""Of the time that opening takes. The rest goes on fitting."""
_CHECKSUM_ROW_COUNT = 100_000
_COEFFICIENT_TOLERANCE = 1e-6
"""Relative. Another processor or library may change the last digits of the exact solution."""


def is_experiment(path: Path) -> bool:
    return path.suffix.lower() in (SUFFIX, ".json")


def open_file(path: Path, options: ReadOptions | None = None, progress: Progress = unwatched) -> Experiment:
    """An experiment, or any other table with automatic settings."""
    if not is_experiment(path):
        return Experiment(read_table(path, options, progress))
    with opening(path):
        limits.check_bytes(path.stat().st_size)
        try:
            document = path.read_bytes().removeprefix(codecs.BOM_UTF8)
            return _decode_experiment(document, bool(options and options.use_current_rules), progress)
        except (ValueError, IndexError, RecursionError, msgspec.MsgspecError, pl.exceptions.ShapeError) as error:
            raise InputError(_("It is damaged, or is not an experiment file ({cause}).").format(cause=error)) from error


def save_experiment(experiment: Experiment, path: Path, progress: Progress = unwatched) -> None:
    table, position = experiment.table, experiment.position
    prepared = experiment.prepared or prepare(table, experiment.settings, experiment.decisions)
    stored = experiment_schema.Experiment(
        experiment_schema.FORMAT,
        experiment_schema.VERSION,
        settings=run_storage.encode_settings(experiment.settings),
        shown=experiment_schema.PlaybackPosition(**vars(position)) if position else None,
        decided=run_storage.encode_decisions(experiment),
        runs=list(map(run_storage.encode_run, experiment.runs)),
        table=table_storage.encode_table(table),
    )
    stored.resolved = experiment_schema.Resolved(
        checksum=_compute_checksum(msgspec.json.encode(stored), table),
        columns=column_storage.encode_columns(prepared.parsed),
        model=model_choices.encode_model(prepared),
    )
    with replacing(path) as file:
        file.write(msgspec.json.encode(stored).removesuffix(b"]}}"))  # It ends with the empty list of blocks.
        for index, block in enumerate(table_storage.encode_blocks(table, progress)):
            file.write((b",\n" if index else b"\n") + block)
        file.write(b"]}}\n")
        limits.check_bytes(file.tell())


def _decode_experiment(document: bytes, use_current_rules: bool, progress: Progress) -> Experiment:
    try:
        stored = msgspec.json.decode(document, type=experiment_schema.Experiment)
    except msgspec.ValidationError:
        _check_header(msgspec.json.decode(document, type=experiment_schema.Header))  # A newer version is likelier.
        raise
    _check_header(stored)
    table = table_storage.decode_table(stored.table, lambda fraction: progress(fraction * _DECODING_FRACTION))
    settings = run_storage.decode_settings(stored.settings)
    experiment = Experiment(
        table,
        settings,
        runs=tuple(map(run_storage.decode_run, stored.runs)),
        position=PlaybackPosition(**asdict(stored.shown)) if stored.shown else None,
        decisions=run_storage.decode_decisions(stored.decided, table, settings),
    )

    def report_fitting(fraction: float) -> None:
        progress(_DECODING_FRACTION + fraction * (1 - _DECODING_FRACTION))

    if stored.version < experiment_schema.VERSION:
        experiment = migrations.migrate_experiment(experiment, stored)
    if use_current_rules:
        return replace(experiment, table=discard_saved_choices(discard_saved_values(experiment.table)))
    if stored.version < experiment_schema.VERSION:
        return migrations.restore_release_3_choices(experiment, report_fitting)
    if stored.resolved is None or stored.resolved.checksum != _compute_checksum(document, table):
        return experiment
    return _restore_resolved(experiment, stored.resolved, report_fitting)


def _restore_resolved(experiment: Experiment, resolved: experiment_schema.Resolved, progress: Progress) -> Experiment:
    """Return `experiment` with its saved values and choices, and with a note if its result has changed even so."""
    parsed = parse(experiment.table)
    parsed = column_storage.restore_values(parsed, column_storage.decode_columns(resolved.columns, parsed))
    experiment = replace(experiment, table=parsed.table, prepared=Prepared(parsed, experiment.settings))
    if resolved.model is None:
        return experiment
    choices = model_choices.decode_choices(resolved.model, parsed.table)
    experiment = model_choices.restore_choices(experiment, lambda _prepared: choices, progress)
    problem, saved = experiment.prepared and experiment.prepared.problem, resolved.model.coefficients
    if not problem or saved is None:
        return experiment
    if len(saved) == problem.size and problem.optimum.is_reached(np.array(saved), _COEFFICIENT_TOLERANCE):
        return experiment
    note = _("This version finds other coefficients than the experiment was saved with. The changelog says why.")
    return replace(experiment, notes=(*experiment.notes, note))


def _compute_checksum(document: bytes, table: Table) -> int:
    """Return a checksum of the JSON `document`'s settings and table, whatever its layout. `table` has the cells."""
    inputs = msgspec.json.decode(document, type=experiment_schema.Inputs)
    description = {key: msgspec.json.decode(value) for key, value in inputs.table.items() if key != "blocks"}
    checksum = zlib.crc32(msgspec.json.encode([msgspec.json.decode(inputs.settings), description], order="sorted"))
    for column in table.columns:
        for start in range(0, table.height, _CHECKSUM_ROW_COUNT):
            cells = column.cells.slice(start, _CHECKSUM_ROW_COUNT).fill_null("")
            checksum = zlib.crc32(cells.str.join("\n").item().encode(), checksum)
    return checksum


def _check_header(header: experiment_schema.Header) -> None:
    if header.format != experiment_schema.FORMAT or header.version < 1:
        raise ValueError(f"format: {header.format[:40]}, version: {header.version}")
    if header.version > experiment_schema.VERSION:
        message = _("A newer Gradient Lab saved it (format version {version}). Update the program to open it.")
        raise InputError(message.format(version=header.version))
