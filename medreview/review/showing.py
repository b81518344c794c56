"""Fills in what the reader is shown of the open sample and of the queue, as far as blinding is lifted."""

from dataclasses import dataclass, replace

from medreview.domain.correction import corrected
from medreview.domain.decision import Kind
from medreview.domain.flag import Flag, Severity
from medreview.domain.sample import Sample
from medreview.review.queue import Queue
from medreview.review.reader_work import ReaderWork
from medreview.review.second_look import VERIFYING_SILVER
from medreview.review.visible import CaseQuestion, Lifted, Visible
from medreview.store.samples import StoredSample


@dataclass(frozen=True)
class CaseRow:
    """One case in the list. Twins count as one question."""

    name: str
    done: int
    total: int
    doubt: Severity | None  # The gravest about a question that has no verdict yet.
    has_draft: bool
    settled: int = 0  # Questions with no verdict, that the reader's decisions on evidence settle.


def visible_of(
    work: ReaderWork, queue: Queue, current: StoredSample, edited: Sample, lifted: Lifted
) -> Visible:
    visible = Visible(
        current.uid,
        current.sample,
        edited,
        lifted,
        _case_questions(work, queue, edited, lifted),
        decision=work.standing(current.number),
        has_draft=work.has_draft(current.number),
        messages=work.messages_about(current.number),
        is_adjudicating=work.kind is Kind.ADJUDICATION,
        is_verifying_silver=work.title == VERIFYING_SILVER,
    )
    if Lifted.DATASET_NAME in lifted:
        visible = replace(visible, dataset_name=current.dataset.name)
    if Lifted.FLAGS in lifted:
        flags, effect = work.flags.about(current), work.items.effects.get(current.number)
        if effect and effect.shown.edited:
            flags = _without_those_from_evidence(flags)
        is_waiting = bool(current.sample.mask_names()) and not work.flags.is_checked(current.number)
        visible = replace(visible, flags=flags, is_being_measured=is_waiting)
    if Lifted.READS in lifted:
        visible = replace(visible, reads=work.reads(current.number))
    if Lifted.SILVER_LABELS in lifted:
        visible = replace(visible, silver_labels=work.silver_labels(current))
    if Lifted.REPLIES in lifted:
        visible = replace(visible, replies=work.replies(current.number))
    if Lifted.EARLIER_VERSION in lifted:
        visible = replace(visible, earlier=work.earlier(current.number, Lifted.READS in lifted))
    return visible


def case_row(work: ReaderWork, queue: Queue, case: int, lifted: Lifted) -> CaseRow:
    positions = queue.questions_in(case)
    numbers = [queue.numbers[position] for position in positions]
    waiting = [queue.numbers[position] for position in positions if not queue.is_done(position)]
    decided = sum(map(queue.is_decided, positions))
    doubts = set(work.flags.severities(waiting).values()) if Lifted.QUEUE_DETAILS in lifted else set()
    return CaseRow(
        work.case_name(numbers[0], lifted),
        decided,
        len(numbers),
        next((severity for severity in Severity if severity in doubts), None),
        any(map(work.has_draft, numbers)),
        len(numbers) - len(waiting) - decided,
    )


def pictured(work: ReaderWork, queue: Queue, case: int) -> StoredSample | None:
    """The sample whose first image is the case's thumbnail."""
    if work.case_index.repeats:  # The same picture twice in the list would give one away.
        return None
    first = work.sample(queue.numbers[queue.positions_in(case)[0]])
    return first if first.sample.images else None


def _without_those_from_evidence(flags: list[Flag]) -> list[Flag]:
    """What they say, and the answer that they offer, is of the evidence before the reader's edit."""
    from medreview.audit.checks import ct_measurements, mri_attributes, report_evidence

    outdated = (ct_measurements.CHECK, mri_attributes.CHECK, report_evidence.CHECK)
    return [each for each in flags if each.check not in outdated]


def _case_questions(work: ReaderWork, queue: Queue, edited: Sample, lifted: Lifted) -> list[CaseQuestion]:
    positions = queue.questions_in(queue.case)
    samples = work.sample.several([queue.numbers[position] for position in positions])
    sees_answer, sees_ahead = Lifted.ANSWER in lifted, Lifted.QUEUE_DETAILS in lifted
    doubted = work.flags.severities([each.number for each in samples]) if Lifted.FLAGS in lifted else {}
    effects = work.items.effects if Lifted.EVIDENCE in lifted else {}
    lines = []
    for position, stored in zip(positions, samples, strict=True):
        number, is_current = stored.number, position == queue.position
        standing = work.standing(number)
        # In an answer-first round, another question's answer shows only once it has been judged.
        is_revealed = sees_answer and (sees_ahead or is_current or standing is not None)
        sample = edited if is_current else stored.sample
        if standing and is_revealed and not is_current:
            sample = corrected(sample, standing.correction)
        lines.append(
            CaseQuestion(
                position,
                sample.question,
                sample.answer if is_revealed else "",
                standing.verdict if standing else None,
                is_flagged=is_revealed and number in doubted,
                twins=len(work.twins_of(number)),
                is_current=is_current,
                is_corrected=bool(standing and standing.correction),
                has_draft=work.has_draft(number),
                is_skipped=work.is_skipped(number),
                is_overtaken=work.is_overtaken(number),
                is_as_corrected=standing is None and number in work.as_corrected,
                by_evidence=effects[number].shown if is_revealed and number in effects else None,
            )
        )
    return lines
