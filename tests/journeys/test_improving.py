import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox

from gui.widgets import theme
from model.data.terms.writing import write_term
from tests.tables import people, uniform

pytestmark = pytest.mark.not_about_plots


@pytest.fixture
def costs(user, write):
    frame = people(600)
    user.open(write(frame.to_csv(index=False), "costs.csv"))
    return frame


def terms(user):
    parsed = user.bench.parsed
    return {write_term(term, parsed) for term in parsed.feature_terms}


def apply(dialog):
    dialog.buttons.button(QDialogButtonBox.StandardButton.Ok).click()


def test_the_best_finding_stands_beside_the_verdict_with_its_button(user, costs):
    panel = user.window.result
    assert not panel.finding.isVisible() and not panel.on_new_rows.isVisible()
    user.train()
    assert panel.on_new_rows.text().startswith("Half of new rows are off by under")
    assert panel.finding.text().startswith("The ignored column smoker would take")
    assert theme.colours().optimum not in panel.verdict.styleSheet()
    user.click(panel.remedy)
    user.do("skip")
    assert terms(user) == {"age", "bmi", "kids", "smoker"}
    runs = user.tab("runs").list
    newer, older = (runs.topLevelItem(at) for at in range(2))
    assert (newer.text(1), older.text(1)) == ("with smoker", "without smoker")
    assert float(newer.text(6)) < float(older.text(6))


def test_an_improvement_is_trained_in_view_and_undone_in_one_step(user, costs, tmp_path):
    user.set("degree", "2")
    before = terms(user), user.bench.table
    user.do("improve", apply)
    user.do("skip")
    assert "smoker*fill(bmi)" in terms(user) and user.verdict.startswith("Converged after")
    assert (user.bench.settings.degree, user.bench.scene.problem.moments.count) == (1, 600)
    assert "p (optimistic)" in user.tab("statistics").grid.rows.headers
    tab = user.tab("advice")
    assert "Half of new rows are off by under" in tab.summary.text() and "where smoker is yes" in tab.summary.text()
    assert {card.plot.heading for card in tab.plot_cards if card.isVisible()} >= {"age", "bmi", "smoker"}
    said, formula = user.window.result.on_new_rows.text(), user.formula
    user.do("save_experiment", tmp_path / "costs.gradlab")
    user.do("undo")
    assert (terms(user), user.bench.table, user.bench.settings.degree) == (*before, 2)
    user.do("redo")
    assert user.bench.settings.degree == 1
    optimism = user.bench.plan.problem.dataset.optimism
    user.start_again()
    user.open(tmp_path / "costs.gradlab")
    assert (user.window.result.on_new_rows.text(), user.formula) == (said, formula)
    assert user.bench.plan.problem.dataset.optimism == optimism


def test_a_shorter_formula_and_a_barred_column(user, costs):
    def choose(dialog):
        at = [dialog.columns.rows.cells(row)[0] for row in range(3)].index("smoker")
        dialog.columns.selectRow(at)
        dialog.bar.click()
        user.wait(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok).isEnabled)
        assert dialog.columns.rows.cells(at) == ["smoker", "barred"]
        QTest.mouseClick(dialog.chart, Qt.MouseButton.LeftButton, pos=dialog.chart.point_of(1).toPoint())
        assert dialog.summary.text().startswith("With 1 term ")
        apply(dialog)

    user.do("improve", choose)
    assert terms(user) == {"age"}


def test_cancelling_changes_nothing(user, costs):
    table = user.bench.table
    user.do("improve", None)
    assert user.bench.table is table and not user.bench.document.modified


def test_an_edit_during_the_search_is_not_lost(user, costs):
    with user.slowly():
        user.do("improve", apply, wait=False)
        user.type_in_cell(2, 0, "33")
    assert user.cells()[2][0] == "33" and "smoker" in terms(user)


def test_another_table_ends_the_search(user, costs):
    with user.slowly():
        user.do("improve", wait=False)
        user.do("example_by_hand", wait=False)
    assert not user.told[1:] and user.bench.table.searched is None


def test_a_table_too_wide_to_fit_can_be_improved(user, write):
    frame, noise = uniform(30, [f"x{at}" for at in range(40)])
    user.open(write(frame.assign(y=5 * frame.x7 + noise / 9 - 9).to_csv(index=False)))
    assert "cannot settle" in user.verdict
    user.do("improve", apply)
    user.do("skip")
    assert "x7" in terms(user) and user.verdict.startswith("Converged")


def test_the_remedy_for_overfitting_finds_a_penalty(user, write):
    frame, noise = uniform(30, [f"x{at}" for at in range(22)])
    user.open(write(frame.assign(y=frame.x0 / 3 + noise).to_csv(index=False)))
    user.train()
    error = user.bench.runs.current.error_on_new_rows
    assert user.window.result.finding.text().startswith("Overfitting")
    user.click(user.window.result.remedy)
    user.do("skip")
    assert user.bench.settings.ridge > 0 and user.bench.runs.current.error_on_new_rows < 0.8 * error
