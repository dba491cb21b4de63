"""A formula's errors on some rows, in a few figures."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Vector
from ..i18n import _, number
from ..training.losses import Loss
from ..training.metrics import Metric, Predictions, Unit


@dataclass(frozen=True)
class Score:
    """How well rows were predicted whose target is known."""

    rows: int
    metrics: dict[Metric, float]
    is_weighted: bool

    @classmethod
    def of(
        cls, loss: Loss, predicted: Vector, actual: Vector, weights: Vector | None, has_intercept: bool = True
    ) -> Score | None:
        """Without a metric in squared units, since its root says the same more plainly."""
        known = np.isfinite(predicted) & np.isfinite(actual)
        if weights is not None:
            known &= np.isfinite(weights)
        if not known.any():
            return None
        weights = None if weights is None else weights[known] / weights[known].mean()
        rows = Predictions(predicted[known], actual[known], has_intercept, weights)
        with np.errstate(all="ignore"):
            suited = (each for each in loss.metrics if each.unit is not Unit.TARGET_SQUARED and not each.is_of_the_fit)
            metrics = {metric: metric.of(rows) for metric in suited}
        return cls(len(rows.actual), metrics, is_weighted=weights is not None)

    @property
    def figures(self) -> str:
        figures = _(", ").join(f"{_(metric.title)} {number(value)}" for metric, value in self.metrics.items())
        return _("{figures} (weighted)").format(figures=figures) if self.is_weighted else figures

    @property
    def data(self) -> dict[str, float]:
        return {"rows": self.rows} | {metric.key: value for metric, value in self.metrics.items()}

    def __str__(self) -> str:
        message = _("Against the file's own values, in {rows:,} rows: {figures}.")
        return message.format(rows=self.rows, figures=self.figures)
