"""A known structure has one colour in every case, by its name. Others take their file's, if it gives one.

Green, red and amber are left to judgements, yellow to boxes, and the pinks to lesions.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from medreview.imaging.structure import Structure

_PINK, _ROSE, _MAGENTA = 0xFF80CD, 0xFFD3EE, 0xE645DC
_CYAN, _AQUA, _TEAL, _ICE = 0x54C8E0, 0x8CFAFA, 0x1A97AB, 0xCDE9FF
_BLUE, _SKY, _INDIGO, _SLATE = 0x2F86FF, 0x8AB9FF, 0x5F5FF5, 0x8695AD
_VIOLET, _LILAC, _PURPLE = 0x968CFF, 0xD6BDFF, 0xAE5CF0
_IVORY, _TAUPE = 0xF4EEE0, 0xB8A29A

# The first pattern that a name meets decides. Of two colours, the second is the left side's.
_LESIONS = {"edema": _CYAN, "necro|non enhancing": _VIOLET, "cyst": _ROSE, "pnet": _MAGENTA}
_ORGANS = {
    "vena cava|postcava|ivc": (_INDIGO,),
    "(iliac|brachiocephalic|renal) ve[in]": (_SKY, _VIOLET),
    r"vein|vena|vessel|\bsmv": (_VIOLET,),
    "aort": (_PURPLE,),
    "carotid": (_IVORY, _CYAN),
    "subclavian": (_LILAC, _BLUE),
    r"arter|trunk|celiac|\bsma\b": (_LILAC, _AQUA),
    "gall ?bladder": (_IVORY,),
    "duct": (_AQUA,),
    "liver|hepatic": (_CYAN,),
    "spleen": (_LILAC,),
    "adrenal": (_LILAC, _SKY),
    "kidney|renal": (_BLUE, _AQUA),
    "pancrea.* head": (_ICE,),
    "pancrea.* body": (_TAUPE,),
    "pancrea": (_IVORY,),
    "stomach": (_BLUE,),
    "duodenum": (_TEAL,),
    "small bowel|intestine": (_SLATE,),
    "colon": (_PURPLE,),
    "bladder": (_CYAN,),
    "prostate": (_LILAC,),
    "esophagus": (_TAUPE,),
    "trachea": (_TEAL,),
    "middle lobe": (_PURPLE,),
    "lower lobe": (_BLUE, _TEAL),
    "lung": (_SKY, _AQUA),
    "atrial appendage": (_BLUE,),
    "atrium": (_CYAN, _ICE),
    "ventricle": (_TEAL, _BLUE),
    "heart|myocard": (_LILAC,),
    "spinal cord": (_VIOLET,),
    "sacrum": (_CYAN,),
    "sternum": (_IVORY,),
    "cartilage": (_ICE,),
    r"\bhip": (_SLATE, _TAUPE),
    "femur|humerus": (_IVORY, _ICE),
    "maximus": (_BLUE, _TEAL),
    "medius": (_LILAC, _AQUA),
    "minimus": (_PURPLE, _INDIGO),
    "autochthon": (_INDIGO, _SKY),
    "psoas": (_CYAN, _BLUE),
}
# Numbered structures take these in turn.
_NUMBERED_LESIONS = (_ROSE, _PINK, _MAGENTA)
_RIBS, _VERTEBRAE = (_SLATE, _TAUPE), (_ICE, _IVORY)
_OTHERS = (_AQUA, _BLUE, _IVORY, _PURPLE, _TEAL, _LILAC, _TAUPE, _INDIGO, _ICE, _SLATE, _SKY)
_VERTEBRAE_ABOVE = {"c": 0, "t": 7, "l": 19, "s": 24}
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii")
_DARKEST = 80  # A darker outline cannot be seen on a scan.
_SIDES = {"left", "right"}
_LESION = re.compile(
    r"tumou?r|lesion|nodule|cyst|mass(?![a-z])|gtv|cancer|metasta|o?edema|necro|pdac|pnet", re.IGNORECASE
)


@dataclass(frozen=True)
class Overlay:
    structure: Structure
    colour: int  # 0xRRGGBB
    receded: bool = False  # Thin and faint, behind the masks that the question names.
    is_old: bool = False  # Dotted: the mask as it was before an edit.

    @cached_property
    def behind(self) -> "Overlay":
        return replace(self, receded=True)


def is_lesion(name: str) -> bool:
    return _LESION.search(name) is not None


def coloured(structures: Sequence[Structure]) -> list[Overlay]:
    """In drawing order: the largest first, so that none hides a smaller one."""
    overlays = [Overlay(each, colour_of(each.name, each.colour)) for each in structures]
    return sorted(overlays, key=lambda overlay: -overlay.structure.voxels.size)


@lru_cache(4096)
def colour_of(name: str, in_file: int | None = None) -> int:
    words = re.findall(r"[^\W\d_]+|\d+", name.casefold())
    is_left = "left" in words
    number = _number_in(words)
    text = " ".join(word for word in words if word not in _SIDES and not word.isdecimal())
    if is_lesion(name):
        plain = _in_turn(_NUMBERED_LESIONS, number or 1)
        return next((colour for kind, colour in _LESIONS.items() if re.search(kind, text)), plain)
    if "rib" in words:
        return _in_turn(_RIBS, number + is_left)
    if "vertebra" in text or text in _VERTEBRAE_ABOVE:
        above = next((_VERTEBRAE_ABOVE[word] for word in words if word in _VERTEBRAE_ABOVE), 0)
        return _in_turn(_VERTEBRAE, above + number)
    if in_file is not None and max(in_file.to_bytes(3)) < _DARKEST:
        in_file = None
    if "segment" in words:
        is_unnamed = text == "segment"  # As Slicer calls each new one.
        return in_file if in_file and is_unnamed else _in_turn(_OTHERS, number + is_left)
    for pattern, colours in _ORGANS.items():
        if not number and re.search(pattern, text):
            return _in_turn(colours, is_left)
    return in_file or _in_turn(_OTHERS, zlib.crc32(text.encode()) + number + 5 * is_left)


def _number_in(words: list[str]) -> int:
    """0 if there is none."""
    if "segment" in words and words[-1] in _ROMAN:
        return _ROMAN.index(words[-1]) + 1
    return next((int(word[-9:]) for word in reversed(words) if word.isdecimal()), 0)


def _in_turn(colours: Sequence[int], turn: int) -> int:
    return colours[turn % len(colours)]
