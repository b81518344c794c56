"""A lead's editorial change or drop, often of many samples at once. It is never a clinical read."""

from dataclasses import dataclass
from enum import StrEnum

from medreview.domain.wording import counted


class FixKind(StrEnum):
    """The values are stored in projects."""

    MEND = "mend"
    REWORD = "reword"
    DROP = "drop"
    UNDO = "undo"


BY_ID, BY_HAND = "chosen by id", "chosen by hand"  # How such a fix's subject starts.
_DONE = {FixKind.MEND: "Mended", FixKind.REWORD: "Reworded", FixKind.DROP: "Dropped"}


@dataclass(frozen=True)
class Fix:
    number: int
    kind: FixKind
    subject: str  # Which samples, in words that follow "12 samples".
    samples: int
    lead: str
    made_at: str
    undoes: int | None = None

    @property
    def is_by_hand(self) -> bool:
        """No rule chose its samples, so the lead may have gone by their verdicts."""
        return self.subject.startswith((BY_ID, BY_HAND))

    def __str__(self) -> str:
        if self.kind is FixKind.UNDO:
            return f"Undid fix {self.undoes}, of {counted(self.samples, 'sample')} {self.subject}"
        return f"{_DONE[self.kind]} {counted(self.samples, 'sample')} {self.subject}"
