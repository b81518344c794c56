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
        self._masks: dict[tuple[int, Path], Mask] = {}

    def structures(self, index: int, name: str) -> list[Structure]:
        """Empty for a mask that is not on the disk, which has a flag of its own."""
        mask, image = self._refs[index].mask(name), self.image(index)
        path = Path(mask.path)
        if not path.exists():
            return []
        if (index, path) not in self._masks:
            self._masks[index, path] = read_mask(path, image.grid, image.located, image.sources)
        return self._masks[index, path].named(name, mask.label)
