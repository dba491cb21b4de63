"""Where the errors of all rows stand against a normal distribution."""

from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from ..arrays import Indices, Vector, spread_over
from ..progress import Progress, unwatched
from ..training.problem import Problem
from .snapshot import Snapshot

_TAIL = 500
_MIDDLE = 1000


@dataclass(frozen=True, eq=False)
class Quantiles:
    """Ascending. Of a large table, every row of the two tails and some between, each at its rank among all."""

    rows: Indices
    errors: Vector
    normal: Vector
    mean: float
    deviation: float
    problem: Problem | None = None

    @classmethod
    def of(cls, snapshot: Snapshot, progress: Progress = unwatched) -> Quantiles:
        dataset = snapshot.problem.dataset
        rows, parts = np.sort(np.append(dataset.training, dataset.held_out)), []
        for block in dataset.blocks(rows):
            progress(0)
            parts.append(snapshot.fitted(dataset.x(block)) - dataset.y[block])
        return replace(cls.ranking(rows, np.concatenate(parts)), problem=snapshot.problem)

    @classmethod
    def ranking(cls, rows: Indices, errors: Vector) -> Quantiles:
        ranks, normal = _ranks_and_quantiles(len(rows))
        kept = np.argsort(errors)[ranks]
        return cls(rows[kept], errors[kept], normal, float(errors.mean()), float(errors.std()))


@lru_cache(maxsize=4)
def _ranks_and_quantiles(count: int) -> tuple[Indices, Vector]:
    ranks = np.arange(count)
    if count > 2 * _TAIL + _MIDDLE:
        tail = np.union1d(ranks[:_TAIL], np.geomspace(_TAIL, count / 2, _MIDDLE // 4).astype(np.intp))
        ranks = np.unique(np.concatenate([tail, count - 1 - tail, spread_over(count, _MIDDLE // 2)]))
    return ranks, np.array([NormalDist().inv_cdf((rank + 0.5) / count) for rank in ranks.tolist()])
