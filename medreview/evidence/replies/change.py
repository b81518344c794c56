"""Reads whether a finding improved, was stable or worsened."""

import re

from medreview.evidence.replies.wording import DOUBT, NEGATION, announced, sentences

_WORDS = {
    "improved": "improved, improving, improvement, better, 好转, 改善",
    "stable": "stable, unchanged, no change, 稳定, 无变化",
    "worsened": "worsened, worsening, worse, 加重, 恶化",
}
WORDS = {word: change for change, words in _WORDS.items() for word in words.split(", ")}

_SAID = re.compile(
    r"\b(?:(?P<stable>(?:no|not|without)(?: \w+){0,2} changed?|stable|unchanged|(?:remains?|remained|is|are) "
    r"(?:the same|similar))|(?P<improved>improv\w+|(?<!\ba )better(?! seen| vis| to )|resolv\w+"
    r"|regress\w+|cleared)|(?P<worsened>worse\w*|progress(?:ed|ion|ing)|deteriorat\w+)"
    r"|(?P<more>increas\w+|larger|grown|grew)|(?P<less>decreas\w+|smaller|reduced|shrunk))\b"
)
_BY_SIZE = {"more": "worsened", "less": "improved"}
_MORE_IS_BETTER = re.compile(r"aerat|lung volume|expan|inflat|lucen|clarity")
_DENIED = re.compile(r"\b(?:unlikely|lack\w*|fail\w* to|yet to)\b")
_CLAUSE_BREAK = re.compile(r"[,;:]|\bbut\b")


def read_change(text: str, question: str) -> str | None:
    """From plain text. The answer that it announces, else its first sentence that names a change."""
    text = text.lower()
    if word := WORDS.get(text.rstrip(".。")):
        return word
    for part in announced(text):
        if changes := _changes(part, question):
            return changes.pop() if len(changes) == 1 else None
    if DOUBT.search(text):
        return None
    parts = [sentence[0].strip() for sentence in sentences(text)]
    word = WORDS.get(re.split("[.,:。]", parts[0])[0]) if parts else None
    if word and len(_changes(parts[0], question)) < 2:
        bare = {WORDS.get(part.rstrip(".")) for part in parts} - {None, word}
        return None if bare else word
    changes = {change for part in parts for change in _changes(part, question)}
    return changes.pop() if len(changes) == 1 else None


def _changes(sentence: str, question: str) -> set[str]:
    """ "Not improved" could be either of the others, so it says nothing."""
    named = set()
    for clause in _CLAUSE_BREAK.split(sentence):
        if _DENIED.search(clause):
            continue
        denial = NEGATION.search(clause)
        for found in _SAID.finditer(clause):
            if not denial or denial.start() >= found.start():
                named.add(str(found.lastgroup))
    if _MORE_IS_BETTER.search(f"{sentence} {question.lower()}"):
        named -= _BY_SIZE.keys()
    return {_BY_SIZE.get(name, name) for name in named}
