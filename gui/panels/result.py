"""The formula, its figures and the verdict."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QMenu, QSizePolicy, QToolButton

from gui.state.jobs import Worker
from gui.state.transition import State
from gui.state.workspace import Workspace
from gui.views.base import Panel, copy_text, show_remedies
from gui.views.figures import Figures
from gui.widgets import theme
from gui.widgets.controls import button
from gui.widgets.formula import FormulaView
from gui.widgets.grid import Grid
from gui.widgets.labels import Line, Text
from gui.widgets.layout import card, column, holder, row
from gui.widgets.retranslate import say
from model.i18n import N_, _, sentences, shortened
from model.plotting.scene import Scene
from model.reporting.exports import FORMULA_FORMATS, SPREADSHEET, FormulaFormat, uses_semicolons
from model.reporting.subject import Subject
from model.text import statistics_notes, tables
from model.text.advice import at_epoch
from model.text.offers import MOST_ANSWERS, answers_to
from model.text.outcome import about_formula
from model.text.verdict import Command, Finding, Remedy, Tone, verdict
lazy from model.export.spreadsheet.one_cell import first_row
lazy from model.text.explanation import on_new_rows

_TONES = {Tone.NEUTRAL: "muted", Tone.GOOD: "optimum", Tone.CAUTION: "caution", Tone.BAD: "danger"}


class ResultPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.formula = FormulaView()
        self.figures, self.verdict, self.notes = Figures(), Text(), Line(size=0.92)
        self.constants = Text()
        self.constants.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.verdict.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.copy = say(QToolButton(popupMode=QToolButton.ToolButtonPopupMode.MenuButtonPopup), text=N_("Copy"))
        self.copy.setObjectName("copy_formula")
        self.copy.clicked.connect(lambda: self._copy(FORMULA_FORMATS[0]))
        self.copy.setMenu(QMenu(self))
        for form in FORMULA_FORMATS:
            say(self.copy.menu().addAction("", partial(self._copy, form)), text=form.title)
        self._other_separator = self.copy.menu().addAction("", self._copy_with_other_separator)
        self.copy.menu().aboutToShow.connect(self._name_other_separator)
        self._copier = Worker(workspace.jobs)
        self.exact = say(
            QCheckBox(), text=N_("Exact solution"), toolTip=N_("Show the best coefficients instead of this epoch's.")
        )
        self.exact.clicked.connect(lambda: self.bench.player.show_exact(self.exact.isChecked()))
        self.show_weights = say(QCheckBox(), text=N_("Standardised"), toolTip=N_("Show the standardised weights."))
        self.show_weights.toggled.connect(self.refresh)
        self.weights = Grid(N_("Standardised"))
        self.buttons = [button("", partial(self._answer, at)) for at in range(MOST_ANSWERS)]
        self.on_new_rows, self.finding = Line("text", snug=True), Text()
        self.finding.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.remedy, self.alternative = (button("", partial(self._apply_remedy, at)) for at in range(2))
        self._found: Finding | None = None
        self._answers: list[Remedy] = []
        self._colour: object = None
        top = row(self.formula, column(self.copy, None), shares=(1,))
        said = row(self.verdict, *self.buttons, shares=(1,))
        said.addStrut(self.buttons[0].sizeHint().height())
        self._finding_line = holder(row(self.finding, self.remedy, self.alternative, shares=(1,)))
        figures = row(self.figures, self.exact, self.show_weights, spacing=10)
        remarks = row(self.on_new_rows, self.notes, spacing=10)
        lines = column(top, self.constants, figures, remarks, self.weights, said, self._finding_line, spacing=3)
        holder(column(card(lines)), into=self)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def refresh(self) -> None:
        scene, is_current = self.bench.scene, self.bench.current_scene is not None
        finding, answers = self._what_to_say()
        notes = []
        if scene:
            snapshot = scene.snapshot
            figures = tables.figures(snapshot, self.bench.player.residuals)
            if snapshot.is_a_random_guess:
                self.formula.invite(
                    _("Press Train to find the formula for {name}.").format(name=snapshot.formula.target.name)
                )
                figures = []
            else:
                self.formula.show_formula(snapshot.formula, is_current and finding.tone is not Tone.BAD)
            self.figures.show_figures(figures)
            self.exact.setChecked(snapshot.exact)
            notes = [*statistics_notes.about_misfit(scene.problem), *about_formula(scene.problem)]
            if self.show_weights.isChecked():
                self.weights.show_rows(tables.weights_table(snapshot))
                self.weights.setFixedHeight(theme.pixels(22) * min(scene.problem.size, 5) + theme.pixels(28))
        else:
            self.formula.show_formula(None, False)
            self.figures.show_figures([])
        if scene and scene.snapshot.is_optimal and (found := self.bench.diagnosis.of(scene.problem)):
            self.constants.setText(sentences(statistics_notes.about_constants(found.constants)))
        else:
            self.constants.setText("")
        self.constants.setVisible(bool(scene and scene.problem.dataset.curve))
        self.notes.setText(sentences(notes))
        self.notes.setVisible(bool(notes))
        self.weights.setVisible(bool(scene) and self.show_weights.isChecked())
        self.exact.setEnabled(is_current and scene is not None and scene.problem.optimum.exists)
        self.copy.setEnabled(
            is_current and scene is not None and scene.snapshot.has_formula and not scene.snapshot.is_a_random_guess
        )
        self._say(finding, answers)
        self._assess(scene)

    def _what_to_say(self) -> tuple[Finding, list[Remedy]]:
        state, scene, prepared = self.bench.state, self.bench.current_scene, self.bench.prepared
        if scene and scene.snapshot.is_a_random_guess and self.bench.document.origin.example:
            text, offer = (
                _("New to this? A short course begins with one line through eight points."),
                _("Start learning"),
            )
            if lessons := self.workspace.progress.student.lessons:
                title = shortened(next(reversed(lessons.values())).title, 40)
                text, offer = (
                    _("Not trained yet. The last lesson was “{title}”.").format(title=title),
                    _("Continue learning"),
                )
            return Finding("invitation", text, tone=Tone.NEUTRAL), [Remedy(offer, command=Command.LEARN)]
        if scene:
            is_doubted = bool(self.bench.diagnosis.findings(scene.problem))
            finding = verdict(scene.snapshot, is_doubted)
            found = self.bench.diagnosis.of(scene.problem)
            if found and found.outlook and scene.snapshot.is_optimal and not self.workspace.in_lesson:
                return finding, [*finding.remedies, Remedy(_("Forecast"), command=Command.FORECAST)]
            return finding, finding.remedies
        if state is State.STALE:
            text = _("Out of date: the table has changed since this was trained.")
            return Finding("stale", text), [Remedy(_("Train again"))]
        if self.bench.can_train or prepared is None:
            return Finding("reading", _("Reading the columns…"), tone=Tone.NEUTRAL), []
        return Finding("refused", str(prepared.refusal)), answers_to(prepared.refusal, prepared.parsed)

    def _say(self, finding: Finding, answers: list[Remedy]) -> None:
        self.verdict.setText(finding.text)
        colour = getattr(theme.colours(), _TONES[finding.tone])
        if (colour, theme.colours()) != self._colour:
            self._colour = (colour, theme.colours())
            self.finding.setStyleSheet(f"color: {theme.colours().caution}")
            self.verdict.setStyleSheet(f"color: {colour}")
        self._answers = answers
        show_remedies(self.buttons, answers)

    def _assess(self, scene: Scene | None) -> None:
        """While a point is dragged, or the answer is awaited, the line keeps its room, so the plots hold still."""
        diagnosis = self.bench.diagnosis
        is_trained = scene is not None and bool(scene.snapshot.run.epochs or scene.snapshot.exact)
        diagnostics = diagnosis.of(scene.problem) if scene and is_trained and scene.snapshot.has_formula else None
        self.on_new_rows.setText(on_new_rows(diagnostics, scene.snapshot) if diagnostics and scene else "")
        self.on_new_rows.setVisible(is_trained)
        self._found = None
        if diagnostics and scene and self.bench.current_scene and not self.workspace.in_lesson:
            self._found = next(iter(at_epoch(diagnosis.findings(diagnostics.problem), scene.snapshot)), None)
        buttons, remedies = [self.remedy, self.alternative], self._found.remedies if self._found else []
        for offered in buttons:
            offered.setEnabled(bool(remedies))
        if not (self.bench.is_dragging or (is_trained and diagnosis.busy)):
            self.finding.setText(self._found.text if self._found else "")
            show_remedies(buttons, remedies)
            self._finding_line.setVisible(self._found is not None)

    def _answer(self, at: int) -> None:
        self.apply(self._answers[at])

    def _apply_remedy(self, at: int) -> None:
        if self._found:
            self.apply(self._found.remedies[at])

    def _subject(self) -> Subject | None:
        scene, parsed = self.bench.current_scene, self.bench.parsed
        if scene and scene.snapshot.has_formula and parsed:
            return Subject(parsed, scene.snapshot, self.bench.document.in_file)
        return None

    def _copy(self, form: FormulaFormat, subject: Subject | None = None) -> None:

        given = subject or self._subject()
        if given and form.reads_cells:
            line = first_row(given.in_file or given.parsed.table)
            remark = _("Copied. Paste it beside the table in row {row}, and fill it down.").format(row=line)
            self._copier.start(
                lambda _progress: form.text(given),
                partial(copy_text, self.requests, remark=remark),
                _("Reading the columns…"),
            )
        elif given:
            copy_text(self.requests, form.text(given))

    def _name_other_separator(self) -> None:
        has_semicolons = (subject := self._subject()) and uses_semicolons(subject)
        self._other_separator.setText(
            _("Formula for a spreadsheet that writes MAX(1.5,2)")
            if has_semicolons
            else _("Formula for a spreadsheet that writes MAX(1,5;2)")
        )

    def _copy_with_other_separator(self) -> None:
        if subject := self._subject():
            self._copy(SPREADSHEET, replace(subject, semicolons=not uses_semicolons(subject)))
