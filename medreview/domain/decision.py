"""Decisions, which are only ever appended, and drafts, which are work not yet decided."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from enum import StrEnum
from uuid import uuid4

from medreview.domain.correction import Correction
from medreview.domain.verdict import Reason, Verdict

MaskName = tuple[int, str]  # An image's index in its sample, and the name of one of its masks.


class Kind(StrEnum):
    INDEPENDENT = "independent"
    REPEAT = "repeat"
    UNBLINDED = "unblinded"
    ADJUDICATION = "adjudication"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Reader:
    id: str
    name: str
    role: str = ""
    years: int | None = None  # Of experience.
    simulated: bool = False


@dataclass(frozen=True)
class Decision:
    sample_uid: str
    reader_id: str
    verdict: Verdict | None  # None withdraws the decision that it replaces.
    reasons: tuple[Reason, ...] = ()
    note: str = ""
    correction: Correction = field(default_factory=Correction)
    seconds: float = 0.0
    kind: Kind = Kind.INDEPENDENT
    round_id: str | None = None
    replaces: str | None = None
    settles: tuple[str, ...] = ()
    id: str = field(default_factory=lambda: str(uuid4()))
    made_at: str = field(default_factory=now)
    masks: tuple[MaskName, ...] = ()  # With the reason "wrong mask": which. If none is named, it may be any.
    trace_kept: bool = False  # The reader said that the trace holds for their new answer too.
    saw_images: bool | None = None  # False if one was missing or broken. None if that was not recorded.
    twin_of: str | None = None  # The uid of the identical sample that was on screen in place of this one.
    edits_seen: tuple[str, ...] = ()  # Of its evidence, on screen: each an `ItemDecision.version`.
    answer_kept: bool = False  # The reader said that their answer holds, though the evidence gives another.

    @property
    def look(self) -> tuple[object, ...]:
        """Equal for the decisions that one key press gave to twins."""
        shown = self.twin_of or self.sample_uid
        return shown, self.reader_id, self.kind, self.verdict, self.reasons, self.note

    def again(self) -> "Decision":
        """The same judgement, as a new entry for the log."""
        return replace(self, id=str(uuid4()), made_at=now(), replaces=None, settles=())

    def says_the_same_as(self, other: "Decision") -> bool:
        entry = {"id": "", "made_at": "", "replaces": None, "settles": ()}
        return vars(self) | entry == vars(other) | entry


@dataclass(frozen=True)
class Draft:
    correction: Correction = field(default_factory=Correction)
    verdict: Verdict | None = None  # Chosen, and waiting for its reasons.
    reasons: tuple[Reason, ...] = ()
    note: str = ""
    skipped: bool = False

    def goes_beyond(self, standing: Decision | None) -> bool:
        """Whether it holds work that this decision, if there is one, has not saved."""
        return self.verdict is not None or self.correction != (standing.correction if standing else {})


def latest(decisions: Iterable[Decision]) -> list[Decision]:
    """The decisions that no other replaces, withdrawals included. No clock is asked."""
    decisions = list(decisions)
    replaced = {decision.replaces for decision in decisions}
    return [decision for decision in decisions if decision.id not in replaced]
