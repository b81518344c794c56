"""Registers earlier exams to the latest, in a worker process."""

import threading
from collections.abc import Sequence

from medreview.domain.progress import Progress
from medreview.runtime.worker_process import WorkerProcess
from medreview.viewing import worker_functions
from medreview.viewing.comparison import Alignments
from medreview.viewing.image_view import ImageView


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
                alignment = self._worker.call(worker_functions.align, earlier.image, later.image)
            results[earlier.index] = later.index, alignment
        return results

    def close(self) -> None:
        self._worker.close()
