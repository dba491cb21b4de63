import json
import xml.etree.ElementTree as ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from model.cli.fit_command import fit
from model.reporting.exports import PLOT_KINDS
from model.training.optimizers import OPTIMIZERS, RMSProp
from tests.program import process
from tests.tables import FLATS, FLATS_ANSWER, flats, monthly, people, uniform


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert fit(list(map(str, arguments))) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in arguments else err if status == 2 else out

    return run


def test_with_no_file_it_runs_the_example(run):
    result = run("--json")
    assert (result["status"], result["epochs"], result["rows"], result["rows_used"]) == ("stopped", 200, 18, 18)
    assert np.round([*result["coefficients"], result["intercept"]], 6).tolist() == [
        2.032323,
        3.086829,
        0.170636,
        -0.022037,
        -17.706999,
    ]
    assert np.round(result["exact"]["standard_errors"], 6).tolist() == [9.771177, 0.109973, 0.644911, 0.83064, 0.019244]
    assert [finding["kind"] for finding in result["findings"]] == ["slow", "curved", "alike"]


def test_text_has_the_formula_figures_verdict_and_each_row(run):
    text = run("--language", "zh", "--statistics")
    for part in ("房价 = 2.032323 × 面积", "RMSE 4.253 万元", "尚未收敛", "85.47", "289.08", "0.109973"):
        assert part in text


def test_columns_are_named_by_header_or_position_and_keep_the_order_asked_for(run, write):
    path = write(flats("area,1,price"))
    result = run(path, "--target", "3", "--features", "1", "area", "--json")
    assert (result["target"], result["features"]) == ("price", ["1", "area"])
    np.testing.assert_allclose(result["coefficients"], FLATS_ANSWER[1::-1], rtol=1e-7)
    assert run(path, "--target", "area", "--json")["features"] == ["1", "price"]
    assert "The columns are: area, 1, price" in run(path, "--target", "cost", status=2)


def test_divergence_has_its_own_exit_status_and_no_formula(run):
    assert run("--lr", "5", "--json", status=1)["status"] == "diverged"
    assert run("--lr", "5", status=1).startswith("Diverging")


def test_a_question_names_the_flag_that_answers_it(run, write):
    path = write("x\ty\n1,250\t3\n2,500\t4\n")
    assert "--decimal" in run(path, status=2)
    assert run(path, "--decimal", "comma", "--json")["coefficients"] == pytest.approx([0.8])


def test_an_output_never_replaces_an_input(run, write):
    path = write(flats())
    assert "would be lost" in run(path, "--output", path, status=2)
    assert ".gradlab" in run("--save", path, status=2)
    assert path.read_text() == flats()


def test_another_file_is_predicted(run, write, tmp_path):
    run(write(flats()), "--predict", write("floor,area\n2,50\n", "new.csv"), "--output", tmp_path / "out.csv")
    header, row = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert header == "floor,area,Predicted price,95% from,95% to"
    assert float(row.split(",")[2]) == pytest.approx(FLATS_ANSWER @ [50, 2, 1])


def test_a_saved_experiment_gives_the_same_result(run, write, tmp_path):
    flags = ["--optimizer", "adam", "--batch-size", "3", "--epochs", "20", "--target", "area", "--json"]
    assert run(write(flats()), *flags, "--save", tmp_path / "e.gradlab") == run(tmp_path / "e.gradlab", "--json")


