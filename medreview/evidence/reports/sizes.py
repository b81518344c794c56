"""Puts a word of change in the place of two sizes: "12 mm, previously 8 mm" is "larger"."""

import re

from medreview.evidence.rules import Rules

_SIZE = r"(?<![\d.,])(?<![x×] )(?<![x×])(?P<{0}>\d{{1,3}}(?:\.\d{{1,2}})?) ?(?P<{0}_unit>mm|cm)\b(?! ?[x×])"
_NOW, _THEN = _SIZE.format("now"), _SIZE.format("then")
_BETWEEN = r"[a-z ]{0,30}?[ ,;(]{1,3}"
_PAIRS = [
    re.compile(pattern)
    for pattern in (
        rf"{_NOW}{_BETWEEN}(?:previously|formerly|was|compared (?:with|to)|versus|(?:up |down )?from)"
        rf" (?:measur\w+ )?{_THEN}\)?(?: previously)?",
        rf"(?:(?:gone|went) )?from {_THEN} to {_NOW}",
        rf"previously (?:measur\w+ )?{_THEN}{_BETWEEN}now (?:measur\w+ )?{_NOW}",
    )
]


def with_sizes_compared(sentence: str, rules: Rules) -> str:
    """The sentence is in lower case. Sizes in two dimensions are left alone."""

    def word(match: re.Match[str]) -> str:
        now, then = (float(match[at]) * {"mm": 1, "cm": 10}[match[f"{at}_unit"]] for at in ("now", "then"))
        gap = round(abs(now - then), 2)
        if gap and gap < max(rules["least_mm"], rules["least_share"] * then):
            return " "
        return " unchanged " if not gap else " increases " if now > then else " decreases "

    for pair in _PAIRS:
        sentence = pair.sub(word, sentence)
    return sentence
