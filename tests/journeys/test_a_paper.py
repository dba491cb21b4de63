import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.program import fit_json
from tests.tables import people

pytestmark = pytest.mark.not_about_plots


def pasted():
    """The rows of the clipboard's first table, by their names."""
    text = QApplication.clipboard().text()
    return pd.read_csv(io.StringIO(text), sep="\t", header=None, dtype=str, keep_default_na=False, on_bad_lines="skip")


def test_ticked_runs_are_copied_side_by_side_and_kept_in_the_experiment(user, write, tmp_path):
    frame = people(gaps=False)[["age", "bmi", "region", "cost"]].rename(columns={"bmi": "<b>bmi"})
    user.open(write(frame.to_csv(index=False)))
    user.train()
    user.set("condition", "age>=30")
    user.train()
    runs = user.tab("runs")
    for at in range(2):
        runs.list.topLevelItem(at).setCheckState(0, Qt.CheckState.Checked)
    user.click(runs.copy)

    table, html = pasted(), QApplication.clipboard().mimeData().html()
    for column, rows in enumerate([frame, frame[frame.age >= 30]], 1):
        theirs = smf.ols("cost ~ age + Q('<b>bmi')", rows).fit()
        assert table[column][2:4].tolist() == [f"{theirs.params.age:.3f}***", f"({theirs.bse.age:.3f})"]
        assert table[column][8:10].tolist() == [str(len(rows)), f"{theirs.rsquared:.3f}"]
    assert "do not all use the same rows" in html and "&lt;b&gt;bmi" in html and "<b>bmi" not in html
    assert user.window.data.view.cells.row_state(int(frame.age.idxmin()))[0] == "×"

    user.do("save_experiment", tmp_path / "thesis.gradlab")
    user.start_again()
    user.open(tmp_path / "thesis.gradlab")
    user.click(user.tab("runs").copy)
    assert QApplication.clipboard().mimeData().html() == html


def test_the_columns_are_described(user, write):
    frame = people(gaps=False)[["age", "bmi", "cost"]]
    user.open(write(frame.to_csv(index=False)))
    user.train()
    user.click(user.tab("runs").describe)
    table = pasted().set_index(0)
    assert table.loc["age"].astype(float).tolist() == pytest.approx(
        frame.age.agg(["count", "mean", "std", "min", "max"]).tolist(), abs=5e-4
    )
    assert table.loc["(2) age", 1] == f"{frame.age.corr(frame.cost):.3f}***"


def test_a_table_of_categories_is_ready_to_train_and_takes_a_baseline(user, write):
    frame = people(gaps=False)[["region", "cost"]]
    user.open(write(frame.to_csv(index=False)))
    user.train()
    assert "[region = east]" not in user.formula.replace("\xa0", " ")
    user.select(0, 0, 0, 0)
    menu = user.window.data.baseline_menu
    menu.aboutToShow.emit()
    menu.actions()[2].trigger()
    user.wait()
    user.train()
    assert user.bench.result.formula.intercept == pytest.approx(frame[frame.region == "south"].cost.mean())


def test_conditions_and_a_baseline_on_the_command_line(write):
    frame = people(gaps=False)
    path = write(frame.to_csv(index=False))
    flags = ["--where", "smoker=yes", "--where", "age>25", "--baseline", "region=North"]
    data = fit_json(path, "--features", "age", "region", *flags, "--save", path.with_name("a.gradlab"))
    theirs = smf.ols("cost ~ age + C(region, Treatment('north'))", frame.query("smoker == 'yes' and age > 25")).fit()
    assert data["features"] == ["age", "region=east", "region=south"]
    np.testing.assert_allclose([data["intercept"], *data["coefficients"]], theirs.params.iloc[[0, 3, 1, 2]])
    assert fit_json(path.with_name("a.gradlab"))["exact"] == data["exact"]
    assert fit_json(path.with_name("a.gradlab"), "--where", "none")["rows_used"] == len(frame)
