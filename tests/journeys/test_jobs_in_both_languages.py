"""An analyst's, a student's, a technician's and a manager's job, from their own kind of file to what they hand over."""

import fastexcel
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from PySide6.QtWidgets import QApplication, QDialog
from scipy.optimize import curve_fit

from gui.table.offer import OfferLine
from model.data.columns import parse
from model.data.io.reading import read_text
from model.data.table import Role
from model.data.terms.reading import read_term
from model.i18n import _
from model.text.offers import offer
from tests.program import fit_json

pytestmark = pytest.mark.not_about_plots
DOSES = np.array([0, 15.6, 31.25, 62.5, 125, 250, 500, 1000])


@pytest.fixture(params=["en", "zh"])
def person(user, request):
    user.do(f"language_{request.param}")
    return user


def accept_the_offer(user):
    user.click(next(line for line in user.window.findChildren(OfferLine) if line.isVisible()).accept)


def sheet(path, name=0, **options):
    return fastexcel.read_excel(path).load_sheet(name, **options).to_polars()


def test_customers_are_listed_by_their_risk(person, write, tmp_path):
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"ID": [f"{at:06}" for at in range(1, 341)], "months": random.integers(1, 60, 340)})
    frame["churn"] = np.where(1 - frame.months / 20 > random.logistic(size=340), "Yes", "No")
    person.open(write(frame[:300].to_csv(index=False)))
    accept_the_offer(person)
    person.train()
    current = frame[300:].drop(columns="churn")
    answers = (write(current.to_csv(index=False), "now.csv"), _("Save with the likeliest first…"), tmp_path / "r.xlsx")
    person.do("predict_file", *answers)

    fitted = smf.logit("left ~ months", frame[:300].assign(left=(frame.churn == "Yes") * 1)).fit(disp=0)
    expected = current.assign(risk=fitted.predict(current)).sort_values("risk", ascending=False, kind="stable")
    listed = sheet(tmp_path / "r.xlsx")
    assert listed["ID"].to_list() == expected.ID.tolist()
    np.testing.assert_allclose(listed[:, 2], expected.risk, rtol=1e-5)


def test_a_thesis_table_has_one_row_for_the_fixed_effects(person, write):
    random, province = np.random.default_rng(4), np.arange(180) // 6
    frame = pd.DataFrame({"province": [f"p{at}" for at in province], "x": random.normal(size=180).round(2)})
    frame["y"] = (2 * frame.x + random.normal(size=30)[province] + random.normal(size=180)).round(2)
    person.open(write(frame.to_csv(index=False)))
    person.train()
    person.window.data.editing.use([read_term("province", person.bench.parsed)], Role.FEATURE)
    person.train()
    for record in list(person.bench.runs.records):
        person.bench.change_runs(lambda runs, record=record: runs.amend(runs.latest(record), overlaid=True))
    person.click(person.tab("runs").copy)

    lines = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert [_("{name} fixed effects").format(name="province"), _("No"), _("Yes")] in lines and len(lines) < 14
    slope = smf.ols("y ~ x + province", frame).fit().params["x"]
    assert next(line for line in lines if line[0] == "x")[2] == f"{slope:.3f}***"


def absorbance(dose, bottom=0.06, top=2.9, middle=310, hill=1.2):
    return top + (bottom - top) / (1 + (dose / middle) ** hill)


def test_a_plate_with_duplicates_side_by_side_gives_concentrations(person, write, tmp_path):
    readings = absorbance(np.r_[DOSES, 80, 600])[:, None] * np.random.default_rng(5).normal(1, 0.02, (10, 2))
    plate = pd.DataFrame({"Sample": [*(f"Std{at}" for at in range(8)), "P1", "P2"], "Conc": [*DOSES, None, None]})
    plate[["OD1", "OD2"]] = readings.round(3)
    person.open(write(plate.to_csv(index=False)))
    accept_the_offer(person)
    person.train()
    assert "Sample" not in person.window.result.finding.text()
    person.do("improve", QDialog.accept)
    person.do("skip")
    person.do("hand_over", tmp_path / "plate.html")

    standards = (np.tile(DOSES, 2), np.r_[plate.OD1[:8], plate.OD2[:8]])
    bottom, top, middle, hill = curve_fit(absorbance, *standards, p0=[0.06, 2.9, 310, 1.2])[0]
    expected = middle * ((bottom - top) / (plate[["OD1", "OD2"]][8:].to_numpy() - top) - 1) ** (1 / hill)
    unknowns = sheet(tmp_path / "plate.xlsx", _("Read backwards"), n_rows=4)
    np.testing.assert_allclose(unknowns["Conc"], expected.T.ravel(), rtol=1e-3)
    np.testing.assert_allclose(unknowns[_("Mean")][:2], expected.mean(axis=1), rtol=1e-3)
    assert unknowns[_("Mean")][0] == pytest.approx(unknowns["Conc"].gather([0, 2]).mean(), rel=1e-12)
    assert f"{unknowns['Conc'][0]:.5g}" in (tmp_path / "plate.html").read_text("utf-8")


@pytest.mark.parametrize("names", ["dose,x1,x2", "dose,test1,test2"])
def test_numbered_columns_that_differ_are_no_repeated_readings(names):
    rows = "".join(f"{at},{at * 7 % 10},{at * 3 % 11}\n" for at in range(12))
    assert offer(parse(read_text(f"{names}\n{rows}"))) is None


def test_improve_learns_nothing_from_the_unknowns_of_a_straight_calibration(write):
    standards = "".join(f"{at},{0.2 * at + (-1) ** at / 100:.3f}\n" for at in range(9))
    result = fit_json(write(f"c,A\n{standards},0.3\n,1.1\n,1.5\n"), "--improve")
    assert result["terms"] == ["c"] and result["coefficients"][0] == pytest.approx(0.2, abs=0.005)


def test_a_plan_has_its_total_and_adding_seasons_keeps_the_trend(person, write, tmp_path):
    months = np.arange(36)
    seasons = np.array([0.9, 0.7, 1, 1, 1.05, 1.1, 0.95, 0.95, 1.05, 1.1, 1.35, 1.2])[months % 12]
    sales = ((120 + 3 * months) * seasons * np.random.default_rng(6).normal(1, 0.02, 36)).round()
    rows = "".join(f"{2024 + at // 12}年{at % 12 + 1}月,{sales[at]}\n" for at in months)
    person.open(write("月份,销售额\n" + rows))
    person.train()
    person.click(person.window.result.remedy)
    person.do("skip")
    assert len(person.bench.result.formula.features) == 12
    person.do("export_workbook", tmp_path / "plan.xlsx")

    total = sheet(tmp_path / "plan.xlsx", _("Forecast"), n_rows=12)["销售额"].sum()
    summary = " ".join(sheet(tmp_path / "plan.xlsx")[:, 0].drop_nulls())
    assert f"{float(f'{total:.5g}'):,.0f}" in summary and f"{sales[-12:].sum():,.0f}" in summary
