"""The images that some samples share, each read when it is first needed."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from medreview.domain.sample import ImageRef
from medreview.evidence.sides import midline_of
from medreview.imaging.masks import Mask, read_mask
from medreview.imaging.readers import read_image
from medreview.imaging.structure import Structure


class OpenedScan:
    def __init__(self, refs: Sequence[ImageRef]) -> None:
        self._refs = refs
        self.image = image = cache(lambda index: read_image(Path(refs[index].path), refs[index].series))
        self.midline = cache(lambda index: midline_of(image(index)))
        self._masks: dict[tuple[int, str], Mask] = {}

    def structures(self, index: int, name: str) -> list[Structure]:
        """None for a mask that is not on the disk, which has a flag of its own."""
        ref, image = self._refs[index].masks[name], self.image(index)
        path, label = (ref, None) if isinstance(ref, str) else (ref.path, ref.label)
        if (index, path) not in self._masks:
            is_there = Path(path).exists()
            self._masks[index, path] = (
                read_mask(Path(path), image.grid, image.located) if is_there else Mask()
            )
        return self._masks[index, path].named(name, label)
