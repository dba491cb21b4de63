"""How each lesson is played by hand, with everything that it says held to a calculation made here."""

import numpy as np
import pytest

from gui.stage.setting_slider import CHOICES
from tests import later_lesson_scripts
from tests.tables import houses, least_squares, plain_descent, standardised

HOURS, SCORES = np.arange(1.0, 9), np.array([47.0, 50, 60, 63, 69, 78, 80, 89])
X3, Y3 = np.array([1.0, 2, 3]), np.array([2.0, 5, 8])
HOUSES, PRICES = houses()


def loss(x, y, *parameters):
    x = np.column_stack([x, np.ones(len(y))])[:, : len(parameters)]
    return np.mean((x @ parameters - y) ** 2) / 2


def descent(x, y, rate, epochs, start):
    """Without standardising."""
    x, w = np.column_stack([x, np.ones(len(y))]), np.array(start, float)
    for _ in range(epochs):
        w = w - rate * x.T @ (x @ w - y) / len(y)
    return w


class Student:
    def __init__(self, user):
        self.user, self.panel, self.stage = user, user.window.theatre.lesson, user.window.theatre.stage

    def type(self, value):
        self.panel.question.entry.setText(f"{value:.4g}")
        self.user.click(self.panel.question.check)

    def choose(self, at):
        self.user.click(self.panel.question.choices[at])

    def slide(self, *values):
        for slider, about, value in zip(self.stage.sliders.sliders, self.panel.step.sliders, values, strict=False):
            slider.setValue(round((value - about.low) / about.step))
        self.user.wait()

    def click(self, x, y):
        card = next(view for view in self.stage.views if hasattr(view, "canvas"))
        self.user.click(card.canvas, at=self.user.point_of(card, x, y))

    def press(self, name):
        assert self.stage.buttons[name].isVisible() and self.stage.buttons[name].isEnabled()
        self.user.click(self.stage.buttons[name])

    def train(self):
        self.press("train")
        self.press("skip")

    def set(self, name, value):
        self.stage.settings[name].slider.setValue(CHOICES[name].index(value))
        self.user.wait()

    @property
    def now(self):
        return self.user.bench.scene.snapshot

    @property
    def course(self):
        return self.now.run.path(400)[1]


# A script does one step's task, asserts what the step claims, and yields the figures that the step may quote.


def a_line(student):
    student.type(5 * 4 + 30)
    yield [5, 30, 4, SCORES[3]]
    student.slide(5.8, 41)
    yield [3]
    student.choose(0)
    student.train()
    yield [0, loss(HOURS, SCORES, *least_squares(HOURS, SCORES)), *least_squares(HOURS, SCORES)]


def squares(student):
    student.type(1 * 3 + 1 - Y3[2])
    yield []
    student.slide(0, Y3.mean())
    assert student.stage.views[0].grid.rows.cells(3)[-1] == "0"
    yield [0, *(Y3.mean() - Y3)]
    student.type(Y3.var())
    yield []
    student.slide(3, -1)
    yield [*least_squares(X3, Y3), 0]


def derivative(student):
    def slope(at, nudge=1e-7):
        return ((at + nudge - 3) ** 2 - (at - 3) ** 2) / nudge

    before = student.now.loss
    student.slide(1.1)
    assert (student.now.loss - before) / 0.1 == pytest.approx(slope(1, 0.1))
    student.type(slope(1, 0.1))
    yield [1, before, 1.1, 0.01, slope(1, 0.01), slope(1), slope(1.1)]
    student.choose(1)
    yield [4.5, slope(4.5)]
    student.click(3, 8)
    assert not student.panel.is_done
    student.click(3, 0.2)
    yield [0, 3]
    student.type(-0.2 * slope(0))
    assert student.panel.feedback.text().startswith("✓") and not student.panel.is_done
    student.press("step")
    assert student.now.trained == pytest.approx([1.2]) and np.all(np.diff(student.course[:9, 0], 2) < 0)
    yield [0, slope(0)]


