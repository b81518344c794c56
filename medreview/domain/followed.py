"""What the rules make of a sample, once its evidence is taken as sound."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from medreview.domain.boxes import corners
from medreview.domain.correction import Correction
from medreview.domain.decision import MaskName
from medreview.domain.sample import Box


class Follows(StrEnum):
    HOLDS = "holds"
    CHANGES = "changes"
    NEEDS_A_READ = "needs a read"


@dataclass(frozen=True)
class Followed:
    state: Follows
    masks: tuple[MaskName, ...] = ()  # Those that were really used, or else the findings.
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
    boxes: tuple[tuple[int, Box], ...] = ()  # If they are the answer, each with its image.

    @property
    def rank(self) -> int:
        """In a list of changes: counts, then classes, then measurements, which every stroke moves."""
        if self.new.isdigit() and not self.tolerance:
            return 0
        return 1 if self.number is None else 2

    def gives_same_answer(self, other: "Followed") -> bool:
        """No two outlines give one volume to the decimal, so numbers agree within the audit's tolerance."""
        if self.number is not None and other.number is not None:
            return abs(self.number - other.number) <= max(self.tolerance, other.tolerance)
        are_alike = _are_near(self.boxes, other.boxes) and _are_near(other.boxes, self.boxes)
        return (self.state, self.new) == (other.state, other.new) and are_alike


def _are_near(these: Sequence[tuple[int, Box]], those: Sequence[tuple[int, Box]]) -> bool:
    """The middle of each lies in one of the others."""

    def holds_middle(outer: Box, inner: Box) -> bool:
        edges = zip(*corners(outer), *corners(inner), strict=False)
        return all(low <= (start + end) / 2 <= high for low, high, start, end in edges)

    return all(any(at == image and holds_middle(other, box) for at, other in those) for image, box in these)
