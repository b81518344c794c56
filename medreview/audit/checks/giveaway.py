"""The answer stands in the question or the history."""

import re
from collections.abc import Iterator
from functools import lru_cache

from medreview.domain.flag import Evidence, Flag, Severity
from medreview.domain.sample import Sample
from medreview.domain.wording import quoted
from medreview.evidence import negations
from medreview.evidence.rules import Rules
from medreview.evidence.synonyms import spelling, words_of

# "Is it left or right?" names its answer, and gives nothing away.
_CHOICE = re.compile(r"\b(?:or|vs|versus|between|either|than)\b|[^\W\d]/[^\W\d]|还是|或", re.IGNORECASE)
# Nor does "Is the heart enlarged?"
_YES_OR_NO = re.compile(r"(?:is|are|was|were|has|have|does|do|did)\b[^?]*\??$", re.IGNORECASE)
_STATED_KEY = re.compile(r"(?i:\banswer(?: is|:)) \(?([A-Z])(?:[.)]|$)")
_APPENDIX = re.compile(
    r"(?<=[?？])(?![^?？]*[?？])[\s\-–—:=>→(\[*]*"
    r"(?:(?:(?:the )?(?:correct )?answer(?: is)?\b|ans:|a:)[:\s*]*)?"
    r"|(?<=\s)answer:(?![^?？]*[?？])",
    re.IGNORECASE,
)
_TELLS_NOTHING = {"yes", "no", "none", "not", "both", "all", "one", "much", "many", "normal", "true", "false"}


def check(uid: str, sample: Sample, rules: Rules) -> Iterator[Flag]:
    answer = sample.answer if sample.key is None else sample.options[sample.key]
    asked, appended = _with_appendix(sample.question)
    if appended and (appended == sample.key or spelling(appended) == spelling(answer)):
        message = f"The question ends with its answer, {quoted(appended)}."
        yield Flag(uid, "answer given away", Severity.WARNING, message, Evidence(new_question=asked))
        return
    if sample.key is not None and sample.key == _stated_key(sample.question):
        yield Flag(uid, "answer given away", Severity.WARNING, f"The question states the key, {sample.key}.")
        return
    for place, text in (("question", sample.question), ("history", sample.context)):
        if text and _names(text, answer):
            named = [option for option in sample.options.values() if _names(text, option)]
            is_open = place == "question" and (_CHOICE.search(text) or _YES_OR_NO.match(text))
            if len(named) < 2 and not is_open:
                message = f"The {place} already holds the answer, {quoted(answer)}."
                yield Flag(uid, "answer given away", Severity.WARNING, message)
                return


@lru_cache(4096)
def _with_appendix(question: str) -> tuple[str, str]:
    """As in "Is the spine intact? - Yes": the question, and what follows it."""
    found = _APPENDIX.search(question)
    if found is None or not question[: found.start()].strip():
        return question, ""
    return question[: found.start()].rstrip(), question[found.end() :].strip(" \n.()[]*")


@lru_cache(4096)
def _stated_key(question: str) -> str | None:
    found = _STATED_KEY.search(question)
    return found[1] if found else None


def _names(text: str, answer: str) -> bool:
    words, wanted = words_of(text), words_of(answer)
    if wanted[0] not in words:
        return False
    if len(wanted) == 1 and (wanted[0] in _TELLS_NOTHING or len(wanted[0]) < 2 or wanted[0].isdigit()):
        return False
    before, found, _ = f" {' '.join(words)} ".partition(f" {' '.join(wanted)} ")
    return bool(found) and negations.BEFORE_A_TERM.isdisjoint(before.split()[-2:])
