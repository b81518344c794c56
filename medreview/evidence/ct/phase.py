"""The contrast phase, from the words that records and headers use for it."""

import re

UNENHANCED = "unenhanced"
_PHASES = {
    "arterial": r"\barteri",
    "portal venous": r"\bportal\b|\bvenous\b|\bpvp\b",
    "nephrographic": r"\bnephro(graph|gen)",
    "delayed": r"\bdelay|\bexcretory\b|\bequilibrium\b",
    UNENHANCED: r"\b(non?|un|pre|without|w o|wo) ?(iv )?(contrast|enhanced)|\b(native|plain|ncct|nect)\b",
    "enhanced": r"\b(contrast|enhanced|cect)\b",
}


def phase_of(text: object) -> str | None:
    """None where it names no phase, or two at odds, as "with and without contrast" does."""
    words = " ".join(re.findall("[a-z]+", str(text or "")[:200].casefold()))
    named = [phase for phase, pattern in _PHASES.items() if re.search(pattern, words)]
    is_mixed = UNENHANCED in named and (
        named[0] != UNENHANCED or re.search(r"\b(with|w(?! o)|post)\b", words)
    )
    return named[0] if named and not is_mixed else None
