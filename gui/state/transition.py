"""The workbench's states, and what becomes of the result on screen when the table or the settings have changed."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from model.pipeline import Prepared
from model.training.problem import Problem
from model.training.settings import Settings


class State(Enum):
    NO_DATA = auto()
    PREPARING = auto()
    """Any change leads here, until the pipeline has answered."""
    REFUSED = auto()
    READY = auto()
    """The run on screen belongs to the table and the settings as they are."""
    STALE = auto()
    """It does not, because of an edit or because preparing was cancelled."""


class Fate(Enum):
    KEEP = auto()
    """The same epochs go on, under any new names."""
    REPLAY = auto()
    """The same run is made again, as far as it had come."""
    RESTART = auto()
    MARK_STALE = auto()
    CLEAR = auto()


@dataclass(frozen=True)
class Change:
    """How a newly prepared table compares with what the run on screen began from."""

    has_rows: bool
    has_plan: bool
    has_result: bool
    """The run on screen has been trained, so there is something to lose."""
    same_training: bool
    """The same numbers, minimised by the same steps, for no fewer epochs than have been done."""
    same_validation: bool
    new_run_wanted: bool
    """The user changed a setting or asked to train, and did not only edit the table."""


def transition(change: Change) -> tuple[State, Fate]:
    is_worth_showing = change.has_result and not change.new_run_wanted
    if not change.has_plan:
        state = State.REFUSED if change.has_rows else State.NO_DATA
        return state, Fate.MARK_STALE if is_worth_showing else Fate.CLEAR
    if change.same_training:
        return State.READY, Fate.KEEP if change.same_validation else Fate.REPLAY
    if is_worth_showing:
        return State.STALE, Fate.MARK_STALE
    return State.READY, Fate.RESTART


def same_training(before: Prepared, after: Prepared, epochs_done: int) -> bool:
    if before.plan is None or after.plan is None:
        return False
    old, new = before.plan.problem, after.plan.problem
    same_settings = replace(old.settings, standard_errors=new.settings.standard_errors) == new.settings
    same_problem = same_settings and before.fingerprint == after.fingerprint
    epochs = after.settings.epochs
    is_cut_short = epochs is not None and epochs != before.settings.epochs and epochs < epochs_done
    return same_problem and after.plan.takes_the_steps_of(before.plan) and not is_cut_short


def same_validation(before: Problem | None, after: Problem | None) -> bool:
    old = before.validation if before else None
    new = after.validation if after else None
    if old is None or new is None:
        return old is new
    return np.array_equal(old.x, new.x) and np.array_equal(old.y, new.y)


def differ_beyond_the_rate(before: Settings, after: Settings) -> bool:
    return bool(set(before.differences(after)) - {"learning_rate"})
