"""A whole sheet with its blocks outlined. A click chooses a block, and a drag any cells."""

from typing import Any

import polars as pl
from PySide6.QtCore import QAbstractTableModel, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QHeaderView, QTableView

from gui.widgets import theme
from gui.widgets.grid import ROOT, Index, Look, QuickCells
from gui.widgets.retranslate import literally, say
from model.data.io.cell_range import CellRange, column_letters
from model.i18n import N_

_MEASURED = 60


class _SheetModel(QAbstractTableModel):
    grid = pl.DataFrame()

    def show_grid(self, grid: pl.DataFrame) -> None:
        self.beginResetModel()
        self.grid = grid
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.grid.height

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.grid.width

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        text = self.grid.item(index.row(), index.column()) or ""
        return text if role == Qt.ItemDataRole.DisplayRole else literally(text[:500])

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        return column_letters(section) if orientation == Qt.Orientation.Horizontal else str(section + 1)


class SheetView(QTableView):
    range_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        say(self, accessibleName=N_("Preview"))
        self.blocks: list[CellRange] = []
        self.chosen: CellRange | None = None
        self.header_row: int | None = None
        self._anchor: tuple[int, int] | None = None
        self._dragged: CellRange | None = None
        self.cells = _SheetModel(self)
        self.setModel(self.cells)
        self.setItemDelegate(QuickCells(self, self._look))
        # Qt's own selection asks about every selected cell, which takes minutes on a million rows.
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setDefaultSectionSize(theme.pixels(84))
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(theme.pixels(21))

    def show_sheet(
        self, grid: pl.DataFrame, blocks: list[CellRange], chosen: CellRange | None, has_header: bool
    ) -> None:
        self.blocks, self.chosen, self._dragged = blocks, chosen, None
        self.header_row = chosen.top if chosen and has_header else None
        if grid is not self.cells.grid:
            self.cells.show_grid(grid)
            self._fit_columns(grid[:_MEASURED, :_MEASURED])
            self.updateGeometries()
        if chosen and not self._box(chosen).intersects(self.viewport().rect()):
            self.scrollTo(self.cells.index(max(0, chosen.top - 2), chosen.left), QTableView.ScrollHint.PositionAtTop)
        self.viewport().update()

    def _look(self, row: int, column: int) -> Look:
        text, colours = (self.cells.grid.item(row, column) or "").strip(), theme.colours()
        is_chosen = self.chosen is None or self.chosen.holds(row, column)
        is_header = is_chosen and row == self.header_row
        on_right = bool(text) and text[0] in "-+.0123456789"
        return text, colours.text if is_chosen else colours.muted, on_right, colours.actual if is_header else None

    def _fit_columns(self, corner: pl.DataFrame) -> None:
        for at, cells in enumerate(corner):
            longest = max(cells.drop_nulls().str.head(40), key=len, default="")
            width = self.fontMetrics().horizontalAdvance(longest) + theme.pixels(20)
            self.setColumnWidth(at, max(theme.pixels(56), min(width, theme.pixels(170))))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colours, chosen = theme.colours(), self._dragged or self.chosen
        with QPainter(self.viewport()) as painter:
            painter.setPen(QPen(QColor(colours.caution), 1.5, Qt.PenStyle.DashLine))
            for block in self.blocks:
                painter.drawRect(self._box(block))
            if chosen:
                painter.setPen(QPen(QColor(colours.actual), 2.5))
                painter.drawRect(self._box(chosen))

    def scrollContentsBy(self, across: int, down: int) -> None:
        super().scrollContentsBy(across, down)
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self.cells.grid.is_empty():
            # Shift and a click reaches a corner that is too far to drag to.
            extends = event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self.chosen
            self._anchor = (self.chosen.top, self.chosen.left) if extends and self.chosen else self._cell_at(event)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._anchor:
            cell = self._cell_at(event)
            rows, columns = (sorted(pair) for pair in zip(self._anchor, cell, strict=True))
            self._dragged = (
                CellRange(rows[0], columns[0], rows[1] + 1, columns[1] + 1) if cell != self._anchor else None
            )
            self.scrollTo(self.cells.index(*cell))
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        anchor, self._anchor = self._anchor, None
        if anchor and self._dragged:
            self.range_chosen.emit(self._dragged)
        elif anchor:
            self._choose_block_at(*anchor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._choose_block_at(self.currentIndex().row(), self.currentIndex().column())
        else:
            super().keyPressEvent(event)

    def _choose_block_at(self, row: int, column: int) -> None:
        if block := next((block for block in self.blocks if block.holds(row, column)), None):
            self.range_chosen.emit(block)

    def _cell_at(self, event: QMouseEvent) -> tuple[int, int]:
        """The cell under the mouse or, past the sheet's edge, the nearest one."""
        point, (height, width) = event.position().toPoint(), self.cells.grid.shape
        row, column = self.rowAt(point.y()), self.columnAt(point.x())
        if row < 0:
            row = height - 1 if point.y() > 0 else max(0, self.rowAt(0) - 1)
        if column < 0:
            column = width - 1 if point.x() > 0 else 0
        return row, column

    def _box(self, cells: CellRange) -> QRect:
        top_left = QPoint(self.columnViewportPosition(cells.left), max(-9, self.rowViewportPosition(cells.top)))
        bottom = self.rowViewportPosition(cells.bottom - 1) + self.rowHeight(cells.bottom - 1)
        right = self.columnViewportPosition(cells.right - 1) + self.columnWidth(cells.right - 1)
        corner = QPoint(right - 3, min(bottom - 3, self.viewport().height() + 9))
        return (
            QRect(top_left + QPoint(1, 1), corner) if bottom > 0 and top_left.y() < corner.y() else QRect(-9, -9, 0, 0)
        )
