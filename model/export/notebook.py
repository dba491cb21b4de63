"""The script as a Jupyter notebook, whole or with the five steps left for a student to fill in."""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..files import removed_on_failure, write_text
from ..i18n import _
from ..progress import Progress, unwatched
from ..results.arithmetic import update_from
from ..results.snapshot import Snapshot
from ..text.steps import Step, in_tex
from ..text.worked_example import WorkedExample
from ..training.plan import Plan
from ..training.run import Run
from .code import EPOCH_STEPS, Section, sections, step_lines, title
from .script import LOAD_ROWS, training_columns, write_rows_beside

_MOST_VALUES = 5000
"""A table of up to this many stands in the notebook itself."""
_CHECKED_UPDATES = 2
"""From a start at zero, many a wrong line is right the first time."""
_ANSWERS = ("y_hat", "error", "loss", "g_w", "g_b", "w", "b")


def write_notebook(snapshot: Snapshot, path: Path, progress: Progress = unwatched, is_exercise: bool = False) -> None:
    dataset, table = snapshot.problem.dataset, None
    if len(dataset.training) * snapshot.problem.size <= _MOST_VALUES:
        rows = np.column_stack(training_columns(dataset)).tolist()
        loading = ["table = np.array([", *(f"    {row!r}," for row in rows), "])"]
    else:
        table = write_rows_beside(dataset, path, progress)
        loading = [f"path = {table.name!r}", LOAD_ROWS]
    with removed_on_failure(table):
        write_text(path, _notebook(snapshot, loading, is_exercise))


def _notebook(snapshot: Snapshot, loading: list[str], is_exercise: bool) -> str:
    plan = snapshot.run.plan
    parts = sections(snapshot, loading, _with_blanks if is_exercise else step_lines)
    if is_exercise:
        at = next(at for at, part in enumerate(parts) if "losses = []" in part.lines)
        task = _("Replace each ... with one line of numpy, and run the cell. It tells you which step is not right yet.")
        training = Section(task, ["done = {}", *parts[at].lines, "print(ALL_RIGHT if can_check() else CHANGED)"])
        parts[at : at + 1] = [
            Section(_("The checker. Run it, but leave it as it is."), _checker(snapshot.run, parts[0].lines)),
            training,
        ]
    cells = [_cell("markdown", [f"# {title(snapshot)}"])]
    for part in parts:
        formulas = [f"{at}. ${in_tex(step, plan, False)}$" for at, step in enumerate(EPOCH_STEPS, 1)]
        cells.append(_cell("markdown", [part.about, "", *formulas] if "losses = []" in part.lines else [part.about]))
        cells.append(_cell("code", part.lines) | {"execution_count": None, "outputs": []})
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
        "cells": [cell | {"id": f"cell-{at}"} for at, cell in enumerate(cells)],
    }
    return json.dumps(notebook, ensure_ascii=False, indent=1) + "\n"


def _cell(kind: str, lines: list[str]) -> dict[str, object]:
    return {"cell_type": kind, "metadata": {}, "source": "\n".join(lines).splitlines(keepends=True)}


def _with_blanks(step: Step, plan: Plan) -> list[str]:
    lines = []
    for line in step_lines(step, plan):
        name = line.partition(" = ")[0]
        lines += [f"{name} = ...", f"check({name!r}, {name})"] if name in _ANSWERS else [line]
    return lines


def _checker(run: Run, settings: list[str]) -> list[str]:
    """It knows the first few numbers that each line should give in the first updates."""
    count, expected = len(run.problem.dataset.features), defaultdict(list)
    run = Run(run.problem, replace(run.settings, epochs=_CHECKED_UPDATES), run.plan).train()
    for number in range(_CHECKED_UPDATES):
        epoch, batch = divmod(number, run.plan.updates_per_epoch)
        worked = WorkedExample(update_from(run, min(epoch, run.epochs), batch))
        values = (
            worked.predicted,
            worked.errors,
            [worked.loss],
            *np.split(worked.gradient, [count]),
            *np.split(worked.after, [count]),
        )
        for name, numbers in zip(_ANSWERS, values, strict=True):
            expected[name].append([float(f"{value:.8g}") for value in np.nan_to_num(np.asarray(numbers)[:3])])
    given = [line.partition("  #")[0].replace(" = ", "=") for line in settings if " = " in line]
    return [
        f"SETTINGS = dict({', '.join(line for line in given if not line.startswith('epochs='))})",
        f"EXPECTED = {dict(expected)!r}",
        "NOT_FILLED = " + repr(_("Fill in the line for {name}.")),
        "NOT_RIGHT = " + repr(_("{name} is not right yet: it begins {got}, and should begin {wanted}.")),
        "ALL_RIGHT = " + repr(_("All five steps are right.")),
        "CHANGED = " + repr(_("The settings have been changed, so the lines were not checked.")),
        "",
        "",
        "def can_check():",
        "    return all(np.array_equal(globals()[name], value) for name, value in SETTINGS.items())",
        "",
        "",
        "def check(name, value):",
        "    assert value is not ..., NOT_FILLED.format(name=name)",
        "    done[name] = done.get(name, 0) + 1",
        "    if done[name] <= len(EXPECTED[name]) and can_check():",
        "        got, wanted = np.ravel(value)[:3], np.array(EXPECTED[name][done[name] - 1])",
        f"        near = {1e-9 * run.problem.sizes.spread:.1g}",
        "        is_right = got.shape == wanted.shape and np.allclose(got, wanted, rtol=1e-5, atol=near)",
        "        assert is_right, NOT_RIGHT.format(name=name, got=got, wanted=wanted)",
    ]
