"""Finds the choices that a question offers in its own words: "Is this a CT or an MRI?"."""

import re

from medreview.evidence.replies.term_words import telling_words

_OR = re.compile(r",? (?:or|vs\.?|versus) ")
_COMMA = re.compile("[,:]")
_OPENS_WITH_ITS_OWN_CLAUSE = re.compile(r"(?:in |on )?(?:which|what|where|how)\b")
_LONGEST_CHOICE = 3  # Words.


def offered_words(question: str) -> frozenset[str]:
    """One word for each choice, which tells it from the others. Empty for any other question."""
    parts = _OR.split(question.lower())
    if len(parts) < 2:
        return frozenset()
    first, *listed = _COMMA.split(parts[0])
    # In "Which lobe is abnormal, left or right?", "abnormal" is no choice.
    if listed and _OPENS_WITH_ITS_OWN_CLAUSE.match(first):
        first, *listed = listed
    between = [telling_words(each) for each in (*listed, *parts[1:-1])]
    if any(len(words) > _LONGEST_CHOICE for words in between):
        return frozenset()
    after = telling_words(parts[-1])
    # "Small bowel or large bowel" differ in the word before the one that they share.
    shared = after[1:_LONGEST_CHOICE]
    before = [[word for word in words if word not in shared] for words in (telling_words(first), *between)]
    found = {words[-1] for words in before if words} | set(after[:1])
    return frozenset(found if len(found) > 1 else ())
