"""A stand-in for the objective of a large table, quick enough to be drawn in every frame."""

from dataclasses import dataclass
from typing import override

import numpy as np

from ..arrays import Matrix, Vector, sample_of
from .objective import Objective

MOST_ROWS = 2000


@dataclass(slots=True, eq=False, kw_only=True)
class Sketch(Objective):
    """A sample of the rows, raised and tilted so that at the optimum it has the whole table's value and gradient."""

    centre: Vector
    rise: float
    tilt: Vector

    @classmethod
    def of(cls, whole: Objective, best: Vector) -> Objective:
        """A table that is small, or already summarised, is its own sketch."""
        if len(whole.y) <= MOST_ROWS:
            return whole
        sample = whole.on_rows(sample_of(len(whole.y), MOST_ROWS))
        rise, tilt = float(whole.value(best) - sample.value(best)), whole.gradient(best) - sample.gradient(best)
        return cls(
            whole.loss,
            sample.x,
            sample.y,
            whole.ridge,
            whole.lasso,
            sample.row_weights,
            centre=best,
            rise=rise,
            tilt=tilt,
        )

    @override
    def gradient(self, parameters: Vector) -> Vector:
        return super().gradient(parameters) + self.tilt

    @override
    def mean_loss(self, parameters: Matrix) -> Vector:
        return np.asarray(super().mean_loss(parameters) + self.rise + (parameters - self.centre) @ self.tilt)
