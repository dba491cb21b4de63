"""Stepwise selection under a loss other than squared error.

Near any fit, such a loss is a weighted least-squares problem. So each round takes the weights from the formula so far,
lets the least-squares search propose a few more terms, and then judges them by the true loss.
"""

from collections.abc import Sequence

import numpy as np
lazy from scipy.special import entr

from ..arrays import Matrix, Vector
from ..progress import Progress
from ..training.blockwise import Blockwise
from ..training.influence import squared_distances
from ..training.losses import Binomial, Loss
from ..training.optimum import Minimum, minimum
from .candidates import Candidate, Factor
from .pool import Pool
from .stepwise import MOST_TERMS, WORTH_A_ROUND, Path, Stepwise, best_size

_ROUNDS = 8
_NEW_TERMS = 6
"""In one round. After so many, the weights are out of date."""
_RIDGE = 0.01
"""Divided by the number of rows. It keeps weights finite where terms separate the classes, and moves no others."""
_LEAST_WEIGHT = 1e-3
"""Of the mean. A row that is predicted with near certainty, and wrongly, would otherwise outweigh all others."""
_MOST_LEVERAGE = 0.999


def as_least_squares(loss: Loss, totals: Vector, y: Vector) -> tuple[Vector, Vector]:
    """The targets and the row weights of the least-squares problem that matches the loss near these totals."""
    curvatures = loss.newton_weight(totals, y)
    curvatures = np.maximum(curvatures, _LEAST_WEIGHT * curvatures.mean())
    return totals - loss.derivative(totals, y) / curvatures, curvatures


class Reweighted:
    def __init__(self, pool: Pool, y: Vector, loss: Loss, kept: Sequence[Factor], progress: Progress) -> None:
        """`y` is for all the factors' rows."""
        self._pool, self._y, self._loss = pool, y[pool.rows], loss
        self._kept, self._progress = kept, progress
        self._spread = float(self._y.std()) if loss.link.is_identity else 1.0

    def search(self) -> Path:
        """The best path that is found. It has a term even if none pays, since a formula needs one."""
        best = self.path([(factor,) for factor in self._kept])
        for _round in range(_ROUNDS):
            path = self.path(self._proposed(best))
            if best.terms and path.score > best.score - WORTH_A_ROUND:
                break
            best = path
        return best if best.terms else self.path([(self._pool.factors[0],)])

    def path(self, terms: list[Candidate]) -> Path:
        """Fits the first 0, 1, 2 … of these terms, and finds how many pay best."""
        pool, terms = self._pool, terms[:MOST_TERMS]
        count = len(pool.rows)
        features = [
            np.ones((1, pool.factors[0].values.shape[1])),
            *(pool.features(term) * count**0.5 for term in terms),
        ]
        x, widths = np.concatenate(features), np.cumsum([len(each) for each in features])
        own, start = x.take(pool.rows, axis=1), np.zeros(0)
        fits: list[Minimum] = []
        for width in widths:
            self._progress(0)
            fits.append(self._fit(own[:width], np.pad(start, (0, width - len(start)))))
            start = fits[-1].parameters
        totals = np.array([fit.parameters @ x[: len(fit.parameters)] for fit in fits])
        left_out = np.array(list(map(_left_out, fits)))
        penalties = pool.penalties_along(terms)
        scores = self._misfits(left_out, fits[-1].objective.loss) + penalties
        size = best_size(terms, scores, len(self._kept))
        return Path(terms, penalties, widths, totals, left_out, size, float(scores[size]))

    def ordered(self, terms: list[Candidate]) -> list[Candidate]:
        """From the most to the least needed."""
        return self._stepwise(self.path(terms).predicted[-1]).extended(terms, most_new=0).terms

    def _proposed(self, path: Path) -> list[Candidate]:
        """The path's chosen terms and a few more, from the most to the least needed."""
        return self._stepwise(path.predicted[path.size]).extended(path.chosen, _NEW_TERMS).terms

    def _stepwise(self, totals: Vector) -> Stepwise:
        """The least-squares search that matches the loss near these totals."""
        pool = self._pool
        loss = self._loss.rescaled(totals[pool.rows], self._y)
        working_y = totals.copy()
        working_y[pool.rows], curvatures = as_least_squares(loss, totals[pool.rows], self._y)
        return Stepwise(pool.reweighted(curvatures), working_y, self._kept, self._progress)

    def _fit(self, x: Matrix, start: Vector) -> Minimum:
        ridge = np.full(len(x), _RIDGE / len(self._y))
        if self._loss.link.is_identity:  # Under a link the intercept needs it too, in a fold with no yes or no count.
            ridge[0] = 0
        objective = Blockwise(self._loss, x.T, self._y, ridge, None, self._pool.row_weights)
        return minimum(objective, self._spread, start=start)

    def _misfits(self, left_out: Matrix, loss: Loss) -> Vector:
        """On the scale of the penalties: the deviance or, where its unit is unknown, n·log of the mean loss."""
        with np.errstate(all="ignore"):
            means = np.average(np.nan_to_num(loss.value(left_out, self._y)), axis=1, weights=self._pool.row_weights)
            if isinstance(loss, Binomial):  # Proportions may be overdispersed, so their deviance has no known unit.
                entropies = entr(self._y) + entr(1 - self._y)
                means = np.maximum(means - np.average(entropies, weights=self._pool.row_weights), 0)
            elif loss.link.gives_probability:
                return np.asarray(2 * len(self._y) * self._pool.weight * means)
            return np.asarray(len(self._y) * self._pool.weight * np.log(means + 1e-11 * means[0]))


def _left_out(fit: Minimum) -> Vector:
    """Each row's total had the fit been made without it, by one Newton step."""
    rows = fit.objective
    totals = rows.x @ fit.parameters
    distances = squared_distances(np.linalg.inv(fit.root), rows.x) / len(totals)
    if rows.row_weights is not None:
        distances *= rows.row_weights
    leverage = np.minimum(rows.loss.newton_weight(totals, rows.y) * distances, _MOST_LEVERAGE)
    return np.asarray(totals + rows.loss.derivative(totals, rows.y) * distances / (1 - leverage))
