"""Which rows are predicted from which, when a formula is tried on rows that it has not seen."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Indices, Vector

FOLDS = 5
_CUTS = (0.5, 0.6, 0.7, 0.8, 0.9)
"""A series is cut at these quantiles of its times, so that even the first fold learns from half of it."""

type Fold = tuple[Indices, Indices]
"""The rows to learn from, and those to predict."""


@dataclass(frozen=True, eq=False)
class Folds:
    """Rows dealt into parts. Each part in turn is predicted from others."""

    part_of: Indices
    """For each row."""
    is_forward: bool = False
    """Whether a part is predicted from the earlier parts alone, and not from all the others."""

    @classmethod
    def by_row(cls, count: int) -> Folds:
        """k-fold cross-validation: parts of equal size, at random but always the same."""
        return cls(np.random.default_rng(0).permutation(count) % FOLDS)

    @classmethod
    def by_group(cls, codes: Indices) -> Folds:
        """The same with whole groups. They are dealt in the order of their first rows, whatever they are called."""
        _labels, firsts, groups = np.unique(codes, return_index=True, return_inverse=True)
        return cls(cls.by_row(len(firsts)).part_of[np.argsort(np.argsort(firsts))][groups])

    @classmethod
    def by_time(cls, times: Vector, whole_series: Vector) -> Folds:
        """Forward chaining: each tenth of the second half is predicted from all that came before it.

        The cuts are those of the `whole_series`, so that formulas which lose other rows to gaps are judged alike.
        Rows with no time are in the first part.
        """
        known = whole_series[~np.isnan(whole_series)]
        cuts = np.unique(np.quantile(known, _CUTS, method="higher")) if len(known) else known
        return cls(np.searchsorted(cuts, np.nan_to_num(times, nan=-np.inf), "right"), is_forward=True)

    @property
    def parts(self) -> list[int]:
        return list(np.flatnonzero(np.bincount(self.part_of)).tolist())

    def learned_from(self, part: int) -> list[int]:
        """The parts that this one is predicted from."""
        return [other for other in self.parts if other < part or (other > part and not self.is_forward)]

    def rows_of(self, *parts: int) -> Indices:
        return np.flatnonzero(np.isin(self.part_of, parts))

    def __iter__(self) -> Iterator[Fold]:
        for part in self.parts:
            if others := self.learned_from(part):
                yield self.rows_of(*others), self.rows_of(part)
