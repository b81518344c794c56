"""Works on scans side by side, in worker processes and bounded memory, and tells when a result is stale."""

import hashlib
import os
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from queue import LifoQueue
from typing import Self

import psutil

from medreview.domain.errors import MedReviewError
from medreview.runtime.worker_process import Arguments, Result, WorkerDied, WorkerProcess

_BYTES_PER_WORKER = 2 * 1024**3
_NICENESS = 10  # A reader's images load first.


class ScanWorkers:
    def __init__(self, still_wanted: Callable[[], object], count: int | None = None) -> None:
        """`still_wanted` is called while it waits, and raises to stop."""
        self._still_wanted = still_wanted
        self._processes = [WorkerProcess(_NICENESS) for _ in range(count or _workers_that_fit())]
        self._idle: LifoQueue[WorkerProcess] = LifoQueue()  # The last used is warm.
        for process in self._processes:
            self._idle.put(process)
        self._threads = ThreadPoolExecutor(len(self._processes), "scans")
        self._running: set[Future[None]] = set()

    def start(self, task: Callable[[], None]) -> None:
        """Runs it in a thread, where it may `call`. Waits while enough are under way."""
        self.wait(until=2 * len(self._processes) - 1)
        self._running.add(self._threads.submit(task))

    def call(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        process = self._idle.get()
        try:
            return process.call(function, *arguments)
        except WorkerDied as error:
            cause = "Reading it crashed. A file may be damaged, or too large for the memory."
            raise MedReviewError(cause) from error
        finally:
            self._idle.put(process)

    def wait(self, until: int = 0) -> None:
        while len(self._running) > until:
            done, self._running = wait(self._running, 0.2, FIRST_COMPLETED)
            for each in done:
                each.result()
            self._still_wanted()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for process in self._processes:
            process.close()
        self._threads.shutdown(cancel_futures=True)


class Stamps:
    """A stamp changes with the work, its files, the user's rules and the program."""

    def __init__(self, rules_folder: Path) -> None:
        self._setting = version("medreview"), list(map(_state, sorted(rules_folder.glob("*.toml"))))

    def of(self, work: object, files: Iterable[Path]) -> str:
        return hashlib.sha256(repr((self._setting, work, list(map(_state, files)))).encode()).hexdigest()


def _state(path: Path) -> tuple[object, ...]:
    with suppress(OSError, ValueError):
        files = sorted(path.rglob("*")) if path.is_dir() else [path]
        return str(path), *((status.st_size, status.st_mtime_ns) for status in map(Path.stat, files))
    return (str(path),)


def _workers_that_fit() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, round(psutil.virtual_memory().total / _BYTES_PER_WORKER)))
