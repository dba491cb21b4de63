"""A seeded walk through the real window. GRADIENT_LAB_ACTIONS and GRADIENT_LAB_SEED make it longer, or another."""

import os
import random
import threading
from collections import Counter
from dataclasses import replace
from itertools import cycle
from typing import ClassVar

import numpy as np
import pandas as pd
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox

from gui.state.edit_queue import Edit
from gui.tabs import TABS
from model.data.terms.choosing import with_terms
from model.pipeline import Decisions, prepare
from model.reporting.exports import EXPORTS
from model.results.snapshot import Snapshot
from model.training.settings import Settings
from tests.effort import cases
from tests.program import fit_json
from tests.tables import flats
from tests.user import Button

CELLS = ["", "0", "7", "-3.5", "1e9", "12万", "abc", "1,250", "2024-01-05", "$4", "<b>", "41", "99.5", "Total"]
SETTINGS = {
    "learning_rate": ["", "0.01", "0.3", "5", "1e-9", "x"],
    "epochs": ["0", "1", "40", "200", "700"],
    "degree": ["1", "1", "2", "3"],
    "batch_size": ["", "", "4"],
    "ridge": ["0", "0.1"],
    "validation": ["0", "0", "30"],
    "decay": ["0", "0.1"],
    "seed": ["1", "42"],
}
COMMANDS = [
    *["train", "pause", "step", "step", "step_back", "reset", "skip"] * 4,
    *["undo", "undo", "redo"] * 3,
    *"insert_row delete_rows insert_column delete_columns fill_down clear cut copy paste sort_up transpose".split(),
    *"leave_out bring_back make_feature make_target make_ignored save save_as results_only".split(),
    *"example_house_prices example_house_prices example_parabola example_study_hours new lesson_2".split(),
    *"improve choose_ridge full_screen leave_stage leave_stage page_down page_up".split(),
    *(f"tab_{name}" for name in TABS),
]


