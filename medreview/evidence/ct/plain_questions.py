"""A plain question on one outlined structure's volume, mean HU or diameter, whatever its task is called.

Each word must be the measure's, the structure's or filler. So "the volume of the liver after surgery" and
"the maximum HU" are left alone.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from medreview.domain.sample import Sample
from medreview.evidence.ct.answer import Answer
from medreview.evidence.ct.names import ORGANS, Target, masks_for, target_of
from medreview.evidence.ct.scan import NoEvidence
from medreview.evidence.ct.subjects import stem_of
from medreview.evidence.ct.subtypes import measurement
from medreview.evidence.ct.working import Working

_LONGEST = r"(?:(?:longest|greatest|largest|maximum|maximal|max|axial|3d|long axis) )"
_MEASURES = {
    "volume": re.compile(r"\bvolume\b"),
    "hu": re.compile(r"\b(?:mean |average )?(?:ct )?(?:attenuation|density|hu|hounsfield)\b"),
    "diameter": re.compile(rf"\b{_LONGEST}{{0,3}}diameter\b|\b{_LONGEST}{{1,3}}dimension\b"),
}
_SIZE = re.compile(r"\b(?:how (?:large|big)|size)\b")  # The answer's unit tells which measure is meant.
_SIZE_UNITS = {"volume": r"\d ?(?:cm\^?[3³]|ml\b|cc\b)", "diameter": r"\d ?[cm]m\b(?!\^)"}
_FILLER = re.compile(
    r"\b(?:what|s|is|are|the|this|that|of|in|on|for|please|give|state|report|measured?|calculate|compute"
    r"|total|whole|entire|patient|ct|mri|scan|image|value|units?|cubic|any direction"
    r"|[cm]m(?: ?3)?|ml|cc|(?:centi|milli)(?:met|lit)(?:re|er)s?)\b"
)
_ALL = re.compile(r"\b(?:total|kidneys|lungs|glands|tumou?rs|lesions|cysts|nodules|masses|metastases)\b")


@dataclass(frozen=True)
class PlainQuestion:
    measure: str
    target: Target
    means_all: bool  # Of several lesions, or of a pair.

    def answer(self, work: Working, target: Target) -> Answer:
        if self.measure == "hu" and not work.scan.image.in_hounsfield_units:
            raise NoEvidence("the image is not in Hounsfield units")
        answer = self._function(target)(work, target)
        lesions = work.scan.lesions(target) if target.is_lesion and not self.means_all else []
        if len(lesions) > 1:
            work.cautions.append(f"the question does not say which of {len(lesions)} {target.noun}s it means")
            largest = self._function(target)(Working(work.scan), replace(target, largest=True))
            return replace(answer, also=[*answer.also, largest.value])
        return answer

    def _function(self, target: Target) -> Callable[[Working, Target], Answer]:
        volume = measurement.lesion_volume if target.is_lesion else measurement.organ_volume
        return {"volume": volume, "hu": measurement.organ_hu, "diameter": measurement.diameter}[self.measure]


def plain_question(sample: Sample) -> PlainQuestion | None:
    """None unless the first image has the structure's mask."""
    if (read := _read(sample.question)) is None:
        return None
    measure, named, means_all = read
    if measure is None:
        units = (name for name, unit in _SIZE_UNITS.items() if re.search(unit, sample.answer[:300].lower()))
        measure = next(units, None)
    target = _among(named, sample.images[0].masks)
    # An organ's diameter, such as the aorta's, is not the longest line through its mask.
    if measure is None or target is None or (measure == "diameter" and not target.is_lesion):
        return None
    is_paired = any(target_of(name).side for name in masks_for(target, sample.images[0].masks))
    if is_paired and not (target.side or target.is_lesion or means_all):
        return None
    return PlainQuestion(measure, target, means_all)


@lru_cache(4096)
def _read(question: str) -> tuple[str | None, Target, bool] | None:
    stem = stem_of(question)
    measures = [name for name, words in _MEASURES.items() if words.search(stem)]
    if measures[1:] or not (measures or _SIZE.search(stem)):
        return None
    rest = _FILLER.sub("", (_MEASURES[measures[0]] if measures else _SIZE).sub("", stem))
    if {"left", "right"} <= set(rest.split()):
        return None
    return next(iter(measures), None), target_of(rest), _ALL.search(stem) is not None


def _among(named: Target, masks: Iterable[str]) -> Target | None:
    """Its words may come in another order than the mask's, and "the tumour" may leave out its organ."""
    sites = {each.site for each in map(target_of, masks) if each.is_lesion == named.is_lesion}
    words = set(named.site.split())
    alike = [site for site in sites if set(site.split()) in (words, words | {"lung"} if words else words)]
    if not alike and not words and named.is_lesion and len(sites) == 1:
        alike = [site for site in sites if site in ORGANS]
    target = replace(named, site=min(alike, default=named.site))
    return target if masks_for(target.of_kind("lesion") if target.is_lesion else target, masks) else None
