"""Each from the file to what is handed over, in as few actions as the manual gives."""

import io

import numpy as np
import pandas as pd
import pypdfium2
import pytest
import statsmodels.formula.api as smf
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QSlider, QWidget

from model.data.io.reading import read_table
from tests.tables import monthly, people
from tests.user import Button

STANDARDS = {"c (mg/L)": [0, 1, 2, 3, 4, 5, 6], "A": [0.002, 0.198, 0.405, 0.596, 0.81, 0.995, 1.21]}


def copied():
    return pd.read_csv(io.StringIO(QApplication.clipboard().text().replace("'", "")), sep="\t")


def text_of(pdf):
    return " ".join(
        " ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(pdf.read_bytes())
    )


def test_next_year_is_forecast_and_copied(user, write):
    frame, months = monthly(60), np.arange(60)
    frame["sales"] = (100 + 2 * months + 25 * np.sin(months * np.pi / 6) + 3 * (-1) ** (months + months // 12)).round(1)
    user.open(write(frame.assign(date=frame.date.dt.strftime("%b-%Y")).to_csv(index=False)))
    user.train()
    user.click(user.window.result.buttons[0])
    page = user.window.tabs.pages["predict"].forecast
    user.click(page.listing.copy)

    later = np.arange(60, 72)
    assert copied().date.tolist() == pd.date_range("2020-01", periods=12, freq="MS").strftime("%b-%Y").tolist()
    np.testing.assert_allclose(copied().sales, 100 + 2 * later + 25 * np.sin(later * np.pi / 6), atol=7)
    assert "the same as a year before" in page.note.text()


def test_a_row_added_for_the_future_shows_its_forecast(user, write):
    frame = monthly(50).assign(price=np.random.default_rng(0).uniform(5, 9, 50).round(1))[["date", "price", "sales"]]
    frame.loc[48:, "sales"] = np.nan
    user.open(write(frame.to_csv(index=False)))
    user.train()
    table = user.tab("predict").forecast.listing.table
    assert [row[:2] for row in table[1:]] == [[user.cell(row, 0), user.cell(row, 3)] for row in (48, 49)]
    results = user.table.results
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
    user.table.go_to(49, 0)
    user.click(results.viewport(), at=results.visualRect(results.model().index(49, 3)).center())
    user.do("copy")
    assert float(QApplication.clipboard().text()) == pytest.approx(float(user.cell(49, 3)), rel=1e-3)


def test_left_out_rows_and_named_runs_are_not_lost_without_a_question(user, write):
    path = write(people(40, gaps=False).to_csv(index=False))
    user.open(path)
    user.train()
    user.bench.change_runs(lambda runs: runs.amend(runs.current, name="for the paper"))
    user.open(path, Button.Discard)
    user.select(3, 0, 3, 0)
    user.do("leave_out")
    user.open(path, Button.Discard)
    assert sum("as an experiment?" in said for said in user.told) == 2


def test_the_unknowns_under_the_standards_are_read_off_the_line(user, write):
    standards = pd.DataFrame({"sample": [f"Std {at}" for at in range(1, 8)], **STANDARDS})
    user.open(write(standards.to_csv(index=False) + "river,,0.25\nwell,,0.7\ntap,,1.5\n"))
    user.train()
    assert not user.window.result.remedy.isVisible()
    tab = user.tab("predict")
    user.click(tab.backwards.listing.copy)

    slope, intercept = np.polyfit(*STANDARDS.values(), 1)
    np.testing.assert_allclose(copied()["c (mg/L)"], (np.array([0.25, 0.7, 1.5]) - intercept) / slope, rtol=1e-4)
    assert copied().iloc[:, [0, 1, -1]].fillna("").values.tolist() == [
        ["river", 0.25, ""],
        ["well", 0.7, ""],
        ["tap", 1.5, "⚠"],
    ]
    assert len(tab.curve.plot.marked) == 3


def test_the_score_on_a_held_back_file_is_in_the_report_that_is_handed_over(user, write, tmp_path):
    frame = people(300, gaps=False)[["age", "bmi", "cost"]]
    user.open(write(frame[:240].to_csv(index=False)))
    user.train()
    user.do("predict_file", write(frame[240:].to_csv(index=False), "held-back.csv"), Button.Close)
    earlier = write("someone's own", "out.xlsx")
    user.do("hand_over", tmp_path / "out.pdf")

    errors = smf.ols("cost ~ age + bmi", frame[:240]).fit().predict(frame[240:]) - frame.cost[240:]
    said = text_of(tmp_path / "out.pdf").split("held-back.csv: ")[1]
    assert float(said.split("RMSE ")[1].split(", ")[0].replace(",", "")) == pytest.approx(
        np.mean(errors**2) ** 0.5, 1e-3
    )
    assert (earlier.read_text(), read_table(tmp_path / "out2.xlsx").height) == (
        "someone's own",
        240,
    )

    user.set("ridge", "1")
    user.train()
    user.do("export_report", tmp_path / "other.html")
    assert "held-back" not in (tmp_path / "other.html").read_text("utf-8")


def test_rows_added_to_a_file_are_typed_one_after_another_and_their_predictions_copied(user, write):
    user.open(write("x,y\n1,3\n2,5\n3,7\n"))
    user.window.data.editing.append_row()
    for x in "456":
        QTest.keyClicks(user.table, x)
        QTest.keyClick(user.table.editor, Qt.Key.Key_Return)
        user.wait()
    user.train()
    user.window.activateWindow()  # With no window manager, nothing does so after a dialog.
    user.wait(user.window.isActiveWindow)
    results = user.table.results
    for row, keys in ((0, Qt.KeyboardModifier.NoModifier), (5, Qt.KeyboardModifier.ShiftModifier)):
        place = results.visualRect(results.model().index(row, 2)).center()
        QTest.mouseClick(results.viewport(), Qt.MouseButton.LeftButton, keys, place)
    QTest.keyClick(results, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    QTest.keyRelease(results, Qt.Key.Key_Shift)
    user.wait()
    np.testing.assert_allclose(list(map(float, QApplication.clipboard().text().split())), [3, 5, 7, 9, 11, 13])


def test_a_students_name_is_printed_whole_or_the_pdf_is_refused(user, tmp_path):
    def named(name):
        return lambda dialog: (dialog.student.setText(name), dialog.accept())

    user.train()
    user.do("hand_in", named("王喆玥頔堃"), tmp_path / "work.pdf")
    assert "王喆玥頔堃" in text_of(tmp_path / "work.pdf")
    user.do("hand_in", named("王\U00013000"), tmp_path / "other.pdf", Button.Ok)
    assert "no font for \U00013000" in user.told[-1]
    assert not (tmp_path / "other.pdf").exists()


def test_the_first_screen_has_at_most_thirty_controls(user):
    def controls():
        kinds = (QAbstractButton, QComboBox, QLineEdit, QSlider)
        return [each for each in user.window.findChildren(QWidget) if isinstance(each, kinds) and each.isVisible()]

    card = user.tab("training").cards[0]
    assert len(controls()) <= 30
    QTest.mouseMove(user.window.windowHandle(), card.mapTo(user.window, card.rect().center()))
    assert card.save_button in controls()
    QTest.mouseMove(user.window.windowHandle(), QPoint(5, 5))
    assert card.save_button not in controls()
    user.train()
    assert card.save_button in controls()
