"""The script, the notebook and the exercise are run, and repeat the training."""

import runpy
from dataclasses import replace

import nbformat
import numpy as np
import pytest

from model.examples import load_example
from model.export.code import EPOCH_STEPS, step_lines
from model.export.notebook import write_notebook
from model.export.script import write_script
from model.i18n import set_language
from model.results.snapshot import summarise_residuals
from model.training.optimizers import OPTIMIZERS
from tests.tables import frame_table, people, trained

pytestmark = [
    pytest.mark.filterwarnings("ignore:.*(non-interactive|missing from font)"),
    pytest.mark.usefixtures("own_plot_settings"),
]

SETTINGS = [
    *({"optimizer": name} for name in OPTIMIZERS),
    {"optimizer": "adam", "batch_size": 6, "decay": 0.1, "ridge": 0.2, "validation": 0.2},
    {"standardise": False, "intercept": False, "ridge": 0.1, "optimizer": "conjugate"},
    {"start": "zeros", "intercept": False},
]


def result_of(target="cost", epochs=4, **settings):
    frame = people(40, gaps=False).rename(columns={"age": 'a"); import os # $x'})
    return trained(frame_table(frame), ["1", "bmi", "region"], target, epochs=epochs, **settings)


def cells_of(path):
    nbformat.validate(notebook := nbformat.read(path, 4))
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")


def assert_repeats(space, result):
    found = [*space["coefficients"], *([space["intercept"]] if result.problem.settings.intercept else [])]
    # On features of unlike sizes, each step of conjugate gradients magnifies the rounding of the one before.
    rtol = 1e-6 if result.problem.settings.standardise else 1e-4
    np.testing.assert_allclose(found, result.formula.coefficients, rtol=rtol)
    metrics = list(summarise_residuals(result).metrics.values())
    assert [space[name] for name in ("mse", "rmse", "mae", "r2")] == pytest.approx(metrics, rel=rtol)
    if not result.run.plan.batch_size:
        np.testing.assert_allclose(space["losses"], result.run.history.losses[: result.epoch, 0], rtol=rtol)
    assert len(space["figure"].axes) == 4


@pytest.mark.parametrize("settings", [*SETTINGS, *({"target": f"{name}(cost)"} for name in ("log", "log10", "log2"))])
def test_the_script_and_the_notebook_repeat_the_training(settings, tmp_path):
    result = result_of(**settings)
    (tmp_path / "train_data.csv").write_text("mine")
    write_script(result, tmp_path / "train.py")
    assert_repeats(runpy.run_path(str(tmp_path / "train.py")), result)
    assert (tmp_path / "train_data.csv").read_text() == "mine"
    write_notebook(result, tmp_path / "n.ipynb")
    exec(cells_of(tmp_path / "n.ipynb"), space := {})
    assert_repeats(space, result)


@pytest.mark.parametrize("settings", [{}, {"ridge": 0.1}, {"ridge": 0.1, "standardise": False, "intercept": False}])
def test_the_exact_solution_and_comments_in_chinese(settings, tmp_path):
    set_language("zh")
    write_script(result := replace(result_of(**settings), exact=True), tmp_path / "train.py")
    assert_repeats(runpy.run_path(str(tmp_path / "train.py")), result)
    assert "# 4 梯度：" in (tmp_path / "train.py").read_text("utf-8")


def test_conjugate_gradients_in_the_script_cope_with_high_powers(tmp_path):
    write_script(result := trained(load_example("plant_growth").table, degree=6), tmp_path / "train.py")
    assert runpy.run_path(str(tmp_path / "train.py"))["mse"] == pytest.approx(result.score, rel=1e-4)


def filled_in(code, plan):
    for line in (line for step in EPOCH_STEPS for line in step_lines(step, plan)):
        code = code.replace(f" {line.partition(' = ')[0]} = ...", f" {line}")
    return code


@pytest.mark.parametrize("settings", SETTINGS)
def test_the_exercise_says_which_line_is_missing_and_when_all_are_right(settings, tmp_path, capsys):
    write_notebook(result := result_of(**settings), tmp_path / "n.ipynb", is_exercise=True)
    code = cells_of(tmp_path / "n.ipynb")
    with pytest.raises(AssertionError, match="Fill in the line for y_hat"):
        exec(code, {})
    exec(filled_in(code, result.run.plan), {})
    assert "All five steps are right." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("right", "wrong", "name"),
    [
        ("Z @ w + b", "Z @ w", "y_hat"),
        ("y_hat - y", "y - y_hat", "error"),
        ("**2) / 2", "**2)", "loss"),
        ("error / n", "error", "g_w"),
        ("b - learning", "b + learning", "b"),
    ],
)
def test_the_exercise_catches_the_usual_mistakes(right, wrong, name, tmp_path):
    write_notebook(result := result_of(start="zeros"), tmp_path / "n.ipynb", is_exercise=True)
    with pytest.raises(AssertionError, match=f"^{name} is not right yet"):
        exec(filled_in(cells_of(tmp_path / "n.ipynb"), result.run.plan).replace(right, wrong), {})


def test_the_exercise_neither_blames_nor_praises_lines_that_run_on_other_settings(tmp_path, capsys):
    write_notebook(result := result_of(learning_rate=0.25), tmp_path / "n.ipynb", is_exercise=True)
    code = filled_in(cells_of(tmp_path / "n.ipynb"), result.run.plan)
    exec(code.replace("learning_rate = 0.25", "learning_rate = 0.1"), {})
    assert "so the lines were not checked" in capsys.readouterr().out
