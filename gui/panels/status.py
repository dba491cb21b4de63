"""The status line: what was assumed about the table, passing remarks, and long jobs with their Cancel."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QProgressBar, QStatusBar, QToolButton

from gui.state.jobs import Job
from gui.state.workspace import Workspace
from gui.widgets.controls import tool_button
from gui.widgets.labels import Line
from gui.widgets.layout import STRETCH, holder, row
from gui.widgets.retranslate import say
from model.i18n import N_, _, ngettext
from model.text.assumptions import assumptions

_REFRESH = 100
_REMARK_LASTS = 8000
_AFTER_CANCEL = 500
"""Milliseconds before the next job is shown, so that a double click does not cancel it too."""


class StatusLine(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(sizeGripEnabled=False)
        self.bench = workspace.bench
        self._jobs = workspace.jobs
        self._shown_job: Job | None = None
        self.facts = Line(snug=True)
        self.remark = Line("caution", snug=True)
        self.change = QToolButton()
        self.job = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.bar = QProgressBar(maximum=100, textVisible=False)
        self.bar.setMaximumSize(140, 10)
        self.cancel = tool_button(self._cancel, text=N_("Cancel"))
        self.progress = holder(row(self.job, say(self.bar, accessibleName=N_("Progress")), self.cancel))
        self.progress.hide()
        self.remark.hide()
        line = row(self.facts, self.change, self.remark, STRETCH, self.progress)
        self.addWidget(holder(line), 1)
        line.setContentsMargins(8, 0, 8, 0)
        self._fade = QTimer(self, singleShot=True, interval=_REMARK_LASTS)
        self._fade.timeout.connect(lambda: self._remark(""))
        self._watch = QTimer(self, singleShot=True)
        self._watch.timeout.connect(self._show_progress)
        self.bench.prepared_changed.connect(self._show_facts)
        self.bench.opened.connect(lambda: self._remark(""))
        workspace.requests.remark_wanted.connect(self._remark)
        self._jobs.started.connect(self._watch_jobs)

    def _watch_jobs(self) -> None:
        if not self._watch.isActive():
            self._watch.start(_REFRESH)

    def _show_progress(self) -> None:
        job = self._shown_job = next((job for job in self._jobs.running if job.label), None)
        self.progress.setVisible(job is not None)
        if job:
            self.job.setText(job.label)
            self.bar.setValue(int(100 * job.fraction))
            self._watch.start(_REFRESH)

    def _cancel(self) -> None:
        """Cancel only the job that is named beside the button, even if it has just ended and another goes on."""
        if self._shown_job:
            self._jobs.cancel(self._shown_job)
        self._shown_job = None
        self.progress.hide()
        self._watch.start(_AFTER_CANCEL)

    def _remark(self, text: str) -> None:
        self.remark.setText(text)
        self.remark.setVisible(bool(text))
        if text:
            self._fade.start()

    def _show_facts(self) -> None:
        prepared = self.bench.prepared
        if prepared is None:
            return
        parsed, dataset = prepared.parsed, prepared.problem.dataset if prepared.problem else None
        rows, features = parsed.data_rows, len(dataset.features if dataset else parsed.features)
        size = [
            ngettext("{count:,} row", "{count:,} rows", rows).format(count=rows),
            ngettext("{count} feature", "{count} features", features).format(count=features),
        ]
        self.facts.setText(" · ".join(_(", ").join(part) for part in (size, assumptions(parsed, dataset)) if part))
