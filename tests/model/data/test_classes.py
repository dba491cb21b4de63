"""Targets of yes and no: which value is the yes, and what is said of the fit."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from model.cli.fit_command import fit
from model.data.columns import parse
from model.data.terms.learned import Sources
from model.export.experiment_file import open_file
from model.lessons.reading import read_lesson
from model.pipeline import best_penalty, prepare
from model.results.effects import Effects
from model.results.intervals import Margins
from model.results.new_rows import extents
from model.selection.cross_validation import cross_validate
from model.selection.search import improve
from model.text.explanation import Explanation, how_good
from model.text.offers import offer
from model.text.verdict import Command, verdict
from model.training.influence import Influence
from model.training.settings import Settings
from tests.losses import claims
from tests.tables import chosen, frame_table, outcome, trained, uniform

FRAME = claims(200)[["age", "power", "crashed"]]
REFERENCE = smf.logit("crashed ~ age + power", FRAME).fit(disp=0)


def spelled(no, yes):
    return FRAME.assign(crashed=np.where(FRAME.crashed, yes, no))


@pytest.fixture
def run(tmp_path, capsys):
    def run(frame, *flags):
        frame.to_csv(source := tmp_path / "t.csv", index=False)
        code = fit([str(source), "--json", *map(str, flags)])
        out, error = capsys.readouterr()
        return json.loads(out) if code == 0 else error

    return run


@pytest.mark.parametrize(
    ("no", "yes"),
    [
        (0, 1),
        (0.0, 1.0),
        ("no", "yes"),
        ("N", "Y"),
        ("FALSE", "TRUE"),
        ("否", "是"),
        ("不及格", "及格"),
        ("未流失", "流失"),
        ("fail", "pass"),
        ("not default", "default"),
        ("benign", "malignant"),
    ],
)
def test_the_yes_is_found_with_nothing_to_set(run, no, yes):
    result = run(spelled(no, yes), "--target", "crashed")
    assert (result["loss"], result["positive"], result["target"]) == ("logistic", str(yes), "crashed")
    np.testing.assert_allclose(result["coefficients"], REFERENCE.params[1:], rtol=1e-6)


@pytest.mark.parametrize(("no", "yes", "asked"), [("no", "yes", "NO"), (0, 1, "0"), (1, 2, "1")])
def test_the_other_value_can_be_the_yes(run, no, yes, asked):
    result = run(spelled(no, yes), "--target", "crashed", "--positive", asked)
    assert result["positive"] == str(no)
    np.testing.assert_allclose(result["coefficients"], -REFERENCE.params[1:], rtol=1e-6)


def test_two_other_numbers_are_a_quantity_unless_the_loss_is_named(run):
    assert [run(spelled(1, 2), *flags)["loss"] for flags in ([], ["--loss", "logistic"])] == ["squared", "logistic"]
    line = smf.ols("crashed ~ age + power", FRAME).fit().params[1:]
    np.testing.assert_allclose(run(FRAME, "--loss", "squared")["coefficients"], line, rtol=1e-6)


def test_more_categories_are_predicted_one_against_the_rest(run):
    frame = FRAME.assign(crashed=np.where(FRAME.crashed, "wreck", np.where(FRAME.index % 2, "dent", "fine")))
    assert "3 categories: dent, fine, wreck" in (refusal := run(frame, "--target", "crashed"))
    assert "--positive" in refusal
    result = run(frame, "--target", "crashed", "--positive", "wreck")
    np.testing.assert_allclose(result["coefficients"], REFERENCE.params[1:], rtol=1e-6)
    assert "has no value “crash”" in run(frame, "--target", "crashed", "--positive", "crash")


def test_a_last_column_of_yes_and_no_is_offered_but_not_taken():
    parsed = parse(frame_table(spelled("no", "yes")))
    assert (parsed.target.name, offer(parsed).remedy.label) == ("power", "Predict crashed")
    taken = parse(offer(parsed).remedy.edit(parsed.table))
    assert (taken.target.name, len(taken.features), offer(taken)) == ("crashed", 2, None)


def test_a_predicted_file_has_probabilities_their_intervals_and_the_likelier_answer(run, tmp_path):
    new, out = tmp_path / "new.csv", tmp_path / "out.csv"
    spelled("no", "yes")[:30].to_csv(new, index=False)
    result = run(spelled("no", "yes"), "--target", "crashed", "--predict", new, "--output", out)
    written, reference = pd.read_csv(out), REFERENCE.get_prediction(FRAME[:30]).summary_frame()
    columns = ["Probability of crashed = yes", "95% from", "95% to"]
    np.testing.assert_allclose(written[columns], reference[["predicted", "ci_lower", "ci_upper"]], rtol=1e-6)
    assert list(written["Predicted crashed"] == "yes") == list(reference.predicted >= 0.5)
    assert result["prediction"]["accuracy"] == (written["Predicted crashed"] == written.crashed).mean()


def test_the_result_is_spoken_of_in_rows_and_odds():
    found = outcome(frame_table(FRAME))
    fits = (smf.logit("crashed ~ age + power", FRAME.drop(row)).fit(disp=0) for row in FRAME.index)
    right = np.mean(
        [(each.predict(FRAME.loc[[row]])[row] >= 0.5) == FRAME.crashed[row] for row, each in enumerate(fits)]
    )
    always = round(100 * (1 - FRAME.crashed.mean()))
    assert (
        how_good(found.diagnostics)
        == f"Right for {round(100 * right)} of 100 new rows; always saying no would be right for {always}."
    )
    problem = found.snapshot.problem
    said = Explanation.of(found.snapshot, found.diagnostics, Effects(problem), extents(problem.dataset))
    assert f"age: each further unit multiplies the odds by about {np.exp(REFERENCE.params.age):.2f}" in " ".join(
        said.effects
    )


def test_a_rare_yes_is_not_flattered_by_accuracy():
    frame, noise = uniform(3000, "ab")
    said = how_good(outcome(frame_table(frame.assign(y=1 * (frame.a / 10 + noise > 2.9)))).diagnostics)
    assert said.endswith("It never finds yes the likelier answer, so go by its probabilities.")
    said = how_good(outcome(frame_table(frame.assign(y=1 * (frame.a + noise > 10)))).diagnostics)
    assert "Of 100 rows that are yes it finds" in said


@pytest.mark.parametrize("optimizer", [None, "gd", "adam"])
@pytest.mark.parametrize(
    ("frame", "runaway"),
    [
        (FRAME.assign(crashed=1 * (FRAME.power > 95)), "power"),
        (FRAME.assign(kind=np.where((FRAME.index < 20) & (FRAME.crashed == 0), "van", "car")), "([kind = van])"),
    ],
)
def test_classes_that_can_be_separated_never_converge_until_they_are_penalised(frame, runaway, optimizer):
    table = chosen(frame_table(frame), [name for name in frame if name != "crashed"], "crashed").table
    said = verdict(trained(table, optimizer=optimizer))
    assert (said.key, said.remedy.command, runaway in said.text) == ("no_optimum", Command.RIDGE, True)
    ridge = best_penalty(prepare(table, Settings()), "ridge")
    assert verdict(trained(table, ridge=ridge)).key == "converged"


def test_classes_that_barely_overlap_have_an_optimum():
    frame = pd.DataFrame({"x": np.arange(200), "y": [0] * 99 + [1, 0] + [1] * 99})
    result = trained(frame_table(frame), ["x"], "y")
    assert verdict(result).key == "converged"
    assert result.formula.slopes[0] == pytest.approx(
        smf.logit("y ~ x", frame).fit(disp=0, maxiter=200).params.x, rel=1e-6
    )


def test_the_search_and_the_advice_find_a_curved_boundary():
    frame, noise = uniform(600, "abc")
    table = frame_table(frame.assign(y=1 * (frame.a * frame.b / 5 - 5 + 1.5 * noise > (frame.c - 5) ** 2 / 4)))
    plain = outcome(table)
    assert {"curved", "product"} <= {finding.key for finding in plain.advice}
    found = improve(parse(table), Settings())
    assert (
        outcome(found.applied(found.chosen)).diagnostics.cross_validation.error
        < 0.8 * plain.diagnostics.cross_validation.error
    )


def test_many_small_effects_are_all_kept():
    frame, noise = uniform(500, "abcdefghijkl")
    table = frame_table(frame.assign(y=1 * (frame.sum(axis=1) - 66 + 9 * noise > 0)))
    assert improve(parse(table), Settings()).chosen == 12


def test_advice_offers_poisson_for_counts_but_not_for_other_whole_numbers():
    frame, noise = uniform(200, "a")
    counts = np.random.default_rng(0).poisson(np.exp(frame.a / 2 - 2))
    [found] = (each for each in outcome(frame_table(frame.assign(y=counts))).advice if each.key == "counts")
    assert found.remedy.loss == "poisson"
    for y in (counts - 3, counts + 0.5, (np.exp(frame.a / 2) * 100 + noise).round()):
        assert "counts" not in {each.key for each in outcome(frame_table(frame.assign(y=y))).advice}


def test_an_experiment_of_an_earlier_release_keeps_its_straight_line(run, tmp_path, capsys):
    line = run(FRAME, "--loss", "squared", "--race", "--save", path := tmp_path / "e.gradlab")
    stored = json.loads(path.read_bytes()) | {"version": 2}
    for settings in (stored["settings"], *(each["settings"] for each in stored["runs"])):
        del settings["loss"], settings["lasso"]
    path.write_text(json.dumps(stored), "utf-8")
    opened = open_file(path)
    assert {opened.settings.loss, *(each.settings.loss for each in opened.runs)} == {"squared"}
    assert fit([str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["formula"] == line["formula"]


@pytest.mark.parametrize(
    ("settings", "loss"), [("", "squared"), ('experiment.settings = { loss = "logistic" }', "logistic")]
)
def test_a_teachers_lesson_on_zeros_and_ones_keeps_its_straight_line_unless_it_names_the_loss(write, settings, loss):
    write(FRAME.to_csv(index=False))
    text = f'title = "T"\n[[steps]]\ntext = "Train."\nshow = ["loss"]\nexperiment.file = "table.csv"\n{settings}\n'
    experiment = read_lesson(write(text, "lesson.toml"), str).experiment_for(0)
    assert prepare(experiment.table, experiment.settings).problem.loss.name == loss


@pytest.mark.parametrize(
    ("values", "more"),
    [
        (("no", "yes"), 'show = ["loss"]'),
        (("否", "是"), 'show = ["loss"]'),
        ((0, 1), 'show = ["roc"]'),
        ((0, 1), 'show = ["loss"]\n[[steps]]\ntext = "Look."\nshow = ["loss", "recall"]'),
    ],
)
def test_a_teachers_lesson_on_yes_and_no_gets_logistic_regression(write, values, more):
    write(FRAME.assign(crashed=[values[int(each)] for each in FRAME.crashed]).to_csv(index=False))
    text = 'title = "T"\n[[steps]]\ntext = "Train."\nexperiment.file = "table.csv"\n'
    text += f'experiment.target = "crashed"\n{more}\n'
    experiment = read_lesson(write(text, "lesson.toml"), str).experiment_for(0)
    found = prepare(experiment.table, experiment.settings).problem.optimum.coefficients
    np.testing.assert_allclose(found, REFERENCE.params[["age", "power", "Intercept"]], rtol=1e-6)


def test_the_share_right_on_new_rows_and_the_interval_of_a_probability_come_true():
    def rows(count, seed):
        frame, _noise = uniform(count, "abcde", seed)
        truth = 1 / (1 + np.exp(3 - frame.a / 2 + frame.b / 4 - frame.c / 5))
        return frame.assign(y=1 * (np.random.default_rng([seed, 1]).random(count) < truth)), truth

    (new, truth), claimed, achieved, held = rows(2000, 999), [], [], []
    sources = Sources(dict(enumerate(new.to_numpy().T)))
    for seed in range(60):
        problem = prepare(frame_table(rows(100, seed)[0]), Settings()).problem
        claimed.append(cross_validate(Influence.of(problem)).verdicts.trace())
        achieved.append(np.where(problem.exact.predict(sources) >= 0.5, truth, 1 - truth).mean())
        low, high = Margins.of(problem).intervals_at(problem.exact, sources).of_the_prediction
        held.append(((low < truth) & (truth < high)).mean())
    assert np.mean(claimed) == pytest.approx(np.mean(achieved), abs=0.015)
    assert 0.93 < np.mean(held) < 0.97


def test_a_table_of_frequencies_is_judged_and_searched_as_its_cases_would_be(run):
    cases = claims(900).assign(old=lambda f: 1 * (f.age > 45), strong=lambda f: 1 * (f.power > 90))[
        ["old", "strong", "crashed"]
    ]
    counted = cases.value_counts().reset_index().sort_values(list(cases))
    counted.loc[len(counted)] = [0, 0, 1, 0]
    one, other = run(cases), run(counted, "--weights", "count")
    for key in ("accuracy", "log_loss", "log_loss_of_the_mean"):
        assert other["cross_validation"][key] == pytest.approx(one["cross_validation"][key], rel=1e-9)
    assert (other["findings"], "1 row has a weight of 0" in other["notes"][0]) == (one["findings"], True)
    assert run(counted, "--weights", "count", "--improve")["terms"] == run(cases, "--improve")["terms"]


def test_the_figures_after_a_search_that_separates_the_classes_are_possible_and_agree(run):
    frame, noise = uniform(32, "abcdef")
    result = run(frame.assign(y=1 * (frame.a - frame.b + noise / 3 > 0)), "--improve")
    new = result["cross_validation"]
    assert new["rmse"] < new["rmse_of_the_mean"]
    assert (new["accuracy"] < 1, new["log_loss"] < new["log_loss_of_the_mean"]) == (True, True)


def test_what_has_no_sound_answer_is_refused_with_the_reason(run):
    assert "never gives" in run(FRAME[["power", "crashed"]], "--inverse", 0)
    assert "cannot be used with measurement errors" in run(FRAME, "--errors", "power/100")
    assert "Most rows fit exactly" in run(
        pd.DataFrame({"x": range(3, 39, 3), "y": [5] * 9 + [6, 5, 40]}), "--loss", "huber"
    )
    mixed = FRAME.assign(crashed=np.where(FRAME.crashed, np.where(FRAME.index % 2, "Y", "Yes"), "No"))
    for flags in ([], ["--positive", "Yes"]):
        assert "two spellings: Y, Yes" in run(mixed, "--target", "crashed", *flags)


def test_the_no_of_two_numbers_is_the_other_number():
    assert trained(frame_table(spelled(1, 2)), loss="logistic").formula.target.classes == ("1", "2")


@pytest.mark.parametrize("loss", ["logistic", "poisson"])
def test_a_search_survives_a_fold_that_lacks_the_only_yes(run, loss):
    frame, _noise = uniform(15, "ab")
    assert run(frame.assign(y=1 * (frame.index == 4)), "--improve", "--loss", loss)["status"] == "converged"
