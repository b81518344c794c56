"""An image's masks and lesions in the order that they are listed and stepped through."""

import re
from collections.abc import Set
from functools import lru_cache

from medreview.imaging.structure import Lesion, Structure
from medreview.viewing.image_view import ImageView

_MOST_MASKS = 6
_MOST_LESIONS = 5  # Of one mask.


def in_order(view: ImageView) -> list[Structure]:
    """What the question is about, then the other lesion masks, then the organs."""

    def place(structure: Structure) -> tuple[bool, bool, str]:
        return structure.name not in view.forward, not structure.lesions, _padded(structure.name)

    return sorted(view.structures, key=place)


@lru_cache(maxsize=1024)
def _padded(name: str) -> str:
    """So that rib 2 comes before rib 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(9), name.casefold())


def listed(view: ImageView, in_full: bool, kept: Set[str]) -> list[Structure]:
    """Each mask, followed by its lesions. A short list has no hidden organs, but for those in `kept`."""
    masks = in_order(view)
    if in_full:
        return [each for mask in masks for each in (mask, *mask.lesions)]
    if len(masks) > _MOST_MASKS:
        shown = [mask for mask in masks if mask.lesions or mask.name in kept or mask.name not in view.hidden]
        masks = [
            mask for n, mask in enumerate(shown) if n < _MOST_MASKS or view.chosen_lesion in mask.lesions
        ]
    rows = []
    for mask in masks:
        rows.append(mask)
        rows += [
            each
            for place, each in enumerate(mask.lesions)
            if place < (1 if each.is_subregion else _MOST_LESIONS) or each is view.chosen_lesion
        ]
    return rows


def lesion_after(view: ImageView, step: int) -> Lesion | None:
    """The next or the previous, going round."""
    lesions = [lesion for mask in in_order(view) for lesion in mask.lesions]
    if not lesions:
        return None
    if view.chosen_lesion in lesions:
        return lesions[(lesions.index(view.chosen_lesion) + step) % len(lesions)]
    return lesions[0 if step > 0 else -1]


def spoken_name(structure: Structure) -> str:
    return spoken(structure.name)


def spoken(name: str) -> str:
    name = name.replace("_", " ")
    return name[:1].upper() + name[1:]
