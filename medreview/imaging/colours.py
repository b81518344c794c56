import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from medreview.imaging.structure import Structure

# Lesions are warm and organs cool. Yellow is left to the boxes.
_LESION_COLOURS = (0xFF5C5C, 0xFF9F43, 0xFF6EC7)
_ORGAN_COLOURS = (0x4DD0E1, 0x7ED957, 0xB39DFF, 0x5C9DFF, 0x2ECC9B, 0xD7B98E, 0xE59CF0, 0xA5D8FF, 0xC5E17A)
_LESION = re.compile(
    r"tumou?r|lesion|nodule|cyst|mass\b|cancer|metasta|o?edema|necro|pdac|pnet", re.IGNORECASE
)


@dataclass(frozen=True)
class Overlay:
    structure: Structure
    colour: int  # 0xRRGGBB
    receded: bool = False  # Thin and faint, behind the masks that the question names.


def is_lesion(name: str) -> bool:
    return _LESION.search(name) is not None


def coloured(structures: Sequence[Structure]) -> list[Overlay]:
    """In drawing order: the largest first, so that none hides a smaller one."""
    lesions, organs = cycle(_LESION_COLOURS), cycle(_ORGAN_COLOURS)
    overlays = [Overlay(each, next(lesions if is_lesion(each.name) else organs)) for each in structures]
    return sorted(overlays, key=lambda overlay: -overlay.structure.voxels.size)
