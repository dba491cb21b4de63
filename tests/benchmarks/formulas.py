"""Terms beside statsmodels' formulas, and the search beside gradient boosting. Both sides start from parsed columns."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import KFold, cross_val_score

from model.data.columns import parse
from model.data.io.reading import read_table
from model.data.terms.choosing import with_terms
from model.pipeline import Prepared, prepare
from model.results.snapshot import Snapshot
from model.selection.search import improve
from model.training.settings import Settings
from tests.benchmarks.measure import parsed_of, ratio, side_by_side
from tests.tables import uniform

TERMS = {
    "a": "a",
    "b": "b",
    "a*b": "a:b",
    "log(c)": "np.log(c)",
    "a^2": "I(a**2)",
    "b>5": "I(b>5)",
    "max(d-4,0)": "np.maximum(d-4,0)",
    "c/d": "I(c/d)",
    "group": "group",
    "group*a": "group:a",
}


def made_up(rows):
    frame, noise = uniform(rows, "abcdefg")
    frame["group"] = np.random.default_rng(1).choice(["north", "south", "east"], rows)
    slope = 1 + (frame.group == "south")
    frame["y"] = slope * frame.a + frame.a * frame.b / 3 + 9 * np.log(frame.c) + (frame.d - 4).clip(0) + noise
    return frame, parsed_of({name: frame[name].tolist() for name in frame})


def against_statsmodels(frame, parsed):
    parsed, settings = with_terms(parsed, "y", list(TERMS)), Settings()

    def ours():
        return prepare(parsed.table, settings, earlier=Prepared(parsed, settings)).new_run().train()

    def theirs():
        return smf.ols("y ~ " + " + ".join(TERMS.values()), frame).fit()

    np.testing.assert_allclose(Snapshot.final(ours()).score, theirs().ssr / len(frame))
    return ratio("Ten terms on 1,000,000 rows, against statsmodels' formulas", *side_by_side(ours, theirs, 3), 2)


def against_boosting(frame, parsed, repeats):
    x, y = pd.get_dummies(frame.iloc[:, :-1]).astype(float), frame.iloc[:, -1]
    folds = KFold(5, shuffle=True, random_state=0)
    return side_by_side(
        lambda: improve(parsed, Settings()),
        lambda: cross_val_score(HistGradientBoostingRegressor(), x, y, cv=folds),
        repeats,
    )


def rows(tables):
    """`tables` is a folder of CSV files, each with its target last."""
    frame, parsed = made_up(1_000_000)
    yield against_statsmodels(frame, parsed)
    yield ratio(
        "The search on 1,000,000 rows, against cross-validated boosting", *against_boosting(frame, parsed, 1), 2
    )
    yield ratio("The search on 500 rows, against cross-validated boosting", *against_boosting(*made_up(500), 5), 2)
    times = []
    for path in sorted(tables.glob("*.csv")) if tables else ():
        frame = pd.read_csv(path)
        times.append(against_boosting(frame, with_terms(parse(read_table(path)), frame.columns[-1], None), 3))
    if times:
        median = sorted(times, key=lambda pair: pair[1] / pair[0])[(len(times) - 1) // 2]
        yield ratio(f"The same on the median of {len(times)} public tables", *median, 2)
