import numpy as np
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.anova import anova_lm

from model.data import edits
from model.data.columns import parse
from model.data.io.reading import read_text
from model.data.table import Role, Table
from model.data.terms.edits import fill_gaps
from model.data.terms.expression import call
from model.data.terms.reading import TermError, read_term
from model.data.terms.suggestions import round_numbers, suggestions
from model.data.terms.writing import write_term
from model.errors import InputError
from model.experiment import Experiment
from model.export.experiment_file import open_file, save_experiment
from model.results.inference import Inference
from model.results.intervals import Margins
from model.results.snapshot import own_spread, summarise_residuals
from model.text.outcome import Outcome
from model.training.influence import Influence
from model.training.metrics import MAE, MSE, R2
from tests.tables import chosen, people, trained

FRAME = people()
TEXT = FRAME.to_csv(index=False)
PARSED = parse(read_text(TEXT))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("age bmi age*bmi", "age * bmi"),
        ("age age² log(bmi) sqrt(kids) bmi/age", "age + I(age**2) + np.log(bmi) + np.sqrt(kids) + I(bmi/age)"),
        ("age>30 max(age-40,0) -age^2", "I(1*(age>30)) + np.maximum(age-40, 0) + I(-age**2)"),
        ("smoker bmi smoker*bmi", "smoker * bmi"),
        ("smoker*bmi", "smoker:bmi"),
        ("region smoker region*smoker", "region * smoker"),
        ("region*smoker", "region:smoker"),
        ("smoker smoker*bmi/age", "smoker + smoker:I(bmi/age)"),
        ("(smoker=YES)*bmi region!=north", "I((smoker=='yes')*bmi) + I(1*(region!='north')) + I(0*region.str.len())"),
        ("category(kids) month(day) weekday(day)", "C(kids) + C(day.dt.month) + C(day.dt.day_of_week)"),
        ("day day>=2024-01-01", "I((day-day.min()).dt.days) + I(1*(day.dt.year>2023))"),
        ("fill(bmi) fill(region)", "I(bmi.fillna(bmi.median())) + C(region.fillna('missing'))"),
        ("fill(bmi,0)", "I(bmi.fillna(0))"),
    ],
)
@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_terms_give_the_fit_that_statsmodels_gives(ours, theirs):
    result, reference = trained(TEXT, ours.split()), smf.ols(f"cost ~ {theirs}", FRAME).fit()
    dataset = result.problem.dataset
    assert dataset.training.tolist() == reference.fittedvalues.index.tolist()
    assert (result.problem.size, result.problem.dropped_features) == (reference.df_model + 1, ())
    np.testing.assert_allclose(result.predict(dataset.training), reference.fittedvalues, rtol=1e-6)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("region age", "region + age"),
        ("age region smoker", "age + region + smoker"),
        ("month(day) day", "C(day.dt.month) + I((day-day.min()).dt.days)"),
        ("region smoker region*smoker", "region * smoker"),
        ("region*smoker smoker", "region:smoker + smoker"),
        ("region*smoker", "region:smoker"),
        ("region*smoker category(kids)", "region:smoker + C(kids)"),
        ("smoker bmi smoker*bmi", "smoker * bmi"),
        ("bmi smoker*bmi", "bmi + smoker:bmi"),
        ("smoker*bmi fill(region)", "smoker:bmi + C(region.fillna('missing'))"),
        ("smoker=yes age", "I(1*(smoker=='yes')) + age"),
    ],
)
def test_without_an_intercept_no_category_is_forced_to_zero(ours, theirs):
    result, reference = trained(TEXT, ours.split(), intercept=False), smf.ols(f"cost ~ 0 + {theirs}", FRAME).fit()
    assert (result.problem.size, result.problem.dropped_features) == (len(reference.params), ())
    np.testing.assert_allclose(result.predict(result.problem.dataset.training), reference.fittedvalues, rtol=1e-6)


def test_without_an_intercept_the_first_column_of_categories_has_a_coefficient_for_each():
    formula = trained(TEXT, ["region", "smoker", "age"], intercept=False).formula
    assert [each.key for each in formula.features] == [
        "region=east",
        "region=north",
        "region=south",
        "smoker=yes",
        "age",
    ]
    np.testing.assert_allclose(
        formula.slopes, smf.ols("cost ~ 0 + region + smoker + age", FRAME).fit().params, rtol=1e-6
    )


