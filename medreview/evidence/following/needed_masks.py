"""The masks that a sample's answer is worked out from, as far as that is known without reading a file."""

from collections.abc import Iterator
from functools import lru_cache

from medreview.domain.decision import MaskName
from medreview.domain.sample import Sample
from medreview.evidence.ct.asked import asked_by
from medreview.evidence.ct.names import PLACES, Target, masks_for, target_of
from medreview.evidence.ct.subjects import KIDNEYS, LIVER, PANCREAS, SPLEEN, Subject
from medreview.evidence.ct.subtypes.pancreas import ARTERIES, VEINS
from medreview.evidence.mri.judging import attributes_asked, is_on_brain_mri, lesion_masks
from medreview.evidence.resting_masks import masks_relied_on
from medreview.evidence.rules import load_rules

# What a subtype reads besides its subject.
_ALSO: dict[str, Subject] = {
    "splenomegaly detection": (SPLEEN,),
    "splenomegaly grading": (SPLEEN,),
    "portal hypertension assessment": (SPLEEN,),
    "kidney volume comparison": (KIDNEYS,),
    "fatty liver": (LIVER, SPLEEN),
    "hepatic steatosis grading": (LIVER,),
    "pancreatic steatosis": (PANCREAS, SPLEEN),
    "pancreatic tumor staging": tuple(map(Target, ARTERIES)),
    "pancreatic lesion resectability": tuple(map(Target, ARTERIES + VEINS)),
    "PDAC vs PNET classification": (PANCREAS,),
}
_AGAINST_THE_ORGAN = (
    "tumor burden percentage",
    "bilateral kidney asymmetry",
    "multi-organ lesion burden comparison",
    "largest lesion attenuation",
    "tumor organ HU difference",
)
# These read an organ away from its lesions, so they also rest on there being none.
_ON_PARENCHYMA = (
    "organ HU ratio",
    "fatty liver",
    "hepatic steatosis grading",
    "pancreatic steatosis",
    "largest lesion attenuation",
    "tumor organ HU difference",
    "PDAC vs PNET classification",
)
_BY_PLACE = (
    "largest lesion location",
    "lesion count by location",
    "inter-segment comparison",
    "liver lesion clustering",
)


def has_rule(sample: Sample) -> bool:
    """Whether masks could settle it."""
    return bool(_by_rule(sample))


def masks_needed(sample: Sample) -> list[MaskName]:
    """For a sample that no rule answers, the masks whose fault could spoil it."""
    return [(0, name) for name in _by_rule(sample)] or masks_relied_on(sample, ())


def _by_rule(sample: Sample) -> tuple[str, ...]:
    if is_on_brain_mri(sample) and attributes_asked(sample):
        return tuple(lesion_masks(sample, load_rules("mri")))
    asked = asked_by(sample)
    if asked is None:
        return ()
    neighbours = load_rules("ct")["adjacent_organ"]["organs"] if asked.name == "adjacent organ" else ()
    return _on_ct(asked.name, asked.subject, tuple(sample.images[0].masks), tuple(neighbours))


@lru_cache(4096)
def _on_ct(
    name: str, subject: Subject, masks: tuple[str, ...], neighbours: tuple[str, ...]
) -> tuple[str, ...]:
    found = [mask for target in subject for mask in _own_masks(target, masks)]
    if subject and not found:
        return ()
    others = [
        *_read_besides(name, subject),
        *(each for each in map(target_of, neighbours) if each.site != subject[0].site),
    ]
    if name in _ON_PARENCHYMA:
        others += [each.of_kind("lesion") for each in (*subject, *others)]
    found += [mask for target in others for mask in masks_for(target, masks)]
    return tuple(dict.fromkeys(found))


def _own_masks(target: Target, masks: tuple[str, ...]) -> list[str]:
    own = masks_for(target, masks)
    if not target.is_lesion:
        return own
    if not own:  # A mask of a broader kind may rule it out.
        broader = (target.of_kind("tumor"),) if target.kind in ("pdac", "pnet") else ()
        fitting = (masks_for(each, masks) for each in (*broader, target.of_kind("lesion")))
        own = next(filter(None, fitting), [])
    if target.side and any(target_of(name).side is None for name in own):
        own += masks_for(Target(target.site), masks)  # The organs tell which side a lesion is on.
    return own


def _read_besides(name: str, subject: Subject) -> Iterator[Target]:
    yield from _ALSO.get(name, ())
    if name in _AGAINST_THE_ORGAN:
        yield from (each.organ for each in subject)
    if name in _BY_PLACE:
        yield from map(target_of, PLACES.get(subject[0].site, ()))
