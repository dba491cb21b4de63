"""What a goal can test. Each is true of the screen as it is now."""

import math

import numpy as np

from ..results.classification import Ranking
from ..results.comparison import status_word
from ..results.snapshot import Snapshot, best_epoch
from ..text.steps import Step
from .lesson import Fact, WorkedStepName

WORKED_STEPS: dict[WorkedStepName, Step] = {
    "standardise": Step.STANDARDISE,
    "predict": Step.PREDICT,
    "error": Step.ERROR,
    "loss": Step.LOSS,
    "gradient": Step.GRADIENT,
    "update": Step.UPDATE,
    "units": Step.UNITS,
}
"""The steps of the worked example, by their names in a lesson file."""


def facts_of(snapshot: Snapshot, selected: int | None, worked_step: Step, threshold: float) -> dict[Fact, float | str]:
    run, means, formula = snapshot.run, snapshot.problem.moments.means, snapshot.formula
    best, held_out = best_epoch(run), snapshot.validation_score
    precision, recall = precision_and_recall(snapshot, threshold)
    return {
        "epoch": snapshot.epoch,
        "status": status_word(snapshot.status),
        "loss": snapshot.loss,
        "mse": snapshot.score,
        "validation_mse": math.nan if held_out is None else held_out,
        "mean_error": float(means[:-1] @ formula.slopes + formula.intercept - means[-1]),
        "w": float(formula.slopes[0]),
        "b": formula.intercept,
        "learning_rate": run.plan.rate,
        "degree": run.settings.degree,
        "row": 0 if selected is None else selected + 1,
        "worked_step": next(name for name, step in WORKED_STEPS.items() if step is worked_step),
        "epochs_from_best": math.inf if best is None or not run.epochs else abs(snapshot.epoch - best),
        "improved": float(snapshot.problem.dataset.optimism is not None),
        "ridge": run.settings.ridge,
        "lasso": run.settings.lasso,
        "zeros": int(np.count_nonzero(formula.slopes == 0)),
        "threshold": threshold,
        "precision": precision,
        "recall": recall,
    }


def precision_and_recall(snapshot: Snapshot, threshold: float) -> tuple[float, float]:
    """On the training rows of a yes or a no, and else NaN. So is precision if no row is called yes."""
    dataset = snapshot.problem.dataset
    if not dataset.target.is_probability:
        return math.nan, math.nan
    counts = Ranking.of(snapshot.predict(dataset.training), dataset, dataset.training).confusion(threshold)
    found, called, yeses = float(counts[1, 1]), float(counts[:, 1].sum()), float(counts[1].sum())
    return found / called if called else math.nan, found / yeses if yeses else math.nan
