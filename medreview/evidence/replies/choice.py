"""Reads which option a reply chooses. The rules go from the most explicit to the least."""

import re
from collections.abc import Callable, Iterable, Mapping

from medreview.evidence.replies import change, yes_no
from medreview.evidence.replies.mentions import spellings
from medreview.evidence.replies.numbers import quantity_in, read_number, unit_asked
from medreview.evidence.replies.statements import Letters, Statements
from medreview.evidence.replies.wording import (
    plain,
    repaired,
    words_of,
)

_SAYS_NOTHING = re.compile(r"(?:(?:the|an?|it|this|there|is|are|not|image|patient|lesion)\b ?){1,6}")


def read_choice(text: str, options: Mapping[str, str], question: str) -> str | None:
    """From plain text."""
    whole = text.lower().rstrip(".。 ")
    if len(whole) > 1 and (same := [key for key in options if spellings(options[key])[:1] == (whole,)]):
        return same[0] if len(same) == 1 else None
    reply = Statements(text, options)
    letters = reply.announced() or reply.set_apart()
    if not letters and (values := _by_value(text, options, question)) is not None:
        letters = (
            reply.concluded(by_letter=True)
            or values - {None}
            or reply.only_one_named(by_letter=True)
            or values
        )
    letters = letters or reply.concluded() or reply.only_one_named() or _begun(whole, options)
    return letters.pop() if len(letters) == 1 else None


def _begun(whole: str, options: Mapping[str, str]) -> Letters:
    """The reply is one option's first words, or all of them with other punctuation."""
    if len(whole) > 300 or len(words := words_of(whole)) < 4 or not words[0].isalpha():
        return set()
    texts = {letter: f" {words_of(plain(option))} " for letter, option in options.items()}
    holding = {letter for letter, text in texts.items() if f" {words} " in text}
    is_telling = not _SAYS_NOTHING.fullmatch(words) and all(
        texts[each].startswith(f" {words} ") for each in holding
    )
    return {*holding} if is_telling else set()


def _by_value(text: str, options: Mapping[str, str], question: str) -> Letters | None:
    """Where all options are yes and no, changes or numbers, the reply is read as one of those."""
    texts = {letter: plain(option).lower().rstrip(".") for letter, option in options.items()}
    readers: Iterable[tuple[Mapping[str, str], Callable[[str, str], str | None]]] = (
        (yes_no.WORDS, yes_no.read_yes_no),
        (change.WORDS, change.read_change),
    )
    for words, read in readers:
        if all(option in words for option in texts.values()):
            value = read(text, question)
            return {letter for letter in texts if words[texts[letter]] == value} or {None}
    quantities = {letter: found for letter in texts if (found := quantity_in(texts[letter]))}
    units = {quantity.unit for quantity in quantities.values()}
    if len(quantities) < len(texts) or len(units) != 1:
        return None
    number = read_number(text, question, units.pop() or unit_asked(repaired(question)))
    return {letter for letter in texts if quantities[letter].value == number} or {None}
