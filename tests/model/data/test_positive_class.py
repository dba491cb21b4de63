"""The default positive class of a binary target, and the check for two spellings of one answer."""

import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.api as sm

from model.cli.fit_command import fit
from model.data.classes import chosen_yes
from model.data.io.reading import read_table
from model.pipeline import prepare
from model.training.settings import Settings
from tests.tables import chosen, frame_table

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(50, 10, 60).round(1)
IS_POSITIVE = X + RANDOM.normal(0, 10, 60) > 50
EXPECTED_SLOPE = sm.Logit(IS_POSITIVE, sm.add_constant(X)).fit(disp=0).params[1]


def make_frame(positive, negative, header="label"):
    return pd.DataFrame({"x": X, header: np.where(IS_POSITIVE, positive, negative)})


def assert_positive_class(table, header, expected, **settings):
    parsed = chosen(table, ["x"], "2")
    problem = prepare(parsed.table, Settings(**settings)).problem
    assert (parsed.target.header, chosen_yes(parsed), problem.loss.name) == (header, str(expected), "logistic")
    assert problem.optimum.coefficients[0] == pytest.approx(EXPECTED_SLOPE)


@pytest.fixture
def run_fit(tmp_path, capsys):
    def run_fit(frame, *flags):
        frame.to_csv(path := tmp_path / "table.csv", index=False)
        status = fit([str(path), "--json", "--target", frame.columns[-1], *flags])
        output, error = capsys.readouterr()
        return json.loads(output) if status == 0 else error

    return run_fit


@pytest.mark.parametrize(
    ("positive", "negative"),
    [
        *[("Fraud", "NonFraud"), ("ckd", "notckd"), ("Current smoker", "Nonsmoker"), ("Diabetes", "Nondiabetic")],
        *[("coin", "no_coin"), ("Employed", "Unemployed"), ("active", "inactive"), ("approve", "disapprove")],
        *[("Bought", "Didn't buy"), ("failure", "no failure"), ("Disease", "Disease-free"), ("HIV+", "HIV-")],
        *[("复发", "无复发"), ("局部复发", "无复发"), ("有效", "无效"), ("HER2阳性", "HER2阴性"), ("復發", "無復發")],
        *[("1-Yes", "2-No"), ("1. Yes", "2. No"), ("1是", "2否"), ("(1) Yes", "(2) No"), ("True (1)", "Untrue (2)")],
        *[("Abnormal", "Normal"), ("患病", "正常"), ("Case", "Ctl"), ("Fraud", "Legit"), ("Да", "Нет")],
        *[("0-Yes", "1-No"), ("1-Died", "0-Survived"), ("1-Case", "2-Control")],
        *[
            ("case", "control"),
            ("AD", "Healthy controls"),
            ("Drug", "Placebo"),
            ("实验组", "对照组"),
            ("Black", "Other"),
        ],
    ],
)
def test_negated_or_reference_label_is_negative_class(positive, negative):
    assert_positive_class(frame_table(make_frame(positive, negative)), "label", positive)


@pytest.mark.parametrize(
    ("first", "last"),
    [
        *[("Dorm", "Norm"), ("May", "November"), ("Confederacy", "Union")],
        *[("Fourth", "North"), ("上海", "无锡"), ("亚洲", "非洲"), ("Country", "Discount"), ("Coco", "No. 5")],
        *[("CO", "NO2"), ("Fee", "Free"), ("1_female", "2_male")],
    ],
)
def test_label_that_only_resembles_negation_keeps_sort_order(first, last):
    assert_positive_class(frame_table(make_frame(last, first)), "label", last)


