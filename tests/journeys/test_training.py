import logging
import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui.platform import crashes
from gui.platform.paths import log_path
from gui.state.edit_queue import Edit
from tests.tables import FLATS_ANSWER, flats, random_data, trained
from tests.user import Button

EXAMPLE = "Price = 2.032323 × Area + 3.086829 × Floor + 0.170636 × Age − 0.022037 × Bus distance − 17.706999"


@pytest.fixture
def slow_run(user, write):
    """A run whose single epoch outlasts several turns of the event loop."""
    x, y = random_data(40_000)
    user.open(
        write("a,b,c,y\n" + "\n".join(",".join(map(repr, row)) for row in np.column_stack([x, y]).tolist()), "long.csv")
    )
    user.set("batch_size", "1")
    user.set("epochs", "100000")
    user.do("train", wait=False)
    assert user.bench.player.is_training


def test_the_window_opens_on_the_example_and_trains_to_its_reference_values(user):
    assert "Press Train" in user.formula
    user.train()
    assert (user.formula, user.timeline.value()) == (EXAMPLE, 200)
    assert user.window.result.figures.text().split() == "MSE 18.09 RMSE 4.253 ¥10k MAE 3.594 ¥10k R² 0.9947".split()
    assert (user.cell(0, 6), user.cell(0, 7), user.cell(17, 6)) == ("85.47", "−6.53", "289.08")
    assert user.verdict == "Not converged yet: the loss J is 9.043 and the best possible is 2.677."


def test_open_choose_train_gives_the_least_squares_formula(user, write):
    user.open(write(flats()))
    user.window.timeline.speed.setCurrentText("4×")
    user.do("train")
    seen = set()
    user.wait(lambda: seen.add(user.timeline.value()) or not user.bench.player.playing)
    assert len(seen) > 5
    assert user.verdict.startswith("Converged")
    numbers = [float(word) for word in user.formula.replace("− ", "-").split() if word[-1].isdigit()]
    np.testing.assert_allclose(numbers, FLATS_ANSWER, rtol=1e-6)


def test_step_back_scrub_and_reset_all_show_the_same_epochs(user):
    formulas = [user.formula]
    for epoch in (1, 2, 3):
        user.do("step")
        assert user.timeline.value() == epoch
        formulas.append(user.formula)
    assert len(set(formulas)) == 4
    user.do("step_back")
    assert user.formula == formulas[2]
    user.timeline.setValue(1)
    user.wait()
    assert user.formula == formulas[1]
    user.do("reset")
    assert (user.formula, user.timeline.value()) == (formulas[0], 0)


def test_shortcuts_drive_playback(user):
    for key, epoch in (
        (Qt.Key.Key_F8, 1),
        (Qt.Key.Key_F9, 200),
        (Qt.Key.Key_F7, 199),
        (Qt.Key.Key_F8, 200),
        (Qt.Key.Key_F8, 201),
    ):
        QTest.keyClick(user.table, key)
        user.wait()
        assert user.timeline.value() == epoch


def test_no_two_commands_share_a_key(user):
    keys = [keys.toString() for action in user.commands() for keys in action.shortcuts()]
    assert len(keys) == len(set(keys))


def test_pause_holds_the_epoch(user):
    user.do("train")
    user.wait(lambda: user.timeline.value() >= 2)
    user.do("pause")
    held = user.timeline.value()
    user.idle(80)
    assert user.timeline.value() == held < 200


def test_the_plots_follow_the_epoch(user):
    cards = user.tab("training").cards
    before = [card.canvas.grab().toImage() for card in cards]
    user.timeline.setValue(30)
    user.wait()
    assert all(card.canvas.grab().toImage() != old for card, old in zip(cards, before, strict=True))
    np.testing.assert_allclose(
        cards[1].plot.moving[0].get_ydata(), [float(user.cell(row, 6)) for row in range(18)], atol=0.005
    )


def test_continue_carries_the_same_run_on_to_convergence(user):
    user.train()
    run = user.bench.player.run
    user.click(user.window.result.buttons[0])
    user.do("skip")
    assert user.bench.player.run.history.losses[:201].tolist() == run.history.losses.tolist()
    assert [record.title for record in user.bench.runs.records] == ["Run 1"]
    assert "2.190284 × Area + 2.836545 × Floor + 3.20774 × Age − 0.084851 × Bus distance − 18.446125" in user.formula


