"""The words that a reader judges with. Their values are stored in projects, so they never change."""

from enum import Enum, StrEnum, auto
from typing import Self


class Verdict(StrEnum):
    CONSISTENT = "consistent"
    CONTRADICTORY = "contradictory"
    UNCERTAIN = "uncertain"


class Remedy(Enum):
    """What a correction must change before a defect counts as mended."""

    ANY_CHANGE = auto()  # But if the answer is refuted, new distractors alone are not enough.
    NEW_OPTIONS = auto()  # Any change, and new distractors are enough.
    BOXES = auto()
    TRACE = auto()
    NONE = auto()


class Reason(StrEnum):
    """A row gives the stored value, the key that chooses it, and what mends it."""

    WRONG_ANSWER = "wrong answer", "A", Remedy.ANY_CHANGE
    WRONG_SIDE = "wrong side", "S", Remedy.ANY_CHANGE
    WRONG_MEASUREMENT = "wrong measurement", "M", Remedy.ANY_CHANGE
    WRONG_BOX = "wrong box", "B", Remedy.BOXES
    WRONG_MASK = "wrong mask", "K", Remedy.NONE
    WRONG_TRACE = "wrong trace", "T", Remedy.TRACE
    NOT_VISIBLE = "not visible", "V", Remedy.ANY_CHANGE
    AMBIGUOUS = "ambiguous", "G", Remedy.NEW_OPTIONS
    SEVERAL_RIGHT = "several options right", "R", Remedy.NEW_OPTIONS
    POOR_IMAGE = "poor image", "P", Remedy.ANY_CHANGE
    IDENTIFIER_VISIBLE = "identifier visible", "I", Remedy.NONE
    OTHER = "other", "O", Remedy.ANY_CHANGE

    key: str
    remedy: Remedy

    def __new__(cls, value: str, key: str = "", remedy: Remedy = Remedy.NONE) -> Self:
        reason = str.__new__(cls, value)
        reason._value_, reason.key, reason.remedy = value, key, remedy
        return reason

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        """A newer version's reason is kept as it is. It has no key here, and nothing is known to mend it."""
        if not isinstance(value, str) or not value:
            return None
        reason = str.__new__(cls, value)
        reason._name_, reason._value_, reason.key, reason.remedy = "", value, "", Remedy.NONE
        return reason

    def __reduce_ex__(self, protocol: object) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.value,)  # By value, since a newer version's has no name.

    @property
    def is_from_newer_version(self) -> bool:
        return not self.name

    @property
    def label(self) -> str:
        """As a reader is shown it."""
        return f"{self} (from a newer MedReview)" if self.is_from_newer_version else self.value


DEFINITIONS = {
    Verdict.CONSISTENT: "The images support the answer",
    Verdict.CONTRADICTORY: "The images refute the answer",
    Verdict.UNCERTAIN: "The images cannot settle it, whatever the report says",
}
