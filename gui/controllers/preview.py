"""The import preview, where what was assumed about a file can be overruled."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from gui.state.jobs import Jobs, Worker
from gui.widgets import dialogs, theme
from gui.widgets.labels import Text
from gui.widgets.layout import column, holder, row
from gui.widgets.sheet_view import SheetView
from model.data.columns import parse
from model.data.io.cell_range import CellRange
from model.data.io.options import ReadOptions
from model.data.io.reading import read_sheet
from model.data.io.sheet import Sheet, range_of
from model.data.questions import DATE_ORDERS, MIDNIGHT, PERIODS
from model.data.table import FIRST_YEARS, SEPARATORS, YEAR_STARTS, Period, Table, ValueFormat, grid_of
from model.errors import InputError
from model.i18n import _, sentences
from model.progress import Progress
from model.text.assumptions import assumptions, encoding_name

_HEADER_ROWS = range(10_000_000)
_ENCODINGS = (
    *("utf-8", "utf-16", "gb18030", "cp950", "cp932", "cp949", "cp874"),
    *(f"cp125{digit}" for digit in "201345678"),
)


@dataclass(frozen=True, eq=False)
class _Answer:
    sheet: Sheet
    table: Table | None
    text: str
    """What the table came to, or why there is none."""


class Preview(QDialog):
    """With no file behind the table, only the format of its values can be changed."""

    def __init__(
        self, parent: QWidget, jobs: Jobs, path: Path | None, options: ReadOptions, table: Table | None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("How the table is read"))
        self._path = path
        self._table = table
        self._first = options
        self._cell_range = options.cell_range
        self._loaded: tuple[ReadOptions, Sheet] | None = None
        self._worker = Worker(jobs)
        self.finished.connect(self._worker.abandon)
        self.view = SheetView()
        self.outcome = Text()
        self.hint = Text(muted=True)
        self.buttons = dialogs.ok_and_cancel(self)
        if path:
            self.view.range_chosen.connect(self._choose_range)
        self._file_form = self._make_file_form(options)
        value_format = table.value_format if table else options.value_format
        forms = row(
            self._file_form, self._make_value_form(value_format), self._make_time_form(value_format), spacing=24
        )
        holder(column(forms, self.view, self.hint, self.outcome, self.buttons, spacing=8, shares=(0, 1)), 12, self)
        self.resize(QSize(theme.pixels(940), theme.pixels(640)).boundedTo(self.screen().availableSize() * 0.92))
        self._read()

    @property
    def options(self) -> ReadOptions:
        value_format = ValueFormat(
            decimal=self.decimal.currentData(),
            date_order=self.dates.currentData(),
            gaps=tuple(filter(None, map(str.strip, re.split("[;；]", self.gaps.text())))),
            keep_codes=not self.codes.isChecked(),
            letter_case=self.letter_case.currentData(),
            first_year=self.first_year.value() if self.first_year.value() in FIRST_YEARS else None,
            periods=Period(self.periods.currentData()) if self.periods.currentData() else None,
            midnight=self.midnight.currentData(),
            utc_offsets=self.utc_offsets.currentData(),
            year_start=self.year_start.value() if self.year_start.value() in YEAR_STARTS else None,
        )
        return ReadOptions(
            self.encoding.currentData(),
            self.separator.currentData(),
            None if self.header.value() < 0 else self.header.value(),
            self.sheet.currentData(),
            value_format,
            self._cell_range,
        )

    @property
    def needs_reading_again(self) -> bool:
        return self._table is None or replace(self.options, value_format=self._first.value_format) != self._first

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in the Range box takes the range, and leaves the dialog open to show it."""
        if not (self.range.hasFocus() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def _make_file_form(self, options: ReadOptions) -> QFormLayout:
        sheets = self._table.dialect.sheets if self._table else ()
        self.sheet = self._box({name: name for name in sheets}, options.sheet, moves_cells=True)
        self.encoding = self._box({encoding_name(codec): codec for codec in _ENCODINGS}, options.encoding)
        separators = {_(name): sign for sign, name in SEPARATORS.items()}
        self.separator = self._box(separators, options.separator, moves_cells=True)
        self.range = QLineEdit(str(options.cell_range or ""))
        self.range.editingFinished.connect(self._take_typed_range)
        self.header = self._spin_box(_HEADER_ROWS, options.header_row)
        form = QFormLayout()
        form.addRow(_("Sheet"), self.sheet)
        form.addRow(_("Encoding"), self.encoding)
        form.addRow(_("Separator"), self.separator)
        form.addRow(_("Range"), self.range)
        form.addRow(_("Header row (0: none)"), self.header)
        form.setRowVisible(self.sheet, bool(sheets))
        for control in (self.sheet, self.encoding, self.separator, self.range, self.header):
            control.setEnabled(self._path is not None)
        return form

    def _make_value_form(self, value_format: ValueFormat) -> QFormLayout:
        self.decimal = self._box({_("point: 1,234.5"): ".", _("comma: 1.234,5"): ","}, value_format.decimal)
        cases = {_("two categories"): "keep", _("one category"): "ignore"}
        self.letter_case = self._box(cases, value_format.letter_case)
        self.gaps = QLineEdit(" ; ".join(value_format.gaps), placeholderText=_("such as -200 ; missing"))
        self.gaps.textEdited.connect(self._read)
        self.codes = QCheckBox(_("Read a far-off code such as −999 as a gap"))
        self.codes.setChecked(not value_format.keep_codes)
        self.codes.toggled.connect(self._read)
        form = QFormLayout()
        form.addRow(_("Decimal mark"), self.decimal)
        form.addRow(_("AA and aa are"), self.letter_case)
        form.addRow(_("Also read as a gap"), self.gaps)
        form.addRow(self.codes)
        return form

    def _make_time_form(self, value_format: ValueFormat) -> QFormLayout:
        def box(titles: Mapping[Any, str], current: str | None) -> QComboBox:
            return self._box({_(title): str(value) for value, title in titles.items()}, current and str(current))

        self.dates = box(DATE_ORDERS, value_format.date_order)
        self.periods = box(PERIODS, value_format.periods)
        self.midnight = box(MIDNIGHT, value_format.midnight)
        self.utc_offsets = self._box({_("applied"): "apply", _("ignored"): "ignore"}, value_format.utc_offsets)
        self.first_year = self._spin_box(FIRST_YEARS, value_format.first_year)
        self.year_start = self._spin_box(YEAR_STARTS, value_format.year_start)
        form = QFormLayout()
        form.addRow(_("Dates"), self.dates)
        form.addRow(_("Two-digit years from"), self.first_year)
        form.addRow(_("Fiscal years start in period"), self.year_start)
        form.addRow(_("2018.1 counts"), self.periods)
        form.addRow(_("00:20 after 23:40"), self.midnight)
        form.addRow(_("UTC offsets"), self.utc_offsets)
        return form

    def _box(self, options: dict[str, Any], current: str | None, moves_cells: bool = False) -> QComboBox:
        box = QComboBox()
        for name, value in {_("automatic"): None, **options}.items():
            box.addItem(name, value)
        box.setCurrentIndex(max(0, box.findData(current)))
        box.currentIndexChanged.connect((lambda: self._choose_range(None)) if moves_cells else self._read)
        return box

    def _spin_box(self, values: range, current: int | None) -> QSpinBox:
        """A box for one of the values, with "automatic" one step below the first."""
        box = QSpinBox(minimum=values[0] - 1, maximum=values[-1])
        box.setSpecialValueText(_("automatic"))
        box.setValue(box.minimum() if current is None else current)
        box.valueChanged.connect(self._read)
        return box

    def _take_typed_range(self) -> None:
        if self.range.isModified():
            try:
                self._choose_range(CellRange.from_address(self.range.text()) if self.range.text().strip() else None)
            except InputError as refusal:
                self._worker.abandon()
                self._say(str(refusal), can_accept=False)

    def _choose_range(self, cells: CellRange | None) -> None:
        self._cell_range = cells
        self.range.setText(str(cells or ""))
        if self.header.value() > 0:  # It was a row of other cells.
            self.header.setValue(-1)
        self._read()

    def _read(self) -> None:
        options, path = self.options, self._path
        table = None if path and self.needs_reading_again else self._table
        for_the_cells = ReadOptions(options.encoding, options.separator, sheet=options.sheet)
        known = self._loaded[1] if self._loaded and self._loaded[0] == for_the_cells else None

        def read(progress: Progress) -> _Answer:
            sheet = known or _sheet_behind(path, table, for_the_cells, progress)
            _blocks = sheet.blocks
            try:
                found = sheet.table(options) if table is None else replace(table, value_format=options.value_format)
            except InputError as refusal:
                return _Answer(sheet, None, str(refusal))
            parsed = parse(found, progress=progress)
            size = _("Rows of data: {rows:,}. Columns: {columns:,}.").format(rows=parsed.data_rows, columns=found.width)
            text = sentences([size, _(", ").join(assumptions(parsed, None))])
            if table is not None:  # It may have been edited, so its place in the file is looked up afresh.
                with suppress(InputError):
                    found = sheet.table(options)
            return _Answer(sheet, found, text)

        def show(answer: _Answer) -> None:
            self._loaded = (for_the_cells, answer.sheet)
            self._show(answer)

        self.outcome.setText(_("Reading the columns…"))
        self._worker.start(read, show, refused=self._refused)

    def _show(self, answer: _Answer) -> None:
        sheet, table = answer.sheet, answer.table
        for name in sheet.dialect.sheets[self.sheet.count() - 1 :]:
            self.sheet.addItem(name, name)
        is_workbook = bool(sheet.dialect.sheets)
        self._file_form.setRowVisible(self.sheet, is_workbook)
        self._file_form.setRowVisible(self.encoding, sheet.is_data_set or not is_workbook)
        self._file_form.setRowVisible(self.separator, not is_workbook)
        chosen = range_of(table) if table and self._path else None
        others = [block.cells for block in sheet.blocks if self._path]
        if chosen and not self._cell_range:
            others = [cells for cells in others if not cells.overlaps(chosen)]
        self.view.show_sheet(sheet.grid, others, chosen, bool(table and table.dialect.has_header))
        self.range.setPlaceholderText(str(chosen or ""))
        self.hint.setText(_("Click a dashed block to use it, or drag over the cells that you want."))
        self.hint.setVisible(self._path is not None)
        self._say(answer.text, can_accept=table is not None)

    def _refused(self, refusal: InputError) -> None:
        self.view.show_sheet(pl.DataFrame(), [], None, False)
        self._say(str(refusal), can_accept=False)

    def _say(self, text: str, can_accept: bool) -> None:
        self.outcome.setText(text)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(can_accept)


def _sheet_behind(path: Path | None, table: Table | None, options: ReadOptions, progress: Progress) -> Sheet:
    if path:
        return read_sheet(path, options, progress)
    assert table
    return Sheet(pl.concat([grid_of([table.headers]), table.grid()]), table.dialect, is_data_set=True)
