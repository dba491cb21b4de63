"""A loss is one class. These tests name one of their own, and all else follows for it as for the program's."""

import csv
import json
import math
import re
import runpy

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from gui.tabs import TABS
from model.cli.fit_command import fit
from model.errors import InputError
from model.export.experiment_file import open_file
from model.reporting.exports import EXPORTS
from model.resources import RESOURCES
from model.results.arithmetic import update_from
from model.results.inference import Inference
from model.results.landscape import landscape_over
from model.selection.cross_validation import cross_validate
from model.text.steps import Step, in_tex
from model.text.verdict import verdict
from model.text.worked_example import WorkedExample
from model.training.influence import Influence
from model.training.losses import LOSSES
from model.training.optimizers import OPTIMIZERS
from model.training.run import Status
from tests.losses import Gamma, claims
from tests.spreadsheets import calculated, forget_results, needs_libreoffice
from tests.tables import frame_table, trained

pytestmark = pytest.mark.filterwarnings("ignore:.*(non-interactive|missing from font)")

FRAME = claims()
FAMILIES = {
    "gamma": ("cost", sm.families.Gamma(sm.families.links.Log())),
    "poisson": ("visits", sm.families.Poisson()),
    "logistic": ("crashed", sm.families.Binomial()),
}
each_loss = pytest.mark.parametrize("loss", FAMILIES)


@pytest.fixture(autouse=True)
def own_losses(monkeypatch):
    monkeypatch.setitem(LOSSES, "gamma", Gamma())


def ours(loss, frame=FRAME, features=("age", "power"), **settings):
    return trained(frame_table(frame), list(features), FAMILIES[loss][0], loss=loss, **settings)


def theirs(loss, frame=FRAME, features="age + power"):
    target, family = FAMILIES[loss]
    return smf.glm(f"{target} ~ {features}", frame, family=family).fit(tol=1e-13)


@each_loss
@pytest.mark.parametrize("optimizer", [None, *(name for name in OPTIMIZERS if name != "conjugate")])
def test_every_optimiser_reaches_the_answer_of_statsmodels(loss, optimizer):
    result = ours(loss, optimizer=optimizer)
    assert (result.exact, verdict(result).key) == (False, "converged")
    np.testing.assert_allclose(result.formula.coefficients, np.roll(theirs(loss).params, -1), rtol=1e-6)


@each_loss
def test_batches_settle_near_the_optimum_and_a_large_rate_diverges(loss):
    settled = ours(loss, batch_size=8)
    assert settled.status is Status.SETTLED
    assert settled.loss == pytest.approx(theirs(loss).deviance / 2 / len(FRAME), rel=0.05)
    assert verdict(ours(loss, learning_rate=50)).key == "diverging"


@pytest.mark.parametrize("loss", ["poisson", "logistic"])
def test_a_likelihood_has_the_standard_errors_and_tests_of_statsmodels(loss):
    inference, reference = Inference.of(ours(loss).problem), theirs(loss)
    np.testing.assert_allclose(inference.standard_errors, np.roll(reference.bse, -1), rtol=1e-7)
    np.testing.assert_allclose(inference.p, np.roll(reference.pvalues, -1), rtol=1e-6)
    assert 2 * inference.overall.f == pytest.approx(reference.null_deviance - reference.deviance, rel=1e-6)


def test_another_loss_has_standard_errors_that_allow_for_its_dispersion():
    inference = Inference.of(ours("gamma", frame := claims(3000)).problem)
    np.testing.assert_allclose(inference.standard_errors, np.roll(theirs("gamma", frame).bse, -1), rtol=0.02)


@each_loss
def test_the_error_on_new_rows_is_that_of_fitting_again_without_them(loss):
    misses = [theirs(loss, FRAME.drop(row)).predict(FRAME.loc[[row]]) for row in FRAME.index]
    expected = math.sqrt(((pd.concat(misses) - FRAME[FAMILIES[loss][0]]) ** 2).mean())
    assert cross_validate(Influence.of(ours(loss).problem)).rmse == pytest.approx(expected, rel=5e-3)


