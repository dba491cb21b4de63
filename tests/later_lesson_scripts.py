"""The scripts of the lessons from stochastic descent on. See lesson_scripts.py."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import Lasso

from model.resources import RESOURCES

HOURS, SCORES = np.arange(1.0, 9), np.array([47.0, 50, 60, 63, 69, 78, 80, 89])
BEST = np.mean((6 * HOURS + 40 - SCORES) ** 2) / 2
STUDY, SLEEP, PASSED = pd.read_csv(RESOURCES / "examples" / "exam.en.csv").to_numpy().T
WEEKS, HEIGHTS = pd.read_csv(RESOURCES / "examples" / "plant_growth.en.csv").to_numpy().T


def logit(*columns):
    return sm.Logit(PASSED, sm.add_constant(np.column_stack(columns))).fit(disp=0)


def held_out_error(student, degree):
    dataset = student.now.problem.dataset
    curve = np.polyfit(WEEKS[dataset.training], HEIGHTS[dataset.training], degree)
    return np.mean((np.polyval(curve, WEEKS) - HEIGHTS)[dataset.held_out] ** 2)


def stochastic(student):
    card, z, w = student.stage.views[0], (HOURS - HOURS.mean()) / HOURS.std(), np.zeros(2)
    for row in np.random.default_rng([42, 0]).permutation(8):
        assert card.caption.text().endswith((f" {row + 1}", f" {row + 1} 行")) and not student.panel.is_done
        student.user.click(card.step)
        w -= 0.3 * (w @ [z[row], 1] - SCORES[row]) * np.array([z[row], 1])
        assert card.plot._now.get_xydata()[0] == pytest.approx(w)
    yield [8]
    student.choose(0)
    student.train()
    assert student.now.run.history.losses[10:, 0].mean() > 1.1 * BEST
    yield [20, 0, BEST]
    student.type(6400 / 32)
    yield [4, 6400, 32]
    student.choose(1)
    student.train()
    assert student.now.loss == pytest.approx(BEST, rel=1e-3)
    yield [0, BEST]


def momentum(student):
    second = 2 * (0.1 * 6 - 3)
    student.type(0.9 * -6 + second)
    yield [6, second]
    student.choose(0)
    student.train()
    assert student.course[2, 0] == pytest.approx(0.6 + 1.02) and student.course.max() > 4
    yield []
    student.choose(1)
    student.train()
    plot = student.stage.views[0].plot
    misses = [abs(line.get_ydata()[-1] - 40) for line in plot._lines]
    assert misses[0] > 8 > 1 > max(misses[1:]) and len(plot.ax.get_legend().get_texts()) == 3
    yield [100]
    student.choose(0)
    yield [100, 2]


def bias_and_variance(student):
    x, y = pd.read_csv(RESOURCES / "lessons" / "hill.csv").to_numpy().T

    def at_the_middle(degree):
        fits = np.array(
            [np.polyfit(*sample, degree) for sample in zip(x.reshape(20, 12), y.reshape(20, 12), strict=True)]
        )
        drawn = student.stage.views[0].plot.ax.lines[1:]
        found = np.array([np.polyval(fit, drawn[0].get_xdata()[60]) for fit in fits])
        assert [line.get_ydata()[60] for line in drawn] == pytest.approx(found, rel=1e-5)
        return found

    assert at_the_middle(1).max() < y[abs(x - 5) < 0.5].mean()
    student.choose(1)
    yield [12]
    student.choose(0)
    student.set("degree", 6)
    wide = at_the_middle(6).std()
    yield [6]
    student.set("degree", 2)
    assert at_the_middle(2).std() < wide
    student.type(2)
    yield []
    errors = student.stage.views[0].plot.errors[:, 1]
    assert errors == pytest.approx([held_out_error(student, degree) for degree in range(1, 7)], rel=1e-5)
    low, high = student.stage.views[1].plot.ax.get_xlim()
    assert low < WEEKS.min() and WEEKS.max() < high
    student.click(6, 5)
    yield []


def ridge(student):
    student.type(0.1 / 2 * (3**2 + 4**2))
    yield [3, 4, 0.1, 2]
    before, error = student.now.score, held_out_error(student, 6)
    student.choose(0)
    student.set("ridge", 0.001)
    assert student.now.score > before
    yield [error, 1.6]
    student.choose(1)
    student.set("ridge", 100)
    assert student.now.predict(slice(None)) == pytest.approx(
        HEIGHTS[student.now.problem.dataset.training].mean(), rel=0.05
    )
    yield [100, 0]


def lasso(student):
    student.choose(0)
    student.train()
    assert np.all(student.now.formula.slopes)
    yield [0, 2]
    student.user.wait(lambda: student.stage.views[0].plot.path and student.user.is_idle())
    student.click(1.2, 1)
    assert np.flatnonzero(student.now.formula.slopes).tolist() == [1, 4]
    yield [1]
    z = np.array([[-1.0], [1]])
    student.type(Lasso(1).fit(z, 0.6 * z[:, 0]).coef_[0])
    yield [0, 0.6, 1]


def a_test_set(student):
    errors = []
    for seed in range(1, 13):
        student.set("seed", seed)
        errors.append(held_out_error(student, 2))
    yield [1, 12, min(errors), max(errors), np.mean(errors)]
    student.choose(0)
    yield [12, min(errors)]
    student.choose(1)
    yield []


def outliers(student):
    typed = np.append(SCORES[:-1], 9)
    student.choose(1)
    student.train()
    yield [6, 89, 9, np.polyfit(HOURS, typed, 1)[0]]
    student.type(sm.robust.norms.HuberT(2).rho(np.array(10.0)))
    yield [2, 10, 50]
    student.choose(0)
    student.train()
    errors, delta = student.now.predict(slice(None)) - typed, student.now.problem.loss.delta
    assert np.clip(errors, -delta, delta) @ sm.add_constant(HOURS) == pytest.approx(0, abs=1e-3)
    yield student.now.formula.slopes


def probability(student):
    assert np.polyval(np.polyfit(STUDY, PASSED, 1), STUDY.max()) > 1
    student.choose(0)
    yield [0, 1]
    student.type(1 / (1 + np.exp(0)))
    yield [0, 1]
    b, w = logit(STUDY).params
    student.type(-b / w)
    yield [w, b, 1, np.exp(w)]


def cross_entropy(student):
    student.type(-np.log(1 - 0.99))
    yield [0.99]
    student.choose(1)
    yield []
    student.type((0.8 - 1) * 3)
    student.train()
    yield [0.8, 1, 3, np.log(2), logit(STUDY).llf / len(PASSED)]


def boundary(student):
    student.choose(0)
    student.train()
    yield [0.5, 0]
    student.set("degree", 2)
    curved = logit(STUDY, STUDY**2, SLEEP, SLEEP**2)
    assert SLEEP.min() < -curved.params[3] / 2 / curved.params[4] < SLEEP.max() and curved.params[4] < 0
    yield [2, logit(STUDY, SLEEP).llf / len(PASSED), curved.llf / len(PASSED)]
    student.choose(1)
    yield []


def thresholds(student):
    chances = logit(STUDY, STUDY**2, SLEEP, SLEEP**2).predict()
    found, called = PASSED[chances > 0.5].sum(), np.sum(chances > 0.5)
    student.type(found / called)
    yield [found, called - found]
    student.type(found / PASSED.sum())
    yield [found, PASSED.sum(), PASSED.sum() - found]
    student.choose(0)
    student.stage.views[0].threshold.setValue(0.2)
    student.user.wait()
    assert f"{PASSED[chances > 0.2].mean():.0%}" in student.stage.figures.text()
    yield [100]
    student.choose(1)
    yield []


def newton(student):
    student.type(6 / 2)
    student.press("step")
    assert student.now.trained == pytest.approx([3])
    yield [0, 6, 2]
    student.choose(1)
    student.train()
    z, best, w, epochs = sm.add_constant((STUDY - STUDY.mean()) / STUDY.std()), logit(STUDY).params, np.zeros(2), 0
    while np.abs(np.array([w[0] - w[1] * STUDY.mean() / STUDY.std(), w[1] / STUDY.std()]) / best - 1).max() > 1e-9:
        w, epochs = w - 2.2 * z.T @ (1 / (1 + np.exp(-z @ w)) - PASSED) / len(z), epochs + 1
    yield [epochs, student.now.epoch]
    student.panel.question.entry.setText("100万")
    student.user.click(student.panel.question.check)
    yield [1000]


SCRIPTS = [
    stochastic,
    momentum,
    bias_and_variance,
    ridge,
    lasso,
    a_test_set,
    outliers,
    probability,
    cross_entropy,
    boundary,
    thresholds,
    newton,
]
