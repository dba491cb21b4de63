"""Writing what is on screen as a step of a lesson, for the teacher to go on with in an editor."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from ..data.columns import ParsedTable
from ..data.terms.learned import variables_of
from ..data.terms.writing import write_term
from ..errors import InputError
from ..files import opening, read_optional_file, write_text
from ..i18n import _
from ..pipeline import prepare
from ..results.snapshot import Snapshot
from .checks import check_rows
from .lesson_schema import ExperimentSchema, ShowSchema, StepSchema
from .reading import read_lesson
from .settings import compute_overrides


def add_step(
    path: Path,
    parsed: ParsedTable,
    snapshot: Snapshot,
    show: Sequence[str],
    text: str,
    check_mathematics: Callable[[str], object],
) -> None:
    """At the end of the lesson, which is begun if there is none. The step is first read back and compared."""
    step, title = _step(parsed, snapshot, show, text), f"title = {_toml(path.stem)}\n"
    with TemporaryDirectory() as folder:
        write_text(trial := Path(folder, path.name), title + step)
        experiment = read_lesson(trial, check_mathematics).experiment_for(0)
    again, own = prepare(experiment.table, experiment.settings).new_run().problem.best, snapshot.problem.best
    if again.shape != own.shape or not np.allclose(again, own, atol=1e-9 * np.abs(own).max()):
        if snapshot.problem.dataset.held_out_groups or snapshot.problem.dataset.holds_out_last_periods:
            raise InputError(_("A lesson cannot hold out these same rows. Hold out rows at random, or none."))
        raise InputError(
            _("A lesson cannot hold this fit, as it has row weights or columns that are read in a special way.")
        )
    with opening(path):
        earlier = read_optional_file(path) or b""
    try:
        write_text(path, (earlier.decode("utf-8-sig").rstrip().replace("\r\n", "\n") or title.strip()) + "\n" + step)
    except UnicodeDecodeError as error:
        raise InputError(_("A lesson must be saved as UTF-8.")) from error


def _step(parsed: ParsedTable, snapshot: Snapshot, show: Sequence[str], text: str) -> str:
    """It has only the rows and the columns that are in use, since students will read the file."""
    dataset, settings = snapshot.problem.dataset, snapshot.run.settings
    check_rows(len(dataset.used_rows))
    columns = sorted({each.column for each in (*dataset.variables, *variables_of([dataset.target.own]))})
    cells = io.StringIO()
    writer = csv.writer(cells, lineterminator="\n")
    writer.writerow(parsed.table.headers[at] for at in columns)
    writer.writerows([parsed.table.cell(int(row), at) for at in columns] for row in np.sort(dataset.used_rows))
    if dataset.target.is_probability:
        settings = replace(settings, loss=snapshot.problem.loss.name)
    overrides = compute_overrides(settings)
    if settings.validation and (dataset.held_out_groups or dataset.holds_out_last_periods):
        overrides["hold_out_at_random"] = False
    assert parsed.target_term
    experiment = ExperimentSchema(
        table=cells.getvalue(),
        target=write_term(parsed.target_term, parsed),
        features=tuple(write_term(term, parsed) for term in parsed.feature_terms),
        settings=overrides,
        epoch="end" if snapshot.epoch and snapshot.epoch == snapshot.run.epochs else snapshot.epoch,
    )
    step = StepSchema(experiment=experiment, show=msgspec.convert(show, ShowSchema), text=text.strip())
    lines = ["", "[[steps]]"]
    for key, value in msgspec.to_builtins(step).items():
        if isinstance(value, dict):
            lines += (f"{key}.{subkey} = {_toml(subvalue)}" for subkey, subvalue in value.items())
        else:
            lines.append(f"{key} = {_toml(value)}")
    return "\n".join(lines) + "\n"


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(part)}" for key, part in value.items()) + " }"
    if isinstance(value, str) and ("\n" in value or "\\" in value) and "'''" not in value and not value.endswith("'"):
        return f"'''\n{value}'''"
    return json.dumps(value, ensure_ascii=False)
