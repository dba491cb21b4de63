import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.data.columns import parse
from model.data.io.reading import read_text
from model.data.terms.writing import write_term
from model.errors import InputError
from model.pipeline import prepare
from model.results.effects import Effects
from model.results.new_rows import extents
from model.results.predicted_table import predict_table
from model.selection.cross_validation import cross_validate, leave_one_out
from model.selection.search import Constraints, improve
from model.text.explanation import Explanation
from model.training.influence import Influence
from model.training.settings import Settings
from tests.tables import chosen, frame_table, monthly, outcome, people, trained, uniform


def searched(frame, constraints=lambda key: Constraints(), target=None, **settings):
    parsed = chosen(frame_table(frame), None, target)
    keys = {field.name: parsed.reference(field).key for field in parsed.fields}
    prepared = prepare(parsed.table, Settings(**settings))
    return improve(parsed, prepared.settings, prepared.split, constraints(keys))


def formula(found):
    terms = {write_term(term, found.parsed) for term in found.terms[: found.chosen]}
    return write_term(found.target, found.parsed), terms


@pytest.mark.parametrize(("rows", "names"), [(40, "a"), (200, "abc"), (300, "abcdef")])
def test_a_straight_line_gets_nothing_added(rows, names):
    def is_left_alone(seed):
        frame, noise = uniform(rows, names, seed)
        frame["y"] = 20 + frame[list(names[:3])].sum(axis=1) * 2 + noise
        return formula(searched(frame)) == ("y", set(names[:3]))

    assert sum(map(is_left_alone, range(10))) >= 8


@pytest.mark.parametrize(
    ("law", "target", "terms"),
    [
        ("2*a*b + 9*log(c) + noise", "y", {"a*b", "log(c)"}),
        ("3*a + 10*(b > 6) + noise", "y", {"a", "b>6"}),
        ("a + 4*(b - 4)*(b > 4) + noise", "y", {"a", "max(b-4,0)"}),
        ("30/a + b + noise/2", "y", {"1/a", "b"}),
        ("exp(a/3 + noise/10)*b**2", "log(y)", {"a", "log(b)"}),
    ],
)
def test_a_planted_law_is_recovered(law, target, terms):
    frame, noise = uniform(400, "abcd", seed=1)
    frame["y"] = frame.assign(noise=noise).eval(law)
    assert formula(searched(frame)) == (target, terms)


def test_categories_come_whole_and_gaps_are_filled():
    frame = people(600)
    frame["cost"] *= frame.region.map({"north": 2}).fillna(1)
    found = searched(frame)
    assert formula(found)[0] == "log(cost)"
    assert formula(found)[1] >= {"age", "smoker", "fill(region)", "fill(bmi)", "smoker*fill(bmi)"}
    assert trained(found.applied(found.chosen)).problem.moments.count == 600


def test_a_series_gets_its_seasons():
    assert formula(searched(monthly())) == ("log(sales)", {"date", "month(date)"})


def test_row_numbers_and_the_target_in_disguise_are_left_out_unless_kept():
    frame, noise = uniform(200, "ab")
    frame = frame.assign(price=frame.a * frame.b + noise + 9).sort_values("price")
    frame.insert(0, "order", range(200))
    frame.insert(1, "price_eur", (frame.price * 0.9).round(2))
    frame.insert(2, "price per a", (frame.price / frame.a).round(3))
    frame.insert(3, "band", pd.qcut(frame.price, 3, labels=["low", "mid", "high"]))
    found = searched(frame)
    assert {field.name for field in found.left_out} == {"order", "price_eur", "price per a", "band"}
    assert formula(found)[1] == {"a*b"}
    assert "price_eur" in formula(searched(frame, lambda key: Constraints(kept=frozenset({key["price_eur"]}))))[1]


def test_columns_can_be_kept_barred_and_limited():
    frame, noise = uniform(200, "abc")
    frame["y"] = frame.a + frame.b + noise - 9
    constraints = lambda key: Constraints(kept=frozenset({key["c"]}), barred=frozenset({key["a"]}))  # noqa: E731
    assert formula(searched(frame, constraints))[1] == {"b", "c"}
    assert formula(searched(frame, lambda key: Constraints(among=frozenset({key["a"]}))))[1] == {"a"}


