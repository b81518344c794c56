"""Which of a sample's masks its answer rests on."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from medreview.domain.flag import Flag
from medreview.domain.sample import Sample
from medreview.imaging.colours import is_lesion

_SIDES = frozenset({"left", "right"})
_FAT = frozenset({"fat", "fatty", "steatosi"})  # It is judged against the spleen's attenuation.
_ANY_MASK = frozenset({"mask", "label", "seg", "segmentation", "structure", "organ", "gt", "roi"})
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
    return _masks_about(sample, subjects_of(" ".join([sample.question, *targets])))


def _masks_about(sample: Sample, asked: frozenset[str]) -> Iterator[tuple[int, str]]:
    if asked.isdisjoint(_SIDES):
        asked |= _SIDES
    for index, name in sample.mask_names():
        if subjects_of(name) and subjects_of(name) <= asked:
            yield index, name


def masks_rested_on(sample: Sample) -> list[tuple[int, str]]:
    """A question that names none rests on the lesions, or else on the only mask there is."""
    every = sample.mask_names()
    lesions = [each for each in every if is_lesion(each[1])]
    sole = every if len({name for _, name in every}) == 1 else []
    return list(masks_named(sample)) or lesions or sole


def masks_judged_by(sample: Sample) -> set[tuple[int, str]]:
    """What a reader must have on screen to judge it.

    Besides those that it rests on, these are the ones that its options name, and files whose names do not
    say what they hold.
    """
    texts = list(sample.options.values())
    if not _FAT.isdisjoint(subjects_of(sample.question)):
        texts.append("spleen")
    spoken_of = [mask for text in texts for mask in _masks_about(sample, subjects_of(text))]
    unnamed = [mask for mask in sample.mask_names() if subjects_of(mask[1]) <= _ANY_MASK]
    return {*masks_rested_on(sample), *spoken_of, *unnamed}


def masks_relied_on(sample: Sample, flags: Iterable[Flag]) -> list[tuple[int, str]]:
    """Every mask whose fault could spoil the sample, the likeliest first. If nothing tells, that is all.

    Besides those that it rests on, these are the ones that the audit measured its answer from, and the
    ones that its answer, trace or boxes speak of.
    """
    every = sample.mask_names()
    measured = [(flag.evidence.image or 0, name) for flag in flags for name in flag.evidence.structures]
    found = [each for each in measured if each in every] + masks_rested_on(sample)
    texts = [sample.answer, *(step.text for step in sample.trace), *(each.label for each in sample.regions)]
    if not any(masks_named(sample)):  # As in "Which organ is the largest?"
        texts += sample.options.values()
    if not _FAT.isdisjoint(subjects_of(sample.question)):
        texts.append("spleen")
    # "The kidney", in a trace, is the one that was asked about.
    sides = _SIDES & subjects_of(sample.question)
    spoken_of = [mask for text in texts for mask in _masks_about(sample, subjects_of(text) | sides)]
    if not found:
        spoken_of += every
    return list(dict.fromkeys(found + spoken_of))


@lru_cache(4096)
def subjects_of(text: str) -> frozenset[str]:
    """Its words, with "hepatic" read as "liver", and every kind of lesion as one."""
    return frozenset(map(_subject, re.findall(r"[a-z]+", text.lower())))


def _subject(word: str) -> str:
    if is_lesion(word):
        return "lesion"
    return next((noun for stem, noun in _NOUNS.items() if word.startswith(stem)), word).removesuffix("s")
