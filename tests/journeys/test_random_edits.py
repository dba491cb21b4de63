"""A seeded walk that edits, saves and opens in the middle of slow jobs and open dialogs.

Beside the window runs a plain model of the table, in which every edit lands at once on the cells that the user saw.
GRADIENT_LAB_ACTIONS and GRADIENT_LAB_SEED make the walk longer, or another.
"""

import csv
import itertools
import json
import os
import random
from collections import deque
from dataclasses import dataclass, replace

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog

from tests.effort import cases
from tests.user import Button

pytestmark = pytest.mark.not_about_plots


@dataclass(frozen=True)
class Model:
    """Rows and columns are objects of their own, so a cell stays itself wherever it is moved."""

    rows: list
    columns: list
    names: dict
    cells: dict

    def lines(self):
        body = [[self.cells.get((row, column), "") for column in self.columns] for row in self.rows]
        return [[self.names[column] for column in self.columns], *body]

    def has(self, rows, columns):
        return set(rows) <= set(self.rows) and set(columns) <= set(self.columns)

    def written(self, rows, columns, block):
        """Lines that have no row go into new ones at the end."""
        new = [object() for _ in block[len(rows) :]]
        cells = {
            (row, column): text
            for row, line in zip([*rows, *new], block, strict=True)
            for column, text in zip(columns, line, strict=True)
        }
        return replace(self, rows=self.rows + new, cells=self.cells | cells)

    def sorted_by(self, column):
        return replace(self, rows=sorted(self.rows, key=lambda row: float(self.cells.get((row, column)) or "inf")))


def on_disk(path):
    if path.suffix == ".csv":
        return list(csv.reader(path.read_text("utf-8-sig").splitlines()))
    table = json.loads(path.read_bytes())["table"]
    return [table["headers"], *(list(row) for block in table["blocks"] for row in zip(*block, strict=True))]


def without_unused_rows(lines):
    while not any(lines[-1]):
        lines = lines[:-1]
    return lines