class Walk:
    def __init__(self, user, folder, seed):
        self.user, self.folder, self.random = user, folder, random.Random(seed)
        self.checked, self._replayed = 0, None
        (folder / "a.csv").write_text(flats())
        (folder / "b.csv").write_text("kind;x;y\n" + "".join(f"{'ab'[n % 2]};{n},5;{n * n % 17}\n" for n in range(300)))
        user.improvise = self.answer

    def answer(self, dialog):
        if isinstance(dialog, QFileDialog):
            if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptOpen:
                return self.random.choice(sorted(self.folder.iterdir()))
            return self.folder / self.random.choice(["c.csv", "d.gradlab"])
        if not isinstance(dialog, QMessageBox):
            return self.random.choice([None, QDialog.accept])
        buttons = [
            button
            for button in (Button.Save, Button.Discard, Button.Cancel, Button.Yes, Button.Ok)
            if dialog.button(button)
        ]
        return self.random.choice(buttons)

    def act(self):
        user, pick, table = self.user, self.random.choice, self.user.bench.table
        row, column = self.random.randrange(max(1, table.height)), self.random.randrange(table.width)
        match self.random.choices(range(9), [50, 10, 12, 8, 6, 3, 4, 0.7, 0.5])[0]:
            case 0:
                user.do(pick(COMMANDS), wait=False)
            case 1:
                if table.height:
                    user.table.model().setData(user.table.model().index(row, column), pick(CELLS))
            case 2:
                name = pick(list(SETTINGS))
                user.set(name, pick(SETTINGS[name]), wait=False)
            case 3:
                if table.height:
                    user.select(row, column, min(row + pick([0, 2]), table.height - 1), column)
            case 4:
                user.timeline.setValue(self.random.randint(0, user.timeline.maximum()))
            case 5:
                user.do("open", wait=False)
            case 6:
                more, result = user.window.settings.more, user.window.result
                more.optimizer.activated.emit(self.random.randrange(more.optimizer.count()))
                switch = pick([more.standardise, more.intercept, result.exact, result.show_weights, result.buttons[0]])
                if switch.isVisibleTo(switch.parent()):
                    switch.click()
            case 7:
                user.do(pick(["language_en", "language_zh", "theme_dark", "theme_light"]), wait=False)
            case 8:
                user.do("quit", wait=False)
        # Often the next action comes while this one is still being worked on, and at times while many are.
        gate = user.window.jobs.gate
        if self.random.random() < (0.03 if gate.is_set() else 0.8):
            gate.clear()
        else:
            gate.set()
        if self.random.random() < 0.4 and not user.bench.player.is_training:
            user.wait(lambda: user.is_idle() or user.bench.player.is_training)
        QApplication.processEvents()
        if not user.window.isVisible():
            user.start_again()

    def rest(self):
        user = self.user
        user.window.jobs.gate.set()
        user.wait(lambda: user.is_idle() or user.bench.player.is_training)
        if not user.window.isVisible():
            user.start_again()

    def most_widgets(self):
        """A window with every tab built has about 1000 with the stage, and its Predict form two for each feature."""
        form = self.user.window.tabs.pages.get("predict")
        return 1100 + 2 * len(form.one_row.fields if form else ())

    def check(self):
        user, bench = self.user, self.user.bench
        assert threading.active_count() <= 30
        if len(QApplication.allWidgets()) > self.most_widgets():
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            kinds = Counter(
                (type(widget).__name__, type(widget.parent()).__name__) for widget in QApplication.allWidgets()
            )
            assert kinds.total() <= self.most_widgets(), kinds.most_common(8)
        assert not any(dialog.isVisible() for dialog in user.window.findChildren(QDialog))
        assert not {"nan", "inf"} & set((user.formula + " " + user.window.result.figures.text()).lower().split())
        if bench.is_settling:
            return
        if not bench.current_scene:
            assert not (user.window.result.copy.isEnabled() and user.window.result.isVisible())
            return
        epoch, is_exact, snapshot = user.timeline.value(), user.window.result.exact.isChecked(), bench.scene.snapshot
        # A hidden control waits until it is shown. The stage hides both, and a narrow tool bar the timeline.
        if not user.timeline.isVisible():
            epoch = snapshot.epoch
        if user.window.theatre.is_on_stage:
            is_exact = snapshot.exact
        assert (epoch, is_exact) == (snapshot.epoch, snapshot.exact)
        if epoch <= 2000:
            basis = (bench.table, bench.settings)
            if not self._replayed or self._replayed[0] != basis:
                self._replayed = (basis, prepare(*basis, Decisions(bench.document.decisions.split)).new_run())
            run = self._replayed[1]
            run.prolong(replace(bench.settings, epochs=epoch))
            expected = Snapshot(run.train(), epoch, is_exact).formula
            assert (
                user.formula == str(expected)
                or bench.current_scene.snapshot.is_a_random_guess
                or user.window.theatre.is_on_stage
            )
            np.testing.assert_array_equal(bench.current_scene.snapshot.formula.coefficients, expected.coefficients)
            self.checked += 1


def test_after_any_action_the_formula_belongs_to_the_table_settings_and_epoch_shown(user, tmp_path):
    actions = int(os.environ.get("GRADIENT_LAB_ACTIONS", cases(400)))
    walk = Walk(user, tmp_path, int(os.environ.get("GRADIENT_LAB_SEED", "0")))
    for _ in range(actions):
        walk.act()
        walk.check()
    # How often a formula was ready to be checked depends on the machine's speed. Any shortfall is made up at rest.
    for _ in range(10 * actions):
        if walk.checked > actions / 4:
            break
        walk.act()
        walk.rest()
        walk.check()
    assert walk.checked > actions / 4