def test_errors_tests_and_influence_agree_with_statsmodels():
    problem = trained(TEXT, ["region", "category(kids)", "log(age)", "bmi", "log(age)*bmi"]).problem
    theirs = smf.ols("cost ~ region + C(kids) + np.log(age) * bmi", FRAME).fit()
    ours, rows, table = Inference.of(problem), Influence.of(problem), anova_lm(theirs, typ=3)
    np.testing.assert_allclose(np.roll(ours.standard_errors, 1), theirs.bse, rtol=1e-8)
    tests = [(test.freedom, test.f, test.p) for test in ours.term_tests.values()]
    np.testing.assert_allclose(tests, table.loc[["region", "C(kids)"], ["df", "F", "PR(>F)"]], rtol=1e-8)
    np.testing.assert_allclose(rows.leverage, theirs.get_influence().hat_matrix_diag, rtol=1e-8)
    np.testing.assert_allclose(rows.studentised, theirs.get_influence().resid_studentized_external, rtol=1e-7)


@pytest.mark.parametrize(
    ("typed", "function"),
    [
        ("log10(bmi)", "log10"),
        ("LG(bmi)", "log10"),
        ("log₁₀(bmi)", "log10"),
        ("log2(bmi)", "log2"),
        ("log(bmi,2)", "log2"),
    ],
)
def test_a_logarithm_can_be_to_base_10_or_2(typed, function):
    assert write_term(read_term(typed, PARSED), PARSED) == f"{function}(bmi)"
    theirs = smf.ols(f"cost ~ np.{function}(bmi)", FRAME).fit().params
    np.testing.assert_allclose(trained(TEXT, [typed]).formula.coefficients, theirs[::-1], rtol=1e-6)


@pytest.mark.parametrize(("function", "base"), [("log10", 10), ("log2", 2)])
def test_the_base_of_a_targets_logarithm_changes_the_coefficients_and_no_prediction(function, base):
    result, natural = (trained(TEXT, ["age", "smoker"], f"{name}(cost)") for name in (function, "log"))
    theirs = smf.ols(f"np.{function}(cost) ~ age + smoker", FRAME).fit()
    smearing = (base**theirs.resid).mean()
    assert str(result.formula).startswith(f"cost = {smearing:.7g} × {base}^(")
    np.testing.assert_allclose(result.formula.coefficients, theirs.params[::-1], rtol=1e-6)
    np.testing.assert_allclose(result.predict(slice(None)), smearing * base**theirs.fittedvalues, rtol=1e-6)
    intervals = Margins.of(result.problem).intervals_at(result.formula, result.problem.dataset.sources)
    np.testing.assert_allclose(intervals.new_row.T, base ** theirs.get_prediction().conf_int(obs=True), rtol=1e-6)
    assert own_spread(result.problem) == pytest.approx(own_spread(natural.problem))


@pytest.mark.parametrize(("function", "base"), [("log", np.e), ("log10", 10)])
def test_a_logarithms_validation_error_is_in_the_targets_own_units(function, base):
    result = trained(TEXT, ["age", "smoker"], f"{function}(cost)", validation=0.3)
    held_out = FRAME.iloc[result.problem.dataset.held_out]
    theirs = smf.ols(f"np.{function}(cost) ~ age + smoker", FRAME.drop(held_out.index)).fit()
    errors = (base**theirs.resid).mean() * base ** theirs.predict(held_out) - held_out.cost
    assert summarise_residuals(result).validation_score == pytest.approx((errors**2).mean(), rel=1e-5)


def test_a_logarithm_is_fitted_and_all_that_is_shown_is_in_the_targets_own_units():
    result, theirs = trained(TEXT, ["age", "smoker"], "log(cost)"), smf.ols("np.log(cost) ~ age + smoker", FRAME).fit()
    smearing = np.exp(theirs.resid).mean()
    predicted = smearing * np.exp(theirs.fittedvalues)
    assert str(result.formula).startswith(f"cost = {smearing:.7g} × exp(")
    np.testing.assert_allclose(result.predict(slice(None)), predicted, rtol=1e-6)
    errors, summary = predicted - FRAME.cost, summarise_residuals(result)
    expected = [(errors**2).mean(), errors.abs().mean(), 1 - (errors**2).mean() / FRAME.cost.var(ddof=0)]
    assert [summary.metrics[metric] for metric in (MSE, MAE, R2)] == pytest.approx(expected, rel=1e-5)
    intervals = Margins.of(result.problem).intervals_at(result.formula, result.problem.dataset.sources)
    np.testing.assert_allclose(intervals.new_row.T, np.exp(theirs.get_prediction().conf_int(obs=True)), rtol=1e-6)


