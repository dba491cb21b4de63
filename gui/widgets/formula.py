"""The formula on screen: as text or, if it is long, as a table of its terms."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QColor, QPalette, QResizeEvent
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from gui.widgets import theme
from gui.widgets.grid import Grid
from gui.widgets.labels import Line
from gui.widgets.layout import column, frameless, holder, named
from gui.widgets.retranslate import say
from model.data.terms.expression import Node
from model.i18n import N_, language, unbroken, width_of
from model.results.formula import Formula
lazy from model.text.long_formula import TermLine, heading, term_lines

_MOST_LINES = 3
_FEW_FEATURES = 6
"""A formula with no more than these stays a text, however long their names."""


class FormulaView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text = say(
            frameless(named("formula", QPlainTextEdit(readOnly=True, tabChangesFocus=True))),
            accessibleName=N_("Formula"),
        )
        self.text.setUndoRedoEnabled(False)
        self.text.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.text.document().setDocumentMargin(0)
        self.heading = Line("text", 1.2)
        self.terms = Grid(N_("Formula"), text_columns=range(1, 20, 2))
        self.terms.horizontalHeader().hide()
        self.terms.setSelectionMode(Grid.SelectionMode.NoSelection)
        self.terms.clicked.connect(self._fold)
        self._formula: Formula | None = None
        self._look: object = None
        self._length = 0
        """About what the text comes to, so that the layout does not change from epoch to epoch."""
        self._unfolded: set[Node] = set()
        self._lines: list[TermLine] = []
        self._down = 1
        holder(column(self.text, self.heading, self.terms, spacing=2), into=self)

    def show_formula(self, formula: Formula | None, is_current: bool) -> None:
        look = (is_current, theme.style(), language())
        if formula is self._formula and look == self._look:
            return
        if look != self._look:
            font, palette, colours = QApplication.font(), QApplication.palette(), theme.colours()
            font.setPixelSize(max(16, theme.pixels(13)))
            palette.setColor(QPalette.ColorRole.Text, QColor(colours.text if is_current else colours.muted))
            self.text.setFont(font)
            self.text.setPalette(palette)
            self.terms.set_muted(not is_current)
        if look != self._look or not (formula and self._formula and formula.problem is self._formula.problem):
            names = [formula.target.name, *formula.problem.parameter_names] if formula else []
            self._length = sum(width_of(name) + 14 for name in names) - 14
        self._formula, self._look = formula, look
        scrolled = self.text.verticalScrollBar().value()
        self.text.setPlainText(unbroken(str(formula or "")))
        self.text.verticalScrollBar().setValue(scrolled)
        self._lay_out()

    def invite(self, words: str) -> None:
        """Show words in place of a formula."""
        self.show_formula(None, True)
        if words != self.text.toPlainText():
            self.text.setPlainText(words)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():  # It sets its own height.
            self._lay_out()

    def _lay_out(self) -> None:
        formula = self._formula
        lines = 1 + self._length * self.text.font().pixelSize() * 9 // 16 // max(1, self.width())
        is_long = formula is not None and lines > _MOST_LINES and len(formula.features) > _FEW_FEATURES
        self.text.setVisible(not is_long)
        self.heading.setVisible(is_long)
        self.terms.setVisible(is_long)
        if formula and is_long:
            self._show_terms(formula)
        else:
            fewest = 1 if self.window().height() < theme.pixels(600) else 2
            self.text.setFixedHeight(min(_MOST_LINES, max(fewest, lines)) * self.text.fontMetrics().lineSpacing() + 3)

    def _show_terms(self, formula: Formula) -> None:
        """List the terms down one pair of columns, and on into the next."""
        lines = self._lines = term_lines(formula, self._unfolded)
        widest = max(width_of(line.name) for line in lines)
        abreast = max(1, min(4, self.width() // theme.pixels(120 + 6 * min(widest, 30))))
        down = self._down = -(-len(lines) // abreast)

        def write(row: int) -> list[str]:
            cells = [cell for line in lines[row::down] for cell in (line.coefficient, line.name)]
            return cells + [""] * (2 * abreast - len(cells))

        self.heading.setText(heading(formula))
        self.terms.show_lazily([""] * 2 * abreast, down, write)
        self.terms.fit_columns()
        most = max(3, self.window().height() // theme.pixels(140))
        self.terms.setFixedHeight(theme.pixels(22) * min(down, most) + 2)

    def _fold(self, index: QModelIndex) -> None:
        at = index.column() // 2 * self._down + index.row()
        if at < len(self._lines) and (term := self._lines[at].folds):
            self._unfolded ^= {term}
            self._lay_out()
