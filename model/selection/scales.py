"""Stepwise selection on each scale, such as on y and on log y, with the results compared in the target's units."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Indices, Matrix, Vector
from ..data.terms.links import IDENTITY, Link, Logarithm
from ..progress import Progress, unwatched
from ..training.groups import Groups
from ..training.losses import Loss, SquaredError
from ..training.metrics import Predictions
from .candidates import Factor, simplest_factors
from .cross_validation import clipped
from .folds import Folds
from .pool import ROWS_THAT_COUNT, Pool
from .reweighted import Reweighted
from .stepwise import MOST_TERMS, Path, Stepwise

LOGARITHM = Logarithm()
NEGLIGIBLE = 1e-6
"""An error below this share of the target's spread counts as that much, so that perfect fits tie."""
_PENALTIES = {IDENTITY: 0, LOGARITHM: 4}
"""A logarithm is harder to read, so it loses a near tie."""
_ROWS_A_PARAMETER = 10
"""With fewer, or fewer of the rarer answer, leaving out one row flatters a fit (Peduzzi and others, 1996)."""
_LARGEST_EXPONENT = 50
"""It keeps the product of two exponentials and the target from overflowing."""


@dataclass(frozen=True, eq=False)
class Finding:
    """A path of terms on one scale. The matrices are the path's, as predictions in the target's own units."""

    path: Path
    link: Link
    predicted: Matrix
    left_out: Matrix
    score: float
    """Lower is better. Unlike the path's own, it can be compared between scales."""


@dataclass(frozen=True, eq=False)
class Search:
    """A search that can be run on any of a sample's rows, and predicts all of them."""

    factors: list[Factor]
    y: Vector
    weights: Vector | None
    loss: Loss
    kept: list[Factor]
    links: list[Link]
    """The scales on which the target may be fitted."""
    groups: Groups | None = None
    """With them, terms must pay on groups that they have not seen."""
    weighting_effect: float = 1.0
    """The design effect of sampling weights."""

    def run(self, rows: Indices, progress: Progress) -> list[Finding]:
        """One for each scale, the best first."""
        pool = self._pool(rows)
        findings = [self._judged(self._selection(pool, link, progress).search(), link, pool) for link in self.links]
        if self.groups:
            findings = [self.on_unseen_groups(finding, rows, self.groups) for finding in findings]
        return sorted(findings, key=lambda finding: finding.score)

    def refit(self, finding: Finding, rows: Indices) -> Finding:
        """The same terms, with their coefficients fitted to these rows."""
        pool = self._pool(rows)
        return self._judged(self._selection(pool, finding.link, unwatched).path(finding.path.terms), finding.link, pool)

    def on_unseen_groups(self, finding: Finding, rows: Indices, groups: Groups) -> Finding:
        """With whole groups left out and not single rows, and with the number of terms that then pays best."""
        if len(np.unique(groups.codes[rows])) < 2:
            return finding
        left_out, pool = np.empty_like(finding.left_out), self._pool(rows)
        for training, test in Folds.by_group(groups.codes[rows]):
            left_out[:, test] = self.refit(finding, rows[training]).predicted[:, rows[test]]
        scores = np.array([self._misfit(each, pool) for each in left_out]) + finding.path.penalties
        size = len(self.kept) + int(scores[len(self.kept) :].argmin())
        path = replace(finding.path, size=size)
        return replace(finding, path=path, left_out=left_out, score=float(scores[size]) + _PENALTIES[finding.link])

    def with_every_column(self) -> Finding | None:
        """Each column as it is, where a search under this loss may do worse than that and the formula can be read."""
        pool = self._pool(np.arange(len(self.y)))
        selection = self._selection(pool, self.links[0], unwatched)
        simplest = simplest_factors(self.factors)
        if not isinstance(selection, Reweighted) or not 1 < len(simplest) <= MOST_TERMS:
            return None
        path = selection.path(selection.ordered([(factor,) for factor in simplest.values()]))
        telling = min(self.y.sum(), len(self.y) - self.y.sum()) if self.loss.link.gives_probability else len(self.y)
        if telling < _ROWS_A_PARAMETER * path.widths[-1]:
            return None
        found = self._judged(path, self.links[0], pool)
        found = self.on_unseen_groups(found, pool.rows, self.groups) if self.groups else found
        return replace(found, path=replace(path, size=len(path.terms)))

    def errors(self, predicted: Matrix, rows: Indices) -> Vector:
        """The error on new rows that each row of predictions for these rows shows."""
        return np.array([self.loss.on_new_rows.of(self._predictions(each, rows)) for each in predicted])

    def _predictions(self, predicted: Vector, rows: Indices) -> Predictions:
        return Predictions(predicted, self.y[rows], weights=self._weights_among(rows))

    def _weights_among(self, rows: Indices) -> Vector | None:
        return None if self.weights is None else self.weights[rows] / self.weights[rows].mean()

    def _pool(self, rows: Indices) -> Pool:
        # A yes or a no tells far less than a measurement does, so it takes far more rows to make a trifle pay.
        weight = 1.0 if self.loss.link.gives_probability else min(1.0, ROWS_THAT_COUNT / len(rows))
        if self.groups:
            weight = min(weight, 1 / self.groups.design_effect)
        return Pool(self.factors, rows, self._weights_among(rows), weight / self.weighting_effect)

    def _selection(self, pool: Pool, link: Link, progress: Progress) -> Stepwise | Reweighted:
        if isinstance(self.loss, SquaredError):
            return Stepwise(pool, link.apply(self.y), self.kept, progress)
        return Reweighted(pool, link.apply(self.y), self.loss, self.kept, progress)

    def _judged(self, path: Path, link: Link, pool: Pool) -> Finding:
        residuals = link.apply(self.y[pool.rows]) - path.predicted[:, pool.rows]
        predicted, left_out = (
            self._in_own_units(totals, residuals, link) for totals in (path.predicted, path.left_out)
        )
        misfit = self._misfit(left_out[path.size], pool)
        return Finding(path, link, predicted, left_out, misfit + path.penalties[path.size] + _PENALTIES[link])

    def _misfit(self, predicted: Vector, pool: Pool) -> float:
        """n·log(MAE · RMSE), since squared errors alone would leave the choice to the few largest rows."""
        rows = self._predictions(predicted, pool.rows)
        errors = rows.misses + NEGLIGIBLE * self.y.std()
        return len(pool.rows) * pool.weight * math.log(rows.mean(errors) * rows.mean_square(errors) ** 0.5)

    def _in_own_units(self, totals: Matrix, residuals: Matrix, link: Link) -> Matrix:
        """Predictions from sums of terms. A fitted logarithm's are corrected by Duan's smearing estimate."""
        if not isinstance(link, Logarithm):
            return clipped(self.loss.link.inverse(totals), self.y)
        smearing = link.smeared(np.minimum(residuals, _LARGEST_EXPONENT)).mean(axis=1, keepdims=True)
        typical = link.inverse(np.minimum(totals, link.apply(self.y).max() + _LARGEST_EXPONENT))
        return clipped(typical if self.loss.is_robust else smearing * typical, self.y)
