"""The look of the whole application: palette, fonts, text size, icons and language."""

import os
from functools import cache
from pathlib import Path

import matplotlib
from PySide6.QtCore import QLibraryInfo, QLocale, Qt, QTranslator
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QImage, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from gui.platform.preferences import Preferences
from model.i18n import language_of, set_language
from model.plotting.palette import DARK, FONT_FAMILIES, FONT_FILE, LIGHT, Palette, Style
from model.resources import RESOURCES

_PIXELS = 13
_ICONS = {
    "open": '<path d="M2 5V3h4l1.5 1.5H13V7M2 5v8h10.5L14.5 7h-10L2 13"/>',
    "save": '<path d="M2.5 2.5h9l2 2v9h-11zM5 2.5V6h5V2.5M5 13.5V9h6v4.5"/>',
    "reset": '<path d="M3.5 3v10"/><path d="M13 3v10L6 8z" fill="{0}"/>',
    "step_back": '<path d="M10.5 3l-5 5 5 5"/>',
    "train": '<path d="M4.5 3v10L13 8z" fill="{0}"/>',
    "pause": '<path d="M5 3.5v9M11 3.5v9" stroke-width="2.6"/>',
    "step": '<path d="M5.5 3l5 5-5 5"/>',
    "improve": '<path d="M7 3l1.3 3.7L12 8 8.3 9.3 7 13 5.7 9.3 2 8l3.7-1.3zM13 1.5v3M11.5 3h3"/>',
    "stage": '<path d="M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10"/>',
    "skip": '<path d="M12.5 3v10"/><path d="M3 3v10l7-5z" fill="{0}"/>',
}

_style = Style()


def style() -> Style:
    return _style


def colours() -> Palette:
    return _style.colours


def pixels(at_normal_size: float) -> int:
    """A length that grows with the text."""
    return round(at_normal_size * _style.points / Style.points)


