"""Runs a generator on every unit, in worker processes. Each result is kept, so a stopped job resumes."""

import hashlib
import os
import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from pydantic import TypeAdapter

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress
from medreview.evidence.rules import rules_folder
from medreview.generate.generator import Generated, GenerateOptions, Unit
from medreview.imaging.worker_process import WorkerDied, WorkerProcess
from medreview.store.project import Project

_BYTES_PER_WORKER = 2 * 1024**3
_RESULT = TypeAdapter(Generated)
_NICENESS = 5  # A reader's images load first.


class UnitRunner:
    def __init__(self, project: Project, generator: str, options: GenerateOptions) -> None:
        """`generator` is a module's name."""
        self._kept, self._generator = project.kept, generator
        self._options = replace(options, none_of_the_above=False, traps=0.0)  # These come afterwards.
        rules = [file.read_bytes() for file in sorted(rules_folder().glob("*.toml"))]
        self._setting = repr((version("medreview"), self._options, rules))
        self.failed: dict[str, str] = {}
        self.resumed = 0

    def run(self, units: Sequence[Unit], workers: int | None, progress: Progress) -> None:
        """Holds one unit for each worker in memory."""
        waiting: list[tuple[Unit, str]] = []
        for unit in units:
            progress("Looking for finished work", len(waiting) + self.resumed, len(units))
            stamp, kept = self._stamp(unit), self._kept.get(self._generator, unit.name)
            if kept and kept["stamp"] == stamp:
                self.resumed += 1
            else:
                waiting.append((unit, stamp))
        waiting.reverse()
        everyone = [WorkerProcess(_NICENESS) for _ in range(workers or _workers_that_fit())]
        idle = list(everyone)
        running: dict[Future[Generated], tuple[WorkerProcess, Unit, str]] = {}
        with ThreadPoolExecutor(len(everyone), "generate") as threads:
            try:
                while waiting or running:
                    progress("Generating", len(units) - len(waiting) - len(running), len(units))
                    while waiting and idle:
                        worker, (unit, stamp) = idle.pop(), waiting.pop()
                        call = threads.submit(worker.call, f"{self._generator}:generate", unit, self._options)
                        running[call] = worker, unit, stamp
                    for call in wait(running, 0.2, FIRST_COMPLETED).done:
                        worker, unit, stamp = running.pop(call)
                        idle.append(worker)
                        self._keep(unit, stamp, call)
            finally:
                for worker in everyone:
                    worker.close()

    def result_of(self, unit: Unit) -> Generated:
        if unit.name in self.failed:
            return Generated([])
        packed = self._kept.get(self._generator, unit.name)["packed"]
        return _RESULT.validate_json(zlib.decompress(b64decode(packed)))

    def forget(self, units: Sequence[Unit]) -> None:
        for unit in units:
            self._kept.forget(self._generator, unit.name)

    def _keep(self, unit: Unit, stamp: str, call: Future[Generated]) -> None:
        try:
            result = call.result()
        except WorkerDied:
            self.failed[unit.name] = "Reading it crashed. A file may be damaged, or too large for the memory."
        except MedReviewError as error:
            self.failed[unit.name] = str(error)
        else:
            # A scan's samples repeat its masks and much of their text, and would swell the project.
            packed = b64encode(zlib.compress(_RESULT.dump_json(result, exclude_defaults=True))).decode()
            self._kept.keep(self._generator, unit.name, {"stamp": stamp, "packed": packed})

    def _stamp(self, unit: Unit) -> str:
        files = [
            each for file in unit.files for each in (sorted(file.rglob("*")) if file.is_dir() else [file])
        ]
        return hashlib.sha256(repr((self._setting, unit, list(map(_state, files)))).encode()).hexdigest()


def _state(file: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return (status := file.stat()).st_size, status.st_mtime_ns
    return None


def _workers_that_fit() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not hasattr(os, "sysconf"):
        return cores
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(cores, round(memory / _BYTES_PER_WORKER)))
