"""How long jobs report their progress and learn that they are no longer wanted."""

from collections.abc import Callable

type Progress = Callable[[float], None]
"""Called with the fraction done. It stops the job by raising `Cancelled`."""


class Cancelled(Exception):
    """The job was stopped before its end."""


def unwatched(fraction: float) -> None:
    """The progress of a job that nobody watches."""
