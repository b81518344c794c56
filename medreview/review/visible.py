"""What this reader may see. Blinding is on unless a mode lifts it."""

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from medreview.domain.decision import Decision
from medreview.domain.evidence import Item
from medreview.domain.flag import Flag
from medreview.domain.item_outcome import ItemStatus
from medreview.domain.message import Message
from medreview.domain.round import FirstAnswer
from medreview.domain.sample import ImageRef, Sample
from medreview.domain.verdict import Verdict
from medreview.rounds.adjudicating import Read
from medreview.served.silver.labels import Slice

Reply = TypeVar("Reply")  # Scoring, which is a layer above, says what one holds.


class Lifted(enum.Flag):
    """The parts of blinding that a mode has lifted."""

    NOTHING = 0
    ANSWER = enum.auto()  # With all that tells it: the trace, the boxes, the masks and the reports.
    FLAGS = enum.auto()
    QUEUE_DETAILS = enum.auto()  # Searching and filtering, and the tasks and flags of samples not yet open.
    DATASET_NAME = enum.auto()
    READS = enum.auto()  # Other readers' decisions.
    SILVER_LABELS = enum.auto()  # With the models' opinions that they were fused from.
    REPLIES = enum.auto()
    EVIDENCE = enum.auto()  # The case's items, with the reader's own decisions on them.
    EARLIER_VERSION = enum.auto()  # What a new version changed, with the reader's own verdict on the old.


@dataclass(frozen=True)
class Replies(Generic[Reply]):
    """Models' replies to one sample, and what a reviewer can do with them."""

    all: Sequence[Reply]
    front: Reply
    is_picked: bool  # As a case for the report.
    bring_forward: Callable[[Reply], object]
    mark: Callable[..., object]  # Takes a reply, and the fields of its mark that change.
    is_readable: Callable[[Reply, str], bool]  # Whether that text can stand as the reply's answer.
    toggle_pick: Callable[[], object]


@dataclass(frozen=True)
class ByEvidence:
    """What the reader's own decisions on evidence make of a question. It is never a read."""

    is_settled: bool
    new_answer: str = ""  # Where the masks, with their edits, give another.
    why_not: str = ""  # All that it rests on is sound, and it still needs a read.
    edited: tuple[str, ...] = ()  # The names of items that it rests on.
    rejected: tuple[str, ...] = ()
    holds_regardless: bool = False
    is_own: bool = True  # An adjudicator is shown what all decisions add up to.
    on_findings: bool = False  # Or else on masks.


@dataclass(frozen=True)
class EarlierVersion:
    """A sample as it was before a new version of its dataset changed it."""

    sample: Sample
    same_images: bool
    own: Sequence[Decision]
    others: Sequence[Decision]  # Never, unless reads are lifted.
    is_settled: bool  # The new one is as the reader corrected this one.


@dataclass(frozen=True)
class CaseItem:
    """One line in the list of the open case's evidence."""

    item: Item
    questions: int  # That rest on it.
    status: ItemStatus  # By the reader's own decision alone.
    is_current: bool = False
    has_edit: bool = False
    has_draft: bool = False  # That edit is not saved yet.
    note: str = ""
    where: str = ""  # Its image, if another item has the same name.


class CaseQuestion(NamedTuple):
    """One line in the list of the open case's questions. Twins share one."""

    position: int  # In the queue, for `Review.go_to`.
    question: str
    answer: str = ""  # As the reader corrected it, if they did. Empty while it is blinded.
    verdict: Verdict | None = None  # The reader's own.
    is_flagged: bool = False  # Never, unless flags are lifted.
    twins: int = 0  # How many other samples take its verdict.
    is_current: bool = False
    is_corrected: bool = False
    has_draft: bool = False
    is_skipped: bool = False
    is_overtaken: bool = False  # The reader's own edit holds their verdict back.
    by_evidence: ByEvidence | None = None  # Never, unless evidence is lifted.
    is_as_corrected: bool = False  # A new version has made it what the reader passed. It has no verdict.

    @property
    def is_settled(self) -> bool:
        """A verdict comes before the evidence."""
        is_by_evidence = self.by_evidence is not None and self.by_evidence.is_settled
        return self.verdict is None and (is_by_evidence or self.is_as_corrected)

    @property
    def is_held_back(self) -> bool:
        effect = self.by_evidence
        return effect is not None and bool(effect.rejected) and not effect.holds_regardless


@dataclass(frozen=True)
class Visible:
    """All that the sample panel is given. It leads to no project, and to no more of other samples."""

    uid: str
    original: Sample  # As it came, but through `without_answer` unless the answer is lifted.
    edited: Sample
    lifted: Lifted = Lifted.NOTHING
    case: Sequence[CaseQuestion] = ()  # In the queue's order, with this one among them.
    # The reader's own work on it.
    decision: Decision | None = None
    has_draft: bool = False
    first_answer: FirstAnswer | None = None
    may_choose_several: bool = False  # As a first answer. It does not say that several are right here.
    messages: Sequence[Message] = ()  # Their questions to the lead about it, and the replies.
    # Each of these is empty unless it is lifted.
    dataset_name: str = ""
    flags: Sequence[Flag] = ()
    is_being_measured: bool = False  # So that no flag yet does not mean that there is none.
    reads: Sequence[Read] = ()
    silver_labels: dict[int, Slice] = field(default_factory=dict)  # By the image's index.
    replies: Replies[Any] | None = None
    earlier: EarlierVersion | None = None
    # What the reader is here for.
    is_adjudicating: bool = False
    is_verifying_silver: bool = False

    @property
    def is_blind(self) -> bool:
        """The reader has still to give their own answer, and the sample's is hidden."""
        return Lifted.ANSWER not in self.lifted


_SAMPLE_FIELDS = ("id", "patient", "context", "question", "options")
_IMAGE_FIELDS = ("path", "series", "frame", "exam", "time", "day", "view", "phase", "simulated")


def without_answer(sample: Sample) -> Sample:
    """Only listed fields stay. Even the modality, anatomy and task go: they are often what is asked."""
    images = tuple(ImageRef(**_only(_IMAGE_FIELDS, image)) for image in sample.images)
    prompts = tuple(region for region in sample.regions if region.role == "prompt")
    return Sample(**_only(_SAMPLE_FIELDS, sample), images=images, regions=prompts)


def _only(names: Sequence[str], record: Sample | ImageRef) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}
