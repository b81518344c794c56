"""The rules' phrases as a table, and a sentence as a row of terms."""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from medreview.domain.sample import Text
from medreview.evidence import negations
from medreview.evidence.reports.mention import Change
from medreview.evidence.rules import Rules, load_rules, rule_problems_explained

_TOKEN = re.compile(r"[^\W_]+|[,;()>]")
_SPELT_OUT = {
    "r/o ": "rule out ",
    "s/p ": "after ",
    "and/or": "and or",
    "/": " or ",
    "n't": " not",
    "n’t": " not",
}
_LONG_AGO = re.compile(r"\b(?:since|from|than in|compared (?:with|to)) (?:19|20)\d\d\b(?! \d)")
# "A fracture of the left 7th rib" is put as "a left rib fracture". The two on ribs are slow to compile.
_FRACTURE_OF_RIB = (
    r"\bfracture(?P<many>s?)(?: deformit\w+)?(?: (?:is|are|seen|noted|present)){0,2}"
    r" (?:of|involving|through|in|at)"
    r"(?P<which>(?: (?:the|a|and|left|right|both|bilateral|multiple|several|upper|lower|through|to|,"
    r"|\w*(?:terior|lateral|th)|first|second|third|\d\w*)){0,12}) rib(?P<ribs>s?)\b"
)
_ORDINAL = r"(?:\d{1,2}(?:st|nd|rd|th)|first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf)th)"
# The "and" of "left 6th and 7th rib fractures" parts no two findings.
_RIB_NUMBERS = rf"\b{_ORDINAL}(?:(?: ,| and| through| to){{1,2}} {_ORDINAL}){{1,11}}(?= rib)"
# These deny what follows them, where "not" may deny what went before.
WITHOUT = "without"
_DENYING_FORWARDS = (("without",), ("no",))
_TABLES = {"grades": "grade", "sides": "side", "zones": "zone", "changes": "change", "joints": "joint"}
_SIZE = r"(?<![\d.,])(?<![x×] )(?<![x×])(?P<{0}>\d{{1,3}}(?:\.\d{{1,2}})?) ?(?P<{0}_unit>mm|cm)\b(?! ?[x×])"
_NOW, _THEN = _SIZE.format("now"), _SIZE.format("then")
_BETWEEN = r"[a-z ]{0,30}?[ ,;(]{1,3}"
_SIZE_PAIRS = [
    re.compile(pattern)
    for pattern in (
        rf"{_NOW}{_BETWEEN}(?:previously|formerly|was|compared (?:with|to)|versus|(?:up |down )?from)"
        rf" (?:measur\w+ )?{_THEN}\)?(?: previously)?",
        rf"(?:(?:gone|went) )?from {_THEN} to {_NOW}",
        rf"previously (?:measur\w+ )?{_THEN}{_BETWEEN}now (?:measur\w+ )?{_NOW}",
    )
]


class FindingRule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    words: tuple[str, ...]
    plural: str | None = None
    plurals: tuple[str, ...] = ()
    organ: str | None = None
    countable: bool = False
    sided: bool = False
    zoned: bool = False
    passes: bool = False
    grades: tuple[str, ...] = ("minimal", "mild", "moderate", "severe")
    like: tuple[str, ...] = ()

    def grade_word(self, grade: int | None) -> str:
        return self.grades[grade - 1] if grade and grade <= len(self.grades) else ""


class _Tables(BaseModel):
    """The parts of the rules in which a user may add names, checked before they are used."""

    findings: dict[str, FindingRule]
    grades: dict[int, list[Text]]
    changes: dict[Change, list[Text]]
    sides: dict[str, list[Text]]
    zones: dict[str, list[Text]]
    joints: dict[str, list[Text]]
    cues: dict[str, list[Text]]
    idioms: dict[str, list[Text]]
    places: dict[str, list[Text]]
    organs: dict[str, list[Text]]


class Term(NamedTuple):
    # A cue's name; or finding, findings, organ, other, grade, side, zone, change, joint or unknown.
    kind: str
    value: str = ""


