"""Whether a reply gives a short open answer, such as "Right lung". What is in doubt is left to a grader."""

import re
from itertools import pairwise
from typing import NamedTuple

from medreview.evidence.replies import yes_no
from medreview.evidence.replies.either_or import offered_words
from medreview.evidence.replies.second_thoughts import settled_on
from medreview.evidence.replies.term_words import all_words, telling_words, vocabulary
from medreview.evidence.replies.wording import COPYRIGHT, DOUBT, NEGATION, announced, plain, sentences
from medreview.evidence.synonyms import Words

# What follows one of these explains the answer, or is what it is compared with.
_ASIDE = re.compile(
    r",? (?:which|because|since|meaning|specifically|focusing)\b|, (?:as|while|whereas)\b"
    r"|,? (?P<compared>than|compared (?:to|with)|rather than|instead of)\b|(?:,| and| but) (?P<denied>not)\b"
)
_HEDGE = re.compile(
    r"\b(?:or|either|versus|vs|may|maybe|might|could|possibl[ey]|perhaps|questionable|if|rule out"
    r"|differential|such as|please|like to|want to|need\w*|probabl[ey]|(?<!most )likely|guess\w*|unsure"
    r"|doubt\w*|should|recommend\w*|advis\w+)\b|\?|^(?:is|are) (?:it|this|the|there)\b"
)
_SECOND_GUESS = re.compile(
    r"\b(?:alternative\w*|differential|possibilit\w+|(?:may|might|could) also|guess\w*|unsure|doubt\w*"
    r"|incorrect|absent|resolved|ruled out|excluded)\b"
)
_CALLS_IT_NORMAL = re.compile(r"\b(?:normal|healthy|clear|unremarkable|spared|intact)\b")
# Agreement, or a side of the picture, which is the patient's other side.
_NO_SIDE_OF_THE_BODY = re.compile(
    r"\b(?:you|that)(?: is| are|'s|'re) right\b"
    r"|\b(?:left|right)(?: hand)?(?: side| half)? of (?:the|this) (?:image|picture|screen|film)\b"
    r"|\b(?:viewer|image)'s (?:left|right)\b"
)
_STARTS_A_DESCRIPTION = frozenset({"of", "with", "show", "showing", "demonstrating", "depicting"})
_DENIAL = re.compile(rf"{NEGATION.pattern}|\b(?:non|none|nothing)\b")
_OPENING_YES = re.compile(r"yes[,.] ")
_LISTING = re.compile(r",|\band\b|&")
_ASKS_FOR_AN_ORGAN = re.compile(r"\b(?:organ|structure)s?\b")
_ASKS_FOR_A_TERM = re.compile(r"\b(?:what|which|where|how|describe|name|or)\b")
_DATE_OR_NUMBER = re.compile(r"\W*\d[\d\W]*(?:utc)?")
_AS_A_NUMBER = re.compile(
    r"\d|\b(?:[ivx]+|one|two|three|four|five|six|first|second|third|\w+th|single|solitary|both|half)\b"
)
_T2_STAR = re.compile(r"(?<!\*)\bT2\*(?!\*)", re.IGNORECASE)
_BROKEN_TAG = re.compile(r"\A>(?=[a-z]{3})|</answer\Z", re.IGNORECASE)  # As a harness may cut them.
_NO_CONTRAST = re.compile(r"\b(?:non|without) contrast\b")
_LONGEST_ITEM = 4  # Words. A sentence as short as this goes on with a list.
_ORDER_MATTERS = frozenset({"than", "above", "below", "under", "over", "behind", "without", "free"})


class _Statement(NamedTuple):
    claim: str  # What the reply answers,
    set_aside: str  # what it compares that with or denies,
    rest: str  # and all else that it says.


class _Question(NamedTuple):
    """What a question and its reference call for."""

    reference: Words
    needed: frozenset[str]  # The reference's words, but for those that the question gives away.
    given: frozenset[str]  # The question's words, but for its choices.
    rivals: frozenset[str]  # The words that stand against the reference's.


