import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.cli.fit_command import fit
from model.data import edits
from model.data.columns import parse
from model.data.dataset import Fingerprints
from model.data.region import Region
from model.data.table import Grouping, Mark, Role, Table, grid_of
from model.experiment import Experiment
from model.export.experiment_file import open_file, save_experiment
from model.pipeline import prepare
from model.proposal import propose
from model.results.comparison import Record, what_differs
from model.results.snapshot import Snapshot
from model.selection.search import Constraints
from model.text.tables import figures
from model.training.settings import Settings
from tests.program import fit_json


def named_rows(count, gaps=()):
    rows = [[f"row {n}", str(n * 7 % 11), "" if n in gaps else str(n * n % 13), str(n)] for n in range(count)]
    return Table.of(["name", "a", "b", "y"], rows)


def sides(prepared):
    dataset = prepared.problem.dataset
    return [{prepared.table.cell(int(row), 0) for row in rows} for rows in (dataset.training, dataset.held_out)]


def held_out(table, **settings):
    return sides(prepare(table, Settings(**{"validation": 0.25, **settings})))[1]


def test_the_seed_decides_which_rows_are_held_out():
    for seed in (1, 2):
        expected = {f"row {n}" for n in np.random.default_rng(seed).permutation(40)[:10]}
        assert held_out(named_rows(40), seed=seed) == expected


def test_a_column_with_gaps_only_takes_its_own_rows_from_each_side():
    gaps = [0, 5, 11, 17, 30]
    table = named_rows(40, gaps)
    without = held_out(edits.set_roles(table, {2: Role.IGNORED}))
    assert held_out(table) == without - {f"row {n}" for n in gaps}


def test_empty_rows_and_a_total_do_not_change_the_sides():
    messy = edits.insert_rows(edits.insert_rows(named_rows(40), 3, 2), 42)
    messy = edits.mark_rows(edits.set_cell(messy, 42, 0, "Total"), np.array([42]), Mark.TOTAL)
    assert held_out(messy) == held_out(named_rows(40))


def edited(table, kind, row, step):
    if kind == "leave out":
        return edits.mark_rows(table, np.array([row]), Mark.LEFT_OUT)
    if kind == "delete":
        return edits.delete_rows(table, np.array([row]))
    if kind == "sort":
        return edits.sort(parse(table), 1 + row % 3, descending=bool(step % 2))
    if kind == "gap":
        return edits.set_cell(table, row, 2, "")
    new = Region.of(edits.insert_rows(table, row), [row], range(4))
    return edits.write(new, grid_of([[f"new {step}", "1", "2", "3"]]))


@given(
    st.lists(
        st.tuples(st.sampled_from(["leave out", "delete", "sort", "gap", "insert"]), st.integers(0, 29)), max_size=8
    )
)
def test_a_row_keeps_its_side_through_any_edits(steps):
    prepared = prepare(named_rows(40), Settings(validation=0.25))
    training, held = sides(prepared)
    for step, (kind, row) in enumerate(steps):
        prepared = prepare(edited(prepared.table, kind, row, step), prepared.settings, prepared.decisions, prepared)
        training |= sides(prepared)[0]
        held |= sides(prepared)[1]
    assert not training & held


def test_rows_that_are_added_keep_the_share():
    prepared = prepare(named_rows(8), Settings(validation=0.25))
    for step in range(32):
        prepared = prepare(edited(prepared.table, "insert", 0, step), prepared.settings, prepared.decisions)
    assert list(map(len, sides(prepared))) == [30, 10]


def test_validation_never_silently_ends_when_its_rows_are_left_out():
    prepared = prepare(named_rows(8), Settings(validation=0.1))
    table = edits.mark_rows(prepared.table, prepared.problem.dataset.held_out, Mark.LEFT_OUT)
    assert list(map(len, sides(prepare(table, prepared.settings, prepared.decisions)))) == [6, 1]


