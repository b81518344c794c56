"""Runs the checks that read a scan, in worker processes. A stopped audit does not read a scan again."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from queue import LifoQueue
from typing import Self

from pydantic import TypeAdapter

from medreview.audit.checks import UNCHECKED, unchecked
from medreview.domain.errors import MedReviewError
from medreview.domain.flag import Flag
from medreview.domain.sample import Sample
from medreview.evidence.rules import rules_folder
from medreview.imaging.worker_process import WorkerDied, WorkerProcess
from medreview.store.project import Project

Work = Mapping[str, Mapping[str, Sample]]  # By check, then by uid.

_JOB = "audit"
_FLAGS = TypeAdapter(list[Flag])
_WORTH_KEEPING_SECONDS = 0.1
_MOST_WORKERS = 8  # Each may hold a CT and its masks.


class ScanChecks:
    def __init__(self, project: Project, still_wanted: Callable[[], object]) -> None:
        """`still_wanted` is called while it waits, and raises to stop."""
        self._kept, self._still_wanted = project.kept, still_wanted
        count = min(os.cpu_count() or 1, _MOST_WORKERS)
        self._processes = [WorkerProcess(niceness=10) for _ in range(count)]
        self._idle: LifoQueue[WorkerProcess] = LifoQueue()  # The last used is warm.
        for process in self._processes:
            self._idle.put(process)
        self._threads = ThreadPoolExecutor(count, "audit")
        self._running: set[Future[list[Flag]]] = set()
        self._flags: list[Flag] = []
        self._kept_keys: list[str] = []
        self._rules = (
            version("medreview"),
            [_stamp(str(file)) for file in sorted(rules_folder().glob("*.toml"))],
        )

    def start(self, work: Work) -> None:
        """Waits while enough scans are under way, so that memory stays bounded."""
        self._wait(until=2 * len(self._processes))
        self._running.add(self._threads.submit(self._check, work))

    def collect(self) -> list[Flag]:
        self._wait(until=0)
        flags, self._flags = self._flags, []
        return flags

    def forget(self) -> None:
        """Once the flags are stored, nothing is left to resume."""
        for key in self._kept_keys:
            self._kept.forget(_JOB, key)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for process in self._processes:
            process.close()
        self._threads.shutdown(cancel_futures=True)

    def _wait(self, until: int) -> None:
        while len(self._running) > until:
            done, self._running = wait(self._running, 0.2, FIRST_COMPLETED)
            self._flags += (flag for each in done for flag in each.result())
            self._still_wanted()

    def _check(self, work: Work) -> list[Flag]:
        key = self._key(work)
        if (kept := self._kept.get(_JOB, key)) is not None:
            self._kept_keys.append(key)
            return _FLAGS.validate_python(kept)
        process, start = self._idle.get(), time.monotonic()
        try:
            flags: list[Flag] = process.call("medreview.audit.checks:check_scan", work)
        except MedReviewError as error:
            problem = "reading its files crashed." if isinstance(error, WorkerDied) else str(error)
            return [unchecked(uid, problem) for uid in {uid for each in work.values() for uid in each}]
        finally:
            self._idle.put(process)
        if time.monotonic() - start > _WORTH_KEEPING_SECONDS and all(
            each.check != UNCHECKED for each in flags
        ):
            self._kept.keep(_JOB, key, _FLAGS.dump_python(flags, mode="json"))
            self._kept_keys.append(key)
        return flags

    def _key(self, work: Work) -> str:
        """It changes with the samples, their files, the rules and the program."""
        uids = {name: list(samples) for name, samples in work.items()}
        sample = next(each for samples in work.values() for each in samples.values())
        files = [_stamp(path) for path in _paths(sample)]
        return hashlib.sha256(repr((self._rules, uids, files)).encode()).hexdigest()


def _paths(sample: Sample) -> Iterator[str]:
    for image in sample.images:
        yield image.path
        yield from (mask if isinstance(mask, str) else mask.path for mask in image.masks.values())


def _stamp(path: str) -> tuple[object, ...]:
    with suppress(OSError, ValueError):
        status = Path(path).stat()
        return path, status.st_size, status.st_mtime_ns
    return (path,)
