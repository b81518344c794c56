"""Runs a generator on every unit, in worker processes. Each result is kept, so a stopped job resumes."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pydantic import TypeAdapter

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress
from medreview.evidence.rules import rules_folder
from medreview.generate.generator import Generated, GenerateOptions, Generator, Unit
from medreview.runtime.scan_workers import ScanWorkers, Stamps
from medreview.store.project import Project

_RESULT = TypeAdapter(Generated)


class UnitRunner:
    def __init__(self, project: Project, job: str, generator: Generator, options: GenerateOptions) -> None:
        """Results are kept in the project under the name `job`."""
        self._kept, self._job, self._generator = project.kept, job, generator
        self._options = replace(options, none_of_the_above=False, traps=0.0)  # These come afterwards.
        self._done: list[str] = []
        self.failed: dict[str, str] = {}
        self.resumed = 0

    def run(self, units: Sequence[Unit], count: int | None, progress: Progress) -> None:
        def report() -> None:
            progress("Generating", self.resumed + len(self._done), len(units))

        stamps = Stamps(rules_folder())
        with ScanWorkers(report, count) as workers:
            for unit in units:
                report()
                stamp = stamps.of((self._options, unit), unit.files)
                kept = self._kept.get(self._job, unit.name)
                if kept and kept["stamp"] == stamp:
                    self.resumed += 1
                else:
                    workers.start(partial(self._generate, workers, unit, stamp))
            workers.wait()

    def result_of(self, unit: Unit) -> Generated:
        if unit.name in self.failed:
            return Generated([])
        packed = self._kept.get(self._job, unit.name)["packed"]
        return _RESULT.validate_json(zlib.decompress(b64decode(packed)))

    def forget(self, units: Sequence[Unit]) -> None:
        for unit in units:
            self._kept.forget(self._job, unit.name)

    def _generate(self, workers: ScanWorkers, unit: Unit, stamp: str) -> None:
        try:
            result = workers.call(self._generator.generate, unit, self._options)
        except MedReviewError as error:
            self.failed[unit.name] = str(error)
        else:
            # A scan's samples repeat its masks and much of their text, and would swell the project.
            packed = b64encode(zlib.compress(_RESULT.dump_json(result, exclude_defaults=True))).decode()
            self._kept.keep(self._job, unit.name, {"stamp": stamp, "packed": packed})
        self._done.append(unit.name)
