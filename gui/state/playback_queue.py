"""Holds commands such as Train and Step, in order, until the table is edited and prepared and there is a run."""

from collections import deque
from collections.abc import Callable

from gui.state.edit_queue import EditQueue
from gui.state.jobs import Action
from gui.state.transition import State


class PlaybackQueue:
    def __init__(self, edits: EditQueue, state: Callable[[], State], begin_new_run: Action) -> None:
        self._edits, self._state, self._begin_new_run = edits, state, begin_new_run
        self._waiting: deque[Action] = deque()
        edits.busy_changed.connect(self.go_on)

    @property
    def is_waiting(self) -> bool:
        return bool(self._waiting)

    def add(self, command: Action) -> None:
        self._waiting.append(command)
        self.go_on()

    def follow_with(self, command: Action) -> None:
        """Put the rest of the command that is running ahead of all that wait."""
        self._waiting.appendleft(command)

    def clear(self) -> None:
        self._waiting.clear()

    def go_on(self) -> None:
        """Run the commands that can run now. A stale run is replaced first; if none can be made, they are dropped."""
        while self._waiting and not self._edits.busy and (state := self._state()) is not State.PREPARING:
            if state is State.READY:
                self._waiting.popleft()()
            elif state is State.STALE:
                self._begin_new_run()
            else:
                self.clear()