def test_a_series_is_predicted_from_its_earlier_rows():
    frame = FRAME.assign(year=np.arange(1940, 2020))
    parts = [theirs("poisson", frame[:start]).predict(frame[start : start + 8]) for start in range(40, 80, 8)]
    found = cross_validate(Influence.of(ours("poisson", frame).problem))
    assert found.on_later_rows
    assert found.rmse == pytest.approx(math.sqrt(((pd.concat(parts) - frame.visits[40:]) ** 2).mean()))


def test_what_cannot_be_fitted_is_refused_with_the_reason():
    with pytest.raises(InputError, match="above 0"):
        ours("gamma", FRAME.assign(cost=FRAME.cost - 100))
    with pytest.raises(InputError, match="need squared error"):
        ours("gamma", optimizer="conjugate")
    with pytest.raises(InputError, match="not its logarithm"):
        trained(frame_table(FRAME), ["age"], "log(cost)", loss="gamma")
    separated = FRAME.assign(old=1 * (FRAME.age > 60), visits=FRAME.visits * (FRAME.age <= 60))
    assert verdict(ours("poisson", separated, ["old", "power"])).text.startswith("No formula is best: the count is 0")
    assert ours("poisson", separated, ["old", "power"], ridge=0.1).status is Status.CONVERGED


def worked_out(line):
    """Each part of a line of This epoch, by Python's own arithmetic."""
    parts = re.sub(r"\[(\d+) = 0]", r"(\1==0)", line).replace("−", "-").replace("×", "*").split(" = ")
    return [eval(part, {"exp": math.exp, "log": math.log}) for part in parts]


@each_loss
def test_each_line_of_this_epoch_can_be_checked_with_a_calculator(loss):
    run = ours(loss, FRAME[:9], epochs=3).run
    worked = WorkedExample(update_from(run, 2), row=4, digits=12)
    for step in (Step.PREDICT, Step.ERROR, Step.LOSS, Step.GRADIENT):
        for line in (line for line in worked.written_out(step) if " = " in line):
            first, *others = worked_out(line)
            assert others == pytest.approx([first] * len(others), rel=1e-8)
    assert worked_out(worked.written_out(Step.LOSS)[0])[0] == pytest.approx(run.history.losses[2, 0])
    assert r"\exp\left(" in in_tex(Step.PREDICT, run.plan, False)


@each_loss
@pytest.mark.parametrize("rows", [80, 20_000])
def test_the_landscapes_contours_are_those_of_the_true_loss(loss, rows):
    frame = claims(rows)
    problem, (target, family) = ours(loss, frame, ["power"], epochs=0).problem, FAMILIES[loss]
    landscape, z = landscape_over(problem, [0, 1]), (frame.power - frame.power.mean()) / frame.power.std(ddof=0)
    for rise in (0.01, 1):
        outline = landscape.contour(landscape.lowest + rise)[::10]
        losses = [family.deviance(frame[target], family.link.inverse(w * z + b)) / 2 / rows for w, b in outline]
        np.testing.assert_allclose(np.array(losses) - landscape.lowest, rise, rtol=0.15 if rows > 1000 else 0.04)


@pytest.fixture
def exported(tmp_path, capsys):
    """Every export of one fit, and what `fit --json` says of it."""
    FRAME.to_csv(source := tmp_path / "claims.csv", index=False)
    paths = {each.flag: tmp_path / f"{each.flag}{each.suffixes[0]}" for each in EXPORTS if each.flag != "gif"}
    flags = [str(part) for flag, path in paths.items() for part in (f"--{flag}", path)]
    asked = [
        str(source),
        "--features",
        "age",
        "power",
        "--loss",
        "gamma",
        "--target",
        "cost",
        "--save",
        str(tmp_path / "e.gradlab"),
    ]
    assert fit([*asked, *flags, "--json", "--race", "--statistics"]) == 0
    return json.loads(capsys.readouterr().out), paths


