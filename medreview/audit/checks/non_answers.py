"""An answer that is none: empty, evasive, a refusal, another question, or a letter with no options."""

import re
from collections.abc import Iterator
from functools import lru_cache

from medreview.domain.flag import Evidence, Flag, Mend, Severity, Source
from medreview.domain.sample import Sample
from medreview.domain.wording import quoted
from medreview.evidence.rules import Rules

EMPTY_ANSWER = "empty answer"
_OPENING = 300  # An answer that gets this far before it hedges has said something.
_SOURCE = r"(?:reports?|captions?|text|context|description|passage|impression|notes?|information|metadata)"
_SPEAKER = rf"(?:{_SOURCE}|findings|radiologist|authors?)"
_TOLD = r"(?:mentioned|stated|specified|reported|provided|documented|addressed|discussed|given|available)"
_TELL = (
    r"(?:say|mention|state|specify|describe|comment|indicate|provide|address|include|contain|discuss|give)"
)
_NOT = r"(?: not|n['’]t)"
# "It cannot be told from this image" is an answer, and may be the right one.
_NON_ANSWER = re.compile(
    r"^\W*(?:n/?a|nan|null|undefined|unknown|unspecified|not (?:applicable|sure|known)|unsure"
    rf"|no (?:answer|idea|data|comment|response)(?: {_TOLD})?|(?:information|data|answer) (?:not |un){_TOLD}"
    rf"|not described|i do{_NOT} know|see (?:the )?(?:above|below|report))\W*$"
    r"|^\W*(?:api )?error(?:\W*$|:| code)|^\W*failed to (?:obtain|generate|get)|\brate limit"
    rf"|\b{_SOURCE}(?: \w+)? (?:(?:does|do|did){_NOT}|fails? to) (?:\w+ly )?{_TELL}"
    rf"|\b{_SPEAKER} (?:does|do|did){_NOT} (?:\w+ly )?(?:say|mention|state|specify|comment)"
    rf"|\b{_SOURCE} (?:is silent|says nothing)"
    rf"|\b{_SOURCE} (?:makes|gives|has|provides|contains) no (?:mention|information)"
    rf"|^\W*(?:(?:it|this|that|(?:the|this|that) (?:\w+ ){{0,3}}\w+) (?:is|was|are))?(?:\s?not|n['’]t) "
    rf"(?:\w+ly )?{_TOLD}(?:\W*$| (?:in|by) the (?:\w+ ){{0,2}}{_SPEAKER})"
    rf"|\b(?:not|n['’]t|cannot) (?:be )?(?:\w+ly )?(?:{_TOLD}|described|determined|answered|inferred) "
    rf"(?:in|from|by|based on) the (?:\w+ ){{0,2}}{_SOURCE}\b"
    r"|^\W*(?:there is )?(?:no|not enough|insufficient) (?:\w+ )?(?:information|mention)\b(?![^.]*\bimage)",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"^\W*(?:i['’]?m sorry|i am sorry|sorry\b|i apologi[sz]e|my apologies|unfortunately,? i\b"
    r"|(?:unable to|cannot) (?:answer|help|assist|comply)\b(?![^.]*\bimage))"
    r"|\bas an? (?:ai\b|artificial intelligence|(?:large )?language model|text-based)"
    r"|\bi(?: cannot| can['’]?t| can not| won['’]t| will not"
    r"|(?: am|['’]m) (?:unable|not able|not allowed) to) "
    r"(?:\w+ly )?(?:help|assist|answer|provide|give|offer|view|analy[sz]e|interpret|diagnose|access|comply"
    r"|process|(?:see|open) (?:the |any |an )?images?\b)"
    r"|\bi(?: am|['’]m) (?:not a (?:doctor|medical|radiologist|physician)|(?:just |only )?an ai\b)"
    rf"|\bi do{_NOT} have (?:access|the (?:ability|capability))"
    r"|^\W*please (?:consult|(?:provide|upload|share) (?:the|an) image)",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"\W*(?:(?:q(?:uestion)? ?)?\d{0,3}[.):] ?)?(?:is|are|was|were|does|do|did|has|have|can|could|should"
    r"|would|will|what|which|where|when|why|how|who|any|in which|on which) [^?.]{3,}\?",
    re.IGNORECASE,
)
_LETTER = re.compile(r"(?i:(?:the )?(?:correct )?(?:answer|option|choice)(?: is)?:? )?\(?([A-Ha-e])[.):]?")
_LETTER_AND_TEXT = re.compile(r"(?:\(?[A-H]\)|[A-H]:|[A-D]\.(?= [A-Z]))\s+(\w.*)")
_LISTS_OPTIONS = re.compile(r"\bA[.):].*\bB[.):]|\bA(?:,| or| and|/) ?B\b", re.DOTALL | re.IGNORECASE)
# Where a letter is the thing's own name.
_NAMED_BY_LETTER = re.compile(
    r"\b(?:letter|label\w*|mark\w*|arrow|panel|(?:sub)?figure|vitamin|hepatitis|blood|group|grade|class\w*|stage"
    r"|categor\w+|stanford|child|weber|bi-?rads|density|lines?|mode|wave|zone|cells?|score|dissection"
    r"|(?:which|what) (?:image|type)(?! of))\b",
    re.IGNORECASE,
)


