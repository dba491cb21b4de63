"""The table, with the Target box above it and a summary of the current column below."""

from functools import partial

from PySide6.QtCore import QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QStackedWidget, QToolButton, QWidget

from gui.state.jobs import Enquiry
from gui.state.workspace import Workspace
from gui.table.baseline_menu import BaselineMenu
from gui.table.clipboard import Clipboard
from gui.table.editing import Editing
from gui.table.offer import Offers
from gui.table.term_menu import TermMenu
from gui.table.view import TableView
from gui.widgets import theme
from gui.widgets.controls import choice, set_items, tool_button
from gui.widgets.labels import Line, name_label
from gui.widgets.layout import card, column, holder, named, row
from gui.widgets.retranslate import say
from model.data.columns import ParsedTable
from model.data.table import Role
from model.data.terms.expression import Node, Reference, call, is_call
from model.data.terms.operators import LOGARITHMS
from model.data.terms.writing import write_term
from model.i18n import N_, _, language, shortened
from model.text.summary import Summary, summarise
lazy from gui.table.term_list import TermList


class Histogram(QWidget):
    counts: tuple[int, ...] = ()

    def sizeHint(self) -> QSize:
        return QSize(theme.pixels(64), theme.pixels(16))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for at, count in enumerate(self.counts):
                width = self.width() / len(self.counts)
                height = max(1, self.height() * count / max(self.counts)) if count else 0
                painter.fillRect(
                    QRectF(at * width, self.height() - height, width - 1, height), QColor(theme.colours().actual)
                )


class DataPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.bench = workspace.bench
        self.view = TableView(workspace)
        self._requests = workspace.requests
        self.editing = Editing(self.view, workspace)
        self.clipboard = Clipboard(self.view, workspace)
        self.menus = {name: QMenu(self) for name in ("cells", "rows", "columns", "roles")}
        self.target = choice(N_("Target"))
        self.target.activated.connect(lambda at: self.editing.set_target(self._candidates[at]))
        self.search = say(QLineEdit(clearButtonEnabled=True), placeholderText=N_("Find"), accessibleName=N_("Find"))
        self.search.returnPressed.connect(self.find_next)
        self.search.setFixedWidth(96)
        self.summary, self._histogram = Line(size=0.92), Histogram()
        self._candidates: list[Node] = []
        self._target: object | None = None
        """The key of the column that was last shown as the target."""
        self._summary = Enquiry[Summary](workspace.jobs, self._summarise)
        add_row = named("slim", tool_button(self.editing.append_row, text=N_("+ Row")))
        add_column = named(
            "slim", tool_button(partial(self.editing.insert_column, at_the_end=True), text=N_("+ Column"))
        )
        label = name_label(N_("Target"))
        label.setBuddy(self.target)
        self.terms_button = named("terms", QToolButton())
        self.terms_button.setCheckable(True)
        say(self.terms_button, toolTip=N_("List every column, and add products, logarithms and other terms."))
        self.terms_button.toggled.connect(self._show_terms)
        self.terms: TermList | None = None
        """Built when it is first shown."""
        self.term_menu = TermMenu(self.editing, lambda: self.bench.table.columns[self.view.current_column].key, self)
        self.baseline_menu = BaselineMenu(
            self.bench, lambda: self.bench.table.columns[self.view.current_column].key, self
        )
        self.term_menu.typing_wanted.connect(self._type_term)
        self._workspace = workspace
        above = row(label, self.target, self.terms_button, self.search, shares=(0, 1))
        self.offers = Offers(workspace)
        cells = row(self.view, self.view.results, spacing=1)
        below = row(add_row, add_column, self.summary, self._histogram, spacing=2)
        self._pages = QStackedWidget()
        self._pages.addWidget(holder(column(cells, below, spacing=2)))
        holder(column(card(column(above, self.offers, self._pages))), into=self)

        header = self.view.header
        header.role_clicked.connect(self._role_clicked)
        header.sectionDoubleClicked.connect(self.editing.rename)
        for name, part in (("cells", self.view), ("rows", self.view.verticalHeader()), ("columns", header)):
            part.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            part.customContextMenuRequested.connect(lambda point, name=name: self._pop_up(name, point))
        self.view.selectionModel().currentColumnChanged.connect(self._summarise)
        self.bench.opened.connect(self._forget_target)
        self._requests.row_wanted.connect(lambda: self.terms_button.setChecked(False))
        self.bench.prepared_changed.connect(self._show_parsed)

    def start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def find_next(self) -> None:
        if not self.terms_button.isChecked():
            self.editing.find(self.search.text())

    def _show_terms(self, is_shown: bool) -> None:
        """Show the list of terms in the table's place, so that the result stays in view, or the table again."""
        if self.terms is None:
            self.terms = TermList(self._workspace, self.editing)
            self._pages.addWidget(self.terms)
            self.search.textChanged.connect(self.terms.filter_by)
        self._requests.finish_typing()
        self.search.clear()
        self._pages.setCurrentIndex(is_shown)
        self._name_the_button()
        (self.terms.entry if is_shown else self.view).setFocus()

    def _type_term(self, text: str) -> None:
        self.terms_button.setChecked(True)
        assert self.terms
        self.terms.begin(text)

    def _name_the_button(self) -> None:
        count = len(self.bench.table.terms)
        title = _("Terms") + (f" ({count})" if count else "")
        self.terms_button.setText(_("Back to the table") if self.terms_button.isChecked() else title)

    def _pop_up(self, menu: str, point: QPoint) -> None:
        view, part = self.view, self.view.viewport()
        if menu == "columns":
            part = view.header.viewport()
            if (at := view.header.logicalIndexAt(point)) not in view.chosen_columns():
                view.selectColumn(at)
        elif menu == "rows":
            part = view.verticalHeader().viewport()
            if (at := view.verticalHeader().logicalIndexAt(point)) not in view.chosen_rows():
                view.selectRow(at)
        self.menus[menu].popup(part.mapToGlobal(point))

    def _role_clicked(self, index: int, point: QPoint) -> None:
        field = self.view.cells.field(index)
        assert field
        if field.role is Role.TARGET:
            self.view.go_to(self.view.rowAt(0), index)
            self.menus["roles"].popup(point)
        else:
            self.editing.set_role(Role.IGNORED if field.role is Role.FEATURE else Role.FEATURE, index)

    def _forget_target(self) -> None:
        self._target = None
        self.terms_button.setChecked(False)

    def _show_parsed(self) -> None:
        self._name_the_button()
        if parsed := self.bench.parsed:
            fields = [field for field in parsed.fields if field.can_be(Role.TARGET)]
            titles: dict[Node, str] = {parsed.reference(field): field.title for field in fields}
            if term := parsed.target_term:
                for each in (term, term if is_call(term, *LOGARITHMS) else call("log", term)):
                    if not isinstance(each, Reference):
                        titles[each] = write_term(each, parsed)
            self._candidates = list(titles)
            set_items(self.target, list(titles.values()), self._candidates.index(term) if term in titles else -1)
            self._remark_on_new_target(parsed)
            self._summarise()

    def _remark_on_new_target(self, parsed: ParsedTable) -> None:
        """Tell the user of a new target that they did not choose, as after deleting the old one."""
        if parsed.target:
            column = parsed.table.columns[parsed.target.index]
            if self._target not in (None, column.key) and column.role is None:
                self._requests.remark(_("The target is now {name}.").format(name=shortened(parsed.target.name)))
            self._target = column.key

    def _summarise(self) -> None:
        parsed, at = self.bench.parsed, self.view.currentIndex().column()
        if parsed:
            field = parsed.fields[at] if 0 <= at < len(parsed.fields) else parsed.target or parsed.fields[0]
            if summary := self._summary.ask((field, language()), lambda _progress: summarise(parsed, field)):
                self.summary.setText(_("{name}: {summary}").format(name=field.name, summary=summary.text))
                self._histogram.counts = summary.histogram
                self._histogram.update()
