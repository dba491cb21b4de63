"""The Help menu's windows: the manual, the list of shortcuts, and About."""

import re
from collections.abc import Iterable

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAction, QImage, QKeySequence, QTextDocument
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QMessageBox, QTextBrowser, QWidget

from gui.platform.paths import log_path
from gui.widgets import theme
from gui.widgets.grid import Grid
from gui.widgets.labels import space_out
from gui.widgets.layout import column, holder
from gui.widgets.retranslate import literally
from model.i18n import N_, _, language
from model.resources import HOME
from model.version import VERSION


class Manual(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(_("Manual"))
        self.document().setDocumentMargin(18)
        self.anchorClicked.connect(self.follow)
        self.follow(QUrl("manual.zh.md" if language() == "zh" else "manual.md"))

    def follow(self, link: QUrl) -> None:
        """Follow a link, but only to a page that comes with the program. Qt gives Markdown's headings no anchors."""
        if link.path():
            page = HOME / "docs" / link.fileName()
            if not (link.isRelative() and page.is_file()):
                return
            self.setSource(QUrl.fromLocalFile(page))
            space_out(self)
        block = self.document().begin()
        while block.isValid():
            anchor = re.sub(r"[^\w -]", "", block.text()).lower().replace(" ", "-")
            if block.blockFormat().headingLevel() and anchor == link.fragment():
                self.verticalScrollBar().setValue(int(self.document().documentLayout().blockBoundingRect(block).top()))
            block = block.next()

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        resource = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return resource
        ratio = self.devicePixelRatio()
        picture = QImage.fromData(resource).scaledToWidth(int(780 * ratio), Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(ratio)
        return picture


def show_manual(window: QWidget) -> None:
    _show(window, _("Manual"), Manual(), 880, 640)


def show_shortcuts(window: QWidget, actions: Iterable[QAction]) -> None:
    grid, native = Grid(N_("Keyboard shortcuts")), QKeySequence.SequenceFormat.NativeText
    rows = [
        [action.iconText(), "   ".join(keys.toString(native) for keys in action.shortcuts()[:2])] for action in actions
    ]
    grid.show_rows([[_("Command"), _("Keys")], *(row for row in rows if row[1])])
    _show(window, _("Keyboard shortcuts"), grid, theme.pixels(440), 600)


def show_about(window: QWidget) -> None:
    lines = [
        _("Gradient Lab") + " " + VERSION,
        _("Regression by gradient descent, on your own table. It never uses the network."),
        _("MIT licence. Built on Qt and fpdf2 (both LGPL), with a font from Noto Sans CJK (OFL)."),
        _("Log file: {path}").format(path=log_path()),
    ]
    QMessageBox.about(window, _("About Gradient Lab"), literally("\n\n".join(lines)))


def _show(window: QWidget, title: str, content: QWidget, width: int, height: int) -> None:
    dialog = QDialog(window)
    close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close, dialog)
    dialog.setWindowTitle(title)
    close.rejected.connect(dialog.reject)
    dialog.finished.connect(dialog.deleteLater)
    holder(column(content, close), 10, dialog).resize(width, height)
    dialog.show()
