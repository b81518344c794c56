"""Reads in the background for a view, which must never show the answer to an earlier request."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from medreview.domain.progress import Progress
from medreview.runtime.jobs import Job, JobRunner

T = TypeVar("T")


class LatestJob:
    def __init__(self, jobs: JobRunner) -> None:
        self._jobs = jobs
        self._job: Job | None = None

    @property
    def is_running(self) -> bool:
        return self._job is not None

    def start(
        self, work: Callable[[Progress], T], done: Callable[[T], object], failed: Callable[[str], object]
    ) -> None:
        """Cancels the job before, and drops whatever that still gives."""

        def ended(handle: Callable[[Any], object], outcome: object) -> None:
            if self._job is job:
                self._job = None
                handle(outcome)

        self.cancel()
        self._job = job = self._jobs.start(
            work, partial(ended, done), lambda error: ended(failed, str(error))
        )

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = None
