"""Work on every core."""

import os
from collections.abc import Callable
lazy from concurrent.futures import ThreadPoolExecutor

from .progress import Progress, unwatched

_MOST_THREADS = 8


def in_parallel[T](
    work: Callable[[slice], T], count: int, size: int, progress: Progress = unwatched, is_worth_threads: bool = True
) -> list[T]:
    """The work done on each block of so many positions, on all cores. numpy lets threads run side by side."""
    blocks = [slice(start, start + size) for start in range(0, count, size)]
    results: list[T] = []

    def do(block: slice) -> T:
        progress(len(results) / len(blocks))  # Here, so that each thread stops or waits when it is told to.
        return work(block)

    threads = ThreadPoolExecutor(min(_MOST_THREADS, os.process_cpu_count() or 1))
    try:
        for result in threads.map(do, blocks) if is_worth_threads and len(blocks) > 1 else map(do, blocks):
            results.append(result)
    finally:
        threads.shutdown(cancel_futures=True)
    return results
