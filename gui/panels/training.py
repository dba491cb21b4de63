"""The four plots of training."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout

from gui.state.workspace import Workspace
from gui.views.base import Panel, PlotCard, swapped
from gui.widgets.controls import tool_button
from gui.widgets.layout import holder
from gui.widgets.retranslate import say
from model.i18n import N_
from model.plotting.loss import LossPlot
from model.plotting.suited import beside_the_loss
from model.results.snapshot import best_epoch
lazy from gui.views.dragged_cards import card_for


class TrainingTab(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._loss = LossPlot()
        self.logarithmic = say(QCheckBox(), text=N_("log"), toolTip=N_("Logarithmic scale"))
        self.logarithmic.setChecked(True)
        self.logarithmic.toggled.connect(self._rescale)
        self.best = tool_button(
            self._go_to_best, text=N_("★ Best"), toolTip=N_("Go to the epoch with the lowest validation loss.")
        )
        self.cards = [PlotCard(workspace, self._loss, self.logarithmic, self.best)]
        self.cards += (PlotCard(workspace, plot()) for plot in beside_the_loss(None))
        self._grid, self._abreast = QGridLayout(), 0
        self._grid.setSpacing(2)
        self._arrange(2)
        holder(self._grid, 4, self)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange(4 if self.width() > 3 * self.height() else 2)

    def _arrange(self, abreast: int) -> None:
        if abreast != self._abreast:
            self._abreast = abreast
            for at, card in enumerate(self.cards):
                self._grid.addWidget(card, *divmod(at, abreast))
                self._grid.setColumnStretch(at, int(at < abreast))
                self._grid.setRowStretch(at, int(at < len(self.cards) // abreast))

    def refresh(self) -> None:
        for at, plot in enumerate(beside_the_loss(self.bench.scene.problem if self.bench.scene else None), 1):
            if type(self.cards[at].plot) is not plot:
                self.cards[at] = swapped(self.cards[at], card_for(self.workspace, plot))
        scene = self.bench.current_scene
        self.best.setVisible(bool(scene and scene.problem.validation and scene.snapshot.run.epochs))

    def _go_to_best(self) -> None:
        if self.bench.current_scene:
            self.bench.seek(best_epoch(self.bench.current_scene.snapshot.run) or 0)

    def _rescale(self, logarithmic: bool) -> None:
        self._loss.logarithmic = logarithmic
        self.cards[0].refresh()