def gradient(student):
    student.type(0.1 * 3)
    yield [1, 1.1, 3]
    slopes = [(loss(X3, Y3, *nudge) - loss(X3, Y3, 0, 0)) / 1e-7 for nudge in np.eye(2) * 1e-7]
    student.type(slopes[0])
    yield [0]
    student.type(slopes[1])
    yield [1, *slopes]
    student.press("step")
    assert student.now.trained == pytest.approx(descent(X3, Y3, 0.1, 1, [0, 0]))
    yield [0.1, *student.now.trained, *descent(X3, Y3, 0.1, 2, [0, 0])]


def contours(student):
    student.slide(7, 35)
    yield [20]
    student.choose(1)
    yield []
    student.click(6, 40)
    yield least_squares(HOURS, SCORES)
    student.choose(0)
    student.train()
    early, later = (descent(HOURS, SCORES, 0.02, epochs, [2, 10]) for epochs in (6, 200))
    assert early[0] == pytest.approx((SCORES - early[1]) @ HOURS / (HOURS @ HOURS), rel=0.02), "on the floor"
    assert abs(later[1] - 40) > 10 and student.now.trained == pytest.approx([6, 40], rel=0.02)
    yield []


def learning_rate(student):
    student.choose(1)
    student.train()
    sides = student.course[:, 0] - 3
    assert sides[1:] / sides[:-1] == pytest.approx(-0.8)
    yield [0.2, 0.9]
    student.choose(0)
    student.train()
    sides = student.course[:, 0] - 3
    assert (
        sides[1:] / sides[:-1] == pytest.approx(-1.2)
        and abs(sides[-1]) < np.ptp(student.stage.views[0].plot.ax.get_xlim()) / 2
    )
    yield [1.1]
    z = standardised(HOUSES)
    assert loss(z[:, :4], PRICES, *plain_descent(HOUSES, PRICES, 0.003, 200, np.zeros(5))) > 5000
    slider = student.stage.rate.slider
    for position, is_done in ((-5, False), (-35, True), (-5, True)):
        slider.setValue(position)
        student.user.wait(lambda: student.user.is_idle() and not student.stage.rate.is_following_slider)
        assert student.panel.is_done == slider.shows_limit == is_done
    yield [0.003, 5000, 200, 5, 2 / np.linalg.eigvalsh(z.T @ z / 18).max()]


def standardising(student):
    student.choose(1)
    student.train()
    bias = descent(HOURS, SCORES, student.now.run.plan.rate, 50, [0, 0])[1]
    assert bias < 40 / 2
    yield [50, bias, 40]
    student.type((8 - HOURS.mean()) / HOURS.std())
    yield [HOURS.mean(), HOURS.std(), 8, 0, 1]
    student.train()
    narrow, round_ = (
        view.plot.ax.transData.transform(view.plot.ax.patches[0].get_xy()) for view in student.stage.views
    )
    for ring, low, high in ((narrow, 8, 20), (round_, 1, 1.02)):
        lengths = np.linalg.svd(ring - ring.mean(axis=0), compute_uv=False)
        assert low <= lengths[0] / lengths[1] < high
    assert student.now.formula.coefficients == pytest.approx([6, 40], rel=1e-3)
    yield [50]
    student.type(student.now.trained[0] / HOURS.std())
    yield [6 * HOURS.std(), HOURS.std(), 6, 40, 1]


