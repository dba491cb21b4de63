import numpy as np
import pytest
import statsmodels.formula.api as smf
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from gui.panels.predict.tab import BACKWARDS
from gui.tabs import TABS
from model.experiment import Experiment
from model.export.experiment_file import save_experiment
from model.text.steps import Step
from model.training.settings import Settings
from tests.tables import chosen, frame_table, people
from tests.user import Button

pytestmark = pytest.mark.not_about_plots

FRAME = people()


@pytest.fixture
def terms(user, write):
    user.open(write(FRAME.to_csv(index=False)))
    user.do("terms")
    return user.window.data.terms


def enter(user, terms, text):
    terms.entry.clear()
    terms.entry.insert(text)
    QTest.keyClick(terms.entry, Qt.Key.Key_Return)
    user.wait()


def pick(user, menu, *path):
    """Follow a menu's entries, each by how its text begins."""
    for text in path:
        menu.aboutToShow.emit()
        action = next(action for action in menu.actions() if action.text().startswith(text))
        # Not action.menu(), after which PySide 6.9 deletes the menu along with the action's wrapper.
        menu = next((each for each in menu.findChildren(QMenu) if each.title() == action.text()), None)
    action.trigger()
    user.wait()


def listed(terms):
    return [list(terms.grid.rows.cells(at)) for at in range(terms.grid.rows.count)]


def test_terms_are_chosen_from_a_columns_menu_trained_renamed_and_undone(user, terms):
    user.do("terms")
    for column, path in ((1, ["Times", "bmi*smoker"]), (0, ["Logarithm"]), (6, ["Fit the target's"])):
        user.table.go_to(0, column)
        pick(user, user.window.data.term_menu, *path)
    user.train()
    theirs = smf.ols("np.log(cost) ~ bmi * smoker + kids + np.log(age)", FRAME).fit()
    predicted = np.exp(theirs.resid).mean() * np.exp(theirs.fittedvalues)
    assert float(user.cell(1, 7)) == pytest.approx(predicted[1], abs=0.1)
    assert f"RMSE {np.sqrt(((predicted - FRAME.cost) ** 2).mean()):.4g}" in user.window.result.figures.text()
    user.table.go_to(0, 0)
    user.do("rename_column", "years")
    assert "× years^" in user.formula.replace("\xa0", " ")
    assert user.verdict.startswith("Converged")
    for _edit in range(4):
        user.do("undo")
    assert user.bench.table.terms == ()


def test_a_typed_term_is_completed_and_a_fault_in_it_is_pointed_at(user, terms):
    QTest.keyClicks(terms.entry, "log(bm")
    QTest.keyClick(terms.entry.completion.popup(), Qt.Key.Key_Tab)
    QTest.keyClicks(terms.entry, ")*smokr")
    QTest.keyClick(terms.entry, Qt.Key.Key_Return)
    assert (terms.entry.text(), terms.entry.selectedText()) == ("log(bmi)*smokr", "smokr")
    assert terms.hint.text() == "There is no column called smokr. Did you mean smoker?"
    QTest.keyClicks(terms.entry, "smoker")
    QTest.keyClick(terms.entry, Qt.Key.Key_Return)
    user.wait()
    assert listed(terms)[0] == ["log(bmi)*smoker", "by category", "feature", "3"]
    assert ["smoker", "2 categories", "in terms", ""] in listed(terms)


def test_many_columns_are_found_and_changed_at_once(user, terms):
    user.window.data.search.setText("categories")
    terms.grid.selectAll()
    terms.commands["use"].trigger()
    user.wait()
    assert [(row[0], row[2]) for row in listed(terms)] == [("smoker", "feature"), ("region", "feature")]
    user.window.data.search.clear()
    terms.grid.selectAll()
    terms.commands["fill"].trigger()
    user.train()
    assert [row[0] for row in listed(terms)[:2]] == ["fill(bmi)", "fill(region)"]
    assert user.bench.scene.problem.moments.count == len(FRAME)


def test_terms_work_in_every_view_and_export(user, terms, tmp_path):
    for text in ("log(cost)", "month(day)", "fill(region)", "max(age-40,0)*smoker", "age^2", "sqrt(bmi-25)"):
        enter(user, terms, text)
    user.train()
    assert "Conjugate gradients" in user.verdict
    assert not user.window.settings.basic.rate.text()
    assert user.window.data.terms_button.isChecked()
    assert "has no value" in user.table.model().index(int(FRAME.bmi.idxmin()), 0).data(Qt.ItemDataRole.ToolTipRole)
    for name in ("landscape", "advice", "statistics", "runs", "predict"):
        user.tab(name)
    assert user.window.tabs.pages["predict"].one_row.value.text().startswith("cost = ")
    epoch = user.tab("epoch")
    epoch.steps[Step.STANDARDISE].click()
    epoch.parameter.setCurrentIndex(user.bench.scene.problem.size - 2)
    epoch.refresh()
    assert (
        f"sqrt(bmi − 25) = sqrt({FRAME.bmi[user.bench.scene.problem.dataset.training[0]]:g} − 25)"
        in epoch.sum.toPlainText()
    )
    for export in (
        "report.html",
        "output.csv",
        "workbook.xlsx",
        "history.csv",
        "script.py",
        "latex.tex",
        "python.py",
        "spreadsheet.txt",
    ):
        user.do(f"export_{export.split('.')[0]}", tmp_path / export)
        assert (tmp_path / export).stat().st_size > 100


