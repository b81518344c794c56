"""Whether one reply is right."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import PIL.Image
from PIL.ExifTags import Base

from medreview.domain.correction import Correction, corrected
from medreview.domain.run import (
    AnswerKind,
    Grade,
    Parsed,
    Reading,
    Reply,
    ReplyMark,
    Run,
    WordingGrade,
    wording_of,
)
from medreview.domain.sample import Sample
from medreview.evidence.replies.reading import announced_term, answer_kind, read_reference, read_reply
from medreview.evidence.replies.terms import gives_term
from medreview.evidence.synonyms import canonical
from medreview.imaging.readers import image_size
from medreview.scoring.results import LONGEST_TERM, ReplyStatus, Result, ScoredSample, is_close
from medreview.scoring.tool_calls import tool_faults
from medreview.stats.box_overlap import overlap
from medreview.store.samples import StoredSample

# Raise it when a reply may be marked otherwise than before. Flags from older marks are then made anew.
RULES_VERSION = 2
LEAST_IOU = 0.5
_LONGEST_MATCH = 2000  # Characters.
_DIGIT = re.compile(r"\d")
_NOT_READ = {Reading.UNPARSED: ReplyStatus.UNPARSED, Reading.MISSING: ReplyStatus.MISSING}
_BY_TERM = {True: ReplyStatus.RIGHT, False: ReplyStatus.WRONG, None: ReplyStatus.UNMATCHED}
_PNG_METADATA = re.compile(rb"eXIf|profile type exif|XML:com.adobe")


def item_of(
    stored: StoredSample, correction: Correction, grades: Sequence[WordingGrade] = ()
) -> ScoredSample:
    sample = corrected(stored.sample, correction)
    kind, reference = answer_kind(sample), read_reference(sample)
    true_number = _as_number(reference) if kind is AnswerKind.NUMBER else None
    if kind is AnswerKind.CHOICE and _DIGIT.search(sample.options.get(str(reference.value), "")):
        true_number = _as_number(read_reference(_without_options(sample, str(reference.value))))
    is_prose = kind is AnswerKind.TEXT and not 0 < len(sample.answer.split()) <= LONGEST_TERM
    place = stored.number, stored.uid, stored.dataset
    graded = {grade.wording: grade for grade in grades if grade.is_about(sample)}
    return ScoredSample(
        *place, stored.sample, correction, sample, kind, reference, true_number, is_prose, graded
    )


class ImageSizes:
    """Of the images that boxes are on. Each file is read once."""

    def __init__(self) -> None:
        self._sizes: dict[tuple[Path, str | None], tuple[int, int] | None] = {}

    def of(self, item: ScoredSample) -> tuple[int, int] | None:
        if not item.sample.images:
            return None
        image = item.sample.images[item.box_image]
        path = Path(item.dataset.locate(image.path))
        if (path, image.series) not in self._sizes:
            self._sizes[path, image.series] = _size_in_header(path) or image_size(path, image.series)
        return self._sizes[path, image.series]


def _size_in_header(path: Path) -> tuple[int, int] | None:
    """Upright, of a JPEG or PNG. Decoding thousands of them would take minutes."""
    with (
        suppress(OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError),
        PIL.Image.open(path, formats=("JPEG", "PNG")) as picture,
    ):
        may_turn = picture.format != "PNG" or _PNG_METADATA.search(path.read_bytes())
        is_turned = may_turn and picture.getexif().get(Base.Orientation) in (5, 6, 7, 8)
        return picture.size[::-1] if is_turned else picture.size
    return None


@dataclass(frozen=True)
class Scorer:
    """For the replies of one run."""

    run: Run
    sizes: ImageSizes

    def result(
        self,
        item: ScoredSample,
        reply: Reply,
        marks: tuple[ReplyMark, ...] = (),
        grades: tuple[Grade, ...] = (),
    ) -> Result:
        asked = reply.details.get("asked") or Correction()
        shown = item.sample if asked == item.correction else corrected(item.original, asked)
        if shown is not item.sample and _wording(shown) != _wording(item.sample):
            return Result(ReplyStatus.STALE, self._read(item, reply, shown), reply, marks, grades)
        result = Result(ReplyStatus.UNPARSED, self._read(item, reply, item.sample), reply, marks, grades)
        if marks:
            self._overrule_reading(item, result)
        result.status = self._status(item, result, reply)
        has_more_answers = item.graded or item.sample.other_answers
        if has_more_answers and result.status is not ReplyStatus.RIGHT and not result.decided_by:
            self._try_alternatives(item, result, reply)
        if marks or grades or item.graded:
            _apply_grades(item, result, shown)
        if reply.trajectory and self.run.settings.get("mode") != "vision":  # That lacks the trace's tools.
            result.faults = tool_faults(item, result, reply.trajectory)
        return result

    def _read(self, item: ScoredSample, reply: Reply, sample: Sample) -> Parsed:
        if item.kind is not AnswerKind.BOXES:
            return read_reply(reply, sample)
        if "drawn" in reply.details:  # By a reader, on the image itself.
            boxes = tuple(box for _, box in reply.details["drawn"])
            return Parsed(Reading.PARSED if boxes else Reading.UNPARSED, boxes=boxes)
        return read_reply(reply, sample, self.run.box_frame, self.sizes.of(item))

    def _overrule_reading(self, item: ScoredSample, result: Result) -> None:
        readings = [mark.reading for mark in result.marks if mark.reading is not None]
        if readings:
            said = self._read(item, Reply(item.uid, readings[-1]), item.sample)
            result.parsed = said if said.reading is Reading.PARSED else Parsed(Reading.UNPARSED)
            result.decided_by = "reviewer"

    def _try_alternatives(self, item: ScoredSample, result: Result, reply: Reply) -> None:
        """Each is read as an answer of its own kind. A reply is wrong only if it is wrong for all."""
        if item.kind is AnswerKind.BOXES or item.sample.keys:
            return
        chosen = item.sample.options.get(str(result.parsed.value))
        said = Reply(item.uid, chosen) if chosen else reply
        for answer in item.alternatives:
            sample = item.sample.replace(options={}, key=None, answer=answer, other_answers=())
            other = item_of(StoredSample(item.number, item.uid, item.dataset, sample), {})
            status = self.result(other, Reply(item.uid, said.text, said.failure)).status
            if status is ReplyStatus.RIGHT:
                note = f"It gives the accepted alternative “{answer}”."
                parsed = result.parsed if chosen else self._read(other, reply, sample)
                result.status, result.parsed = status, replace(parsed, notes=(*parsed.notes, note))
                return
            is_open = status in (ReplyStatus.UNMATCHED, ReplyStatus.UNGRADED)
            if is_open and item.kind is AnswerKind.TEXT and result.status is ReplyStatus.WRONG:
                result.status = ReplyStatus.UNMATCHED

    def _status(self, item: ScoredSample, result: Result, reply: Reply) -> ReplyStatus:
        if item.true_number is not None:
            _read_number(item, result, reply)
        parsed, reference = result.parsed, item.reference
        if reference.reading is not Reading.PARSED:
            return ReplyStatus.UNGRADED
        if parsed.reading is not Reading.PARSED:
            if item.kind is AnswerKind.BOXES:
                result.iou = 0.0
            return _NOT_READ[parsed.reading]
        if item.kind is AnswerKind.TEXT:
            return _text_status(str(parsed.value), item)
        if item.kind is AnswerKind.BOXES:
            result.iou = overlap(result.boxes(item), item.true_boxes)
            is_right = result.iou >= LEAST_IOU
        elif isinstance(parsed.value, int | float):
            is_right = is_close(parsed.value, item) and not _is_nearer_a_distractor(parsed.value, item)
        else:
            is_right = parsed.value == reference.value
        return ReplyStatus.RIGHT if is_right else ReplyStatus.WRONG


def _text_status(said: str, item: ScoredSample) -> ReplyStatus:
    true = str(item.reference.value)
    if _is_same_text(said, true):
        return ReplyStatus.RIGHT
    if item.is_prose:
        return ReplyStatus.UNGRADED
    if _is_same_text(announced_term(said), true):
        return ReplyStatus.RIGHT
    return _BY_TERM[gives_term(said, true, item.sample.question)]


def _read_number(item: ScoredSample, result: Result, reply: Reply) -> None:
    """A question with numbers for options may have been asked without them, and answered with a number."""
    if item.kind is AnswerKind.CHOICE and result.parsed.reading is Reading.PARSED:
        result.number = _number_in_option(item, str(result.parsed.value))
        return
    if item.kind is AnswerKind.CHOICE and not result.decided_by:
        said = read_reply(reply, _without_options(item.sample, str(item.reference.value)))
        if said.reading is Reading.PARSED:
            note = "It names no option, and is scored as a number."
            result.parsed = replace(said, notes=(*said.notes, note))
    result.number = _as_number(result.parsed)


def _as_number(parsed: Parsed) -> float | None:
    return float(parsed.value) if isinstance(parsed.value, int | float) else None


def _is_nearer_a_distractor(said: float, item: ScoredSample) -> bool:
    values = (_number_in_option(item, key) for key in item.sample.options)
    off = abs(said - (item.true_number or 0))
    return any(abs(said - value) < off for value in values if value is not None)


def _number_in_option(item: ScoredSample, key: str) -> float | None:
    """In the unit of the right option."""
    bare = _without_options(item.sample, str(item.reference.value))
    return _as_number(read_reply(Reply(item.uid, item.sample.options.get(key, "")), bare))


def _apply_grades(item: ScoredSample, result: Result, shown: Sample) -> None:
    by_reviewers = _reviewers_grades(item, result)
    grades = result.grades if shown.answer == item.sample.answer else ()  # Judges saw the one that was asked.
    by_judges = [grade.correct for grade in grades if grade.correct is not None]
    majority = by_judges.count(True) - by_judges.count(False)
    if by_reviewers and item.kind is not AnswerKind.CHOICE:
        is_right, result.decided_by = by_reviewers[-1], "reviewer"
    elif majority and result.status in (ReplyStatus.UNGRADED, ReplyStatus.UNMATCHED):
        is_right, result.decided_by = majority > 0, "judge"
    else:
        return
    result.status = ReplyStatus.RIGHT if is_right else ReplyStatus.WRONG


def _reviewers_grades(item: ScoredSample, result: Result) -> list[bool]:
    """Of this reply alone, and of all that are worded like it. The newest last."""
    own = [(mark.made_at, grade) for mark in result.marks if (grade := item.grade_in(mark)) is not None]
    shared = item.graded.get(wording_of(result.said(item))) if item.graded else None
    if shared and all(made_at < shared.made_at for made_at, _ in own):
        own.append((shared.made_at, shared.correct))
    return [grade for _, grade in own]


def _is_same_text(said: str, reference: str) -> bool:
    if said == reference:
        return True
    may_match = len(said) <= min(_LONGEST_MATCH, 4 * len(reference) + 40)
    return may_match and canonical(said) == canonical(reference)


def _without_options(sample: Sample, key: str) -> Sample:
    return sample.replace(options={}, key=None, answer=sample.options[key])


def _wording(sample: Sample) -> object:
    prompts = [(each.image_index, each.box) for each in sample.regions if each.role == "prompt"]
    return sample.question.split(), sample.options, prompts
