import json
import re
import threading
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QTextBrowser, QWidget

from gui.tabs import TABS
from model.reporting.exports import EXPORTS
from tests.tables import flats
from tests.user import Button


def test_this_epoch_writes_out_the_chosen_step_row_and_parameter(user):
    tab = user.tab("epoch")
    user.click(tab.steps[4])
    assert tab.sum.toPlainText().endswith("/ 18 = −57.59")
    user.click(tab.more_digits)
    assert tab.sum.toPlainText().endswith("/ 18 = −57.587871")
    tab.grid.selectRow(4)
    user.click(tab.steps[5])
    assert "0 − 0.03 × (−183.88889) = 5.5166667" in tab.sum.toPlainText()
    user.do("step")
    user.click(tab.steps[2])
    tab.grid.selectRow(2)
    assert tab.sum.toPlainText().startswith("Row 3:")
    assert (tab.steps[3].result, user.table.currentIndex().row()) == ("J = 17292.219", 2)


def test_clicking_the_landscape_starts_a_run_there(user):
    tab = user.tab("landscape")
    assert "projection" in tab.note.text()
    user.click(tab.cards[0].canvas, at=user.point_of(tab.cards[0], 30, 5))
    np.testing.assert_allclose(user.bench.player.run.parameters(0)[:2], [30, 5], atol=0.5)
    assert user.bench.player.playing
    user.click(tab.solid)
    assert tab.cards[1].canvas.isVisible()


def test_the_two_axes_are_never_the_same_parameter(user):
    tab = user.tab("landscape")
    QTest.keyClick(tab.axes[0], Qt.Key.Key_Down)
    assert tab.cards[0].plot.over == [1, 0]


def test_dragging_a_point_edits_the_table_and_refits(user):
    user.do("example_study_hours")
    line = user.tab("landscape").line
    user.train()
    formula = user.formula
    QTest.mousePress(line.canvas, Qt.MouseButton.LeftButton, pos=user.point_of(line, 8, 89))
    QTest.mouseMove(line.canvas, target := user.point_of(line, 7.5, 60))
    QTest.mouseRelease(line.canvas, Qt.MouseButton.LeftButton, pos=target)
    user.wait()
    assert [float(cell) for cell in user.cells()[7]] == pytest.approx([7.5, 60], rel=0.03)
    assert user.verdict.startswith("Converged")
    user.do("undo")
    assert (user.cells()[7], user.formula, user.verdict[:9]) == (["8", "89"], formula, "Converged")


def test_a_hidden_tab_draws_nothing(user):
    loss = user.tab("training").cards[0]
    user.tab("advice")
    user.train()
    assert loss.canvas.scene.snapshot.epoch == 0
    user.tab("training")
    assert loss.canvas.scene.snapshot.epoch == 200


def test_a_findings_button_applies_its_remedy(user, write):
    user.open(write(flats().replace("1475.25", "14752.5")))
    user.train()
    tab = user.tab("advice")
    assert tab.texts[0].text().startswith("Row 5 lies far off")
    user.click(tab.buttons[0])
    user.do("skip")
    assert (tab.findings, user.bench.scene.problem.moments.count) == ([], 7)


def test_statistics_copy_as_numbers_and_vanish_under_ridge(user):
    user.train()
    tab = user.tab("statistics")
    user.click(tab.copy)
    rows = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert [round(float(cell), 6) for cell in rows[4][1:4]] == [-0.022037, -0.084851, 0.019244]
    user.set("ridge", "0.1")
    assert (tab.grid.rows.headers, "do not hold" in tab.note.text()) == (["Term", "Learned", "Exact"], True)


def test_runs_are_listed_overlaid_renamed_restored_and_deleted(user):
    user.train()
    user.set("learning_rate", "0.3")
    user.train()
    tab = user.tab("runs")
    first = tab.list.topLevelItem(1)
    assert [first.text(at) for at in range(5)] == ["Run 1", "Learning rate 0.03", "stopped", "200", "18.09"]
    first.setCheckState(0, Qt.CheckState.Checked)
    first.setText(0, "_slow $")
    user.wait()
    assert "_slow $" in [text.get_text() for text in tab.cards[0].plot.ax.get_legend().get_texts()]
    tab.list.setCurrentItem(first)
    user.click(tab.restore)
    assert user.formula.startswith("Price = 2.032323")
    user.click(tab.delete)
    assert tab.list.topLevelItemCount() == 2


def test_runs_on_other_data_are_never_compared(user):
    user.train()
    tab = user.tab("runs")
    tab.list.topLevelItem(0).setCheckState(0, Qt.CheckState.Checked)
    user.type_in_cell(0, 5, "93")
    user.train()
    assert tab.list.topLevelItem(1).text(1) == "Other data: not comparable"
    assert (user.bench.scene.overlays, user.bench.scene.previous) == ((), None)


def test_the_sweep_and_the_race_take_one_click_each(user):
    tab = user.tab("runs")
    user.click(tab.sweep)
    assert tab.cards[1].caption.text() == "best rate 0.52"
    user.click(tab.race)
    assert [record.status for record in user.bench.scene.overlays] == ["converged"] * 7


