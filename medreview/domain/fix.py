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

    def __str__(self) -> str:
        if self.kind is FixKind.UNDO:
            return f"Undid fix {self.undoes}, of {counted(self.samples, 'sample')} {self.subject}"
        return f"{_DONE[self.kind]} {counted(self.samples, 'sample')} {self.subject}"
