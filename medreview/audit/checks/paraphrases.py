"""Whether two options say the same in other words, as "No change" and "It has remained stable" do."""

import re
from functools import lru_cache
from typing import NamedTuple

from medreview.evidence.synonyms import words_of

# Only for options side by side. In marking a reply, "cardiac" for "heart" would be too generous.
_SAME_WORDS = {
    **dict.fromkeys(("intestine", "intestines", "intestinal", "enteric"), "bowel"),
    **{"gastric": "stomach", "colonic": "colon", "esophageal": "esophagus", "duodenal": "duodenum"},
    **{"cardiac": "heart", "cerebral": "brain", "osseous": "bone", "bony": "bone", "cutaneous": "skin"},
    **{"thoracic": "chest", "thorax": "chest", "abdominal": "abdomen", "pelvic": "pelvis", "spinal": "spine"},
    **{"uterine": "uterus", "ovarian": "ovary", "prostatic": "prostate", "vesical": "bladder"},
    **{"aortic": "aorta", "tracheal": "trachea", "suprarenal": "adrenal", "mammary": "breast"},
    **{"femoral": "femur", "humeral": "humerus", "tibial": "tibia", "clavicular": "clavicle"},
    **{"bleeding": "hemorrhage"},
    **{"opacities": "opacity", "opacification": "opacity", "abnormalities": "abnormality"},
    **{f"{each}ly": each for each in ("significant", "slight", "marked", "mild", "moderate", "minimal")},
}
_MUCH = r"(?:(?:any|significant|notable|noticeable|appreciable|substantial|major|interval"
_MUCH += r"|obvious|apparent|visible|observable|detectable|discernible|been|signs? of|evidence of) )*"
_EITHER_WAY = r"(?:improve|worsen|progress|regress|increas|decreas|deteriorat)\w*"
# As `words_of` spells them. More is not always worse, so those stay apart.
_CHANGES = {
    "stable": rf"(?:no|not|without|hasn t|haven t) {_MUCH}(?:changes?|changed|differences?|different)"
    rf"|(?:no|not|neither) {_MUCH}{_EITHER_WAY} (?:or|nor) {_EITHER_WAY}"
    r"|(?<=remain )consistent|(?<=remains )consistent|(?<=remained )consistent"
    r"|(?:essentially |largely |relatively |grossly )?"
    r"(?:stable|stability|unaltered|static|constant|same|similar|identical)",
    "improved": r"improved|improvements?|improves",
    "worsened": r"worsened|worsens|deteriorat(?:ed|ion|ing)|progress(?:ed|ion)",
    "increased": r"increas(?:ed?|es|ing)|larger|bigger|grown|grew|growth",
    "decreased": r"decreas(?:ed?|es|ing)|smaller|shrunk|shrank|reduced|reduction|diminished",
    "resolved": r"(?:completely |complete |fully )?(?:resolved|resolution|disappeared|gone)(?: completely)?"
    r"|no longer (?:seen|visible|present)|(?<=has )cleared|(?<=have )cleared",
    "new": r"new|newly (?:appeared|developed)",
}
_CHANGE = re.compile(rf"\b(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _CHANGES.items())})\b")
_BEFORE = re.compile(
    r"\b(?:as|than|since|from|compared (?:to|with)|to)(?: in| on)?(?: the)? "
    r"(?:before|prior|previous|previously|earlier|last)(?: (?:study|image|exam|scan|x-?ray|imaging))?\b"
    r"|\bover time\b|\b(?:between the (?:two )?|(?:in |on |across )?both )(?:images|studies|scans|visits)\b"
    r"|(?<=continues )to (?=be\b)"
)
_REPLY = re.compile(r"(?:yes|no)[,;] ", re.IGNORECASE)
_SEEN = r"(?:present|seen|visible|noted|observed|identified|evident|detected)"
_FRAME = re.compile(
    rf"^(?:(?:there (?:is|are)|it is|it shows|the (?:image|scan) shows) )?(?:an? (?=\w{{3}}))?"
    rf"(?P<no>no |absence of )?(?:(?:evidence|signs?|presence) of )?(?:an? (?=\w{{3}})|the )?(?P<thing>.+?)"
    rf"(?: (?:is |are )?(?:(?P<absent>absent|not {_SEEN})|{_SEEN}))?$"
)
_OF_A_PLACE = re.compile(r"(\w+) (?:of|in) the (\w+(?: \w+){0,2})")
_IDLE = frozenset(
    {"the", "a", "an", "there", "it", "they", "is", "are", "was", "were", "has", "have", "been", "in", "of"}
    | {"remain", "remains", "remained", "stayed", "stays", "appear", "appears", "looks", "become", "became"}
    | {"show", "shows", "showed", "shown", "seen", "noted", "observed", "detected", "signs", "evidence"}
    | {"occurred", "persists", "persist", "continues", "be", "got", "gotten"}
    | {"with", "and", "size", "appearance", "condition", "findings", "overall", "at", "region", "area"}
)
_ORDER_COUNTS = frozenset({"than", "to", "from", "but", "while", "then"})
_DENIALS = frozenset({"no", "not", "without"})
_MOST_IN_ANY_ORDER = 5  # Longer options often differ only in what is said of what.
_LONGEST = 300


class Gist(NamedTuple):
    says: str  # A change; or else present or absent.
    of: tuple[str, ...]


@lru_cache(1 << 14)
def gist(option: str) -> Gist:
    reply = _REPLY.match(option)
    if len(option) > _LONGEST:
        return Gist("present", words_of(option))
    bare = _BEFORE.sub("", option[reply.end() if reply else 0 :].casefold())
    text = " ".join(_SAME_WORDS.get(word, word) for word in words_of(bare))
    changes = {found.lastgroup or "" for found in _CHANGE.finditer(text)}
    rest = set(_CHANGE.sub("", text).split()) - _IDLE
    has_numbers = any(word[-1].isdigit() for word in rest)
    order_counts = has_numbers or len(rest) > _MOST_IN_ANY_ORDER or not rest.isdisjoint(_ORDER_COUNTS)
    if len(changes) == 1 and not order_counts:
        return Gist(changes.pop(), tuple(sorted(rest)))
    framed = _FRAME.match(text)
    if framed is None or reply or bare != option.casefold():
        return Gist("present", words_of(option))
    thing = framed["thing"]
    placed = _OF_A_PLACE.fullmatch(thing)
    if placed:
        thing = f"{placed[2]} {placed[1]}"
    return Gist("absent" if bool(framed["no"]) != bool(framed["absent"]) else "present", tuple(thing.split()))


def say_the_same(one: str, other: str, question: str) -> bool:
    """An option on a change need not repeat what the question is about."""
    first, second = gist(one), gist(other)
    if first.says != second.says or first.says not in _CHANGES:
        return first == second
    shorter, longer = sorted((set(first.of), set(second.of)), key=len)
    asked = {_SAME_WORDS.get(word, word) for word in words_of(question)} - _DENIALS
    is_a_choice = (
        "or" in asked or "which" in asked or "and" in asked
    )  # Its words then tell the options apart.
    return shorter == longer or (shorter < longer and longer - shorter <= asked and not is_a_choice)


@lru_cache(1 << 12)
def may_repeat(options: tuple[str, ...]) -> bool:
    """A quick test, which most sets of options fail."""
    gists = [gist(each) for each in options]
    return len({each.says if each.says in _CHANGES else each for each in gists}) < len(gists)
