"""Copies of rows are found, and rows that are identical by chance are not taken for copies."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from model.data.columns import parse
from model.data.duplicates import find_duplicates
from model.data.table import Grouping
from tests.tables import chosen, frame_table


def make_measurements(row_count=200, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(50, 10, (row_count, 4)).round(1), columns=list("abcy"))


def make_patients(row_count=400):
    random = np.random.default_rng(0)
    ranges = {"age": (18, 70), "sex": (0, 2), "pressure": (90, 190)}
    frame = pd.DataFrame({name: random.integers(*bounds, row_count) for name, bounds in ranges.items()})
    return frame.assign(ill=(random.random(row_count) < 0.15).astype(int))


def make_survey(row_count, item_count, uniform_answer_fraction=0.0):
    """Return correlated five-point items. Some respondents give the same answer to every item."""
    random = np.random.default_rng(0)
    scores = 3.5 + 0.85 * random.normal(size=(row_count, 1)) + 0.5 * random.normal(size=(row_count, item_count))
    is_uniform = random.random((row_count, 1)) < uniform_answer_fraction
    answers = np.where(is_uniform, random.integers(1, 6, (row_count, 1)), scores.round().clip(1, 5))
    return pd.DataFrame(
        answers.astype(int), columns=[f"item {letter}" for letter in "abcdefghijklmnopqrst"[:item_count]]
    )


def make_independent_frame(kind):
    random, measurements = np.random.default_rng(1), make_measurements(300)
    dose = np.repeat(np.arange(1, 31), 4)
    passengers = pd.DataFrame({"deck": random.integers(1, 5, 2000), "adult": random.integers(0, 2, 2000)})
    return {
        "measurements": measurements,
        "one repeated row": pd.concat([measurements[:149], measurements[:1]]),
        "few distinct values": passengers.assign(survived=(random.random(2000) * passengers.deck < 0.9).astype(int)),
        "short survey": make_survey(500, 5),
        "survey with a total": make_survey(500, 6).pipe(lambda items: items.assign(total=items.sum(axis=1))),
        "uniform answers": make_survey(300, 20, 0.15),
        "rounded replicates": pd.DataFrame({"dose": dose, "y": np.round(10 * dose + random.normal(0, 0.6, len(dose)))}),
        "rows of zeros": measurements * (random.random((300, 1)) < 0.6),
        "repeated features": pd.concat([measurements[:60]] * 5).assign(y=random.integers(0, 3, 300)),
    }[kind]


def find_in_frame(frame):
    return find_duplicates(parse(frame_table(frame)))


def assert_same_partition(duplicates, labels):
    pair_count = len(set(zip(duplicates.codes, labels, strict=True)))
    assert pair_count == duplicates.count == len(set(labels))


@pytest.mark.parametrize(
    "kind",
    [
        "measurements",
        "one repeated row",
        "few distinct values",
        "short survey",
        "survey with a total",
        "uniform answers",
        "rounded replicates",
        "rows of zeros",
        "repeated features",
    ],
)
def test_rows_that_are_identical_by_chance_are_independent(kind):
    assert find_in_frame(make_independent_frame(kind)) is None


@pytest.mark.parametrize("identifier", [None, "ID", "rownames", "code"])
@pytest.mark.parametrize("kind", ["appended", "bootstrap", "partial"])
def test_copies_are_found_in_any_order_and_beside_an_identifier(kind, identifier):
    original = make_measurements()
    frame = {
        "appended": pd.concat([original] * 5),
        "bootstrap": original.sample(frac=1, replace=True, random_state=0),
        "partial": pd.concat([original, original[:25]]),
    }[kind].sample(frac=1, random_state=1)
    numbers = np.arange(1, len(frame) + 1)
    if identifier:
        frame.insert(0, identifier, [f"case {number}x" for number in numbers] if identifier == "code" else numbers)
    assert_same_partition(find_in_frame(frame), frame.index)


def test_oversampled_class_is_found_among_discrete_features():
    patients = make_patients()
    frame = pd.concat([patients, patients[patients.ill == 1].sample(280, replace=True, random_state=0)])
    assert_same_partition(find_in_frame(frame), frame.groupby(list(frame)).ngroup())


def test_copies_of_a_discrete_table_keep_its_own_identical_rows_independent():
    duplicates = find_in_frame(pd.concat([make_survey(300, 4)] * 3))
    assert duplicates.sizes.tolist() == [3] * 300


def test_rows_of_zeros_among_copies_do_not_form_one_set():
    frame = make_independent_frame("rows of zeros").sample(frac=1, replace=True, random_state=0)
    assert find_in_frame(frame).sizes.max() < 10


def test_rows_that_differ_in_an_unused_column_are_independent():
    frame = pd.concat([make_measurements(60)] * 5).assign(c=make_measurements(300, seed=1).c.to_numpy())
    assert find_duplicates(chosen(frame_table(frame), ["a", "b"], "y")) is None


def test_grouping_of_none_makes_copies_independent():
    table = frame_table(pd.concat([make_measurements()] * 2))
    assert find_duplicates(parse(table)) and find_duplicates(parse(replace(table, grouping=Grouping(None)))) is None


@pytest.mark.parametrize(("distinct_count", "copy_count"), [(40_000, 0), (40_000, 4000), (50, 40_000)])
def test_large_table_is_judged_by_a_subset_and_labelled_in_full(distinct_count, copy_count):
    random = np.random.default_rng(0)
    original = pd.DataFrame(random.normal(size=(distinct_count, 3)).round(4), columns=list("aby"))
    frame = pd.concat([original, original.sample(copy_count, replace=True, random_state=0)])
    if copy_count:
        assert_same_partition(find_in_frame(frame), frame.index)
    else:
        assert find_in_frame(frame) is None


@pytest.mark.parametrize("seed", range(5))
def test_replicates_of_a_steep_binary_response_are_independent(seed):
    dose = np.repeat(np.arange(24) / 2, 4)
    is_dead = np.random.default_rng(seed).random(96) < 1 / (1 + np.exp(2 * (6 - dose)))
    assert find_in_frame(pd.DataFrame({"dose": dose, "y": is_dead.astype(int)})) is None


def test_stacked_copies_are_found_beside_an_unused_label():
    frame = make_measurements(60)
    stacked = pd.concat([frame.assign(batch=batch) for batch in ("jan", "feb", "mar")])
    assert_same_partition(find_in_frame(stacked), np.tile(np.arange(60), 3))