class Vocabulary:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.findings = _Tables.model_validate(rules).findings
        self._fillers, self._comparing = set(rules["fillers"]), set(rules["comparing"])
        self._phrases = {
            words: terms
            for phrases, terms in self._lists()
            for each in phrases
            for spelling in _spellings(each)
            if (words := tuple(word for word in spelling if word not in self._fillers))
        }
        self._idioms = {
            " ".join(words): plain
            for plain, phrases in rules["idioms"].items()
            for each in phrases
            for words in _spellings(each)
        }
        longest_first = sorted(self._idioms, key=len, reverse=True)
        self._idiom = re.compile(rf"\b(?:{'|'.join(map(re.escape, longest_first))})\b")
        self._starts = {words[:length] for words in self._phrases for length in range(1, len(words) + 1)}

    def terms(self, sentence: str, is_comparing: bool = False) -> list[Term]:
        sentence = _with_sizes_compared(" ".join(sentence.lower().split()), self.rules)
        for short, long in _SPELT_OUT.items():
            sentence = sentence.replace(short, long)
        sentence = _LONG_AGO.sub("remote", " ".join(_TOKEN.findall(sentence)))
        sentence = re.sub(_FRACTURE_OF_RIB, _as_rib_fracture, re.sub(_RIB_NUMBERS, "", sentence))
        tokens = self._idiom.sub(lambda match: self._idioms.get(match[0], ""), sentence).split()
        words = tuple(word for word in tokens if word not in self._fillers)
        may_mean_dense = not is_comparing and self._comparing.isdisjoint(tokens)
        terms: list[Term] = []
        at = 0
        while at < len(words):
            found, end, reach = [Term("unknown", words[at])], at + 1, at + 1
            while reach <= len(words) and words[at:reach] in self._starts:
                if words[at:reach] in self._phrases:
                    found, end = self._phrases[words[at:reach]], reach
                reach += 1
            if may_mean_dense and words[at:end] == ("increased",):
                found = [Term("increased")]
            elif found == [Term("negation")] and words[at:end] in _DENYING_FORWARDS:
                found = [Term("negation", WITHOUT)]
            terms += found
            at = end
        return terms

    def _lists(self) -> Iterator[tuple[Iterable[str], list[Term]]]:
        rules = self.rules
        yield rules["others"]["words"], [Term("other")]
        for cue, phrases in rules["cues"].items():
            if cue == "negation" and not phrases:
                phrases = negations.IN_REPORTS
            yield phrases, [Term(cue)]
        for table, kind in _TABLES.items():
            for value, phrases in rules[table].items():
                yield phrases, [Term(kind, value)]
        for place, phrases in rules["places"].items():
            if len(place.split()) != 2:
                raise ValueError(f'the place {place!r} must be a side and a zone, such as "left upper"')
            side, zone = place.split()
            yield phrases, [Term("side", side), Term("zone", zone)]
        for keys, phrases in rules["organs"].items():
            if unknown := set(keys.split()) - set(self.findings):
                raise ValueError(f"there is no finding {unknown.pop()!r}")
            yield phrases, [Term("organ", keys)]
        for key, finding in self.findings.items():
            yield finding.words, [Term("finding", key)]
            yield finding.plurals, [Term("findings", key)]


def _as_rib_fracture(match: re.Match[str]) -> str:
    sides = [word for word in match["which"].split() if word in ("left", "right", "both", "bilateral")]
    return " ".join([*sides, "rib", f"fracture{match['many'] or match['ribs']}"])


def _spellings(phrase: str) -> Iterator[list[str]]:
    choices = []
    for word in str(phrase).lower().replace("-", " ").split():
        choices.append(word.rstrip("?").split("/"))
        if word.endswith("?"):
            choices[-1].append("")
    return (list(filter(None, words)) for words in product(*choices))


_latest: list[Vocabulary] = []


def load_vocabulary() -> Vocabulary:
    """The same object while the rules stay the same."""
    rules = load_rules("reports")
    if not _latest or _latest[0].rules != rules:
        with rule_problems_explained("reports"):
            _latest[:] = [Vocabulary(rules)]
    return _latest[0]


def _with_sizes_compared(sentence: str, rules: Rules) -> str:
    """In a lower-case sentence, "12 mm, previously 8 mm" becomes "increases". Sizes in 2D are left alone."""

    def word(match: re.Match[str]) -> str:
        now, then = (float(match[at]) * {"mm": 1, "cm": 10}[match[f"{at}_unit"]] for at in ("now", "then"))
        gap = round(abs(now - then), 2)
        if not gap:
            return " unchanged "
        if gap < max(rules["least_mm"], rules["least_share"] * then):
            return " "
        return " increases " if now > then else " decreases "

    for pair in _SIZE_PAIRS:
        sentence = pair.sub(word, sentence)
    return sentence
