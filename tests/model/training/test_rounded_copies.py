"""A column that was worked out from others and then rounded is left out. One that is merely like them stays."""

import numpy as np
import pytest

from model.data.table import Table
from tests.tables import least_squares, trained

WRITINGS = {
    **{f"{digits} digits": f"{{:.{digits}g}}".format for digits in (6, 8, 10, 12, 14)},
    "6 decimals": "{:.6f}".format,
    "single": lambda value: str(np.float32(value)),
    "single in full": lambda value: repr(float(np.float32(value))),
    "single to 10 digits": lambda value: f"{float(np.float32(value)):.10g}",
}
COPIES = {
    "z-score": lambda a, b: (a - a.mean()) / a.std(),
    "z-score in single": lambda a, b: (np.float32(a) - np.float32(a.mean())) / np.float32(a.std()),
    "inches": lambda a, b: a / 2.54,
    "kelvin": lambda a, b: (a - 32) / 1.8 + 273.15,
    "money": lambda a, b: a * 7123.4567,
    "sum": lambda a, b: a / 3 + b / 7,
}


def columns(rows=30, seed=0):
    random = np.random.default_rng(seed)
    a, b = random.uniform(20, 90, rows).round(1), random.uniform(1, 300, rows).round(2)
    return a, b, (3 * a - b + random.normal(0, 5, rows)).round(2)


def fitted(cells, features=None, **settings):
    """The last of the named columns is the target."""
    table = Table.of(list(cells), [list(map(str, row)) for row in zip(*cells.values(), strict=True)])
    return trained(table, features or list(cells)[:-1], list(cells)[-1], epochs=0, **settings).problem


def left_out(problem):
    return {each.feature.key: [other.key for other in each.follows] for each in problem.dropped_features}


@pytest.mark.parametrize(
    ("copy", "writing"),
    [(copy, writing) for copy in COPIES for writing in WRITINGS if "single" in writing or "single" not in copy],
)
def test_a_rounded_copy_is_left_out(copy, writing):
    for seed, rows in enumerate([12, 30, 300]):
        a, b, y = columns(rows, seed)
        problem = fitted({"a": a, "b": b, "c": map(WRITINGS[writing], COPIES[copy](a, b).tolist()), "y": y})
        assert left_out(problem) == {"c": ["a", "b"] if copy == "sum" else ["a"]}
        np.testing.assert_allclose(problem.optimum.coefficients, least_squares(np.c_[a, b], y), rtol=1e-8)


@pytest.mark.parametrize("writing", WRITINGS)
@pytest.mark.parametrize("intercept", [True, False])
def test_so_is_a_sum_whose_parts_were_rounded_too(writing, intercept):
    parts = np.random.default_rng(1).lognormal(3, 1, (3, 50))
    cells = dict(
        zip("sabc", (map(WRITINGS[writing], each.tolist()) for each in (parts.sum(axis=0), *parts)), strict=True)
    )
    assert left_out(fitted(cells | {"y": columns(50)[2]}, intercept=intercept)) == {"c": ["s", "a", "b"]}


def test_the_note_does_not_call_it_exact():
    a, _, y = columns()
    problem = fitted({"a": a, "c": map(WRITINGS["10 digits"], a / 7), "y": y})
    assert str(*problem.dropped_features) == "c is left out: it follows from a, but for the rounding of the last digit."


def test_a_copys_powers_go_with_it_and_so_does_a_term_that_was_saved_as_a_column():
    a, _, y = columns()
    cells = {
        "a": a,
        "z": list(map(WRITINGS["8 digits"], (a - 50) / 17)),
        "l": list(map(WRITINGS["8 digits"], np.log(a))),
        "y": y,
    }
    assert list(left_out(fitted(cells, ["a", "z"], degree=3))) == ["z", "z^2", "z^3"]
    assert left_out(fitted(cells, ["log(a)", "l"])) == {"l": ["log(a)"]}


def alike_columns():
    random, years = np.random.default_rng(2), np.arange(1990, 2020)
    x, large = random.uniform(-9, -3, 30).round(9), random.integers(100_000, 900_000, 30)
    yield {"a": large, "b": large + random.integers(-2, 3, 30)}
    yield {"a": large // 100, "b": large // 100 + random.integers(0, 2, 30)}
    yield {"a": x, "b": (x + random.normal(0, 1e-7, 30)).round(9)}
    yield {"start": large + 1_700_000_000, "end": large + 1_700_000_000 + random.integers(1, 9, 30)}
    yield {"kg": (large / 1e4).round(1), "lb": (large / 4536).round(1)}
    yield {f"p{power}": years**power for power in (1, 2, 3)}
    yield {f"p{power}": (2018 + years % 5) ** power for power in (1, 2, 3)}
    yield {f"p{power}": x**power for power in range(1, 11)}
    yield {f"p{power}": [f"{value:.10g}" for value in x**power] for power in range(1, 9)}


@pytest.mark.parametrize("cells", list(alike_columns()))
def test_columns_that_are_only_very_alike_stay(cells):
    assert left_out(fitted(cells | {"y": columns()[2]})) == {}


def test_a_difference_in_the_last_digit_stays_if_the_target_depends_on_it():
    random = np.random.default_rng(3)
    before, gained = random.integers(100_000, 900_000, 30), random.integers(0, 2, 30)
    assert (
        left_out(fitted({"before": before, "after": before + gained, "y": 5 * gained + random.normal(size=30)})) == {}
    )
