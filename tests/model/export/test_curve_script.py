"""The exported script of a named curve reports the program's R²."""

import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from tests.program import fit_json


@pytest.mark.filterwarnings("ignore:.*(non-interactive|missing from font)")
@pytest.mark.usefixtures("own_plot_settings")
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("curve_flags", [["saturation"], ["power"], ["decay", "--no-intercept"]], ids=str)
def test_r_squared_without_an_intercept_compares_with_the_mean(write, tmp_path, curve_flags, is_weighted):
    x = np.arange(1.0, 16)
    y = 200 * x / (4 + x) + np.random.default_rng(0).normal(0, 5, len(x))
    path, script = write(pd.DataFrame({"x": x, "y": y}).to_csv(index=False)), tmp_path / "train.py"
    result = fit_json(path, "--curve", *curve_flags, "--script", script, *(["--weights", "1/x"] * is_weighted))
    variables = runpy.run_path(str(script))
    expected = r2_score(y, variables["predicted"], sample_weight=1 / x if is_weighted else None)
    assert [variables["r2"], result["r2"]] == pytest.approx([expected] * 2)
