import itertools
import subprocess
import sys
from dataclasses import replace

import pytest

from gui.state.transition import Change, Fate, State, same_training, transition
from model.data import edits
from model.data.table import Role
from model.examples import load_example
from model.pipeline import prepare
from model.resources import HOME

ANY = (True, False)
# rows, plan, result, same training, same validation, new run wanted
TABLE = [
    ((False, False, False, ANY, ANY, ANY), State.NO_DATA, Fate.CLEAR),
    ((False, False, True, ANY, ANY, False), State.NO_DATA, Fate.MARK_STALE),
    ((False, False, True, ANY, ANY, True), State.NO_DATA, Fate.CLEAR),
    ((True, False, False, ANY, ANY, ANY), State.REFUSED, Fate.CLEAR),
    ((True, False, True, ANY, ANY, False), State.REFUSED, Fate.MARK_STALE),
    ((True, False, True, ANY, ANY, True), State.REFUSED, Fate.CLEAR),
    ((ANY, True, ANY, True, True, ANY), State.READY, Fate.KEEP),
    ((ANY, True, ANY, True, False, ANY), State.READY, Fate.REPLAY),
    ((ANY, True, True, False, ANY, False), State.STALE, Fate.MARK_STALE),
    ((ANY, True, True, False, ANY, True), State.READY, Fate.RESTART),
    ((ANY, True, False, False, ANY, ANY), State.READY, Fate.RESTART),
]


def changes(facts):
    return [Change(*values) for values in itertools.product(*(fact if fact is ANY else [fact] for fact in facts))]


@pytest.mark.parametrize(("facts", "state", "fate"), TABLE)
def test_what_becomes_of_the_result(facts, state, fate):
    assert {transition(change) for change in changes(facts)} == {(state, fate)}


def test_the_table_covers_every_change_once():
    listed = [change for facts, _state, _fate in TABLE for change in changes(facts)]
    assert len(listed) == len(set(listed)) == 2**6


@pytest.mark.parametrize(
    ("edit", "settings", "same"),
    [
        (lambda table: edits.rename(table, 1, "Size"), {}, True),
        (lambda table: edits.set_cell(table, 0, 0, "99"), {}, True),
        (lambda table: edits.set_cell(table, 0, 1, "55.0"), {}, True),
        (lambda table: edits.insert_rows(table, table.height), {}, True),
        (lambda table: edits.set_cell(table, 0, 1, "56"), {}, False),
        (lambda table: edits.set_cell(table, 0, 5, "56"), {}, False),
        (lambda table: edits.set_roles(table, {2: Role.IGNORED}), {}, False),
        (None, {"epochs": 500}, True),
        (None, {"epochs": None}, True),
        (None, {"optimizer": "gd"}, True),
        (None, {"epochs": 99}, False),
        (None, {"learning_rate": 0.04}, False),
        (None, {"seed": 1}, False),
        (None, {"ridge": 0.1}, False),
        (None, {"decay": 0.1}, False),
        (None, {"batch_size": 4}, False),
    ],
)
def test_which_changes_leave_a_run_of_100_epochs_as_it_is(edit, settings, same):
    example = load_example()
    table = edit(example.table) if edit else example.table
    before = prepare(example.table, example.settings)
    assert same_training(before, prepare(table, replace(example.settings, **settings)), 100) == same


@pytest.mark.parametrize(("batch_size", "same"), [(4, False), (None, True)])
def test_from_the_same_start_a_new_seed_is_another_run_only_if_it_deals_batches(batch_size, same):
    example = load_example()
    settings = replace(example.settings, start="zeros", batch_size=batch_size)
    before, after = (prepare(example.table, replace(settings, seed=seed)) for seed in (1, 2))
    ends = [each.new_run().train().parameters(100).tolist() for each in (before, after)]
    assert same_training(before, after, 100) == (ends[0] == ends[1]) == same


def test_the_state_needs_no_widgets():
    code = "import sys, gui.state.workspace; sys.exit(any(name in sys.modules for name in sys.argv[1:]))"
    assert subprocess.run([sys.executable, "-c", code, "PySide6.QtGui", "PySide6.QtWidgets"], cwd=HOME).returncode == 0