def test_the_report_is_one_file_in_which_names_stay_text(run, write, tmp_path):
    run(write(flats("<script>a</script>,_b$x$,price & $")), "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;script&gt;a" in page
    assert "<script" not in page
    assert "://" not in page
    assert page.count("data:image/png") == 4


@pytest.mark.parametrize("kind", PLOT_KINDS)
def test_every_plot_can_be_saved(kind, run, write, tmp_path):
    flags = ["--features", "1"]
    if kind in ("s-curve", "boundary", "confusion", "roc", "calibration", "lasso"):
        flags = ["--target", "`_价格$`>1500", "--lasso", "0.01"]
    run(write(flats("$面积,b,_价格$")), *flags, "--plot", tmp_path / "p.svg", "--plot-kind", kind)
    assert len(list(ElementTree.parse(tmp_path / "p.svg").iter())) > 50


def test_pictures_and_the_animation_are_what_their_names_say(run, tmp_path):
    run("--plot", tmp_path / "p.pdf", "--gif", tmp_path / "t.gif", "--language", "zh")
    assert (tmp_path / "p.pdf").read_bytes().startswith(b"%PDF")
    with Image.open(tmp_path / "t.gif") as film:
        assert film.n_frames > 30


def test_the_sweep_and_the_race(run):
    result = run("--sweep", "--race", "--json")
    assert all((entry["loss"] is None) == (entry["learning_rate"] > 0.5506) for entry in result["sweep"])
    assert [entry["status"] for entry in result["race"]] == ["converged"] * 7


def test_fit_prints_utf8_anywhere_and_loads_neither_qt_nor_matplotlib():
    done = process("fit", "--json", "--language", "zh", python=["-X", "importtime"], PYTHONIOENCODING="cp1252")
    assert json.loads(done.stdout)["target"] == "房价 y/万元"
    assert not any(name in done.stderr for name in ("PySide6", "matplotlib", "scipy"))


def test_an_experiment_outlasts_a_change_of_the_automatic_settings_and_of_the_shuffle(run, tmp_path, monkeypatch):
    flags = ["--optimizer", "rmsprop", "--lr", "auto", "--epochs", "9", "--validation", "0.3", "--json"]
    saved = run(*flags, "--save", tmp_path / "e.gradlab")
    generator = np.random.default_rng
    monkeypatch.setattr(np.random, "default_rng", lambda seed: generator(seed + 1))
    monkeypatch.setattr(RMSProp, "tuned", lambda self, terrain: (self, 0.123))
    assert run(*flags)["coefficients"] != saved["coefficients"]
    assert run(tmp_path / "e.gradlab", "--json") == saved
    assert run(tmp_path / "e.gradlab", "--epochs", "20", "--json")["training"] == saved["training"]
    assert run(tmp_path / "e.gradlab", "--ridge", "1", "--json")["training"]["learning_rate"] == 0.123


@pytest.mark.parametrize("flags", [["--features", "Floor", "Area", "--start=5,40,100", "--epochs", "3"], ["--exact"]])
def test_an_experiment_keeps_the_order_of_its_features_and_the_exact_solution(flags, run, tmp_path):
    assert run(*flags, "--json", "--save", tmp_path / "e.gradlab") == run(tmp_path / "e.gradlab", "--json")


def test_an_experiment_is_given_at_the_epoch_that_was_shown(run, tmp_path):
    run("--save", path := tmp_path / "e.gradlab")
    stored = json.loads(path.read_bytes())
    stored["shown"]["epoch"] = 10
    path.write_text(json.dumps(stored))
    assert run(path, "--json")["mse"] == pytest.approx(2 * 9511.232012)
    assert run(path, "--epochs", "200", "--json")["mse"] == pytest.approx(18.086332)


def test_an_experiments_target_can_become_a_feature(run, tmp_path):
    run("--save", tmp_path / "e.gradlab")
    assert run(tmp_path / "e.gradlab", "--features", "Price", "Age", "--json")["target"].startswith("Bus distance")


def test_after_divergence_only_the_files_about_the_training_are_written(run, write, tmp_path):
    names = {"formula": "f.txt", "latex": "l.tex", "spreadsheet": "s.txt", "python": "p.py", "output": "o.csv"}
    flags = [word for flag, name in names.items() for word in (f"--{flag}", tmp_path / name)]
    run("--lr", "5", *flags, "--history", tmp_path / "h.csv", status=1)
    new = write("Area,Floor,Age,Bus distance\n55,3,18,950\n", "new.csv")
    run("--lr", "5", "--predict", new, "--output", tmp_path / "o.csv", status=1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["h.csv", "new.csv"]


def test_a_row_with_no_target_gets_a_prediction_and_no_error(run, write, tmp_path):
    text = run(write("x,y\n1,3\n2,5\n3,7.5\n4,\n"), "--report", tmp_path / "r.html")
    assert text.splitlines()[-1].split() == ["4", "–", "9.667", "–"]
    assert ">nan<" not in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("powers", [(100, 100), (100, 0), (0, 110), (-110, 110), (110, -110), (-110, -110), (60, 60)])
def test_extreme_values_give_valid_json_or_a_refusal(optimizer, powers, write, capsys):
    rows = "".join(f"{area}e{powers[0]},{floor},{price}e{powers[1]}\n" for area, floor, price in FLATS)
    status = fit(
        [str(write("a,b,y\n" + rows)), "--optimizer", optimizer, "--no-standardise", "--epochs", "40", "--json"]
    )
    out, err = capsys.readouterr()
    if status == 2:
        assert "standardising" in err
    else:
        assert json.loads(out, parse_constant=pytest.fail)["mse"] > 0


def test_flags_read_numbers_as_the_window_does(run, capsys):
    result = run("--lr", "2,5e-3", "--epochs", "1,000", "--json")
    assert (result["training"]["learning_rate"], result["epochs"]) == (0.0025, 1000)
    with pytest.raises(SystemExit):
        fit(["--ridge", "1,250"])
    assert "could mean 1250 or 1.250" in capsys.readouterr().err


def test_a_range_takes_another_block_and_a_refusal_says_so(run, write):
    path = write(flats() + "\nt,u\n1,3\n2,5\n4,9\n")
    assert "A1:C9; 1 other block" in run(path)
    assert "To take another block (A11:B14), add --range." in run(path, "--target", "u", status=2)
    assert run(path, "--range", "A11:B14", "--json")["formula"] == "u = 2 × t + 1"


def test_the_spreadsheet_formula_points_at_the_blocks_own_cells(run, write, tmp_path):
    run(write("a,b,,,\n1,2,,,\n,,,x,y\n,,,1,3\n,,,2,5\n,,,4,9\n"), "--spreadsheet", tmp_path / "f.txt")
    assert "*D4 " in (tmp_path / "f.txt").read_text()


def test_variables_in_rows_are_refused_with_the_flag_that_turns_them_round(run, write):
    path = write("指标,2023年,2022年,2021年\n收入,1,2,4\n消费,3,5,9\n合计,4,7,13\n注：数据来自年鉴\n")
    assert "--transpose" in run(path, status=2)
    assert run(path, "--transpose", "--features", "收入", "--json")["formula"] == "消费 = 2 × 收入 + 1"


def test_a_columns_type_is_set_by_a_flag_and_saved(run, write, tmp_path):
    flags = ["--type", "group=category", "--features", "group", "--json"]
    result = run(write("group,y\n1,3\n2,9\n1,5\n10,1\n"), *flags, "--save", tmp_path / "e.gradlab")
    assert result["features"] == ["group=2", "group=10"]
    assert run(tmp_path / "e.gradlab", "--json") == result


def test_a_question_about_the_rows_to_predict_can_be_answered_without_changing_the_fit(run, write, tmp_path):
    flags = [
        write("x;y\n1.000;3,0\n2.000;5,0\n"),
        "--predict",
        write("x\n1.500\n", "new.csv"),
        "--output",
        tmp_path / "o.csv",
    ]
    assert "new.csv, x: in 1.500" in (question := run(*flags, status=2))
    assert "--predict-decimal" in question
    assert run(*flags, "--predict-decimal", "point", "--json")["coefficients"] == pytest.approx([0.002])
    assert float((tmp_path / "o.csv").read_text("utf-8-sig").split(",")[-1]) == pytest.approx(1.003)


VERSION_1_TABLES = [
    # The cells, and the features and rows that release 1.0.0 trained on.
    ("x,y|1,3|2,-999|3,7|4,9|5,11", ["x"], 5),
    ("Month,x,y|202211,1,3|202212,4,5|202301,3,7|202302,9,9", ["Month", "x"], 4),
    ("type,x,y|1Story,1,3|2Story,4,5|1Story,3,7|2Story,9,9|1Story,5,2|Other,1,1", ["type", "x"], 5),
    (",x,y,time|2,1,3,1:00:00|7,4,5,2:30:00|3,3,7,1:10:00|9,9,9,4:00:00", ["x"], 4),
    ("k,x,y|1,1,3|,4,5|1,3,7|1,9,9", ["x"], 3),
]


@pytest.mark.parametrize(("cells", "features", "rows"), VERSION_1_TABLES)
def test_an_experiment_from_the_first_release_is_read_by_that_releases_rules(cells, features, rows, run, write):
    headers, *lines = (line.split(",") for line in cells.split("|"))
    table = {"headers": headers, "blocks": [list(zip(*lines, strict=True))]}
    path = write(json.dumps({"format": "gradient-lab-experiment", "version": 1, "table": table}), "e.gradlab")
    result = run(path, "--json")
    assert (result["target"], result["features"], result["rows_used"]) == ("y", features, rows)


def test_an_improved_formulas_terms_train_it_again(run, write):
    path = write(people(300).to_csv(index=False))
    found = run(path, "--improve", "--json")
    assert found["target_term"] == "log(cost)" and len(found["terms"]) == found["search"]["chosen"]
    assert found["cross_validation"]["rmse"] == pytest.approx(
        found["search"]["rmse"][len(found["terms"]) - 1], rel=0.01
    )
    again = run(path, "--target", found["target_term"], "--features", *found["terms"], "--json")
    assert again["formula"] == found["formula"]
    assert again["cross_validation"]["rmse"] <= found["cross_validation"]["rmse"]
    assert all("smoker" not in term for term in run(path, "--improve", "--features", "age", "bmi", "--json")["terms"])
    assert "Leave out --degree" in run(path, "--improve", "--degree", 2, status=2)


def test_a_term_with_a_minus_sign_can_be_given_back(run, write):
    path = write(flats())
    terms = run(path, "--features", "(-area)", "--json")["terms"]
    assert run(path, "--features", *terms, "--json")["coefficients"][0] < 0


def test_the_automatic_ridge_is_reported_and_can_be_given_back(run, write):
    frame, noise = uniform(24, "abcdefghijkl")
    path = write(frame.assign(y=frame.a / 3 + noise).to_csv(index=False))
    found = run(path, "--ridge", "auto", "--json")
    assert found["cross_validation"]["rmse"] < run(path, "--json")["cross_validation"]["rmse"]
    assert run(path, "--ridge", found["training"]["ridge"], "--json")["formula"] == found["formula"]


def test_the_report_opens_with_plain_words_and_ends_with_training(run, write, tmp_path):
    run(write(people(300).to_csv(index=False), "costs.csv"), "--improve", "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8").split("<body>")[1]
    parts = [
        "costs.csv",
        "Half of new rows are off by under",
        "other things equal",
        "Do not trust",
        "<h2>Formula",
        "<h2>Effects",
        "<h2>Checks",
    ]
    places = [page.index(part) for part in (*parts, "<h2>Training", "Epoch")]
    assert places == sorted(places)


def test_reading_a_line_backwards(run, write):
    path = write("x,y\n1,3.1\n2,4.9\n3,7.1\n4,8.9\n")
    (found,) = run(path, "--inverse", 6, "--json")["inverse"]
    assert found["low"] < found["x"] == pytest.approx(2.5) and found["high"] > 2.5
    path = write(monthly().to_csv(index=False))
    assert "only one answer" in "".join(
        run(path, "--features", "date", "month(date)", "--inverse", y) for y in (200, 203)
    )


@pytest.mark.parametrize(
    ("times", "following"),
    [
        (pd.date_range("2020-01-01", periods=12, freq="QS"), ["2023-01-01", "2023-04-01", "2023-07-01"]),
        (pd.date_range("2020-01-31", periods=12, freq="ME"), ["2021-01-31", "2021-02-28", "2021-03-31"]),
        (pd.date_range("2020-01-06", periods=12, freq="28D"), ["2020-12-07", "2021-01-04", "2021-02-01"]),
        (pd.date_range("2020-01-01", periods=12)[::-1], ["2020-01-13", "2020-01-14", "2020-01-15"]),
        (range(1960, 2020, 5), [2020, 2025, 2030]),
    ],
)
def test_a_forecast_goes_on_in_the_steps_of_the_series(times, following, run, write):
    frame = pd.DataFrame({"Year": times, "sales": np.random.default_rng(0).normal(50, 5, 12)})
    result = run(write(frame.to_csv(index=False)), "--forecast", 3, "--validation", 0.4, "--json")
    assert [period["x"] for period in result["forecast"]] == following
    assert all(period["low"] < period["y"] < period["high"] for period in result["forecast"])


def test_a_forecast_passes_over_days_that_the_series_never_has(run, write):
    frame = pd.DataFrame({"day": pd.bdate_range("2024-01-01", periods=29), "y": np.arange(29) % 5})
    result = run(write(frame.to_csv(index=False)), "--features", "weekday(day)", "--forecast", 2, "--json")
    assert [(period["x"], round(period["y"], 6)) for period in result["forecast"]] == [
        ("2024-02-09", 4),
        ("2024-02-12", 0),
    ]
    assert "column of dates" in run("--forecast", 2, status=2)


@pytest.mark.parametrize("flags", [["--report", "r.docx"], ["--workbook", "w.csv"], ["--output", "o.xls"]])
def test_a_name_that_promises_another_kind_of_file_is_refused_before_anything_is_written(flags, tmp_path, capsys):
    assert fit(["--formula", str(tmp_path / "f.txt"), flags[0], str(tmp_path / flags[1])]) == 2
    assert "End the name in" in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_improve_tries_no_curve_beside_a_penalty_that_is_still_to_be_chosen(write):
    x = np.linspace(0.5, 20, 40)
    path = write("x,y\n" + "".join(f"{each},{40 * each / (4 + each) + np.sin(9 * each) / 3}\n" for each in x))
    assert fit([str(path), "--improve", "--lasso", "auto"]) == 0
