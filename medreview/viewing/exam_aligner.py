"""Registers earlier exams to the latest, or one sequence to another, in a worker process."""

import threading
from collections.abc import Sequence
from dataclasses import replace

from medreview.domain.progress import Progress
from medreview.imaging.image import Image
from medreview.imaging.point_fitting import PointFit
from medreview.runtime.worker_process import WorkerProcess
from medreview.viewing import worker_functions
from medreview.viewing.comparison import Alignments, Subtraction
from medreview.viewing.image_view import ImageView
from medreview.viewing.point_matching import PointMatching


class ExamAligner:
    def __init__(self) -> None:
        self._worker, self._in_use = WorkerProcess(niceness=10), threading.Lock()

    def align(self, pairs: Sequence[tuple[ImageView, ImageView]], progress: Progress) -> Alignments:
        """Each pair is an earlier and a later image, both loaded."""
        results: Alignments = {}
        for earlier, later in pairs:
            assert earlier.image is not None and later.image is not None
            with self._in_use:  # A job that was cancelled while it waited here stops at its next report.
                progress("Aligning", len(results), len(pairs))
                alignment = self._worker.call(worker_functions.align, earlier.image, later.image, False)
            results[earlier.index] = later.index, alignment
        return results

    def align_by_points(self, matching: PointMatching, fit: PointFit, progress: Progress) -> Alignments:
        with self._in_use:
            progress("Aligning", 0, 1)
            alignment = self._worker.call(worker_functions.align_by_points, *matching.images, fit)
        return {matching.earlier: (matching.later, alignment)}

    def subtract(self, view: ImageView, minus: ImageView, progress: Progress) -> Subtraction:
        with self._in_use:
            progress("Subtracting", 0, 1)
            alignment = self._worker.call(
                worker_functions.align, _shown_frame(minus), _shown_frame(view), True
            )
        return Subtraction(view.index, minus.index, alignment)

    def close(self) -> None:
        self._worker.close()


def _shown_frame(view: ImageView) -> Image:
    """Two sequences may be two frames of one dynamic series."""
    image, frame = view.image, slice(view.frame, view.frame + 1)
    assert image is not None
    voi_pixels = None if image.voi_pixels is None else image.voi_pixels[frame]
    return replace(image, pixels=image.pixels[frame], voi_pixels=voi_pixels)
