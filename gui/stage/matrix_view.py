"""ŷ = Xw + b, drawn with this epoch's numbers. One row is picked out, to show how its prediction comes about."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen

from gui.state.workspace import Workspace
from gui.views.base import Panel
from gui.widgets import theme
from model.arrays import Matrix
from model.i18n import number
from model.plotting.scene import Scene
from model.results.arithmetic import update_from
from model.text.steps import Step, feature_letter
from model.text.worked_example import WorkedExample

_MOST_ROWS = 6
_MOST_COLUMNS = 5


class MatrixView(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.row = 0
        self._cell = QSizeF(1, 1)

    def refresh(self) -> None:
        self.update()

    def blocks(self, scene: Scene) -> list[tuple[str, list[list[str]]]]:
        """From left to right: a matrix under its name and shape, or a sign with no cells."""
        problem, parameters = scene.problem, scene.snapshot.trained
        count, rows = len(problem.dataset.features), problem.dataset.training
        x, letter = problem.scaling.apply(problem.dataset.x(rows[:_MOST_ROWS])), feature_letter(problem).upper()

        def cells(values: Matrix, height: int, width: int) -> list[list[str]]:
            shown = [[number(value, 3) for value in line[:_MOST_COLUMNS]] for line in values[:_MOST_ROWS]]
            if width > _MOST_COLUMNS:
                shown = [[*line, "…"] for line in shown]
            return [*shown, ["⋮"] * len(shown[0])] if height > _MOST_ROWS else shown

        blocks = [
            (f"{letter}  ({len(rows)} × {count})", cells(x[:, :count], len(rows), count)),
            ("×", []),
            (f"w  ({count} × 1)", cells(parameters[:count, None], count, 1)),
        ]
        if problem.settings.intercept:
            blocks += [("+", []), ("b", cells(parameters[None, count:], 1, 1))]
        return [*blocks, ("=", []), ("ŷ", cells((x @ parameters)[:, None], len(rows), 1))]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.row = min(max(0, int(event.position().y() / self._cell.height()) - 2), _MOST_ROWS - 1)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (scene := self.bench.scene) is None:
            return
        blocks, colours = self.blocks(scene), theme.colours()
        widths = [len(cells[0]) if cells else 0.6 for _name, cells in blocks]
        cell = self._cell = QSizeF(self.width() / (sum(widths) + 0.6), self.height() / (_MOST_ROWS + 5))
        row, left = min(self.row, scene.problem.rows - 1), 0.3 * cell.width()
        with QPainter(self) as painter:
            font = self.font()
            font.setPixelSize(max(8, int(min(cell.width() / 3.9, cell.height() / 1.8))))
            painter.setFont(font)
            for at, ((name, cells), width) in enumerate(zip(blocks, widths, strict=True)):
                box = QRectF(left, 2 * cell.height(), width * cell.width(), len(cells) * cell.height())
                left = box.right()
                painter.setPen(QColor(colours.text))
                title = QRectF(
                    box.left() - cell.width(),
                    (1 if cells else 2) * cell.height(),
                    box.width() + 2 * cell.width(),
                    cell.height(),
                )
                painter.drawText(title, Qt.AlignmentFlag.AlignCenter, name)
                if cells:
                    lit = QRectF(box.left(), box.top() + row * cell.height(), box.width(), cell.height())
                    painter.fillRect(lit if at in (0, len(blocks) - 1) else box, QColor(colours.selection))
                    self._paint_matrix(painter, box, cells)
            self._paint_sum(painter, scene, row)

    def _paint_matrix(self, painter: QPainter, box: QRectF, cells: list[list[str]]) -> None:
        for down, line in enumerate(cells):
            for across, text in enumerate(line):
                corner = box.topLeft() + QPointF(across * self._cell.width(), down * self._cell.height())
                painter.drawText(QRectF(corner, self._cell), Qt.AlignmentFlag.AlignCenter, text)
        painter.setPen(QPen(QColor(theme.colours().text), theme.pixels(1.5)))
        for side, lip in ((box.left(), theme.pixels(6)), (box.right(), -theme.pixels(6))):
            corners = ((side + lip, box.top()), (side, box.top()), (side, box.bottom()), (side + lip, box.bottom()))
            painter.drawPolyline([QPointF(*corner) for corner in corners])

    def _paint_sum(self, painter: QPainter, scene: Scene, row: int) -> None:
        snapshot = scene.snapshot
        if snapshot.run.plan.batch_size is None:
            worked = WorkedExample(update_from(snapshot.run, snapshot.epoch), row, digits=3)
            box = QRectF(0, (_MOST_ROWS + 3) * self._cell.height(), self.width(), 2 * self._cell.height())
            painter.setPen(QColor(theme.colours().actual))
            painter.drawText(
                box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, " ".join(worked.written_out(Step.PREDICT))
            )
