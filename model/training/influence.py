"""How much each training row weighs on the exact fit, and how far off it lies."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Indices, Matrix, Vector, as_slice
from ..data.dataset import block_size
from ..progress import Progress, unwatched
from ..threads import in_parallel
from .groups import Groups
from .problem import Problem

PINNED = 1e-10
"""With leverage this near 1 the fit goes through the row whatever its value, so the row cannot be judged."""
_PINNED_GROUP = 1e-8


def squared_distances(inverse_root: Matrix, standardised: Matrix) -> Vector:
    """xᵀH⁻¹x for each row x, where H⁻¹ = R⁻¹R⁻ᵀ: how far the row lies from the middle of the data."""
    whitened = inverse_root.T @ standardised.T
    return np.asarray(np.einsum("ij,ij->j", whitened, whitened))


@dataclass(frozen=True, eq=False)
class Influence:
    """Each vector has a value for each training row."""

    problem: Problem
    totals: Vector
    leverage: Vector
    """The share of its own fitted value that a row decides."""
    left_out: Vector
    """The row's total in a fit without it and its copies: exact under squared error, and else by one Newton step."""

    @classmethod
    def of(cls, problem: Problem, progress: Progress = unwatched) -> Influence:
        problem = problem.linearised
        dataset, loss = problem.dataset, problem.loss
        best = problem.standard.from_original(problem.optimum.coefficients)
        columns, duplicates = np.empty((3, problem.rows)), problem.duplicates

        def fill(block: slice) -> None:
            rows = as_slice(dataset.training[block])
            z = problem.standard.apply(dataset.x(rows))
            totals, distances = z @ best, squared_distances(problem.optimum.inverse_root, z) / problem.rows
            if dataset.weights:
                distances *= dataset.weights.of(rows)
            with np.errstate(all="ignore"):
                _losses, errors, curvatures = loss.all_three(totals, dataset.y[rows])
                leverage = curvatures * distances
                if dataset.weights and dataset.has_counted_rows:  # Only one of the row's cases is left out.
                    distances /= dataset.weights.values[rows]
                if duplicates:  # Leaving out m identical rows is leaving out one of m times the weight.
                    distances *= duplicates.sizes[duplicates.codes[block]]
                columns[:, block] = totals, leverage, totals + errors * distances / (1 - curvatures * distances)

        in_parallel(fill, problem.rows, block_size(problem.size), progress)
        return cls(problem, *columns)

    @cached_property
    def joint_leverage(self) -> Vector:
        """The leverage of what is left out for each row: one of its cases, together with its copies."""
        dataset, duplicates, leverage = self.problem.dataset, self.problem.duplicates, self.leverage
        if dataset.weights and dataset.has_counted_rows:
            leverage = leverage / dataset.weights.values[dataset.training]
        return leverage * duplicates.sizes[duplicates.codes] if duplicates else leverage

    @cached_property
    def unseen(self) -> Vector:
        """Each row's total had the fit been made without it or, if it has one, its group. NaN if there is none."""
        if groups := self.problem.unseen_groups:
            return _without_each_group(self, groups)
        return np.where(1 - self.joint_leverage > PINNED, self.left_out, np.nan)

    @cached_property
    def residuals(self) -> Vector:
        """y − ŷ, on the scale that is fitted."""
        return self.problem.dataset.training_y - self.problem.loss.link.inverse(self.totals)

    @cached_property
    def numbers(self) -> Indices:
        """The rows as the table numbers them."""
        return self.problem.dataset.training + 1

    # The rest holds under squared error alone.

    @cached_property
    def scaled_residuals(self) -> Vector:
        """Each times the root of its row's weight, which gives them all one variance."""
        weights = self.problem.dataset.weights_among(self.problem.dataset.training)
        return self.residuals if weights is None else self.residuals * np.sqrt(weights)

    @cached_property
    def shares(self) -> Vector:
        """Of the squared error, the part that would go with the row."""
        with np.errstate(all="ignore"):
            shares = self.scaled_residuals**2 / (self.problem.optimum.score * self.problem.rows)
            shares /= 1 - self.leverage
        shares[self.leverage >= 1 - PINNED] = np.nan
        return shares

    @cached_property
    def studentised(self) -> Vector:
        """Each residual over its standard error, as the other rows estimate that."""
        freedom = self.problem.rows - self.problem.size - 1
        if freedom < 1 or self.problem.typical_error < 1e-12 * self.problem.sizes.spread:
            return np.full(self.problem.rows, np.nan)
        return np.copysign(np.sqrt(self.shares * freedom / np.maximum(1 - self.shares, 1e-15)), self.residuals)

    @cached_property
    def cooks_distance(self) -> Vector:
        size = self.problem.size
        return self.shares * self.leverage / np.maximum(1 - self.leverage, PINNED) * (self.problem.rows - size) / size


def _without_each_group(influence: Influence, groups: Groups) -> Vector:
    """As `left_out` is for a row: t + Z(H − ZᵀCZ)⁻¹Zᵀe, with a group's rows Z, curvatures C and errors e."""
    problem, dataset = influence.problem, influence.problem.dataset
    totals, order = influence.totals.copy(), np.argsort(groups.codes, kind="stable")
    starts = np.cumsum(groups.sizes) - groups.sizes
    for size in np.unique(groups.sizes).tolist():  # Groups of one size are solved side by side.
        alike, step = starts[groups.sizes == size], max(1, block_size(problem.size) // size)
        for first in range(0, len(alike), step):
            places = order[alike[first : first + step, None] + np.arange(size)]
            rows = dataset.training[places.ravel()]
            z = problem.standard.apply(dataset.x(rows)) @ problem.optimum.inverse_root / problem.rows**0.5
            _losses, errors, curvatures = problem.loss.all_three(totals[places.ravel()], dataset.y[rows])
            weights = dataset.weights.of(rows) if dataset.weights else 1.0
            roots = np.sqrt(np.maximum(curvatures * weights, 1e-300)).reshape(*places.shape, 1)
            z, errors = z.reshape(*places.shape, -1), (errors * weights).reshape(roots.shape)
            totals[places] += (z @ _moves(z * roots, errors / roots))[..., 0]
    return totals


def _moves(rows: Matrix, errors: Matrix) -> Matrix:
    """(I − AᵀA)⁻¹Aᵀe for each group's rows A, by the smaller of two systems. NaN if it alone settles a coefficient."""
    is_wide = rows.shape[1] < rows.shape[2]
    own = rows @ rows.mT if is_wide else rows.mT @ rows
    is_pinned = np.trace(own, axis1=1, axis2=2) > 1 - _PINNED_GROUP
    is_pinned[is_pinned] = np.linalg.eigvalsh(own[is_pinned])[:, -1] > 1 - _PINNED_GROUP
    own[is_pinned] = 0
    rest = np.eye(own.shape[1]) - own
    moves = rows.mT @ np.linalg.solve(rest, errors) if is_wide else np.linalg.solve(rest, rows.mT @ errors)
    moves[is_pinned] = np.nan
    return np.asarray(moves)
