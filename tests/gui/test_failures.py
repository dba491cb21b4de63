"""Whatever goes wrong, `fit` says why, leaves nothing half-written, and keeps status 1 for divergence."""

import os
import subprocess
import sys

import numpy as np
import pytest

from gui.state.jobs import Worker
from model.cli.fit_command import fit
from model.resources import HOME
from tests.program import process
from tests.user import Button

only_on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's limits and /dev/full")


def limited(limit, *arguments, redirect="", **options):
    """`fit` under a limit of the shell's, such as -f 1."""
    script = f'ulimit -c 0 {limit}; exec "$@" {redirect}'
    command = ["bash", "-c", script, "bash", sys.executable, HOME / "main.py", "fit", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=100, **options)


def with_library(folder, name, code):
    """An environment in which importing this library runs that code."""
    (folder / f"{name}.py").write_text(code)
    return os.environ | {"PYTHONPATH": str(folder)}


@only_on_linux
@pytest.mark.parametrize(
    ("flag", "name", "kilobytes"),
    [
        ("workbook", "w.xlsx", 0),
        ("workbook", "w.xlsx", 2),
        ("workbook", "w.xlsx", 7),
        ("report", "r.pdf", 2),
        ("plot", "p.svg", 2),
        ("history", "h.csv", 2),
        ("script", "s.py", 1),
        ("save", "e.gradlab", 0),
    ],
)
def test_a_full_disk_is_named_and_leaves_the_old_file_and_no_other(flag, name, kilobytes, tmp_path):
    (tmp_path / name).write_text("old")
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = limited(f"-f {kilobytes}", f"--{flag}", name, cwd=tmp_path, env=environment)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert f"{name} was not saved: The disk is full." in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "old"}


@only_on_linux
@pytest.mark.parametrize("flag", ["--json", "--help"])
def test_a_result_that_cannot_be_printed_is_no_result(flag):
    done = limited("", flag, redirect=">/dev/full", env=os.environ | {"PYTHONUNBUFFERED": ""})
    assert done.returncode == 2
    assert done.stderr.startswith("The result could not be printed. The disk is full.")


@only_on_linux
@pytest.mark.parametrize("arguments", [["missing.csv"], ["--lr", "x"], []])
def test_a_message_that_cannot_be_printed_keeps_its_status(arguments):
    assert limited("", *arguments, redirect=">/dev/full 2>&1").returncode == 2


@only_on_linux
@pytest.mark.parametrize("megabytes", [60, 150, 300, 700])
def test_running_out_of_memory_is_named(megabytes, tmp_path):
    np.savetxt(tmp_path / "t.csv", np.random.default_rng(0).integers(0, 99, (200_000, 30)), "%d", ",")
    done = limited(f"-v {megabytes}000", tmp_path / "t.csv", "--degree", "12", "--epochs", "1")
    assert (done.returncode, "not enough memory" in done.stderr, "Traceback" in done.stderr) == (2, True, False)


@only_on_linux
def test_a_library_that_panics_and_then_waits_is_not_waited_for(tmp_path):
    code = "import os, time; os.write(2, b'thread 1 panicked at worker.rs\\n'); time.sleep(200)"
    done = limited("-v 900000000", env=with_library(tmp_path, "polars", code))
    assert (done.returncode, "not enough memory" in done.stderr) == (2, True)


@only_on_linux
def test_a_generous_limit_on_memory_changes_no_status():
    statuses = [limited("-v 900000000", *flags).returncode for flags in ([], ["--lr", "9"], ["missing.csv"])]
    assert statuses == [0, 1, 2]


@only_on_linux
def test_a_library_that_ends_the_process_for_lack_of_memory_leaves_no_draft(tmp_path):
    environment = with_library(tmp_path, "xlsxwriter", "import os; os._exit(1)")
    (out := tmp_path / "out").mkdir()
    done = limited("-v 900000000", "--workbook", out / "w.xlsx", env=environment | {"TMPDIR": str(out)})
    assert (done.returncode, "not enough memory" in done.stderr, list(out.iterdir())) == (2, True, [])


@pytest.mark.parametrize("flag", ["--features", "--missing", "--student"])
def test_bytes_that_are_no_text_are_refused(flag, capsys):
    assert fit([flag, "a\udcffb"]) == 2
    assert "“a?b” has characters that cannot be read" in capsys.readouterr().err


def test_a_fault_is_logged_and_is_not_taken_for_divergence(tmp_path, own_folder):
    environment = with_library(tmp_path, "xlsxwriter", "raise BaseException('a panic')")
    done = process("fit", "--workbook", tmp_path / "w.xlsx", **environment)
    assert (done.returncode, "a panic" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    assert "Traceback" in (own_folder / "gradient-lab.log").read_text("utf-8")


def test_the_window_says_that_memory_ran_out_and_goes_on(user):
    user.answers.append(Button.Ok)
    Worker(user.window.jobs).start(lambda _progress: np.empty(2**58, np.uint8), print)
    user.wait(lambda: user.told and user.is_idle())
    assert "There is not enough memory." in user.told[-1]
    user.train()
    assert user.formula.startswith("Price = ")