@pytest.mark.parametrize(
    ("header", "positive", "negative"),
    [
        ("smokes (1=yes, 2=no)", 1, 2),
        ("smokes (1 = No; 2 = Yes)", 2, 1),
        ("smokes [yes=1 no=2 unknown=9]", 1, 2),
        ("Q2 smokes: 1-yes / 2-no", 1, 2),
        ("smokes_1yes_2no", 1, 2),
        ("smokes (1=yes)", 1, 2),
        ("复发(A.是 B.否)", "A", "B"),
        ("Relapse (A: yes, B: no)", "A", "B"),
        ("smokes (A=yes, B=no)", "A", "B"),
        ("group (1=case, 2=control)", 1, 2),
        ("是否复发(1是,2否)", 1, 2),
        ("是否复发（1：是，2：否）", 1, 2),
        ("复发（是1否2）", 1, 2),
        ("结局(1=复发,2=无复发)", 1, 2),
        ("smokes (0=yes, 1=no)", 0, 1),
        ("smokes (0=yes)", 0, 1),
        ("smokes (0=no, 1=yes)", 1, 0),
        ("status (0=survived, 1=died)", 1, 0),
        ("缺陷(0=合格,1=不合格)", 1, 0),
        ("is_fraud", "Fraud", "Legitimate"),
    ],
)
def test_header_determines_positive_class(header, positive, negative):
    assert_positive_class(frame_table(make_frame(positive, negative, header)), header, positive)


@pytest.mark.parametrize("header", ["sex (1=male, 2=female)", "wave 2 not employed", "rooms (1 or 2)", "1-2 no"])
def test_two_numbers_without_yes_or_no_definition_stay_numeric(run_fit, header):
    assert run_fit(make_frame(1, 2, header))["loss"] == "squared"


@pytest.mark.parametrize(("positive", "negative"), [(1, 2), (0, 1)])
def test_positive_flag_overrides_header(run_fit, positive, negative):
    frame = make_frame(positive, negative, f"smokes ({positive}=yes, {negative}=no)")
    for value, sign in ((positive, 1), (negative, -1)):
        result = run_fit(frame, "--positive", str(value))
        assert (result["positive"], result["coefficients"]) == (str(value), pytest.approx([sign * EXPECTED_SLOPE]))


def test_number_type_keeps_defined_codes_numeric(run_fit):
    frame = make_frame(1, 2, "smokes (1=yes, 2=no)")
    result = run_fit(frame, "--type", "2=number")
    assert result["coefficients"] == pytest.approx(np.polyfit(X, frame.iloc[:, 1], 1)[:1])
    assert run_fit(frame, "--type", "2=number", "--loss", "logistic")["positive"] == "1"


@pytest.mark.parametrize("measure", ["scale", "ordinal", "nominal", "unknown"])
def test_spss_value_labels_determine_positive_class(tmp_path, measure):
    labels, path = {"label": {1: "Yes", 2: "No", 9: "Refused"}}, tmp_path / "table.sav"
    pyreadstat.write_sav(
        make_frame(1.0, 2.0), str(path), variable_value_labels=labels, variable_measure={"label": measure}
    )
    assert_positive_class(read_table(path), "label", "Yes" if measure == "nominal" else 1)


@pytest.mark.parametrize(
    ("levels", "spellings"),
    [
        (["Yes", "Y", "No", "Unknown"], "Y, Yes"),
        (["Yes", "N", "No", "Unknown", "Refused", "Maybe", "Later"], "N, No"),
        (["Yes", "TRUE", "No", "Unknown"], "TRUE, Yes"),
        (["是", "Y", "否", "不详"], "Y, 是"),
        (["Y", "1", "N", "Unknown"], "1, Y"),
        (["Male", "M", "Female", "F", "Unknown"], "F, Female"),
    ],
)
def test_two_spellings_are_refused_beside_other_levels(run_fit, levels, spellings):
    frame = pd.DataFrame({"x": X, "label": np.resize(levels, len(X))})
    for flags in ([], ["--positive", levels[0]]):
        assert f"two spellings: {spellings}" in run_fit(frame, *flags)


@pytest.mark.parametrize(
    "levels",
    [["Yes", "No", "Unknown"], ["N", "NO", "CO", "SO"], ["M", "F", "N"], list("TYFNACDGHK"), ["A", "B", "Absent"]],
)
def test_distinct_codes_are_not_two_spellings(run_fit, levels):
    frame = pd.DataFrame({"x": X, "label": np.resize(levels, len(X))})
    assert run_fit(frame, "--positive", levels[0])["positive"] == levels[0]
