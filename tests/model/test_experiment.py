import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from model.data import edits
from model.data.dataset import Fingerprints
from model.data.io.reading import read_text
from model.data.table import Mark, Role, ValueFormat
from model.errors import InputError
from model.experiment import Experiment, PlaybackPosition
from model.export.experiment_file import open_file, save_experiment
from model.pipeline import prepare
from model.results.comparison import Record
from model.training.settings import Settings
from tests.effort import cases
from tests.tables import flats, trained

VERSION_1 = Path(__file__).parents[1] / "files" / "version-1.gradlab"
VERSION_2 = VERSION_1.with_name("version-2.gradlab")


def test_everything_comes_back(tmp_path):
    table = read_text("Title\n" + flats("面积;floor;price", ";") + "Total;70;1\nnote\n")
    table = edits.mark_rows(edits.set_roles(table, {1: Role.IGNORED}), np.array([2]), Mark.LEFT_OUT)
    table = replace(table, value_format=ValueFormat(".", "dmy", ("-200",)))
    settings = Settings(0.1, 30, start=(1.0, 2.0), optimizer="adam", validation=0.2)
    run = trained(table, **vars(settings)).run
    record = Record.of(run, Fingerprints.of(run.problem.dataset), "mine", 3)
    save_experiment(Experiment(table, settings, (record,), PlaybackPosition(30, 12)), tmp_path / "e.gradlab")
    opened = open_file(tmp_path / "e.gradlab")
    assert opened.table.grid().equals(table.grid())
    assert [(column.header, column.role) for column in opened.table.columns] == [
        ("面积", None),
        ("floor", Role.IGNORED),
        ("price", None),
    ]
    assert (opened.table.marks.tolist(), opened.table.dialect, opened.table.value_format) == (
        table.marks.tolist(),
        table.dialect,
        table.value_format,
    )
    assert (opened.settings, opened.position) == (settings, PlaybackPosition(30, 12))
    np.testing.assert_equal(vars(opened.runs[0]), vars(record))


def test_a_version_1_file_always_opens():
    opened = open_file(VERSION_1)
    assert (opened.table.height, opened.table.headers[1], opened.position.epoch) == (18, "Area x₁/m²", 200)
    assert [run.settings.optimizer for run in opened.runs] == ["gd", "momentum"]
    assert trained(opened.table, **vars(opened.settings)).score == pytest.approx(18.086332)


def test_a_version_2_file_always_opens_with_its_terms_and_held_out_rows():
    opened, stored = open_file(VERSION_2), json.loads(VERSION_2.read_bytes())
    assert (opened.table.headers[-1], opened.table.dialect.separator, opened.position.epoch) == ("费用 (元)", ";", 94)
    assert [(run.number, run.rows) for run in opened.runs] == [(1, 44)]

    frame = pd.DataFrame(stored["table"]["blocks"][0], [*opened.table.headers[:-1], "cost"]).T
    frame = frame.assign(
        age=frame.age.str.replace(",", ".").map(float), cost=frame.cost.str.replace(",", ".").map(float)
    )
    theirs = smf.ols("np.log(cost) ~ age + smoker", frame.drop([4, *stored["decided"]["held_out"]])).fit().params
    ours = prepare(opened.table, opened.settings, decisions=opened.decisions).problem.optimum.coefficients
    np.testing.assert_allclose(ours, theirs[["age", "smoker[T.yes]", "Intercept"]])


@pytest.mark.parametrize("version", [2, 3])
def test_an_older_file_is_saved_again_with_all_that_it_had(version, tmp_path):
    source = VERSION_1.with_name(f"version-{version}.gradlab")
    save_experiment(open_file(source), tmp_path / "again.gradlab")
    before, after = (json.loads(path.read_bytes()) for path in (source, tmp_path / "again.gradlab"))
    assert (before.pop("version"), after.pop("version")) == (version, 4)
    for estimates in filter(None, (run.get("estimates") for run in before["runs"])):
        estimates["freedom"] = [estimates["freedom"]] * len(estimates["names"])
    assert only_with_the_keys_of(before, after) == before


def only_with_the_keys_of(old, new):
    if isinstance(old, list):
        return list(map(only_with_the_keys_of, old, new, strict=True))
    return {key: only_with_the_keys_of(old[key], new[key]) for key in old} if isinstance(old, dict) else new


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 5}, "newer Gradient Lab"),
        ({"version": 5, "table": 5}, "newer Gradient Lab"),
        ({"version": 2, "decided": {"held_out": [18]}}, "damaged"),
        ({"version": 2, "decided": {"tuning": {"optimizer": "gd", "learning_rate": -1}}}, "must lie between"),
        ({"version": 2, "decided": {"tuning": {"optimizer": "os", "learning_rate": 1}}}, "must be one of"),
        ({"format": "other"}, "not an experiment"),
        ({"settings": {"epochs": "many"}}, "settings.epochs"),
        ({"settings": {"degree": 99}}, "must lie between"),
        ({"table": {"headers": ["a", "b"], "blocks": [[["1"], []]]}}, "damaged"),
        ({"table": {"headers": ["a"], "blocks": [[["1"]]], "rows_out": {"total": [4]}}}, "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_with_the_cause(change, cause, write):
    with pytest.raises(InputError, match=cause):
        open_file(write(json.dumps(json.loads(VERSION_1.read_bytes()) | change), "e.gradlab"))


def test_random_damage_gives_only_experiments_or_refusals(write):
    generator, whole, refused = random.Random(2), VERSION_1.read_bytes(), 0
    for _ in range(cases(300)):
        at = generator.randrange(len(whole))
        try:
            open_file(
                write(
                    whole[:at] + generator.choice([b"", b"0", b'"', b"]", b"\xff", b"null"]) + whole[at + 2 :],
                    "e.gradlab",
                )
            )
        except InputError:
            refused += 1
    assert refused > cases(100)


def test_a_run_that_version_1_numbered_in_one_language_is_numbered_in_the_other(write):
    stored = json.loads(VERSION_1.read_bytes())
    stored["runs"][0]["name"], stored["runs"][1]["name"] = "Run 7", "My 7"
    runs = open_file(write(json.dumps(stored), "e.gradlab")).runs
    assert [(run.name, run.number) for run in runs] == [("", 7), ("My 7", 0)]
