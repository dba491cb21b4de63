"""Correct digits of the worst coefficient on NIST's Statistical Reference Datasets for linear regression."""

import json
import subprocess
import warnings

import numpy as np
import polars as pl
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

from tests.benchmarks.measure import MAIN


def digits(found, certified):
    errors = np.abs(np.subtract(found, certified)) / np.where(np.equal(certified, 0), 1, np.abs(certified))
    return f"{np.clip(-np.log10(max(errors.max(), 1e-15)), 0, 15):.1f}"


def rows(folder):
    warnings.simplefilter("ignore")
    for name, case in json.loads((folder / "certified.json").read_bytes()).items():
        flags = [
            "--target",
            case["target"],
            "--degree",
            str(case["degree"]),
            *["--no-intercept"] * (not case["intercept"]),
        ]
        exact = json.loads(subprocess.check_output([*MAIN, "fit", folder / case["csv"], *flags, "--json"]))["exact"]
        table, first = pl.read_csv(folder / case["csv"], infer_schema=False).cast(pl.Float64), not case["intercept"]
        x = np.column_stack(
            [table[column] ** power for column in case["x_columns"] for power in range(1, case["degree"] + 1)]
        )
        y = table[case["target"]].to_numpy()
        learned = LinearRegression(fit_intercept=case["intercept"]).fit(x, y)
        yield [
            name,
            digits([exact["intercept"], *exact["coefficients"]][first:], case["coefficients"]),
            digits(exact["standard_errors"], case["standard_errors"]),
            digits([learned.intercept_, *learned.coef_][first:], case["coefficients"]),
            digits(sm.OLS(y, x if first else sm.add_constant(x)).fit().params, case["coefficients"]),
        ]
