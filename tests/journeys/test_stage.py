"""The stage, playing with a line, made-up tables, and handing in."""

import numpy as np
import pypdfium2
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from gui.tabs import TABS
from gui.views.base import PlotCard
from gui.widgets import theme
from tests.tables import least_squares

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def line(user):
    user.do("example_study_hours")
    user.train()
    return user.tab("landscape").line


def test_a_double_click_fills_the_window_with_larger_type_and_a_clicker_steps(user):
    card = user.window.tabs.pages["training"].cards[0]
    QTest.mouseDClick(card.canvas, LEFT)
    user.wait()
    stage = user.window.theatre.stage
    (large,) = stage.views
    assert type(large.plot) is type(card.plot) and not user.table.isVisible()
    assert large.canvas.width() > 0.9 * user.window.width() and large.canvas.figure.dpi >= 1.5 * card.canvas.figure.dpi
    for key in (Qt.Key.Key_PageDown, Qt.Key.Key_PageDown, Qt.Key.Key_PageDown, Qt.Key.Key_PageUp):
        QTest.keyClick(user.window, key)
        user.wait()
    assert user.bench.player.epoch == 2 and stage.figures.text().startswith(f"J = {user.bench.result.loss:,.0f}")
    QTest.keyClick(user.window, Qt.Key.Key_Escape)
    user.wait()
    assert user.table.isVisible() and theme.pixels(100) == 100


@pytest.mark.parametrize("tab", TABS)
def test_every_view_can_go_on_the_stage_and_outlast_a_change_of_features(tab, user):
    user.do("example_study_hours")
    user.train()
    user.set("degree", "2")
    user.train()
    for button in [each for each in user.tab(tab).findChildren(QToolButton, "stage_button") if each.isVisible()]:
        user.click(button)
        assert user.window.theatre.stage.views[0].isVisible()
        for degree in ("1", "2"):
            user.set("degree", degree)
            user.train()
        user.do("leave_stage")


def test_f11_takes_this_epoch_to_the_whole_screen_with_its_formula_and_code(user):
    user.click(user.tab("epoch").steps[4])
    user.do("full_screen")
    (view,) = user.window.theatre.stage.views
    assert user.window.isFullScreen() and r"\partial J" in view.maths.tex
    assert view.code.text() == "g_w = Z.T @ error / n\ng_b = np.mean(error)"
    user.do("full_screen")
    assert not user.window.isFullScreen() and user.table.isVisible()


def test_a_double_click_on_the_landscape_leaves_the_start_alone(user):
    user.train()
    card, formula = user.tab("landscape").cards[0], user.formula
    user.click(card.canvas, at=user.point_of(card, 30, 5))
    QTest.mouseDClick(card.canvas, LEFT, pos=user.point_of(card, 30, 5))
    user.wait()
    assert user.window.theatre.is_on_stage
    assert (user.bench.settings.start, str(user.bench.scene.snapshot.formula)) == ("random", formula)


def test_the_line_follows_a_drag_and_the_axes_hold_still(user, line):
    landscape = user.window.tabs.pages["landscape"].cards[0]
    views = [card.plot.ax.viewLim.bounds for card in (line, landscape)]
    QTest.mousePress(line.canvas, LEFT, pos=user.point_of(line, 7.5, 85))
    QTest.mouseMove(line.canvas, end := user.point_of(line, 7.5, 55))
    user.wait()
    assert [card.plot.ax.viewLim.bounds for card in (line, landscape)] == views
    QTest.mouseRelease(line.canvas, LEFT, pos=end)
    user.wait()
    assert user.bench.scene.snapshot.formula.totals(np.array([[4.5], [7.5]])) == pytest.approx([67, 55], abs=0.6)
    assert user.cells()[7] == ["8", "89"]


def test_by_hand_has_sliders_and_a_click_adds_or_removes_a_point(user, line):
    user.click(line.by_hand)
    line.sliders.sliders[0].setValue(line.sliders.sliders[0].value() + 20)
    user.wait()
    assert user.bench.scene.snapshot.formula.coefficients == pytest.approx([8, 40])
    user.click(line.canvas, at=user.point_of(line, 2.5, 80))
    assert np.array(user.cells()[8], float) == pytest.approx([2.5, 80], rel=0.03)
    user.click(line.canvas, at=user.point_of(line, 8, 89))
    x, y = np.array(user.cells(), float).T
    assert 89 not in y and user.bench.result.formula.coefficients == pytest.approx(least_squares(x, y))


