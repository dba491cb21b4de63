import numpy as np
import pandas as pd
import pytest

from tests.panel_data import compute_clustered_errors, make_panel
from tests.program import fit_json
from tests.tables import frame_table, trained


def fit_shuffled(frame, features=("x",), **settings):
    return trained(frame_table(frame.sample(frac=1, random_state=0)), list(features), "y", **settings).problem


def get_group_name(frame, features=("x",), **settings):
    groups = fit_shuffled(frame, features, **settings).groups
    return groups and groups.name


def draw_sizes(count, low=2, high=20):
    return np.random.default_rng(1).integers(low, high, count)


def draw_sparse_ids(count):
    return np.sort(np.random.default_rng(2).choice(50 * count, count, replace=False))


def add_attribute(frame, level_count=3):
    """Add a column that is constant within each unit."""
    codes = pd.factorize(frame.unit)[0]
    return frame.assign(attribute=np.random.default_rng(3).integers(level_count, size=codes.max() + 1)[codes])


def add_period(frame):
    return frame.assign(v=frame.groupby("unit").cumcount())


def make_short_panel():
    """Return a panel whose sizes say nothing: its IDs are sparse, and many occur once."""
    return make_panel(np.random.default_rng(4).geometric(0.4, 300), draw_sparse_ids(300))


@pytest.mark.parametrize(
    "frame",
    [
        make_panel([8] * 60, draw_sparse_ids(60)),
        make_panel(draw_sizes(40), draw_sparse_ids(40)),
        make_panel(np.random.default_rng(4).geometric(0.4, 300), np.arange(300)),
        add_attribute(make_short_panel()),
        add_period(make_short_panel()),
        make_panel([30] * 15),
        add_attribute(make_panel(draw_sizes(15, 5, 40))),
        make_panel(draw_sizes(15, 5, 40)).assign(z=lambda frame: frame.x + 2 * (pd.factorize(frame.unit)[0] % 3)),
    ],
    ids=[
        "balanced",
        "repeated values",
        "consecutive numbers",
        "constant column",
        "crossed column",
        "few balanced text labels",
        "few text labels with a constant column",
        "few text labels with a group-level covariate",
    ],
)
def test_groups_are_detected_from_structure_in_shuffled_rows(frame, write):
    frame = frame.sample(frac=1, random_state=0)
    result = fit_json(write(frame.to_csv(index=False)), "--target", "y", "--features", "x")
    assert result["group"] == "unit"
    assert result["exact"]["standard_errors"] == pytest.approx(compute_clustered_errors(frame).tolist())


def test_small_groups_are_detected_in_a_sample_of_a_large_table():
    problem = fit_shuffled(make_panel([4] * 15_000, draw_sparse_ids(15_000)))
    assert problem.groups.sizes.tolist() == [4] * 15_000


@pytest.mark.parametrize("ridge", [0, 10])
@pytest.mark.parametrize("name", ["CHmRun", "v"])
@pytest.mark.parametrize("distribution", ["skewed", "uniform", "balanced"])
def test_integer_quantity_with_a_curved_effect_is_no_group_column(distribution, name, ridge):
    random = np.random.default_rng(0)
    values = {
        "skewed": random.exponential(40, 600).round(),
        "uniform": random.integers(1, 61, 600),
        "balanced": np.arange(600) % 60 + 1,
    }[distribution].astype(int)
    frame = pd.DataFrame({name: values, "square": values**2, "is_high": (values > 30) * 1})
    frame["y"] = np.log1p(values) + random.normal(0, 0.4, 600)
    assert get_group_name(frame, [name], ridge=ridge) is None


def test_few_categories_without_structure_are_no_groups():
    assert get_group_name(make_panel(draw_sizes(12, 5, 60))) is None


def test_month_names_and_years_are_no_groups():
    months = pd.date_range("2000", periods=12, freq="MS").month_name()
    assert get_group_name(make_panel([20] * 12, months)) is None
    assert get_group_name(make_panel([12] * 30, np.arange(1980, 2010))) is None


def test_units_are_preferred_to_their_attribute_unless_it_adds_correlation():
    frame = add_attribute(make_panel([6] * 300), level_count=25)
    for seed in range(5):
        attribute = np.random.default_rng(seed).integers(150, size=300).repeat(6)
        assert get_group_name(frame.assign(attribute=[f"a{value}" for value in attribute])) == "unit"
    frame["y"] += np.random.default_rng(5).normal(size=25)[frame.attribute]
    assert get_group_name(frame) == "attribute"


def test_units_are_preferred_to_periods_with_common_shocks():
    frame = add_period(make_panel([12] * 200))
    frame["y"] += np.random.default_rng(5).normal(0, 0.8, 12)[frame.v]
    assert get_group_name(frame) == "unit"


@pytest.mark.parametrize(("labels", "term"), [(None, "unit"), (draw_sparse_ids(30), "category(unit)")])
def test_groups_are_still_detected_as_fixed_effects(labels, term):
    problem = fit_shuffled(add_period(make_panel(draw_sizes(30), labels)), ["x", term])
    assert (problem.groups.name, problem.standard_errors, problem.unseen_groups) == ("unit", "clustered", None)


def test_units_are_preferred_to_periods_under_two_way_fixed_effects():
    frame = add_period(make_panel([12] * 40))
    frame["y"] += np.random.default_rng(5).normal(0, 0.8, 12)[frame.v]
    assert get_group_name(frame, ["category(v)", "x", "unit"]) == "unit"


@pytest.mark.parametrize("sizes", [[40] * 5, draw_sizes(40, 5, 60), draw_sizes(60, 1, 6)])
def test_ordinary_category_feature_is_no_cluster(sizes):
    assert get_group_name(make_panel(sizes), ["x", "unit"]) is None


def test_category_is_no_cluster_without_other_terms():
    assert get_group_name(make_panel([8] * 30), ["unit"]) is None


def test_category_feature_is_a_cluster_if_scores_remain_correlated():
    frame = make_panel(draw_sizes(40, 5, 60))
    frame["y"] += frame.x * np.random.default_rng(5).normal(size=40)[pd.factorize(frame.unit)[0]]
    assert get_group_name(frame, ["x", "unit"]) == "unit"


@pytest.mark.parametrize(
    ("sizes", "flags", "expected"),
    [
        ([6] * 29, [], "Too few clusters (29"),
        ([6] * 30, [], None),
        ([200] + [4] * 39, [], "count as about 3,"),
        ([6] * 29, ["--standard-errors", "robust"], None),
    ],
)
def test_too_few_clusters_are_reported_with_clustered_errors(sizes, flags, expected, write, tmp_path):
    path, tables = write(make_panel(sizes).to_csv(index=False)), tmp_path / "tables.html"
    result = fit_json(path, "--group", "unit", "--tables", tables, *flags)
    for text in (" ".join(result["notes"]), tables.read_text(encoding="utf-8")):
        assert expected in text if expected else "may be too small" not in text


@pytest.mark.not_about_plots
def test_window_warns_of_few_clusters_under_the_formula_and_the_statistics(user, write):
    user.open(write(make_panel([8] * 12).to_csv(index=False)))
    user.train()
    assert "Too few clusters (12" in user.window.result.notes.text()
    assert "Too few clusters (12" in user.tab("statistics").note.text()
