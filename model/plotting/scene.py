"""What a plot draws from: one epoch, a bounded sample of the rows, and what the user has picked out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Indices, Mask, Matrix, Vector, spread_over
from ..results.classification import Ranking
from ..results.comparison import Record, Sweep
from ..results.snapshot import LARGEST, ResidualSummary, Snapshot, summarise_residuals
from ..training.problem import Problem
from .ranges import Range

ALL_ROWS = 2000
"""Up to this many, every row is drawn."""
_SAMPLE = 500


@dataclass(frozen=True, eq=False)
class Sample:
    """Every row or, of a large table, some that are spread over it, with the worst errors and the extreme targets."""

    rows: Indices
    x: Matrix
    y: Vector
    """In the target's own units."""
    held_out: Mask
    worst: Indices
    total: int
    ranking: Ranking | None
    """Of all the training rows, as the last pass over them found it."""

    @property
    def numbers(self) -> Vector:
        """The rows as the table numbers them."""
        return self.rows.astype(np.float64) + 1

    @classmethod
    def of(cls, problem: Problem, summary: ResidualSummary | None = None) -> Sample:
        dataset = problem.dataset
        total = len(dataset.training) + len(dataset.held_out)
        count = total if total <= ALL_ROWS else _SAMPLE
        training, held_out = (
            rows[spread_over(len(rows), -(-count * len(rows) // total))]
            for rows in (dataset.training, dataset.held_out)
        )
        worst, extremes = (summary.worst_rows, summary.extreme_rows) if summary else (training[:0], training[:0])
        rows = np.unique(np.concatenate([training, held_out, worst, extremes]))
        x, y = dataset.x(rows), dataset.actual[rows]
        if total <= ALL_ROWS:
            errors = problem.exact.predict_from(x) - y
            worst = rows[np.argsort(-np.abs(errors))[:5]]
        return cls(rows, x, y, np.isin(rows, held_out), worst, total, summary.ranking if summary else None)


@dataclass(frozen=True, eq=False)
class Scene:
    snapshot: Snapshot
    sample: Sample
    selected: int | None = None
    """A row of the table."""
    previous: Record | None = None
    overlays: tuple[Record, ...] = ()
    sweep: Sweep | None = None
    concealed: frozenset[str] = frozenset()
    """Answers that a lesson does not give away yet, such as the optimum."""
    ranges: tuple[Range, ...] = ()
    """How far a lesson's sliders can move each parameter. Axes that hold all of that need never move."""
    is_held: bool = False
    """Whether something is being dragged, so that the axes must stay as they are."""
    threshold: float = 0.5
    """The probability from which a row is called yes."""
    batches: int = 0
    """Those of the next epoch that a lesson has stepped through."""

    @classmethod
    def of(cls, snapshot: Snapshot) -> Scene:
        return cls(snapshot, Sample.of(snapshot.problem, summarise_residuals(snapshot)))

    @property
    def problem(self) -> Problem:
        return self.snapshot.problem

    @property
    def shows_optimum(self) -> bool:
        return "optimum" not in self.concealed and self.problem.optimum.exists

    @cached_property
    def ranking(self) -> Ranking:
        """Of the training rows of a yes or a no."""
        sample = self.sample
        if sample.ranking and len(sample.rows) < sample.total:
            return sample.ranking
        return Ranking.of(self.predicted[~sample.held_out], self.problem.dataset, sample.rows[~sample.held_out])

    @cached_property
    def error_bars(self) -> Matrix | None:
        """How far below and above each row of the sample its measurement error reaches, in the target's own units."""
        dataset = self.problem.dataset
        if not (dataset.weights and dataset.weights.are_errors):
            return None
        sigma, y = dataset.weights.values[self.sample.rows] ** -0.5, dataset.y[self.sample.rows]
        return dataset.target.link.inverse(np.array([y - sigma, y + sigma])) - self.sample.y

    @cached_property
    def fitted(self) -> Vector:
        return self.snapshot.fitted(self.sample.x)

    @cached_property
    def predicted(self) -> Vector:
        return np.clip(self.snapshot.formula.predict_from(self.sample.x), -LARGEST, LARGEST)

    @cached_property
    def errors(self) -> Vector:
        return self.predicted - self.sample.y

    @cached_property
    def chosen(self) -> tuple[Indices, Vector, Vector]:
        """The selected row, if there is one, with its actual and predicted value. It need not be in the sample."""
        y = self.problem.dataset.actual
        if self.selected is None or self.selected >= len(y):
            return self.sample.rows[:0], y[:0], y[:0]
        rows = np.array([self.selected])
        return rows, y[rows], self.snapshot.predict(rows)
