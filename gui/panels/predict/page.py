"""What the pages of the Predict tab have in common."""

from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from model.data.terms.learned import Variable
from model.results.curve import Curve, is_curve
from model.results.diagnostics import Diagnostics
from model.results.forecast import Forecaster
from model.results.intervals import Margins
from model.results.new_rows import Extent, extents, typed_value
from model.results.outlook import Outlook
from model.results.snapshot import Snapshot
from model.text.curve_tables import MOST_TARGETS
from model.training.problem import Problem

type Points = list[tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Groundwork:
    """What the pages need to know of a problem, whatever the epoch. It is slow, so a job works it out."""

    problem: Problem
    ranges: dict[Variable, Extent]
    margins: Margins | None
    forecaster: Forecaster | None
    unknowns: list[int]
    """Rows to read backwards."""

    @classmethod
    def of(cls, problem: Problem, found: Diagnostics | None) -> Groundwork:
        ranges = extents(problem.dataset)
        for variable, extent in ranges.items():
            if extent.typical:  # The first reading of a date is slow, so it is done here and not at a keystroke.
                typed_value(variable, extent.typical)
        unknowns = Curve(problem).unknowns()[:MOST_TARGETS].tolist() if is_curve(problem) else []
        return cls(
            problem, ranges, Margins.of(problem, found.influence if found else None), Forecaster.of(problem), unknowns
        )

    @property
    def outlook(self) -> Outlook | None:
        return self.forecaster.outlook if self.forecaster else None

    @property
    def periods(self) -> int:
        """To forecast; 0 if it is no series."""
        return self.forecaster.usual_periods if self.forecaster else 0

    @property
    def typed_targets(self) -> str:
        """The targets of the `unknowns`, as the user would type them."""
        own, actual = self.problem.dataset.target.own, self.problem.dataset.actual[self.unknowns]
        mark = (own.decimal or ".") if isinstance(own, Variable) else "."
        return "; ".join(f"{y:.15g}".replace(".", mark) for y in actual)


class Page(QWidget):
    """One kind of question to put to the formula, with its answer."""

    changed = Signal()
    """The question has changed, or a job has brought its answer, so `answer` is to be called again."""

    def set_up(self, groundwork: Groundwork, suggests: bool) -> None:
        """Get ready for a new problem. If it `suggests`, the table's own question replaces the one that was typed."""
        raise NotImplementedError

    def answer(self, snapshot: Snapshot | None, groundwork: Groundwork | None) -> Points:
        """Show the answer, and return the points to mark on the curve. With no snapshot, clear the answer."""
        raise NotImplementedError