def check(uid: str, sample: Sample, rules: Rules) -> Iterator[Flag]:
    answer = sample.given_answer.strip()
    if answer[:1].isdigit() and "?" not in answer:  # Most answers of a large generated set are numbers.
        return
    if not answer:
        if sample.key is None and all(region.role != "answer" for region in sample.regions):
            yield Flag(uid, EMPTY_ANSWER, Severity.WARNING, "This sample has no answer.")
        return
    is_refusal, is_evasive, asked = _reading(answer[:_OPENING])
    if is_refusal:
        yield Flag(uid, "refusal", Severity.ERROR, f"The answer is a refusal: {quoted(answer)}.")
    # Among options, "Unknown" or "Not enough information" is there on purpose.
    elif is_evasive and (sample.key is None or re.search("report|caption", answer, re.IGNORECASE)):
        yield Flag(uid, "non-answer", Severity.WARNING, f"The answer does not answer: {quoted(answer)}.")
    elif asked and sample.key is None:
        yield _asks_again(uid, sample.question, asked, answer)
    elif not sample.options:
        yield from _stray_letter(uid, sample, answer)


@lru_cache(8192)
def _reading(opening: str) -> tuple[bool, bool, str]:
    """Whether it refuses, whether its first sentence evades, and the question that it opens with."""
    first_sentence = opening.partition(". ")[0]
    is_evasive = _NON_ANSWER.search(first_sentence) is not None or not opening.strip(".?…_[]{}")
    asked = _QUESTION.match(opening)
    return _REFUSAL.search(opening) is not None, is_evasive, asked[0] if asked else ""


def _asks_again(uid: str, question: str, asked: str, answer: str) -> Flag:
    """What follows a question is its answer, so it mends this sample only if the question is this one."""
    rest = answer.removeprefix(asked).strip(" \n-–—:")
    is_own = asked.casefold().endswith(question.strip().casefold())
    mend = Mend(rest, Source.WRITTEN_ANSWER) if is_own and rest and "?" not in rest else None
    message = f"The answer {'repeats the' if is_own else 'is another'} question: {quoted(answer)}."
    return Flag(uid, "answer is a question", Severity.ERROR, message, Evidence(mend=mend))


def _stray_letter(uid: str, sample: Sample, answer: str) -> Iterator[Flag]:
    is_bare, with_text = _LETTER.fullmatch(answer), _LETTER_AND_TEXT.fullmatch(answer)
    if not is_bare and not with_text:
        return
    if _LISTS_OPTIONS.search(f"{sample.context} {sample.question}") or _NAMED_BY_LETTER.search(
        sample.question
    ):
        return
    mend = Mend(with_text[1], Source.WRITTEN_ANSWER) if with_text else None
    message = f"The answer, {quoted(answer)}, names an option, but there are none."
    yield Flag(uid, "letter without options", Severity.WARNING, message, Evidence(mend=mend))