def gives_term(reply: str, reference: str, question: str) -> bool | None:
    """True if the reply says what the reference says, False if it plainly does not, and else None."""
    text, reference, question = map(_tidied, (reply, reference, question))
    if _is_no_answer(text, reference, question):
        return False
    answer = settled_on(text, lambda part: _from_the_answer_on(part) or None)
    asked = _question(reference, question)
    if answer is None or not asked.needed:
        return None
    statement = _statement(answer)
    said = _own_words(statement.claim, asked, question)
    if _DENIAL.search(reference) or _HEDGE.search(reference):
        is_denied_alike = bool(_DENIAL.search(reference)) == bool(_DENIAL.search(statement.claim))
        return True if said == asked.reference and is_denied_alike and not statement.rest else None
    if denial := _DENIAL.search(statement.claim):
        denied = telling_words(statement.claim[denial.end() :])
        return False if asked.needed <= set(denied) and _says_no_more(denied, asked) else None
    if _HEDGE.search(statement.claim) or DOUBT.search(statement.claim):
        names_both = asked.needed <= set(said) and not asked.rivals.isdisjoint(said)
        return False if names_both else None
    if not vocabulary().contrary.isdisjoint(set(said) - asked.given - {*asked.reference, *asked.rivals}):
        return None
    if _NO_SIDE_OF_THE_BODY.search(statement.claim) and not _NO_SIDE_OF_THE_BODY.search(question):
        return None
    if asked.needed <= set(said):
        is_plain = _says_no_more(said, asked) and _names_the_picture(statement.claim, asked)
        return True if is_plain and not _is_taken_back(statement, asked) else None
    return False if _is_another_answer(said, asked, reference) else None


def _tidied(text: str) -> str:
    """In lower case. "T2*" is no markup, and "without contrast" denies nothing."""
    text = plain(_T2_STAR.sub("T2star", _BROKEN_TAG.sub("", text))).lower()
    return _NO_CONTRAST.sub("noncontrast", text)


def _is_no_answer(text: str, reference: str, question: str) -> bool:
    """A copyright line, a question, "yes" to "Where is it?", or a bare number for a term."""
    if _DENIAL.search(reference) or not _ASKS_FOR_A_TERM.search(question):
        return False
    if COPYRIGHT.fullmatch(text) or (
        text.endswith("?") and len(sentences(text)) == 1 and "?" not in reference
    ):
        return True
    word = yes_no.WORDS.get(text.rstrip("."))
    if word and not re.search(r"\b(?:normal|healthy|present)\b", reference):
        return True
    # "4" may answer "fourth ventricle" or "segment IV".
    may_be_a_number = _AS_A_NUMBER.search(reference) or "how many" in question
    return bool(_DATE_OR_NUMBER.fullmatch(text)) and not may_be_a_number


def _from_the_answer_on(text: str) -> str:
    for part in announced(text):
        return text[text.rindex(part) :]
    return text[found.end() :] if (found := _OPENING_YES.match(text)) else text


def _statement(text: str) -> _Statement:
    parts = [sentence[0].strip() for sentence in sentences(text)] or [text]
    claim = parts.pop(0)
    while parts and (len(parts[0].split()) <= _LONGEST_ITEM or claim.endswith((":", ";"))):
        claim = f"{claim} {parts.pop(0)}"
    aside = _ASIDE.search(claim)
    if aside is None:
        return _Statement(claim, "", " ".join(parts))
    if aside["compared"] or aside["denied"]:
        return _Statement(claim[: aside.start()], claim[aside.end() :], " ".join(parts))
    return _Statement(claim[: aside.start()], "", " ".join([claim[aside.end() :], *parts]))


def _question(reference: str, question: str) -> _Question:
    lists, words = vocabulary(), telling_words(reference)
    offered = offered_words(question)
    if offered.isdisjoint(words) and words != ("bilateral",):
        offered = frozenset()
    given = frozenset(all_words(question)) - offered
    needed = set(words) - (given - lists.sides)
    if len(words) == 2 and words[0] in lists.sides and not _ASKS_FOR_AN_ORGAN.search(question):
        needed -= lists.named_by_their_side
    rivals = offered.union(*(group for group in lists.rivals.values() if not group.isdisjoint(words)))
    if {"left", "right"} <= set(words):
        rivals -= {"bilateral"}
    return _Question(words, frozenset(needed), given, rivals - set(words) - (given - lists.sides))


