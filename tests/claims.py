"""Tables whose truth is known, and how often what the program says of them comes true.

python -m tests.claims prints the rates that docs/performance.md quotes.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from model.data.columns import parse
from model.data.terms.laws import LAWS
from model.data.terms.learned import Sources
from model.pipeline import prepare
from model.proposal import propose
from model.results.covariance import why_no_covariance
from model.results.curve import is_straight
from model.results.diagnostics import diagnose
from model.results.inference import Inference
from model.results.intervals import Margins
from model.results.new_rows import NewColumns, matched
from model.training.settings import Settings
from tests.tables import chosen, frame_table

ERRORS = ("even", "growing", "skewed", "grouped")
LEAKS = ("another unit", "bands", "graded", "named")
CAUSES = ("volume", "outdoors", "year", "many categories", "doses")
SLOPE = 3
TIED_DESIGNS = {
    "discrete predictor": ("squared",),
    "binary predictor": ("squared",),
    "few categories": ("squared",),
    "many categories": ("squared",),
    "weak signal": ("squared",),
    "pure noise": ("squared", "huber"),
    "discrete noise": ("squared",),
    "zero-inflated counts": ("squared", "poisson"),
    "rare counts": ("squared", "poisson"),
}
"""Designs whose predictions are tied or nearly so, each with the losses that it is fitted under."""


def drawn(errors, rows, random):
    """y = 20 + 3a + b, with such errors. A site has ten rows, and only grouped errors depend on it."""
    site = np.arange(rows) // 10
    a, b = random.uniform(1, 20, rows), random.uniform(0, 10, rows)
    noise = random.normal(size=rows)
    if errors == "grouped":
        a = random.uniform(1, 20, rows)[site] + random.uniform(0, 1, rows)
    noise = {
        "even": 3 * noise,
        "growing": a * noise / 2,
        "skewed": 3 * (np.exp(noise) - np.exp(0.5)),
        "grouped": noise + 3 * random.normal(size=rows)[site],
    }[errors]
    return pd.DataFrame({"a": a, "b": b, "site": [f"s{at}" for at in site], "y": 20 + SLOPE * a + b + noise})


def about_errors(errors, rows, tables, **settings):
    """The share of new rows, or of tables, for which each claim holds or each finding is made."""
    held = defaultdict(list)
    for seed in range(tables):
        random = np.random.default_rng([seed, rows])
        prepared = prepare(frame_table(drawn(errors, rows, random)), Settings(**settings))
        problem, new = prepared.problem, drawn(errors, 1000, random)
        found, margins = diagnose(prepared.parsed, problem), Margins.of(problem)
        sources = Sources({0: new.a.to_numpy(), 1: new.b.to_numpy()})
        predicted = problem.exact.predict(sources)
        low, high = margins.intervals_at(problem.exact, sources).new_row
        inside, misses = ((low <= new.y) & (new.y <= high)).to_numpy(), np.abs(new.y - predicted)
        held["interval"].append(inside.mean())
        held["fifths"].append([part.mean() for part in np.array_split(inside[predicted.argsort()], 5)])
        held["half"].append(np.mean(misses < found.cross_validation.half_within))
        held["19 in 20"].append(np.mean(misses < found.cross_validation.most_within))
        held["coefficient"].append(np.searchsorted(Inference.of(problem).intervals[0], SLOPE) == 1)
        held["textbook"].append(margins.scatter is None)
        held["groups"].append(problem.groups is not None)
        held["growth"].append(found.growth is not None)
        held["typing errors"].append(found.outliers is not None)
    rates = {claim: np.mean(values, axis=0) for claim, values in held.items()}
    return rates | {"fifths": rates["fifths"].min()}


def simulate_tied_design(design, row_count, random):
    """Return a frame of one of the `TIED_DESIGNS`, with the target `y` and errors that are not normal."""
    level, x = random.integers(1, 5, row_count), random.uniform(0, 10, row_count).round(3)
    category_index = random.integers(0, 25, row_count)
    category = np.char.add("type ", np.array(list("abcdefghijklmnopqrstuvwxy"))[category_index])
    few_categories = np.array(["east", "north", "south", "west"])[level - 1]
    skewed = random.lognormal(0, 0.8, row_count)
    is_active = random.random(row_count) < 0.35
    features, y = {
        "discrete predictor": ({"rooms": level}, 3 * level * skewed),
        "binary predictor": ({"member": level // 4}, 10 + 5 * (level // 4) + random.standard_t(3, row_count)),
        "few categories": ({"region": few_categories}, 4 * level + skewed * (1 + 2 * (level == 2))),
        "many categories": ({"kind": category}, category_index / 25 + skewed),
        "weak signal": ({"x": x}, x / 50 + skewed),
        "pure noise": ({"x": x, "z": random.normal(size=row_count).round(3)}, skewed),
        "discrete noise": ({"rooms": level}, skewed),
        "zero-inflated counts": ({"rooms": level}, is_active * random.poisson(1.0 + level)),
        "rare counts": ({"region": few_categories, "member": (x > 5) + 0}, random.poisson(0.08 * level)),
    }[design]
    return pd.DataFrame(features | {"y": np.round(y, 4)})


def predict_intervals(problem, frame):
    """Return the predictions for the rows of `frame`, and the lower and upper bounds of their 95% intervals."""
    parsed = parse(frame_table(frame))
    fields, columns = matched(problem.dataset.variables, parsed), NewColumns(parsed)
    sources = Sources({each.column: columns.read(each, field).contents.values for each, field in fields.items()})
    return problem.exact.predict(sources), *Margins.of(problem).intervals_at(problem.exact, sources).new_row


def measure_coverage(design, row_count, table_count, loss="squared", improve=False):
    """Return the coverage of new rows by 95% intervals, overall and in the worst fifth by prediction.

    "width" is the intervals' mean width over that of the true central 95% intervals at each tenth of the predictions.
    """
    coverages, width_ratios = [], []
    for seed in range(table_count):
        random, settings = np.random.default_rng([seed, row_count]), Settings(loss=loss)
        # Sorted by the target, so that a tie that is broken by row order is ordered by the residual too.
        frame = simulate_tied_design(design, row_count, random).sort_values("y")
        prepared = prepare(chosen(frame_table(frame), list(frame.columns[:-1]), "y").table, settings)
        problem = (propose(prepared, settings).prepared if improve else prepared).problem
        if why_no_covariance(problem):  # A category with no counts has no finite coefficient, and so no intervals.
            continue
        new = simulate_tied_design(design, 4000, random)
        predicted, low, high = predict_intervals(problem, new)
        order = np.argsort(predicted, kind="stable")[: np.isfinite(predicted).sum()]
        y, low, high = new.y.to_numpy()[order], low[order], high[order]
        coverages.append([part.mean() for part in np.array_split((low <= y) & (y <= high), 5)])
        true_widths = [np.ptp(np.quantile(part, [0.025, 0.975])) for part in np.array_split(y, 10)]
        width_ratios.append(np.mean(high - low) / np.mean(true_widths))
    return {
        "interval": np.mean(coverages),
        "fifths": np.mean(coverages, axis=0).min(),
        "fifths under 90%": np.mean(np.array(coverages) < 0.9),
        "width": np.mean(width_ratios),
    }


def wandering(rows, seed, correlation=0.7):
    """y = 5 + 2x, where both x and the errors follow themselves in time."""
    shocks = np.random.default_rng(seed).normal(size=(2, rows + 50))
    x, errors = lfilter([1], [1, -correlation], shocks)[:, 50:]
    return pd.DataFrame({"day": pd.date_range("2020-01-01", periods=rows), "x": x, "y": 5 + 2 * x + errors})


def about_a_series(rows, tables):
    """The share of wandering series in which each kind of 95% interval holds the slope."""
    held = defaultdict(list)
    for seed in range(tables):
        problem = prepare(frame_table(wandering(rows, seed)), Settings()).problem
        classical = replace(problem, settings=replace(problem.settings, standard_errors="classical"))
        for kind, each in (("automatic", problem), ("classical", classical)):
            held[kind].append(np.searchsorted(Inference.of(each).intervals[0], 2) == 1)
    return {kind: np.mean(values) for kind, values in held.items()}


def with_column(kind, random, rows=300):
    """A table whose first column is a leak or a strong cause of the last."""
    a, noise = random.uniform(1, 10, rows), random.normal(size=rows)
    price = 50 + 9 * a + 15 * noise
    bands, labels = pd.qcut(price, 14, labels=False), random.integers(0, 80, rows)
    doses, outdoors, volume = np.arange(rows) % 12, 3 * a + 3 * noise, a**2 * np.exp(noise / 3)
    small = random.normal(size=rows)
    name, values, target, y = {
        "another unit": ("amount", (0.9 * price).round(2), "price", price),
        "bands": ("shelf", [f"q{band}" for band in bands], "price", price),
        "graded": ("sub_grade", [f"g{band}" for band in bands], "rate", 5 + bands * 0.6),
        "named": ("log_price", np.log(price + 50), "price", price + 50),
        "volume": ("volume", volume, "mass", 2.7 * volume + small / 2),
        "outdoors": ("outdoor temperature", outdoors, "indoor temperature", outdoors / 2 + 9 + small / 10),
        "year": ("year", 1700 + np.arange(rows), "population", 900 + 7 * np.arange(rows) + small),
        "many categories": (
            "product",
            [f"p{at}" for at in labels],
            "cost",
            150 * random.normal(size=80)[labels] + 10 * small,
        ),
        "doses": ("level", [f"d{dose}" for dose in doses], "response", 10 * doses + small),
    }[kind]
    other = np.sort(a) + noise if kind == "year" else a
    return pd.DataFrame({name: values, "other": other, target: y})


def about_a_column(kind, tables):
    """The share of the tables in which Improve bars the first column, uses it, or doubts it aloud."""
    held = defaultdict(list)
    for seed in range(tables):
        frame = with_column(kind, np.random.default_rng(seed))
        parsed = chosen(frame_table(frame), None, frame.columns[-1])
        proposal, field = propose(prepare(parsed.table, Settings()), Settings()), frame.columns[0]
        found = proposal.improvement
        held["barred"].append(field in [each.name for each in found.left_out])
        held["used"].append(field in [each.name for each in proposal.prepared.problem.dataset.variables])
        held["doubted"].append(field in [each.name for each in found.suspects])
    return {claim: np.mean(values) for claim, values in held.items()}


def following(law, random):
    """A dozen to forty rows that follow a law, or a line, with 1% to 4% of noise: even, or in proportion."""
    rows, size, scale = random.integers(12, 41), 10 ** random.uniform(-1, 3), 10 ** random.uniform(-1, 2)
    even = np.linspace(0.03, 1, rows)
    x, y = {
        "line": (even, random.uniform(0, 1) + even),
        "decay": (even, random.uniform(0.2, 1) + np.exp(-even * random.uniform(2.5, 6))),
        "saturation": (even**2, even**2 / (random.uniform(0.05, 0.3) + even**2)),
        "sigmoid": (1000**even, 0.1 + 1 / (1 + (random.uniform(15, 70) / 1000**even) ** random.uniform(1, 2.5))),
        "power": (even, even ** random.choice([-0.7, 0.3, 0.65, 1.5, 2.4])),
    }[law]
    noise = random.uniform(0.01, 0.04) * random.normal(size=rows) * (y if random.random() < 0.5 else y.std())
    return pd.DataFrame({"x": scale * x, "y": size * (y + noise)})


def about_a_law(law, tables):
    """The share of the tables in which Improve gives each curve. Any other formula counts as a line if it is one."""
    found = []
    for seed in range(tables):
        frame = following(law, np.random.default_rng(seed))
        present = prepare(frame_table(frame), Settings())
        proposal = propose(present, Settings())
        taken = proposal.prepared if proposal.is_recommended else present
        shape = "power" if taken.problem.dataset.is_a_power_law else "line" if is_straight(taken.problem) else "other"
        found.append(taken.settings.curve or shape)
    return pd.Series(found).value_counts(normalize=True).to_dict()


if __name__ == "__main__":
    of_errors = {(errors, rows): about_errors(errors, rows, 300) for errors in ERRORS for rows in (30, 200, 2000)}
    of_errors["growing, robust", 200] = about_errors("growing", 200, 300, standard_errors="robust")
    of_columns = {kind: about_a_column(kind, 50) for kind in (*LEAKS, *CAUSES)}
    of_laws = {law: about_a_law(law, 100) for law in ("line", *LAWS)}
    of_series = {rows: about_a_series(rows, 300) for rows in (36, 100, 300)}
    of_ties = {
        (design, loss, rows, "Improve" * improve): measure_coverage(design, rows, 20, loss, improve)
        for design, losses in TIED_DESIGNS.items()
        for loss in losses
        for rows in (100, 400)
        for improve in (False, True)
    }
    for rates in (of_errors, of_ties, of_series, of_columns, of_laws):
        print(pd.DataFrame(rates).fillna(0).T.map("{:.1%}".format).to_string(), end="\n\n")
