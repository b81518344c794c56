"""Which lines of burnt-in text look like a name, an id or a date, or give an answer away."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from rapidfuzz import fuzz

from medreview.domain.pictures import Area, TextKind, TextMark
from medreview.domain.sample import Sample
from medreview.evidence.rules import load_rules

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_YEAR, _MONTH_NUMBER, _DAY = r"(?:19|20)\d\d", r"(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
_DATE = re.compile(
    rf"(?<![\d.]){_YEAR}[-/.]{_MONTH_NUMBER}[-/.]{_DAY}"
    rf"|(?<!\d){_DAY}[-/.]{_DAY}[-/.]{_YEAR}"
    rf"|(?<![\d./]){_DAY}/{_DAY}/\d\d(?![\d./])|(?<![\d./])\d\d/\d\d/\d\d(?![\d./])"
    rf"|(?<![\d.-])\d\d-\d\d-\d\d(?![\d.-])"
    rf"|\d[-/. ]*{_MONTH}[-/., ]*(?:{_YEAR}|\d\d\b)"
    rf"|\b{_MONTH}[-/ ]*{_DAY}[-/, ]+{_YEAR}|{_YEAR}[-/ ]*{_MONTH}[-/ ]*\d"
    r"|\b(?:d\.?[o0]\.?b|born|birth ?date|date of birth)\W*\d",
    re.IGNORECASE,
)
_ID = re.compile(
    r"(?:\b|(?<=patient)|(?<=pat))(?:[i1l]d|mrn|pid|ssn|nhs|acc(?:ession)?)(?:\W*(?:no|nr|num|number))?"
    r"\W+[a-z]{0,4}-?\d[\d -]{3,}|\b(?:id|mrn)\d{4}"
    r"|(?<![\d.])\d{7,}(?!\d|\.\d)|\b[a-z]{1,3}\d{6,}\b|\b\d{3}-\d\d-\d{4}\b",
    re.IGNORECASE,
)
_WORD = r"[^\W\d_](?:[^\W\d_]|['’-])+"
_LABELLED_NAME = re.compile(
    rf"^(?:(?:patient|pat\.?|pt\.?) ?(?:name)?|name) ?: ?{_WORD}"
    rf"|\b(?:mrs|dr|m[rs](?=\.)|(?-i:M[rs]))(?:\. ?| ){_WORD}",
    re.IGNORECASE,
)
# "NGUYEN, T" and "SMITH J."; or two words before the sex and age, as in "OKAFOR CHINEDU M 54Y".
_NAME_BY_ITS_SHAPE = re.compile(
    rf"^\W*({_WORD})(?: ?[,^] ?[A-Z]\.?| [A-Z]\.)(?: ?[A-Z]\.?)?$"
    rf"|^\W*({_WORD} {_WORD}),? (?:[MF][ ,/]+\d{{1,3}} ?[Yy]|\d{{1,3}} ?[Yy][ ,/]*[MF]\b)"
)
_FAMILY_NAME_FIRST = re.compile(rf"^\W*({_WORD})(?: {_WORD})? ?[,^] ?({_WORD})")
_CREDIT = re.compile(
    r"©|®|\(c\)|copyright|courtesy|uploader|source ?:|www\.|https?:|\.(?:org|com|edu)\b|\bdoi\b"
    r"|(?-i:(?=[\d-]*[a-f])[0-9a-z]{4,8}-[0-9a-z]{4}-[0-9a-z]{4}-)",  # The publisher's own number for it.
    re.IGNORECASE,
)
_END_OF_CREDIT = re.compile(r"[a-z] ?[,.]\d\d-\d\d-\d{4}$", re.IGNORECASE)
_FOOT = 0.85  # A credit lies below this share of the picture's height.
_LONGEST_NAME_WORDS, _LONGEST_CLUE_WORDS = 4, 6
_SHORTEST_CLUE, _SHORTEST_INSIDE_A_WORD, _SHORTEST_MISREAD = 3, 5, 8  # In letters.
_MISREAD_LIKENESS = 87


def telling_marks(lines: Sequence[tuple[str, Area]], clues: Collection[str]) -> list[TextMark]:
    has_credit = any(_is_credit(text) for text, _ in lines)
    marks: list[TextMark] = []
    for text, area in lines:
        is_rest_of_credit = has_credit and area[1] > _FOOT and _END_OF_CREDIT.search(text)
        if not (_is_credit(text) or is_rest_of_credit):
            marks += (TextMark(area, kind) for kind in _identifiers(text))
            marks += (TextMark(area, TextKind.ANSWER, clue) for clue in clues if _says(text, clue))
    return marks


def clues_to(sample: Sample) -> list[str]:
    """The words that would give its answer away. For a yes, they are the finding that is asked about."""
    answer = _words(sample.options.get(sample.key or "", sample.answer))
    if answer == ["yes"]:
        long_words = (word for word in _words(sample.question) if len(word) >= _SHORTEST_MISREAD)
        return [word for word in long_words if word not in _listed("labels") | _listed("asking")]
    clue = " ".join(answer)
    tells_nothing = _listed("markers").issuperset(answer) or sum(map(str.isalpha, clue)) < _SHORTEST_CLUE
    return [] if tells_nothing or len(answer) > _LONGEST_CLUE_WORDS else [clue]


def _is_credit(text: str) -> bool:
    return bool(_CREDIT.search(text)) or any(name in text.casefold() for name in _listed("publishers"))


def _identifiers(text: str) -> Iterator[TextKind]:
    if _is_name(text):
        yield TextKind.NAME
    if _ID.search(text):
        yield TextKind.ID
    if _DATE.search(text):
        yield TextKind.DATE


def _is_name(text: str) -> bool:
    if _LABELLED_NAME.search(text):
        return True
    if found := _FAMILY_NAME_FIRST.match(text) or _NAME_BY_ITS_SHAPE.match(text):
        return _listed("labels").isdisjoint(_words(" ".join(found.groups(""))))
    names = [word for word in _words(text) if word.isalpha() and len(word) > 1]
    return 2 <= len(names) <= _LONGEST_NAME_WORDS and not _listed("given_names").isdisjoint(names)


def _says(text: str, clue: str) -> bool:
    """Spaces are often lost in reading, and a long word may have a wrong letter."""
    words, letters = _words(text), clue.replace(" ", "")
    line = "".join(words)
    if re.search(rf"\b(?:no|non|not|without) ?{re.escape(clue)}", " ".join(words)):
        return False
    if len(letters) < _SHORTEST_INSIDE_A_WORD:
        return letters in words
    if len(letters) < _SHORTEST_MISREAD or len(line) < len(letters):
        return letters in line
    return fuzz.partial_ratio(letters, line) >= _MISREAD_LIKENESS


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(load_rules("burnt_in_text")[name].split())
