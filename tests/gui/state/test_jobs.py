import threading
import time

import pytest

from gui.state.jobs import Jobs, Worker
from model.errors import InputError


@pytest.fixture
def jobs(qapp):
    made = Jobs(lambda: made.dialog)
    made.dialog = False
    yield made
    made.close()


def until_told_to_stop(progress):
    while True:
        progress(0)
        time.sleep(0.001)


def test_even_a_job_that_has_ended_answers_only_from_the_event_loop(jobs, qtbot):
    answers = []
    Worker(jobs).start(lambda _progress: 7, answers.append)
    jobs.running[0].future.result()
    assert answers == []
    qtbot.waitUntil(lambda: answers == [7])


def test_cancelling_one_job_leaves_the_others(jobs, qtbot):
    answers, go = [], threading.Event()
    Worker(jobs).start(until_told_to_stop, answers.append, failed=lambda: answers.append("cancelled"))
    Worker(jobs).start(lambda progress: go.wait() and progress(1), lambda _none: answers.append("done"))
    jobs.cancel(jobs.running[0])
    go.set()
    qtbot.waitUntil(lambda: answers == ["cancelled", "done"])


def test_a_file_that_was_written_in_spite_of_cancel_is_reported_as_written(jobs, qtbot):
    answers = []
    Worker(jobs, writes=True).start(lambda _progress: "written", answers.append, failed=lambda: answers.append("not"))
    jobs.running[0].future.result()
    jobs.cancel(jobs.running[0])
    qtbot.waitUntil(lambda: answers == ["written"])


def test_a_workers_new_job_takes_the_place_of_its_last(jobs, qtbot):
    answers, worker = [], Worker(jobs)
    worker.start(until_told_to_stop, answers.append, failed=lambda: answers.append("failed"))
    worker.start(lambda _progress: "second", answers.append)
    qtbot.waitUntil(lambda: jobs.is_idle)
    assert answers == ["second"]


def test_a_new_table_and_a_refusal_wait_until_the_dialog_is_closed(jobs, qtbot):
    def refuse(_progress):
        raise InputError("refused")

    answers, jobs.dialog = [], True
    jobs.refused.connect(answers.append)
    Worker(jobs, waits_for_dialogs=True).start(lambda _progress: "table", answers.append)
    jobs.running[0].future.result()
    Worker(jobs).start(refuse, answers.append, failed=lambda: answers.append("failed"))
    qtbot.waitUntil(lambda: answers == ["failed"])
    jobs.dialog = False
    qtbot.waitUntil(lambda: answers == ["failed", "table", "refused"])


def test_a_job_stands_aside_while_the_event_loop_is_late_but_not_for_ever(jobs, qtbot, monkeypatch):
    steps = []

    def count(progress):
        while True:
            steps.append(progress(0))
            time.sleep(0.001)

    monkeypatch.setattr("gui.state.jobs._PATIENCE", 600)
    Worker(jobs).start(count, print)
    time.sleep(0.05)
    before = len(steps)
    time.sleep(0.05)
    assert len(steps) <= before + 1
    qtbot.waitUntil(lambda: len(steps) > before + 5)

    monkeypatch.undo()
    Worker(jobs).start(lambda progress: [time.sleep(0.01) or progress(0) for _ in range(40)], len)
    assert len(jobs.running[-1].future.result(30)) == 40
