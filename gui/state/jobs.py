"""Work off the GUI thread. A job always answers later, from the event loop, however small it is."""

import threading
import time
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from model.errors import InputError
from model.memory import is_out_of_memory, out_of_memory
from model.progress import Cancelled, Progress

type Action = Callable[[], object]
_LATE, _PATIENCE = 0.02, 0.25
"""Seconds since the event loop last turned, between which jobs stand aside for it."""


def nothing() -> None:
    """The action for when none is needed."""


@dataclass(eq=False)
class Job:
    work: Callable[[Progress], object]
    done: Callable[[Any], object]
    failed: Action
    """Called instead of `done` after a refusal, a fault, or the user's Cancel."""
    refused: Callable[[InputError], object]
    label: str
    """What the user is told is going on. Empty for a job that they need not know about."""
    waits_for_dialogs: bool
    writes: bool
    fraction: float = 0.0
    should_stop: bool = False
    future: Future[Any] = field(default_factory=Future)

    def answer(self) -> None:
        error = self.future.exception()
        if error is None:
            self.done(self.future.result())
            return
        self.failed()
        if isinstance(error, InputError):
            self.refused(error)
        elif not isinstance(error, Cancelled):
            raise error


class Jobs(QObject):
    """All the jobs of one window, and the actions that are waiting for one to end."""

    started = Signal()
    """A job that has a label."""
    refused = Signal(str)
    _ended = Signal()

    def __init__(self, has_dialog: Callable[[], bool]) -> None:
        """`has_dialog` says whether a dialog or a menu is open."""
        super().__init__()
        self.has_dialog = has_dialog
        self.running: list[Job] = []
        """Those whose answer is still to come, oldest first."""
        self._threads: list[threading.Thread] = []
        self._waiting: list[tuple[Callable[[], bool], Action]] = []
        self._closed = False
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._turned = 0.0
        self._watch = QTimer(self, interval=10)  # No signal says that a dialog has closed, or that the loop is late.
        self._watch.timeout.connect(self._deliver)

    @property
    def is_idle(self) -> bool:
        return not self.running and not self._waiting

    @property
    def is_writing(self) -> bool:
        return any(job.writes for job in self.running)

    def start(self, job: Job, after: threading.Thread | None) -> threading.Thread | None:
        """Run a job in a new thread, once the thread `after` has ended. After `close`, nothing starts."""
        if self._closed:
            return None
        thread = threading.Thread(target=self._run, args=(job, after), daemon=True)
        self.running.append(job)
        self._keep_watch()
        try:
            thread.start()
        except RuntimeError, MemoryError:  # There is no room for its stack.
            job.future.set_exception(InputError(out_of_memory()))
            return after
        self._threads = [*(other for other in self._threads if other.is_alive()), thread]
        if job.label:
            self.started.emit()
        return thread

    def abandon(self, job: Job) -> None:
        """Ask a job to stop, and drop its answer."""
        job.should_stop = True
        if job in self.running:
            self.running.remove(job)

    def cancel(self, job: Job) -> None:
        """Stop a job for the user. One that writes a file is only asked to stop, and then says what it really did."""
        if job.writes:
            job.should_stop = True
        elif job in self.running:
            self.abandon(job)
            job.failed()

    def when(self, condition: Callable[[], bool], action: Action) -> None:
        """Act now or as soon as the condition holds, after any earlier action whose condition holds too."""
        if not self._closed:
            self._waiting.append((condition, action))
            self._keep_watch()
            self._run_waiting()

    def refuse(self, refusal: InputError) -> None:
        self.when(lambda: not self.has_dialog(), lambda: self.refused.emit(str(refusal)))

    def close(self) -> None:
        self._closed = True
        self._waiting.clear()
        for job in list(self.running):
            self.abandon(job)
        for thread in self._threads:
            thread.join()

    def _run(self, job: Job, after: threading.Thread | None) -> None:
        def report(fraction: float) -> None:
            """Note the progress, and wait while the event loop is late: a job competes for the interpreter lock."""
            job.fraction = fraction
            if job.should_stop:
                raise Cancelled
            while _LATE < time.perf_counter() - self._turned < _PATIENCE and not job.should_stop:
                time.sleep(0.004)

        if after:
            after.join()
        try:
            report(0)
            job.future.set_result(job.work(report))
        except BaseException as error:  # Raised again on the GUI thread. Panics in libraries are not Exceptions.
            # A new error lets go of the frames of the old one, and so of all that the job had filled the memory with.
            is_short = not isinstance(error, InputError) and is_out_of_memory(error)
            job.future.set_exception(InputError(out_of_memory()) if is_short else error)
        self._ended.emit()

    def _deliver(self) -> None:
        self._turned = time.perf_counter()
        for job in list(self.running):
            is_held = job.waits_for_dialogs and self.has_dialog()
            if job in self.running and job.future.done() and not is_held:
                self.running.remove(job)
                job.answer()
                if time.perf_counter() - self._turned > _LATE:
                    break  # The others are answered at the next turn.
        self._run_waiting()
        if self.is_idle:
            self._watch.stop()

    def _run_waiting(self) -> None:
        while due := next((entry for entry in self._waiting if entry[0]()), None):
            self._waiting.remove(due)
            due[1]()

    def _keep_watch(self) -> None:
        if not self._watch.isActive():
            self._turned = time.perf_counter()
            self._watch.start()


class Worker:
    """Runs one job at a time: a new one takes the place of the one before."""

    def __init__(self, jobs: Jobs, waits_for_dialogs: bool = False, writes: bool = False) -> None:
        """An answer that changes the table `waits_for_dialogs`, so that they close on what they opened on."""
        self._jobs = jobs
        self._waits_for_dialogs = waits_for_dialogs
        self._writes = writes
        self._job: weakref.ref[Job] | None = None  # A job that has answered must not keep its table alive.
        self._thread: threading.Thread | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None and self._job() in self._jobs.running

    def start[T](
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        label: str = "",
        failed: Action = nothing,
        refused: Callable[[InputError], object] | None = None,
    ) -> None:
        """Do the `work` in a job and give `done` its result. A refusal goes to `refused`, or else a message box."""
        self.abandon()
        job = Job(work, done, failed, refused or self._jobs.refuse, label, self._waits_for_dialogs, self._writes)
        self._job = weakref.ref(job)
        self._thread = self._jobs.start(job, self._thread)

    def abandon(self) -> None:
        if self._job and (job := self._job()):
            self._jobs.abandon(job)

    def stop(self) -> None:
        """Abandon the job, and wait until its thread has let go of what it works on."""
        self.abandon()
        if self._thread:
            self._thread.join()


class Enquiry[Answer]:
    """Keeps the answer of a job, and runs the job again only when the question changes."""

    def __init__(self, jobs: Jobs, arrived: Action) -> None:
        self._worker, self._arrived = Worker(jobs), arrived
        self._question: object = None
        self._answer: Answer | None = None

    def ask(self, question: object, work: Callable[[Progress], Answer]) -> Answer | None:
        """The answer, or None until it has arrived."""
        if question != self._question:
            self._question, self._answer = question, None
            self._worker.start(work, self._take)
        return self._answer

    def forget(self) -> None:
        self._worker.abandon()
        self._question = self._answer = None

    def _take(self, answer: Answer) -> None:
        self._answer = answer
        self._arrived()
