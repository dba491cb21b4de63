"""Standardising the features, and bringing the learned weights back to the table's own units."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Indices, Matrix, Vector, as_slice, sampled
from ..data.dataset import Dataset
from ..threads import in_parallel
from .losses import Loss, SquaredError
from .moments import Moments

_ROWS_FOR_A_BASELINE = 20_000


@dataclass(frozen=True, eq=False)
class Scaling:
    """Parameters are a weight for each feature and then, with an intercept, the bias."""

    centres: Vector
    scales: Vector
    intercept: bool

    @classmethod
    def standard(cls, moments: Moments, intercept: bool) -> Scaling:
        if intercept:
            return cls(moments.means[:-1], moments.deviations[:-1], True)
        # Centring would smuggle an intercept back in.
        return cls(np.zeros(len(moments.means) - 1), moments.magnitudes[:-1], False)

    @classmethod
    def none(cls, features: int, intercept: bool) -> Scaling:
        return cls(np.zeros(features), np.ones(features), intercept)

    def apply(self, x: Matrix) -> Matrix:
        """z = (x − μ) / σ, then a column of ones for the bias to multiply."""
        z = np.empty_like(x, shape=(len(x), len(self.scales) + self.intercept))
        features = np.subtract(x, self.centres, out=z[:, : len(self.scales)])
        features /= self.scales
        z[:, len(self.scales) :] = 1
        return z

    def apply_to_rows(self, dataset: Dataset, rows: Indices, by_row: bool = False) -> Matrix:
        """The same for a table's ascending rows. Stored `by_row` they are quicker to shuffle, and else to multiply."""
        z = np.empty((len(rows), len(self.scales) + self.intercept), order="C" if by_row else "F")

        def fill(block: slice) -> None:
            for at, column in enumerate(dataset.columns(as_slice(rows[block]))):
                np.subtract(column, self.centres[at], out=z[block, at])
                z[block, at] /= self.scales[at]
            z[block, len(self.scales) :] = 1

        in_parallel(fill, len(rows), max(4096, 300_000 // z.shape[1]))
        return z

    def to_original(self, parameters: Matrix) -> Matrix:
        """wⱼ / σⱼ and b − Σ wⱼμⱼ / σⱼ, for one set of parameters or a row of them each."""
        coefficients = parameters.copy()
        slopes = coefficients[..., : len(self.scales)]
        slopes /= self.scales
        if self.intercept:
            coefficients[..., -1] -= slopes @ self.centres
        return coefficients

    def from_original(self, coefficients: Matrix) -> Matrix:
        """The parameters that give these coefficients."""
        parameters = coefficients.copy()
        if self.intercept:
            parameters[..., -1] += coefficients[..., :-1] @ self.centres
        parameters[..., : len(self.scales)] *= self.scales
        return parameters


@dataclass(frozen=True)
class Sizes:
    """How large things are in one problem. Tolerances and the ranges of plots are shares of these."""

    spread: float
    """About how much the totals vary from row to row."""
    magnitude: float
    """About how far they lie from 0."""
    baseline: float
    """About the score of always predicting the mean."""

    @staticmethod
    def spread_of(moments: Moments, loss: Loss) -> float:
        """Logarithms and log-odds have no unit."""
        return float(moments.deviations[-1]) if loss.link.is_identity else 1.0

    @classmethod
    def of(cls, moments: Moments, loss: Loss, dataset: Dataset) -> Sizes:
        spread, total = cls.spread_of(moments, loss), loss.link.apply(moments.means[-1:])
        if isinstance(loss, SquaredError):
            return cls(spread, float(moments.magnitudes[-1]), spread**2)
        rows = sampled(dataset.training, _ROWS_FOR_A_BASELINE)
        baseline = loss.divisor * float(
            np.average(loss.value(total, dataset.y[rows]), weights=dataset.weights_among(rows))
        )
        return cls(spread, math.hypot(total[0], spread), baseline)
