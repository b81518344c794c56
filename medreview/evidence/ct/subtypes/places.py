"""Where lesions lie: in which slice, segment or side, and beside what."""

from collections import Counter
from dataclasses import replace
from math import inf

from medreview.evidence.ct.answer import Answer, counted, shown
from medreview.evidence.ct.contact import gaps_mm
from medreview.evidence.ct.names import PLACES, Target, target_of
from medreview.evidence.ct.part import Part
from medreview.evidence.ct.scan import NoEvidence
from medreview.evidence.ct.subtypes.visual import greater, option_for, options_for
from medreview.evidence.ct.tools import rule_text
from medreview.evidence.ct.working import Working

_CLUSTERINGS = {
    "Highly clustered": r"\bhigh",
    "Somewhat clustered": r"\bsomewhat|\bmoderate|\bpartl",
    "Widely distributed": r"\bwide|\bscatter|\bdiffuse|\bdispers|\bnot clustered",
}
_NO_NEIGHBOUR = "No organ is that near"
_PLACE_WORDS = {"liver": "Couinaud segment", "pancreas": "part of the pancreas", "kidney": "kidney"}


def _places(work: Working, site: str) -> dict[Target, Part]:
    if site not in PLACES:
        raise NoEvidence(f"the {site} has no parts to name")
    places = [target_of(name) for name in PLACES[site]]
    if not all(work.scan.masks(place) for place in places):
        raise NoEvidence(f"not every {_PLACE_WORDS[site]} has a mask")
    for place in places:
        work.rests_on(place)
    return {place: part for place in places if (part := work.scan.part(place))}


def _shares(work: Working, lesion: Part, places: dict[Target, Part]) -> dict[Target, int]:
    """Its voxels in each place that it reaches, the most first."""
    overlaps = Counter({place: lesion.overlap(part) for place, part in places.items()})
    ranked = (+overlaps).most_common()
    if sum(overlaps.values()) < lesion.measures.voxels / 2:
        raise NoEvidence("a lesion lies mostly outside the masks that would place it")
    if ranked[1:] and ranked[1][1] > 0.9 * ranked[0][1]:
        work.doubts.append(
            f"a lesion lies as much in {work.called(ranked[0][0])} as in {work.called(ranked[1][0])}"
        )
    return dict(ranked)


def _counts_by_place(work: Working, lesion: Target, weigh: bool = False) -> Counter[Target]:
    places, by_place = _places(work, lesion.site), Counter[Target]()
    for number, part in enumerate(work.lesions(lesion), 1):
        shares = _shares(work, part, places)
        main_place = next(iter(shares))
        if weigh and work.scan.convention.basis == "volume":
            by_place.update(shares)
        else:
            by_place.update(list(shares) if work.scan.convention.basis == "reach" else [main_place])
        if number <= 12:  # Beyond that, a list is no longer read.
            name = f"{lesion} {number}"
            work.observe(
                f"{name} ({shown(part.volume_cm3, 'cm³')}) belongs to {work.called(main_place)}", part, name
            )
    if not by_place:
        work.objections.append(f"the masks hold no {lesion}")
    return by_place


def _whole_place(work: Working, place: Target) -> None:
    if work.present(place).is_cut:
        work.objections.append(f"the scan's edge cuts {work.called(place)}")


def location(work: Working, lesion: Target) -> Answer:
    places = _places(work, lesion.site)
    lesion = work.one(lesion)
    part = work.present(lesion)
    shares, name = _shares(work, part, places), work.called(lesion)
    main_place, voxels = next(iter(shares.items()))
    work.segment(main_place)
    finding = f"{100 * voxels / part.measures.voxels:.0f}% of {name} lies in {work.called(main_place)}"
    question = f"In which {_PLACE_WORDS[lesion.site]} does most of {name} lie?"
    if lesion.site == "kidney":
        question = f"In which kidney is {name.replace('kidney ', '')}?"
    choices = options_for(*map(target_of, PLACES[lesion.site]))
    also = [option_for(place) for place, share in shares.items() if share > voxels / 3]
    return Answer(question, option_for(main_place), finding, choices=choices, also=also)


def count_in_place(work: Working, lesion: Target, place: Target) -> Answer:
    number, name = _counts_by_place(work, lesion)[place], work.called(place)
    _whole_place(work, place)
    work.opens_here()
    convention = " ".join(rule_text(work.scan.rules, rule) for rule in ("lesion_location", "counting"))
    finding = f"{name} holds {counted(number, lesion.noun)}"
    return Answer(f"How many {lesion.noun}s are there in {name}?", number, finding, convention, "count")


