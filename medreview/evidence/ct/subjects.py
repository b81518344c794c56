"""What a question is about: those that a scan offers, and the one that an imported question means."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from medreview.domain.sample import Sample
from medreview.evidence.ct.names import ORGANS, PLACES, SIDES, Target, target_of
from medreview.evidence.ct.scan import NoEvidence, Scan

Subject = tuple[Target, ...]
SOLID = ("liver", "kidney", "pancreas", "spleen")  # A lesion is not weighed against gas or bowel contents.
LIVER, SPLEEN, PANCREAS, KIDNEYS = map(Target, ("liver", "spleen", "pancreas", "kidney"))
LEFT_KIDNEY, RIGHT_KIDNEY = Target("kidney", "left"), Target("kidney", "right")
_ORGANS = (LIVER, SPLEEN, PANCREAS, LEFT_KIDNEY, RIGHT_KIDNEY)

_PAIRED = "(?:kidneys?|renal|lungs?|adrenals?)"
_ORGAN = re.compile(
    rf"\b(?:(?:left|right) {_PAIRED}|{_PAIRED}(?: (?:left|right)\b(?! {_PAIRED}))?"
    r"|liver|hepatic|spleen|splenic|pancreas|pancreatic|colon|gall ?bladder|stomach|duodenum|aorta)\b"
)
_BOTH_SIDES = re.compile(r"\b(left|right) (?:and |or |to |versus |vs )?(?:the )?(left|right) kidneys?")
_NUMBER = r"(?:[1-8]|i{1,3}|iv|vi{0,3})\b"
_SEGMENTS = re.compile(rf"\bsegments? ?({_NUMBER})(?: (?:and|or|vs|versus) ({_NUMBER}))?")
_KIND = re.compile(r"\b(?:tumou?r|cyst|pdac|pnet)s?\b")
# Parts and selections that no mask here stands for.
_NARROWER = re.compile(
    r"\b(?:lobes?|poles?|cortex|medulla|smallest|uncinate)\b"
    r"|\b(?:than|over|least|above|under) \d+ ?(?:\d+ ?)?[cm]m\b"
)


def plain_words(text: str) -> str:
    return " ".join(re.findall(r"[a-z0-9]+", text.casefold()))


def stem_of(question: str) -> str:
    """Without the convention that may follow it."""
    return plain_words(question.partition("?")[0][-2000:])


@dataclass(frozen=True)
class Mentions:
    organs: Subject
    places: Subject
    kind: str
    largest: bool
    both_sides: bool

    @classmethod
    def of(cls, sample: Sample) -> "Mentions":
        """The wording decides. The record's fields fill in what it leaves out."""
        text = _BOTH_SIDES.sub(r"\1 kidney and \2 kidney", stem_of(sample.question))
        if _NARROWER.search(text):
            raise NoEvidence("the question is about a part that has no mask")
        said, listed = _organs_in(text), _listed(sample.anatomy or "")
        if len(listed) > len(said) or (said == (KIDNEYS,) and "kidneys" not in text and len(listed) == 1):
            said = listed if {each.site for each in said} <= {each.site for each in listed} else said
        places = [f"segment {number}" for found in _SEGMENTS.findall(text) for number in found if number]
        places += [
            f"pancreas {part}" for part in re.findall(r"\b(?:head|body|tail)\b", text) if PANCREAS in said
        ]
        kinds = {target_of(word).kind for word in _KIND.findall(text)}
        if not kinds:
            kinds = {target_of(str(getattr(sample, "lesion", ""))).kind}
        kind = kinds.pop() if len(kinds) == 1 else None
        largest = re.search(r"\b(largest|biggest|dominant)\b", text) is not None
        both_sides = re.search(r"\b(kidneys|both|bilateral|total|combined|right)\b", text) is not None
        return cls(said, tuple(dict.fromkeys(map(target_of, places))), kind or "lesion", largest, both_sides)

    def organ(self, site: str | None = None) -> Target:
        organs = [each for each in self.organs if site in (None, each.site)]
        if site and not organs:
            return Target(site)
        if len({each.site for each in organs}) != 1:
            raise NoEvidence("the question does not name one organ")
        return organs[0] if len(organs) == 1 else Target(organs[0].site)


def _organs_in(text: str) -> Subject:
    named = dict.fromkeys(map(target_of, _ORGAN.findall(text)))
    sided = {each.site for each in named if each.side}
    return tuple(each for each in named if each.side or each.site not in sided)


def _listed(field: str) -> Subject:
    names = [name for name in re.split(r"[,;/&+]|\band\b", field[:200]) if name.strip()]
    return tuple(each for name in names for each in _organs_in(plain_words(name)) or [target_of(name)])


