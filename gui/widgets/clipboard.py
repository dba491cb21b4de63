"""Copying rich text to the clipboard."""

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QApplication


def copy_rich_text(html: str, plain_text: str) -> None:
    """Put both formats on the clipboard, in a QMimeData that Qt allocates.

    The destructor of one that Python constructs calls into the interpreter. Qt's in-process clipboard, which platforms
    such as offscreen and VNC use, deletes its data after the interpreter has been finalised, and that segfaults.
    """
    model = QStringListModel([""])
    mime_data = model.mimeData([model.index(0)])
    mime_data.clear()
    mime_data.setHtml(html)
    mime_data.setText(plain_text)
    QApplication.clipboard().setMimeData(mime_data)