def test_a_long_formula_is_a_table_with_its_categories_folded(user, terms):
    for text in ("month(day)", "weekday(day)"):
        enter(user, terms, text)
    user.train()
    table = user.window.result.formula.terms

    def cells():
        return {
            table.rows.cells(row)[at]: table.model().index(row, at)
            for row in range(table.rows.count)
            for at in range(len(table.rows.headers))
        }

    assert table.isVisible()
    assert "× [month(day) = Feb]" not in cells()
    user.click(table.viewport(), at=table.visualRect(cells()["▸ month(day), 12 categories"]).center())
    assert {"× [month(day) = Feb]", "× age", "▸ weekday(day), 7 categories"} <= set(cells())


def test_terms_are_not_lost_without_a_question(user, terms, tmp_path):
    enter(user, terms, "age*bmi")
    user.do("new", Button.Save, tmp_path / "kept")
    user.open(tmp_path / "kept.gradlab")
    user.train()
    assert "age × bmi" in user.formula


def test_dragging_the_rate_goes_back_to_plain_descent(user, terms):
    enter(user, terms, "age^2")
    enter(user, terms, "age^3")
    assert user.bench.plan.tuning.optimizer == "conjugate"
    QTest.keyClick(user.window.settings.basic.slider, Qt.Key.Key_Left)
    user.wait()
    assert user.bench.plan.tuning.optimizer == "gd"


def test_the_statistics_are_sorted_enlarged_and_lead_to_a_row(user, terms):
    enter(user, terms, "region")
    user.train()
    tab = user.tab("statistics")
    tab.grid.horizontalHeader().sectionClicked.emit(4)
    p = [float(tab.grid.rows.cells(at)[4]) for at in range(tab.grid.rows.count)]
    assert p == sorted(p)
    tab.view.setCurrentIndex(2)
    tab.view.activated.emit(2)
    height = tab.grid.height()
    user.click(tab.enlarge)
    assert tab.grid.height() > 1.5 * height
    for _click in range(2):
        tab.grid.horizontalHeader().sectionClicked.emit(3)
    user.wait()
    user.click(tab.grid.viewport(), at=tab.grid.visualRect(tab.grid.model().index(0, 0)).center())
    theirs = smf.ols("cost ~ age + bmi + kids + region", FRAME).fit().outlier_test().student_resid
    assert user.table.currentIndex().row() == theirs.idxmax()


def test_an_unknown_is_read_off_a_calibration_line(user, write):
    user.open(write("concentration,absorbance\n0,0.01\n2,0.2\n4,0.41\n6,0.59\n8,0.8\n"))
    user.train()
    tab = user.tab("predict")
    tab.modes.setCurrentIndex(BACKWARDS)
    tab.backwards.entry.setText("0.5")
    user.wait()
    slope, intercept = np.polyfit([0, 2, 4, 6, 8], [0.01, 0.2, 0.41, 0.59, 0.8], 1)
    assert tab.backwards.value.text() == f"concentration = {(0.5 - intercept) / slope:.5g}"
    assert tab.backwards.interval.text().startswith("95% interval: 4.")
    assert tab.curve.width() > tab.width() / 2
    assert len(tab.curve.plot.ax.patches) == 3
    user.window.result.copy.menu().actions()[2].trigger()
    user.wait()
    assert QApplication.clipboard().text().startswith("=IF(COUNT(A2)=1,0.09")


def test_every_tab_shows_centred_powers_of_a_common_logarithm_with_no_intercept(user, write):
    frame = FRAME.assign(year=1950 + FRAME.age)[["year", "smoker", "cost"]]
    table = chosen(frame_table(frame), ["smoker", "year"], "lg(cost)").table
    save_experiment(Experiment(table, Settings(degree=6, intercept=False)), path := write("").with_suffix(".gradlab"))
    user.open(path)
    user.do("skip")
    for name in TABS:
        user.do(f"tab_{name}")
    theirs = smf.ols("np.log10(cost) ~ smoker + " + "+".join(f"I((year-1990)**{k})" for k in range(1, 7)), frame).fit()
    np.testing.assert_allclose(user.bench.scene.snapshot.predict(slice(None)), 10**theirs.fittedvalues, rtol=1e-6)
