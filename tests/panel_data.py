"""Simulated panel data, and its clustered standard errors by statsmodels."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf


def make_panel(sizes, labels=None, seed=0, effect_size=1.5):
    """Return the columns unit, x and y, sorted by unit. Each unit has a random intercept and `sizes[i]` rows."""
    random = np.random.default_rng(seed)
    codes = np.repeat(np.arange(len(sizes)), sizes)
    labels = np.array([f"u{index:03}" for index in range(len(sizes))] if labels is None else labels)
    x = random.normal(size=len(codes))
    y = x + effect_size * random.normal(size=len(sizes))[codes] + random.normal(size=len(codes))
    return pd.DataFrame({"unit": labels[codes], "x": x, "y": y})


def compute_clustered_errors(frame, formula="y ~ x", column="unit"):
    groups = pd.factorize(frame[column], use_na_sentinel=False)[0]
    return smf.ols(formula, frame).fit(cov_type="cluster", cov_kwds={"groups": groups}).bse
