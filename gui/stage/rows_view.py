"""The table as a lesson shows it: only the columns in use, and the figures that the step speaks of."""

from collections.abc import Collection

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QSizePolicy

from gui.state.workspace import Workspace
from gui.views.base import Panel
from gui.widgets import theme
from gui.widgets.grid import Grid
from gui.widgets.layout import column, holder
from model.i18n import N_
from model.text.worked_rows import worked_rows


class RowsView(Panel):
    def __init__(self, workspace: Workspace, figures: Collection[str]) -> None:
        super().__init__(workspace)
        self._figures = figures
        self.grid = Grid(N_("Data table"))
        holder(column(self.grid), into=self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        totals = 2 if "totals" in self._figures else 0
        return QSize(theme.pixels(300), theme.pixels(22) * (self.bench.table.height + totals) + theme.pixels(28))

    def refresh(self) -> None:
        scene, parsed = self.bench.current_scene, self.bench.parsed
        if scene and parsed:
            self.grid.show_rows(worked_rows(parsed, scene.snapshot, self._figures, scene.concealed))