QUARTER = Settings(validation=0.25)


def pupils(schools=24, role=Role.IGNORED, is_named=False):
    """Five of each school, whose marks share an error."""
    random = np.random.default_rng(0)
    school, hours = np.repeat(np.arange(schools), 5), random.uniform(0, 9, 5 * schools)
    marks = 2 * hours + random.normal(0, 5, schools)[school] + random.normal(0, 1, len(school))
    rows = [[f"school {each}", f"{x:.2f}", f"{y:.2f}"] for each, x, y in zip(school, hours, marks, strict=True)]
    table = edits.set_roles(Table.of(["school", "hours", "mark"], rows), {0: role})
    return with_named_groups(table) if is_named else table


def with_named_groups(table):
    return replace(table, grouping=Grouping(table.columns[0].key))


def sales(years):
    return Table.of(["Year", "sales"], [[str(year), str(year % 100 * 3 + year * 7 % 5)] for year in years])


def with_row(prepared, cells):
    new = Region.of(edits.insert_rows(prepared.table, 0), [0], range(len(cells)))
    return prepare(edits.write(new, grid_of([cells])), prepared.settings, prepared.decisions, prepared)


def about_validation(prepared):
    return figures(Snapshot(prepared.new_run(), 0), None)[-1].about


@pytest.mark.parametrize(("schools", "is_named"), [(8, True), (20, False), (24, False)])
def test_whole_groups_are_held_out_whether_named_or_found(schools, is_named):
    prepared = prepare(pupils(schools, is_named=is_named), QUARTER)
    training, held = sides(prepared)
    assert (len(training), len(held)) == (schools * 3 / 4, schools / 4)
    assert prepared.problem.standard_errors == "clustered"
    assert "whole groups by school" in about_validation(prepared)


def test_naming_the_groups_deals_the_rows_again_and_so_does_taking_that_back():
    first = prepare(pupils(8), QUARTER)
    named = prepare(with_named_groups(first.table), QUARTER, first.decisions, first)
    assert list(map(len, sides(named))) == [6, 2]
    assert sides(prepare(first.table, QUARTER, named.decisions, named)) == sides(first)


def test_a_new_row_joins_its_group():
    prepared = prepare(pupils(8, is_named=True), QUARTER)
    before = sides(prepared)
    for school in range(8):
        prepared = with_row(prepared, [f"school {school}", "3", "7"])
    assert sides(prepared) == before


def test_groups_that_have_coefficients_of_their_own_are_on_both_sides():
    whole = prepare(pupils(8, is_named=True), QUARTER)
    prepared = prepare(edits.set_roles(whole.table, {0: Role.FEATURE}), QUARTER, whole.decisions, whole)
    assert prepared.problem.dataset.held_out.tolist() == sorted(np.random.default_rng(42).permutation(40)[:10])


@pytest.mark.parametrize(("schools", "training"), [(3, 2), (4, 2), (30, 6)])
def test_at_least_two_groups_are_left_to_train_on(schools, training):
    assert len(sides(prepare(pupils(schools, is_named=True), Settings(validation=0.8)))[0]) == training


@pytest.mark.parametrize(("schools", "at_random"), [(2, False), (8, True)])
def test_groups_on_both_sides_are_admitted(schools, at_random):
    prepared = prepare(pupils(schools, is_named=True), replace(QUARTER, hold_out_at_random=at_random))
    assert "may look better" in about_validation(prepared)


@pytest.mark.parametrize("years", [range(2001, 2021), range(2020, 2000, -1)])
def test_a_series_holds_out_its_last_periods(years):
    assert held_out(sales(years)) == {"2016", "2017", "2018", "2019", "2020"}


def test_the_last_periods_are_those_that_have_a_target_and_move_on_as_the_series_grows():
    prepared = prepare(sales(range(2001, 2021)), QUARTER)
    assert sides(with_row(prepared, ["2021", ""]))[1] == {"2016", "2017", "2018", "2019", "2020"}
    assert sides(with_row(prepared, ["2021", "64"]))[1] == {"2017", "2018", "2019", "2020", "2021"}


