"""How well Improve's formula predicts held-out rows, beside gradient boosting and a linear model on every column.

Each table is a CSV file with no gaps and its target last. A target with two values is a yes or a no.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.program import fit_json

HEADERS = ["Table", "Rows", "Most terms", "Improve", "Linear"]
_SPLITS = 3


def by_improve(known, new):
    """What `fit` prints, and its predictions. A row that it leaves blank is NaN."""
    with tempfile.TemporaryDirectory() as folder:
        known_file, new_file, output = (Path(folder, name) for name in ("known.csv", "new.csv", "output.csv"))
        known.to_csv(known_file, index=False)
        new.to_csv(new_file, index=False)
        flags = ["--target", known.columns[-1], "--improve", "--language", "en"]
        printed = fit_json(known_file, *flags, "--predict", new_file, "--output", output)
        return printed, pd.read_csv(output).iloc[:, new.shape[1]].to_numpy(float)


def one_split(frame, seed):
    """The number of terms, and the errors of Improve and of the linear model over boosting's."""
    is_new = np.zeros(len(frame), bool)
    is_new[np.random.default_rng(seed).permutation(len(frame))[: len(frame) // 4]] = True
    x, y = pd.get_dummies(frame.iloc[:, :-1], dtype=float).to_numpy(), frame.iloc[:, -1]
    printed, ours = by_improve(frame[~is_new], frame[is_new].iloc[:, :-1])
    if y.nunique() == 2:
        y, error = (y.astype(str) == str(printed["positive"] or 1)).astype(int), log_loss
        boosting = HistGradientBoostingClassifier(early_stopping=True, random_state=0)
        peers = [make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)), boosting]
        predicted = [peer.fit(x[~is_new], y[~is_new]).predict_proba(x[is_new])[:, 1] for peer in peers]
    else:
        error, peers = root_mean_squared_error, [LinearRegression(), HistGradientBoostingRegressor(random_state=0)]
        predicted = [peer.fit(x[~is_new], y[~is_new]).predict(x[is_new]) for peer in peers]
    errors = np.array([error(y[is_new], each) for each in (np.nan_to_num(ours, nan=y[~is_new].mean()), *predicted)])
    return len(printed["terms"]), *(errors[:2] / errors[2])


def geometric_mean(values):
    return np.exp(np.log(values).mean(axis=0))


def rows(folder):
    found = []
    for path in sorted(folder.glob("*.csv")):
        frame = pd.read_csv(path, keep_default_na=False)
        splits = np.array([one_split(frame, seed) for seed in range(_SPLITS)])
        found.append(geometric_mean(splits[:, 1:]))
        yield [path.stem, f"{len(frame):,}", f"{splits[:, 0].max():.0f}", *(f"{each:.2f}" for each in found[-1])]
    for name, figures in (("Geometric mean", geometric_mean(found)), ("Median", np.median(found, axis=0))):
        yield [f"**{name}**", "", "", *(f"**{each:.2f}**" for each in figures)]
