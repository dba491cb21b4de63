"""Makes commands and menus, and holds the commands by name."""

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from gui.state.jobs import Action
from gui.widgets import theme
from gui.widgets.layout import named
from gui.widgets.retranslate import say

Key = QKeySequence.StandardKey
SEPARATOR = None
type Item = QAction | QMenu | None


class Commands:
    def __init__(self, window: QWidget, finish_typing: Action) -> None:
        self.window = window
        self.named: dict[str, QAction] = {}
        self._finish_typing = finish_typing

    def __getitem__(self, name: str) -> QAction:
        return self.named[name]

    def add(self, name: str, text: str, run: Action, *keys: str | Key, finishes_typing: bool = True) -> QAction:
        """Make a command. If it `finishes_typing`, whatever is being typed counts as entered before it runs."""
        action = self.named[name] = say(named(name, QAction(self.window)), text=text)
        bindings = [QKeySequence.keyBindings(key) if isinstance(key, Key) else [QKeySequence(key)] for key in keys]
        action.setShortcuts(list(dict.fromkeys(binding for group in bindings for binding in group)))

        def triggered() -> None:
            if finishes_typing:
                self._finish_typing()
            run()

        action.triggered.connect(triggered)
        return action

    def menu(self, title: str, *items: Item) -> QMenu:
        return fill(say(QMenu(self.window), title=title), *items)

    def choice(self, title: str, *options: QAction) -> QMenu:
        """Make a menu in which one command at a time is ticked."""
        group = QActionGroup(self.window)
        for option in options:
            group.addAction(option).setCheckable(True)
        return self.menu(title, *options)

    def restyle(self) -> None:
        """Give the commands their icons and tool tips, in the present language and colours."""
        colours = theme.colours()
        for name, action in self.named.items():
            if theme.has_icon(name):
                action.setIcon(theme.icon(name, colours.surface if name == "train" else colours.text))
                action.setIconVisibleInMenu(False)
                keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                action.setToolTip(f"{action.iconText()} ({keys})")


def fill[Holder: QWidget](holder: Holder, *items: Item) -> Holder:
    """Add commands, submenus and separators to a menu or a tool bar."""
    for item in items:
        if item is SEPARATOR:
            item = QAction(holder)
            item.setSeparator(True)
        holder.addAction(item.menuAction() if isinstance(item, QMenu) else item)
    return holder