@dataclass(frozen=True)
class Subjects:
    offered: Callable[[Scan], Sequence[Subject]]
    meant: Callable[[Mentions], Subject]


def _exactly(count: int, targets: Subject) -> Subject:
    if len(targets) != count:
        raise NoEvidence("the question does not say what it is about")
    return targets


def _whole(said: Mentions, site: str | None = None) -> Target:
    _exactly(0, said.places)
    return said.organ(site)


def _lesion_targets(scan: Scan, sites: Sequence[str] = ()) -> list[Target]:
    outlined = list(map(target_of, scan.ref.masks))
    organs = ORGANS.union(mask.site for mask in outlined if mask.site and not mask.is_lesion)
    masks = (mask for mask in outlined if mask.is_lesion and mask.site in organs)
    found = {
        Target(mask.site, kind="tumor" if mask.kind in ("pdac", "pnet") else mask.kind) for mask in masks
    }
    wanted = [each for each in found if not sites or each.site in sites]
    if not wanted and len(sites) == 1:
        raise NoEvidence(f"there is no {Target(sites[0], kind='lesion')} mask")
    if not wanted:
        raise NoEvidence("there is no suitable lesion mask" if found else "there is no lesion mask")
    return sorted(wanted, key=lambda each: each.name)


def _some_places(count: int) -> Callable[[Scan], list[Subject]]:
    sites = ("liver",) if count == 2 else tuple(PLACES)
    return lambda scan: [
        (lesion, *places)
        for lesion in _lesion_targets(scan, sites)
        for places in combinations(map(target_of, PLACES[lesion.site]), count)
    ]


def _meant_places(count: int) -> Callable[[Mentions], Subject]:
    def meant(said: Mentions) -> Subject:
        places = _exactly(count, said.places or tuple(each for each in said.organs if each.side))
        return (Target(places[0].site.split()[0], kind=said.kind), *places)

    return meant


def always(name: str) -> Subjects:
    """The subtype itself says what it is about. A question may add a side, or "the largest"."""
    target = target_of(name)
    return Subjects(
        lambda scan: [(target,)],
        lambda said: (
            replace(target, side=_whole(said, target.site).side, largest=target.largest and said.largest),
        ),
    )


def lesions(*sites: str, largest: bool = False, by_side: bool = True) -> Subjects:
    """Those of these organs, or of any. Each kidney is asked about apart, unless the side is the answer."""

    def offered(scan: Scan) -> list[Subject]:
        has_sides = by_side and scan.masks(LEFT_KIDNEY) + scan.masks(RIGHT_KIDNEY)
        return [
            (replace(each, side=side, largest=largest),)
            for each in _lesion_targets(scan, sites)
            for side in (SIDES if has_sides and each.site == "kidney" else [None])
        ]

    def meant(said: Mentions) -> Subject:
        site = sites[0] if len(sites) == 1 else None
        organ = _whole(said, site) if by_side else Target(said.organ(site).site)
        return (organ.of_kind(said.kind, largest or said.largest),)

    return Subjects(offered, meant)


def _one_organ(said: Mentions) -> Subject:
    if _whole(said) == KIDNEYS and not said.both_sides:
        raise NoEvidence("the question does not say which kidney it means")
    return (said.organ(),)


def _several_organs(said: Mentions) -> Subject:
    if said.organs == (KIDNEYS,):
        return LEFT_KIDNEY, RIGHT_KIDNEY
    return _exactly(max(len(said.organs), 2), said.organs)


NOTHING = Subjects(lambda scan: [()], lambda said: ())
ORGAN = Subjects(lambda scan: [(each,) for each in _ORGANS], _one_organ)
ORGAN_AND_SPLEEN = Subjects(
    lambda scan: [(LIVER, SPLEEN), (PANCREAS, SPLEEN)], lambda said: _exactly(2, said.organs)
)
SEVERAL_ORGANS = Subjects(lambda scan: list(combinations(_ORGANS, 2)), _several_organs)
LESIONS_IN_A_PLACE = Subjects(_some_places(1), _meant_places(1))
LESIONS_IN_TWO_PLACES = Subjects(_some_places(2), _meant_places(2))
LESIONS_OF_TWO_ORGANS = Subjects(
    lambda scan: [
        (a, b)
        for a, b in combinations(_lesion_targets(scan, SOLID), 2)
        if a.site != b.site and a.kind == b.kind
    ],
    lambda said: tuple(organ.of_kind(said.kind) for organ in _exactly(2, said.organs)),
)
