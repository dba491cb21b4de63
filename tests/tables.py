"""Tables for tests, and answers for them that owe nothing to the code under test."""

import numpy as np
import pandas as pd

from model.data.columns import parse
from model.data.io.reading import read_text
from model.data.table import Table
from model.data.terms.choosing import with_terms
from model.examples import load_example
from model.pipeline import prepare
from model.results.snapshot import Snapshot
from model.text.outcome import Outcome
from model.training.settings import Settings

FLATS = [
    (48.5, 2, 810.5),
    (63.25, 9, 1120.0),
    (70.0, 4, 1184.75),
    (82.5, 15, 1530.0),
    (91.75, 1, 1475.25),
    (108.0, 12, 1866.5),
    (115.5, 20, 2101.0),
    (134.25, 7, 2240.75),
]


def flats(header="area,floor,price", separator=",", newline="\n", cell=str):
    lines = [header] * bool(header) + [separator.join(map(cell, row)) for row in FLATS]
    return newline.join(lines) + newline


def least_squares(x, y):
    """The slopes, then the intercept."""
    return np.linalg.lstsq(np.column_stack([x, np.ones(len(y))]), y, rcond=None)[0]


FLATS_ANSWER = least_squares(np.array(FLATS)[:, :2], np.array(FLATS)[:, 2])


def random_data(rows=60, features=3, seed=0, noise=1.0):
    generator = np.random.default_rng(seed)
    x = generator.normal(size=(rows, features)) * generator.uniform(1, 5, features) + generator.uniform(-9, 9, features)
    return x, x @ generator.uniform(1, 3, features) + 7 + noise * generator.normal(size=rows)


def table_of(x, y):
    headers = [f"x{at + 1}" for at in range(x.shape[1])] + ["y"]
    return Table.of(headers, [list(map(repr, row)) for row in np.column_stack([x, y]).tolist()])


def people(rows=120, seed=0, gaps=True):
    """A frame with a column of each kind, and a few gaps."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 70, rows).astype(float),
            "bmi": random.normal(30, 5, rows).round(1),
            "kids": random.integers(0, 4, rows),
            "smoker": random.choice(["no", "yes"], rows),
            "region": random.choice(["east", "north", "south"], rows),
            "day": pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 700, rows), "D"),
        }
    )
    frame["cost"] = np.exp(5 + frame.age / 40 + (frame.smoker == "yes") * frame.bmi / 30 + random.normal(0, 0.3, rows))
    if gaps:
        frame.loc[[0, 30, 31], "bmi"] = np.nan
        frame.loc[[7, 40, 41, 42], "region"] = np.nan
    return frame


def monthly(count=96, seed=0):
    """Sales that grow, with seasons that grow with them."""
    months, random = np.arange(count), np.random.default_rng(seed)
    sales = 100 * np.exp(months / 70 + 0.2 * np.sin(months * np.pi / 6) + random.normal(0, 0.02, count))
    return pd.DataFrame({"date": pd.date_range("2015-01-01", periods=count, freq="MS"), "sales": sales.round(1)})


def uniform(rows, names, seed=0):
    """Independent columns from 1 to 10, and noise of size 1 to make a target with."""
    random = np.random.default_rng(seed)
    return pd.DataFrame({name: random.uniform(1, 10, rows).round(2) for name in names}), random.normal(size=rows)


def houses():
    table = load_example().table
    values = np.array([[float(table.cell(row, column)) for column in range(1, 6)] for row in range(18)])
    return values[:, :4], values[:, 4]


def chosen(table, features, target=None):
    """The parsed table, with these terms."""
    return with_terms(parse(read_text(table) if isinstance(table, str) else table), target, features)


def trained(table, features=None, target=None, **settings):
    table = read_text(table) if isinstance(table, str) else table
    if features or target:
        table = chosen(table, features, target).table
    return Snapshot.final(prepare(table, Settings(**settings)).new_run().train())


def frame_table(frame):
    return read_text(frame.to_csv(index=False))


def outcome(table, features=None, target=None, **settings):
    parsed = chosen(table, features, target)
    return Outcome.of(parsed, trained(parsed.table, **settings))


def standardised(x):
    return np.column_stack([(x - x.mean(axis=0)) / x.std(axis=0), np.ones(len(x))])


def plain_descent(x, y, rate, epochs, start):
    z, theta = standardised(x), np.array(start, dtype=float)
    for _ in range(epochs):
        theta = theta - rate * z.T @ (z @ theta - y) / len(y)
    return theta


def make_survey(loss, row_count=300, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": random.normal(size=row_count).round(3), "w": random.integers(200, 3000, row_count)})
    return frame.assign(y=random.integers(0, 2, row_count) if loss == "logistic" else random.poisson(3, row_count))
