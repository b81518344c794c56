"""How well two readers' boxes agree."""

from collections.abc import Sequence
from math import prod
from statistics import fmean

from medreview.domain.boxes import corners
from medreview.domain.correction import RegionRecord
from medreview.domain.sample import Box, Sample

Drawn = tuple[int, Box]  # With the index of its image.


def iou(first: Box, second: Box) -> float:
    if len(first) != len(second):
        return 0.0
    spans = list(zip(*corners(first), *corners(second), strict=True))
    shared = prod(max(0, min(high, top) - max(low, bottom)) for low, high, bottom, top in spans)
    sizes = prod(high - low for low, high, _, _ in spans) + prod(top - bottom for _, _, bottom, top in spans)
    return shared / (sizes - shared)


def overlap(first: Sequence[Drawn], second: Sequence[Drawn]) -> float:
    """The mean, over both readers' boxes, of each one's best IoU with the other's on the same image."""
    return fmean(
        max((iou(box, rival) for its_image, rival in other if its_image == image), default=0.0)
        for own, other in ((first, second), (second, first))
        for image, box in own
    )


def drawn_in(regions: Sequence[RegionRecord], original: Sample) -> list[Drawn]:
    """A box that came with the sample would agree with itself, and says nothing about the readers."""
    given = {(region.image_index, region.box) for region in original.regions}
    boxes = ((region.get("image") or 0, tuple(region["box"])) for region in regions)
    return [box for box in boxes if box not in given]