def test_no_square_is_clipped(user, line):
    user.click(line.squares)
    user.do("reset")
    corners = next(patch for patch in line.plot.ax.patches if patch.get_animated()).get_path().vertices
    corners = corners.reshape(-1, 5, 2)[:, :4].reshape(-1, 2)
    assert all(line.plot.ax.viewLim.padded(1e-9).contains(*corner) for corner in corners)


def test_each_figure_explains_itself(user):
    user.train()
    figures = user.window.result.figures
    width = figures.fontMetrics().horizontalAdvance(figures.text())
    assert figures.hint_at(5).startswith("Mean squared error") and "variation" in figures.hint_at(width - 5)


def test_a_made_up_table_has_what_was_asked_for(user):
    def ask(dialog):
        for name, value in {
            "rows": 2000,
            "features": 2,
            "noise": 3,
            "correlation": 0.8,
            "curvature": 0.5,
            "outliers": 4,
        }.items():
            dialog.boxes[name].setValue(value)
        assert dialog.law.text().endswith("y = 2 x1 + 3 x2 + 5 + 0.5 (x1 − 5)²")
        dialog.accept()

    user.do("make_up_table", ask)
    x1, x2, y = np.array(user.cells(), float).T
    noise = np.sort(np.abs(y - (2 * x1 + 3 * x2 + 5 + 0.5 * (x1 - 5) ** 2)))
    assert (len(y), np.corrcoef(x1, x2)[0, 1], np.mean(noise[:-4] ** 2) ** 0.5) == pytest.approx(
        (2000, 0.8, 3), rel=0.05
    )
    assert noise[-5] < 15 < 25 < noise[-4]


@pytest.mark.parametrize(
    ("language", "headings"), [("en", ["Runs compared", "Answers to"]), ("zh", ["各次训练的对比", "答题记录"])]
)
def test_the_pdf_to_hand_in_has_the_students_own_work_on_a4(language, headings, user, tmp_path):
    user.do(f"language_{language}")
    user.do("lesson_1")
    panel = user.window.theatre.lesson
    for given in ("20", "50"):
        panel.question.entry.setText(given)
        user.click(panel.question.check)
    user.click(panel.leave)
    for rate in ("0.03", "0.1"):
        user.set("learning_rate", rate)
        user.train()

    def fill(dialog):
        dialog.student.setText("测试 <b>")
        dialog.number.setText("2027001")
        dialog.conclusion.setPlainText("面积越大 **越贵**。" * 12 + "\nSecond line")
        dialog.accept()

    user.do("hand_in", fill, tmp_path / "work.pdf")
    pages = list(pypdfium2.PdfDocument((tmp_path / "work.pdf").read_bytes()))
    text = "".join("".join(page.get_textpage().get_text_bounded() for page in pages).split())
    for part in ("测试<b>", "2027001", "面积越大**越贵**。" * 12, "Secondline", "20→50", "1100", "0.03", *headings):
        assert "".join(part.split()) in text
    assert {(round(page.get_width()), round(page.get_height())) for page in pages} == {(595, 842)}


@pytest.mark.parametrize("tab", ["training", "landscape"])
def test_on_a_large_screen_every_pixel_that_changes_is_painted_again(tab, user):
    user.do("example_study_hours")
    user.train()
    user.window.resize(2400, 1400)
    for card in [card for card in user.tab(tab).findChildren(PlotCard) if card.isVisible()]:
        user.window.theatre.enlarge(card)
        user.wait()
        for epoch in (3, 9, 4):
            user.timeline.setValue(epoch)
            user.wait()
            on_screen = user.window.screen().grabWindow(user.window.winId()).toImage()
            assert on_screen == user.window.grab().toImage().convertToFormat(on_screen.format())
        user.do("leave_stage")


def test_within_a_lesson_only_the_answers_are_handed_in(user, tmp_path):
    user.do("lesson_1")
    user.window.theatre.lesson.question.entry.setText("50")
    user.click(user.window.theatre.lesson.question.check)
    user.do("hand_in", lambda dialog: dialog.accept(), tmp_path / "work.pdf")
    (page,) = pypdfium2.PdfDocument((tmp_path / "work.pdf").read_bytes())
    text = page.get_textpage().get_text_bounded()
    assert "Answers to the lessons" in text and "Formula" not in text


def test_a_clicker_stops_at_the_epoch_that_converged(user, line):
    user.window.theatre.enlarge(line)
    settings, epoch = user.bench.settings, user.bench.player.epoch
    user.do("page_down")
    assert (user.bench.settings, user.bench.player.epoch, settings.epochs) == (settings, epoch, None)
