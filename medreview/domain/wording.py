"""Puts users' text and counts into a sentence, or a table."""

from collections.abc import Sequence

_LONGEST = 60


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= _LONGEST else text[: _LONGEST - 1] + '…'}”"


def in_style_of(model: str, text: str) -> str:
    """With the model's capitals and full stop, so that a corrected answer does not stand out."""
    model = model.strip()
    if model.isupper() and len(model) > 1 and model.rstrip(".").isalpha():
        text = text.upper()
    elif model[:1].isupper():
        text = text[:1].upper() + text[1:]
    elif model.islower():
        text = text.lower()
    return f"{text}." if model.endswith(".") else text


def counted(count: int, noun: str) -> str:
    """As in "1 sample" and "1,200 samples"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}s"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A table for a terminal, as its lines."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def capitalised(text: str) -> str:
    """For a heading: "ct measurement" becomes "CT measurement"."""
    first, space, rest = text.partition(" ")
    return (first.upper() if first in ("ct", "mri") else first[:1].upper() + first[1:]) + space + rest


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def in_words(name: str) -> str:
    """A mask's name as it is said: "kidney_left" is "left kidney"."""
    words = name.replace("_", " ").split()
    if len(words) > 1 and words[-1].casefold() in ("left", "right"):
        words.insert(0, words.pop())
    return " ".join(words)
