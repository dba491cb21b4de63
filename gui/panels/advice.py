"""The formula in plain words, the findings with their remedies, and a plot of each column's effect."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QGridLayout

from gui.state.jobs import Enquiry
from gui.state.workspace import Workspace
from gui.views.base import Panel, PlotCard, show_remedies
from gui.widgets.controls import button, choice, set_items
from gui.widgets.labels import Line, Text
from gui.widgets.layout import STRETCH, card, column, holder, row, scrolling
from model.data.terms.learned import Variable
from model.i18n import N_, _, language, sentences
from model.plotting.effect import EffectPlot
from model.plotting.scene import Scene
from model.progress import Progress
from model.results.effects import Effects
from model.results.new_rows import Extent, extents
from model.text.explanation import Explanation
from model.text.formula_advice import what_was_checked
from model.text.verdict import Finding
from model.training.problem import Problem

type _Described = tuple[Effects, dict[Variable, Extent]]
_MOST = 16
_PLOTS = 4


class AdviceTab(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.findings: list[Finding] = []
        self.summary, self.checked = Text(), Text(muted=True)
        self.summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.texts = [Text() for _at in range(_MOST)]
        self.buttons, self.alternatives = (
            [button("", partial(self._apply, at, which)) for at in range(_MOST)] for which in range(2)
        )
        lines = (
            column(text, row(*remedies, STRETCH))
            for text, *remedies in zip(self.texts, self.buttons, self.alternatives, strict=True)
        )
        self._cards = list(map(card, lines))
        self._plots = [EffectPlot() for _at in range(_PLOTS)]
        self.plot_cards = [PlotCard(workspace, plot) for plot in self._plots]
        self.page = choice(N_("Columns"))
        self.page.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.page.activated.connect(self.refresh)
        self._summarised: object = None
        self._description = Enquiry[_Described](workspace.jobs, self.refresh)
        grid = QGridLayout()
        grid.setSpacing(2)
        for at, plot_card in enumerate(self.plot_cards):
            plot_card.hide()
            grid.addWidget(plot_card, *divmod(at, 2))
        self._about_plots = Line(size=0.92)
        self._effects = holder(column(grid, row(self._about_plots, self.page), spacing=2, shares=(1,)))
        words = scrolling(holder(column(*self._cards, self.summary, self.checked, STRETCH, spacing=8), 6))
        holder(row(words, self._effects, shares=(2, 3)), 4, self)

    def refresh(self) -> None:
        scene = self.bench.current_scene
        described = self._description.ask(scene.problem, partial(_describe, scene.problem)) if scene else None
        self._show_findings()
        self._show_summary(scene, described)
        self._show_effects(described[0] if described else None)

    def _show_findings(self) -> None:
        self.findings = self.bench.findings
        for at, shown in enumerate(self._cards):
            shown.setVisible(at < len(self.findings))
        for finding, text, *buttons in zip(self.findings, self.texts, self.buttons, self.alternatives, strict=False):
            text.setText(finding.text)
            show_remedies(buttons, finding.remedies)

    def _show_summary(self, scene: Scene | None, described: _Described | None) -> None:
        diagnostics = self.bench.diagnosis.of(scene.problem) if scene else None
        if not (scene and diagnostics and described):
            self._summarised = None
            self.summary.setText("")
            self.checked.setText(_("Checking…") if scene else _("Train to get advice."))
            return
        if (basis := (diagnostics, language(), scene.snapshot.is_optimal)) != self._summarised:
            self._summarised = basis
            said = Explanation.of(scene.snapshot, diagnostics, *described)
            self.summary.setText("\n\n".join([sentences(said.opening), *said.effects, said.limits]))
        self.checked.setText(what_was_checked(diagnostics, self.findings))

    def _show_effects(self, effects: Effects | None) -> None:
        count = len(effects) if effects else 0
        starts = range(0, count, _PLOTS)
        pages = [
            _("{first}–{last} of {count}").format(first=at + 1, last=min(count, at + _PLOTS), count=count)
            for at in starts
        ]
        set_items(self.page, pages, max(0, min(self.page.currentIndex(), len(pages) - 1)))
        self.page.setVisible(count > _PLOTS)
        self._about_plots.setText(_("Largest first; other columns held typical.") if count > 1 else "")
        for at, (plot, plot_card) in enumerate(
            zip(self._plots, self.plot_cards, strict=True), _PLOTS * max(0, self.page.currentIndex())
        ):
            before, plot.effect = plot.effect, effects[at] if effects and at < count else None
            plot_card.setVisible(plot.effect is not None)
            if plot.effect is not before:
                plot_card.refresh_if_visible()

    def _apply(self, at: int, which: int) -> None:
        if self.bench.current_scene:
            self.apply(self.findings[at].remedies[which])


def _describe(problem: Problem, progress: Progress) -> _Described:
    effects = Effects(problem)
    effects.largest(_PLOTS + 1)
    return effects, extents(problem.dataset)
