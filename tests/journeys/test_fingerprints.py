"""A fingerprint reads every value, so the window leaves it to a job, and `fit` takes none that it does not use."""

import threading

import pytest

from model.cli import fit_command
from model.data.dataset import Dataset

TABLE = "x,y\n1,2.1\n2,3.9\n3,6.2\n4,7.8\n5,10.1\n"


@pytest.fixture
def readers(monkeypatch):
    """The thread of each reading of a fingerprint, with no cache to hide one."""
    threads = []

    def watched(take):
        def read(dataset):
            threads.append(threading.current_thread())
            return take(dataset)

        return property(read)

    for name in ("fingerprint", "target_fingerprint"):
        monkeypatch.setattr(Dataset, name, watched(getattr(Dataset, name).func))
    return threads


def test_the_window_takes_a_files_fingerprints_only_in_jobs(user, readers, write):
    user.open(write(TABLE))
    user.tab("runs")
    user.train()
    user.set("learning_rate", "0.05")
    user.train()
    assert len(user.bench.runs.records) == 2
    assert readers and threading.main_thread() not in readers


def test_fit_takes_fingerprints_only_to_save(readers, write, tmp_path):
    table = str(write(TABLE))
    assert (fit_command.fit([table]), readers) == (0, [])
    assert fit_command.fit([table, "--save", str(tmp_path / "e.gradlab")]) == 0
    assert readers
