"""Whether an answer, as a dataset words it, is the one that was measured."""

import re
from collections.abc import Sequence
from math import floor, log10

from medreview.domain.wording import in_style_of
from medreview.evidence.ct.answer import Answer
from medreview.evidence.ct.subjects import plain_words, stem_of
from medreview.evidence.negations import IN_QUESTIONS, any_of
from medreview.evidence.rules import Rules

_NUMBER = re.compile(r"(?<![\w.^])-?(?:\d{1,3}(?:,\d{3}){1,4}(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])-?\.\d+")
_COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DIGITS = {word: str(count) for count, word in enumerate(_COUNTS)} | {"no": "0", "none": "0"}
_INEXACT = re.compile(r"[<>≤≥+]|\b(than|least|most|more|fewer|less|over|under|above|below)\b")
# How many of our unit one of theirs is.
_SCALES = {
    "mm": {r"(?<![a-z])(mm|millimet)": 1.0, r"(?<![a-z])(cm|centimet)": 10.0},
    "cm³": {
        r"(?<![a-z])(cm|cc\b|ml\b|centimet|millilit)": 1.0,
        r"(?<![a-z])(mm|millimet)": 0.001,
        r"\b(l|lit(re|er)s?)\b": 1000.0,
    },
    "%": {r"%|percent": 1.0, r"\b(fraction|proportion|ratio)\b": 100.0},
}
_UNSTATED = {"mm": [1.0, 10.0]}
# Wordings that ask for the opposite of what the subtype's name says.
_REVERSED = re.compile(
    rf"{any_of(IN_QUESTIONS)}|\b(smaller|fewer|less|lower|lesser|excluded?|ruled?|mucinous)\b"
    r"|(?<!than )(?<!above )(?<!beyond )(?<!exceed )(?<!to )(?<!with )\bnormal\b"
)


def agrees(claim: str, question: str, answer: Answer, rules: Rules, exactly: bool) -> bool | None:
    """None where the claim cannot be read. `exactly` leaves out what other conventions would allow."""
    right = [answer.value, *(() if exactly else answer.also)]
    claim = claim[:300].casefold().replace("−", "-")
    if isinstance(answer.value, str):
        meant = _choices_meant(plain_words(claim), stem_of(question), answer)
        return not meant.isdisjoint(right) if meant else None
    if (number := _number(claim, answer.unit)) is None:
        return None
    value, rounding = number
    return any(
        abs(value * scale - float(each)) <= max(tolerance(float(each), answer.unit, rules), rounding * scale)
        for scale in _scales_of(claim, question, answer.unit)
        for each in right
    )


def tolerance(value: float, unit: str, rules: Rules) -> float:
    margin = rules["tolerance"].get(unit.removesuffix(" difference"), {"percent": 0, "absolute": 0})
    return float(max(margin["absolute"], abs(value) * margin["percent"] / 100))


def with_unit(claim: str, question: str, unit: str) -> str:
    """A bare number with the unit that its question gives it, where that is ours."""
    is_bare = _NUMBER.fullmatch(claim.replace("−", "-"))
    if not is_bare or unit in ("", "ratio", "count", "slice") or _scales_of(claim, question, unit) != [1.0]:
        return claim
    return f"{claim}%" if unit == "%" else f"{claim} {unit.removesuffix(' difference')}"


def worded_like(claim: str, question: str, answer: Answer, beside: Sequence[float] = ()) -> str | None:
    """What was measured, in the claim's own unit, decimals and words. None where its unit is in doubt.

    It gets as many decimals as any number `beside` it needs, so that no option stands out.
    """
    if isinstance(answer.value, str):
        return in_style_of(claim, answer.value)
    if answer.unit == "count":
        return _count_like(claim, round(answer.value))
    plain = claim.replace("−", "-")
    numbers = list(_NUMBER.finditer(plain))
    scales = _scales_of(plain, question, answer.unit)
    if len(numbers) != 1 or len(scales) != 1:
        return None
    old, value = numbers[0], answer.value / scales[0]
    decimals = len(old[0].partition(".")[2])
    least = min(abs(each) for each in (answer.value, *beside)) / scales[0]
    if answer.unit not in ("slice", "HU", "HU difference") and 0 < least < 10:
        decimals = max(decimals, 1 - floor(log10(least)))  # Two figures: 1.4 cm is not "1 cm".
    grouping = "," if "," in old[0] else ""
    new = f"{value:z{grouping}.{decimals}f}"
    if "−" in claim:
        new = new.replace("-", "−")
    return claim[: old.start()] + new + claim[old.end() :]


def _count_like(claim: str, count: int) -> str:
    numbers = list(re.finditer(rf"\b(?:\d+|{'|'.join(_COUNTS)})\b", claim, re.IGNORECASE))
    if len(numbers) != 1:
        return str(count)
    old, new = numbers[0], str(count)
    if old[0].isalpha() and count < len(_COUNTS):
        new = in_style_of(old[0], _COUNTS[count])
    if count == 1 or old[0].casefold() in ("1", "one"):
        return new  # The words around it would be in the wrong number.
    return claim[: old.start()] + new + claim[old.end() :]


def _choices_meant(claim: str, stem: str, answer: Answer) -> set[str]:
    """The choice that it names first."""
    is_relative = "The same" in answer.choices
    is_yes_or_no = claim.partition(" ")[0] in ("yes", "no", "true", "false") and "Yes" in answer.choices
    if (is_relative or is_yes_or_no) and _REVERSED.search(stem.replace("yes or no", "")):
        return set()
    if is_relative and re.search(r"\b(smaller|fewer|less|lower)\b", claim):
        return set()
    starts = {
        choice: found.start()
        for choice, words in answer.choices.items()
        if (found := re.search(words, claim))
    }
    return {choice for choice, start in starts.items() if start == min(starts.values())}


def _number(claim: str, unit: str) -> tuple[float, float] | None:
    """Its one number, and half of that number's last decimal place."""
    if unit == "count":
        claim = re.sub(r"segment \d", "", claim)
        claim = " ".join(_DIGITS.get(word, word) for word in claim.rstrip(".").split())
    found = _NUMBER.findall(claim)
    if len(found) != 1 or _INEXACT.search(claim):
        return None
    return float(found[0].replace(",", "")), 0.5 * 10 ** -len(found[0].partition(".")[2])


def _scales_of(claim: str, question: str, unit: str) -> list[float]:
    """From the first text that names a unit."""
    for text in map(str.casefold, (claim, question.partition("?")[0], question)):
        if named := [scale for words, scale in _SCALES.get(unit, {}).items() if re.search(words, text)]:
            return named
    return _UNSTATED.get(unit, [1.0])
