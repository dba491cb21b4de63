"""The work that every panel shows, and the ways to change it.

A change of table or settings is prepared in a job. `transition` then says what becomes of the run on screen.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from gui.state.capture import Capture
from gui.state.diagnosis import Diagnosis
from gui.state.document import Document, Origin
from gui.state.edit_queue import Edit, EditQueue
from gui.state.grace import Grace
from gui.state.jobs import Jobs, Worker
from gui.state.playback_queue import PlaybackQueue
from gui.state.player import Player
from gui.state.run_history import RunHistory
from gui.state.transition import Change, Fate, State, differ_beyond_the_rate, same_training, same_validation, transition
from gui.state.view_state import ViewState
from model import limits
from model.data import edits
from model.data.columns import ParsedTable
from model.data.dataset import Fingerprints
from model.data.table import Table
from model.experiment import Experiment, PlaybackPosition
from model.i18n import _
from model.pipeline import Fingerprinted, prepare, with_fingerprints
from model.plotting.scene import Scene
from model.results.comparison import Sweep
from model.results.snapshot import Snapshot
from model.text.advice import findings
from model.text.verdict import Finding, Remedy
from model.training.plan import Plan
from model.training.problem import Problem
from model.training.settings import Settings

AT_START = PlaybackPosition(0, 0)
AT_END = PlaybackPosition(0, limits.EPOCHS + 1)
"""Beyond any epoch, so the run is shown at its end."""


class Workbench(QObject):
    opened = Signal()
    edited = Signal()
    """The table, or whether the document is saved, has changed."""
    prepared_changed = Signal()
    scene_changed = Signal()

    def __init__(self, jobs: Jobs, view_state: ViewState, parent: QObject) -> None:
        super().__init__(parent)
        self.document = Document(Experiment(edits.empty_table()), Origin())
        self.state = State.NO_DATA
        self.prepared: Fingerprinted | None = None
        """The pipeline's last answer."""
        self.scene: Scene | None = None
        """What the views draw, whether or not it is out of date."""
        self.fingerprints: Fingerprints | None = None
        """Of the scene's dataset."""
        self._basis: Fingerprinted | None = None
        """What the run on screen began from."""
        self._arrival: PlaybackPosition | None = None
        """Where a new run is to be shown, if the user has asked for one."""
        self._sweep: Sweep | None = None
        self.is_dragging = False
        self._view_state = view_state
        self._preparer = Worker(jobs)
        self.diagnosis = Diagnosis(jobs, self)
        self._grace = Grace(self)
        self.edits = EditQueue(jobs, self)
        self.player = Player(jobs, self)
        self._playback = PlaybackQueue(self.edits, lambda: self.state, partial(self._prepare, AT_START))
        self.edits.changed.connect(self._table_changed)
        self.player.trained.connect(self.note_run)
        self.diagnosis.arrived.connect(self._diagnosed)
        for changed in (self.player.moved, view_state.changed, self._grace.ran_out):
            changed.connect(self._publish)

    # What there is

    @property
    def table(self) -> Table:
        return self.document.table

    @property
    def settings(self) -> Settings:
        return self.document.settings

    @property
    def runs(self) -> RunHistory:
        return self.document.runs

    @property
    def parsed(self) -> ParsedTable | None:
        """The present table, parsed; None while it is still being read."""
        return self.prepared.parsed if self.prepared and self.prepared.table is self.table else None

    @property
    def plan(self) -> Plan | None:
        return self.prepared.plan if self.prepared else None

    @property
    def current_scene(self) -> Scene | None:
        """The scene, unless the table or the settings have changed since its run began."""
        if self.state is State.READY and self.scene and self.scene.snapshot.run is self.player.run:
            return self.scene
        return None

    @property
    def result(self) -> Snapshot | None:
        """What is on screen, if it is current and more than the starting guess."""
        snapshot = self.current_scene.snapshot if self.current_scene else None
        return snapshot if snapshot and (snapshot.epoch or snapshot.exact) else None

    @property
    def can_train(self) -> bool:
        return self.state not in (State.NO_DATA, State.REFUSED)

    @property
    def is_settling(self) -> bool:
        """Whether the views have yet to be told of a change, because its result is expected at once."""
        return self._grace.is_holding

    @property
    def findings(self) -> list[Finding]:
        scene = self.current_scene
        return findings(scene.snapshot, self.diagnosis.findings(scene.problem)) if scene else []

    def capture(self) -> Capture:
        self.note_run()
        document, runs, position = self.document, self.runs, self.player.position
        if position:
            position = runs.labelled(position)
        on_screen = (self._basis, self.player.run, position)
        return Capture(
            document, document.version, document.decisions, self.prepared, *on_screen, runs.own, runs.current
        )

    # Changing the document

    def open(self, document: Document, prepared: Fingerprinted, position: PlaybackPosition | None = None) -> None:
        self.note_run()
        document.runs.inherit(self.runs, with_its_own=not self.document.is_experiment)
        self._switch_to(document, prepared)
        self._arrival = position or AT_START
        self._on_prepared(prepared, is_new_document=True)
        if position is None:
            self._grace.spend()  # A new table is shown at once.
        self.edited.emit()

    def open_built_in(self, experiment: Experiment, example: str | None = None) -> None:
        """Open an example or a new table, which is too small to need a job."""
        prepared = with_fingerprints(prepare(experiment.table, experiment.settings))
        self.open(Document(experiment, Origin(example=example)), prepared, experiment.position)

    def restore(self, capture: Capture) -> None:
        """Go back to a captured document, with its run at the epoch that was shown."""
        capture.document.translate_example()
        self._switch_to(capture.document, capture.earlier)
        self._basis = capture.basis
        self.player.load(capture.run, capture.position)
        self._prepare()
        self.edited.emit()

    def mark_saved(self, capture: Capture, origin: Origin) -> None:
        capture.document.mark_saved(capture.version, origin)
        self.edited.emit()

    def edit(self, edit: Edit) -> None:
        if self.parsed and self.parsed.workings:
            edit = replace(edit, change=partial(edits.keeping_roles, self.parsed, edit.change))
        self.edits.add(self.document, edit)

    def undo(self) -> None:
        self.edits.undo(self.document)

    def redo(self) -> None:
        self.edits.redo(self.document)

    def show_again(self) -> None:
        """Have the views draw themselves again, after a change of language or look. Nothing is trained again."""
        if not self.edits.busy and self.document.translate_example():
            self._prepare()
            self.edited.emit()
        elif not self.can_train:
            self._prepare()  # A refusal is a sentence, which must be said again in the new language.
        self.prepared_changed.emit()
        self._publish()

    # Training

    def configure(self, settings: Settings, at_once: bool = False) -> None:
        """Change the settings, which begins a new run if it alters the steps. `at_once` goes to the run's end."""
        self.document.settings = settings
        self._prepare(AT_END if at_once else AT_START)
        self.edited.emit()

    def train(self) -> None:
        self._playback.add(self.player.play)

    def step(self) -> None:
        def one_more() -> None:
            run, wanted = self.player.run, self.player.next_epoch
            assert run
            last = run.epochs if run.finished else run.goal
            if last < wanted <= limits.EPOCHS and not run.blew_up:
                self.configure(replace(self.settings, epochs=wanted))
            self._playback.follow_with(lambda: self.player.seek(wanted))

        self._playback.add(one_more)

    def step_back(self) -> None:
        self._playback.clear()
        self.player.seek(self.player.epoch - 1)

    def seek(self, epoch: float) -> None:
        self._playback.add(lambda: self.player.seek(epoch))

    def pause(self) -> None:
        self._playback.clear()
        self.player.pause()

    def reset(self) -> None:
        self.pause()
        self.seek(0)

    def apply(self, remedy: Remedy, trains: bool = True) -> None:
        if remedy.epoch is not None:
            self.seek(remedy.epoch)
            return
        settings = remedy.settings_from(self.settings)
        if settings == self.settings:
            self._playback.add(self.player.prolong)
        elif settings:
            self.configure(settings)
        elif change := remedy.change_to(self.table):
            self.edit(Edit(change))
        if trains:
            self.train()

    # Comparing runs

    def set_dragging(self, is_dragging: bool) -> None:
        """Say whether a slider is being dragged. The runs that flash by meanwhile are not listed."""
        self.is_dragging = is_dragging
        if self.state is State.READY:
            self.note_run()
        self._publish()

    def note_run(self) -> None:
        """List the run on screen, or bring its record up to date."""
        run, basis = self.player.run, self._basis
        if run and basis and run.epochs and not self.is_dragging:
            error = self.diagnosis.error_on_new_rows(run.problem)
            estimates = self.diagnosis.estimates(run.problem)
            self.change_runs(lambda runs: runs.note(run, basis.fingerprints, error, estimates))

    def change_runs(self, change: Callable[[RunHistory], None]) -> None:
        revision, annotations = self.runs.revision, self.runs.annotations
        change(self.runs)
        self._publish()
        if self.runs.annotations != annotations or (self.document.is_experiment and self.runs.revision != revision):
            self.edited.emit()

    def show_sweep(self, sweep: Sweep, problem: Problem) -> None:
        if self._basis and self._basis.problem is problem:
            self._sweep = sweep
            self._publish()

    # The state machine

    def _switch_to(self, document: Document, prepared: Fingerprinted | None) -> None:
        self.edits.clear()
        self._playback.clear()
        self._preparer.abandon()
        self.document, self.prepared, self.state = document, prepared, State.PREPARING
        self._basis = self._arrival = self._sweep = None
        self._view_state.threshold = 0.5
        self.player.load(None)
        self.opened.emit()

    def _table_changed(self, refits: bool) -> None:
        self._prepare(AT_END if refits else None)
        self.player.pause()
        self.edited.emit()

    def _prepare(self, arrival: PlaybackPosition | None = None) -> None:
        table, settings, decisions = self.table, self.settings, self.document.decisions
        earlier = self._basis if self._basis and self._basis.table is table else self.prepared
        self.state = State.PREPARING
        self._arrival = arrival or self._arrival
        self._preparer.start(
            lambda progress: with_fingerprints(prepare(table, settings, decisions, earlier, progress)),
            self._on_prepared,
            _("Reading the columns…"),
            failed=self._give_up,
        )
        self._publish()

    def _give_up(self) -> None:
        self.state = State.STALE
        self._arrival = None
        self.pause()
        self.prepared_changed.emit()
        self._publish()

    def _on_prepared(self, prepared: Fingerprinted, is_new_document: bool = False) -> None:
        """Take the pipeline's answer: decide what becomes of the run on screen, and then tell the views."""
        basis, position, arrival = self._basis, self.player.position, self._arrival
        change = Change(
            has_rows=prepared.parsed.data_rows > 0,
            has_plan=prepared.plan is not None,
            has_result=position is not None,
            same_training=basis is not None and same_training(basis, prepared, position.epochs if position else 0),
            same_validation=basis is not None and same_validation(basis.problem, prepared.problem),
            new_run_wanted=arrival is not None or self._playback.is_waiting,
        )
        state, fate = transition(change)
        self.prepared, self._arrival = prepared, None
        if fate in (Fate.RESTART, Fate.CLEAR) and not is_new_document:
            self.note_run()
            self.runs.move_on()
        if fate is Fate.MARK_STALE:  # The tuning stays that of the result, which an undo may bring back.
            self.document.decisions = replace(self.document.decisions, split=prepared.split)
        else:
            self._base_run_on(prepared, fate, position if fate is Fate.REPLAY else arrival)
        self.state = state
        self.prepared_changed.emit()
        self._publish()
        self._playback.go_on()

    def _base_run_on(self, prepared: Fingerprinted, fate: Fate, position: PlaybackPosition | None) -> None:
        before, problem = self._basis, prepared.problem
        self._basis = prepared if prepared.plan else None
        self.document.decisions = prepared.decisions
        if not before or before.problem is not problem or differ_beyond_the_rate(before.settings, prepared.settings):
            self._sweep = None
        if prepared.plan is None or problem is None:
            self.player.load(None)
            return
        if fate is Fate.KEEP:
            self.player.carry_over(prepared.plan, prepared.settings)
            self.note_run()
            if position is AT_END:
                self.player.seek(math.inf)
        else:
            self.player.load(prepared.new_run(position.epochs if position else 0), position)
        self.diagnosis.start(prepared.parsed, problem)

    def _diagnosed(self) -> None:
        if self.runs.current:
            self.note_run()
        self._publish()

    def _publish(self) -> None:
        """Make the scene that every view draws, unless this state is expected to pass within a moment."""
        is_passing = self.state is State.PREPARING or self.player.is_catching_up or self.diagnosis.busy
        if self._grace.holds_back(is_passing):
            return
        snapshot, sample = self.player.snapshot, self.player.sample
        self.scene = self.fingerprints = None
        if snapshot and sample and self._basis:
            self.fingerprints = self._basis.fingerprints
            fingerprint, previous = self._basis.fingerprint, self.runs.previous
            if previous and previous.fingerprint != fingerprint:
                previous = None
            selected = self._view_state.selected if self._basis.table is self.table else None
            overlays, view = self.runs.overlays(fingerprint), self._view_state
            ranges = view.ranges if len(view.ranges) == snapshot.problem.size else ()
            self.scene = Scene(
                snapshot,
                sample,
                selected,
                previous,
                overlays,
                self._sweep,
                view.concealed,
                ranges,
                self.is_dragging,
                view.threshold,
            )
        self.scene_changed.emit()
