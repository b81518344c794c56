"""A question or an answer that leans on a report, a caption or figures which a model is not given."""

import re
from collections.abc import Iterator
from functools import lru_cache

from medreview.domain.flag import Evidence, Flag, Severity
from medreview.domain.sample import Sample
from medreview.domain.wording import quoted
from medreview.evidence.rules import Rules

_CHECK = "unseen source"
_SOURCE = (
    r"(?:the|this|its) (?:[\w'’-]+ ){0,2}?(?:reports?|captions?|figure legend|article|paper|passage"
    r"|metadata|(?:findings|impression) section"
    r"|(?:provided|given|accompanying) (?:text|description|context)|image description)(?: provided)?\b"
)
_SAID = r"(?:mentioned|described|stated|noted|reported|indicated|documented)"
_CITING = (
    rf"(?:(?:according to|based on|as per|per|(?:as )?{_SAID} (?:in|by)|in|from) {_SOURCE}"
    r"|(?:as )?(?:mentioned|described|stated) in the (?:text|impression|findings|description|context)\b)"
)
_LEANING = re.compile(
    rf"\b{_CITING}|\b(?:does|did|do) {_SOURCE}"
    rf"|\b{_SOURCE} (?:say|state|mention|describe|note|indicate|suggest|show|conclude)s?\b"
    r"|\b(?:does|did) the (?:radiologist|author)s? (?:say|state|mention|describe|note|report|conclude)"
    r"|\b(?:is|are|was|were) (?:\w+ ){0,4}mentioned(?= ?\?)|\b(?:any|a) mention of\b"
    r"|\bwhat (?:is|was) (?:reported|said|stated) (?:about|regarding|on)\b"
    r"|\bwhat (?:is|was) the radiologist['’]s (?:impression|conclusion)",
    re.IGNORECASE,
)
_FIGURES = r"(?:data|metrics|measurements|coordinates|information|circularity|centroid)"
_GIVEN_FIGURES = re.compile(
    rf"\b(?:provided|reported|(?<=the )given) (?:(?!visual|imag|clinical)[\w/]+ )?{_FIGURES}\b"
    rf"|(?<!visual )\b(?!visual|imag|clinical)\w+ {_FIGURES} (?:provided|given)\b(?! (?:in|by) )",
    re.IGNORECASE,
)
# A number, or a sentence before the question, may be the very information that it means.
_STATES_FACTS = re.compile(r"\d|\w[.;] +\w")
# "What belongs in the report?" asks for one to be written.
_WRITING = re.compile(r"\b(?:write|generate|draft|dictate|compose|should|would|belongs?)\b", re.IGNORECASE)
_QUOTING = re.compile(r"\b(?:report|caption|findings|impression|text|passage)(?: \w+)?: *\S|[\"“].{20}", re.I)
_DENIAL = re.compile(r"(?:not|n['’]t) (?:be |\w+ly )?\w+ (?:in|from|by|based on) the ", re.IGNORECASE)
_GIVEN = r"the [\w/ ]{0,40}(?:provided|reported|given)[\w/ ]{0,30}"
_OPENING = re.compile(
    rf"^((?:<image>\s*)?)(?:{_CITING}|(?:based on|according to|from|using) {_GIVEN}), *(\w)", re.IGNORECASE
)
_CLOSING = re.compile(
    rf",? (?:according to|based on|as per|as {_SAID} (?:in|by)) (?:{_SOURCE}|{_GIVEN})(?=[?.]?$)",
    re.IGNORECASE,
)
_HOLDS_ITS_SOURCE = 60  # Words. A question as long as this tells its own case.


def check(uid: str, sample: Sample, rules: Rules) -> Iterator[Flag]:
    if sample.context:  # The model reads that, and it may be the very source.
        return
    cited, reworded = _cited_in_question(sample.question)
    if cited:
        message = f"The question leans on what a model will not see: {quoted(cited)}."
        yield Flag(uid, _CHECK, Severity.WARNING, message, Evidence(new_question=reworded))
    elif not sample.options and not _WRITING.search(sample.question) and not _holds_it(sample.question):
        in_answer = _LEANING.search(sample.answer)
        if in_answer and not _DENIAL.search(sample.answer):  # That is a non-answer.
            message = f"The answer cites what a model will not see: {quoted(in_answer[0])}."
            yield Flag(uid, _CHECK, Severity.WARNING, message)


@lru_cache(4096)
def _holds_it(question: str) -> bool:
    return len(question.split()) > _HOLDS_ITS_SOURCE or _QUOTING.search(question) is not None


@lru_cache(4096)
def _cited_in_question(question: str) -> tuple[str, str | None]:
    """The words that cite it, and the question without them if it then stands."""
    if _holds_it(question) or _WRITING.search(question):
        return "", None
    found = _LEANING.search(question)
    if found is None and not _STATES_FACTS.search(question):
        found = _GIVEN_FIGURES.search(question)
    if found is None:
        return "", None
    bare = _CLOSING.sub("", _OPENING.sub(lambda opening: opening[1] + opening[2].upper(), question))
    return found[0], bare if bare != question and not _LEANING.search(bare) else None
