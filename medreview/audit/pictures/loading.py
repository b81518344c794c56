"""Reads pictures for the lead to look at, in a worker, since a damaged file can crash its decoder."""

import threading

from medreview.audit.pictures.shown import ShownPicture
from medreview.audit.pictures.worker_functions import display_pixels
from medreview.imaging.grid import Array
from medreview.runtime.worker_process import WorkerProcess

_LONGEST_SIDE = 1600


class PictureLoader:
    def __init__(self) -> None:
        self._worker, self._turn = WorkerProcess(), threading.Lock()

    def pixels(self, picture: ShownPicture) -> Array:
        with self._turn:
            return self._worker.call(display_pixels, picture.file, picture.series, _LONGEST_SIDE)

    def close(self) -> None:
        self._worker.close()
