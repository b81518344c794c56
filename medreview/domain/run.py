"""One model's replies to a dataset, how they are read, and what reviewers say of them."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypedDict
from uuid import uuid4

from medreview.domain.correction import Correction
from medreview.domain.decision import now
from medreview.domain.sample import Box, Sample
from medreview.domain.stored_json import kept_as_stored


@dataclass(frozen=True)
class Run:
    name: str
    dataset_id: int
    origin: str  # A file's name, or an endpoint.
    settings: dict[str, Any] = field(default_factory=dict)  # Any that a served model was asked with, too.
    made_at: str = field(default_factory=now)
    id: int = 0

    @property
    def box_frame(self) -> str | None:
        return self.settings.get("boxes")

    @property
    def is_text_only(self) -> bool:
        return bool(self.settings.get("text_only"))

    @property
    def hints(self) -> list[str]:
        return self.settings.get("hints") or []

    @property
    def is_simulated(self) -> bool:
        return bool(self.settings.get("simulated"))

    @property
    def reader_id(self) -> str | None:
        """If its replies are a reader's first answers."""
        return self.settings.get("reader")


@kept_as_stored
class ReplyDetails(TypedDict, total=False):
    harness_correct: bool  # What the file's own scorer made of it,
    harness_answer: str  # and how it read it.
    thinking: str  # Reasoning that came apart from the text.
    possibly_cut: bool
    asked: Correction  # Of the sample as the model was shown it.
    changed_settings: dict[str, Any]  # What the server used in place of those that it refused.
    drawn: Sequence[tuple[int, Box]]  # A reader's boxes, each with the index of its image.


@dataclass(frozen=True)
class Reply:
    sample_uid: str
    text: str = ""  # As it came. It is read afresh whenever it is scored.
    failure: str = ""  # Why there is none.
    # Steps of {tool, arguments, result}, {final_answer} or {error}.
    trajectory: tuple[dict[str, Any], ...] = ()
    details: ReplyDetails = field(default_factory=ReplyDetails)


class AnswerKind(StrEnum):
    CHOICE = "choice"
    YES_NO = "yes or no"
    NUMBER = "number"
    CHANGE = "change"
    BOXES = "boxes"
    TEXT = "text"


class Reading(StrEnum):
    PARSED = "parsed"
    UNPARSED = "unparsed"
    MISSING = "missing"


@dataclass(frozen=True)
class Parsed:
    """What a reply says."""

    reading: Reading
    # A letter; "yes" or "no"; a number in the reference's unit; "improved", "stable" or "worsened"; or text.
    value: str | float | None = None
    boxes: tuple[Box, ...] = ()  # In the pixels of the image that the reference's boxes are on.
    notes: tuple[str, ...] = ()


class ErrorTag(StrEnum):
    PERCEPTION = "perception"
    SIDE = "side"
    MEASUREMENT = "measurement"
    KNOWLEDGE = "knowledge"
    REASONING = "reasoning"
    TOOL_USE = "tool use"
    FORMAT = "format"


@dataclass(frozen=True)
class ReplyMark:
    """One reviewer's view of one reply."""

    run_id: int
    sample_uid: str
    reader_id: str
    reading: str | None = None  # What the reply says, over our own reading. Empty: it gives no answer.
    correct: bool | None = None  # Their grade of an open answer.
    tags: tuple[ErrorTag, ...] = ()
    steps: dict[int, bool] = field(default_factory=dict)  # Whether a step of its reasoning is right.
    note: str = ""
    made_at: str = field(default_factory=now)
    graded_against: str = ""  # The corrected reference that `correct` is about. Empty: the original one.
    stages: dict[str, bool] = field(default_factory=dict)  # Whether a stage of a case is right, by its key.


def wording_of(reply: str) -> str:
    """Equal for replies that differ only in case, spacing or a last full stop."""
    return " ".join(unicodedata.normalize("NFC", reply).casefold().split()).rstrip(".。")


@dataclass(frozen=True)
class WordingGrade:
    """A reviewer's grade of every reply to a sample that is worded so, in any run, now or later."""

    sample_uid: str
    question: str  # It holds only for this question
    reference: str  # and this answer.
    reply: str
    reader_id: str
    correct: bool
    is_alternative: bool = False  # The reply becomes an accepted answer.
    made_at: str = field(default_factory=now)
    id: str = field(default_factory=lambda: str(uuid4()))

    @property
    def wording(self) -> str:
        return wording_of(self.reply)

    def is_about(self, sample: Sample) -> bool:
        return (self.question, self.reference) == (sample.question, sample.answer)


@dataclass(frozen=True)
class Grade:
    """A judging model's view of one reply."""

    run_id: int
    sample_uid: str
    judge: str
    correct: bool | None  # None if the judge failed.
    steps: dict[int, bool] = field(default_factory=dict)
    reason: str = ""
    made_by: dict[str, Any] = field(default_factory=dict)  # Model, prompt and settings.
    stages: dict[str, bool] = field(default_factory=dict)  # Whether a stage of a case is right, by its key.
