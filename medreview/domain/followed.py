"""What the rules make of a sample, once its evidence is taken as sound."""

from dataclasses import dataclass, field
from enum import StrEnum

from medreview.domain.correction import Correction
from medreview.domain.decision import MaskName


class Follows(StrEnum):
    HOLDS = "holds"
    CHANGES = "changes"
    NEEDS_A_READ = "needs a read"


@dataclass(frozen=True)
class Followed:
    state: Follows
    masks: tuple[MaskName, ...] = ()  # Those that were really used.
    # What is made anew. Where the answer holds on an edited mask, that may still be its trace and boxes.
    correction: Correction = field(default_factory=Correction)
    old: str = ""  # The answers, as they are shown.
    new: str = ""
    why: str = ""  # It needs a read.
    title: str = ""  # Short, for a list of answers.
    is_moved: bool = False  # An edit has changed what it is worked out from.
    has_rule: bool = True  # If not, no evidence could ever settle it.
    is_slight: bool = False  # It changes by so little that the old answer would pass the audit.
    number: float | None = None  # What was measured, if the answer is a number.
    tolerance: float = 0.0  # Of that number.

    def gives_same_answer(self, other: "Followed") -> bool:
        """No two outlines give one volume to the decimal, so numbers agree within the audit's tolerance."""
        if self.number is not None and other.number is not None:
            return abs(self.number - other.number) <= max(self.tolerance, other.tolerance)
        return (self.state, self.new) == (other.state, other.new)
