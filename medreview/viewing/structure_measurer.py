"""Measures masks in a worker process. On a thread of the window's own, it would delay the next sample."""

import threading
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from medreview.domain.progress import Progress
from medreview.evidence.structure_readings import StructureReadings, read_structures
from medreview.imaging.image import Image
from medreview.imaging.structure import Structure
from medreview.runtime.worker_process import WorkerProcess

# The structure is kept so that its id stays its own.
_Known = dict[object, tuple[Structure, StructureReadings]]


class StructureMeasurer:
    def __init__(self) -> None:
        self._process, self._in_use = WorkerProcess(niceness=15), threading.Lock()
        self._known: WeakKeyDictionary[Image, _Known] = WeakKeyDictionary()

    def readings(
        self, structures: Sequence[Structure], image: Image, frame: int, progress: Progress
    ) -> list[StructureReadings]:
        keys = {(id(each.voxels), each.name, frame): each for each in structures}
        with self._in_use:
            progress("Measuring", 0, len(structures))
            known = self._known.setdefault(image, {})
            new = {key: each for key, each in keys.items() if key not in known}
            if new:
                found = self._process.call(read_structures, list(new.values()), image, frame)
                known.update(zip(new, zip(new.values(), found, strict=True), strict=True))
            return [known[id(each.voxels), each.name, frame][1] for each in structures]

    def close(self) -> None:
        self._process.close()
