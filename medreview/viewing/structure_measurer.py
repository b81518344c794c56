"""Measures masks in a worker process. On a thread of the window's own, it would delay the next sample."""

import threading
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from medreview.domain.progress import Progress
from medreview.evidence.structure_readings import Scale, StructureReadings, read_structure
from medreview.imaging.image import Image
from medreview.imaging.structure import Structure
from medreview.runtime.worker_process import WorkerProcess

Readings = dict[Structure, StructureReadings]  # Of structures, and of their lesions.


class StructureMeasurer:
    def __init__(self) -> None:
        self._process, self._in_use = WorkerProcess(niceness=15), threading.Lock()
        self._known: WeakKeyDictionary[Structure, dict[int, list[StructureReadings]]] = WeakKeyDictionary()

    def readings(
        self, structures: Sequence[Structure], image: Image, frame: int, progress: Progress
    ) -> Readings:
        """The structures are the cache's own, each of which belongs to one image."""
        found: Readings = {}
        with self._in_use:
            for done, structure in enumerate(structures):
                progress("Measuring", done, len(structures))
                by_frame = self._known.setdefault(structure, {})
                if frame not in by_frame:
                    box = np.ascontiguousarray(structure.box_in(image.pixels[frame]))
                    by_frame[frame] = self._process.call(read_structure, structure, box, Scale.of(image))
                found.update(zip((structure, *structure.lesions), by_frame[frame], strict=True))
        return found

    def close(self) -> None:
        self._process.close()
