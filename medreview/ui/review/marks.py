"""The signs for a flag, and for how far the reader has come with a sample."""

from typing import NamedTuple

from medreview.domain.decision import Decision
from medreview.domain.flag import Severity
from medreview.ui.widgets import theme

FLAG_MARKS = {
    Severity.ERROR: ("⚑", theme.REMOVED),
    Severity.WARNING: ("⚐", theme.WARNING),
    Severity.NOTE: ("•", theme.QUIET),
}


class StateMark(NamedTuple):
    sign: str
    colour: str
    words: str


def state_mark(decision: Decision | None, has_draft: bool, is_skipped: bool = False) -> StateMark:
    """How far the reader has come with a sample."""
    if decision and decision.verdict:
        sign, colour = theme.VERDICT_MARKS[decision.verdict]
        if has_draft:
            return StateMark(f"{sign}✎", theme.ACCENT, f"{decision.verdict}, with an unsaved draft")
        if decision.correction:
            return StateMark(f"{sign}✎", colour, f"{decision.verdict}, corrected")
        return StateMark(sign, colour, decision.verdict)
    if has_draft:
        return StateMark("✎", theme.ACCENT, "draft")
    if is_skipped:
        return StateMark("»", theme.QUIET, "skipped")
    return StateMark("", theme.QUIET, "")
