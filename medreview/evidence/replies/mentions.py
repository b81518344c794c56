"""Finds where a reply names an option, by its letter or its text."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from medreview.evidence.replies.wording import plain

_LETTER = re.compile(
    r"(?P<word>\b(?i:option|choice|letter|opción|opção|alternativa) |选项|選択肢)?"
    r"(?P<open>[(\[])?(?<![A-Za-z0-9'/+°.-])(?P<letter>[A-Za-z1-9])"
    r"(?![A-Za-z0-9'+]|[./][A-Za-z0-9]|\. (?:difficile|coli|albicans)\b)"
    r"(?P<close>[)\]][.:]?|[.:]| -(?= ))?"
)
_ROMAN = re.compile(r"I(?:,|,? and|,? or| &) (?:II|III|IV)\b")
_GLOSS = re.compile(r" ?[(\[][^()\[\]]{0,80}[)\]]")
_ARTICLE = re.compile(r"^(?:the|an?) (?=\w{3})")
_GOES_ON = re.compile(r"[a-z0-9+]|[.,]\d")
_CAME_BEFORE = re.compile(r"(?:[a-z0-9]|\d[.,]|\bnon |(?<!\w)-)$")
_MOST_OF_ONE = 200


class OptionMention(NamedTuple):
    start: int
    end: int
    letter: str | None  # None: it stands for two options, or its letter and its text disagree.
    by_letter: bool
    is_certain: bool  # A bare "A" or "I" may be a word.


@lru_cache(8192)
def spellings(option: str) -> tuple[str, ...]:
    """In full first; then without a gloss in brackets, and without an article."""
    whole = plain(option).lower().replace("\n", " ").rstrip(".。 ")
    bare = _GLOSS.sub("", whole).strip()
    return tuple(filter(None, dict.fromkeys((whole, bare, _ARTICLE.sub("", bare)))))


def mentions_in(text: str, options: Mapping[str, str]) -> list[OptionMention]:
    """In order. A letter and the text beside it are one mention."""
    texts = _text_mentions(text.lower(), options)
    starting = {mention.start: mention for mention in texts}
    ending = {mention.end: mention for mention in texts}
    covered = {at for mention in texts if mention.end - mention.start > 1 for at in range(*mention[:2])}
    found = []
    for mark in _letter_mentions(text, options):
        if mark.start in covered:
            continue
        starting.pop(mark.start, None)
        after = starting.get(mark.end + text.startswith(" ", mark.end))
        before = ending.get(mark.start - 1) if text[mark.start] in "([" else None
        if after and not mark.is_certain and after.letter != mark.letter:  # "A nodule"
            continue
        if after:
            said = text[after.start : after.end].lower()
            is_twin = after.letter is None and said in spellings(options[str(mark.letter)])
            letter = mark.letter if after.letter == mark.letter or is_twin else None
            mark = OptionMention(mark.start, starting.pop(after.start).end, letter, True, True)
        elif before and before.letter == mark.letter and starting.pop(before.start, None):
            mark = mark._replace(start=before.start)
        found.append(mark)
    return sorted([*found, *starting.values()], key=lambda mention: mention.start)


def _letter_mentions(text: str, options: Mapping[str, str]) -> Iterator[OptionMention]:
    letters = {letter.upper(): letter for letter in options}
    for found in _LETTER.finditer(text):
        if not (letter := letters.get(found["letter"].upper())) or _ROMAN.match(text, found.start("letter")):
            continue
        start, close = found.start(), found["close"] or ""
        opens_line = start == 0 or text[start - 1] == "\n"
        is_closed = close.startswith((")", "]"))
        is_certain = bool(found["word"] or is_closed or (opens_line and close))
        ends_line = text[found.end() : found.end() + 1] in ("", "\n")
        if not found["letter"].islower() or is_closed or ends_line:
            yield OptionMention(start, found.end(), letter, True, is_certain or (opens_line and ends_line))


def _text_mentions(text: str, options: Mapping[str, str]) -> list[OptionMention]:
    """The longest wins: "lymphoma" is not named by "primary cardiac lymphoma"."""
    owners: dict[str, list[tuple[int, str]]] = {}
    for letter, option in options.items():
        for rank, spelling in enumerate(spellings(option)):
            owners.setdefault(spelling, []).append((rank, letter))
    taken = bytearray(len(text))
    found = []
    for spelling in sorted(owners, key=len, reverse=True):
        best = [letter for rank, letter in owners[spelling] if rank == min(owners[spelling])[0]]
        for start, end in _places(spelling, text):
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                found.append(OptionMention(start, end, best[0] if len(best) == 1 else None, False, True))
    return found


def _places(spelling: str, text: str) -> Iterator[tuple[int, int]]:
    end = len(text)
    for _ in range(_MOST_OF_ONE):
        if (start := text.rfind(spelling, 0, end)) < 0:
            return
        stop, end = start + len(spelling), start
        is_plural = len(spelling) > 3 and text.startswith("s", stop)
        starts_a_word = not _CAME_BEFORE.search(text, max(0, start - 4), start)
        if starts_a_word and not _GOES_ON.match(text, stop + is_plural):
            yield start, stop + is_plural
