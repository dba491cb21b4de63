"""Row weights, by which some rows count for more than others."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Indices, Vector, as_slice
from ..errors import InputError
from ..i18n import N_, _
from .field import Field
from .table import Role, Table, Weighting, WeightType
from .terms.expression import Node, Reference, column_keys
from .terms.learned import Evaluation, Sources, variables_of
from .terms.notation import name_of

WEIGHT_TYPE_LABELS = {
    WeightType.FREQUENCY: N_("frequency"),
    WeightType.SAMPLING: N_("sampling"),
    WeightType.PRECISION: N_("precision"),
    WeightType.MEASUREMENT_ERROR: N_("errors σ"),
}
_NAMES_A_WEIGHT = re.compile(
    r"(?<![a-z])(w|wt|weights?|n|sd|se|sem|std|stdev|sigma|var|variance|err|errors?|uncertainty|dy)(?![a-z])"
    r"|[σΔδ±]|误差|权重|权数|标准差|标准误|方差|不确定度|样本量",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Weights:
    node: Node
    weight_type: WeightType
    values: Vector
    """For every row of the table."""
    mean: float
    """Over the training rows."""

    @classmethod
    def learned(cls, node: Node, weighting: Weighting, sources: Sources, training: Indices) -> Weights:
        """Weights of no stated type are precision weights, until the loss is known."""
        values = weights_from(Evaluation(sources).of(node), weighting.are_errors)
        return cls(node, weighting.weight_type or WeightType.PRECISION, values, float(values[training].mean()))

    @property
    def are_errors(self) -> bool:
        return self.weight_type is WeightType.MEASUREMENT_ERROR

    @property
    def are_frequencies(self) -> bool:
        return self.weight_type is WeightType.FREQUENCY

    @property
    def are_inverse_variances(self) -> bool:
        """Whether a row of greater weight scatters less."""
        return self.weight_type in (WeightType.PRECISION, WeightType.MEASUREMENT_ERROR)

    @property
    def name(self) -> str:
        return name_of(self.node)

    def of(self, rows: Indices | slice) -> Vector:
        """Scaled so that their mean over the training rows is 1."""
        return self.values[rows] / self.mean

    def count_cases(self, rows: Indices | slice) -> Vector:
        """Return how many cases each row counts as. Only frequencies keep their scale."""
        return self.values[rows] if self.are_frequencies else self.of(rows)

    def among(self, rows: Indices) -> Vector:
        """Scaled so that their mean over these ascending rows is 1."""
        values = self.values[as_slice(rows)]
        return values / values.mean()

    def of_new_rows(self, sources: Sources, rows: Indices | slice) -> Vector | None:
        """Scaled as `of` does, and NaN where there is none. None if the new rows lack one of its columns."""
        if not all(variable.column in sources.values for variable in variables_of([self.node])):
            return None
        values = weights_from(Evaluation(sources, rows).of(self.node), self.are_errors)
        return np.where(values > 0, values / self.mean, np.nan)


def check_weights(node: Node, are_errors: bool, values: Vector, rows: Indices) -> None:
    """Refuse a value that no weight or error can have. `values` are the node's in these rows."""
    if len(bad := np.flatnonzero(values <= 0 if are_errors else values < 0)):
        message = _("Row {row}: the weight {name} is below zero. Correct it or leave the row out.")
        if are_errors:
            message = _("Row {row}: the measurement error {name} must be above zero. Correct it or leave the row out.")
        raise InputError(message.format(row=rows[bad[0]] + 1, name=name_of(node)))


def set_weighting(table: Table, weighting: Weighting | None) -> Table:
    """A column that becomes the weights goes back to its automatic role, which is to be no feature."""
    key = weighting.expression.key if weighting and isinstance(weighting.expression, Reference) else None
    columns = (
        replace(column, role=None) if column.key == key and column.role is Role.FEATURE else column
        for column in table.columns
    )
    return replace(table, columns=tuple(columns), weighting=weighting)


def holds_weights(table: Table, field: Field) -> bool:
    """Whether a column is the weights or, in a term such as 1/sd², is named like them. The x of 1/x² is not."""
    if table.weighting is None or table.columns[field.index].key not in column_keys(table.weighting.expression):
        return False
    return isinstance(table.weighting.expression, Reference) or bool(_NAMES_A_WEIGHT.search(field.name))


def weights_from(values: Vector, are_errors: bool) -> Vector:
    with np.errstate(all="ignore"):
        return 1 / values**2 if are_errors else values


def are_counts(weights: Vector) -> bool:
    return not np.any(weights % 1)


def sample_cases(frequencies: Vector, max_count: int) -> Indices:
    """Return each index as often as its frequency says, or an even sample of `max_count` of those cases."""
    ends = np.cumsum(frequencies)
    return ends.searchsorted(np.linspace(1, ends[-1], int(min(ends[-1], max_count))))


def compute_weighting_effect(weights: Vector) -> float:
    """Return Kish's design effect: how many rows with these sampling weights are worth one of a simple sample."""
    return float(np.mean((weights / weights.mean()) ** 2))
