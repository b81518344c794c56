"""Loads images in worker processes: those on screen first, then those that come next.

An image comes with the masks that its question rests on. The other masks follow.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from medreview.domain.errors import MedReviewError
from medreview.runtime.worker_process import WorkerDied, WorkerProcess
from medreview.viewing import worker_functions

if TYPE_CHECKING:  # The window makes its cache before it has imported any of these.
    from medreview.domain.sample import ImageRef
    from medreview.imaging.image import Image
    from medreview.imaging.structure import Structure
    from medreview.store.dataset import Dataset
    from medreview.store.samples import StoredSample
    from medreview.viewing.held_mask import HeldMask, Naming

DEFAULT_LIMIT_BYTES = 2 * 1024**3

_Piece = tuple[str, str | None, str | None]  # Image path, series, and a mask's path or None for the pixels.


@dataclass(frozen=True)
class ImageRequest:
    path: str
    series: str | None = None
    masks: tuple[tuple[str, str, int | None], ...] = ()  # Name, path, label.
    # The names of the masks that may follow the image. It is the same image whichever they are.
    later: frozenset[str] = field(default=frozenset(), compare=False)

    @classmethod
    def of(cls, image: "ImageRef", dataset: "Dataset") -> "ImageRequest":
        masks = tuple(
            (name, dataset.locate(mask), None)
            if isinstance(mask, str)
            else (name, dataset.locate(mask.path), mask.label)
            for name, mask in image.masks.items()
        )
        return cls(dataset.locate(image.path), image.series, masks)

    @property
    def awaited(self) -> set[str]:
        """The names of the masks that a verdict waits for."""
        return {name for name, _, _ in self.masks} - self.later

    def pieces(self, with_later: bool) -> list[_Piece]:
        paths = [path for name, path, _ in self.masks if with_later or name not in self.later]
        return [(self.path, self.series, mask) for mask in (None, *paths)]


def requests_for(stored: "StoredSample") -> list[ImageRequest]:
    from medreview.evidence.resting_masks import masks_judged_by

    awaited = masks_judged_by(stored.sample)
    requests = []
    for index, image in enumerate(stored.sample.images):
        later = frozenset(name for name in image.masks if (index, name) not in awaited)
        requests.append(replace(ImageRequest.of(image, stored.dataset), later=later))
    return requests


@dataclass(frozen=True)
class LoadedImage:
    image: "Image | None"
    problem: str = ""
    structures: Sequence["Structure"] = ()
    warnings: Sequence[str] = ()
    masks: frozenset[str] = frozenset()  # The names of those that have been read, or have failed.


@dataclass(frozen=True)
class _Task:
    piece: _Piece
    # For a mask: the image that it lies on, what is held of it already, and the names that are wanted.
    image: "Image | None" = None
    held: "HeldMask | None" = None
    namings: "Iterable[Naming]" = ()


class ImageCache:
    def __init__(self, on_loaded: Callable[[], object], limit_bytes: int = DEFAULT_LIMIT_BYTES) -> None:
        """`on_loaded` is called on a worker thread."""
        self.limit_bytes = limit_bytes
        self._on_loaded = on_loaded
        self._changed = threading.Condition()
        # An Image, a HeldMask or a problem's text; the least recently used first.
        self._held: dict[_Piece, Any] = {}
        self._loading: set[_Piece] = set()
        self._now: list[_Piece] = []
        self._soon: list[_Piece] = []
        # Of each list, what a verdict waits for.
        self._awaited_now: list[_Piece] = []
        self._awaited_soon: list[_Piece] = []
        self._namings: dict[_Piece, set[Naming]] = {}
        self._closed = False
        self._processes = [WorkerProcess(niceness=5), WorkerProcess(niceness=5)]
        # The second reads only what a verdict waits for, so an image that is wanted now waits for no other.
        self._threads = [
            threading.Thread(target=self._work, args=(process, index == 0), name="load", daemon=True)
            for index, process in enumerate(self._processes)
        ]
        for thread in self._threads:
            thread.start()

    def want(self, now: Sequence[ImageRequest], soon: Sequence[ImageRequest] = ()) -> None:
        with self._changed:
            self._now, self._soon = _pieces(now, with_later=True), _pieces(soon, with_later=True)
            self._awaited_now = _pieces(now, with_later=False)
            self._awaited_soon = _pieces(soon, with_later=False)
            self._namings = {}
            for request in (*now, *soon):
                for name, path, label in request.masks:
                    self._namings.setdefault((request.path, request.series, path), set()).add((name, label))
            for piece in self._now:
                if piece in self._held:
                    self._held[piece] = self._held.pop(piece)
            # A file that failed is tried again on a later visit: its drive may be back.
            for piece in [piece for piece, held in self._held.items() if isinstance(held, str)]:
                if piece not in self._now and piece not in self._soon:
                    del self._held[piece]
            self._changed.notify_all()

    def get(self, request: ImageRequest) -> LoadedImage | None:
        """None until the image and its awaited masks are there. Ask again for those that follow."""
        with self._changed:
            held: list[Any] = [self._held.get(piece) for piece in request.pieces(with_later=True)]
        image, *masks = held
        if isinstance(image, str):
            return LoadedImage(None, image)
        if image is None:
            return None
        structures: list[Structure] = []
        warnings, arrived = list(image.warnings), set()
        for (name, _, label), mask in zip(request.masks, masks, strict=True):
            if isinstance(mask, str):
                warnings.append(f"Mask {name}: {mask}")
                arrived.add(name)
            elif mask and (name, label) in mask.named:
                structures += mask.named[name, label]
                warnings += mask.mask.warnings
                arrived.add(name)
        if not arrived >= request.awaited:
            return None
        return LoadedImage(image, "", structures, list(dict.fromkeys(warnings)), frozenset(arrived))

    @property
    def held_bytes(self) -> int:
        with self._changed:
            return sum(map(_size, self._held.values()))

    @property
    def is_idle(self) -> bool:
        with self._changed:
            return not self._loading and next(self._missing(prefetch=True), None) is None

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for process in self._processes:
            process.close()
        for thread in self._threads:
            thread.join()
        # A closed window may never be collected, since start-up freezes the objects of its day.
        with self._changed:
            self._held.clear()

    def _work(self, process: WorkerProcess, prefetch: bool) -> None:
        if prefetch:
            with suppress(MedReviewError):  # Its imports run while the window makes its own.
                process.call(worker_functions.import_readers)
        has_started = prefetch
        while task := self._take(prefetch, masks_too=has_started):
            piece = task.piece
            has_started = True
            try:
                result = _read_twice_if_need_be(process, task)
            except WorkerDied:
                name = Path(piece[2] or piece[0]).name
                result = f"{name} cannot be read: it is damaged, or too large for the memory."
            except MedReviewError as error:
                result = str(error)
            self._keep(piece, result)
            del result, task
            self._on_loaded()

    def _take(self, prefetch: bool, masks_too: bool) -> _Task | None:
        """Waits for a piece to read."""
        with self._changed:
            while not self._closed:
                # A mask is read sooner than a process starts.
                piece = next((each for each in self._missing(prefetch) if masks_too or not each[2]), None)
                # The first process has its libraries loaded, so it has first pick.
                if piece and (prefetch or self._loading):
                    self._loading.add(piece)
                    self._changed.notify_all()
                    path, series, mask = piece
                    if mask is None:
                        return _Task(piece)
                    image = self._held[path, series, None]
                    return _Task(piece, image, self._held.get(piece), self._namings[piece])
                self._changed.wait()
            return None

    def _missing(self, prefetch: bool) -> Iterator[_Piece]:
        pieces = list(self._awaited_now)
        if prefetch:
            taken = sum(_size(self._held.get(piece)) for piece in {*self._now, *self._soon})
            has_room = taken < self.limit_bytes / 2
            later = list(self._awaited_soon)
            if self._loading.isdisjoint(self._awaited_now):  # They would take a core from it.
                later += self._now + self._soon
            pieces += [piece for piece in later if has_room or piece[2]]
        return (piece for piece in pieces if piece not in self._loading and self._can_be_read(piece))

    def _can_be_read(self, piece: _Piece) -> bool:
        path, series, mask = piece
        held = self._held.get(piece)
        if mask is None:
            return held is None
        if isinstance(held, str) or isinstance(self._held.get((path, series, None), ""), str):
            return False
        return held is None or not self._namings[piece] <= held.named.keys()

    def _keep(self, piece: _Piece, result: Any) -> None:
        evicted = []  # Freed after the lock is, since unmapping a scan takes milliseconds.
        with self._changed:
            self._loading.discard(piece)
            self._held[piece] = result
            wanted, total = {*self._now, *self._soon}, self.held_bytes
            for old in [old for old in self._held if old not in wanted]:
                if total > self.limit_bytes or len(self._held) > 5000:
                    evicted.append(self._held.pop(old))
                    total -= _size(evicted[-1])
            self._changed.notify_all()


def _pieces(requests: Sequence[ImageRequest], with_later: bool) -> list[_Piece]:
    return list(dict.fromkeys(piece for request in requests for piece in request.pieces(with_later)))


def _read_twice_if_need_be(process: WorkerProcess, task: _Task) -> object:
    """The process may have died before this file, which is then not to blame."""
    with suppress(WorkerDied):
        return _read(process, task)
    return _read(process, task)


def _read(process: WorkerProcess, task: _Task) -> object:
    (path, series, mask), image, held = task.piece, task.image, task.held
    if mask is None or image is None:
        return process.call(worker_functions.read_image, Path(path), series)
    from medreview.viewing.held_mask import HeldMask

    if held is None:
        read = process.call(worker_functions.read_mask, Path(mask), image.grid, image.located, image.sources)
        held = HeldMask(Path(mask), read)
    return held.with_namings(task.namings, image, process)


def _size(held: Any) -> int:
    return getattr(held, "nbytes", 0)
