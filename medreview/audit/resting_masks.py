"""Which of a sample's masks its answer rests on."""

import re
from collections.abc import Iterator
from functools import lru_cache

from medreview.domain.sample import Sample
from medreview.imaging.colours import is_lesion

_SIDES = frozenset({"left", "right"})
_NOUNS = {
    "hepat": "liver",
    "renal": "kidney",
    "splen": "spleen",
    "pancrea": "pancreas",
    "pulmon": "lung",
    "glio": "lesion",
    "masses": "lesion",
}


def masks_named(sample: Sample) -> Iterator[tuple[int, str]]:
    """Each mask that the question or a tool call names, with its image's index."""
    targets = (str(step.tool.get("arguments", "")) for step in sample.trace if step.tool)
    asked = subjects_of(" ".join([sample.question, *targets]))
    if asked.isdisjoint(_SIDES):
        asked |= _SIDES
    for index, image in enumerate(sample.images):
        yield from ((index, name) for name in image.masks if (own := subjects_of(name)) and own <= asked)


def masks_rested_on(sample: Sample) -> list[tuple[int, str]]:
    """A question that names none rests on the lesions, or else on the only mask there is."""
    every = [(index, name) for index, image in enumerate(sample.images) for name in image.masks]
    lesions = [each for each in every if is_lesion(each[1])]
    return list(masks_named(sample)) or lesions or (every if len({name for _, name in every}) == 1 else [])


@lru_cache(4096)
def subjects_of(text: str) -> frozenset[str]:
    """Its words, with "hepatic" read as "liver", and every kind of lesion as one."""
    return frozenset(map(_subject, re.findall(r"[a-z]+", text.lower())))


def _subject(word: str) -> str:
    if is_lesion(word):
        return "lesion"
    return next((noun for stem, noun in _NOUNS.items() if word.startswith(stem)), word).removesuffix("s")