def apply(preferences: Preferences) -> None:
    global _style
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    translator = _prepare(app)
    code = preferences.language or language_of(QLocale.system().uiLanguages()[0])
    set_language(code)
    app.removeTranslator(translator)
    if code == "zh" and translator.load("qtbase_zh_CN", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        app.installTranslator(translator)

    dark = preferences.theme == "dark" if preferences.theme else app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    wanted = Style(DARK if dark else LIGHT, Style.points * preferences.zoom / 100)
    if wanted != _style or app.font().families() != list(FONT_FAMILIES):
        _style = wanted
        font = QFont(list(FONT_FAMILIES))
        font.setPixelSize(pixels(_PIXELS))
        app.setFont(font)
        app.setPalette(_qt_palette(wanted.colours))


def style_sheet() -> str:
    c, box, tick = colours(), pixels(13), (RESOURCES / "icons" / "tick.svg").as_posix()
    return f"""
        QToolBar {{ border: 0; spacing: 2px; padding: 4px 6px; }}
        QToolBar::separator {{ background: {c.line}; width: 1px; margin: 5px 6px; }}
        QToolButton {{ border: 0; border-radius: 5px; padding: 4px 7px; }}
        QToolButton:hover, QToolButton:focus {{ background: {c.selection}; }}
        QToolButton#primary {{ background: {c.actual}; color: {c.surface}; padding: 4px 12px; }}
        QToolButton#primary:disabled {{ background: {c.line}; color: {c.muted}; }}
        QFrame#card {{ background: {c.surface}; border: 1px solid {c.line}; border-radius: 6px; }}
        QTabWidget::pane {{ background: {c.surface}; border: 1px solid {c.line}; border-radius: 6px; }}
        QTabBar::tab {{ padding: 5px 11px; color: {c.muted}; border-bottom: 2px solid transparent; }}
        QTabBar::tab:selected {{ color: {c.text}; border-bottom-color: {c.actual}; }}
        QToolButton#slim {{ padding: 0 7px; }}
        QToolButton#copy_formula {{ padding-right: 20px; }}
        QToolButton#drop_down::menu-indicator {{ image: none; }}
        QToolButton#terms:checked {{ background: {c.selection}; }}
        QToolButton::menu-button {{ background: transparent; width: 16px; }}
        QScrollBar:vertical {{ background: transparent; width: 10px; }}
        QScrollBar:horizontal {{ background: transparent; height: 10px; }}
        QScrollBar::handle {{ background: {c.line}; border-radius: 3px; margin: 2px; }}
        QScrollBar::handle:vertical {{ min-height: 24px; }}
        QScrollBar::handle:horizontal {{ min-width: 24px; }}
        QScrollBar::handle:hover {{ background: {c.muted}; }}
        QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
        QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
        QLineEdit {{ border: 1px solid {c.edge}; border-radius: 3px; padding: 1px 2px; background: {c.surface}; }}
        QLineEdit:focus {{ border-color: {c.actual}; }}
        QLineEdit:disabled {{ border-color: {c.line}; }}
        QTableView QLineEdit, QTreeView QLineEdit {{ border-radius: 0; padding: 0; }}
        QCheckBox::indicator, QTreeView::indicator {{
            width: {box}px; height: {box}px; border: 1px solid {c.edge}; border-radius: 3px;
        }}
        QCheckBox::indicator:checked, QTreeView::indicator:checked {{ background: {c.actual}; image: url("{tick}"); }}
        QCheckBox::indicator:focus {{ border-color: {c.text}; }}
        QSlider::groove {{ background: {c.line}; height: 4px; border-radius: 2px; }}
        QSlider::handle {{ background: {c.actual}; width: 14px; margin: -5px 0; border-radius: 7px; }}
        QSlider::handle:focus {{ background: {c.text}; }}
        QSlider {{ min-height: 18px; }}
        QLabel#code {{ font-family: "DejaVu Sans Mono"; background: {c.window}; border-radius: 4px; padding: 4px 8px; }}
        QLabel#answer_line {{ font-size: {pixels(19)}px; }}
        QTableView {{ gridline-color: {c.line}; }}
        QHeaderView, QTableCornerButton::section {{ background: {c.surface}; border: 0; }}
        QHeaderView::section {{
            background: {c.surface}; color: {c.muted}; border: 0; border-bottom: 1px solid {c.line}; padding: 2px 4px;
        }}
        QAbstractScrollArea::corner {{ background: transparent; }}
        QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
        QSplitter::handle {{ background: transparent; }}
        QStatusBar::item {{ border: 0; }}
    """


def icon(name: str, colour: str) -> QIcon:
    drawing = (
        f'<svg viewBox="0 0 16 16" width="64" height="64" fill="none" stroke="{colour}" stroke-width="1.4" '
        f'stroke-linejoin="round" stroke-linecap="round">{_ICONS[name].format(colour)}</svg>'
    )
    return QIcon(QPixmap.fromImage(QImage.fromData(drawing.encode())))


def has_icon(name: str) -> bool:
    return name in _ICONS


@cache
def _prepare(app: QApplication) -> QTranslator:
    # Qt draws larger letters from their outlines each time, which on a 4K stage takes half of a frame.
    os.environ.setdefault("QT_MAX_CACHED_GLYPH_SIZE", "256")
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(RESOURCES / "icons" / "gradient-lab.png")))
    bundled = Path(matplotlib.get_data_path(), "fonts", "ttf")
    for font in (FONT_FILE, bundled / "DejaVuSans.ttf", bundled / "DejaVuSansMono.ttf"):
        QFontDatabase.addApplicationFont(str(font))
    return QTranslator(app)


def _qt_palette(c: Palette) -> QPalette:
    palette, role = QPalette(QColor(c.window), QColor(c.window)), QPalette.ColorRole
    roles = {
        c.surface: (role.Base, role.Button, role.ToolTipBase),
        c.window: (role.AlternateBase,),
        c.text: (role.Text, role.WindowText, role.ButtonText, role.ToolTipText, role.HighlightedText),
        c.muted: (role.PlaceholderText,),
        c.selection: (role.Highlight,),
        c.actual: (role.Link, role.Accent),
        c.line: (role.Mid,),
    }
    for colour, names in roles.items():
        for name in names:
            palette.setColor(name, QColor(colour))
    for name in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, name, QColor(c.muted).lighter(140 if c is LIGHT else 70))
    return palette
