"""Cut, copy and paste. They take their turn among the edits, so each sees what the one before has done."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from PySide6.QtWidgets import QApplication

from gui.state.edit_queue import Edit
from gui.state.jobs import Worker
from gui.state.workspace import Workspace
from gui.table.view import TableView
from model.data import edits
from model.data.columns import decimal_of
from model.data.parse.numbers import unit_of
from model.data.region import Region
from model.data.table import Mark, Table, as_cells
from model.errors import InputError
from model.i18n import N_, _
from model.progress import Progress
lazy from model.data.io.cells import Cell, kind_of
lazy from model.data.io.reading import read_cells, read_text
lazy from model.data.io.writing import clipboard_text
lazy from model.results.outlook import Outlook

_MOST_COPIED = 2_000_000


@dataclass
class _Clipping:
    """Text that a copy will have made by the time that a later paste needs it."""

    text: str = ""


class Clipboard:
    def __init__(self, view: TableView, workspace: Workspace) -> None:
        self._view = view
        self._bench = workspace.bench
        self._copier = Worker(workspace.jobs)
        self._coming: _Clipping | None = None
        self._last_copied = ""

    def copy(self) -> None:
        if self._view.results.hasFocus():
            self._copy_results()
        else:
            self._take([])

    def _copy_results(self) -> None:
        """Copy the chosen cells of the predictions and errors, with all their digits."""
        scene, parts = self._bench.current_scene, self._view.results.selectionModel().selection().toList()
        if scene and parts and not scene.snapshot.is_a_random_guess:
            table, left = self._bench.table, min(part.left() for part in parts)
            rows = np.arange(min(part.top() for part in parts), max(part.bottom() for part in parts) + 1)
            chosen = slice(max(0, left - table.width), max(part.right() for part in parts) + 1 - table.width)

            def write(_progress: Progress) -> str:
                _check_size(len(rows))
                predicted = scene.snapshot.predict(rows)
                if outlook := Outlook.of(scene.problem):
                    predicted = outlook.over(predicted, scene.problem.dataset.sources, rows)
                predicted = np.where(table.marks[rows] > Mark.LEFT_OUT, np.nan, predicted)
                columns = (predicted, predicted - scene.problem.dataset.actual[rows])[chosen]
                has_commas = decimal_of(table) == ","
                return clipboard_text(
                    pl.DataFrame({str(at): as_cells(each, has_commas) for at, each in enumerate(columns)})
                )

            self._copier.start(write, QApplication.clipboard().setText, _("Copying…"))

    def cut(self) -> None:
        self._take(self._view.blocks())

    def paste(self) -> None:
        clipping = self._coming or _Clipping(QApplication.clipboard().text())
        seen, blocks = self._bench.table, self._view.blocks()
        top, left = (blocks[0].row, blocks[0].column) if blocks else (0, 0)
        is_new = self._bench.document.is_typed_here
        # Cells from this table go back exactly as they are. Only other text may hold a header or other separators.
        is_own = self._coming is not None or clipping.text == self._last_copied

        def change(table: Table) -> Table:
            text = clipping.text
            if not text:
                return table
            cells = read_cells(text)
            if not is_own and (top, left) == (0, 0) and cells.height > 1 and edits.is_blank(table):
                if not _is_one_column(cells):
                    if is_new and edits.is_untouched(table):
                        return read_text(text)  # Its first row may be its header.
                    cells = read_cells(text, table.width)
                cells = _without_header(cells, table)
            if cells.shape == (1, 1) and blocks:
                return edits.fill_each(blocks, cells.item() or "", table)
            return edits.write(edits.covered_by(cells, seen, top, left).found_in(table), cells)

        self._bench.edit(Edit(change))

    def _take(self, cleared: list[Region]) -> None:
        seen = Region.of(self._bench.table, self._view.chosen_rows(), self._view.chosen_columns())
        if not seen.columns:
            return
        clipping = self._coming = _Clipping()

        def change(table: Table) -> Table:
            _check_size(len(seen.rows) * len(seen.columns))
            region = seen.found_in(table)
            clipping.text = clipboard_text(table.grid()[region.rows, list(region.columns)])
            return edits.fill_each(cleared, "", table)

        def hand_over() -> None:
            self._last_copied = clipping.text
            QApplication.clipboard().setText(clipping.text)

        def forget() -> None:
            if self._coming is clipping:
                self._coming = None

        self._bench.edit(Edit(change, then=hand_over, label=N_("Copying…")))
        self._bench.edits.after(forget)


def _check_size(cells: int) -> None:
    if cells > _MOST_COPIED:
        message = _("More than {limit:,} cells cannot be copied at once. Save the table instead.")
        raise InputError(message.format(limit=_MOST_COPIED))


def _without_header(cells: pl.DataFrame, table: Table) -> pl.DataFrame:
    """Drop a first row that repeats the names which a template has already."""
    first = [(cell or "").strip().casefold() for cell in cells.row(0)]
    names = [header.strip().casefold() for header in table.headers[: cells.width]]
    return cells.slice(1) if any(names) and first[: len(names)] == names else cells


def _is_one_column(cells: pl.DataFrame) -> bool:
    """Whether lines such as 1,5 are one column with decimal commas. A header such as x,y says that they are not."""
    if cells.width > 1:
        return False
    first, *others = cells.to_series().head(100).fill_null("")
    return all(kind_of(cell) is not Cell.WORDS for cell in others) and (unit_of(first) is not None or "," not in first)
