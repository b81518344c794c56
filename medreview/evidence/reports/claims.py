"""What a sample's answer says of findings, and at which visit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from medreview.domain.sample import Sample
from medreview.evidence.reports.mention import BILATERAL, Change, Mention, State
from medreview.evidence.reports.phrases import EXCEPT, FINDINGS, VERBS
from medreview.evidence.reports.reader import read_terms
from medreview.evidence.reports.sentences import sentence_spans
from medreview.evidence.reports.vocabulary import Term, Vocabulary

_ORDINALS = {
    "first": 0,
    "earlier": 0,
    "initial": 0,
    "second": 1,
    "third": 2,
    "last": -1,
    "later": -1,
    "latest": -1,
}
_EXAMS = ("radiograph", "image", "scan", "study", "exam", "visit", "film")
_APPEARS = re.compile(r"\bappears?\b(?= (?:on|by|in|at)\b|[,.]|$)")
_YES_OR_NO = re.compile(r"(yes|no)\s*(?:[,.:;!]|$)")
TIME = "visit"  # The kind of a term that names one.
# "It was smaller before" and "larger on the prior film" run backwards; "than the right" is not over time.
_OTHERWISE_COMPARED = re.compile(
    r"\b(?:was|were) (?:\w+ )?(?:worse|better|larger|bigger|smaller|more|less)\b"
    r"|(?<!than )\b(?:on|in) the (?:prior|previous)\b|\b(?:prior|previous) \w+ (?:show|demonstrat)"
    r"|\bthan (?:on )?the (?:left|right)\b"
)
_UNCLEAR_KINDS = ("other", "doubt", "aside", "subtype", "negation")
_AGAINST = ("compared", "compare", "relative", "than")


@dataclass(frozen=True)
class Claim:
    mention: Mention
    visit: int | None = None
    since: int | None = None
    is_denied: bool = False  # The answer is "No" to a question that puts this change.
    is_sure: bool = True  # That the answer means this.


def claims_of(sample: Sample, times: Sequence[str], vocabulary: Vocabulary) -> list[Claim]:
    """`times` has each visit's label."""
    answer = (sample.options.get(sample.key or "") or sample.answer).strip()
    question = _terms(sample.question, times, vocabulary)
    stated = _terms(answer, times, vocabulary)
    is_sure = _is_plain(f"{sample.question} {answer}", question, stated, vocabulary)
    zones = tuple(term.value for term in question if term.kind == "zone")
    return [
        replace(each, mention=replace(each.mention, zones=each.mention.zones or zones), is_sure=is_sure)
        for each in _claims(question, answer, times, vocabulary)
    ]


def _claims(question: list[Term], answer: str, times: Sequence[str], vocabulary: Vocabulary) -> list[Claim]:
    asked = _asked_about(question, vocabulary)
    named = _visits_in(question)
    if len(named) == 1 and Term("unknown", "since") in question:
        named.append(len(times) - 1)
    when = (max(named), min(named) if len(set(named)) > 1 else None) if named else (None, None)
    reply = _YES_OR_NO.match(answer.lower())
    claims = list(_stated(answer[reply.end() if reply else 0 :], asked, times, vocabulary))
    if reply and not claims:
        return _replied(question, reply[1] == "no", when, vocabulary)
    if any(term.kind == "negation" for term in question):  # "Which is not seen?" is answered with a name.
        return []
    changes = {Change(term.value) for term in question if term.kind == "change"}
    is_bare_name = [(each.mention.state, each.mention.change) for each in claims] == [(State.PRESENT, None)]
    if is_bare_name and not asked and len(changes) == 1:  # "Name the new finding."
        claims = [replace(claims[0], mention=replace(claims[0].mention, change=changes.pop()))]
    if len(claims) == 1 and claims[0].visit is None and (claims[0].mention.change or len(named) == 1):
        return [replace(claims[0], visit=when[0], since=when[1])]
    return claims


def _asked_about(question: list[Term], vocabulary: Vocabulary) -> Mention | None:
    kept = [term for term in question if term.kind in ("finding", "findings", "side", "joint")]
    if len(found := read_terms(kept, vocabulary)) == 1:
        return found[0]
    organs = [term.value for term in question if term.kind == "organ" and " " not in term.value]
    return Mention(organs[0], State.UNKNOWN) if organs and not found else None