def test_a_diverging_run_offers_a_rate_that_works(user):
    user.set("learning_rate", "7")
    user.train()
    assert "stable limit, 0.550628" in user.verdict
    assert not any(word in (user.formula + user.window.result.figures.text()).lower() for word in ("nan", "inf"))
    user.click(user.window.result.buttons[0])
    user.do("skip")
    assert user.window.settings.basic.automatic.isChecked()
    assert user.bench.scene.snapshot.score < 10


def test_the_exact_switch_weights_and_copy(user):
    user.train()
    result = user.window.result
    user.click(result.show_weights)
    assert result.weights.rows.cells(0)[:2] == ["Area", "37.15527723"]
    user.click(result.copy)
    assert QApplication.clipboard().text() == EXAMPLE
    user.click(result.exact)
    assert "2.190284 × Area" in user.formula


def test_an_edit_makes_the_result_out_of_date_until_it_is_undone(user):
    user.train()
    user.type_in_cell(0, 5, "192")
    assert (user.verdict.startswith("Out of date"), user.formula, user.cell(0, 6)) == (True, EXAMPLE, "")
    user.do("undo")
    assert (user.verdict.startswith("Not converged"), user.timeline.value()) == (True, 200)
    user.do("redo")
    user.train()
    assert user.formula != EXAMPLE


def test_an_edit_that_changes_no_number_keeps_the_result(user):
    user.train()
    user.table.go_to(0, 1)
    user.do("rename_column", "Size")
    assert (user.formula, user.timeline.value()) == (EXAMPLE.replace("Area", "Size"), 200)
    assert (user.bench.result is not None, len(user.bench.runs.records)) == (True, 1)


def test_a_setting_that_is_no_number_is_named_and_changes_nothing(user):
    user.set("learning_rate", "fast")
    assert (user.bench.settings.learning_rate, user.window.status.remark.text()) == (0.03, "“fast” is not a number.")


def test_dragging_the_slider_redraws_whole_runs_and_lists_only_the_last(user):
    slider, losses = user.window.settings.basic.slider, []
    slider.setSliderDown(True)
    for _ in range(3):
        slider.setValue(slider.value() + 15)
        user.wait()
        losses.append(user.bench.scene.snapshot.loss)
        assert user.timeline.value() == 200
    slider.setSliderDown(False)
    user.wait()
    assert losses == sorted(set(losses), reverse=True)
    assert len(user.bench.runs.records) == 1


def test_switching_language_keeps_the_run_and_the_epoch(user):
    user.train()
    user.do("language_zh")
    assert user.formula.startswith("房价 = 2.032323 × 面积")
    assert (user.command("train").text(), user.timeline.value(), len(user.bench.runs.records)) == (
        "训练",
        200,
        1,
    )
    assert user.window.windowTitle() == "房价[*] – 梯度实验室"


def test_closing_in_the_middle_of_training_leaves_no_thread(user, slow_run):
    assert user.window.close()
    assert threading.active_count() == 1


def test_opening_another_file_in_the_middle_of_training(user, slow_run, write):
    user.open(write(flats()))
    assert (user.timeline.value(), user.bench.settings.batch_size, user.bench.player.active) == (0, None, False)
    user.train()
    assert user.formula.startswith("price = ")


def test_the_timeline_never_runs_ahead_of_the_epoch_shown(user, slow_run):
    for epoch in (90_000, 95_000):
        user.timeline.setValue(epoch)
        assert user.timeline.value() == user.bench.player.epoch < epoch


def test_cancel_stops_training_inside_an_epoch(user, slow_run):
    user.wait(user.window.status.cancel.isVisible)
    user.click(user.window.status.cancel)
    epochs = user.bench.player.run.epochs
    user.wait(lambda: threading.active_count() == 1)
    assert (user.bench.player.active, user.bench.player.run.epochs <= epochs + 1) == (False, True)


