"""Where a sample opens: at its evidence, in the window that its question needs."""

import re
from collections.abc import Sequence
from functools import lru_cache

from medreview.domain.sample import Sample
from medreview.imaging.colours import is_lesion
from medreview.imaging.image import Image
from medreview.imaging.structure import Structure
from medreview.imaging.windowing import PRESETS, Window

_SAME_THING = {
    "lesion": r"tumou?rs?|lesions?|nodules?|mass(es)?|cysts?|cancers?|pdac|pnet",
    "liver": r"hepat\w+",
    "kidney": r"kidneys|renal",
    "spleen": r"splen\w+",
    "pancreas": r"pancrea\w+",
    "lung": r"lungs|pulmonary",
}
_SIDES = {"left", "right"}
# The first that the question's words meet decides.
_WINDOW_WORDS = {
    "Lung": {"lung", "emphysema", "pneumothorax", "fissure", "trachea"},
    "Bone": {"bone", "fracture", "vertebra", "rib", "ribs", "skull"},
    "Brain": {"brain", "head", "intracranial", "stroke"},
}


def structures_asked_about(sample: Sample, structures: Sequence[Structure]) -> list[Structure]:
    """Those whose names the question spells out, the most specific first."""
    words = _words(sample.question)
    if words.isdisjoint(_SIDES):
        words |= _SIDES
    asked = [each for each in structures if _is_spelt(each.name, words)]
    asked = asked or [each for each in structures if _is_spelt(each.mask, words)]  # All of its labels.
    return sorted(asked, key=lambda each: (not is_lesion(each.name), -len(_words(each.name))))


def opening_window(sample: Sample, image: Image, frame: int = 0) -> Window:
    if image.in_hounsfield_units and image.voi_pixels is None:
        words = _words(
            " ".join([sample.question, sample.anatomy or "", *(each.label for each in sample.regions)])
        )
        for preset, hints in _WINDOW_WORDS.items():
            if words & hints and not (preset == "Brain" and "pancreas" in words):
                return PRESETS[preset]
    return image.window_at(frame)


def _is_spelt(name: str, words: frozenset[str]) -> bool:
    return bool(_words(name)) and _words(name) <= words


@lru_cache(4096)  # Each mask that arrives has every name looked at again.
def _words(text: str) -> frozenset[str]:
    found = re.findall(r"[a-z]+", text.lower())
    return frozenset(
        next((same for same, pattern in _SAME_THING.items() if re.fullmatch(pattern, word)), word)
        for word in set(found)
    )
