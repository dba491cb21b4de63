"""An experiment opens with the result that it was saved with, whatever the rules have become."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from model.data import edits
from model.data.columns import parse
from model.data.parse import contents, numbers
from model.data.table import WeightType
from model.export.experiment_file import open_file
from model.training import problem
from tests.program import assert_contains, fit_json

FILES = Path(__file__).parents[2] / "files"
RELEASED_CASES = [
    pytest.param(index.with_name(case["file"]), case["answers"][0], id=f"{index.parent.name}/{case['file']}")
    for index in sorted(FILES.glob("release-*/cases.json"))
    for case in json.loads(index.read_bytes())
]
NIGHT = "time,temp\n" + "".join(f"{(21 + hour) % 24:02}:30,{20 - 1.5 * hour + hour % 2 / 5}\n" for hour in range(8))


def write_version_3(write, columns, settings=None, **table):
    stored = {"headers": list(columns), "blocks": [[list(map(str, cells)) for cells in columns.values()]], **table}
    document = {"format": "gradient-lab-experiment", "version": 3, "settings": settings or {}, "table": stored}
    return write(json.dumps(document), "old.gradlab")


def fit_and_resave(path):
    """Return the results of the experiment at `path`, and of the same once it is saved in the current version."""
    copy = path.with_name("resaved.gradlab")
    return fit_json(path, "--save", copy), fit_json(copy)


@pytest.mark.parametrize(("path", "expected"), RELEASED_CASES)
def test_released_experiment_keeps_its_result_also_once_saved_again(path, expected, write):
    for result in fit_and_resave(write(path.read_bytes(), path.name)):
        assert_contains(result, expected, 1e-7)


@pytest.fixture
def saved_night(write, tmp_path, monkeypatch):
    """Save times that pass midnight, and then remove the rule that detects this."""
    source = write(NIGHT)
    saved = fit_json(source, "--save", tmp_path / "night.gradlab")
    monkeypatch.setattr(contents, "past_midnight", lambda hours, is_told: None)
    assert saved["coefficients"][0] == pytest.approx(-1.5, abs=0.05) and fit_json(source)["coefficients"][0] > 0
    return tmp_path / "night.gradlab", saved


def test_saved_values_outlast_a_change_of_the_parser(saved_night):
    path, saved = saved_night
    for result in fit_and_resave(path):
        assert result["coefficients"] == saved["coefficients"]
        assert any("saved values" in note for note in result["notes"])
    assert fit_json(path, "--read-again")["coefficients"][0] > 0


def test_new_rows_are_parsed_in_the_saved_format(saved_night, write, tmp_path):
    path, saved = saved_night
    fit_json(path, "--predict", write("time\n05:00\n", "new.csv"), "--output", tmp_path / "out.csv")
    predicted = float((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()[1].split(",")[1])
    assert predicted == pytest.approx(saved["intercept"] + 29 * saved["coefficients"][0])


def test_saved_values_follow_their_rows_until_the_column_is_edited(saved_night):
    table = open_file(saved_night[0]).table
    table = edits.insert_rows(edits.delete_rows(edits.sort(parse(table), 1, descending=False), np.array([0])), 0)
    table = edits.set_cell(table, 1, 1, "11.1")
    np.testing.assert_array_equal(parse(table).fields[0].contents.values, [np.nan, *np.arange(27.5, 21, -1)])
    assert np.nanmax(parse(edits.set_cell(table, 0, 0, "04:30")).fields[0].contents.values) == 23.5


def test_missing_value_codes_outlast_a_change_of_the_parser(write, tmp_path, monkeypatch):
    rows = "".join(f"{-999 if x % 7 == 0 else x / 2},{'ab'[x % 2]},{x + x % 3}\n" for x in range(1, 30))
    saved = fit_json(write("x,g,y\n" + rows), "--features", "x", "g", "--save", tmp_path / "a.gradlab")
    monkeypatch.setattr(numbers, "missing_value_codes", lambda values: ())
    result = fit_json(tmp_path / "a.gradlab")
    assert (result["rows_used"], result["coefficients"]) == (25, saved["coefficients"])


def test_file_that_a_program_has_edited_is_resolved_again(saved_night):
    path, saved = saved_night
    document = json.loads(path.read_bytes())
    path.write_text(json.dumps(document, indent=2, sort_keys=True))
    assert fit_json(path)["coefficients"] == saved["coefficients"]
    document["table"]["blocks"][0][1][0] = "99"
    path.write_text(json.dumps(document))
    assert parse(open_file(path).table).fields[1].contents.values[0] == 99
    assert not parse(open_file(path).table).fields[0].contents.is_restored


def test_weight_type_outlasts_a_change_of_the_rule(write, tmp_path, monkeypatch):
    source = write("x,count,y\n1,30,0\n1,10,1\n2,20,0\n2,25,1\n3,8,0\n3,31,1\n")
    saved = fit_json(source, "--weights", "count", "--save", tmp_path / "a.gradlab")
    monkeypatch.setattr(
        problem, "infer_weight_type", lambda parsed, *_: parsed.table.weighting.weight_type or WeightType.SAMPLING
    )
    result = fit_json(tmp_path / "a.gradlab")
    assert (result["weight_type"], result["exact"]) == ("frequency", saved["exact"])
    assert "Weight type: frequency, where this version would choose sampling." in result["notes"]
    assert fit_json(tmp_path / "a.gradlab", "--read-again")["weight_type"] == "sampling"
    assert fit_json(tmp_path / "a.gradlab", "--weight-type", "auto")["weight_type"] == "sampling"


def test_changed_solution_is_reported(write, tmp_path, monkeypatch):
    fit_json(write(NIGHT), "--ridge", "0.1", "--save", tmp_path / "a.gradlab")
    assert not open_file(tmp_path / "a.gradlab").notes
    compute_penalties = problem.penalties
    monkeypatch.setattr(
        problem, "penalties", lambda settings, *units: compute_penalties(replace(settings, ridge=1), *units)
    )
    assert "other coefficients" in open_file(tmp_path / "a.gradlab").notes[0]


@pytest.mark.parametrize(
    ("loss", "name", "expected_type"),
    [("logistic", "weight", "frequency"), ("poisson", "count", "precision"), ("squared", "count", "precision")],
)
def test_version_3_keeps_the_type_of_its_weights(write, loss, name, expected_type):
    random = np.random.default_rng(0)
    columns = {"x": random.normal(size=40), name: random.integers(1, 9, 40), "y": random.integers(0, 2, 40)}
    path = write_version_3(write, columns, {"loss": loss}, weighting={"term": {"column": 1}, "are_errors": False})
    for result in fit_and_resave(path):
        assert (result["weight_type"], result["standard_errors"]) == (expected_type, "classical")


def test_version_3_keeps_plain_zeros_out_of_its_fit(write):
    path = write_version_3(write, {"dose": ["0", "1 nM", "20 nM", "300 nM", "1 µM"], "y": [9, 7, 6, 4, 1]})
    for result in fit_and_resave(path):
        assert result["coefficients"] == pytest.approx(np.polyfit([1, 20, 300, 1000], [7, 6, 4, 1], 1)[:1])


def test_version_3_keeps_unread_quarters_as_text(write):
    quarters = [f"Q{quarter}_{year}" for year in range(80, 90) for quarter in (1, 2, 3, 4)]
    columns = {"Quarter": quarters, "x": np.arange(40) % 7, "y": np.arange(40) ** 2}
    for result in fit_and_resave(write_version_3(write, columns, roles=["ignored", "feature", "target"])):
        assert (result["standard_errors"], result["cross_validation"]["on_later_rows"]) == ("classical", False)


def test_version_3_keeps_logarithms_of_doses_as_doses(write):
    doses = np.arange(0.5, 5, 0.5)
    columns = {"log dose": doses, "response": (100 / (1 + (doses / 2.5) ** 4) + np.resize([1, -1], 9)).round(1)}
    for result in fit_and_resave(write_version_3(write, columns, {"curve": "sigmoid"})):
        assert result["curve"]["constants"]["EC50"]["value"] == pytest.approx(2.5, rel=0.05)


def test_version_3_keeps_calendar_years(write):
    months = "Apr May Jun Jul Aug Sep Oct Nov Dec Jan Feb Mar".split()
    columns = {
        "year": np.repeat([2021, 2022, 2023], 12),
        "month": months * 3,
        "sales": np.arange(36) + np.arange(36) % 5,
    }
    path = write_version_3(write, columns, roles=["feature", "feature", "target"])
    assert fit_json(path, "--forecast", 1)["forecast"][0]["label"] == "2024 Jan"
    assert fit_json(path, "--forecast", 1, "--year-start", 4)["forecast"][0]["label"] == "2024 Apr"


@pytest.mark.parametrize(
    ("header", "labels", "expected"),
    [
        ("label", ("Fraud", "NonFraud"), "NonFraud"),
        ("smokes", ("1-Yes", "2-No"), "2-No"),
        ("ill (0=yes, 1=no)", "01", "1"),
    ],
)
def test_version_3_keeps_its_positive_class(write, header, labels, expected):
    columns = {"x": np.arange(12) / 2, header: [labels[index] for index in (0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1)]}
    for result in fit_and_resave(write_version_3(write, columns, roles=["feature", "target"])):
        assert result["positive"] == expected and result["coefficients"][0] > 0


def test_version_3_keeps_defined_codes_as_numbers(write):
    columns = {"x": np.arange(8) / 2, "ill (1=yes, 2=no)": [1, 1, 2, 1, 2, 1, 2, 2]}
    for result in fit_and_resave(write_version_3(write, columns, roles=["feature", "target"])):
        assert result["coefficients"] == pytest.approx(np.polyfit(*columns.values(), 1)[:1])


def make_panel_columns(id_header):
    random = np.random.default_rng(0)
    person = np.repeat(np.arange(40), 6)
    ids, size, x = random.choice(9000, 40, replace=False), random.normal(size=40), random.normal(size=240)
    y = x + 2 * random.normal(size=40)[person] + random.normal(size=240)
    return {id_header: ids[person], "size": size[person], "x": x, "y": y}


@pytest.mark.parametrize(("id_header", "expected_group"), [("nr", None), ("id", "id")])
def test_version_3_keeps_its_groups(write, id_header, expected_group):
    path = write_version_3(write, make_panel_columns(id_header), roles=["ignored", "feature", "feature", "target"])
    for result in fit_and_resave(path):
        assert result["group"] == expected_group
    assert fit_json(path, "--group", "auto")["group"] == id_header


def test_version_3_keeps_a_variable_that_fixed_effects_absorb(write):
    types, roles = ["category", None, None, None], ["feature"] * 3 + ["target"]
    path = write_version_3(write, make_panel_columns("id"), roles=roles, types=types, feature_order=[1, 2, 0])
    for result in fit_and_resave(path):
        assert (result["features"][:2], result["standard_errors"]) == (["size", "x"], "classical")
    assert "size" not in fit_json(path, "--read-again")["features"]


def test_version_3_keeps_rows_with_no_group_label(write):
    columns = make_panel_columns("id")
    columns["id"] = [label if row % 7 else "" for row, label in enumerate(columns["id"])]
    path = write_version_3(write, columns, roles=["ignored", "feature", "feature", "target"], groups=0)
    assert [result["rows_used"] for result in fit_and_resave(path)] == [240, 240]
    assert fit_json(path, "--read-again")["rows_used"] == 205


def test_version_3_keeps_duplicate_rows_independent(write):
    x, y = np.tile(np.random.default_rng(0).normal(size=(2, 30)), 3)
    path = write_version_3(write, {"x": x, "y": y})
    assert [result["standard_errors"] for result in fit_and_resave(path)] == ["classical", "classical"]
    assert fit_json(path, "--read-again")["duplicate_rows"] == 60


@pytest.mark.parametrize(("positive", "negative"), [("Yes", "TRUE"), ("Yes", "Y")])
def test_version_3_target_with_two_spellings_keeps_its_result(write, positive, negative):
    labels = [positive, negative, negative, negative, positive, positive, positive, negative]
    path = write_version_3(write, {"x": [0] * 4 + [1] * 4, "passed": labels}, roles=["feature", "target"])
    for result in fit_and_resave(path):  # The odds are 1:3 at x = 0 and 3:1 at x = 1.
        assert result["intercept"] == pytest.approx(np.log(1 / 3), abs=1e-4)
        assert result["coefficients"] == pytest.approx([np.log(9)], abs=1e-4)
