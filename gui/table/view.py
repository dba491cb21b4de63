"""The table on screen, with the predictions pinned to its right edge."""

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QItemSelectionRange, QSignalBlocker, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QLineEdit, QTableView, QWidget

from gui.state.edit_queue import Edit
from gui.state.workspace import Workspace
from gui.table.headers import ColumnHeader, RowHeader
from gui.table.model import TableCells, TableModel
from gui.widgets import theme
from gui.widgets.layout import frameless, named
from gui.widgets.retranslate import say
from model.arrays import Indices
from model.data import edits
from model.data.region import Gone, Region
from model.i18n import N_, _, language

_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class TableView(QTableView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        frameless(named("data_table", self))
        self.bench = workspace.bench
        self._view_state = workspace.view_state
        self.cells = TableModel(self.bench)
        self.results = frameless(QTableView())
        self.results.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.header = ColumnHeader(self.cells, self)
        self.setHorizontalHeader(self.header)
        self.setVerticalHeader(RowHeader(self.cells, self))
        self.results.setHorizontalHeader(ColumnHeader(self.cells, self.results))
        self.results.setVerticalHeader(RowHeader(self.cells, self.results))
        for view, name in ((self, N_("Data table")), (self.results, N_("Predictions and errors"))):
            say(view, accessibleName=name)
            view.setModel(self.cells)
            view.setItemDelegate(TableCells(self.cells, self.cells.look))
            view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.results.verticalHeader().hide()
        self.results.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.results.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.results.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().valueChanged.connect(self.results.verticalScrollBar().setValue)
        self.results.verticalScrollBar().valueChanged.connect(self.verticalScrollBar().setValue)
        self.horizontalScrollBar().rangeChanged.connect(self._match_heights)
        self._fitted: object = None
        self._painted: object = None
        self._tabbed_from = (-1, -1)
        self._widths: list[int] = []
        self.header.sectionResized.connect(self._resized_by_hand)
        self.selectionModel().selectionChanged.connect(self._tell_selected)
        self.selectionModel().currentChanged.connect(self._tell_selected)
        self.bench.opened.connect(self._start_afresh)
        self.bench.edited.connect(self._take_changes)
        self.bench.prepared_changed.connect(self._take_changes)
        self._unit = ""
        """That of the predictions, as their header shows it."""
        self.bench.scene_changed.connect(self._show_results)
        workspace.requests.row_wanted.connect(lambda row: self.go_to(row, self.current_column))
        workspace.requests.typing_end_wanted.connect(self.finish_typing)
        self._requests = workspace.requests

    @property
    def current_column(self) -> int:
        return min(max(0, self.currentIndex().column()), self.cells.table.width - 1)

    @property
    def editor(self) -> QLineEdit | None:
        editor = self.indexWidget(self.currentIndex())
        return editor if isinstance(editor, QLineEdit) else None

    def go_to(self, row: int, column: int) -> None:
        table = self.cells.table
        index = self.cells.index(min(row, table.height - 1), min(column, table.width - 1))
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def go_to_unless_typing(self, row: int, column: int) -> None:
        """Go to a cell, unless the user has begun to type while the command was waiting."""
        if self.editor is None:
            self.go_to(row, column)

    def append_row(self, column: int) -> None:
        def go_there() -> None:
            self.go_to_unless_typing(self.cells.table.height - 1, column)

        self.bench.edit(Edit(lambda table: edits.insert_rows(table, table.height), is_instant=True, then=go_there))

    def blocks(self) -> list[Region]:
        return [Region.of(self.cells.table, rows, columns) for rows, columns in self._ranges()]

    def chosen_rows(self) -> Indices:
        chosen = np.zeros(self.cells.table.height, bool)
        for rows, _columns in self._ranges():
            chosen[rows.start : rows.stop] = True
        return np.flatnonzero(chosen)

    def chosen_columns(self) -> list[int]:
        return sorted({column for _rows, columns in self._ranges() for column in columns})

    def finish_typing(self) -> None:
        if editor := self.editor:
            self.commitData(editor)
            self.closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter moves down to the column where tabbing began. After a new last row comes another."""
        row, column = self.currentIndex().row(), self.currentIndex().column()
        began = self._tabbed_from if self._tabbed_from[0] == row else (row, column)
        super().closeEditor(editor, hint)
        self._tabbed_from = began if hint == QAbstractItemDelegate.EndEditHint.EditNextItem else (-1, -1)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:
            if row + 1 == self.cells.table.height and self.bench.document.is_added(row):
                self.append_row(began[1])
            else:
                self.go_to(row + 1, began[1])

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        """Qt opens the editor for text from a dead key or an input method, but drops what comes with no preedit."""
        was_typing = self.editor is not None
        super().inputMethodEvent(event)  # It moves the focus only once the word is composed, which would be cut short.
        if not was_typing and event.commitString() and self.editor and not self.editor.isModified():
            QApplication.sendEvent(self.editor, event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ENTER and self.state() != QTableView.State.EditingState and self.currentIndex().isValid():
            self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def _tell_selected(self) -> None:
        """Pass on the chosen row. A cell that is current only because the table got the focus is no choice."""
        row = self.currentIndex().row()
        self._view_state.select(row if row >= 0 and self.selectionModel().hasSelection() else None)

    def _start_afresh(self) -> None:
        self.reset()
        self.results.reset()
        self._view_state.select(None)
        self.scrollToTop()
        self.setFocus()
        self._fitted = self._painted = None
        self._take_changes()

    def _ranges(self) -> list[tuple[range, range]]:
        """The selection as rows and columns of the file's own cells, found without visiting each cell."""
        width, current = self.cells.table.width, self.currentIndex()
        parts = self.selectionModel().selection().toList()
        if not parts and current.isValid():
            parts = [QItemSelectionRange(current)]
        found = [
            (range(part.top(), part.bottom() + 1), range(part.left(), min(part.right() + 1, width))) for part in parts
        ]
        return [(rows, columns) for rows, columns in found if rows and columns]

    def _take_changes(self) -> None:
        """Repaint only if what the table shows has changed. Painting it always would halve the live slider's pace."""
        problem = self.bench.prepared.problem if self.bench.prepared else None
        shown = (self.bench.table, self.bench.parsed, problem, theme.style(), language())
        if shown != self._painted:
            self._painted = shown
            self._take_table()

    def _take_table(self) -> None:
        before, table, editor = self.cells.table, self.bench.table, self.editor
        row, column, top = self.currentIndex().row(), self.currentIndex().column(), self.verticalScrollBar().value()
        has_moved = table.row_ids is not before.row_ids or table.width != before.width
        if editor and has_moved:
            super().closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)
        if self.cells.take_table() and row >= 0:
            self.updateGeometries()
            self.verticalScrollBar().setValue(top)
            self.go_to(row, column)
        if editor and has_moved:
            self._go_on_typing(Region.of(before, [row], [column]), editor)
        self._fit()
        for part in (self, self.header, self.verticalHeader(), self.results.horizontalHeader()):
            part.viewport().update()

    def _go_on_typing(self, cell: Region, closed: QLineEdit) -> None:
        """An edit that was under way has moved the cell that is being typed in, so the editor follows it."""
        try:
            cell = cell.found_in(self.cells.table)
        except Gone as gone:
            self._requests.remark(str(gone))
            return
        self.go_to(cell.row, cell.column)
        self.edit(self.currentIndex())
        if self.editor and closed.text() != closed.property("opened_with"):
            self.editor.setText(closed.text())
            self.editor.setCursorPosition(closed.cursorPosition())

    def _show_results(self) -> None:
        self.cells.forget_results()
        if (unit := self.header.lines(self.cells.table.width)[1]) != self._unit:
            self._unit = unit
            self.results.horizontalHeader().viewport().update()
        self.results.viewport().update()

    def _fit(self) -> None:
        """Size the columns from their first rows, when they are new."""
        table, measure = self.cells.table, self.fontMetrics().horizontalAdvance
        basis = (table.headers, theme.style(), _("Predicted"), self.cells.field(0) is None)
        for at in range(table.width + 2):
            self.setColumnHidden(at, at >= table.width)
            self.results.setColumnHidden(at, at < table.width)
        if basis != self._fitted:
            self._fitted, self._widths = basis, []
            for at, column in enumerate(table.columns):
                name, unit = self.header.lines(at)
                cells = filter(None, column.cells.head(max(3, 600 // table.width) if table.width > 20 else 30))
                widest = max(measure(name), measure(unit) * 0.8, *(measure(cell[:40]) + 3 for cell in cells))
                self._widths.append(int(min(max(widest + 10, theme.pixels(57)), theme.pixels(150))))
            self._spread()
        parsed = self.bench.parsed
        actual = filter(None, table.columns[parsed.target.index].cells.head(30)) if parsed and parsed.target else ()
        digits = max((len(cell.split(".")[0]) for cell in actual), default=0)
        width = max(theme.pixels(66), measure(_("Predicted")) + 8, measure("0" * min(digits + 3, 13)) + 10)
        for at in (table.width, table.width + 1):
            self.results.setColumnWidth(at, width)
        self.results.setFixedWidth(2 * width + self.results.verticalScrollBar().sizeHint().width())
        for view in (self, self.results):
            view.verticalHeader().setDefaultSectionSize(theme.pixels(21))
            view.updateGeometries()

    def _spread(self) -> None:
        """Columns share any room that is left over, so that the predictions stand right beside them."""
        spare = max(0, self.viewport().width() - sum(self._widths)) // max(1, len(self._widths))
        with QSignalBlocker(self.header):
            for at, width in enumerate(self._widths):
                self.setColumnWidth(at, width + spare)
        self.updateGeometries()
        self.viewport().update()

    def _resized_by_hand(self, column: int, before: int, width: int) -> None:
        if before and width and column < len(self._widths):
            self._widths[column] = width

    def _match_heights(self, _least: int, most: int) -> None:
        """Both views must show the same number of rows, so one has a scroll bar under it when the other does."""
        policy = Qt.ScrollBarPolicy
        self.results.setHorizontalScrollBarPolicy(policy.ScrollBarAlwaysOn if most else policy.ScrollBarAlwaysOff)
