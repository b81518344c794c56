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
