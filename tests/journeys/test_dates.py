"""Dates that make sense in two ways are asked about, and the answer holds in the experiment and for new rows."""

from datetime import date

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gui.panels.predict.tab import ONE_ROW
from model.data.table import ValueFormat

pytestmark = pytest.mark.not_about_plots


def series(header, cells, targets):
    return f"{header},y\n" + "".join(f"{cell},{y}\n" for cell, y in zip(cells, targets, strict=True))


def days_since(first, *dates):
    return [(each - first).days for each in dates]


def predicted(user, text):
    tab = user.tab("predict")
    user.click(tab.modes, at=tab.modes.tabRect(ONE_ROW).center())
    [field] = tab.one_row.fields.values()
    field.selectAll()
    QTest.keyClicks(field, text)
    user.wait()
    assert tab.one_row.value.text(), tab.one_row.interval.text()
    return float(tab.one_row.value.text().removeprefix("y = ").replace(",", ""))


def choose(box, title):
    """With the arrow keys, from the first choice."""
    QTest.keyClick(box, Qt.Key.Key_Home)
    for _ in range(box.findText(title)):
        QTest.keyClick(box, Qt.Key.Key_Down)
    assert box.currentText() == title


def offered(user):
    return {button.text(): button for button in user.window.result.buttons if button.isVisible()}


def in_the_preview(user, act):
    def answer(preview):
        act(preview)
        user.wait(lambda: "Rows of data" in preview.outcome.text())
        preview.accept()

    user.do("change_reading", answer)


# In each table y counts days or hours, so it is a straight line under the right answer alone.
ORDER = series("day", ["1/2/2024", "1/3/2024", "2/5/2024"], [0, 1, 34])
QUARTERS = series("date", ["2018.1", "2018.2", "2018.3"], [0, 90, 181])
BEDTIMES = series("bed", ["23:30", "00:15", "22:45", "01:00", "23:00", "00:30"], [1.5, 2.25, 0.75, 3, 1, 2.5])
QUESTIONS = {
    "order": (ORDER, "dates", ["Day first", "Month first"], "Month first", "3/1/2024", 59),
    "periods": (QUARTERS, "periods", ["Months", "Quarters"], "Quarters", "2019.2", 455),
    "midnight": (BEDTIMES, "midnight", ["The next day", "The same day"], "The next day", "02:00", 4),
}


@pytest.mark.parametrize("where", ["under the formula", "in the preview"])
@pytest.mark.parametrize("name", QUESTIONS)
def test_an_answer_is_saved_with_the_experiment_and_holds_for_a_new_row(name, where, user, write, tmp_path):
    text, box, choices, answer, new_cell, expected = QUESTIONS[name]
    user.open(write(text))
    assert (user.verdict.endswith("?"), list(offered(user))) == (True, choices)
    if where == "in the preview":
        in_the_preview(user, lambda preview: choose(getattr(preview, box), answer))
    else:
        user.click(offered(user)[answer])
    user.train()
    formula = user.formula
    assert predicted(user, new_cell) == pytest.approx(expected, abs=0.01)

    user.do("save_experiment", tmp_path / "e")
    user.start_again()
    user.open(tmp_path / "e.gradlab")
    assert user.formula == formula
    assert predicted(user, new_cell) == pytest.approx(expected, abs=0.01)
    new_file = write(f"{text.split(',')[0]}\n{new_cell}\n", "new.csv")
    user.do("predict_file", new_file, "Save the predictions…", tmp_path / "out.csv")
    assert float((tmp_path / "out.csv").read_text("utf-8-sig").split(",")[-1]) == pytest.approx(expected, abs=0.01)


def test_the_preview_shows_an_answer_and_takes_it_back(user, write):
    def take_back(preview):
        assert preview.periods.currentText() == "Quarters"
        choose(preview.periods, "automatic")

    user.open(write(QUARTERS))
    user.click(offered(user)["Quarters"])
    in_the_preview(user, take_back)
    assert user.bench.table.value_format == ValueFormat()
    assert list(offered(user)) == ["Months", "Quarters"]


def test_the_century_that_was_assumed_is_said_and_can_be_changed(user, write):
    def from_2000(preview):
        preview.first_year.selectAll()
        QTest.keyClicks(preview.first_year, "2000")

    dates = [date(1969, 11, 1), date(1969, 12, 1), date(1970, 1, 1), date(1970, 2, 1)]
    user.open(write(series("month", [f"{each:%b-%y}" for each in dates], days_since(dates[0], *dates))))
    assert "two-digit years read as 1969 to 1970" in user.window.status.facts.text()
    user.train()
    assert predicted(user, "Nov-70") == pytest.approx(365, abs=0.01)

    in_the_preview(user, from_2000)
    assert "two-digit years read as 2069 to 2070" in user.window.status.facts.text()
    user.train()
    assert predicted(user, "2070-11-01") == pytest.approx(365, abs=0.01)


def test_utc_offsets_are_applied_until_the_preview_is_told_to_ignore_them(user, write):
    times = ["00:00+01:00", "01:00+01:00", "03:00+02:00", "04:00+02:00", "05:00+02:00"]
    user.open(write(series("at", [f"2024-03-31T{time}" for time in times], [0, 10, 20, 30, 40])))
    assert "times moved to UTC+02:00" in user.window.status.facts.text()
    user.train()
    assert predicted(user, "2024-03-31T04:00Z") == pytest.approx(50, abs=0.01)

    in_the_preview(user, lambda preview: choose(preview.utc_offsets, "ignored"))
    assert "UTC" not in user.window.status.facts.text()
    user.train()
    # The least-squares line through hours 0, 1, 3, 4 and 5 passes through their mean, 2:36.
    assert predicted(user, "2024-03-31T02:36Z") == pytest.approx(20, abs=0.01)
