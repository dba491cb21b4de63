"""The menu in which a column's baseline is chosen: the category that the others are compared with."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from gui.state.edit_queue import Edit
from gui.state.workbench import Workbench
from gui.widgets.retranslate import say
from model.data.edits import set_baseline
from model.data.parse.categories import position_of
from model.i18n import N_, _, shortened

_MOST_LISTED = 100


class BaselineMenu(QMenu):
    def __init__(self, bench: Workbench, column_key: Callable[[], object], parent: QWidget) -> None:
        super().__init__(parent)
        say(self, title=N_("Baseline"))
        self._bench, self._column_key = bench, column_key
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        self.clear()
        parsed, key = self._bench.parsed, self._column_key()
        if parsed and key in parsed.table.positions:
            field = parsed.field_of(key)
            chosen = position_of(parsed.table.columns[field.index].baseline, field.contents.levels) or 0
            for at, level in enumerate(field.contents.levels[:_MOST_LISTED]):
                edit = Edit(partial(set_baseline, key=key, baseline=level), is_instant=True)
                action = self.addAction(shortened(level).replace("&", "&&"), partial(self._bench.edit, edit))
                action.setCheckable(True)
                action.setChecked(at == chosen)
        if self.isEmpty():
            self.addAction(_("Only a column of categories has one")).setEnabled(False)
