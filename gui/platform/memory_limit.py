"""Running under a limit on memory, such as `ulimit -v` sets on a shared computer.

A library that is refused memory may end the process on the spot: polars aborts, and OpenBLAS exits with the status that
`fit` keeps for divergence. No exception tells of it, so the work is done in a child process while this one watches.
It must load with nothing installed.
"""

import os
import shutil
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
lazy import ctypes

from model import files
from model.i18n import _, sentences
from model.memory import out_of_memory

if sys.platform == "linux":
    import resource

_OWN_ONE = 101
"""The child's status in place of 1, which no library uses."""
_STATUSES = {0: 0, _OWN_ONE: 1, 2: 2}
_SIGNALLED = 128
"""A shell adds this to the number of the signal that ended a program."""
_SIGNAL_AT_PARENTS_DEATH = 1
"""PR_SET_PDEATHSIG."""
_DRAFT = b"\0draft "
_PANIC = b"panicked at"
"""Polars says this when one of its threads cannot start, and may then wait for that thread for ever."""


class StoppedByLimit(MemoryError):
    """The child ended without a status of its own."""


def memory_limit() -> int | None:
    """The limit on this process's memory in bytes, or None. Only Linux enforces one."""
    if sys.platform != "linux":
        return None
    limits = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=None)


def lack_of_memory() -> str:
    """What to tell the user, with the limit if there is one."""
    if limit := memory_limit():
        about_limit = _("This program is limited to {size:,.0f} MB, which ulimit can raise.").format(size=limit / 1e6)
        return sentences([out_of_memory(), about_limit])
    return out_of_memory()


def watched(work: Callable[[], int]) -> int:
    """Do the work in a child process. Like `os.fork` it returns in both, each with the status to exit with."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        os.close(reading)
        ctypes.CDLL(None).prctl(_SIGNAL_AT_PARENTS_DEATH, signal.SIGKILL)
        os.dup2(writing, 2)
        files.draft_listeners.append(lambda draft: os.write(2, _DRAFT + os.fsencode(draft).hex().encode() + b"\n"))
        status = work()
        return _OWN_ONE if status == 1 else status
    os.close(writing)
    interruptions = []

    def interrupt(number: int, _frame: object) -> None:
        """Kill the child. It cannot tell Ctrl+C from OpenBLAS, which interrupts it when a thread does not start."""
        interruptions.append(number)
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    drafts = _listen(reading, child)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    for draft in drafts:
        _remove(draft)
    if interruptions:
        return _SIGNALLED + interruptions[0]
    if status in _STATUSES:
        return _STATUSES[status]
    raise StoppedByLimit


def _listen(pipe: int, child: int) -> list[Path]:
    """Pass on the child's standard error until it ends, and return the drafts that it named there."""
    drafts = []
    with os.fdopen(pipe, "rb") as lines:
        for line in lines:
            if _DRAFT in line:
                drafts.append(Path(os.fsdecode(bytes.fromhex(line.partition(_DRAFT)[2].decode()))))
            elif _PANIC in line:
                os.kill(child, signal.SIGKILL)
            else:
                with suppress(OSError):
                    os.write(2, line)
    return drafts


def _remove(draft: Path) -> None:
    with suppress(OSError):
        if draft.is_dir():
            shutil.rmtree(draft)
        else:
            draft.unlink()