def _replied(
    question: list[Term], is_no: bool, when: tuple[int | None, int | None], vocabulary: Vocabulary
) -> list[Claim]:
    found = read_terms(question, vocabulary)
    is_any_change = Term("unknown", "changed") in question or Term("unknown", "change") in question
    if len(found) != 1 or is_any_change or found[0].state not in (State.PRESENT, State.ABSENT):
        return []
    mention = found[0]
    if is_no and mention.change is None:
        # "No" to a large one leaves room for a small one.
        if mention.side == BILATERAL or any(term.kind in ("grade", "zone", "subtype") for term in question):
            return []
        mention = replace(mention, state=State.ABSENT if mention.state is State.PRESENT else State.PRESENT)
    return [Claim(mention, *when, is_denied=is_no and mention.change is not None)]


def _stated(
    answer: str, subject: Mention | None, times: Sequence[str], vocabulary: Vocabulary
) -> Iterator[Claim]:
    heading: list[int] = []
    for start, end in sentence_spans(answer):
        label, colon, _ = answer[start:end].partition(":")
        if colon and (opened := _visits_in(_terms(label, times, vocabulary))):
            heading = opened
        for part in _parts(_terms(answer[start:end], times, vocabulary)):
            visits = _visits_in(part) or heading
            words = [term for term in part if term.kind != TIME]
            is_about_subject = not any(term.kind in ("finding", "findings", "organ") for term in words)
            refers_back = is_about_subject or words[0].kind == "pronoun"
            found = read_terms(words, vocabulary, subject if refers_back else None)
            for mention in found:
                if mention.change or not is_about_subject or (visits and mention.grade):
                    since = min(visits) if len(set(visits)) > 1 else None
                    yield Claim(mention, max(visits, default=None), since)
            if len(found) == 1 and not is_about_subject:
                subject = found[0]
            elif len(found) > 1:
                subject = None


def _terms(text: str, times: Sequence[str], vocabulary: Vocabulary) -> list[Term]:
    names = {
        f"{word} {noun}": place % len(times)
        for word, place in _ORDINALS.items()
        for noun in _EXAMS
        if place < len(times)
    }
    names |= {time.lower(): visit for visit, time in enumerate(times) if time.strip() and not time.isdigit()}
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pieces = re.split(rf"(?<!\w)({either})(?!\w|\.\d)", _APPEARS.sub("has appeared", text.lower()))
    terms: list[Term] = []
    for index, piece in enumerate(pieces):
        terms += [Term(TIME, str(names[piece]))] if index % 2 else vocabulary.terms(piece, is_comparing=True)
    return [term for term in terms if term != Term("unknown", "by")]


def _visits_in(terms: Sequence[Term]) -> list[int]:
    return [int(term.value) for term in terms if term.kind == TIME]


def _parts(terms: list[Term]) -> Iterator[list[Term]]:
    """Parts "increases by day 2 and clears by day 16", and "appears, then clears"."""
    part: list[Term] = []
    last_time = max((index for index, term in enumerate(terms) if term.kind == TIME), default=-1)
    is_dated = is_saying = False
    for index, term in enumerate(terms):
        is_next_time = term.kind == "joint" and is_dated and is_saying and index + 1 < last_time
        if is_saying and (is_next_time or term == Term("joint", "stop")):
            yield part
            part, is_dated, is_saying = [], False, False
            continue
        part.append(term)
        is_dated |= term.kind == TIME
        is_saying |= term.kind in ("finding", "findings", "change", "grade", "organ")
    yield part


def _is_plain(text: str, question: list[Term], answer: list[Term], vocabulary: Vocabulary) -> bool:
    """Whether a contradiction counts as an error. `text` is the question and the answer."""
    words, text = vocabulary.rules["questions"], text.lower()
    if _OTHERWISE_COMPARED.search(text) or not set(re.findall(r"\w+", text)).isdisjoint(words["indirect"]):
        return False
    if _is_against_a_later_visit(question) or _is_against_a_later_visit(answer):
        return False
    kinds = {term.kind for term in answer}
    if kinds & {*FINDINGS, "organ"} and kinds & {"change", "negation", *VERBS}:
        return True
    # "No", "worse" and "pneumothorax" take their meaning from the question, so its every word must be known.
    if EXCEPT in question or any(term.kind in _UNCLEAR_KINDS for term in question):
        return False
    return all(
        term.value in words["plain"] or term.value.isdigit() for term in question if term.kind == "unknown"
    )


def _is_against_a_later_visit(terms: list[Term]) -> bool:
    start = next((at for at, term in enumerate(terms) if term.value in _AGAINST), len(terms))
    against = next((int(term.value) for term in terms[start:] if term.kind == TIME), 0)
    return any(int(term.value) < against for term in terms if term.kind == TIME)
