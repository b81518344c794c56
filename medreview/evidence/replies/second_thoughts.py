"""An answer that a reply only entertains, or takes back, is not its answer."""

import re
from collections.abc import Callable
from typing import TypeVar

from medreview.evidence.replies.wording import ANNOUNCEMENT, SENTENCE

T = TypeVar("T")

NEXT_QUESTION = "\nQuestion:"  # A model may run on, and answer one of its own.
# It ends where the announcement starts.
_NOT_ITS_OWN = re.compile(
    r"(?:(?:^|[.\n。] ?)[ -]{0,3}if (?!i |we |forced)[^.\n。]*"
    r"|\b(?:whether|if|i doubt|thought|assumed|(?:might|may|could|some would) (?:think|say|argue|assume)"
    r"|(?:\w+n't|(?:can)?not) (?:think|believe|say|mean|sure|certain))(?: that)? (?:the )?(?:\w+ )?"
    r"|\b(?:another|alternative|second|next best|least|less) (?:\w+ )?)$",
    re.IGNORECASE,
)
_SUPPOSING = re.compile(r" if (?!i |we |forced)", re.IGNORECASE)
_TURN = re.compile(r"\b(?:but|however)\b", re.IGNORECASE)
_RETRACTION = re.compile(
    r"(?<=[.,;!?…\n-]) ?(?:but |hmm,? |oh,? )?"
    r"(?:(?P<firm>(?:wait|sorry|actually),? (?:no(?=[.,:!])|that(?: is|'s) (?:wrong|incorrect|not right))"
    r"|no,? (?:wait|sorry)|correction:|scratch that|i (?:was wrong|disagree|made a mistake|meant?))"
    r"|wait(?=[,.!])|actually|on (?:second thoughts?|reflection|closer \w+))(?!\w)[ .,:!]*",
    re.IGNORECASE,
)
_BARE_ANSWER = 3  # Words.


def settled_on(text: str, read: Callable[[str], T | None]) -> T | None:
    """What `read` makes of plain text, unless the reply goes on to say otherwise."""
    text = _without_suppositions(text)
    answer = read(text)
    first, runs_on, _ = text.partition(NEXT_QUESTION)
    if runs_on and read(first) not in (None, answer):
        return None
    if not (retractions := list(_RETRACTION.finditer(text))):
        return answer
    rest = text[retractions[-1].end() :]
    later = read(rest)
    if later == answer or (later is None and not retractions[-1]["firm"]):
        return answer
    return later if len(rest.split()) <= _BARE_ANSWER else None


def _without_suppositions(text: str) -> str:
    """Drops "I don't think the answer is A" and its like, as far as the next statement."""
    kept, start, cues = [], 0, list(ANNOUNCEMENT.finditer(text))
    for cue, limit in zip(cues, [*(each.start() for each in cues[1:]), len(text)], strict=False):
        claim = SENTENCE.match(text, cue.end(), limit)
        end = claim.end() if claim else cue.end()
        is_supposed = "would be" in cue[0] and _SUPPOSING.search(text, cue.end(), end)
        if is_supposed or _NOT_ITS_OWN.search(text, max(0, cue.start() - 200), cue.start()):
            turn = _TURN.search(text, cue.end(), end)
            kept.append(text[start : cue.start()])
            start = turn.start() if turn else end
    if kept and len(kept) == len(cues):  # Whatever else it names on the way would be a guess.
        return text[start:] if _TURN.match(text, start) else ""
    return "….\n".join([*kept, text[start:]])
