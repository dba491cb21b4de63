"""Every feature on four shapes of table, through the window and through `fit`."""

import json
import subprocess
import sys
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

import polars as pl
import psutil
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from gui.tabs import TABS
from model.data.table import Role
from model.data.terms.reading import read_term
from model.reporting.exports import EXPORTS
from model.resources import HOME
from model.training.optimizers import OPTIMIZERS
from tests.benchmarks.drawing import start_user
from tests.benchmarks.measure import MAIN, csv_file, process, shown, table
from tests.user import Button

SHAPES = {"18 × 5": (18, 5), "10,000 × 13": (10_000, 13), "1,000,000 × 7": (1_000_000, 7), "3,000 × 300": (3000, 300)}
AGREEING = (QMessageBox.ButtonRole.AcceptRole, QMessageBox.ButtonRole.YesRole)
_MOST_WORKBOOK_ROWS = 100_000


def files(folder, rows, features):
    plain, workbook = csv_file(folder, rows, features), folder / f"{rows}x{features}.xlsx"
    if not workbook.exists():
        pl.read_csv(plain, n_rows=_MOST_WORKBOOK_ROWS).write_excel(workbook)
    return plain, csv_file(folder, rows, features, messy=True), workbook


def exports(rows, features):
    return [export for export in EXPORTS if export.flag not in ("workbook", "spreadsheet") or rows * features < 200_000]