def test_rows_of_one_date_are_held_out_together():
    rows = [[f"2024-03-{1 + n // 3:02}", str(n * 7 % 11), str(n * n % 13)] for n in range(39)]
    training, held = sides(prepare(Table.of(["date", "x", "y"], rows), QUARTER))
    assert (max(training), held) == ("2024-03-10", {"2024-03-11", "2024-03-12", "2024-03-13"})


def test_a_series_can_be_held_out_at_random_instead():
    last = prepare(sales(range(2001, 2021)), QUARTER)
    prepared = prepare(last.table, replace(QUARTER, hold_out_at_random=True), last.decisions, last)
    assert sides(prepared)[1] == {str(2001 + n) for n in np.random.default_rng(42).permutation(20)[:5]}


@pytest.mark.parametrize("table", [pupils(20), pupils(8, is_named=True), sales(range(2001, 2021))])
def test_an_experiment_keeps_its_held_out_rows_and_so_does_one_from_when_all_were_dealt_at_random(table, tmp_path):
    def reopened():
        opened = open_file(path)
        return prepare(opened.table, opened.settings, opened.decisions)

    prepared = prepare(table, QUARTER)
    save_experiment(Experiment.of(prepared, (), None), path := tmp_path / "saved.gradlab")
    assert (sides(reopened()), reopened().settings) == (sides(prepared), QUARTER)
    assert reopened().problem.standard_errors == prepared.problem.standard_errors

    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"version": 2, "decided": {"held_out": [1, 7, 12]}}))
    assert reopened().problem.dataset.held_out.tolist() == [1, 7, 12]


def test_a_curve_that_runs_away_does_not_end_the_search():
    prepared = prepare(named_rows(30), Settings(validation=0.25))
    assert propose(prepared, prepared.settings, Constraints()).prepared.problem.settings.curve is None


def test_a_curve_that_runs_away_is_refused_as_that(write, capsys):
    path = write("a,y\n" + "".join(f"{n * 7 % 11},{n}\n" for n in range(30)))
    assert fit([str(path), "--curve", "sigmoid", "--validation", "0.25"]) == 2
    assert "this curve's shape" in capsys.readouterr().err


def test_the_window_and_the_command_line_can_hold_out_a_series_at_random(user, write):
    path = write("year,sales\n" + "".join(f"{2001 + n},{n * n % 17 + 3 * n}\n" for n in range(20)))
    user.open(path)
    user.window.settings.toggle.click()
    switch = user.window.settings.more.at_random
    assert not switch.isVisible()
    user.set("validation", "25%")
    assert user.bench.prepared.problem.dataset.held_out.tolist() == [15, 16, 17, 18, 19]
    user.click(switch)
    user.train()
    assert user.bench.prepared.problem.dataset.held_out.tolist() == sorted(
        np.random.default_rng(42).permutation(20)[:5]
    )
    printed = fit_json(path, "--validation", "0.25", "--hold-out-at-random")
    assert printed["validation"]["mse"] == pytest.approx(user.bench.scene.snapshot.validation_score)


def test_runs_that_were_validated_in_different_ways_say_so(tmp_path):
    whole = prepare(pupils(8, is_named=True), QUARTER)
    own = prepare(edits.set_roles(whole.table, {0: Role.FEATURE}), QUARTER, whole.decisions, whole)
    runs = [Record.of(each.new_run().train(), Fingerprints.of(each.problem.dataset)) for each in (whole, own)]
    save_experiment(Experiment(own.table, QUARTER, tuple(runs)), tmp_path / "e.gradlab")
    first, second = what_differs(open_file(tmp_path / "e.gradlab").runs)
    assert "validated on whole groups" in first and "validated on random rows" in second