def four_features(student):
    line = least_squares(HOUSES[:, 0], PRICES)
    student.train()
    yield [18, loss(HOUSES[:, 0], PRICES, *line)]
    errors = np.polyval(line, HOUSES[:, 0]) - PRICES
    worst = np.sort(np.argsort(errors)[-3:])
    for home in worst:
        nearest = np.argsort(np.abs(HOUSES[:10, 0] - HOUSES[home, 0]))[:2]
        assert np.all(HOUSES[home, 2:] > HOUSES[nearest, 2:])
    student.click(worst[0] + 1, errors[worst[0]])
    yield worst + 1
    student.choose(0)
    student.train()
    yield [loss(HOUSES[:, 0], PRICES, *line), loss(HOUSES, PRICES, *least_squares(HOUSES, PRICES))]
    blocks = student.stage.views[0].blocks(student.user.bench.scene)
    z, w, b, predicted = (
        np.array([[float(cell.replace("−", "-")) for cell in line] for line in cells[:6]])
        for _name, cells in blocks[::2]
    )
    assert z @ w + b == pytest.approx(predicted, abs=1)
    student.type(len(PRICES))
    yield []


def exact_solution(student):
    student.type(X3 @ Y3 / (X3 @ X3))
    yield [0]
    early = student.now
    assert 1 - early.run.history.losses[61, 0] / early.loss < 0.005, "level"
    student.choose(1)
    student.train()
    assert student.now.trained[2] > 3 * early.trained[2] > 0
    yield [60, loss(standardised(HOUSES)[:, :4], PRICES, *early.run.plan.start), early.loss, student.now.loss]
    assert student.now.epoch > 2000
    student.choose(0)
    yield []


def r_squared(student):
    student.slide(0, SCORES.mean())
    yield [0, SCORES.mean(), SCORES.var()]
    errors = 6 * HOURS + 40 - SCORES
    student.type(1 - errors.var() / SCORES.var())
    yield [errors.var(), SCORES.var(), 0, 1]
    student.choose(1)
    yield [errors.std(), np.abs(errors).mean()]


def reading_the_formula(student):
    student.choose(1)
    student.train()
    yield least_squares(HOUSES[:, 2], PRICES)
    student.choose(2)
    yield [least_squares(HOUSES, PRICES)[2], np.corrcoef(HOUSES.T)[2, 3]]
    line = least_squares(HOUSES[:, 0], PRICES)
    student.type(np.polyval(line, 98))
    yield [98]
    form = student.stage.views[0].one_row
    next(iter(form.fields.values())).setText("20")
    assert np.polyval(line, 20) < 0 and "−" in form.value.text()
    student.choose(0)
    yield [20, HOUSES[:, 0].min(), HOUSES[:, 0].max()]


def overfitting(student):
    dataset = student.now.problem.dataset
    weeks, errors = np.arange(1.0, 17), {}
    for degree in range(1, 7):
        curve = np.polyfit(weeks[dataset.training], dataset.y[dataset.training], degree)
        missed = np.polyval(curve, weeks) - dataset.y
        errors[degree] = [np.mean(missed[rows] ** 2) for rows in (dataset.training, dataset.held_out)]
    student.set("degree", 2)
    yield [2, errors[1][0], errors[2][0]]
    student.choose(1)
    student.set("degree", 6)
    assert np.count_nonzero(np.diff(np.sign(np.diff(student.now.predict(slice(None)))))) >= 3, "wiggly"
    yield [6, errors[2][1], *errors[6]]
    student.choose(1)
    assert min(errors, key=lambda degree: errors[degree][0]) == 6
    yield sorted(errors, key=lambda degree: errors[degree][1])[:2]


def better_terms(student):
    length, width, price = np.array(student.user.cells(), float).T
    sides = np.column_stack([length, width])
    student.choose(1)
    yield [(2 * loss(sides, price, *least_squares(sides, price))) ** 0.5]
    student.choose(0)
    yield [(2 * loss(length * width, price, *least_squares(length * width, price))) ** 0.5]
    student.user.do("improve", lambda dialog: dialog.accept())
    student.user.do("skip")
    assert student.now.formula.slopes == pytest.approx([0.5], rel=0.01)
    yield []


SCRIPTS = [
    a_line,
    squares,
    derivative,
    gradient,
    contours,
    learning_rate,
    standardising,
    four_features,
    exact_solution,
    r_squared,
    reading_the_formula,
    overfitting,
    better_terms,
    *later_lesson_scripts.SCRIPTS,
]
