"""The menus and the tool bar. Each function makes the commands of one, from the parts that carry them out."""

import math
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolBar

from gui.commands.registry import SEPARATOR, Commands, Key, fill
from gui.commands.teaching import Teaching
from gui.controllers.appearance import Appearance
from gui.controllers.exporting import Exporting
from gui.controllers.files import Files
from gui.controllers.improving import Improving
from gui.controllers.saving import Saving
from gui.panels.timeline import Timeline
from gui.panes import Panes
from gui.platform.preferences import Preferences
from gui.stage.theatre import Theatre
from gui.state.requests import Requests
from gui.state.stored_progress import StoredProgress
from gui.state.workbench import Workbench
from gui.table.editing import KIND_TITLES
from gui.table.panel import DataPanel
from gui.tabs import TABS, Tabs
from gui.widgets import dialogs
from gui.widgets.retranslate import say
from model import examples
from model.data.table import Mark, Role
from model.errors import InputError
from model.export.experiment_file import SUFFIX
from model.i18n import LANGUAGES, N_, _
from model.lessons.chapters import CHAPTERS
from model.reporting.exports import EXPORTS
lazy from gui.controllers import help
lazy from gui.platform.launcher import create_launchers
lazy from model.lessons.reading import course


def export_menu(commands: Commands, exporting: Exporting) -> QMenu:
    exports = (commands.add(f"export_{each.flag}", each.title, partial(exporting.export, each)) for each in EXPORTS)
    return commands.menu(N_("Export"), *exports)


def file_menu(
    commands: Commands, files: Files, saving: Saving, exporting: Exporting, exports: QMenu, preferences: Preferences
) -> QMenu:
    add = commands.add
    return commands.menu(
        N_("&File"),
        add("new", N_("New table"), files.new, Key.New),
        add("open", N_("Open…"), files.choose_and_open, Key.Open),
        add("open_with_options", N_("Open with options…"), partial(files.choose_and_open, True), "Ctrl+Shift+O"),
        _recent_menu(commands, files, preferences),
        commands.menu(
            N_("Examples"),
            *(
                add(f"example_{name}", title, partial(files.open_example, name))
                for name, title in examples.TITLES.items()
            ),
        ),
        add("make_up_table", N_("Make up a table…"), files.make_up),
        add("paste_table", N_("Paste as a new table"), files.paste_as_table, "Ctrl+Shift+V"),
        say(add("change_reading", N_("Change how it is read…"), files.change_reading), iconText=N_("Change…")),
        SEPARATOR,
        add("save", N_("Save"), saving.save, Key.Save),
        add("save_as", N_("Save as…"), saving.save_as, "Ctrl+Shift+S"),
        add("save_experiment", N_("Save as an experiment…"), partial(saving.save_as, (SUFFIX,))),
        exports,
        add("hand_over", N_("Hand over a report and a workbook…"), exporting.hand_over),
        add("hand_in", N_("Hand in as a PDF…"), exporting.hand_in),
        add("predict_file", N_("Predict a file…"), exporting.predict_file),
        SEPARATOR,
        add("quit", N_("Quit"), commands.window.close, "Ctrl+Q"),
    )


def _recent_menu(commands: Commands, files: Files, preferences: Preferences) -> QMenu:
    def list_files() -> None:
        menu.clear()
        for name in preferences.recent:
            menu.addAction(name.replace("&", "&&"), partial(files.open, Path(name)))
        if menu.isEmpty():
            menu.addAction(_("No files yet")).setEnabled(False)

    menu = commands.menu(N_("Open recent"))
    menu.aboutToShow.connect(list_files)
    return menu


