"""Infer what row weights mean, when the user has not said.

Taking weights for frequencies multiplies the sample size by their mean, so it needs two signals: the weights are
integers, and either their name or the structure of the table says that they count cases.
"""

import re

import numpy as np
import polars as pl

from ..arrays import Indices, Vector
from .columns import ParsedTable
from .names import in_words
from .table import Kind, WeightType
from .terms.expression import column_keys
from .terms.links import Link
from .weights import are_counts

_FREQUENCY_WORD = (
    r"\b(f|n|fw|fweight|freq(uency|uencies|s)?|counts?|cnt|cases|number|num|anzahl|häufigkeit|effectif)\b"
    r"|频数|频次|次数|人数|例数|个数|件数|计数|数量|样本[数量]"
)
_TRIALS_WORD = rf"{_FREQUENCY_WORD}|\b(trials|total|tested|exposed|attempts)\b|总数|试验"
_SAMPLING_NAME = re.compile(
    r"\b(pop(ulation)?s?|inhabitants|residents|survey|sampling|design|expansion|weighted|represented|pw|pweight)\b"
    r"|\bsample (weight|wt|wgt)|人口|抽样|调查|加权|代表"
)
_MAX_SMALL_COUNT = 10
"""A table of frequencies has some row with at most this many cases. A survey's expansion weights are all far larger."""
_MIN_REPEATED_FRACTION = 0.5
"""Of the rows of a contingency table, at least this fraction differ from another row in the target alone."""
_INTEGER_TOLERANCE = 1e-9
"""Relative to the number of trials n, for the rounding error of (k / n) × n."""


def infer_weight_type(parsed: ParsedTable, rows: Indices, weights: Vector, y: Vector, link: Link) -> WeightType:
    """Return the stated type of the table's weights, or else the default for a loss with this `link`.

    `weights` and `y` hold a value for each of `rows`.
    """
    weighting = parsed.table.weighting
    assert weighting
    if weighting.weight_type:
        return weighting.weight_type
    has_fractions = bool(np.any(y % 1))
    if link.is_identity or (has_fractions and not link.gives_probability):  # A rate is a mean over its exposure.
        return WeightType.PRECISION
    if not are_counts(weights):
        return WeightType.SAMPLING
    keys = set(column_keys(weighting.expression))
    name = " ".join(in_words(parsed.field_of(key).name) for key in keys)
    if has_fractions:
        are_frequencies = bool(re.search(_TRIALS_WORD, name)) or _has_integer_successes(y, weights)
    else:
        are_frequencies = not _SAMPLING_NAME.search(name) and (
            _is_named_as_frequency(name, weights) or _is_contingency_table(parsed, rows, y, keys)
        )
    return WeightType.FREQUENCY if are_frequencies else WeightType.SAMPLING


def _is_named_as_frequency(name: str, weights: Vector) -> bool:
    """Return whether `name` means a count. One word of a longer name, as in "N h", needs small counts too."""
    has_small_count = weights.min() <= _MAX_SMALL_COUNT
    return bool(re.fullmatch(_FREQUENCY_WORD, name) or (has_small_count and re.search(_FREQUENCY_WORD, name)))


def _has_integer_successes(proportions: Vector, trial_counts: Vector) -> bool:
    """Return whether each proportion is k / n for an integer k, where n is the row's trial count."""
    success_counts = proportions * trial_counts
    return bool(np.all(np.abs(success_counts - success_counts.round()) <= _INTEGER_TOLERANCE * trial_counts))


def _is_contingency_table(parsed: ParsedTable, rows: Indices, y: Vector, weight_keys: set[object]) -> bool:
    """Return whether each combination of values occurs once, and the predictors' recur with different targets."""
    excluded_keys = weight_keys | set(column_keys(parsed.target_term) if parsed.target_term else ())
    predictors = pl.DataFrame(
        {
            str(field.index): field.contents.values[rows]
            for field in parsed.fields
            if field.contents.kind in (Kind.NUMBER, Kind.CATEGORY, Kind.DATE)
            and parsed.reference(field).key not in excluded_keys
            and (field.index in parsed.used or len(np.unique(field.contents.values[rows])) < len(rows))
        }
    )
    if not predictors.width or predictors.is_duplicated().sum() < _MIN_REPEATED_FRACTION * len(rows):
        return False
    return not predictors.with_columns(target=y).is_duplicated().any()