def fuller_segment(work: Working, lesion: Target, first: Target, second: Target) -> Answer:
    by_place = _counts_by_place(work, lesion, weigh=True)
    counts = {place: by_place[place] for place in (first, second)}
    for place in counts:
        _whole_place(work, place)
    if not any(counts.values()):
        work.objections.append(f"some segments hold no {lesion.noun} to compare")
    finding = " and ".join(
        f"{place} holds {counted(number, lesion.noun)}" for place, number in counts.items()
    )
    question = f"Which holds more {lesion.noun}s, {first} or {option_for(second).lower()}?"
    answer = greater(work, question, counts, finding, exact=True)
    return replace(answer, convention=rule_text(work.scan.rules, "lesion_location"))


def clustering(work: Working, lesion: Target) -> Answer:
    by_place, rule = (
        _counts_by_place(work, replace(lesion, largest=False), weigh=True),
        work.rule("liver_clustering"),
    )
    total = by_place.total()
    if total < max(rule["lesions"], 1):
        raise NoEvidence(f"there are fewer than {rule['lesions']} {lesion}s")
    ranked = by_place.most_common(2)
    (fullest, one), two = ranked[0], sum(number for _, number in ranked)
    if 100 * one / total > rule["high_percent"]:
        grade = 0
    elif 100 * two / total >= rule["some_percent"]:
        grade = 1
    else:
        grade = 2
    finding = f"{fullest} holds {one} of the {total} {lesion.noun}s, and the two fullest segments hold {two}"
    question = f"How are the {lesion.noun}s distributed over the segments of {work.imaged(lesion.organ)}?"
    return Answer(question, list(_CLUSTERINGS)[grade], finding, rule["said"], choices=_CLUSTERINGS)


def fullest_slice(work: Working, lesion: Target) -> Answer:
    lesion = work.one(lesion)
    part, image = work.present(lesion), work.scan.image
    if not image.oriented:
        raise NoEvidence("the scan has no orientation")
    index, total, name = part.fullest_slice, image.grid.size[part.axial_axis], work.called(lesion)
    if part.is_cut:
        work.doubts.append(f"the scan's edge cuts {name}")
    text = f"its cross-section is greatest on slice {index + 1}"
    work.observe(text, part.axial_slice(index), "greatest cross-section")
    work.opens_here()
    # The benchmark does not say how it numbers slices: from 0 or 1, from either end, or in percent.
    through = [number for each in part.axial_areas for number in (each, total - 1 - each)]
    also = [value for each in through for value in (each, each + 1, round(100 * each / total))]
    end = "inferior" if image.grid.normal(part.axial_axis)[2] > 0 else "superior"
    question = f"On which axial slice does {name} have its greatest cross-section?"
    finding = f"{name} is at its greatest on axial slice {index + 1} of {total}"
    convention = f"Count from 1 at the {end} end, to {total}."
    return Answer(question, index + 1, finding, convention, "slice", also=also)


def adjacent_organ(work: Working, lesion: Target) -> Answer:
    lesion = work.one(lesion)
    scan, part = work.scan, work.present(lesion)
    listed = map(target_of, scan.rules["adjacent_organ"]["organs"])
    organs = [organ for organ in listed if organ.site != lesion.site and scan.shows(organ)]
    if len(organs) < 2:
        raise NoEvidence("fewer than two other organs have masks")
    rule, name = work.rule("adjacent_organ"), work.called(lesion)
    measured = gaps_mm(part, list(map(scan.present, organs)), 2 * rule["mm"])
    gaps = dict(sorted(zip(organs, measured, strict=True), key=lambda item: item[1]))
    (nearest, gap), (_, next_gap), *_ = gaps.items()
    near = [organ for organ in gaps if gaps[organ] < inf]
    for organ in near:
        work.segment(organ)
    is_adjacent = gap < inf and not work.above(gap, rule["mm"])
    if is_adjacent and next_gap - gap < 1:
        work.doubts.append(f"two organs are equally near {name}")
    finding = f"{name} lies {shown(gap, 'mm')} from the {nearest}"
    if gap == 0:
        finding = f"{name} touches the {nearest}"
    elif gap == inf:
        finding = f"no other outlined organ lies within {2 * rule['mm']:g} mm of {name}"
    # An organ with no mask may be nearer, so the question is about those that have one.
    offered = sorted(list(gaps)[:3], key=str)
    question = f"Which of these organs lies nearest to {name}, and within {rule['mm']:g} mm of it?"
    convention = f"Consider only the {', the '.join(map(str, offered[:-1]))} and the {offered[-1]}."
    choices = {_NO_NEIGHBOUR: r"^(no|none)\b"} | options_for(*gaps)
    value = option_for(nearest) if is_adjacent else _NO_NEIGHBOUR
    also = [*map(option_for, near), _NO_NEIGHBOUR]
    return Answer(question, value, finding, convention, choices=choices, also=also, in_order=True)
