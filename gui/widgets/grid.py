"""A read-only table of results that copies into a spreadsheet."""

from collections.abc import Callable, Container, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import QApplication, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from gui.widgets import theme
from gui.widgets.layout import frameless
from gui.widgets.retranslate import literally, say
from model.i18n import _
lazy from model.data.io.writing import clipboard_text

type Index = QModelIndex | QPersistentModelIndex
type Look = tuple[str, str, bool, str | None]
"""A cell's text, its colour, whether it stands on the right, and the cell's tint."""
Role = Qt.ItemDataRole
ROOT = QModelIndex()
_MOST_COPIED = 1000
"""Rows, where none is selected. They are written on the GUI thread."""
_MEASURED_ROWS = 40
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class QuickCells(QStyledItemDelegate):
    """Paints a cell from one call into Python, where Qt's own delegate makes seven."""

    def __init__(self, parent: QObject, look: Callable[[int, int], Look]) -> None:
        super().__init__(parent)
        self._look = look

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        text, colour, on_right, tint = self._look(index.row(), index.column())
        box, state = option.rect, option.state
        if state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(theme.colours().selection))
        if tint:
            shade = QColor(tint)
            shade.setAlpha(40)
            painter.fillRect(box, shade)
        if state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QColor(theme.colours().actual))
            painter.drawRect(box.adjusted(0, 0, -1, -1))
        box = box.adjusted(5, 0, -5, 0)
        painter.setPen(QColor(colour))
        cut = Qt.TextElideMode.ElideRight if on_right else Qt.TextElideMode.ElideMiddle
        text = option.fontMetrics.elidedText(text[:300].replace("\n", " "), cut, box.width())
        painter.drawText(box, _RIGHT if on_right else _LEFT, text)


class _Rows(QAbstractTableModel):
    headers: Sequence[str] = ()
    count = 0
    text_columns: Container[int] = (0,)
    """They stand on the left, and numbers on the right."""
    sorting: tuple[int, bool] | None = None
    is_muted = False

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.write: Callable[[int], Sequence[str]] = lambda _row: ()
        self.written: dict[int, Sequence[str]] = {}

    def cells(self, row: int) -> Sequence[str]:
        if row not in self.written:
            self.written[row] = self.write(row)
        return self.written[row]

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headers)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.ToolTipRole):
            text = self.cells(index.row())[index.column()]
            return text if role == Role.DisplayRole else literally(text)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return _LEFT if section in self.text_columns else _RIGHT
        if role != Role.DisplayRole or orientation != Qt.Orientation.Horizontal:
            return None
        if self.sorting and self.sorting[0] == section:
            return self.headers[section] + (" ↓" if self.sorting[1] else " ↑")
        return self.headers[section]

    def look(self, row: int, column: int) -> Look:
        colour = theme.colours().muted if self.is_muted else theme.colours().text
        return self.cells(row)[column], colour, column not in self.text_columns, None


class Grid(QTableView):
    sorting_changed = Signal()

    def __init__(self, name: str, text_columns: Container[int] = (0,), is_sortable: bool = False) -> None:
        """Whoever gives a sortable grid its rows puts them in the order that `sorting` asks for."""
        super().__init__(showGrid=False)
        frameless(self).setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        say(self, accessibleName=name)
        self.rows = _Rows(self)
        self.rows.text_columns = text_columns
        self.setModel(self.rows)
        self.setItemDelegate(QuickCells(self.rows, self.rows.look))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self._fitted: object = None
        if is_sortable:
            self.horizontalHeader().sectionClicked.connect(self._sort_by)

    @property
    def sorting(self) -> tuple[int, bool] | None:
        """The column, and whether it descends."""
        sorting = self.rows.sorting
        return sorting if sorting and sorting[0] < len(self.rows.headers) else None

    def set_sorting(self, sorting: tuple[int, bool] | None) -> None:
        self.rows.sorting = sorting
        self.clearSelection()
        self.horizontalHeader().viewport().update()
        self.sorting_changed.emit()

    def set_muted(self, is_muted: bool) -> None:
        self.rows.is_muted = is_muted
        self.viewport().update()

    def chosen_rows(self) -> list[int]:
        spans = self.selectionModel().selection().toList()
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})

    def _sort_by(self, column: int) -> None:
        """Sort upwards at the first click, downwards at the second, and not at all at the third."""
        if self.sorting == (column, True):
            self.set_sorting(None)
        else:
            self.set_sorting((column, self.sorting == (column, False)))

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        """Show these rows, of which the first is the header."""
        self.show_lazily(rows[0], len(rows) - 1, lambda at: rows[at + 1])

    def show_lazily(self, headers: Sequence[str], count: int, write: Callable[[int], Sequence[str]]) -> None:
        rows = self.rows
        reshaped = (headers, count) != (rows.headers, rows.count)
        if reshaped:
            rows.beginResetModel()
        before = rows.written
        rows.headers, rows.count, rows.write, rows.written = headers, count, write, {}
        if reshaped:
            rows.endResetModel()
        if reshaped or self._fitted != theme.style():
            self.fit_columns()
            self.viewport().update()
            return
        # From one epoch to the next most columns stay as they are, and painting them is the costly part.
        last = self.rowAt(self.viewport().height())
        shown = range(max(0, self.rowAt(0)), count if last < 0 else last + 1)
        for at in range(len(headers)):
            if any(row not in before or before[row][at] != rows.cells(row)[at] for row in shown):
                self.viewport().update(self.columnViewportPosition(at), 0, self.columnWidth(at), self.height())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            chosen = self.chosen_rows() or range(min(self.rows.count, _MOST_COPIED))
            lines = [self.rows.headers, *map(self.rows.write, chosen)]
            if not self.chosen_rows() and self.rows.count > _MOST_COPIED:
                lines.append(
                    [_("The first {shown:,} of {total:,} rows.").format(shown=len(chosen), total=self.rows.count)]
                )
            QApplication.clipboard().setText(rows_as_text(lines))
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns()

    def fit_columns(self) -> None:
        """Widths come from the first rows, and spare room is shared out."""
        rows, measure = self.rows, self.fontMetrics().horizontalAdvance
        self._fitted = theme.style()
        self.verticalHeader().setDefaultSectionSize(theme.pixels(22))
        sample = [rows.headers, *map(rows.cells, range(min(rows.count, _MEASURED_ROWS)))]
        wanted = [max(map(measure, cells)) + theme.pixels(16) for cells in zip(*sample, strict=True)]
        widths = [min(width, theme.pixels(186)) for width in wanted]
        if 0 in rows.text_columns and widths:  # A name can be cut in the middle, where figures would go out of view.
            widths[0] = min(widths[0], max(theme.pixels(110), self.viewport().width() - sum(widths[1:])))
        spare = max(0, self.viewport().width() - sum(widths))
        for at in range(len(widths)):  # Long names come first.
            more = min(wanted[at] - widths[at], spare)
            widths[at], spare = widths[at] + more, spare - more
        for at, width in enumerate(widths):
            self.setColumnWidth(at, width + spare // len(widths))


def rows_as_text(rows: Sequence[Sequence[str]]) -> str:
    """For the clipboard, with the minus sign that spreadsheets know."""
    return clipboard_text(
        [[cell.replace("−", "-") if cell.startswith("−") else cell for cell in cells] for cells in rows]
    )
