"""Small pictures for the list of cases and the wall. They are made last of all, and never written to disk."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import Box, ImageRef
from medreview.imaging.grid import Array
from medreview.runtime.worker_process import WorkerProcess
from medreview.store.dataset import Dataset
from medreview.store.samples import StoredSample
from medreview.viewing import worker_functions
from medreview.viewing.image_cache import ImageCache, ImageRequest

SIDE = 80  # Twice what is drawn, for a screen at 200%.
_MOST_PIXELS = 10_000_000  # Of all that are held.
_PAUSE_SECONDS = 0.2
_BREATH_SECONDS = 0.05  # Before each that is made here. Several in a row would hold up a verdict.


@dataclass(frozen=True)
class Pictured:
    """One image of a sample."""

    root: Path
    path: str
    series: str | None
    frame: int
    dataset: Dataset = field(compare=False)
    side: int = SIDE
    through: Box | None = None  # A box in a volume, whose slice is the one to show.

    @classmethod
    def of(cls, stored: StoredSample) -> "Pictured":
        image: ImageRef = stored.sample.images[0]
        return cls(stored.dataset.image_root, image.path, image.series, image.frame or 0, stored.dataset)


class Thumbnails:
    def __init__(self, cache: ImageCache, on_made: Callable[[], object]) -> None:
        """`on_made` is called on a worker thread."""
        self._cache, self._on_made = cache, on_made
        self._changed = threading.Condition()
        self._made: dict[Pictured, Array | None] = {}  # None if it cannot be read.
        self._wanted: list[Pictured] = []
        self._closed = threading.Event()
        self._process = WorkerProcess(niceness=19)
        self._thread = threading.Thread(target=self._work, name="thumbnails", daemon=True)
        self._thread.start()

    def want(self, shown: Sequence[Pictured]) -> None:
        """Those that were wanted before, and have scrolled out of sight, are not made."""
        with self._changed:
            self._wanted = list(shown)
            self._changed.notify_all()

    def get(self, pictured: Pictured) -> Array | None:
        """0xFFRRGGBB pixels."""
        return self._made.get(pictured)

    def has_failed(self, pictured: Pictured) -> bool:
        return pictured in self._made and self.get(pictured) is None

    def try_failures_again(self) -> None:
        with self._changed:
            self._made = {key: pixels for key, pixels in self._made.items() if pixels is not None}

    def close(self) -> None:
        self._closed.set()
        self.want([])
        self._process.close()
        self._thread.join()

    def _work(self) -> None:
        while self._wait_for_a_lull():
            while self._cache.is_idle and not self._closed.is_set():
                pictured = self._next()
                if pictured is None:
                    break
                self._keep(pictured, self._make(pictured))
                self._on_made()

    def _wait_for_a_lull(self) -> bool:
        """The open case and the coming ones have their turn first. False once it is closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed.is_set() or self._next())
        return not self._closed.wait(_PAUSE_SECONDS)

    def _next(self) -> Pictured | None:
        with self._changed:
            return next((each for each in self._wanted if each not in self._made), None)

    def _make(self, pictured: Pictured) -> Array | None:
        try:
            path = pictured.dataset.locate(pictured.path)
            loaded = self._cache.get(ImageRequest(path, pictured.series))
            how = pictured.frame, pictured.side, pictured.through
            if loaded is None:
                return self._process.call(worker_functions.read_thumbnail, Path(path), pictured.series, *how)
            self._closed.wait(_BREATH_SECONDS)
            return worker_functions.thumbnail(loaded.image, *how) if loaded.image else None
        except MedReviewError:  # The viewer says what is wrong, once the case is opened.
            return None

    def _keep(self, pictured: Pictured, pixels: Array | None) -> None:
        with self._changed:
            self._made[pictured] = pixels
            held = sum(each.side**2 for each in self._made)
            for oldest in [each for each in self._made if each not in self._wanted]:
                if held > _MOST_PIXELS:
                    held -= oldest.side**2
                    del self._made[oldest]
