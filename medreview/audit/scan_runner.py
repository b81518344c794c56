"""Runs the checks that read a scan, in worker processes. A stopped audit does not read a scan again."""

import time
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from medreview.audit.registry import UNCHECKED, check_scan, unchecked
from medreview.domain.errors import MedReviewError
from medreview.domain.flag import Flag
from medreview.domain.sample import Sample
from medreview.evidence.rules import rules_folder
from medreview.runtime.scan_workers import ScanWorkers, Stamps
from medreview.store.project import Project

Work = Mapping[str, Mapping[str, Sample]]  # By check, then by uid.

_JOB = "audit"
_FLAGS = TypeAdapter(list[Flag])
_WORTH_KEEPING_SECONDS = 0.1


class ScanChecks:
    def __init__(self, project: Project, workers: ScanWorkers) -> None:
        self._kept, self._workers, self._stamps = project.kept, workers, Stamps(rules_folder())
        self._flags: list[Flag] = []
        self._kept_keys: list[str] = []

    def start(self, work: Work, corrections: object = None) -> None:
        """A uid stands for a sample as it came, so results are kept under any `corrections` too."""
        self._workers.start(partial(self._collect_from, work, corrections))

    def collect(self) -> list[Flag]:
        self._workers.wait()
        flags, self._flags = self._flags, []
        return flags

    def forget(self) -> None:
        """Once the flags are stored, nothing is left to resume."""
        for key in self._kept_keys:
            self._kept.forget(_JOB, key)

    def _collect_from(self, work: Work, corrections: object) -> None:
        self._flags.extend(self._check(work, corrections))

    def _check(self, work: Work, corrections: object) -> list[Flag]:
        uids = {name: list(samples) for name, samples in work.items()}
        key = self._stamps.of((uids, corrections), _files(work))
        kept = self._kept.get(_JOB, key)
        if kept is not None:
            self._kept_keys.append(key)
            return _FLAGS.validate_python(kept)
        start = time.monotonic()
        try:
            flags = self._workers.call(check_scan, work)
        except MedReviewError as error:
            return [unchecked(uid, str(error)) for uid in {uid for each in work.values() for uid in each}]
        is_whole = all(each.check != UNCHECKED for each in flags)
        if is_whole and time.monotonic() - start > _WORTH_KEEPING_SECONDS:
            self._kept.keep(_JOB, key, _FLAGS.dump_python(flags, mode="json"))
            self._kept_keys.append(key)
        return flags


def _files(work: Work) -> Iterator[Path]:
    """Its samples share them."""
    for image in next(each for samples in work.values() for each in samples.values()).images:
        yield from map(Path, image.paths)
