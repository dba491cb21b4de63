"""The table's headers. Qt's own painting asks about every selected cell, which takes minutes on a million rows."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QWidget

from gui.table.model import TableModel
from gui.widgets import theme
from model.data.roles import WEIGHTS
from model.data.table import Role
from model.i18n import _
from model.text.term_list import ROLE_NAMES

_CENTRE = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine


class ColumnHeader(QHeaderView):
    """The name; the unit, or why the column is ignored; and the role, which is a button."""

    role_clicked = Signal(int, QPoint)

    def __init__(self, cells: TableModel, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._cells = cells
        self.setSectionsClickable(True)

    def lines(self, column: int) -> tuple[str, str]:
        field, target = self._cells.field(column), self._cells.bench.scene
        if field:
            return field.name, field.unit if self._cells.is_used(column) else _(field.why_ignored) or field.unit
        unit = target.problem.dataset.target.unit if target and column >= self._cells.table.width else ""
        return self._cells.headerData(column, Qt.Orientation.Horizontal), unit

    def sizeHint(self) -> QSize:
        return QSize(0, theme.pixels(58))

    def paintSection(self, painter: QPainter, box: QRect, column: int) -> None:
        colours, field = theme.colours(), self._cells.field(column)
        painter.fillRect(box, QColor(colours.surface))
        painter.setPen(QColor(colours.line))
        painter.drawPolyline([box.bottomLeft(), box.bottomRight(), box.topRight()])
        font = self.font()
        for text, colour, size, top in zip(
            self.lines(column), (colours.text, colours.muted), (13, 11), (2, 18), strict=True
        ):
            font.setPixelSize(theme.pixels(size))
            painter.setFont(font)
            painter.setPen(QColor(colour))
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, box.width() - 6)
            painter.drawText(QRect(box.left(), theme.pixels(top), box.width(), theme.pixels(18)), _CENTRE, text)
        if field:
            ground, ink = {
                Role.FEATURE: (colours.selection, colours.text),
                Role.TARGET: (colours.actual, colours.surface),
                Role.IGNORED: (colours.window, colours.muted),
            }[field.role]
            is_in_terms = field.role is Role.IGNORED and self._cells.is_used(column)
            chip = self.chip(column)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(ground))
            painter.drawRoundedRect(chip, chip.height() / 2, chip.height() / 2)
            painter.setPen(QColor(colours.actual if is_in_terms else ink))
            use = _("weights") if field.why_ignored == WEIGHTS else _("in terms")
            painter.drawText(chip, _CENTRE, use if is_in_terms else _(ROLE_NAMES[field.role]))

    def chip(self, column: int) -> QRect:
        width = min(theme.pixels(52), self.sectionSize(column) - 4)
        left = self.sectionViewportPosition(column) + (self.sectionSize(column) - width) // 2
        return QRect(left, theme.pixels(36), width, theme.pixels(17))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._on_chip(event):
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._on_chip(event):
            super().mouseDoubleClickEvent(event)

    def _on_chip(self, event: QMouseEvent) -> bool:
        point = event.position().toPoint()
        column = self.logicalIndexAt(point)
        hit = event.button() == Qt.MouseButton.LeftButton and column >= 0 and self.chip(column).contains(point)
        if hit and self._cells.field(column):
            self.role_clicked.emit(column, event.globalPosition().toPoint())
        return hit


class RowHeader(QHeaderView):
    """The row's number, after a sign if the row is not trained on."""

    def __init__(self, cells: TableModel, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Vertical, parent)
        self._cells = cells
        self.setSectionsClickable(True)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(f"◇ {self._cells.table.height}") + 4, 0)

    def paintSection(self, painter: QPainter, box: QRect, row: int) -> None:
        colours, sign = theme.colours(), self._cells.row_state(row)[0]
        painter.fillRect(box, QColor(colours.surface))
        painter.setPen(QColor(colours.danger if sign == "!" else colours.muted))
        painter.drawText(box.adjusted(2, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, sign)
        painter.drawText(
            box.adjusted(0, 0, -3, 0), Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, str(row + 1)
        )
