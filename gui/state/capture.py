"""A document as it stood at one moment, for a job to save while the user goes on."""

from dataclasses import dataclass

from gui.state.document import Document, Version
from gui.state.transition import same_training
from model.experiment import Experiment, PlaybackPosition
from model.pipeline import Decisions, Fingerprinted, prepare
from model.progress import Progress
from model.results.comparison import Record
from model.training.run import Run


@dataclass(frozen=True, eq=False)
class Capture:
    document: Document
    version: Version
    decisions: Decisions
    earlier: Fingerprinted | None
    """The last table that was prepared, which need not be this one."""
    basis: Fingerprinted | None
    """What the run on screen began from."""
    run: Run | None
    position: PlaybackPosition | None
    runs: tuple[Record, ...]
    current: Record | None

    def experiment(self, progress: Progress) -> Experiment:
        prepared = prepare(self.version.table, self.version.settings, self.decisions, self.earlier, progress)
        if self.basis and self.position and same_training(self.basis, prepared, self.position.epochs):
            return Experiment.of(prepared, self.runs, self.position)
        # A result that is out of date cannot be made again from this table, so it joins the earlier runs.
        return Experiment.of(prepared, (*self.runs, self.current) if self.current else self.runs, None)
