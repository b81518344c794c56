"""What is asked, how one reply did, and how near a number must be to the true one."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from medreview.domain.correction import Correction
from medreview.domain.run import AnswerKind, Grade, Parsed, Reading, Reply, ReplyMark, WordingGrade
from medreview.domain.sample import Sample
from medreview.stats.box_overlap import Drawn
from medreview.store.dataset import Dataset

LONGEST_TERM = 5  # Words. A longer reference is prose, which no reply is expected to match.
TOLERANCE = 0.10
BANDS = (0.05, 0.10, 0.20, 0.50)
_COUNTING = re.compile(r"\b(?:how many|number of)\b(?! (?:[cm]m|milli|centi|cubic|hu\b|hounsfield))", re.I)


class ReplyStatus(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    UNPARSED = "unparsed"
    MISSING = "missing"
    UNMATCHED = "no match"  # A short open answer that neither the rules nor a grade decide.
    UNGRADED = "ungraded"  # Prose that nobody has graded.
    STALE = "stale"
    NOT_ASKED = "not asked"  # The run has no row for the sample.

    @property
    def label(self) -> str:
        """As a person is shown it."""
        return "unreadable" if self is ReplyStatus.UNPARSED else self.value


NOT_RIGHT = (ReplyStatus.WRONG, ReplyStatus.UNPARSED, ReplyStatus.MISSING, ReplyStatus.UNMATCHED)


class Fault(StrEnum):
    MISSING = "missing call"
    WRONG = "wrong call"
    NEEDLESS = "needless call"
    IGNORED = "result ignored"


@dataclass(frozen=True)
class ToolFault:
    kind: Fault
    step: int | None  # An index into the reply's trajectory. A missing call has none.
    text: str


@dataclass(frozen=True, slots=True)
class ScoredSample:
    """A sample with the answer that replies are scored against."""

    number: int
    uid: str
    dataset: Dataset
    original: Sample
    correction: Correction
    sample: Sample  # With the correction.
    kind: AnswerKind
    reference: Parsed
    true_number: float | None = None  # Also where it is an option's text.
    is_prose: bool = False
    graded: Mapping[str, WordingGrade] = field(default_factory=dict)  # The newest of each wording.

    @property
    def alternatives(self) -> tuple[str, ...]:
        """The sample's own, and those that graders accepted."""
        accepted = (grade.reply for grade in self.graded.values() if grade.is_alternative)
        return (*self.sample.other_answers, *accepted)

    @property
    def box_image(self) -> int:
        """The index of the image that predicted boxes are on."""
        answers = (each.image_index for each in self.sample.regions if each.role == "answer")
        return next(answers, len(self.sample.images) - 1)

    @property
    def true_boxes(self) -> list[Drawn]:
        return [(self.box_image, box) for box in self.reference.boxes]

    @property
    def corrected_reference(self) -> str:
        """As text. Empty where it is the original one."""
        now, before = (_reference_of(sample) for sample in (self.sample, self.original))
        return "" if now == before else now

    def word_for(self, value: object) -> str:
        """An answer in lower case, with an option's text in place of its letter."""
        return self.sample.options.get(str(value), str(value)).lower().rstrip(".")

    def grade_in(self, mark: ReplyMark) -> bool | None:
        """A grade says nothing about another reference than the one that it was given against."""
        return mark.correct if mark.graded_against == self.corrected_reference else None

    def extra(self, name: str) -> Any:
        """A field that only its benchmark knows."""
        return (self.sample.model_extra or {}).get(name)


def _reference_of(sample: Sample) -> str:
    boxes = [(each.image_index, *map(float, each.box)) for each in sample.regions if each.role == "answer"]
    return f"{sample.answer} {boxes}"


@dataclass(slots=True)
class Result:
    status: ReplyStatus
    parsed: Parsed = field(default_factory=lambda: Parsed(Reading.MISSING))
    reply: Reply | None = None
    marks: tuple[ReplyMark, ...] = ()  # The newest last.
    grades: tuple[Grade, ...] = ()
    iou: float | None = None
    number: float | None = None  # Stated, or that of the chosen option.
    decided_by: str = ""  # "reviewer" or "judge". Empty where our own reading stands.
    faults: tuple[ToolFault, ...] | None = None  # None without both a trajectory and a reference trace.

    @property
    def correct(self) -> bool | None:
        if self.status in NOT_RIGHT:
            return False
        return True if self.status is ReplyStatus.RIGHT else None

    def said(self, item: ScoredSample) -> str:
        """What a grader is shown: an open answer without its thinking, and any other whole."""
        if item.kind is AnswerKind.TEXT and self.parsed.reading is Reading.PARSED:
            return str(self.parsed.value)
        return self.reply.text if self.reply else ""

    def boxes(self, item: ScoredSample) -> list[Drawn]:
        """Those that a reader drew, on any image, or else those that were read from the reply."""
        drawn = self.reply.details.get("drawn") if self.reply else None
        return list(drawn or ((item.box_image, box) for box in self.parsed.boxes))

    @property
    def harness_correct(self) -> bool | None:
        return self.reply.details.get("harness_correct") if self.reply else None

    @property
    def harness_differs(self) -> bool:
        return None not in (self.harness_correct, self.correct) and self.harness_correct != self.correct

    @property
    def steps(self) -> dict[int, bool]:
        """Whether each marked step of the reasoning is right. A reviewer overrules a judge."""
        views: tuple[Grade | ReplyMark, ...] = (*self.grades, *self.marks)
        return {step: is_right for view in views for step, is_right in view.steps.items()}

    @property
    def stages(self) -> dict[str, bool]:
        """Whether each graded stage of a case is right. A reviewer overrules a judge."""
        views: tuple[Grade | ReplyMark, ...] = (*self.grades, *self.marks)
        return {stage: is_right for view in views for stage, is_right in view.stages.items()}

    @property
    def first_wrong_step(self) -> int | None:
        return min((step for step, is_right in self.steps.items() if not is_right), default=None)


NOT_ASKED = Result(ReplyStatus.NOT_ASKED)


def relative_error(said: float, true: float) -> float:
    if true == 0:
        return 0.0 if said == 0 else math.inf
    return round(abs(said - true) / abs(true), 12)  # So that 1.1 is within 10% of 1.


def is_close(said: float, item: ScoredSample) -> bool:
    """A count must be exact."""
    if item.true_number is None:
        return False
    error = relative_error(said, item.true_number)
    return error == 0 or (error <= TOLERANCE and not _COUNTING.search(item.sample.question))
