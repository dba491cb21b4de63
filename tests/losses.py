"""A loss that the program does not have, which is one class, and a table that suits each loss."""

import numpy as np
import pandas as pd

from model.data.terms.expression import call
from model.data.terms.links import Logarithm
from model.training.losses import ERROR, TOTAL, Y_HAT, Line, Loss, Y
from model.training.metrics import MAE, Metric


class Gamma(Loss):
    """For amounts whose errors grow in proportion. It has a link, and its error is not ŷ − y."""

    name = "gamma"
    title = "Gamma"
    hint = "For amounts."
    about = "Half of the deviance."
    regression = "Gamma regression"
    link = Logarithm()
    divisor = 2
    metrics = (
        Metric(
            key="deviance",
            title="Deviance",
            about="About the square of a typical relative error.",
            of=lambda rows: 2 * np.mean(rows.actual / rows.predicted - np.log(rows.actual / rows.predicted) - 1),
            code="2 * np.mean(actual / predicted - np.log(actual / predicted) - 1)",
        ),
        MAE,
    )
    error_line = Line("How far off each prediction is, as a share of it.", call("-", 1, call("/", Y, Y_HAT)))
    value_line = Line(
        "Average the deviances, and halve the result.",
        call("*", 2, call("-", call("-", TOTAL, call("log", Y)), ERROR)),
    )

    curvature_formula = call("/", Y, Y_HAT)

    def value(self, totals, y):
        return y * np.exp(-totals) + totals - np.log(y) - 1

    def derivative(self, totals, y):
        return 1 - y * np.exp(-totals)

    def curvature(self, totals, y):
        return y * np.exp(-totals)

    def why_unsuitable(self, y):
        return "" if y.min() > 0 else "Amounts must be above 0."


def claims(rows=80, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": random.integers(18, 70, rows), "power": random.normal(90, 20, rows).round()})
    mean = np.exp(1 - frame.age / 60 + frame.power / 70)
    frame = frame.assign(visits=random.poisson(mean), cost=(40 * mean * random.gamma(8, 1 / 8, rows)).round(2))
    return frame.assign(
        crashed=(random.random(rows) < 1 / (1 + 30 / mean**2)).astype(int),
        premium=(300 - 2 * frame.age + 3 * frame.power + 15 * random.standard_t(2, rows)).round(2),
        sigma=random.uniform(5, 30, rows).round(1),
    )