def edit_menu(commands: Commands, bench: Workbench, data: DataPanel) -> QMenu:
    """Make the Edit menu, and fill the table's context menus with the same commands."""
    add, editing = commands.add, data.editing
    clipboard = [
        add("cut", N_("Cut"), data.clipboard.cut, Key.Cut),
        add("copy", N_("Copy"), data.clipboard.copy, Key.Copy),
        add("paste", N_("Paste"), data.clipboard.paste, Key.Paste),
        add("clear", N_("Clear"), editing.clear, "Del", "Backspace"),
        add("fill_down", N_("Fill down"), editing.fill_down, "Ctrl+D"),
    ]
    for command in clipboard:  # Elsewhere these keys belong to whichever box or grid has the focus.
        command.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        data.view.addAction(command)
    data.view.results.addAction(commands["copy"])
    data.view.results.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    rows = [
        add("insert_row", N_("Insert row above"), editing.insert_rows),
        add("insert_row_below", N_("Insert row below"), partial(editing.insert_rows, True), "Ctrl+I"),
        add("delete_rows", N_("Delete rows"), editing.delete_rows, "Ctrl+Del"),
        add("leave_out", N_("Leave rows out of the fit"), partial(editing.mark, Mark.LEFT_OUT), "Ctrl+L"),
        add("bring_back", N_("Use rows in the fit"), partial(editing.mark, Mark.DATA), "Ctrl+Shift+L"),
    ]
    roles = [
        add("make_feature", N_("Use as a feature"), partial(editing.set_role, Role.FEATURE)),
        add("make_target", N_("Use as the target"), partial(editing.set_role, Role.TARGET)),
        add("make_ignored", N_("Ignore this column"), partial(editing.set_role, Role.IGNORED)),
    ]
    columns = [
        *roles,
        _type_menu(commands, bench, data),
        data.baseline_menu,
        data.term_menu,
        SEPARATOR,
        add("rename_column", N_("Rename column…"), editing.rename, "Shift+F2", "Ctrl+Shift+E"),
        add("insert_column", N_("Insert column"), editing.insert_column, "Ctrl+Shift+I"),
        add("delete_columns", N_("Delete columns"), editing.delete_columns),
        SEPARATOR,
        add("sort_up", N_("Sort, smallest first"), partial(editing.sort, False)),
        add("sort_down", N_("Sort, largest first"), partial(editing.sort, True)),
    ]
    fill(data.menus["roles"], *roles, data.term_menu)
    fill(say(data.menus["rows"], title=N_("Rows")), *rows)
    fill(say(data.menus["columns"], title=N_("Columns")), *columns)
    fill(data.menus["cells"], *clipboard, SEPARATOR, *rows, SEPARATOR, data.menus["columns"])
    return commands.menu(
        N_("&Edit"),
        add("undo", N_("Undo"), bench.undo, Key.Undo),
        add("redo", N_("Redo"), bench.redo, Key.Redo, "Ctrl+Y"),
        SEPARATOR,
        *clipboard,
        add("find", N_("Find"), data.start_search, Key.Find),
        add("find_next", N_("Find next"), data.find_next, "F3", "Ctrl+Shift+G"),
        SEPARATOR,
        data.menus["rows"],
        data.menus["columns"],
        add("terms", N_("Columns and terms"), data.terms_button.click, "Ctrl+T"),
        add("transpose", N_("Transpose"), editing.transpose),
        add("promote_first_row", N_("Use the first row as the header"), editing.promote_first_row),
    )


def _type_menu(commands: Commands, bench: Workbench, data: DataPanel) -> QMenu:
    types = {
        kind: commands.add(f"type_{kind or 'automatic'}", text, partial(data.editing.set_kind, kind))
        for kind, text in KIND_TITLES.items()
    }
    menu = commands.choice(N_("Type"), *types.values())
    menu.aboutToShow.connect(lambda: types[bench.table.columns[data.view.current_column].kind].setChecked(True))
    return menu


def train_menu(commands: Commands, bench: Workbench, files: Files, improving: Improving, timeline: Timeline) -> QMenu:
    add, once_open = commands.add, files.once_open
    return commands.menu(
        N_("&Train"),
        add("train", N_("Train"), partial(once_open, bench.train), "F5", "Ctrl+R"),
        add("pause", N_("Pause"), bench.pause, "F6", "Ctrl+.", finishes_typing=False),
        add("step_back", N_("Back"), bench.step_back, "F7", "Ctrl+["),
        add("step", N_("Step"), bench.step, "F8", "Ctrl+]"),
        add("skip", N_("To the end"), partial(once_open, partial(bench.seek, math.inf)), "F9", "Ctrl+E"),
        add("reset", N_("Reset"), bench.reset, "Shift+F5", "Ctrl+Shift+R"),
        SEPARATOR,
        add("improve", N_("Improve the formula…"), partial(once_open, improving.improve), "Ctrl+G"),
        add("choose_ridge", N_("Choose a ridge penalty"), partial(improving.choose_penalty, "ridge")),
        add("choose_lasso", N_("Choose a lasso penalty"), partial(improving.choose_penalty, "lasso")),
        SEPARATOR,
        add("faster", N_("Play faster"), partial(timeline.change_speed, 1), "Shift+F8", "Ctrl+}"),
        add("slower", N_("Play slower"), partial(timeline.change_speed, -1), "Shift+F7", "Ctrl+{"),
    )


def view_menu(commands: Commands, tabs: Tabs, panes: Panes, theatre: Theatre, appearance: Appearance) -> QMenu:
    add = commands.add
    return commands.menu(
        N_("&View"),
        *(
            add(f"tab_{name}", title, partial(tabs.show_tab, name), f"Ctrl+{at}")
            for at, (name, title) in enumerate(TABS.items(), 1)
        ),
        SEPARATOR,
        add("zoom_in", N_("Larger text"), partial(appearance.step_zoom, 1), Key.ZoomIn, "Ctrl+="),
        add("zoom_out", N_("Smaller text"), partial(appearance.step_zoom, -1), Key.ZoomOut),
        add("zoom_reset", N_("Normal text"), partial(appearance.prefer, "zoom", 100), "Ctrl+0"),
        add(
            "full_screen",
            N_("Stage: one view on the whole screen"),
            lambda: theatre.toggle_full_screen(tabs.views_for_the_stage()),
            "F11",
            "Ctrl+Shift+P",
            "Ctrl+Shift+F",
        ),
        add("results_only", N_("Hide or show the table"), panes.toggle_table, "F4", "Ctrl+Shift+T"),
        add("next_pane", N_("Next part of the window"), panes.focus_next, "Ctrl+F6", "Ctrl+J"),
        SEPARATOR,
        _preference_menu(commands, appearance, N_("Theme"), "theme", {"light": N_("Light"), "dark": N_("Dark")}),
        _preference_menu(commands, appearance, "Language / 语言", "language", LANGUAGES),
    )