class Mixing(Walk):
    """It combines the ways to model one table. After each there is a formula or a reason, and every export of it."""

    TYPED: ClassVar = {
        "condition": ["", "", "x>2", "kind=a"],
        "row_weights": ["", "", "n", "1/x"],
        "ridge": ["0", "0", "0.1"],
        "lasso": ["0", "0", "0.05"],
        "validation": ["0", "0", "25"],
    }
    FEATURES = (["x"], ["x"], ["x", "kind"], ["day"], ["log(x)", "x*kind"])
    TARGETS = ("y", "y", "log(y)", "passed")

    def __init__(self, user, folder, seed):
        super().__init__(user, folder, seed)
        random, rows = np.random.default_rng(seed), 96
        x, site = random.uniform(0.5, 20, rows).round(2), np.arange(rows) // 4
        y = 1 + random.poisson(40 * x / (4 + x) + random.uniform(0, 8, rows)[site])
        columns = {"day": pd.date_range("2019-01-01", periods=rows, freq="MS"), "site": [f"s{at}" for at in site]}
        columns |= {"kind": random.choice(list("abc"), rows), "n": random.integers(1, 4, rows), "x": x}
        columns |= {"passed": np.where(y + random.normal(0, 6, rows) > 30, "yes", "no"), "y": y}
        pd.DataFrame(columns).to_csv(folder / "sites.csv", index=False)
        user.open(folder / "sites.csv")
        self.use(["x"], "y")
        self.exports = cycle(EXPORTS)

    def use(self, features, target):
        table = with_terms(self.user.bench.parsed, target, features).table
        self.user.bench.edit(Edit(lambda _table: table, is_instant=True))
        self.user.wait()

    def act(self):
        user, pick, more = self.user, self.random.choice, self.user.window.settings.more
        match self.random.choices(range(6), [5, 5, 2, 2, 1, 2])[0]:
            case 0:
                name = pick(list(self.TYPED))
                user.set(name, pick(self.TYPED[name]))
            case 1:
                box = pick([more.loss, more.curve, more.groups, more.standard_errors, more.weighting])
                box.setCurrentIndex(pick([0, self.random.randrange(box.count())]))
                box.activated.emit(box.currentIndex())
                user.wait()
            case 2:
                self.use(pick(self.FEATURES), pick(self.TARGETS))
            case 3:
                user.do(pick(["undo", "undo", "redo"]))
            case 4:
                user.do("improve")
            case 5:
                user.tab(pick(list(TABS)))
        user.do("skip")

    def check(self):
        user, bench = self.user, self.user.bench
        super().check()
        if refusal := bench.prepared.refusal:
            assert str(refusal) in user.verdict
            if self.random.random() < 0.7:  # Or most of the walk would be spent refused.
                bench.configure(Settings())
            return
        export, path = next(self.exports), self.folder / f"out-{self.checked}-{self.random.random()}"
        user.told.clear()
        if user.command(f"export_{export.flag}").isEnabled():
            user.do(f"export_{export.flag}", path := path.with_name(path.name + export.suffixes[0]))
            assert path.exists() or len(user.told) == 2
        user.do("save_experiment", saved := self.folder / "mixed.gradlab")
        assert fit_json(saved, "--language", "en")["formula"] == str(bench.result.formula)


def test_any_mix_of_losses_weights_groups_filters_curves_and_penalties_is_trained_or_refused(user, tmp_path):
    actions = int(os.environ.get("GRADIENT_LAB_ACTIONS", cases(64)))
    walk = Mixing(user, tmp_path, int(os.environ.get("GRADIENT_LAB_SEED", "0")))
    for _ in range(actions):
        walk.act()
        walk.check()
    assert walk.checked > actions / 5


def test_a_timeline_that_a_narrow_window_hid_comes_back_at_the_epoch_shown(user, tmp_path):
    walk, width = Walk(user, tmp_path, 0), user.window.width()
    user.do("example_house_prices")
    user.window.setMinimumWidth(1)
    user.window.resize(400, user.window.height())
    user.wait(lambda: not user.timeline.isVisible())
    user.do("step")
    walk.check()
    user.window.resize(width, user.window.height())
    user.wait(user.timeline.isVisible)
    assert (user.timeline.value(), walk.checked) == (1, 1)