def test_what_a_term_learns_comes_from_the_training_rows_alone():
    dataset = trained(TEXT, ["fill(bmi)", "log(age-30)"], validation=0.4).problem.dataset
    assert FRAME.age[dataset.training].min() > 30
    assert dataset.x(slice(1))[0, 0] == FRAME.bmi[dataset.training].median() != FRAME.bmi.median()


def test_a_bad_cell_is_not_filled():
    assert trained("x,y\n1,2\n,3\noops,4\n3,7\n4,8\n", ["fill(x)"]).problem.dataset.training.tolist() == [0, 1, 3, 4]


def test_a_row_outside_a_domain_is_left_out_with_the_reason():
    parsed = chosen("x,y\n1,2\n0,3\n2,4\n-1,7\n4,-8\n5,9\n", ["log(x)"], "log(y)")
    assert Outcome.of(parsed, trained(parsed.table)).notes[:3] == [
        "Read as: 3 rows are outside a term's domain.",
        "log(y) has no value: a logarithm needs a number above 0. Rows left out: 1 (5).",
        "log(x) has no value: a logarithm needs a number above 0. Rows left out: 2 (2, 4).",
    ]


def test_the_difference_of_two_dates_is_the_days_between_them():
    table = "start,end,y\n2024-01-01,2024-03-01,1\n2024-02-01,2024-02-11,2\n2024-02-03,2024-02-04,4\n"
    assert trained(table, ["end-start"]).problem.dataset.x(slice(None)).ravel().tolist() == [60, 10, 1]


def test_rounding_does_not_cross_a_threshold():
    dataset = trained("a,b,y\n0.1,0.2,1\n0.3,0.1,2\n0.1,0.1,4\n", ["a+b>0.3"]).problem.dataset
    assert dataset.x(slice(None)).ravel().tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("text", "fault", "cause"),
    [
        ("log(agee)", "agee", "Did you mean age"),
        ("sin(age)", "sin", "no function called sin"),
        ("log(age", "(", "not closed"),
        ("age*", "", "A column or a number"),
        ("age)", ")", "not opened"),
        ("age+log(smoker)", "smoker", "Numbers are needed"),
        ("month(age)", "age", "needs a column of dates"),
        ("max(age)", "max(age)", "two values"),
        ("bmi>30,5", ",", "decimals with a point"),
        ("20<age<30", "<", "For a range"),
        ("2*(day>2024)", "day>2024", "Compare a date with a date"),
        ("region=west", "west", "east, north, south"),
        ("age*1e999", "1e999", "not a possible"),
        ("__import__('os')", "__import__", "no function"),
        ("99", "99", "no column called 99"),
        ("(" * 200 + "age", "(" * 81 + "age", "at most 120"),
    ],
)
def test_an_error_points_at_the_fault(text, fault, cause):
    with pytest.raises(TermError, match=cause) as error:
        read_term(text, PARSED)
    assert text[error.value.start : error.value.end] == fault


@given(st.lists(st.sampled_from([*'()[]*-^/,`"=<² .', "age", "day", "region", "log", "fill", "2", "2024-01-01"])))
def test_any_text_is_a_term_that_trains_or_is_refused(parts):
    try:
        assert np.isfinite(trained(TEXT, ["".join(parts)], "cost", epochs=1).score)
    except InputError as refusal:
        assert str(refusal)


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("LN（面积）×lot area", "log(面积)*`lot area`"),
        ("`a-b` ** 2", "`a-b`^2"),
        ("a - b", "`a`-`b`"),
        ("a-b", "a-b"),
        ("class/`2020`+`tick``s`", "class/`2020`+`tick``s`"),
        ("A-(b-a)", "a-(b-a)"),
    ],
)
def test_any_name_can_be_typed(typed, written):
    headers = ["面积 (㎡)", "lot area", "a", "b", "a-b", "class", "2020", "tick`s"]
    parsed = parse(Table.of(headers, [list("12345678"), list("31415926")]))
    assert write_term(read_term(typed, parsed), parsed) == written
    assert read_term(written, parsed) == read_term(typed, parsed)


def with_headers(*headers):
    return parse(Table.of(headers, [[str(row * row + at) for at in range(len(headers))] for row in range(3)]))