class Walk:
    def __init__(self, user, folder, seed):
        self.user, self.folder, self.random = user, folder, random.Random(seed)
        self.count = itertools.count(1)
        self.versions, self.undone, self.path = [], [], None
        self.seen = None
        """The version on screen, which lags behind the last while a slow edit is under way."""
        self.is_held_up = self.saw_dialog = False
        self.opening = None
        self.files, self.names_to_type = {}, deque()
        self.while_held_up = 0
        user.improvise = self.answer
        self.open()
        self.settle()

    def number(self):
        return f"{self.random.randrange(1000)}.{next(self.count):05}1"

    def edit(self, rows, columns, change, slow):
        self.while_held_up += self.is_held_up
        self.is_held_up |= slow
        if self.versions[-1].has(rows, columns):
            self.versions.append(change(self.versions[-1]))
            self.undone.clear()
        if not self.is_held_up:
            self.seen = self.versions[-1]

    def select(self, height=1, width=1):
        seen = self.seen
        top, left = self.random.randrange(len(seen.rows)), self.random.randrange(len(seen.columns))
        rows, columns = seen.rows[top : top + height], seen.columns[left : left + width]
        self.user.select(top, left, top + len(rows) - 1, left + len(columns) - 1)
        return rows, columns

    # What the user does

    def type(self):
        (rows, columns), text = self.select(), self.number()
        QTest.keyClicks(self.user.table, text[0])
        QTest.keyClicks(self.user.table.editor, text[1:] + "\r")
        QApplication.processEvents()
        self.edit(rows, columns, lambda sheet: sheet.written(rows, columns, [[text]]), slow=False)

    def type_while_the_jobs_end(self):
        if self.opening:
            return
        (rows, columns), text = self.select(), self.number()
        QTest.keyClicks(self.user.table, text[0])
        self.user.window.jobs.gate.set()
        self.user.wait()
        if self.user.table.editor:
            QTest.keyClicks(self.user.table.editor, text[1:] + "\r")
            self.edit(rows, columns, lambda sheet: sheet.written(rows, columns, [[text]]), slow=False)
        else:
            assert self.is_held_up  # Its cell was deleted meanwhile.
        self.settle()

    def clear(self):
        rows, columns = self.select(2, 2)
        self.user.do("clear")
        self.edit(rows, columns, lambda sheet: sheet.written(rows, columns, [[""] * len(columns)] * len(rows)), True)

    def paste(self):
        rows, columns = self.select(3, 2)
        block = [[self.number() for _ in columns] for _ in range(3)]
        QApplication.clipboard().setText("".join("\t".join(line) + "\n" for line in block))
        self.user.do("paste")
        self.edit(rows, columns, lambda sheet: sheet.written(rows, columns, block), slow=True)

    def sort(self):
        _rows, columns = self.select()
        self.user.do("sort_up")
        self.edit([], columns, lambda sheet: sheet.sorted_by(columns[0]), slow=True)

    def insert_row(self):
        def change(sheet):
            at = sheet.rows.index(rows[0])
            return replace(sheet, rows=[*sheet.rows[:at], object(), *sheet.rows[at:]])

        rows, _columns = self.select()
        self.user.do("insert_row")
        self.edit(rows, [], change, slow=False)

    def delete_rows(self):
        if len(self.versions[-1].rows) > 5:
            rows, _columns = self.select(2)
            self.user.do("delete_rows")
            self.edit(rows, [], lambda sheet: replace(sheet, rows=[r for r in sheet.rows if r not in rows]), slow=True)

    def insert_column(self):
        def change(sheet):
            at, new = sheet.columns.index(columns[0]), object()
            names = sheet.names | {new: f"Column {len(sheet.columns) + 1}"}
            return replace(sheet, columns=[*sheet.columns[:at], new, *sheet.columns[at:]], names=names)

        _rows, columns = self.select()
        self.user.do("insert_column")
        self.edit([], columns, change, slow=False)

    def delete_column(self):
        def change(sheet):
            return replace(sheet, columns=[column for column in sheet.columns if column not in columns])

        if len(self.versions[-1].columns) > 2:
            _rows, columns = self.select()
            self.user.do("delete_columns")
            self.edit([], columns, change, slow=False)

    def rename(self):
        (_rows, columns), name = self.select(), f"name {next(self.count)}"
        self.edit([], columns, lambda sheet: replace(sheet, names=sheet.names | {columns[0]: name}), slow=False)
        self.new_name = name
        self.user.do("rename_column")

    def undo(self):
        self._move("undo", self.versions, self.undone, least=1)

    def redo(self):
        self._move("redo", self.undone, self.versions, least=0)

    def _move(self, command, source, destination, least):
        if len(source) > least:
            destination.append(source.pop())
        self.user.do(command)
        if not self.is_held_up:
            self.seen = self.versions[-1]

    def save(self):
        self.files[self.path] = self.versions[-1]
        self.user.do("save")

    def save_as(self):
        self.path = self.folder / f"saved {next(self.count)}{self.random.choice(['.csv', '.gradlab'])}"
        self.names_to_type.append(self.path)
        self.files[self.path] = self.versions[-1]
        self.user.do("save_as")

    def open(self):
        rows, columns = [object() for _ in range(8)], [object() for _ in range(3)]
        names = {column: f"name {next(self.count)}" for column in columns}
        sheet = Model(rows, columns, names, {cell: self.number() for cell in itertools.product(rows, columns)})
        path = self.folder / f"opened {next(self.count)}.csv"
        path.write_text("".join(",".join(line) + "\n" for line in sheet.lines()))
        self.files[path], self.opening = sheet, path
        self.user.window.files.open(path)

    def train(self):
        self.user.do(self.random.choice(["train", "step", "skip"]))

    def answer(self, dialog):
        """Each dialog stays open until every job has ended behind it."""
        self.saw_dialog = True
        self.user.let_jobs_end()
        if isinstance(dialog, QFileDialog):
            return self.names_to_type.popleft()
        if isinstance(dialog, QInputDialog):
            return self.new_name
        if "would give another fit" in dialog.text():
            return "Save only the cells"
        assert "unsaved changes" in dialog.text() and self.path.name in dialog.text()
        self.was_asked = True
        button = self.random.choice([Button.Save, Button.Discard, Button.Cancel])
        if button == Button.Save:
            self.files[self.path] = self.versions[-1]
        elif button == Button.Cancel:
            self.opening = None
        return button

    # What must hold

    def settle(self):
        self.user.window.jobs.gate.set()
        self.user.wait()
        if self.opening:
            if self.versions and self.versions[-1].lines() != self.files[self.path].lines():
                assert self.was_asked
            self.path, self.opening = self.opening, None
            self.versions, self.undone = [self.files[self.path]], []
        self.seen = self.versions[-1]
        self.is_held_up = self.saw_dialog = self.was_asked = False
        assert self.user.bench.document.path == self.path
        assert set(self.folder.iterdir()) == set(self.files)
        for path, sheet in self.files.items():
            assert without_unused_rows(on_disk(path)) == without_unused_rows(sheet.lines()), path.name
        self.user.window.jobs.gate.clear()

    def act(self):
        often = [self.type, self.sort, self.paste, self.delete_rows, self.insert_row, self.undo]
        seldom = [self.clear, self.insert_column, self.delete_column, self.rename, self.redo, self.save, self.save_as]
        self.random.choice([*often * 2, *seldom, self.type_while_the_jobs_end, self.open, self.train, self.settle])()
        if self.saw_dialog:
            self.settle()
        assert [self.user.bench.table.headers, *self.user.cells()] == self.seen.lines()


def test_every_edit_hits_the_cell_that_was_seen_and_every_save_writes_the_document_that_was_named(user, tmp_path):
    actions = int(os.environ.get("GRADIENT_LAB_ACTIONS", cases(300)))
    walk = Walk(user, tmp_path, int(os.environ.get("GRADIENT_LAB_SEED", "0")))
    for _ in range(actions):
        walk.act()
    walk.settle()
    assert walk.while_held_up > actions / 5
