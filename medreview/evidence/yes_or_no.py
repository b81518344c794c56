"""Questions that take yes or no, and the opposite of such an answer."""

import re

from medreview.domain.sample import Sample
from medreview.domain.wording import in_style_of
from medreview.evidence.replies.yes_no import opening_word

_PAIRS = (
    ("yes", "no"),
    ("true", "false"),
    ("是", "否"),
    ("是的", "不是"),
    ("有", "没有"),
    ("包含", "不包含"),
    ("可以", "不可以"),
    ("存在", "不存在"),
)
_OPPOSITES = dict(_PAIRS) | {no: yes for yes, no in _PAIRS}
_ASKS = re.compile(r"(?:^|[,.:] )(?:is|are|was|were|do|does|did|has|have|can|could|should|would|will|any)\b")
_OPEN = re.compile(r"\b(?:what|which|where|how|why|or)\b")


def asks_yes_or_no(question: str) -> bool:
    """From its wording alone, so that it tells nothing of an answer that is hidden."""
    words = " ".join(question.casefold().split())
    if "yes or no" in words or "yes/no" in words:
        return True
    return bool(_ASKS.search(words)) and not _OPEN.search(words)


def opposite_answer(sample: Sample) -> str | None:
    """In the sample's own words. None unless its answer is a yes or a no, with just one opposite."""
    given = sample.given_answer.strip()
    said = opening_word(given.casefold())
    if said is None or sample.keys:
        return None
    if sample.options:
        others = [
            text for text in sample.options.values() if opening_word(text.casefold()) not in (None, said)
        ]
        return others[0] if len(others) == 1 else None
    # What follows the word argued for the old answer, so it goes.
    word = re.findall(r"\w+", given)[0]
    if word.casefold() not in _OPPOSITES:
        return None
    is_bare = given.rstrip(".") == word
    return in_style_of(given if is_bare else word, _OPPOSITES[word.casefold()])
