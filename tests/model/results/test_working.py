import math
import re

import numpy as np
import pytest

from model.examples import load_example
from model.plotting.typesetting import typeset
from model.results.arithmetic import update_from
from model.text.steps import Step, in_tex
from model.text.worked_example import WorkedExample
from model.training.optimizers import OPTIMIZERS
from tests.tables import trained

SETTINGS = [
    *({"optimizer": name} for name in OPTIMIZERS if name != "newton"),  # It is there after one step.
    {"ridge": 0.2, "batch_size": 5, "decay": 0.1},
    {"intercept": False},
]


def calculator(text):
    for sign, plain in {"×": "*", "−": "-", "²": "**2", "^": "**", "√": "sqrt"}.items():
        text = text.replace(sign, plain)
    return eval(text, {"sqrt": math.sqrt})


@pytest.mark.parametrize("settings", SETTINGS)
def test_the_numbers_are_those_that_the_trainer_used(settings):
    run = trained(load_example().table, learning_rate=0.03, epochs=9, **settings).run
    update = update_from(run, 2, run.plan.updates_per_epoch - 1)
    np.testing.assert_array_equal(update.after, run.state(3))
    worked = WorkedExample(update)
    pull = settings.get("ridge", 0) * np.append(update.before[0][:-1], 0)
    np.testing.assert_allclose(worked.errors @ worked.x / len(update.rows) + pull, update.gradient, rtol=1e-9)


@pytest.mark.parametrize("settings", SETTINGS)
def test_every_line_can_be_checked_with_a_calculator(settings):
    run = trained(load_example().table, learning_rate=0.03, epochs=9, **settings).run
    checked = 0
    for step in Step:
        for parameter in (1, run.problem.size - 1):
            for line in WorkedExample(update_from(run, 2), 2, parameter, digits=8).written_out(step):
                if " = " in line:
                    values = [calculator(side) for side in re.sub(".*:", "", line).strip().split(" = ")]
                    assert values == pytest.approx([values[-1]] * len(values), rel=1e-5), line
                    checked += 1
    assert checked >= 13


def test_the_examples_first_gradient():
    gradient = update_from(trained(load_example().table, epochs=0).run, 0).gradient
    assert gradient.round(6).tolist() == [-57.587871, -55.208582, 46.558549, 49.223061, -183.888889]


def test_what_only_rounding_leaves_is_written_as_0():
    run = trained("x,y\n0.1,0.5\n0.2,0.8\n0.7,2.3\n", optimizer="conjugate", epochs=5).run
    worked = WorkedExample(update_from(run, 5))
    assert [worked.result(step) for step in (Step.ERROR, Step.LOSS, Step.GRADIENT)] == ["e = 0", "J = 0", "g = 0"]
    assert "e-" not in " ".join(line for step in (Step.LOSS, Step.GRADIENT) for line in worked.written_out(step))


@pytest.mark.parametrize(
    "settings", [*SETTINGS, {"optimizer": "conjugate"}, {"standardise": False, "intercept": False}]
)
def test_every_steps_formula_can_be_set(settings):
    plan = trained(load_example().table, epochs=0, **settings).run.plan
    assert all(typeset(in_tex(step, plan, is_bias), 14).any() for step in Step for is_bias in (False, True))
