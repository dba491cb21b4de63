"""What is exported."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..data.columns import ParsedTable
from ..data.table import Table
from ..results.comparison import Record
from ..results.snapshot import Snapshot
lazy from ..lessons.hand_in import HandIn
lazy from ..results.score import Score

# Named in the fields themselves, these lazy imports would be loaded at once.
type _HandIn = HandIn | None
type _Scores = Mapping[str, Score]


@dataclass(frozen=True, eq=False)
class Subject:
    parsed: ParsedTable
    snapshot: Snapshot
    in_file: Table | None = None
    """The table as its file has it."""
    plot_kind: str = "training"
    semicolons: bool | None = None
    """Whether a spreadsheet parts arguments with them. None leaves it to the table's decimal mark and the system's."""
    statistics: bool = True
    source: str = ""
    """The name of the file, or the example."""
    runs: Sequence[Record] = ()
    periods: int | None = None
    """To forecast, if the user has said how many."""
    hand_in: _HandIn = None
    scores: _Scores = field(default_factory=dict)
    """Of this formula on other files, by their names."""
