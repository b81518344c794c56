"""What one sentence says of one finding."""

from dataclasses import dataclass
from enum import StrEnum

LEFT, RIGHT, BILATERAL = "left", "right", "bilateral"
EVERYTHING = "*"  # The finding of "No interval change."

Span = tuple[int, int]


class State(StrEnum):
    PRESENT = "present"
    ABSENT = "absent"
    UNCERTAIN = "uncertain"
    UNKNOWN = "unknown"


class Change(StrEnum):
    NEW = "new"
    WORSENED = "worsened"
    STABLE = "stable"
    IMPROVED = "improved"
    RESOLVED = "resolved"

    @property
    def direction(self) -> "Change":
        """As one of improved, stable and worsened."""
        return {Change.NEW: Change.WORSENED, Change.RESOLVED: Change.IMPROVED}.get(self, self)


@dataclass(frozen=True)
class Mention:
    finding: str  # A key of the rules' findings.
    state: State
    side: str | None = None
    change: Change | None = None
    grade: int | None = None  # From 1, a trace, to 4, large or severe.
    zones: tuple[str, ...] = ()
    is_plural: bool = False
    sentence: str = ""
    span: Span = (0, 0)  # Of the sentence, in the report's characters.
