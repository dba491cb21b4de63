"""What is known about the formula on screen beyond its training. It takes a pass over the rows, and so comes later."""

from PySide6.QtCore import QObject, Signal

from gui.state.jobs import Jobs, Worker
from model.data.columns import ParsedTable
from model.i18n import language
from model.results.diagnostics import Diagnostics, diagnose
from model.results.estimates import Estimates
from model.text.formula_advice import formula_findings
from model.text.verdict import Finding
from model.training.problem import Problem


class Diagnosis(QObject):
    arrived = Signal()

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = Worker(jobs)
        self._requested_problem: Problem | None = None
        self._known: tuple[ParsedTable, Diagnostics] | None = None
        self._estimates: Estimates | None = None
        self._findings: dict[str, list[Finding]] = {}
        """By language."""

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def start(self, parsed: ParsedTable, problem: Problem) -> None:
        """Diagnose `problem`, unless it is the one that was last requested."""
        if problem is self._requested_problem:
            return
        self._requested_problem = problem
        self._worker.start(
            lambda progress: (parsed, diagnose(parsed, problem, progress), Estimates.of(parsed, problem)), self._take
        )

    def of(self, problem: Problem | None) -> Diagnostics | None:
        return self._known[1] if self._known and self._known[1].problem is problem else None

    def findings(self, problem: Problem) -> list[Finding]:
        if self._known is None or self.of(problem) is None:
            return []
        if language() not in self._findings:
            self._findings[language()] = formula_findings(*self._known)
        return self._findings[language()]

    def error_on_new_rows(self, problem: Problem) -> float | None:
        diagnostics = self.of(problem)
        return diagnostics.cross_validation.error if diagnostics and diagnostics.cross_validation else None

    def estimates(self, problem: Problem) -> Estimates | None:
        return self._estimates if self.of(problem) else None

    def _take(self, known: tuple[ParsedTable, Diagnostics, Estimates | None]) -> None:
        self._known, self._estimates, self._findings = known[:2], known[2], {}
        self.arrived.emit()