def test_the_metrics_the_report_and_every_export_follow(exported, tmp_path, own_plot_settings):
    (said, paths), reference = exported, theirs("gamma")
    assert said["deviance"] == pytest.approx(reference.deviance / len(FRAME))
    assert said["mae"] == pytest.approx(reference.resid_response.abs().mean())
    assert [entry["deviance"] for entry in said["race"]] == pytest.approx([said["deviance"]] * 6)

    report = re.sub(r"data:[^\"']+", "", paths["report"].read_text("utf-8"))
    assert ("Gamma regression of cost" in report, "Deviance" in report, "MSE" in report) == (True, True, False)
    assert "R²" not in report + str(said)
    assert paths["formula"].read_text("utf-8").startswith("cost = exp(")
    assert r"= \exp\left(" in paths["latex"].read_text("utf-8")
    predict = runpy.run_path(str(paths["python"]))["predict"]
    np.testing.assert_allclose(
        list(map(predict, FRAME.age, FRAME.power, strict=True)), reference.fittedvalues, rtol=1e-6
    )
    np.testing.assert_allclose(pd.read_csv(paths["output"])["Predicted cost"], reference.fittedvalues, rtol=1e-6)
    assert pd.read_csv(paths["history"]).Deviance.iloc[-1] == pytest.approx(said["deviance"])
    assert open_file(tmp_path / "e.gradlab").settings.loss == "gamma"

    cells = json.loads(paths["notebook"].read_bytes())["cells"]
    exec("\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"), notebook := {})
    for space in (runpy.run_path(str(paths["script"])), notebook):
        np.testing.assert_allclose([space["intercept"], *space["coefficients"]], reference.params, rtol=1e-6)
        assert [space["deviance"], 2 * space["losses"][-1]] == pytest.approx([said["deviance"]] * 2)


@needs_libreoffice
def test_the_spreadsheet_exports_calculate_the_same_predictions(exported, tmp_path):
    _said, paths = exported
    with (sheet := tmp_path / "sheet.csv").open("w", newline="") as file:
        csv.writer(file).writerows([FRAME.columns, [*FRAME.loc[0], paths["spreadsheet"].read_text("utf-8").strip()]])
    forget_results(paths["workbook"])
    for rows in calculated([sheet]) + calculated([paths["workbook"]], sheet=2):
        assert float(rows[1][FRAME.shape[1]]) == pytest.approx(theirs("gamma").fittedvalues[0], rel=1e-6)


def test_the_window_follows(user, write):
    user.open(write(FRAME[["power", "cost"]].to_csv(index=False)))
    user.window.settings.toggle.click()
    box = user.window.settings.more.loss
    assert box.isVisible()
    box.setCurrentIndex(box.findText("Gamma"))
    box.activated.emit(box.currentIndex())
    user.train()
    assert (user.formula[:11], user.verdict[:9]) == ("cost = exp(", "Converged")
    deviance = theirs("gamma", features="power").deviance / len(FRAME)
    assert user.window.result.figures.text().startswith(f"Deviance {deviance:.4g}")
    for name in TABS:
        user.tab(name)
        user.wait()
    assert "log(" in user.tab("epoch").worked.written_out(Step.LOSS)[0]


def test_nothing_in_the_interface_asks_which_loss_or_link_is_in_use():
    asking = re.compile(r"is_least_squares|is_robust|is_identity|\.logarithm\b|SquaredError|\bLogarithm\b|\.loss [=!]=")
    sources = list((RESOURCES.parent / "gui").rglob("*.py"))
    assert len(sources) > 100
    assert [source.name for source in sources if asking.search(source.read_text("utf-8"))] == []
