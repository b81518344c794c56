from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

from medreview.domain.errors import MedReviewError

# A long job reports (what it is doing, done, total or 0). The call raises Cancelled to stop the job.
Progress = Callable[[str, int, int], None]
T = TypeVar("T")


class Cancelled(MedReviewError):
    def __init__(self) -> None:
        super().__init__("Cancelled. Nothing was changed.")


def no_progress(doing: str, done: int, total: int) -> None:
    """For callers that show none."""


def reported(items: Collection[T], progress: Progress, doing: str, every: int = 1) -> Iterator[T]:
    """The items, with a report before the first and then after every so many."""
    for done, item in enumerate(items):
        if done % every == 0:
            progress(doing, done, len(items))
        yield item
