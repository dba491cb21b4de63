"""The means and the covariance of a table's columns, from one pass over its rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from ..arrays import Indices, Matrix, Vector, length, spread_over, triangular_factor
from ..data.dataset import Dataset
from ..progress import Progress

_WORST_GRAM_CONDITION = 1e6
"""XᵀX is several times quicker than QR but squares the condition number, so it serves only well-behaved columns."""
_FEWEST_ROWS_FOR_GRAM = 4096
"""With fewer, QR takes no time either."""
_ROWS_FOR_THE_SHIFT = 256


@dataclass(frozen=True, eq=False)
class Moments:
    """Of the features and then the target, with each row counted by its weight."""

    count: int
    means: Vector
    triangle: Matrix
    """TᵀT is the covariance matrix."""

    @cached_property
    def deviations(self) -> Vector:
        return length(self.triangle)

    @cached_property
    def magnitudes(self) -> Vector:
        """Root mean squares."""
        return np.hypot(self.means, self.deviations)

    def keeping(self, features: list[int]) -> Moments:
        kept = [*features, -1]
        return Moments(self.count, self.means[kept], self.triangle[:, kept])


def measure(dataset: Dataset, rows: Indices, progress: Progress) -> Moments:
    sample = rows[spread_over(len(rows), _ROWS_FOR_THE_SHIFT)]
    with np.errstate(all="ignore"):
        # Any value near the mean will do: it keeps a large offset from swallowing a column's digits.
        shift = np.array([*dataset.columns(sample), dataset.y[sample]]).mean(axis=1)
        factor = _by_gram(_blocks(dataset, rows, shift, progress)) if len(rows) > _FEWEST_ROWS_FOR_GRAM else None
        if factor is None:
            factor = _by_qr(_blocks(dataset, rows, shift, progress))
        # The first column was all ones, so the first row holds the means and the rest is centred exactly.
        total = dataset.weights.of(rows).sum() if dataset.weights else len(rows)
        return Moments(len(rows), shift + factor[0, 1:] / factor[0, 0], factor[1:, 1:] / np.sqrt(total))


def _blocks(dataset: Dataset, rows: Indices, shift: Vector, progress: Progress) -> Iterator[Matrix]:
    """[1, X, y] less the shift, transposed, a block of rows at a time. Each row is multiplied by its weight's root."""
    done, block = 0, np.empty((0, 0))
    for part in dataset.blocks(rows):
        progress(done / len(rows))
        columns = [*dataset.columns(part), dataset.y[part]]
        if block.shape[1] != len(columns[0]):
            block = np.ones((len(columns) + 1, len(columns[0])))
        for column, middle, into in zip(columns, shift, block[1:], strict=True):
            np.subtract(column, middle, out=into)
        done += block.shape[1]
        yield block * np.sqrt(dataset.weights.of(part)) if dataset.weights else block


def _by_gram(blocks: Iterator[Matrix]) -> Matrix | None:
    gram = reduce(np.add, (np.dot(block, block.T) for block in blocks))
    sizes = np.sqrt(np.diag(gram))
    if not np.all((sizes > 1e-100) & (sizes < 1e100)):
        return None
    balanced = gram / sizes / sizes[:, None]
    smallest, *_middle, largest = np.linalg.eigvalsh(balanced)
    return np.linalg.cholesky(balanced).T * sizes if smallest * _WORST_GRAM_CONDITION > largest else None


def _by_qr(blocks: Iterator[Matrix]) -> Matrix:
    factor = triangular_factor(next(blocks).T)
    for block in blocks:
        factor = triangular_factor(np.hstack([factor.T, block]).T)
    return factor
