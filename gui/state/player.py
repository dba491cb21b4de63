"""Playback. A job adds epochs to a run, and a timer moves a cursor along it.

Play, pause, step, back and scrubbing only move that cursor, so they cannot disagree.
"""

import math
import time
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from gui.state.jobs import Jobs, Worker
from model import limits
from model.experiment import PlaybackPosition
from model.i18n import _
from model.plotting.scene import Sample
from model.results.snapshot import ResidualSummary, Snapshot, falls_short, summarise_residuals
from model.training.plan import Plan
from model.training.run import Run
from model.training.settings import Settings

_SECONDS = 4.0
_EASE = 8
"""The cursor moves evenly in log(epoch + this): slowly at first, where the loss moves most."""
_QUICK_SUMMARY = 200_000


class Player(QObject):
    moved = Signal()
    trained = Signal()
    """The run has grown and come to rest."""

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.run: Run | None = None
        self.snapshot: Snapshot | None = None
        self.sample: Sample | None = None
        self.residuals: ResidualSummary | None = None
        self._speed = 1.0
        self._wanted = 0.0
        self._exact: bool | None = None
        self._restoring: PlaybackPosition | None = None
        """Where a run that is being made again had come to."""
        self._last_frame = 0.0
        self._seen: object = None
        self._trainer, self._summariser = Worker(jobs), Worker(jobs)
        self._frames = QTimer(self, interval=15, timerType=Qt.TimerType.PreciseTimer)
        self._frames.timeout.connect(self._advance)
        self._watch = QTimer(self, interval=15)
        self._watch.timeout.connect(self._watch_training)
        self._rest = QTimer(self, interval=120, singleShot=True)
        self._rest.timeout.connect(self._summarise_later)

    @property
    def epoch(self) -> int:
        return self.snapshot.epoch if self.snapshot else 0

    @property
    def next_epoch(self) -> int:
        """The epoch that Step goes to. Steps that are asked for while an epoch is being trained add up."""
        if self.is_catching_up and self._wanted <= limits.EPOCHS:
            return int(self._wanted) + 1
        return self.epoch + 1

    @property
    def playing(self) -> bool:
        return self._frames.isActive()

    @property
    def is_training(self) -> bool:
        return self._trainer.busy

    @property
    def is_catching_up(self) -> bool:
        """Whether the epoch asked for is still being trained."""
        return self.is_training and not self.playing and self._wanted > self.epoch

    @property
    def active(self) -> bool:
        return self.playing or self.is_training

    @property
    def at_end(self) -> bool:
        return bool(self.run and self.run.finished and self.epoch == self.run.epochs)

    @property
    def position(self) -> PlaybackPosition | None:
        """How to come back to what is on screen, if there is any result to come back to."""
        if self._restoring:
            return self._restoring
        snapshot = self.snapshot
        if snapshot is None or not (snapshot.run.epochs or snapshot.exact):
            return None
        return PlaybackPosition(snapshot.run.epochs, snapshot.epoch, snapshot.exact)

    def load(self, run: Run | None, position: PlaybackPosition | None = None) -> None:
        """Show another run, at the given epoch as soon as it has been trained that far."""
        self._trainer.abandon()
        self._summariser.abandon()
        self._frames.stop()
        self._take(run)
        position = position or PlaybackPosition(0, 0)
        self._wanted, self._exact = position.epoch, position.exact or None
        self._restoring = position if run and position.epochs > run.epochs else None
        if self._restoring or (run and position.epoch > run.epochs):
            self._train()
        self._publish()

    def carry_over(self, plan: Plan, settings: Settings) -> None:
        """Go on with the same run, under other names or for more epochs."""
        assert self.run and self.snapshot
        was_training = self.is_training
        self._trainer.stop()
        if settings.epochs == self.run.settings.epochs:
            self._exact = self.snapshot.exact or self._exact
        if not was_training and not self.playing:
            self._wanted = self.epoch
        self._take(self.run.carried_over(plan, settings))
        if was_training or self.playing:
            self._train()
        self._publish()

    def prolong(self) -> None:
        """Go on with a run that gave up before it had converged."""
        assert self.run
        self._trainer.stop()
        self.run.prolong(self.run.settings)
        self._wanted = self.epoch
        self._publish()

    def play(self) -> None:
        if self.run:
            self._go_to(0 if self.at_end else self.epoch)
            self._last_frame = time.perf_counter()
            self._frames.start()
            self._train()
            self._publish()

    def pause(self) -> None:
        was_training = self.is_training
        self._trainer.abandon()
        self._stop()
        if was_training:
            self.trained.emit()

    def seek(self, epoch: float) -> None:
        self._frames.stop()
        self._go_to(max(0, epoch))
        if self.run and epoch > self.run.epochs:
            self._train()
        self._publish()

    def show_exact(self, exact: bool) -> None:
        self._exact = exact
        self._publish()

    def set_speed(self, speed: float) -> None:
        self._speed = speed

    def _take(self, run: Run | None) -> None:
        if run is None or self.run is None or run.problem is not self.run.problem:
            self.sample = Sample.of(run.problem) if run else None
        self.run = run

    def _go_to(self, epoch: float) -> None:
        if self._restoring:  # The job would stop where the stored run did.
            self._trainer.abandon()
        self._wanted, self._exact, self._restoring = epoch, None, None

    def _stop(self) -> None:
        self._frames.stop()
        self._wanted, self._restoring = self.epoch, None
        self._publish()

    def _train(self) -> None:
        if self.run and not self.run.finished and not self.is_training:
            until = self._restoring.epochs if self._restoring else math.inf
            self._trainer.start(partial(self.run.train, until=until), self._finished, _("Training…"), self._cancelled)
            self._watch.start()

    def _watch_training(self) -> None:
        if not self.is_training:
            self._watch.stop()
        elif not self.playing:
            self._publish()

    def _finished(self, _run: Run) -> None:
        self._restoring = None
        self._publish()
        self.trained.emit()

    def _cancelled(self) -> None:
        self._stop()
        self.trained.emit()

    def _advance(self) -> None:
        assert self.run
        now, length = time.perf_counter(), max(1, self.run.expected_epochs)
        share = (now - self._last_frame) * self._speed / min(_SECONDS, 0.4 * length)
        self._last_frame = now
        growth = (1 + length / _EASE) ** min(share, 1)
        self._wanted = min((self._wanted + _EASE) * growth - _EASE, self.run.epochs + 1)
        if math.isinf(self._speed):
            self._wanted = self.run.epochs
        if (self.run.finished or not self.is_training) and self._wanted >= self.run.epochs:
            self._wanted = self.run.epochs
            self._frames.stop()
        self._publish()

    def _publish(self) -> None:
        run, before = self.run, self.snapshot
        if run is None:
            self.snapshot = self.residuals = None
        else:
            epoch = int(min(self._wanted, run.epochs))
            exact = self._exact
            if exact is None:
                exact = epoch == run.epochs and falls_short(run)
            if before is None or (before.run, before.epoch, before.exact) != (run, epoch, exact):
                self.snapshot = Snapshot(run, epoch, exact)
                self._summarise_now_or_later(self.snapshot)
        state = (self.snapshot, self.playing, self.is_training, run and (run.epochs, run.finished, run.goal))
        if state != self._seen:
            self._seen = state
            self.moved.emit()

    def _summarise_now_or_later(self, snapshot: Snapshot) -> None:
        self._summariser.abandon()
        if snapshot.problem.rows * (snapshot.problem.size + 20) > _QUICK_SUMMARY:
            self.residuals = None
            self._rest.start()
        else:
            self.residuals = summarise_residuals(snapshot)
            # Rows that come and go from frame to frame would flicker, so the sample waits for a rest.
            if self.sample and len(self.sample.rows) < self.sample.total:
                self._rest.start()

    def _summarise_later(self) -> None:
        if self.playing:
            self._rest.start()
        elif self.snapshot:
            snapshot = self.snapshot
            self._summariser.start(lambda progress: summarise_residuals(snapshot, progress), self._summarised)

    def _summarised(self, result: ResidualSummary) -> None:
        assert self.run
        self.residuals, self.sample = result, Sample.of(self.run.problem, result)
        self.moved.emit()
