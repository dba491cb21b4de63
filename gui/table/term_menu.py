"""The menu of terms that can be made from a column."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from gui.table.editing import Editing
from gui.widgets.retranslate import say
from model.data.columns import ParsedTable
from model.data.field import Field
from model.data.table import Kind, Role
from model.data.terms.expression import Node, call, is_call
from model.data.terms.operators import LOGARITHMS
from model.data.terms.suggestions import suggestions
from model.data.terms.writing import quoted, write_term
from model.i18n import N_, _, shortened


class TermMenu(QMenu):
    typing_wanted = Signal(str)
    """With the text to begin from."""

    def __init__(self, editing: Editing, column_key: Callable[[], object], parent: QWidget) -> None:
        super().__init__(parent)
        say(self, title=N_("Add a term"))
        self._editing = editing
        self._column_key = column_key
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        for menu in self.findChildren(QMenu):
            menu.deleteLater()
        self.clear()
        prepared, key = self._editing.bench.prepared, self._column_key()
        if prepared and key in prepared.table.positions:
            field = prepared.parsed.field_of(key)
            if field.role is Role.TARGET:
                self._offer_for_target(prepared.parsed, field)
            else:
                self._offer_for(prepared.parsed, field)
        self.addSeparator()
        self.addAction(_("Type a term…"), partial(self.typing_wanted.emit, ""))

    def _offer_for_target(self, parsed: ParsedTable, field: Field) -> None:
        term = parsed.target_term or parsed.reference(field)
        other = term.parts[0] if is_call(term, *LOGARITHMS) else call("log", term)
        action = self.addAction(_("Fit the target's logarithm"), partial(self._editing.set_target, other))
        action.setCheckable(True)
        action.setChecked(is_call(term, *LOGARITHMS))

    def _offer_for(self, parsed: ParsedTable, field: Field) -> None:
        def text(term: Node) -> str:
            return shortened(write_term(term, parsed), 50).replace("&", "&&")

        for suggestion in suggestions(parsed, field):
            add = partial(self._editing.add_suggested, is_instead=suggestion.is_instead)
            if not suggestion.start:
                self.addAction(f"{_(suggestion.title)}\t{text(suggestion.terms[0])}", partial(add, suggestion.terms[0]))
                continue
            menu = self.addMenu(_(suggestion.title))
            for term in suggestion.terms:
                menu.addAction(text(term), partial(add, term))
            menu.addAction(_("Other…"), partial(self.typing_wanted.emit, suggestion.start.format(quoted(field.name))))
        if field.contents.kind not in (Kind.TEXT, Kind.EMPTY):
            column = parsed.reference(field)
            title = _("Fill gaps") + "\t" + text(call("fill", column))
            self.addAction(title, partial(self._editing.fill_gaps, [column]))
