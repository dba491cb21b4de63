"""A run is a record: the trainer adds epochs to it, and every view reads one epoch from it."""

import copy
import math
from enum import Enum, auto
from itertools import chain, islice

import numpy as np

from .. import limits
from ..arrays import Indices, Matrix, Vector, spread_over
from ..progress import Progress, unwatched
from . import stopping
from .history import History
from .optimizers import Newton, State
from .optimum import CONVERGED
from .plan import Plan, make_plan
from .problem import Problem
from .settings import Settings
from .trainer import descend

_SHORTEST_STRETCH, _SHORTEST_NOISY_STRETCH = 256, 8
"""Epochs are judged many at a time, which is far quicker. A noisy run can stop only where a stretch ends."""
_MULTIPLICATIONS_IN_A_CALL = 10_000
"""One call of numpy takes about as long as this many multiplications."""
_CALLS_IN_A_STRETCH = 4096
"""Some tens of milliseconds, after which the window sees the new epochs and Cancel is heard."""


class Status(Enum):
    UNDER_WAY = auto()
    CONVERGED = auto()
    SETTLED = auto()
    """Hovering about the optimum, as near as its noise allows."""
    DIVERGING = auto()


class Run:
    def __init__(self, problem: Problem, settings: Settings, plan: Plan | None = None, at_least: int = 0) -> None:
        """A run that is being made again goes on for `at_least` the epochs that it had, wherever it would stop."""
        self.problem = problem
        self.settings = settings
        self.plan = plan or make_plan(problem, settings)
        state = np.array(self.plan.optimizer.begin(self.plan.start, problem.objective))
        self.history = History.beginning(state, self._losses(state[:1]))
        self._at_least = min(at_least, limits.EPOCHS)
        self.goal = max(self._at_least, self.plan.cap if settings.epochs is None else settings.epochs)
        self.blew_up = False
        self.converged_at: int | None = None
        """The first epoch at the optimum. A run with a set number of epochs goes on past it."""
        self._ran_away_at: int | None = None
        self._has_stopped = False
        """Whether a run "until converged" has met the stopping rule."""
        # Predicting zero everywhere is the yardstick for a run that starts near the optimum.
        self._usual_loss = max(self.history.losses[0, 0], float(problem.sketch.value(np.zeros(problem.size))))

    @property
    def epochs(self) -> int:
        return self.history.epochs

    @property
    def finished(self) -> bool:
        return self.blew_up or self.epochs >= self.goal or (self._has_stopped and self.epochs >= self._at_least)

    @property
    def expected_epochs(self) -> int:
        """The length that the run has, or will probably have."""
        if self.finished:
            return self.epochs
        if self.settings.epochs is not None:
            return self.goal
        return max(self.epochs, min(self.goal, self.plan.needed or max(16, 2 * self.epochs)))

    def prolong(self, settings: Settings) -> None:
        """Go on to a later epoch or, with none set, until converged. No thread may be training the run."""
        self.settings, self._has_stopped = settings, False
        self.goal = min(limits.EPOCHS, self.epochs + self.plan.cap if settings.epochs is None else settings.epochs)

    def carried_over(self, plan: Plan, settings: Settings) -> Run:
        """The same epochs under a plan that takes the same steps, as after a renaming. No thread may be training it."""
        run = copy.copy(self)
        run.problem, run.plan, run.settings = plan.problem, plan, settings
        if settings.epochs != self.settings.epochs:
            run.prolong(settings)
        return run

    def train(self, progress: Progress = unwatched, until: float = math.inf) -> Run:
        """Descend to the end of the run, or `until` there are at least that many epochs."""
        while not self.finished and self.epochs < until:
            done = self.epochs / max(1, self.expected_epochs)
            progress(done)
            with np.errstate(all="ignore"):
                trainer = descend(self.plan, tuple(self.history.last), self.epochs, lambda: progress(done))  # noqa: B023
                vectors = list(chain.from_iterable(islice(trainer, self._next_stretch())))
                self._record(np.concatenate(vectors).reshape(-1, *self.history.last.shape))
        return self

    def state(self, epoch: int) -> State:
        history = self.history
        if epoch == history.epochs:
            return tuple(history.last)
        kept, further = divmod(epoch, history.stride)
        state = tuple(history.states[kept])
        return next(islice(descend(self.plan, state, epoch - further), further - 1, None)) if further else state

    def parameters(self, epoch: int) -> Vector:
        return self.state(epoch)[0]

    def path(self, most: int) -> tuple[Indices, Matrix]:
        """About `most` epochs and their parameters: densest at the start, where they move most."""
        history = self.history
        kept = thinned(len(history.states), most)
        epochs, parameters = kept * history.stride, history.states[kept, 0]
        if epochs[-1] < history.epochs:
            return np.append(epochs, history.epochs), np.vstack([parameters, history.last[0]])
        return epochs, parameters

    def status(self, epoch: int) -> Status:
        """A run that is diverging at one epoch is so at every later one."""
        # Above the limit a run is lost whatever its loss says: the error can grow unseen for thousands of epochs.
        if self.blew_up or self.plan.is_unstable:
            return Status.DIVERGING
        if self._ran_away_at is not None and epoch >= self._ran_away_at:
            return Status.DIVERGING
        if self.problem.optimum.is_reached(self.problem.scaling.to_original(self.parameters(epoch)), CONVERGED):
            return Status.CONVERGED
        return Status.SETTLED if stopping.hovers(self.plan, self.history, epoch) else Status.UNDER_WAY

    def has_overshot(self, epoch: int) -> bool:
        return bool(self.history.losses[epoch, 0] > stopping.OVERSHOT * self._usual_loss)

    def _next_stretch(self) -> int:
        """How many epochs to train before the stopping rule is asked again.

        Stretches end at multiples of a power of two, so a run that was paused ends where an unbroken one does.
        """
        if isinstance(self.plan.optimizer, Newton):  # It is there in a few steps, each of which is dear.
            return 1
        if self.plan.is_noisy:
            wanted = max(_SHORTEST_NOISY_STRETCH, self.epochs // 8)
        else:
            wanted = max(_SHORTEST_STRETCH, self.epochs // 2)
        cost_of_an_update = 1 + self.problem.objective.cost // _MULTIPLICATIONS_IN_A_CALL
        affordable = _CALLS_IN_A_STRETCH // (self.plan.updates_per_epoch * cost_of_an_update)
        length = 2 ** math.floor(math.log2(max(1, min(wanted, affordable))))
        end = self._at_least if self.epochs < self._at_least else self.goal
        return min(length - self.epochs % length, min(end, self.goal) - self.epochs)

    def _record(self, states: Matrix) -> None:
        """Add a stretch of epochs to the history, up to the one at which the run blew up or converged."""
        losses, stops_by_itself = self._losses(states[:, 0]), self.settings.epochs is None
        sound_epochs = stopping.epochs_before_blowing_up(losses, self._usual_loss)
        kept_epochs, has_converged = len(states) if sound_epochs is None else sound_epochs, False
        if stops_by_itself or self.converged_at is None:
            epochs_before = stopping.epochs_before_converging(self.problem, states[:kept_epochs, 0])
            if epochs_before is not None:
                self.converged_at = self.converged_at or self.epochs + epochs_before + 1
                if stops_by_itself:
                    has_converged = True
                    kept_epochs = min(kept_epochs, max(epochs_before + 1, self._at_least - self.epochs))
        self._watch_for_running_away(losses[:kept_epochs])
        if kept_epochs:
            self.history = self.history.extended(states[:kept_epochs], losses[:kept_epochs])
        self.blew_up = sound_epochs is not None and not has_converged
        self._has_stopped = has_converged or (stops_by_itself and stopping.is_futile(self.plan, self.history))

    def _watch_for_running_away(self, losses: Matrix) -> None:
        """Note when batches first overshoot, as they can below the limit. A bounded or decaying step recovers."""
        plan = self.plan
        if self._ran_away_at is None and plan.batch_size and plan.stable_limit is not None and not plan.decay:
            before = stopping.epochs_before_overshooting(losses, self._usual_loss)
            if before is not None:
                self._ran_away_at = self.epochs + before + 1

    def _losses(self, parameters: Matrix) -> Matrix:
        """A row for each set of parameters: J, and then the validation loss if rows are held out."""
        objectives = filter(None, (self.problem.objective, self.problem.validation))
        return np.column_stack([objective.value(parameters) for objective in objectives])


def thinned(count: int, most: int) -> Indices:
    """All of `count` positions, or about `most`: half spread evenly, half on a logarithmic scale."""
    if count <= most:
        return np.arange(count)
    return np.union1d(spread_over(count, most // 2), np.geomspace(1, count - 1, most // 2).astype(np.intp))
