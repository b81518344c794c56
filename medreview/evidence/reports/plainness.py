"""Whether a question and its answer are plain enough for a contradiction to count as an error."""

import re

from medreview.evidence.reports.phrases import FINDINGS, VERBS
from medreview.evidence.reports.vocabulary import Term, Vocabulary

TIME = "visit"  # The kind of a term that names one.
# "It was smaller before" and "larger on the prior film" run backwards; "than the right" is not over time.
_OTHERWISE_COMPARED = re.compile(
    r"\b(?:was|were) (?:\w+ )?(?:worse|better|larger|bigger|smaller|more|less)\b"
    r"|(?<!than )\b(?:on|in) the (?:prior|previous)\b|\b(?:prior|previous) \w+ (?:show|demonstrat)"
    r"|\bthan (?:on )?the (?:left|right)\b"
)
_AGAINST = ("compared", "compare", "relative", "than")


def is_plain(text: str, question: list[Term], answer: list[Term], vocabulary: Vocabulary) -> bool:
    """`text` is the question and the answer."""
    words, text = vocabulary.rules["questions"], text.lower()
    if _OTHERWISE_COMPARED.search(text) or not set(re.findall(r"\w+", text)).isdisjoint(words["indirect"]):
        return False
    if _is_against_a_later_visit(question) or _is_against_a_later_visit(answer):
        return False
    kinds = {term.kind for term in answer}
    if kinds & {*FINDINGS, "organ"} and kinds & {"change", "negation", *VERBS}:
        return True
    # "No", "worse" and "pneumothorax" take their meaning from the question, so its every word must be known.
    return all(
        term.value in words["plain"] or term.value.isdigit()
        if term.kind == "unknown"
        else term.kind not in ("other", "doubt", "aside", "subtype", "negation")
        and term != Term("joint", "except")
        for term in question
    )


def _is_against_a_later_visit(terms: list[Term]) -> bool:
    start = next((at for at, term in enumerate(terms) if term.value in _AGAINST), len(terms))
    against = next((int(term.value) for term in terms[start:] if term.kind == TIME), 0)
    return any(int(term.value) < against for term in terms if term.kind == TIME)