def _own_words(claim: str, asked: _Question, question: str) -> Words:
    """Without a side that only repeats the question, as in "Under the right diaphragm is the liver"."""
    words, lists = all_words(claim), vocabulary()
    echoed = set(pairwise(all_words(question))) - set(pairwise(asked.reference))
    if offered_words(question) & lists.sides:
        echoed = set()
    own = (
        word
        for word, after in pairwise((*words, ""))
        if word not in lists.sides or (word, after) not in echoed
    )
    return telling_words(" ".join(own))


def _says_no_more(said: Words, asked: _Question) -> bool:
    """ "Fat stranding" is not "fat", and "effusion and mass" is not "effusion"."""
    lists, reference = vocabulary(), asked.reference
    if not asked.rivals.isdisjoint(said):
        return False
    has_two_places = any(len(lists.rivals[name] & set(reference)) > 1 for name in ("side", "level"))
    if has_two_places or not _ORDER_MATTERS.isdisjoint(reference):
        return tuple(word for word in said if word in reference) == reference
    if "t1" in reference and "postcontrast" in set(said) - set(reference):
        return False  # A T1 has no contrast unless it says so.
    if asked.needed <= lists.of_the_picture:
        return True
    harmless = lists.harmless | lists.of_the_picture | lists.rivals["region"] | lists.sides
    if asked.needed <= lists.sides or "lobe" in reference:
        harmless |= {"lung", "lobe", "hemisphere"}
    if "lung" in reference and not lists.rivals["level"].isdisjoint(reference):
        harmless |= {"lobe"}
    return set(said) <= {*reference, *asked.given, *harmless}


def _names_the_picture(claim: str, asked: _Question) -> bool:
    """ "An axial CT of a mass" names the plane. "Anything but axial" and "an extra-axial mass" do not."""
    lists, words = vocabulary(), all_words(claim)
    if not asked.needed <= lists.of_the_picture:
        return True
    named_at = max((words.index(word) for word in asked.needed if word in words), default=0)
    ends = (at for at in range(named_at, len(words)) if words[at] in _STARTS_A_DESCRIPTION)
    plain_words = lists.idle | lists.harmless | lists.grouped | lists.said_of_a_picture
    others = set(words[: next(ends, None)]) - plain_words - asked.given - set(asked.reference)
    return all(word.isdigit() for word in others)


def _is_taken_back(statement: _Statement, asked: _Question) -> bool:
    if asked.needed <= set(telling_words(statement.set_aside)):
        return True
    rest = statement.rest
    if DOUBT.search(rest) or _SECOND_GUESS.search(rest) or not asked.rivals.isdisjoint(telling_words(rest)):
        return True
    is_of_the_picture = asked.needed <= vocabulary().of_the_picture
    if not is_of_the_picture and not set(_CALLS_IT_NORMAL.findall(rest)) <= asked.given:
        return True
    denied = (sentence[0] for sentence in sentences(rest) if _DENIAL.search(sentence[0]))
    return any(asked.needed <= set(telling_words(each)) for each in denied)


def _is_another_answer(said: Words, asked: _Question, reference: str) -> bool:
    """It has a rival in place of one of the reference's words, or is half of the reference."""
    lists, lacking = vocabulary(), asked.needed - set(said)
    if "bilateral" in lacking and {"left", "right"} <= set(said):
        return False
    groups = (*lists.rivals.values(), asked.rivals - lists.grouped | lacking - lists.grouped)
    if any(group & lacking and group & asked.rivals & set(said) for group in groups):
        return True
    own = set(said) - asked.given
    is_a_part = bool(own) and own < set(asked.reference)
    return is_a_part and bool(lacking & lists.grouped or _LISTING.search(reference))
