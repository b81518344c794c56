"""What a model's reply says. A reply that could mean two things is unparsed, never guessed."""

import re
from dataclasses import replace
from functools import lru_cache

from medreview.domain.run import AnswerKind, Parsed, Reading, Reply
from medreview.domain.sample import Sample
from medreview.evidence.replies import change, yes_no
from medreview.evidence.replies.boxes import read_boxes
from medreview.evidence.replies.choice import IN_WORDS, read_choice, read_choices
from medreview.evidence.replies.numbers import PhysicalUnit, quantity_in, read_number, unit_asked
from medreview.evidence.replies.second_thoughts import NEXT_QUESTION, settled_on
from medreview.evidence.replies.wording import (
    announced,
    is_failure,
    plain,
    repaired,
    sentences,
    shortened,
    without_thinking,
)

_MISSING, _UNPARSED = Parsed(Reading.MISSING), Parsed(Reading.UNPARSED)
_ONLY_THINKING = Parsed(Reading.UNPARSED, notes=("It ends before its thinking does, or with it.",))
_POSSIBLY_CUT = "It fills a spreadsheet's cell, so it may have been cut."
_ANSWER_TAG = re.compile(r"</?answer>", re.IGNORECASE)
_MAY_ANNOUNCE = re.compile("nswer|NSWER|boxed|答案")
_NUMBERED = re.compile(r"^[ *#]{0,6}(?:step )?\d{1,2}[.:)](?!\d)", re.IGNORECASE | re.MULTILINE)
_BARE_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,15})?")
_SHORT_CHOICE = re.compile(
    r"(?:(?:[Tt]he (?:correct )?answer is|A(?:nswer|NSWER)):? )?\(?([A-Z])(?:[.):]{1,2} ?(.*))?"
)
_CLOSING_CHOICE = re.compile(
    r"(?:(?:The|(?:So|Thus|Therefore),? the) (?:correct )?answer is |(?<=[.\n]) ?Answer: |<answer> ?)"
    r"\(?([A-Z])\)?(?:\.|</answer>)?\Z"
)
_MOST_STEPS = 60


def answer_kind(sample: Sample) -> AnswerKind:
    if sample.options:
        return AnswerKind.CHOICE
    if sample.regions and any(region.role == "answer" for region in sample.regions):
        return AnswerKind.BOXES
    return _open_answer(sample.answer)[0]


def read_reference(sample: Sample) -> Parsed:
    kind = answer_kind(sample)
    if kind is AnswerKind.BOXES:
        regions = [region for region in sample.regions if region.role == "answer"]
        boxes = (region.box for region in regions if region.image_index == regions[0].image_index)
        return Parsed(Reading.PARSED, boxes=tuple(boxes))
    if not (sample.key or sample.answer.strip()):
        return _MISSING
    if sample.keys:
        return _parsed(", ".join(sample.keys))
    if kind is AnswerKind.CHOICE:
        return _parsed(sample.key or read_choice(plain(sample.answer), sample.options, sample.question))
    return _parsed(_open_answer(sample.answer)[1])


def read_reply(
    reply: Reply, sample: Sample, frame: str | None = None, size: tuple[int, int] | None = None
) -> Parsed:
    """Boxes need the run's frame, and the width and height of the image that the reference's boxes are on."""
    text = reply.text.strip()
    if text in sample.options and not reply.failure:
        return _parsed(text)
    if reply.failure or is_failure(text):
        return _MISSING
    parsed = _read(without_thinking(text)[0], sample, frame, size)
    if reply.details.get("possibly_cut"):
        return replace(parsed, notes=(*parsed.notes, _POSSIBLY_CUT))
    return parsed


def announced_term(text: str) -> str:
    """What follows "The answer is", in an open answer that says so."""
    if not _MAY_ANNOUNCE.search(text):
        return text
    return settled_on(plain(text), lambda part: next(iter(announced(part)), None)) or text


def reasoning_steps(reply: Reply) -> list[str]:
    """Its thinking and then its text: by their own numbering, else by line, else by sentence."""
    said, thought = without_thinking(reply.text)
    parts = (str(reply.details.get("thinking") or ""), thought, _ANSWER_TAG.sub("", said))
    steps = [step.strip() for part in parts for step in _steps(part) if step.strip()]
    if len(steps) > _MOST_STEPS:
        steps[_MOST_STEPS - 1 :] = [" ".join(steps[_MOST_STEPS - 1 :])]
    return steps


def _steps(text: str) -> list[str]:
    starts = [found.start() for found in _NUMBERED.finditer(text)]
    if len(starts) > 1:
        return [text[start:end] for start, end in zip([0, *starts], [*starts, len(text)], strict=True)]
    return text.splitlines() if "\n" in text.strip() else [sentence[0] for sentence in sentences(text)]


def _read(text: str, sample: Sample, frame: str | None, size: tuple[int, int] | None) -> Parsed:
    if not text:
        return _ONLY_THINKING
    kind = answer_kind(sample)
    if kind is AnswerKind.TEXT:
        tagged = _ANSWER_TAG.split(text)
        return Parsed(Reading.PARSED, tagged[-2].strip() if len(tagged) > 2 else text)
    if kind is AnswerKind.BOXES:
        return read_boxes(shortened(text), frame, size)
    if kind is AnswerKind.CHOICE:
        return _parsed(_choice(text, sample))
    if kind in IN_WORDS:
        words, read = IN_WORDS[kind]
        word = words.get(text.lower().rstrip("."))
        return _parsed(word or settled_on(plain(text), lambda part: read(part, sample.question)))
    if _BARE_NUMBER.fullmatch(text):
        return Parsed(Reading.PARSED, float(text))
    question = repaired(sample.question)
    unit = _open_answer(sample.answer)[2] or unit_asked(question)
    return _parsed(settled_on(plain(text), lambda part: read_number(part, question, unit)))


def _choice(text: str, sample: Sample) -> str | None:
    """Most replies take one of two forms, which are read at a twentieth of the cost."""
    if sample.keys:
        return settled_on(plain(text), lambda part: read_choices(part, sample.options))
    short = _SHORT_CHOICE.fullmatch(text)
    if short and short[1] in sample.options and (short[2] or "") in ("", sample.options[short[1]]):
        return short[1]
    last = _CLOSING_CHOICE.search(text[-50:])
    if last and last[1] in sample.options and NEXT_QUESTION not in text:
        return last[1]
    return settled_on(plain(text), lambda part: read_choice(part, sample.options, sample.question))


@lru_cache(65536)
def _open_answer(answer: str) -> tuple[AnswerKind, str | float, PhysicalUnit | None]:
    text = plain(answer).lower()
    if word := yes_no.opening_word(text):
        return AnswerKind.YES_NO, word, None
    if word := change.WORDS.get(text.rstrip(".。")):
        return AnswerKind.CHANGE, word, None
    if quantity := quantity_in(text):
        return AnswerKind.NUMBER, quantity.value, quantity.unit
    return AnswerKind.TEXT, answer.strip(), None


@lru_cache(1024, typed=True)
def _parsed(value: str | float | None) -> Parsed:
    return _UNPARSED if value is None else Parsed(Reading.PARSED, value)
