"""How the user has asked for a file to be read."""

from dataclasses import dataclass, field

from ..table import ValueFormat
from .cell_range import CellRange


@dataclass(frozen=True)
class ReadOptions:
    """The user's word on how to read a file. Whatever is None is worked out from the file."""

    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    """Counts the sheet's rows from 1. With 0 there is no header."""
    sheet: str | None = None
    value_format: ValueFormat = field(default_factory=ValueFormat)
    cell_range: CellRange | None = None
    use_current_rules: bool = False
    """Whether an experiment's automatic choices are made anew, and not restored as they were saved."""
