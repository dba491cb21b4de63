import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from model.results.inference import Inference
from model.text.tables import coefficient_columns, fit_table
from tests.program import fit_json
from tests.tables import frame_table, outcome, trained


def pupils(schools=30, seed=0, alike=1.0):
    """Schools of unequal sizes, each with a level and a budget of its own."""
    random = np.random.default_rng(seed)
    school = np.repeat(np.arange(schools), random.integers(2, 20, schools))
    frame = pd.DataFrame({"school": [f"s{at}" for at in school], "hours": random.uniform(0, 9, len(school))})
    frame["budget"] = random.uniform(1, 5, schools)[school]
    level = alike * random.normal(size=schools)[school]
    return frame.assign(score=frame.hours / 3 + frame.budget / 2 + level + random.normal(size=len(school)))


def standard_errors(data):
    return data["exact"]["standard_errors"]


def test_groups_are_found_left_out_whole_and_clustered(write):
    frame = pupils()
    data, model = fit_json(write(frame.to_csv(index=False))), "score ~ hours + budget"
    theirs = smf.ols(model, frame).fit(cov_type="cluster", cov_kwds={"groups": pd.factorize(frame.school)[0]})
    misses = pd.concat(
        own.score - smf.ols(model, frame.drop(own.index)).fit().predict(own) for _name, own in frame.groupby("school")
    )
    assert (data["group"], data["standard_errors"]) == ("school", "clustered")
    assert standard_errors(data) == pytest.approx(theirs.bse.tolist(), rel=1e-9)
    assert data["cross_validation"]["rmse"] == pytest.approx(np.sqrt(np.mean(misses**2)), rel=1e-9)
    assert any("30 groups by school" in note for note in data["notes"])


@pytest.mark.parametrize(("kind", "theirs"), [("classical", "nonrobust"), ("robust", "HC1")])
def test_the_user_may_say_that_there_are_no_groups(write, kind, theirs):
    frame = pupils().assign(w=lambda each: 1 + each.hours)
    flags = ["--features", "hours", "--target", "score", "--weights", "w", "--group", "none", "--standard-errors", kind]
    data = fit_json(write(frame.to_csv(index=False)), *flags)
    expected = smf.wls("score ~ hours", frame, weights=frame.w).fit(cov_type=theirs).bse
    assert data["group"] is None and standard_errors(data) == pytest.approx(expected.tolist(), rel=1e-9)


def test_groups_with_coefficients_of_their_own_are_clustered_whether_or_not_named(write):
    path, flags = write(pupils().to_csv(index=False)), ["--features", "hours", "school"]
    found, named = fit_json(path, *flags), fit_json(path, *flags, "--group", "school")
    assert (found["standard_errors"], named["standard_errors"]) == ("clustered", "clustered")
    assert named["cross_validation"] == found["cross_validation"]


@pytest.mark.parametrize(
    "frame",
    [
        pupils(alike=0),
        pupils(schools=6),
        pupils().assign(school=lambda each: pd.qcut(each.score, 30, labels=False).map("band {}".format)),
        pupils(alike=0)
        .assign(school=lambda each: np.arange(len(each)) % 25 + 1)
        .eval("score = score + (school - 12)**2 / 9"),
    ],
    ids=["errors that are not alike", "a few groups", "bands of the target", "a quantity with a curved effect"],
)
def test_columns_that_only_look_like_groups_are_not_taken_for_them(frame):
    assert trained(frame_table(frame)).problem.groups is None


def test_numbers_that_label_groups_are_no_quantity(write):
    frame = pupils(alike=2).rename(columns={"school": "Bird"})
    frame["Bird"] = pd.factorize(frame.Bird)[0] + 1
    assert "labels" in [finding.key for finding in outcome(frame_table(frame)).advice]
    data = fit_json(write(frame.to_csv(index=False)), "--improve")
    assert data["group"] == "Bird" and not any("Bird" in term for term in data["terms"])


def test_a_search_does_not_learn_to_recognise_the_groups(write):
    def states(seed):
        random, state = np.random.default_rng(seed), np.repeat(np.arange(40), 20)
        frame = pd.DataFrame({"state": [f"{seed}-{at}" for at in state], "law": random.normal(size=800)})
        for name in ("density", "income", "age"):
            frame[name] = random.uniform(1, 9, 40)[state] + random.normal(0, 0.01, 800)
        return frame.assign(crime=frame.law + 3 * random.normal(size=40)[state] + random.normal(0, 0.3, 800))

    path, new = write(states(0).to_csv(index=False)), pd.concat(map(states, range(1, 9)))
    flags = ["--predict", write(new.to_csv(index=False), "new.csv"), "--output", path.with_name("out.csv")]
    data = fit_json(path, "--improve", "--features", "law", "density", "income", "age", *flags)
    assert data["cross_validation"]["rmse"] == pytest.approx(data["prediction"]["rmse"], rel=0.25)


def test_the_choice_of_groups_is_saved(write):
    path = write(pupils().to_csv(index=False))
    for group in ("none", "hours"):
        first = fit_json(path, "--group", group, "--standard-errors", "robust", "--save", path.with_name("a.gradlab"))
        assert fit_json(path.with_name("a.gradlab"))["exact"] == first["exact"]
        assert first["group"] == (None if group == "none" else group)


@pytest.mark.parametrize("spelling", [{}, {"L": "A"}])
def test_a_term_test_does_not_depend_on_the_baseline(spelling):
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"wool": random.choice(["a", "b"], 60), "tension": random.choice(["H", "L", "M"], 60)})
    frame["breaks"] = 9 * ((frame.wool == "a") & (frame.tension == "L")) + random.normal(25, 4, 60)
    expected = sm.stats.anova_lm(smf.ols("breaks ~ wool * tension", frame).fit(), typ=2)["PR(>F)"][:3]
    problem = trained(frame_table(frame.replace(spelling)), ["wool", "tension", "wool*tension"]).problem
    assert [test.p for test in Inference.of(problem).term_tests.values()] == pytest.approx(expected.tolist())


def test_a_perfect_fit_has_no_t_and_no_p_is_zero():
    x = np.arange(1, 400) / 7
    perfect = trained(frame_table(pd.DataFrame({"x": x, "y": 3 * x})))
    assert np.isnan(Inference.of(perfect.problem).p).all()
    close = trained(frame_table(pd.DataFrame({"x": x, "y": 3 * x + np.sin(x * 99)})))
    inference = Inference.of(close.problem)
    assert coefficient_columns(close, inference).table()[1][4] == dict(fit_table(inference, True))["p"] == "<1e-300"
