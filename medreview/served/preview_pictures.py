"""Small pictures of samples that are not stored yet, drawn as a model's are."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from medreview.domain.errors import MedReviewError
from medreview.domain.pictures import Area
from medreview.domain.progress import Progress
from medreview.domain.sample import Sample
from medreview.runtime.scan_workers import ScanWorkers
from medreview.served.worker_functions import pictures_of

MOST_IMAGES = 2
_PIXELS = 680


def pictures_for(samples: Sequence[Sample], progress: Progress) -> list[list[bytes]]:
    """For each sample, a PNG of its first and last image. A volume is cut through its box, if it has one."""
    found: list[list[bytes]] = []

    def draw(sample: Sample) -> None:
        found.append([])
        bare = sample.replace(images=tuple(image.replace(masks={}) for image in sample.images))
        with suppress(MedReviewError):  # The dialog says that there is no picture.
            black: list[tuple[Area, ...]] = [()] * len(sample.images)  # The pictures stay on this screen.
            drawn = workers.call(pictures_of, bare, 1, _PIXELS, black)
            for slices in drawn if len(drawn) <= MOST_IMAGES else (drawn[0], drawn[-1]):
                found[-1].append(max(slices, key=lambda each: len(each[0]))[1])  # A box lengthens the note.

    with ScanWorkers(lambda: progress("Drawing the pictures", len(found), len(samples)), 1) as workers:
        for sample in samples:
            workers.start(partial(draw, sample))
            workers.wait()
    return found
