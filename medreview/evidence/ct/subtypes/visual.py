"""Comparisons: between organs, between lesions, and of a lesion with its organ."""

from collections.abc import Mapping
from dataclasses import replace

from medreview.evidence.ct.answer import Answer, counted, shown, yes_or_no
from medreview.evidence.ct.names import ROMAN, Target
from medreview.evidence.ct.scan import CutByScanEdge
from medreview.evidence.ct.subjects import LEFT_KIDNEY, RIGHT_KIDNEY
from medreview.evidence.ct.subtypes.measurement import burden_of
from medreview.evidence.ct.working import Working

SAME = "The same"
_SAME_WORDS = r"\b(same|equal|similar|symmetric|comparable|neither|both)|\bno (\w+ )?(difference|asymmetry)"
_ATTENUATIONS = {
    "Hypoattenuating": r"\bhypo|\blow|\bdarker",
    "Isoattenuating": r"\biso|\bsimilar|\bsame",
    "Hyperattenuating": r"\bhyper|\bhigh|\bbrighter",
}
_ORGAN_WORDS = {"kidney": "(kidney|renal)", "liver": "(liver|hepatic)", "pancreas": "pancrea"}


def option_for(place: Target) -> str:
    return str(place).removeprefix("liver ").capitalize()


def options_for(*places: Target) -> dict[str, str]:
    return {option_for(place): _wordings(place, places) for place in places}


def _wordings(place: Target, among: tuple[Target, ...]) -> str:
    last = place.site.split()[-1]
    if last.isdigit():
        return rf"(\bsegment ?|^)({last}|{ROMAN[int(last) - 1]})\b"
    if len({each.site.split()[0] for each in among}) == 1:
        return rf"\b{place.side or last}\b"
    name = _ORGAN_WORDS.get(place.site, place.site)
    return rf"\b{place.side} {name}|\b{name} {place.side}|^(the )?{name}$" if place.side else rf"\b{name}"


def greater(
    work: Working, question: str, values: Mapping[Target, float], finding: str, exact: bool = False
) -> Answer:
    (first, most), (_, least) = sorted(values.items(), key=lambda item: -item[1])
    differs, convention = most > least, ""
    if not exact:
        rule = work.rule("equal_size")
        margin = rule["percent"] * work.scan.convention.slack
        differs, convention = differs and work.above(100 * (most - least) / most, margin), rule["said"]
    choices = options_for(*values) | {SAME: _SAME_WORDS}
    return Answer(question, option_for(first) if differs else SAME, finding, convention, choices=choices)


def larger_kidney(work: Working) -> Answer:
    volumes = {kidney: work.volume(kidney) for kidney in (RIGHT_KIDNEY, LEFT_KIDNEY)}
    right, left = (shown(volume, "cm³") for volume in volumes.values())
    finding = f"the right kidney measures {right} and the left {left}"
    return greater(work, "Which kidney has the larger volume?", volumes, finding)


def _load(work: Working, lesion: Target, basis: str) -> tuple[float, str]:
    work.needs_every(lesion)
    if basis == "count":
        number = len(work.lesions(lesion))
        return number, f"the {lesion} count is {number}"
    if basis == "volume":
        volume = work.volume(lesion)
        return volume, f"the {lesion} volume is {shown(volume, 'cm³')}"
    return burden_of(work, lesion)


def _heavier(work: Working, question: str, lesions: list[Target], basis: str) -> Answer:
    loads = {each.organ: _load(work, each, work.scan.convention.basis or basis) for each in lesions}
    for organ in loads:
        if work.present(organ).is_cut:
            work.doubts.append(f"the scan's edge cuts the {organ}, so lesions may be out of sight")
    if not any(load for load, _ in loads.values()):
        work.objections.append(f"the masks hold no {lesions[0].noun} to compare")
    finding = " and ".join(said for _, said in loads.values())
    return greater(work, question, {organ: load for organ, (load, _) in loads.items()}, finding)


def kidney_asymmetry(work: Working, lesion: Target) -> Answer:
    sides = [replace(lesion, side=side, largest=False) for side in ("right", "left")]
    return _heavier(work, f"Which kidney holds the greater {lesion.noun} volume?", sides, "volume")


def heavier_burden(work: Working, first: Target, second: Target) -> Answer:
    organs = f"{work.called(first.organ)} or {work.called(second.organ)}"
    question = f"Which has the greater {first.noun} burden as a share of its own volume, {organs}?"
    return _heavier(work, question, [first, second], "share")


def outlier(work: Working, lesion: Target) -> Answer:
    lesion = replace(lesion, largest=False)
    found, rule = work.lesions(lesion), work.rule("lesion_outlier")
    question = f"Is the largest {lesion} an outlier in size?"
    if len(found) < max(rule["lesions"], 2):
        too_few = f"there are fewer than {rule['lesions']} {lesion}s"
        remarks = work.doubts if len(found) > 1 else work.objections
        remarks.append(too_few)
        return yes_or_no(question, False, f"the masks hold {counted(len(found), str(lesion))}")
    if any(each.is_cut for each in found):
        raise CutByScanEdge(lesion)
    for rank, part in zip(("largest", "second largest"), found, strict=False):
        work.observe(
            f"the {rank} measures {shown(part.volume_cm3, 'cm³')}", part, f"{rank} {lesion}", "measurement"
        )
    times = found[0].volume_cm3 / found[1].volume_cm3
    finding = f"the largest {lesion} has {shown(times)} times the volume of the second"
    return yes_or_no(question, work.above(times, rule["times"]), finding, rule["said"])


def attenuation(work: Working, lesion: Target) -> Answer:
    lesion = work.one(lesion)
    own, rest = work.hu(lesion), work.hu(work.rest_of(lesion.organ))
    rule, name, organ = work.rule("lesion_attenuation"), work.called(lesion), work.called(lesion.organ)
    differs = work.above(abs(own - rest), rule["hu"] * work.scan.convention.slack)
    value = "Isoattenuating"
    if differs:
        value = "Hyperattenuating" if own > rest else "Hypoattenuating"
    finding = f"{name} measures {shown(own, 'HU')} and the rest of {organ} {shown(rest, 'HU')}"
    question = f"How does {name} compare in attenuation with the rest of {organ}?"
    return Answer(question, value, finding, rule["said"], choices=_ATTENUATIONS)