def _preference_menu(commands: Commands, appearance: Appearance, title: str, name: str, texts: dict[str, str]) -> QMenu:
    options = {
        value: commands.add(f"{name}_{value or 'system'}", text, partial(appearance.prefer, name, value))
        for value, text in [(None, N_("Follow the system")), *texts.items()]
    }
    menu = commands.choice(title, *options.values())
    options[getattr(appearance.preferences, name)].setChecked(True)
    return menu


def learn_menu(
    commands: Commands, theatre: Theatre, files: Files, teaching: Teaching, progress: StoredProgress
) -> QMenu:
    def begin_lesson(at: int) -> None:
        files.stop_opening()
        theatre.begin_lesson(course()[at])

    def name_lessons() -> None:
        student = progress.student
        for file in course():
            made = student.progress_in(file)
            mark = "\t✓" if made.is_finished else f"\t{made.done}/{len(made.attempts)}" if made.done else ""
            commands[f"lesson_{file.number}"].setText(file.heading + mark)

    def forget_progress() -> None:
        if dialogs.ask(commands.window, _("Forget all your answers to the lessons?")) == dialogs.Button.Yes:
            progress.forget()
            theatre.begin_again()

    add = commands.add
    chapters = (
        commands.menu(title, *(add(f"lesson_{number}", "", partial(begin_lesson, number - 1)) for number in numbers))
        for title, numbers in CHAPTERS.items()
    )
    menu = commands.menu(
        N_("&Learn"),
        add("continue_course", N_("Start or continue the course"), theatre.continue_the_course),
        SEPARATOR,
        *chapters,
        SEPARATOR,
        add("open_lesson", N_("Open a teacher's lesson…"), files.choose_lesson),
        commands["hand_in"],
        add("change_student", N_("Change student…"), theatre.change_student),
        add("forget_progress", N_("Forget my progress…"), forget_progress),
        SEPARATOR,
        add("mark_homework", N_("Mark a folder of homework…"), teaching.choose_and_mark),
        add("save_step", N_("Save this screen as a step…"), teaching.save_step),
    )
    menu.aboutToShow.connect(name_lessons)
    return menu


def help_menu(commands: Commands, requests: Requests) -> QMenu:
    def create_launcher() -> None:
        try:
            create_launchers()
            requests.remark(_("The icon is on the desktop and in the applications menu."))
        except InputError as refusal:
            dialogs.tell(window, str(refusal))

    add, window = commands.add, commands.window
    return commands.menu(
        N_("&Help"),
        add("manual", N_("Manual"), lambda: help.show_manual(window), "F1", "Ctrl+?"),
        add(
            "shortcuts",
            N_("Keyboard shortcuts"),
            lambda: help.show_shortcuts(window, commands.named.values()),
            "Ctrl+/",
        ),
        add("launcher", N_("Create a desktop icon"), create_launcher),
        add("about", N_("About Gradient Lab"), lambda: help.show_about(window)),
    )


def stage_keys(commands: Commands, theatre: Theatre) -> list[QAction]:
    """Make the stage's commands, which are in no menu. A presenter's clicker sends the last two."""
    add = commands.add
    return [
        add("leave_stage", N_("Leave the stage"), theatre.leave_the_stage, "Esc"),
        add("page_down", N_("On the stage: next step or epoch"), partial(theatre.turn_page, True), "PgDown"),
        add("page_up", N_("On the stage: previous step or epoch"), partial(theatre.turn_page, False), "PgUp"),
    ]


def tool_bar(commands: Commands, timeline: Timeline) -> QToolBar:
    """Make the tool bar, from commands that the menus have made."""
    bar = say(QToolBar(movable=False), windowTitle=N_("Train"))
    playback = (commands[name] for name in ("reset", "step_back", "train", "pause", "step", "skip"))
    fill(bar, say(commands["open"], iconText=N_("Open")), commands["save"], SEPARATOR, *playback, SEPARATOR)
    bar.addWidget(timeline)
    fill(bar, SEPARATOR, say(commands["improve"], iconText=N_("Improve")))
    bar.widgetForAction(commands["train"]).setObjectName("primary")
    bar.toggleViewAction().setVisible(False)
    return bar
