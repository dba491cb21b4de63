"""When a row counter is the default feature of a table that has no other numeric feature."""

import numpy as np
import pandas as pd
import pytest

from model.data.columns import parse
from tests.tables import frame_table

ROW_COUNT = 48
SEASONS = ["Spring", "Summer", "Autumn", "Winter"]
RANDOM = np.random.default_rng(0)


def make_frame(header, values, counter_header="No."):
    sales = np.random.default_rng(1).normal(100, 9, ROW_COUNT).round(1)
    return pd.DataFrame({counter_header: range(1, ROW_COUNT + 1), header: np.resize(values, ROW_COUNT), "sales": sales})


def get_feature_names(frame):
    return [field.name for field in parse(frame_table(frame)).features]


@pytest.mark.parametrize("counter_header", ["No.", "序号", "row_number", "rownames"])
@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("channel", RANDOM.choice(["shop", "web"], ROW_COUNT)),
        ("treatment", ["A", "B", "C"]),
        ("season", RANDOM.choice(SEASONS, ROW_COUNT)),
        ("season", RANDOM.choice(["wet", "dry"], ROW_COUNT)),
        ("season", np.repeat(SEASONS, ROW_COUNT // 4)),
    ],
)
def test_categories_are_preferred_to_row_counter(header, values, counter_header):
    assert get_feature_names(make_frame(header, values, counter_header)) == [header]


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("phase", SEASONS),
        ("season", np.repeat(SEASONS, 3)),
        ("season", np.repeat(["wet", "dry"], 6)),
        ("季节", list("春夏秋冬")),
        ("quarter", ["I", "II", "III", "IV"]),
        ("shop", ["north"]),
    ],
)
def test_series_keeps_counter_as_feature(header, values):
    assert get_feature_names(make_frame(header, values)) == ["No."]


def test_shuffled_series_with_missing_rows_keeps_counter():
    frame = make_frame("season", SEASONS).drop([5, 22]).sample(frac=1, random_state=0)
    assert get_feature_names(frame) == ["No."]


def test_categorical_target_is_predicted_from_other_categories():
    frame = make_frame("会员", ["是", "否", "否"], "序号").drop(columns="sales")
    assert get_feature_names(frame.assign(复购=np.resize(["是", "否"], ROW_COUNT))) == ["会员"]
