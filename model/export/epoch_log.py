"""Every epoch of a run as a CSV file."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import polars as pl

from ..arrays import Matrix
from ..data.io.writing import pieces
from ..data.table import Table
from ..files import replacing
from ..i18n import _
from ..progress import Progress, unwatched
from ..results.comparison import score_title
from ..training.run import Run
from ..training.trainer import descend


def write_history(run: Run, path: Path, progress: Progress = unwatched) -> None:
    problem, losses, done = run.problem, run.history.losses, 0
    headers = [_("Epoch"), _("Loss J")]
    if problem.validation:
        headers.append(_("Validation loss"))
    headers += [problem.dataset.target.link.of_scale(score_title(problem.loss)), *problem.parameter_names]
    with replacing(path) as file:
        file.writelines(pieces(Table.of(headers, [])))
        for parameters in _parameters(run, len(losses)):
            progress(done / len(losses))
            values = [
                losses[done : done + len(parameters)],
                problem.loss.divisor
                * np.maximum(0, losses[done : done + len(parameters), 0] - problem.objective.penalty(parameters)),
                problem.scaling.to_original(parameters),
            ]
            rows = pl.DataFrame(np.column_stack(values), orient="row").with_row_index(offset=done)
            file.write(rows.write_csv(include_header=False, line_terminator="\r\n").encode())
            done += len(parameters)


def _parameters(run: Run, count: int) -> Iterator[Matrix]:
    history, size = run.history, max(1, 100_000 // run.problem.size)
    replayed = chain([run.state(0)], descend(run.plan, run.state(0), 0))
    for start in range(0, count, size):
        if history.stride == 1:
            yield history.states[start : min(count, start + size), 0]
        else:
            yield np.array([state[0] for state in islice(replayed, min(size, count - start))])