def test_the_reported_error_is_not_flattered_by_the_search():
    """Among many columns of noise, some always seem to help."""
    reported, seeming = [], []
    for seed in range(6):
        frame, noise = uniform(40, [f"x{at}" for at in range(60)], seed)
        found = searched(frame.assign(y=noise))
        influence = Influence.of(trained(found.applied(len(found.terms)), epochs=0).problem)
        reported.append(cross_validate(influence).rmse / noise.std())
        seeming.append(leave_one_out(influence).rmse / noise.std())
        assert reported[-1] * noise.std() == pytest.approx(found.errors[-1], rel=0.02)
    assert np.mean(seeming) < 0.9 < 1 < np.mean(reported)


def test_held_out_rows_have_no_say():
    frame, noise = uniform(100, "ab")
    frame["y"] = frame.a + noise - 5
    held = prepare(frame_table(frame), Settings(validation=0.4)).problem.dataset.held_out
    before = searched(frame, validation=0.4)
    frame.loc[held, "y"] += 50 * frame.b[held]
    after = searched(frame, validation=0.4)
    assert (formula(after), after.errors.tolist()) == (formula(before), before.errors.tolist())


def test_a_wild_new_value_is_flagged_and_not_amplified():
    frame, noise = uniform(300, "ab")
    found = searched(frame.assign(y=np.exp(frame.a / 2 + frame.b / 4 + noise / 10)))
    predicted = predict_table(trained(found.applied(found.chosen)), read_text("a,b\n5,5\n55,5\n5,-9\n")).table
    values, notes = predicted.columns[2].cells.to_list(), predicted.columns[-1].cells.to_list()
    assert float(values[0]) == pytest.approx(np.exp(3.75), rel=0.05) and notes[0] == ""
    assert values[1] == "" and "a lies far outside" in notes[1] and "would give" in notes[1]
    assert values[2] and "b lies far outside" in notes[2]


def test_another_search_replaces_the_terms_of_the_first_but_not_the_users():
    frame, noise = uniform(200, "abc")
    parsed = chosen(frame_table(frame.assign(y=frame.a * frame.b + noise)), ["sqrt(c)"], "y")
    first = parse(improve(parsed, Settings()).applied(1))
    barred = Constraints(barred=frozenset({first.table.columns[0].key}))
    second = parse(improve(first, Settings(), None, barred).applied(1))
    assert "sqrt(c)" in (terms := [write_term(term.expression, second) for term in second.table.terms])
    assert "a*b" not in terms


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        ("x,y\n1,2\n2,3\n3,5\n", {}, "at least 8 rows"),
        ("x,y\n" + "1,2\n1,3\n" * 5, {}, "no column to search"),
        ("x,y\n" + "1,2\n2,2\n" * 5, {}, "does not vary"),
        ("x,y\n" + "1,2\n2,3\n" * 5, {"intercept": False}, "needs an intercept"),
    ],
)
def test_what_cannot_be_searched_is_refused(text, settings, words):
    with pytest.raises(InputError, match=words):
        improve(parse(read_text(text)), Settings(**settings))


CELLS = {
    "counts": lambda random, rows: random.integers(0, 3, rows),
    "skewed": lambda random, rows: np.exp(random.normal(0, 4, rows)),
    "signed": lambda random, rows: random.normal(size=rows) * 10.0 ** random.integers(-30, 30),
    "offset": lambda random, rows: 1e12 + random.integers(0, 9, rows),
    "gappy": lambda random, rows: np.where(random.random(rows) < 0.6, np.nan, random.random(rows)),
    "lone": lambda random, rows: np.arange(rows) == 3,
    "words": lambda random, rows: random.choice(["a", "b", "c", ""], rows),
    "dates": lambda random, rows: pd.date_range("2020-01-01", periods=rows, freq="9D"),
    "flat": lambda random, rows: np.full(rows, 0.1),
}


@given(
    st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=4),
    st.sampled_from(["counts", "skewed", "signed", "offset", "gappy"]),
    st.sampled_from([8, 9, 13, 30, 150]),
    st.integers(0, 99),
)
def test_any_table_gives_a_formula_that_trains_and_can_be_explained_or_a_refusal(kinds, target, rows, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({f"{kind}{at}": CELLS[kind](random, rows) for at, kind in enumerate(kinds)})
    frame["y"] = CELLS[target](random, rows)
    try:
        found = searched(frame, target="y")
    except InputError:
        return
    assert np.isfinite(found.errors).all() and 1 <= found.chosen <= len(found.terms) <= 20
    for table in (found.applied(found.chosen), found.applied(len(found.terms))):
        result = outcome(table, epochs=0)
        problem = result.snapshot.problem
        said = Explanation.of(result.snapshot, result.diagnostics, Effects(problem), extents(problem.dataset))
        assert "nan" not in repr((said, [finding.text for finding in result.advice]))
