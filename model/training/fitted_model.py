"""Terms with their coefficients. It holds no rows, and is all that a prediction needs."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Indices, Matrix, Vector
from ..data.dataset import blocks_of, feature_matrix
from ..data.terms.features import Feature, Target
from ..data.terms.learned import Sources
from ..data.terms.links import Link


@dataclass(frozen=True, eq=False)
class FittedModel:
    target: Target
    features: tuple[Feature, ...]
    link: Link
    coefficients: Vector
    """In the table's own units: one a feature, then the intercept if there is one."""

    @property
    def has_intercept(self) -> bool:
        return len(self.coefficients) > len(self.features)

    @property
    def slopes(self) -> Vector:
        return self.coefficients[: len(self.features)]

    @property
    def intercept(self) -> float:
        return float(self.coefficients[-1]) if self.has_intercept else 0.0

    def totals(self, x: Matrix) -> Vector:
        """Xa + c: the sum of the terms for each row of features."""
        with np.errstate(all="ignore"):
            totals: Vector = x @ self.slopes + self.intercept
            return totals if self.slopes.all() else totals + 0 * x.sum(axis=1)  # A gap times 0 is still a gap.

    def predict_from(self, x: Matrix) -> Vector:
        """In the target's own units, for each row of features."""
        return self.link.predict(self.totals(x))

    def predict(self, sources: Sources, rows: Indices | slice = slice(None)) -> Vector:
        """The same from a table's columns. NaN for a row that lacks a value."""
        if isinstance(rows, slice):
            rows = np.arange(*rows.indices(sources.height))
        blocks = (feature_matrix(self.features, sources, block) for block in blocks_of(rows, len(self.features)))
        predicted = np.concatenate([np.empty(0), *map(self.predict_from, blocks)])
        return np.where(np.isfinite(predicted), predicted, np.nan)
