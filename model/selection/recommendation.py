"""The conditions under which the advice and Improve may recommend a change of terms."""

from enum import Enum, auto

from ..training.problem import Problem

MIN_RESIDUAL_DEGREES_OF_FREEDOM = 3
"""With fewer, a model almost interpolates its rows, and neither R² nor cross-validation is evidence for it."""


class RejectionReason(Enum):
    NO_OPTIMUM = auto()
    TOO_FEW_DEGREES_OF_FREEDOM = auto()
    NOT_BETTER = auto()


def find_rejection_reason(candidate: Problem, is_better_on_new_rows: bool) -> RejectionReason | None:
    """Return why `candidate` must not be recommended in place of the current model, or None if it may be."""
    if not candidate.optimum.exists:
        return RejectionReason.NO_OPTIMUM
    if candidate.freedom < MIN_RESIDUAL_DEGREES_OF_FREEDOM:
        return RejectionReason.TOO_FEW_DEGREES_OF_FREEDOM
    return None if is_better_on_new_rows else RejectionReason.NOT_BETTER