def test_many_long_names_do_not_widen_the_window(user, write):
    x, y = random_data(100, 30)
    header = ",".join(f"<b>a very long name & more {at}</b> " * 3 for at in range(31))
    user.open(write(header + "\n" + "\n".join(",".join(map(repr, row)) for row in np.column_stack([x, y]).tolist())))
    user.train()
    for name in ("epoch", "landscape", "advice", "statistics", "runs", "predict", "training"):
        user.tab(name)
        assert user.window.centralWidget().minimumSizeHint().width() < 1300, name
        assert user.window.centralWidget().minimumSizeHint().height() < 640, name


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_exception_is_shown_and_logged_and_costs_no_data(user, own_folder, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(logging.root, "handlers", [])
    crashes.start_log()
    crashes.catch_exceptions(user.window, user.window.report_fault)
    user.type_in_cell(0, 1, "56")
    user.answers.append(Button.Ok)
    QTimer.singleShot(0, lambda: user.bench.edit(Edit(lambda table: 1 / 0)))
    user.wait(lambda: user.told and user.is_idle())
    logging.root.handlers[0].close()
    assert "ZeroDivisionError" in user.told[0]
    assert "ZeroDivisionError" in log_path().read_text()
    assert (user.cell(0, 1), len(list(own_folder.glob("unsaved/*/edits.gradlab")))) == ("56", 1)


@pytest.mark.parametrize(("optimizer", "degree"), [(4, "1"), (5, "1"), (2, "1"), (0, "3")])
def test_unticking_automatic_keeps_the_run_and_ticking_it_again_the_settings(optimizer, degree, user):
    basic = user.window.settings.basic
    user.window.settings.more.optimizer.activated.emit(optimizer)
    user.set("degree", degree)
    user.click(basic.automatic)
    user.train()
    shown, settings = (user.formula, user.timeline.value()), user.bench.settings
    user.click(basic.automatic)
    assert (user.formula, user.timeline.value(), len(user.bench.runs.records)) == (*shown, 1)
    assert str(trained(user.bench.table, **vars(user.bench.settings)).formula) == user.formula
    user.click(basic.automatic)
    assert (user.formula, user.bench.settings) == (shown[0], settings)


def test_a_setting_may_have_a_decimal_comma(user):
    user.set("ridge", "1,5")
    user.set("learning_rate", "2,5e-3")
    assert (user.bench.settings.ridge, user.bench.settings.learning_rate) == (1.5, 0.0025)


def test_a_diverging_runs_formula_cannot_be_taken_away(user):
    user.set("learning_rate", "7")
    user.train()
    command, result = user.command, user.window.result
    formula = [result.copy, command("export_formula"), command("export_output"), command("predict_file")]
    assert (any(each.isEnabled() for each in formula), command("export_history").isEnabled()) == (False, True)
    assert "diverging" in user.tab("predict").one_row.interval.text()
    user.click(result.exact)
    assert all(each.isEnabled() for each in formula)


def test_back_moves_from_the_epoch_shown_while_training_catches_up(user):
    user.train()
    user.set("epochs", "5000")
    with user.slowly():
        user.timeline.setValue(4000)
        user.do("step_back")
        assert user.timeline.value() == 199
    assert user.timeline.value() == 199


def test_steps_that_come_faster_than_their_epochs_add_up(user):
    with user.slowly():
        for _ in range(3):
            user.do("step")
    assert user.timeline.value() == 3
    user.do("skip")
    with user.slowly():
        for _ in range(3):
            user.do("step")
    assert user.timeline.value() == 203


def test_switching_language_trains_nothing_again(user, write):
    user.open(write(flats("")))
    user.train()
    run = user.bench.player.run
    with user.slowly():
        user.do("language_zh")
        assert user.formula.startswith("第3列 = ")
    assert (user.bench.player.run, user.tab("runs").list.topLevelItem(0).text(0)) == (run, "第 1 次")


def test_a_change_to_a_held_out_row_keeps_the_formula_and_renews_the_validation(user):
    user.set("validation", "20")
    user.train()
    formula, before = user.formula, user.bench.result.validation_score
    user.type_in_cell(int(user.bench.result.problem.dataset.held_out[0]), 5, "999")
    assert (user.formula, user.timeline.value(), len(user.bench.runs.records)) == (formula, 200, 1)
    assert user.bench.result.validation_score == 2 * user.bench.result.run.history.losses[-1, 1] > before


def test_cancelling_the_reading_leaves_a_result_that_is_out_of_date_and_can_be_trained_again(user):
    user.train()
    with user.slowly():
        user.type_in_cell(0, 5, "192")
        user.wait(user.window.status.cancel.isVisible)
        user.click(user.window.status.cancel)
    assert (user.verdict.startswith("Out of date"), user.formula) == (True, EXAMPLE)
    user.train()
    assert (user.verdict.startswith("Not converged"), user.formula != EXAMPLE) == (True, True)
