"""The fit on screen, made again in other ways, for a lesson to show beside it."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..arrays import Matrix
from ..data.table import Table
from ..errors import InputError
from ..pipeline import prepare
from ..results.snapshot import Snapshot
from ..training.fitted_model import FittedModel
from ..training.problem import Problem
from ..training.run import Run
from ..training.settings import Settings

DEGREES = range(1, 7)
ROWS_IN_A_SAMPLE = 12
_MOST_SAMPLES, _MOST_EPOCHS = 20, 500
_RIVALS = ("gd", "momentum", "adam")


def errors_by_degree(table: Table, settings: Settings) -> Matrix:
    """For each of DEGREES, the exact fit's score on the training rows and on the held-out ones. NaN with no fit."""
    errors = np.full((len(DEGREES), 2), np.nan)
    for at, degree in enumerate(DEGREES):
        prepared = prepare(table, replace(settings.automatic(), degree=degree))
        if prepared.problem and prepared.problem.optimum.exists:
            exact = Snapshot(prepared.new_run(), 0, exact=True)
            errors[at] = exact.score, exact.validation_score or np.nan
    return errors


def fits_to_samples(problem: Problem, settings: Settings) -> list[FittedModel]:
    """Each is of its own few rows, taken in the table's order."""
    rows = problem.dataset.training
    count = min(_MOST_SAMPLES, len(rows) // ROWS_IN_A_SAMPLE)
    samples = rows[: count * ROWS_IN_A_SAMPLE].reshape(count, ROWS_IN_A_SAMPLE)
    fits = []
    for sample in samples:
        with suppress(InputError):  # Its feature may be the same in every row.
            fits.append(Problem.from_dataset(replace(problem.dataset, training=sample), settings).exact)
    return fits


def rivals_of(run: Run) -> list[Run]:
    """The run itself, and the other optimisers from the same start, each at its automatic rate."""
    settings = replace(
        run.settings.automatic(),
        standardise=run.settings.standardise,
        start=tuple(run.plan.start.tolist()),
        epochs=min(run.settings.epochs or _MOST_EPOCHS, _MOST_EPOCHS),
    )
    others = () if settings.lasso else (name for name in _RIVALS if name != run.plan.tuning.optimizer)
    return [run, *(Run(run.problem, replace(settings, optimizer=name)).train() for name in others)]
