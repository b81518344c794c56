"""The built-in reader: from a report's text to what it says of each finding."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from pydantic import TypeAdapter, ValidationError

from medreview.domain.sample import ImageRef
from medreview.evidence.reports.mention import BILATERAL, EVERYTHING, LEFT, RIGHT, Change, Mention, State
from medreview.evidence.reports.phrases import (
    COMPARING,
    EXCEPT,
    FINDINGS,
    VERBS,
    Phrase,
    in_scope,
    phrases_of,
)
from medreview.evidence.reports.sentences import finding_spans
from medreview.evidence.reports.vocabulary import Term, Vocabulary, load_vocabulary

_NO_CHANGE = Term("change", Change.STABLE)
_LARGE = 3
_DESCRIBING = ("unknown", "side", "zone", "grade", "subtype")
_AGAINST = ("compared", "comparison", "since", "than", "relative")
_EXAMS = ("study", "exam", "examination", "film", "radiograph", "scan", "ct")
_QUERY = re.compile(r"(?<!\w)\? ?(?=\w)")  # As in "?pneumonia".
# RadGraph's findings travel with the image, so that questions, audit and strip rest on one reading.
FIELD = "report_findings"
_MENTIONS = TypeAdapter(list[Mention])
_LONGEST_REPORT = 20_000  # Reading more would hold up the step to the next sample.


def read_report(text: str, vocabulary: Vocabulary | None = None) -> list[Mention]:
    vocabulary = vocabulary or load_vocabulary()
    mentions: list[Mention] = []
    found: list[Mention] = []
    for start, end in finding_spans(text, vocabulary):
        terms = vocabulary.terms(_QUERY.sub("possible ", text[start:end]))
        if text.endswith("?", start, end):
            terms.append(Term("doubt"))
        refers_back = terms[:1] == [Term("pronoun")] and any(term.kind in VERBS for term in terms[1:2])
        subject = found[0] if refers_back and len(found) == 1 and found[0].state is State.PRESENT else None
        found = read_terms(terms, vocabulary, subject)
        if not found and _says_nothing_changed(terms):
            found = [Mention(EVERYTHING, State.UNKNOWN, change=Change.STABLE)]
        mentions += [replace(each, sentence=text[start:end], span=(start, end)) for each in found]
    return mentions


def read_terms(terms: list[Term], vocabulary: Vocabulary, subject: Mention | None = None) -> list[Mention]:
    """One sentence. If it names no finding, it is about the subject."""
    stand_in: list[Term] = []
    if subject:
        kind = "findings" if subject.is_plural else "finding"
        stand_in = [Term("organ" if subject.state is State.UNKNOWN else kind, subject.finding)]
        if subject.side and not any(term.kind == "side" for term in terms):
            stand_in.insert(0, Term("side", subject.side))
    phrases = in_scope(phrases_of(_with_past_marked(terms, vocabulary)), stand_in)
    found = [mention for phrase in phrases for mention in _mentions(phrase, vocabulary)]
    if Term("unsure") in terms:
        found = [each for each in found if each.change is not Change.RESOLVED]
        found = [each if each.change is Change.STABLE else replace(each, change=None) for each in found]
    if EXCEPT in terms:  # "Clear apart from a nodule" is not clear.
        found = [each for each in found if each.state is not State.ABSENT or each.change]
    return found


def _says_nothing_changed(terms: Sequence[Term]) -> bool:
    """ "No change since the prior study" does; "No change in the sternal wires" does not."""
    comparing = {"since", "from", "compared", "chest"}
    after = [term for term in terms[1:] if term.kind != "plain"]
    return terms[:1] == [_NO_CHANGE] and (not after or after[0].value in comparing)


def _mentions(phrase: Phrase, vocabulary: Vocabulary) -> Iterator[Mention]:
    head = phrase.head
    if head is None or head.kind == "other" or phrase.has("discounted"):
        return
    change = _change(phrase, head)
    # "The prior effusion persists" is no history.
    if phrase.has("past") and not (change or phrase.has("negation") or phrase.after_head.has(*VERBS)):
        return
    is_organ = head.kind == "organ" and change is not Change.RESOLVED
    state = _organ_state(phrase, change) if is_organ else _state(phrase, change)
    if state is None:
        return
    is_denied = state is State.ABSENT and change not in (Change.RESOLVED, Change.STABLE)
    if is_denied or state is State.UNCERTAIN:
        change = None
    sides = _sides(phrase, change)
    zones = tuple(zone for zone in vocabulary.rules["zones"] if zone in phrase.values("zone"))
    for key in head.value.split():
        rule = vocabulary.findings[key]
        grade = _grade(phrase) if state is not State.ABSENT else None
        its_zones = zones if rule.zoned else ()
        for side, its_change in sides if rule.sided else [(None, change)]:
            yield Mention(key, state, side, its_change, grade, its_zones, head.kind == "findings")


def _with_past_marked(terms: list[Term], vocabulary: Vocabulary) -> list[Term]:
    """Marks the pneumonia of "scarring from prior pneumonia", and not that of "compared to prior"."""
    marked: list[Term] = []
    is_past = is_comparing = False
    for term in terms:
        if is_past and term.kind in FINDINGS and vocabulary.findings[term.value].passes:
            marked.append(Term("past"))
        marked.append(term)
        if term.kind == "unknown" and term.value in vocabulary.rules["past"]:
            is_past = not is_comparing
        elif term.kind not in _DESCRIBING or term.value in _EXAMS:
            is_past = False
        is_comparing = term.value in _AGAINST or (is_comparing and term.kind in ("plain", "joint"))
    return marked


def _sides(phrase: Phrase, change: Change | None) -> list[tuple[str | None, Change | None]]:
    sides = set(Phrase("", phrase.terms[: phrase.place("mostly")]).values("side"))
    if change and len(sides) == 2 and BILATERAL in sides:  # "Bilateral effusions, larger on the left."
        return [(side, change if side in sides else None) for side in (LEFT, RIGHT)]
    return [(BILATERAL if len(sides) > 1 else next(iter(sides), None), change)]


def _grade(phrase: Phrase) -> int | None:
    """The last, as in "from moderate to small"; but not the "slight" of "slight increase"."""
    grades = phrase.values("grade")
    for term, following in zip(phrase.terms, phrase.terms[1:], strict=False):
        is_of_change = following.kind in ("change", "increased") and following != _NO_CHANGE
        if term.kind == "grade" and is_of_change:
            grades.remove(term.value)
    return int(grades[-1]) if grades else None


def _change(phrase: Phrase, head: Term) -> Change | None:
    changes = set()
    is_after_head = is_withheld = False
    for at, term in enumerate(phrase.terms):
        if term == head or term.kind == "tail":
            is_after_head, is_withheld = is_after_head or term == head, False
        # "Has not improved" and "may have increased" state no change.
        is_withheld |= term.kind == "negation" or (term.kind == "doubt" and is_after_head)
        means_dense = term.kind == "increased" and head.value == "opacity" and not is_after_head
        is_stated = term.kind in ("change", "increased") and not is_withheld and not means_dense
        if is_stated and not _is_of_a_feature(term, phrase.terms[at + 1 :], head):
            changes.add(Change(term.value or Change.WORSENED))
    if len(changes) != 1 or (phrase.before_head.has("doubt") and Change.RESOLVED in changes):
        return None
    return Change.IMPROVED if changes == {Change.RESOLVED} and phrase.has("partly") else changes.pop()


def _is_of_a_feature(change: Term, rest: list[Term], head: Term) -> bool:
    """As in "new loculation of the effusion", and "the effusion is no longer loculated"."""
    if change.value not in (Change.NEW, Change.RESOLVED) or not rest:
        return False
    is_feature = rest[0].kind in ("unknown", "subtype") and rest[0].value not in COMPARING
    return is_feature and (head not in rest or rest[1].kind == "plain")


def _state(phrase: Phrase, change: Change | None) -> State | None:
    before, after = phrase.before_head, phrase.after_head
    if change is Change.RESOLVED:
        return State.ABSENT
    if before.has("negation"):
        denied = Phrase("", before.terms[before.place("negation") :])
        # "No new opacity" and "no large effusion" leave open whether there is one.
        is_large = any(int(grade) >= _LARGE for grade in denied.values("grade"))
        if denied.has("change", "increased"):
            # "No increase in the effusion" has one; "no development of effusion" need not.
            following = denied.terms[(denied.place("change", "increased") or 0) + 1 :]
            is_there = following[:1] == [Term("plain")] and Change.NEW not in denied.values("change")
            return State.PRESENT if is_there else None
        is_partial = is_large or phrase.has("besides", "zone") or denied.has("subtype")
        # "No fluid level in the effusion" denies something else.
        is_of_other = ("unknown", "plain") in pairwise(term.kind for term in denied.terms[-4:])
        return None if is_partial or is_of_other else State.ABSENT
    own = Phrase("", after.terms[: after.place("tail")])
    if own.has("negation") and not own.has("change", "increased", "grade"):
        # "Is not seen" denies it; "is not loculated" does not.
        denied = Phrase("", own.terms[own.place("negation") :][1:2])
        return None if denied.has("unknown", "subtype", "normal") else State.ABSENT
    if own.has("normal") and own.has(*VERBS) and phrase.head == Term("finding", "congestion"):
        return State.ABSENT  # "Vascular engorgement is within normal limits."
    if (
        before.has("doubt")
        or after.terms[-2:] == [Term("tail"), Term("doubt")]
        or (own.has("doubt") and not own.has("change", "increased"))
    ):
        return State.UNCERTAIN
    if change or Change.RESOLVED not in phrase.values("change") or after.has("negation"):
        return State.PRESENT
    # "May have resolved" is a doubt. In "no longer loculated", or "discernible", something else may be gone.
    return State.UNCERTAIN if after.has("doubt") else None


def _organ_state(phrase: Phrase, change: Change | None) -> State | None:
    is_normal = phrase.has("normal") and not phrase.has("negation")
    if is_normal and phrase.has("enlarged"):
        return State.UNCERTAIN
    if is_normal or (phrase.has("enlarged") and phrase.has("negation")):
        is_partial = phrase.head is not None and " " in phrase.head.value and phrase.has("besides", "zone")
        return None if is_partial else State.ABSENT
    if phrase.has("enlarged"):
        return State.UNCERTAIN if phrase.has("doubt") else State.PRESENT
    return State.UNKNOWN if change else None


def with_mentions(image: ImageRef, mentions: Sequence[Mention]) -> ImageRef:
    return image.replace(**{FIELD: _MENTIONS.dump_python(list(mentions), mode="json", exclude_defaults=True)})


def mentions_of(image: ImageRef, vocabulary: Vocabulary) -> list[Mention]:
    """The built-in reader's, unless the image brings findings that fit its report."""
    report = image.report or ""
    with suppress(ValidationError):
        given = _MENTIONS.validate_python((image.model_extra or {}).get(FIELD))
        if all(report[slice(*each.span)] == each.sentence for each in given):
            return given
    # Copies, because two visits may have one text, and a mention is traced to its image by identity.
    return [replace(each) for each in _read(report[:_LONGEST_REPORT], vocabulary)]


_read = lru_cache(256)(read_report)
