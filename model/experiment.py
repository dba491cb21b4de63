"""A piece of work that can be put away and taken up again exactly as it was."""

from dataclasses import dataclass, field

from .data.edits import pin_roles
from .data.table import Table
from .pipeline import Decisions, Prepared
from .results.comparison import Record
from .results.snapshot import Snapshot
from .training.settings import Settings


@dataclass(frozen=True)
class PlaybackPosition:
    """Given its decisions a run is deterministic, so the one on screen is stored as how far it had come."""

    epochs: int
    epoch: int
    exact: bool = False
    name: str = ""
    number: int = 0
    """What the run is listed as: see `Record`."""
    overlaid: bool = False


@dataclass(frozen=True, eq=False)
class Experiment:
    table: Table
    settings: Settings = field(default_factory=Settings)
    runs: tuple[Record, ...] = ()
    position: PlaybackPosition | None = None
    decisions: Decisions = field(default_factory=Decisions)
    prepared: Prepared | None = None
    """Whatever has been computed from the table already, for `prepare` to reuse."""
    notes: tuple[str, ...] = ()
    """What the user must be told on opening it."""

    @classmethod
    def of(cls, prepared: Prepared, runs: tuple[Record, ...], position: PlaybackPosition | None) -> Experiment:
        """With nothing left for a later version of the program to decide otherwise."""
        table = pin_roles(prepared.parsed) if prepared.problem else prepared.table
        return cls(table, prepared.settings, runs, position, prepared.decisions, prepared)


def train_to_position(prepared: Prepared, position: PlaybackPosition | None) -> Snapshot:
    """Train a new run and return its epoch at `position`, or with None its last one."""
    if position is None:
        return Snapshot.final(prepared.new_run().train())
    run = prepared.new_run(position.epochs).train(until=position.epochs)
    return Snapshot(run, min(position.epoch, run.epochs), position.exact)
