"""Runs work off the main thread, and hands each result back to it."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from medreview.domain.errors import in_plain_words
from medreview.domain.progress import Cancelled, Progress, no_progress

Dispatch = Callable[[Callable[[], object]], None]  # Calls its argument on the main thread, soon.
Done = Callable[[Any], object]
Failed = Callable[[Exception], object]


class Job:
    def __init__(self) -> None:
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled


class JobRunner:
    def __init__(self, dispatch: Dispatch) -> None:
        self.dispatch = dispatch
        # A reader's writes have a thread to themselves, so they keep their order and wait for no long job.
        self._writer = ThreadPoolExecutor(1, "write")
        self._workers = ThreadPoolExecutor(4, "job")
        self._running: set[Job] = set()

    def write(self, work: Callable[[], Any], done: Done, failed: Failed) -> None:
        self._writer.submit(self._attempt, work, done, failed)

    def start(
        self, work: Callable[[Progress], Any], done: Done, failed: Failed, progress: Progress = no_progress
    ) -> Job:
        job = Job()

        def report(doing: str, count: int, total: int) -> None:
            job.check()
            self.dispatch(partial(progress, doing, count, total))

        def run() -> Any:
            try:
                job.check()
                return work(report)
            finally:
                self._running.discard(job)

        self._running.add(job)
        self._workers.submit(self._attempt, run, done, failed)
        return job

    def wait_for_writes(self) -> None:
        self._writer.submit(int).result()

    def close(self) -> None:
        for job in list(self._running):
            job.cancel()
        self._workers.shutdown()
        self._writer.shutdown()

    def _attempt(self, work: Callable[[], Any], done: Done, failed: Failed) -> None:
        try:
            result = work()
        except Exception as error:
            self.dispatch(partial(failed, in_plain_words(error)))
        else:
            self.dispatch(partial(done, result))