def window_actions(user, folder, rows, features):
    plain, messy, workbook = files(folder, rows, features)
    window, out = user.window, folder / "out"

    def optimiser(at):
        window.settings.more.optimizer.activated.emit(at)
        user.do("skip", wait=False)

    def scrub(at):
        user.timeline.setValue(user.timeline.maximum() * at // 20)

    def improve():
        user.do("improve", lambda dialog: dialog.accept(), wait=False)

    def add_term(text):
        window.data.editing.use([read_term(text, user.bench.parsed)], Role.FEATURE)
        user.do("skip", wait=False)

    def paste():
        user.table.go_to(1, 0)
        user.do("paste", wait=False)

    yield "Open xlsx (at most 100,000 rows)", partial(window.files.open, workbook)
    yield "Open messy CSV", partial(window.files.open, messy)
    yield "Open CSV", partial(window.files.open, plain)
    yield "Scroll to the end", user.table.scrollToBottom
    yield "Select all", user.table.selectAll
    yield "Edit a cell", lambda: user.table.model().setData(user.table.model().index(3, 1), "12.5")
    yield "Undo", partial(user.do, "undo", wait=False)
    QApplication.clipboard().setText("".join(f"{at}\t{at % 7}\t1.5\n" for at in range(rows // 10 + 1)))
    yield "Paste a tenth of the rows", paste
    yield "Sort", partial(user.do, "sort_up", wait=False)
    yield "Undo the sort", partial(user.do, "undo", wait=False)
    yield "Find", partial(window.data.editing.find, "no such text")
    yield "Save CSV", partial(user.do, "save_as", wait=False), out.with_suffix(".csv")
    for at, name in reversed(list(enumerate(OPTIMIZERS, start=1))):
        yield f"Converge: {name}", partial(optimiser, at)
    yield "Scrub, 20 positions", [partial(scrub, at) for at in range(20)]
    for name in [*list(TABS)[1:], "training"]:
        yield f"Show the {name} tab", partial(user.do, f"tab_{name}", wait=False)
        yield f"Step on the {name} tab", partial(user.do, "step", wait=False)
    user.do("skip")
    yield "Sweep", user.tab("runs").sweep.click
    yield "Race", user.tab("runs").race.click
    yield "Predict a row", lambda: next(iter(window.tabs.pages["predict"].one_row.fields.values())).setText("3")
    user.tab("training")
    yield "Predict a file", partial(user.do, "predict_file", wait=False), plain, folder / "predicted.csv"
    for export in exports(rows, features):
        yield (
            f"Export {export.flag}",
            partial(user.do, f"export_{export.flag}", wait=False),
            folder / f"out-{export.flag}",
        )
    yield "Save an experiment", partial(user.do, "save_experiment", wait=False), out.with_suffix(".gradlab")
    yield "Open the experiment", partial(window.files.open, out.with_suffix(".gradlab"))
    yield "Improve, apply and converge", improve
    yield "Add a term", partial(add_term, "x1*x2")
    yield "Show the list of terms", partial(user.do, "terms", wait=False)
    user.do("terms")
    yield "Enlarge a plot", partial(window.theatre.enlarge, user.tab("training").cards[0])
    yield "Leave the stage", partial(user.do, "leave_stage", wait=False)
    yield "Open the Learn menu", user.command("continue_course").associatedObjects()[0].aboutToShow.emit
    yield "Begin a lesson", partial(user.do, "lesson_1", wait=False)
    yield "Leave the lesson", lambda: window.theatre.lesson.leave.click()
    yield "Choose a ridge penalty", partial(user.do, "choose_ridge", wait=False)
    yield "Switch language", partial(user.do, "language_zh", wait=False)
    user.do("language_en")
    user.open(csv_file(folder, rows, 1, series=True), Button.Discard)
    user.train()
    yield "Forecast", partial(user.do, "tab_predict", wait=False)
    user.tab("training")
    yield from yes_or_no_actions(user, csv_file(folder, rows, features, classes=True))


def yes_or_no_actions(user, path):
    def drag(at):
        user.window.tabs.pages["training"].cards[2].threshold.setValue(0.1 + at / 25)

    yield "Yes or no: open", partial(user.window.files.open, path)
    yield "Yes or no: converge", partial(user.do, "skip", wait=False)
    yield "Yes or no: drag the threshold, 20 positions", [partial(drag, at) for at in range(20)]
    yield (
        "Yes or no: 100 epochs of plain descent",
        [partial(user.set, *each, wait=False) for each in (("epochs", "100"), ("learning_rate", "0.1"))]
        + [partial(user.do, "skip", wait=False)],
    )
    yield "Yes or no: scrub, 20 positions", [partial(user.timeline.setValue, 5 * at) for at in range(20)]
    for name in [*list(TABS)[1:], "training"]:
        yield f"Yes or no: show the {name} tab", partial(user.do, f"tab_{name}", wait=False)
        yield f"Yes or no: step back on the {name} tab", partial(user.do, "step_back", wait=False)
    yield "Yes or no: choose a lasso penalty", partial(user.do, "choose_lasso", wait=False)
    yield (
        "Yes or no: improve, apply and converge",
        partial(user.do, "improve", lambda dialog: dialog.accept(), wait=False),
    )


def watch(user, actions):
    """Seconds until all is done and drawn, the longest gap between turns of the event loop, and peak MiB."""
    beats, peak, me = [time.perf_counter()], [0], psutil.Process()

    def beat():
        # Time in a file dialog is the toolkit's, and natively the system's.
        beats.append(None if QApplication.activeModalWidget() else time.perf_counter())
        peak.append(me.memory_info().rss)

    heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(beat)
    heart.start()
    for action in actions if isinstance(actions, list) else [actions]:
        action()
        beat()
        user.idle(1)
        while not user.is_idle():
            user.idle(4)
        user.idle(1)
    heart.stop()
    gaps = [later - earlier for earlier, later in pairwise(beats) if earlier and later]
    return sum(gaps), max(gaps), max(peak) / 2**20


def answer(dialog, paths):
    if dialog.inherits("QFileDialog"):
        return next(paths)
    return next(button.text() for button in dialog.buttons() if dialog.buttonRole(button) in AGREEING)


def one_shape(folder, rows, features):
    user, figures = start_user(), {}
    for name, action, *answers in window_actions(user, folder, rows, features):
        paths = iter(answers)
        user.improvise = partial(answer, paths=paths)
        figures[name] = watch(user, action)
    user.leave()
    print(json.dumps(figures))


def in_the_window(folder):
    print("Time / longest stall in ms / peak MiB.\n")
    command = [sys.executable, "-m", "tests.benchmarks.features", folder]
    runs = [json.loads(subprocess.check_output([*command, *map(str, shape)], cwd=HOME)) for shape in SHAPES.values()]

    def cell(time, stall, peak):
        return f"{shown(time)} / {f'**{stall * 1000:.0f}**' if stall >= 0.1 else f'{stall * 1000:.0f}'} / {peak:.0f}"

    table(["Action", *SHAPES], ([name, *(cell(*run[name]) if name in run else "" for run in runs)] for name in runs[0]))


def fit_commands(folder, rows, features):
    plain, messy, workbook = files(folder, rows, features)
    yield from {"CSV": [plain], "Messy CSV": [messy], "xlsx (at most 100,000 rows)": [workbook]}.items()
    for name in list(OPTIMIZERS)[1:]:
        yield f"`--optimizer {name}`", [plain, "--optimizer", name]
    yield "`--batch-size 64`", [plain, "--batch-size", "64"]
    for flag in ("--statistics", "--sweep", "--race", "--improve", "--ridge=auto", "--lasso=auto"):
        yield f"`{flag}`", [plain, flag]
    classes = csv_file(folder, rows, features, classes=True)
    for flags in ([], ["--statistics"], ["--improve"], ["--lasso=auto"]):
        yield " ".join(["Yes or no", *(f"`{flag}`" for flag in flags)]), [classes, *flags]
    yield "`--loss huber`", [plain, "--loss", "huber"]
    yield "`--weights`", [plain, "--weights", "1+x1^2"]
    yield "Terms", [plain, "--features", "x1", "x2", "x1*x2", "x3^2", "max(x4-1,0)"]
    yield "`--forecast`", [csv_file(folder, rows, 1, series=True), "--forecast", "12"]
    yield "`--report` as PDF", [plain, "--report", folder / "out.pdf"]
    yield "`--predict`", [plain, "--predict", plain, "--output", folder / "out.csv"]
    for export in exports(rows, features):
        yield f"`--{export.flag}`", [plain, f"--{export.flag}", folder / f"out{export.suffixes[0]}"]
    yield "`--save`", [plain, "--save", folder / "out.gradlab"]
    yield "An experiment", [folder / "out.gradlab"]


def through_fit(folder):
    print("Time of the whole process / peak MiB.\n")
    figures = {}
    for at, shape in enumerate(SHAPES.values()):
        for name, arguments in fit_commands(folder, *shape):
            time, peak, (status, message) = process([*MAIN, "fit", *arguments])
            assert status == 0, message
            figures.setdefault(name, [""] * len(SHAPES))[at] = f"{shown(time)} / {peak:.0f}"
    table(["`fit`", *SHAPES], ([name, *cells] for name, cells in figures.items()))


if __name__ == "__main__":
    one_shape(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
