"""The table for Qt: the file's columns, then each row's prediction and error."""

import math
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QStyleOptionViewItem, QWidget

from gui.state.edit_queue import Edit
from gui.state.workbench import Workbench
from gui.widgets import theme
from gui.widgets.dialogs import CELL_EDITOR
from gui.widgets.grid import ROOT, Index, Look, QuickCells, Role
from gui.widgets.layout import named
from gui.widgets.retranslate import literally
from model.arrays import Indices, holds
from model.data import edits
from model.data.columns import bad_cell
from model.data.field import Field
from model.data.region import Region
from model.data.table import Kind, Mark, Table
from model.i18n import _
from model.text.assumptions import WHY_OUT
from model.text.tables import in_target_digits

_PAGE = 64
_LONGEST_CELL = 2**31 - 1
_READABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READABLE | Qt.ItemFlag.ItemIsEditable


class TableModel(QAbstractTableModel):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.bench = bench
        self.table = bench.table
        self._parsed_rows: Indices | None = None
        self._results: dict[int, list[list[float]]] = {}
        self._fields: dict[object, Field] = {}
        """By each column's key. While a table is read again after an edit, its columns keep their looks."""
        self._used: set[object] = set()

    def take_table(self) -> bool:
        """Catch up with the workbench. Returns whether the shape has changed."""
        table, parsed = self.bench.table, self.bench.parsed
        reshaped = (table.height, table.width) != (self.table.height, self.table.width)
        if reshaped:
            self.beginResetModel()
        if parsed:
            self._parsed_rows = table.row_ids
            self._fields = {column.key: field for column, field in zip(table.columns, parsed.fields, strict=True)}
            self._used = {table.columns[at].key for at in parsed.used}
        self.table = table
        self.forget_results()
        if reshaped:
            self.endResetModel()
        return reshaped

    def forget_results(self) -> None:
        self._results.clear()

    def field(self, column: int) -> Field | None:
        """The column as it was last read. That may be before the last edit, so do not rely on its `index`."""
        return self._fields.get(self.table.columns[column].key) if 0 <= column < self.table.width else None

    def is_used(self, column: int) -> bool:
        return column < self.table.width and self.table.columns[column].key in self._used

    def text(self, row: int, column: int) -> str:
        if column < self.table.width:
            return self.table.cell(row, column)
        scene = self.bench.current_scene
        if scene is None or scene.snapshot.is_a_random_guess:
            return ""
        if self.table is not self.bench.table or self.table.marks[row] > Mark.LEFT_OUT:
            return ""
        page, at = divmod(row, _PAGE)
        if page not in self._results:
            rows = np.arange(page * _PAGE, min(self.table.height, (page + 1) * _PAGE))
            predicted = scene.snapshot.predict(rows)
            if (found := self.bench.diagnosis.of(scene.problem)) and found.outlook:
                predicted = found.outlook.over(predicted, scene.problem.dataset.sources, rows)
            self._results[page] = [predicted.tolist(), (predicted - scene.problem.dataset.actual[rows]).tolist()]
        value = self._results[page][column - self.table.width][at]
        return "" if math.isnan(value) else in_target_digits(scene.problem, value)

    def row_state(self, row: int) -> tuple[str, str]:
        """A sign for the row's number, and why the row is not trained on; both empty if it is."""
        if mark := Mark(self.table.marks[row]):
            return "×", _("Not in the fit: {why}.").format(why=_(WHY_OUT[mark]))
        prepared = self.bench.prepared
        if prepared and prepared.table.row_ids is self.table.row_ids and holds(prepared.parsed.filtered_out, row):
            return "×", _("Not in the fit: it does not meet the condition.")
        if prepared and prepared.problem and prepared.table.row_ids is self.table.row_ids:
            dataset = prepared.problem.dataset
            for undefined in dataset.undefined:
                if holds(undefined.rows, row):
                    return "!", _("Not in the fit: {why}.").format(why=str(undefined).rstrip(".。"))
            if holds(dataset.with_gaps, row):
                return "!", _("Not in the fit: it has a gap or a bad cell.")
            if holds(dataset.held_out, row) or holds(dataset.unseen, row):
                return "◇", _("Held out for validation.")
        return "", ""

    def is_bad(self, row: int, column: int) -> bool:
        """Whether the cell cannot be read. That is not known once rows have moved since the fields were read."""
        field = self.field(column)
        return field is not None and self._parsed_rows is self.table.row_ids and field.contents.is_bad(row)

    def look(self, row: int, column: int) -> Look:
        text, colours = self.text(row, column), theme.colours()
        if column >= self.table.width:
            return text, colours.caution if column == self.table.width else colours.error, True, None
        field = self.field(column)
        unused = self.table.marks[row] or (field and not self.is_used(column))
        is_number = field is not None and field.contents.kind is Kind.NUMBER
        tint = colours.danger if self.is_bad(row, column) else None
        return text, colours.muted if unused else colours.text, is_number, tint

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.table.height

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.table.width + 2

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if index.column() < self.table.width else _READABLE

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        if role in (Role.DisplayRole, Role.EditRole):
            return self.text(row, column)
        if role == Role.ToolTipRole:
            if self.bench.parsed and self.is_bad(row, column):
                return literally(bad_cell(self.bench.parsed, row, self.bench.parsed.fields[column]))
            return literally(self.row_state(row)[1] or self.text(row, column)[:500])
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        row, column = index.row(), index.column()
        if role != Role.EditRole or column >= self.table.width:
            return False
        seen = Region.of(self.table, [row], [column])

        def change(table: Table) -> Table:
            cell = seen.found_in(table)
            return edits.set_cell(table, cell.row, cell.column, str(value))

        self.bench.edit(Edit(change, is_instant=True))
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        if orientation == Qt.Orientation.Vertical:
            sign, why = self.row_state(section)
            return f"{sign} {section + 1}".strip() if role == Role.DisplayRole else why
        if section >= self.table.width:
            return _("Predicted") if section == self.table.width else _("Error")
        field = self.field(section)
        header = field.header if field else self.table.columns[section].header
        hint = _("Click the label to use or ignore this column. Double-click the name to change it.")
        return header if role == Role.DisplayRole else literally(f"{header}\n{hint}")


class TableCells(QuickCells):
    """Paints the table's cells, and edits them."""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        return named(CELL_EDITOR, QLineEdit(parent, frame=False, maxLength=_LONGEST_CELL))

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        super().setEditorData(editor, index)
        editor.setProperty("opened_with", editor.property("text"))

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        """A cell that was only opened is not written back, so an editor cannot alter what it cannot show."""
        if editor.property("text") != editor.property("opened_with"):
            super().setModelData(editor, model, index)
            editor.setProperty("opened_with", editor.property("text"))

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        """The right arrow at the end of a cell's text goes on to the next cell."""
        pressed = (
            isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Right
        )
        if (
            pressed
            and isinstance(editor, QLineEdit)
            and editor.cursorPosition() == len(editor.text())
            and not editor.hasSelectedText()
        ):
            self.commitData.emit(editor)
            self.closeEditor.emit(editor, QuickCells.EndEditHint.EditNextItem)
            return True
        return super().eventFilter(editor, event)