@pytest.mark.parametrize(
    "header",
    [
        "DNA (fg)",
        "DNA[fg]",
        "DNA（飞克）",
        "DNA【fg】",
        "DNA/fg",
        "DNA / fg µL-1",
        "DNA (fg/(L·h))",
        "dna (a) [b]",
        "DNA\n(fg)",
    ],
)
def test_a_name_is_found_without_its_suffix(header):
    parsed = with_headers("DNA yield (fg)", header, "DNAse", "y")
    column = parsed.reference(parsed.fields[1])
    assert parsed.find("DNA") is parsed.fields[1]
    terms = [read_term(text, parsed) for text in ("DNA", "log(DNA)", "DNA²")]
    assert terms == [column, call("log", column), call("^", column, 2)]
    assert [read_term(write_term(term, parsed), parsed) for term in terms] == terms


def test_a_name_that_suits_two_columns_is_refused_with_both():
    parsed = with_headers("DNA (fg)", "DNA (copies)", "y")
    for attempt in (lambda: parsed.find("DNA"), lambda: read_term("log(DNA)", parsed)):
        with pytest.raises(InputError, match=r"any of these columns: DNA \(fg\), DNA \(copies\)"):
            attempt()


def test_a_whole_name_or_a_term_comes_before_a_name_without_its_suffix():
    parsed = with_headers("a (x)", "a", "b", "a/b/c", "price/b", "2020 (est)")
    _, a, b, _, _, estimate = map(parsed.reference, parsed.fields)
    assert [read_term(text, parsed) for text in ("a", "a/b", "2020")] == [a, call("/", a, b), estimate]
    with pytest.raises(TermError, match="needs backticks"):
        read_term("log(price/b)", parsed)


@pytest.mark.parametrize(("cell", "kilograms"), [("10 lb", 4.5359237), ("10 斤", 5), ("2500 g", 2.5), ("0.003 t", 3)])
def test_a_weight_in_another_unit_is_converted(cell, kilograms):
    result = trained(f"weight,y\n2 kg,1\n3 kg,2\n7 kg,5\n{cell},4\n")
    assert result.problem.dataset.x(slice(None)).ravel() == pytest.approx([2, 3, 7, kilograms], rel=1e-12)


def terms_of(table):
    parsed = parse(table)
    return [write_term(term, parsed) for term in (parsed.target_term, *parsed.feature_terms)]


def test_terms_follow_their_columns_and_go_with_them():
    table = chosen(TEXT, ["age*bmi", "kids", "log(age)"], "log(cost)").table
    table = edits.insert_columns(edits.rename(table, 0, "years old"), 0, ["new"])
    assert terms_of(table) == ["log(cost)", "`years old`*bmi", "kids", "log(`years old`)"]
    assert terms_of(edits.delete_columns(table, [2])) == ["log(cost)", "kids", "log(`years old`)"]


def test_no_feature_is_made_from_the_target():
    with pytest.raises(InputError, match="both the target and a feature"):
        chosen(TEXT, ["cost/age"], "log(cost)")
    table = edits.set_roles(chosen(TEXT, ["age*bmi", "kids"], "log(cost)").table, {1: Role.TARGET})
    assert terms_of(table) == ["bmi", "kids", "cost"]


def test_filling_a_column_fills_it_in_every_term():
    parsed = chosen(TEXT, ["bmi", "log(bmi)*age"])
    assert set(terms_of(fill_gaps(parsed.table, read_term("bmi", parsed), True))) == {
        "cost",
        "fill(bmi)",
        "log(fill(bmi))*age",
    }


def test_terms_are_saved_in_the_experiment(tmp_path):
    features = ["(region=north)*max(day-2024-01-01,0)", "log2(age)", "fill(bmi,-1.5)"]
    save_experiment(Experiment(chosen(TEXT, features, "log10(cost)").table), tmp_path / "work.gradlab")
    assert terms_of(open_file(tmp_path / "work.gradlab").table) == ["log10(cost)", *features]


def test_every_suggested_term_trains():
    terms = [each.terms[0] for field in PARSED.fields for each in suggestions(PARSED, field) if each.terms]
    assert len(terms) > 30
    for term in terms:
        assert trained(TEXT, [write_term(term, PARSED)], "cost").is_optimal


def test_suggested_thresholds_are_round():
    assert round_numbers(np.linspace(17.3, 64.1, 500), 4) == [30, 40, 50, 55]
