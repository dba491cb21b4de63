"""The line of figures, each of which explains itself on hover."""

from gui.widgets.labels import Line
from model.text.tables import Figure

_GAP = "     "


class Figures(Line):
    def __init__(self, size: float = 1.0, sign: str = " ") -> None:
        """`sign` stands between a figure's name and its value."""
        super().__init__("text", size)
        self._sign = sign
        self._figures: list[Figure] = []

    def show_figures(self, figures: list[Figure]) -> None:
        self._figures = figures
        self.setText(_GAP.join(map(self._written, figures)))

    def hint_at(self, x: float) -> str:
        for figure in self._figures:
            x -= self.fontMetrics().horizontalAdvance(self._written(figure) + _GAP) * self._size
            if x < 0:
                return figure.about
        return ""

    def _written(self, figure: Figure) -> str:
        return figure.title + self._sign + figure.text
