"""Asking for the recipe of a made-up table."""

from typing import Any

from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QFormLayout, QWidget

from gui.widgets import dialogs
from gui.widgets.labels import Text
from gui.widgets.layout import column, holder
from model.i18n import N_, _
from model.made_up import MOST_ROWS, Recipe

_FIELDS = {
    "rows": (N_("Rows"), 3, MOST_ROWS, 10),
    "features": (N_("Features"), 1, 8, 1),
    "noise": (N_("Noise"), 0, 100, 0.5),
    "outliers": (N_("Outliers"), 0, 100, 1),
    "curvature": (N_("Curvature"), -10, 10, 0.1),
    "correlation": (N_("Correlation of the features"), 0, 0.99, 0.1),
    "seed": (N_("Seed"), 0, 9999, 1),
}


class RecipeDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Make up a table"))
        self.boxes: dict[str, QDoubleSpinBox] = {}
        self.law, form = Text(), QFormLayout()
        for name, (label, low, high, step) in _FIELDS.items():
            box = self.boxes[name] = QDoubleSpinBox(
                decimals=2 if isinstance(step, float) else 0, minimum=low, maximum=high, singleStep=step
            )
            box.setValue(getattr(Recipe(), name))
            box.valueChanged.connect(self._show_law)
            form.addRow(_(label), box)
        holder(column(form, self.law, dialogs.ok_and_cancel(self), spacing=12), 14, self)
        self._show_law()

    @property
    def recipe(self) -> Recipe:
        values: dict[str, Any] = {
            name: box.value() if box.decimals() else int(box.value()) for name, box in self.boxes.items()
        }
        return Recipe(**values)

    def _show_law(self) -> None:
        self.boxes["correlation"].setEnabled(self.recipe.features > 1)
        self.law.setText(_("The true law, before the noise: {law}").format(law=self.recipe.law))
