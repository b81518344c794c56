"""Measures and checks the open case in the background, where the reader may see flags.

What it finds is held in memory, never stored. It covers only the cases that somebody happened to open, so it
is no audit: no report counts it, and what an export holds does not depend on where a reader has been.
"""

from collections.abc import Sequence
from functools import partial

from medreview.domain.flag import Flag
from medreview.review.loop import Images, Review
from medreview.review.reader_work import ReaderWork
from medreview.review.visible import Lifted
from medreview.runtime.worker_process import WorkerProcess
from medreview.store.samples import StoredSample

_NICENESS = 19  # Images load first.
_MOST_AT_ONCE = 200


class CaseChecker:
    def __init__(self) -> None:
        self._process = WorkerProcess(_NICENESS)
        self._review: Review | None = None
        self.is_checking = False

    def set_review(self, review: Review | None) -> None:
        self._review = review

    def check(self) -> None:
        """One case at a time. When it is done, the case that is open by then comes next."""
        review = self._review
        if self.is_checking or review is None or review.images is not Images.SHOWN:
            return
        visible = review.visible()
        if visible is None or Lifted.FLAGS not in visible.lifted:
            return
        work = review.work
        numbers = [review.queue.numbers[question.position] for question in visible.case]
        waiting = [number for number in numbers if not work.flags.is_checked(number)]
        samples = [work.sample(number) for number in waiting[:_MOST_AT_ONCE]]
        if samples:
            self.is_checking = True
            ended = partial(self._ended, work, samples)
            work.jobs.start(lambda _: self._flags_of(samples), ended, lambda _: ended([]))

    def close(self) -> None:
        self._review = None
        self._process.close()

    def _flags_of(self, samples: Sequence[StoredSample]) -> list[Flag]:
        from medreview.audit.open_case import check_case  # On a job, after the first images are up.

        located = {each.uid: each.sample.with_paths(each.dataset.locate) for each in samples}
        return self._process.call(check_case, located)

    def _ended(self, work: ReaderWork, samples: Sequence[StoredSample], flags: list[Flag]) -> None:
        self.is_checking = False
        work.flags.keep_checked(samples, flags)
        is_awaited = any(each.sample.mask_names() for each in samples)
        if (flags or is_awaited) and self._review and self._review.work is work:
            work.on_change()
        self.check()
