"""Asking and telling, with the user's own words kept as plain text."""

from pathlib import Path

from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QFileDialog, QLineEdit, QMessageBox, QWidget

from gui.widgets.retranslate import literally
from model.data.io.formats import TABLE_SUFFIXES
from model.export.experiment_file import SUFFIX
from model.i18n import _

Button = QMessageBox.StandardButton
CELL_EDITOR = "cell_editor"

_SAME_KIND = {".csv": TABLE_SUFFIXES, ".tsv": TABLE_SUFFIXES, ".html": (".htm",)}
"""Other endings that a name may have for a kind of file. A workbook's is left to be refused with the reason."""


def is_open() -> bool:
    """Whether the user is in a dialog or a menu."""
    return bool(QApplication.activeModalWidget() or QApplication.activePopupWidget())


def can_open() -> bool:
    """Whether a dialog may come by itself now. While a cell is being typed, it would take the rest of the keys."""
    return not is_open() and not any(
        editor.isModified() and editor.isVisible()
        for window in QApplication.topLevelWidgets()
        for editor in window.findChildren(QLineEdit, CELL_EDITOR)
    )


def ok_and_cancel(dialog: QDialog) -> QDialogButtonBox:
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel, dialog)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def run(dialog: QDialog) -> bool:
    """Show a dialog, and return whether it was accepted. It can be read until the event loop next turns."""
    is_accepted = bool(dialog.exec())
    dialog.deleteLater()
    return is_accepted


def tell(parent: QWidget, text: str) -> None:
    QMessageBox.warning(parent.window(), _("Gradient Lab"), literally(text))


def ask(parent: QWidget, text: str, buttons: Button = Button.Yes | Button.No, default: Button = Button.No) -> Button:
    return QMessageBox.question(parent.window(), _("Gradient Lab"), literally(text), buttons, default)


def choose(parent: QWidget, text: str, answers: list[str], way_out: Button = Button.Cancel) -> str | None:
    box = QMessageBox(QMessageBox.Icon.Question, _("Gradient Lab"), literally(text), way_out, parent.window())
    for answer in answers:
        box.addButton(answer, QMessageBox.ButtonRole.AcceptRole)
    run(box)
    clicked = box.clickedButton()
    return clicked.text() if clicked and clicked.text() in answers else None


def _choose_file(dialog: QFileDialog) -> str:
    """The name, which is empty if the user cancels."""
    # Qt's own translation lacks these two.
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, _("&Look in:"))
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, _("Files of &type:"))
    return dialog.selectedFiles()[0] if run(dialog) else ""


def choose_to_open(parent: QWidget, folder: str, suffixes: tuple[str, ...]) -> Path | None:
    patterns = " ".join("*" + suffix for suffix in suffixes)
    kinds = _("Tables and experiments") + f" ({patterns});;" + _("All files") + " (*)"
    dialog = QFileDialog(parent.window(), _("Open"), folder, kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    name = _choose_file(dialog)
    return Path(name) if name else None


def choose_folder(parent: QWidget, folder: str) -> Path | None:
    dialog = QFileDialog(parent.window(), _("Open"), folder)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    name = _choose_file(dialog)
    return Path(name) if name else None


def choose_to_save(
    parent: QWidget, suggestion: Path, suffixes: tuple[str, ...], adds_to_it: bool = False
) -> Path | None:
    """Ask where to save. A name gets the chosen kind's ending unless it has a known one: week3.final has none."""
    kinds = [(_("Experiment") if suffix == SUFFIX else suffix[1:].upper()) + f" (*{suffix})" for suffix in suffixes]
    dialog = QFileDialog(parent.window(), _("Save"), str(suggestion), ";;".join(kinds))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, adds_to_it)
    name, kind = _choose_file(dialog), dialog.selectedNameFilter()
    if not name:
        return None
    path, suffix = Path(name), suffixes[kinds.index(kind) if kind in kinds else 0]
    if path == suggestion and path.suffix in suffixes:
        path = path.with_suffix(suffix)  # Only the kind was changed.
    elif path.suffix.lower() not in (*suffixes, *_SAME_KIND.get(suffix, ())):
        path = path.with_name(path.name + suffix)
    # The dialog asked about replacing the name as typed, not this one.
    if path != Path(name) and path.exists() and not adds_to_it:
        return path if ask(parent, _("{file} exists. Replace it?").format(file=path.name)) == Button.Yes else None
    return path
