"""Questions whose answer is a number."""

from dataclasses import replace

from medreview.evidence.ct.answer import Answer, counted, shown
from medreview.evidence.ct.names import Target
from medreview.evidence.ct.scan import NoEvidence
from medreview.evidence.ct.tools import rule_text
from medreview.evidence.ct.working import Working

_LEAST_DIVISOR_HU = 10  # A ratio to less than this is mostly noise.


def _with_lesions(work: Working, *organs: Target) -> str:
    """Said wherever lesions were looked for, so that it does not tell whether there are any."""
    return "Include any lesions." if any(work.scan.masks(each.of_kind("lesion")) for each in organs) else ""


def _needs_some(work: Working, lesion: Target) -> None:
    work.needs_every(lesion)
    if not work.scan.lesions(lesion):
        work.objections.append(f"the masks hold no {lesion}")


def organ_volume(work: Working, organ: Target) -> Answer:
    volume, name = work.volume(organ), work.called(organ)
    finding = f"the volume of {name} is {shown(volume, 'cm³')}"
    question = f"What is the volume of {name}, in cm³?"
    return Answer(question, volume, finding, _with_lesions(work, organ), "cm³")


def combined_volume(work: Working, *organs: Target) -> Answer:
    volumes, names = [work.volume(organ) for organ in organs], " and ".join(map(work.called, organs))
    finding = f"{names} measure {' + '.join(map(shown, volumes))} = {shown(sum(volumes), 'cm³')}"
    question = f"What is the combined volume of {names}, in cm³?"
    return Answer(question, sum(volumes), finding, _with_lesions(work, *organs), "cm³")


def organ_hu(work: Working, organ: Target) -> Answer:
    mean, name = work.hu(organ), work.imaged(organ)
    finding = f"the mean attenuation of {name} is {shown(mean, 'HU')}"
    question = f"What is the mean attenuation of {name}, in HU?"
    return Answer(question, mean, finding, _with_lesions(work, organ), "HU")


def ratio_of(work: Working, first: Target, second: Target) -> tuple[float, str]:
    upper, lower = work.hu(work.rest_of(first)), work.hu(work.rest_of(second))
    if lower < _LEAST_DIVISOR_HU:
        raise NoEvidence(f"the {second} measures {shown(lower, 'HU')}, too little for a ratio")
    ratio = upper / lower
    division = f"{shown(upper)} / {shown(lower, 'HU')} = {shown(ratio, 'ratio')}"
    return ratio, f"the {first}-to-{second} ratio is {division}"


def hu_ratio(work: Working, first: Target, second: Target) -> Answer:
    ratio, finding = ratio_of(work, first, second)
    if ratio <= 0:
        work.objections.append(f"the {first} measures below 0 HU, so a ratio means little")
    question = f"What is the {first}-to-{second} attenuation ratio?"
    return Answer(question, ratio, finding, "Use each organ's mean HU, without any lesions.", "ratio")


def lesion_volume(work: Working, lesion: Target) -> Answer:
    volume = work.volume(lesion)
    _needs_some(work, lesion)
    question = f"What is the total {lesion.noun} volume in {work.imaged(lesion.organ)}, in cm³?"
    name = f"the {lesion}" if lesion.largest else f"the total {lesion}"
    return Answer(question, volume, f"{name} volume is {shown(volume, 'cm³')}", unit="cm³")


def burden_of(work: Working, lesion: Target) -> tuple[float, str]:
    part, whole = work.volume(lesion), work.volume(lesion.organ)
    percent = 100 * part / whole
    division = f"{shown(part, 'cm³')} / {shown(whole, 'cm³')} = {shown(percent, '%')}"
    return percent, f"the {lesion} burden is {division}"


def burden(work: Working, lesion: Target) -> Answer:
    percent, finding = burden_of(work, lesion)
    _needs_some(work, lesion)
    if percent < 0.01:
        work.objections.append(f"the {lesion} burden is below 0.01%")
    question = f"What percentage of the volume of {work.called(lesion.organ)} is {lesion.noun}?"
    return Answer(question, percent, finding, "The organ's volume includes its lesions.", "%")


def count(work: Working, lesion: Target) -> Answer:
    number = len(work.lesions(replace(lesion, largest=False)))
    if not number and not work.scan.shows(lesion.organ):
        work.objections.append(f"no mask shows that the scan takes in {work.called(lesion.organ)}")
    question = f"How many {lesion.noun}s are there in {work.imaged(lesion.organ)}?"
    finding = f"the masks hold {counted(number, str(lesion))}"
    return Answer(question, number, finding, rule_text(work.scan.rules, "counting"), "count")


def diameter(work: Working, lesion: Target) -> Answer:
    lesion = work.one(lesion)
    length, name = work.diameter_mm(lesion), work.called(lesion)
    every = work.scan.lesions(replace(lesion, largest=False))
    convention = "Measure in any direction."
    if len(every) > 1:
        convention = "Measure in any direction; the largest is that of greatest volume."
    longest = max(map(work.scan.diameter_mm, every))
    question = f"What is the greatest diameter of {name}, in mm?"
    finding = f"{name} measures {shown(length, 'mm')}"
    return Answer(question, length, finding, convention, "mm", also=[longest])


def hu_difference(work: Working, lesion: Target) -> Answer:
    found = work.scan.lesions(lesion)
    if len(found) < 2:
        lesion = work.one(lesion)
    own, rest = work.hu(lesion), work.hu(work.rest_of(lesion.organ))
    name, organ = work.called(lesion), work.called(lesion.organ)
    work.needs_every(replace(lesion, largest=False))
    finding = (
        f"{name} ({shown(own, 'HU')}) and the rest of {organ} ({shown(rest, 'HU')}) "
        f"differ by {shown(abs(own - rest), 'HU')}"
    )
    largest = [(each.measures.mean or 0) - rest for each in found[:1]]
    also = [sign * value for value in (own - rest, *largest) for sign in (1, -1)]
    question = f"By how many HU does the mean attenuation of {name} differ from that of the rest of {organ}?"
    return Answer(
        question, abs(own - rest), finding, "Give the absolute difference.", "HU difference", also=also
    )
