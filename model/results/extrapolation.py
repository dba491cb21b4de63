"""New values so far outside the training rows that a formula's answer for them means little."""

from collections.abc import Iterator, Mapping

import numpy as np

from ..arrays import Mask, Vector, beyond
from ..data.dataset import Dataset
from ..data.table import Kind
from ..data.terms.learned import Evaluation, Variable
from ..i18n import _
from .new_rows import Extent, written

_FAR = 0.25
"""Beyond the training range by this share of its width."""


def far_values(dataset: Dataset, ranges: Mapping[Variable, Extent], rows: Evaluation) -> Iterator[tuple[str, Mask]]:
    """Each remark, with its rows. A plain formula only carries its straight lines on, so nothing is far to it."""
    if not dataset.has_terms and dataset.optimism is None:
        return
    message = _("{name} lies far outside the training range, {low} to {high}. Check it for a typing error.")
    for variable, extent in ranges.items():
        if variable.kind is Kind.NUMBER and not _is_time(dataset, variable) and 0 < extent.high - extent.low < np.inf:
            is_far = beyond(rows.of(variable), extent.low, extent.high) > _FAR
            if is_far.any():
                low, high = written(variable, extent.low), written(variable, extent.high)
                yield message.format(name=variable.name, low=low, high=high), is_far


def amplified(dataset: Dataset, ranges: Mapping[Variable, Extent], rows: Evaluation, predicted: Vector) -> Mask:
    """The rows in which terms that the user never wrote run far beyond the target's range.

    Values that are themselves beyond their ranges excuse more, but not all that exp may make of them.
    """
    if dataset.optimism is None:
        return np.zeros(len(predicted), bool)
    actual, excused = dataset.training_actual, np.ones(len(predicted))
    for variable, extent in ranges.items():
        if variable.kind is not Kind.CATEGORY and 0 < extent.high - extent.low < np.inf:
            distances = beyond(rows.of(variable), extent.low, extent.high)
            if _is_time(dataset, variable):
                excused[distances > 0] = np.inf
            else:
                excused = np.maximum(excused, 3 * (distances if dataset.target.link.is_identity else distances > 0))
    return np.asarray(beyond(predicted, actual.min(), actual.max()) > excused)


def _is_time(dataset: Dataset, variable: Variable) -> bool:
    """A later date is a forecast, and no slip."""
    return variable.kind is Kind.DATE or (dataset.clock is not None and dataset.clock.variable == variable)