def test_held_out_rows_are_marked_and_the_best_epoch_is_a_click_away(user):
    user.set("validation", "20")
    user.train()
    signs = [user.table.model().headerData(row, Qt.Orientation.Vertical)[0] for row in range(18)]
    assert (signs.count("◇"), "Validation MSE" in user.window.result.figures.text()) == (4, True)
    user.do("reset")
    user.click(user.tab("training").best)
    assert user.timeline.value() == user.bench.player.run.history.losses[:, 1].argmin() > 0


def test_the_form_predicts_and_blank_targets_are_predicted_in_the_table(user):
    user.click(user.window.settings.basic.until)
    user.train()
    tab = user.tab("predict").one_row
    for field, text in zip(tab.fields.values(), ["100", "10", "5", "500"], strict=True):
        field.setText(text)
    assert (tab.value.text(), tab.interval.text()) == (
        "Price = 202.56 ¥10k",
        "95% prediction interval: 191.29 to 213.83 ¥10k\n95% interval of the mean: 192.95 to 212.17 ¥10k",
    )
    QApplication.clipboard().setText("19\t100\t10\t5\t500")
    user.window.data.editing.append_row()
    user.do("paste")
    user.train()
    assert (user.cell(18, 6), user.cell(18, 7)) == ("202.56", "")


def test_every_export_is_written_from_the_window(user, tmp_path, write):
    user.train()
    for export in EXPORTS:
        user.do(f"export_{export.flag}", tmp_path / export.flag)
        assert (tmp_path / f"{export.flag}{export.suffixes[0]}").stat().st_size > 50
    user.click(user.tab("landscape").cards[0].save_button, tmp_path / "contours.svg")
    assert "<svg" in (tmp_path / "contours.svg").read_text("utf-8")
    user.do("predict_file", write("Area,Floor,Age,Bus distance\n55,3,18,950\n"), tmp_path / "out.csv")
    assert ",85.4677" in (tmp_path / "out.csv").read_text("utf-8")


def test_an_experiment_brings_back_the_table_settings_runs_and_epoch(user, tmp_path, write):
    user.open(write(flats("secret,floor,price")))
    user.train()
    user.do("example_house_prices")
    user.train()
    user.set("batch_size", "4")
    user.timeline.setValue(37)
    user.wait()
    formula = user.formula
    user.do("save_experiment", tmp_path / "work")
    assert "secret" not in (tmp_path / "work.gradlab").read_text("utf-8")
    assert len(json.loads((tmp_path / "work.gradlab").read_bytes())["runs"]) == 1
    user.do("new")
    user.open(tmp_path / "work.gradlab")
    assert (user.formula, user.timeline.value(), user.bench.settings.batch_size) == (formula, 37, 4)
    assert not user.window.isWindowModified()
    user.set("seed", "7")
    assert user.window.isWindowModified()


def test_help_works_offline(user):
    user.do("manual")
    assert "Train" in user.window.findChild(QDialog).findChild(QTextBrowser).toPlainText()
    user.do("about", Button.Ok)
    assert "gradient-lab.log" in user.told[0]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_link_of_the_manual_leads_somewhere(user, language):
    user.do(f"language_{language}")
    user.do("manual")
    manual = user.window.findChild(QDialog).findChild(QTextBrowser)
    links = re.findall(r"\]\((#.*?)\)", Path(manual.source().toLocalFile()).read_text("utf-8"))
    assert len(links) > 10
    for link in links:
        manual.verticalScrollBar().setValue(0)
        manual.anchorClicked.emit(QUrl(link))
        assert manual.verticalScrollBar().value() > 0, link
    manual.anchorClicked.emit(QUrl("lessons.md"))
    assert manual.source().fileName() == "lessons.md"


def test_whatever_takes_the_keyboard_has_a_name(user):
    user.train()
    for name in TABS:
        user.tab(name)
    user.do("lesson_1")
    for widget in user.window.findChildren(QWidget):
        inner = widget.parent().accessibleName() or widget.inherits("QMenu") or widget.inherits("QHeaderView")
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.isVisibleTo(user.window) and not inner:
            assert widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()), widget


def test_mini_batches_are_never_shuffled_on_the_windows_thread(user, monkeypatch):
    threads, generator = set(), np.random.default_rng
    monkeypatch.setattr(
        np.random, "default_rng", lambda seed: threads.add(threading.current_thread()) or generator(seed)
    )
    user.set("batch_size", "4")
    user.train()
    user.tab("landscape")
    tab = user.tab("epoch")
    user.do("step_back")
    assert tab.worked.update.rows.tolist() == generator([42, 199]).permutation(18)[:4].tolist()
    assert threads and threading.main_thread() not in threads


def test_the_last_setting_can_be_scrolled_to(user):
    more = user.window.settings.more
    user.window.settings.toggle.click()
    user.wait()
    assert more.hints["validation"].geometry().bottom() <= more.height()


@pytest.mark.parametrize("columns", [2, 3])
def test_a_long_name_leaves_room_for_the_number_to_predict_from(user, write, columns):
    rows = [["每户家庭年度可支配收入总额扣除税费之后的数额（万元）", "b", "y"]]
    rows += [[str(20.5 + n), str(n * n % 7), str(3 * n + n % 4)] for n in range(20)]
    user.open(write("\n".join(",".join(row[:columns]) for row in rows)))
    user.train()
    for field in user.tab("predict").one_row.fields.values():
        assert field.width() > field.fontMetrics().horizontalAdvance("12345.678")
        assert field.visibleRegion().boundingRect() == field.rect()
