"""Every term and column in one list, where many can be changed at once, above a box for a new term."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QToolButton, QWidget

from gui.state.jobs import Worker
from gui.state.workspace import Workspace
from gui.table.editing import KIND_TITLES, Editing
from gui.table.term_entry import TermEntry
from gui.table.term_menu import TermMenu
from gui.widgets import theme
from gui.widgets.controls import button
from gui.widgets.grid import Grid
from gui.widgets.labels import Text
from gui.widgets.layout import STRETCH, column, holder, row
from gui.widgets.retranslate import say
from model.arrays import runs
from model.data.checks import check_target
from model.data.columns import ParsedTable
from model.data.table import Kind, Role, Term
from model.data.terms.expression import Node, Reference, column_keys, is_call
from model.data.terms.reading import TermError, read_term
from model.data.terms.writing import quoted, write_term
from model.errors import InputError
from model.i18n import N_, _, shortened
from model.text.term_list import Listed, count_gaps, listed

_ROLE, _GAPS = 2, 3
"""Columns of the list."""


class TermList(QWidget):
    def __init__(self, workspace: Workspace, editing: Editing) -> None:
        super().__init__()
        self.bench = workspace.bench
        self._editing = editing
        self._requests = workspace.requests
        self.grid = Grid(N_("Columns and terms"), text_columns=(0, 1, 2), is_sortable=True)
        self.entry = say(TermEntry(), accessibleName=N_("New term"))
        self.entry.setObjectName("term")
        self.add = button(N_("Add"), self._enter)
        self.hint = Text()
        self.menu = TermMenu(editing, self._current_column, self)
        self.commands: dict[str, QAction] = {}
        self.shown: list[Listed] = []
        self._filter = ""
        self._rewritten: Node | None = None
        """The term that the box is changing, if it is not for a new one."""
        self._gaps: tuple[ParsedTable, dict[Node, int]] | None = None
        self._counter = Worker(workspace.jobs)
        holder(
            column(self.grid, self._buttons(), row(self.entry, self.add), self.hint, spacing=4, shares=(1,)), into=self
        )
        self.grid.sorting_changed.connect(self.refresh)
        self.grid.selectionModel().selectionChanged.connect(self._enable)
        self.grid.clicked.connect(self._clicked)
        self.grid.doubleClicked.connect(self._open)
        self.entry.entered.connect(self._enter)
        self.entry.escaped.connect(self.begin)
        self.entry.textEdited.connect(lambda: self._say(""))
        self.menu.typing_wanted.connect(self.begin)
        self.bench.prepared_changed.connect(self.refresh)
        self.bench.opened.connect(self._clear)
        self._clear()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def filter_by(self, text: str) -> None:
        self._filter = text.strip().casefold()
        self.refresh()

    def begin(self, text: str = "") -> None:
        self._clear()
        self.entry.setText(text)
        self.entry.setFocus()

    def refresh(self) -> None:
        if not self.isVisible() or self.bench.prepared is None:
            return
        parsed, chosen = self.bench.prepared.parsed, set(self._chosen())
        if self._gaps is None or self._gaps[0] is not parsed:
            self._gaps = (parsed, self._gaps[1] if self._gaps else {})
            self.entry.know(parsed)
            self._counter.start(partial(count_gaps, parsed), partial(self._counted, parsed))
        shown = [
            each for each in listed(parsed, self._gaps[1]) if self._filter in " ".join(_cells(each)[:_GAPS]).casefold()
        ]
        if sorting := self.grid.sorting:
            at, descending = sorting
            shown.sort(
                key=lambda each: (each.gaps or 0, "") if at == _GAPS else (0, _cells(each)[at].casefold()),
                reverse=descending,
            )
        self.shown = shown
        self.grid.show_lazily([_("Name"), _("Type"), _("Role"), _("Gaps")], len(shown), lambda at: _cells(shown[at]))
        selection, model = QItemSelection(), self.grid.model()
        for rows in runs(np.array([each.expression in chosen for each in shown], bool)):
            selection.select(model.index(rows[0], 0), model.index(rows[-1], _GAPS))
        self.grid.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._enable()
        if not self.hint.property("is_error"):
            self._say("")

    def _buttons(self) -> QHBoxLayout:
        def command(name: str, title: str, run: Callable[[], object]) -> QAction:
            self.commands[name] = action = say(QAction(self), text=title)
            action.triggered.connect(lambda: run())
            return action

        kinds = say(QMenu(self), title=N_("Type"))
        for kind, title in KIND_TITLES.items():
            kinds.addAction(command(f"type_{kind or 'automatic'}", title, partial(self._set_kind, kind)))
        self.commands["type"] = kinds.menuAction()
        more = QMenu(self)
        more.addAction(command("target", N_("Use as the target"), lambda: self._set_target(self._chosen()[0])))
        more.addMenu(kinds)
        more.addAction(command("fill", N_("Fill gaps"), lambda: self._editing.fill_gaps(self._chosen_columns())))
        more.addAction(command("change", N_("Change this term"), lambda: self._change(self._chosen()[0])))
        more.addAction(command("delete", N_("Delete terms"), lambda: self._editing.delete_terms(self._chosen())))
        self.commands["delete"].setShortcut(Qt.Key.Key_Delete)
        self.commands["delete"].setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        command("use", N_("Use"), lambda: self._editing.use(self._chosen(), Role.FEATURE))
        command("ignore", N_("Ignore"), lambda: self._editing.use(self._chosen(), Role.IGNORED))
        self.grid.addActions([self.commands["use"], self.commands["ignore"], self.menu.menuAction(), *more.actions()])
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        buttons = [QToolButton() for _button in range(4)]
        for made, name in zip(buttons, ("use", "ignore"), strict=False):
            made.setDefaultAction(self.commands[name])
        for made, title, menu in zip(buttons[2:], (N_("Add a term ▾"), N_("More ▾")), (self.menu, more), strict=True):
            say(made, text=title).setMenu(menu)
            made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            made.setObjectName("drop_down")
        return row(*buttons, STRETCH, spacing=2)

    def _counted(self, parsed: ParsedTable, gaps: dict[Node, int]) -> None:
        self._gaps = (parsed, gaps)
        self.refresh()

    def _chosen(self) -> list[Node]:
        return [self.shown[at].expression for at in self.grid.chosen_rows() if at < len(self.shown)]

    def _chosen_columns(self) -> list[Reference]:
        return [each for each in self._chosen() if isinstance(each, Reference)]

    def _current_column(self) -> object:
        return next((column_keys(each)[0] for each in self._chosen()), None)

    def _enable(self) -> None:
        count, columns = len(self._chosen()), len(self._chosen_columns())
        states = {"use": count, "ignore": count, "target": count == 1, "type": columns, "fill": columns}
        states |= {"change": count == 1 and not columns, "delete": count > columns}
        for name, is_on in states.items():
            self.commands[name].setEnabled(bool(is_on))

    def _set_kind(self, kind: Kind | None) -> None:
        positions = self.bench.table.positions
        self._editing.set_kind(kind, [positions[each.key] for each in self._chosen_columns() if each.key in positions])

    def _set_target(self, expression: Node) -> None:
        assert self.bench.prepared
        try:
            check_target(expression, self.bench.prepared.parsed)
            self._editing.set_target(expression)
        except InputError as refusal:
            self._requests.remark(str(refusal))

    def _clicked(self, index: QModelIndex) -> None:
        """A click on a role switches between using and ignoring, as in the table's header."""
        if index.column() == _ROLE and len(self._chosen()) == 1 and self.bench.prepared:
            is_used = self._chosen()[0] in self.bench.prepared.parsed.feature_terms
            self._editing.use(self._chosen(), Role.IGNORED if is_used else Role.FEATURE)

    def _open(self, index: QModelIndex) -> None:
        """A term goes to the box to be changed, and a column's name to be used in one."""
        expression = self.shown[index.row()].expression
        if index.column() == _ROLE or self.bench.prepared is None:
            return
        if isinstance(expression, Reference):
            self.entry.insert(quoted(self.bench.prepared.parsed.field_of(expression.key).name))
            self.entry.setFocus()
        else:
            self._change(expression)

    def _change(self, expression: Node) -> None:
        assert self.bench.prepared
        self.begin(write_term(expression, self.bench.prepared.parsed))
        self._rewritten = expression
        say(self.add, text=N_("Change"))

    def _enter(self) -> None:
        if not self.entry.text().strip() or self.bench.prepared is None:
            return
        parsed = self.bench.prepared.parsed
        try:
            expression = read_term(self.entry.text(), parsed)
            is_target = parsed.uses_target(Term(expression))
            if is_target:
                self._check_as_target(expression, parsed)
        except TermError as error:
            self.entry.point_at(error)
            self._say(error.cause)
            return
        except InputError as refusal:
            self._say(str(refusal))
            return
        if is_target:
            self._editing.set_target(expression)
            self._requests.remark(_("The target is now {name}.").format(name=shortened(write_term(expression, parsed))))
        elif self._rewritten:
            self._editing.rewrite_term(self._rewritten, expression)
        elif is_call(expression, "fill", "category") and isinstance(expression.parts[0], Reference):
            self._editing.add_suggested(expression, is_instead=True)
        else:
            self._editing.use([expression], Role.FEATURE)
        self._clear()
        self.grid.scrollToTop()

    def _check_as_target(self, expression: Node, parsed: ParsedTable) -> None:
        """Refuse a term that uses the target, unless it can replace it. A feature cannot be made from the target."""
        first = parsed.field_of(column_keys(expression)[0])
        is_rewriting_target = self._rewritten is not None and self._rewritten == parsed.target_term
        if first is not parsed.target or not (is_rewriting_target or len(column_keys(expression)) == 1):
            assert parsed.target
            raise InputError(_("{name} cannot be both the target and a feature.").format(name=parsed.target.name))
        check_target(expression, parsed)

    def _clear(self) -> None:
        self._rewritten = None
        self.entry.clear()
        say(self.add, text=N_("Add"))
        say(self.entry, placeholderText=N_("Type a term, then press Enter"))
        self._say("")

    def _say(self, error: str) -> None:
        self.hint.setProperty("is_error", bool(error))
        self.hint.setStyleSheet(f"color: {theme.colours().danger if error else theme.colours().muted}")
        self.hint.setText(error or _("For example: a*b  a/b  x^2  log(x)  x>30  max(x-40,0)  month(date)  fill(x)"))


def _cells(entry: Listed) -> list[str]:
    return [entry.name, entry.kind, entry.role, f"{entry.gaps:,}" if entry.gaps else ""]
