"""The areas that the lead has blacked out, found for a file or for bytes, and painted over pixels."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from medreview.domain.pictures import Area, Blackout
from medreview.imaging.grid import Array
from medreview.imaging.image import Image
from medreview.imaging.readers.finishing import finished
from medreview.imaging.series_folder import may_be_a_slice


class Blackouts:
    """An area holds for the file at its path, whatever that holds now, and for any file with its bytes."""

    def __init__(self, located: Iterable[tuple[str | None, Blackout]] = ()) -> None:
        self._by_file: dict[Path, list[Blackout]] = defaultdict(list)
        self._by_size: dict[int, list[Blackout]] = defaultdict(list)
        self._known: dict[Path, list[Blackout]] = {}
        for file, each in located:
            self._by_size[each.picture.size].append(each)
            if file:
                self._by_file[Path(file).resolve()].append(each)

    def __bool__(self) -> bool:
        return bool(self._by_size)

    def areas(self, file: Path | str) -> tuple[Area, ...]:
        return tuple(each.area for each in self.on(file)) if self else ()

    def on(self, file: Path | str) -> list[Blackout]:
        path = Path(file)
        if path not in self._known:
            self._known[path] = self._find(path)
        return self._known[path]

    def areas_in(self, data: bytes) -> tuple[Area, ...]:
        alike = self._by_size.get(len(data), [])
        digest = hashlib.sha256(data).hexdigest() if alike else ""
        return tuple(each.area for each in alike if each.picture.digest == digest)

    def _find(self, path: Path) -> list[Blackout]:
        try:
            found = list(self._by_file.get(path.resolve(), []))
            if alike := self._by_size.get(size_of(path)):
                digest = digest_of(path)
                found += (each for each in alike if each.picture.digest == digest)
        except (OSError, ValueError):  # No copy can be made of it either.
            return []
        return list(dict.fromkeys(found))


def size_of(path: Path) -> int:
    return sum(part.stat().st_size for part in _parts(path))


def digest_of(path: Path) -> str:
    digest = hashlib.sha256()
    for part in _parts(path):
        digest.update(part.read_bytes())
    return digest.hexdigest()


def _parts(path: Path) -> list[Path]:
    """A DICOM series is a folder."""
    return sorted(filter(may_be_a_slice, path.rglob("*"))) if path.is_dir() else [path]


def pixel_box(area: Area, width: int, height: int) -> tuple[int, int, int, int]:
    """Every pixel that the area touches."""
    left, top, right, bottom = (round(edge, 6) for edge in np.multiply(area, (width, height) * 2))
    return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)


def paint(frames: Array, areas: Sequence[Area], black: float) -> None:
    """`frames` is [frame, row, column], and last the colour, if any."""
    for area in areas:
        left, top, right, bottom = pixel_box(area, frames.shape[2], frames.shape[1])
        frames[:, top:bottom, left:right] = black


def darkest(pixels: Array, inverted: bool) -> float:
    """Within the pixels' own range where that reaches below 0, so that a window chosen from it stays."""
    return np.nanmax(pixels) if inverted else min(np.nanmin(pixels), 0)


def blacked_out(image: Image, areas: Sequence[Area]) -> Image:
    """On every slice and frame. The image that is given stays as it is."""
    if not areas:
        return image
    pixels = image.shown_pixels.copy()
    paint(pixels.reshape(-1, *pixels.shape[2:]), areas, darkest(pixels, image.inverted))
    return finished(replace(image, pixels=pixels, voi_pixels=None, warnings=[]))
