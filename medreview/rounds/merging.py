"""Checks readers' packets, and takes all or none into the lead's project. Its log grows as a set union."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from medreview.domain.correction import CORRECTABLE_FIELDS, corrected
from medreview.domain.decision import Decision, Kind, Reader, latest
from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import ItemDecision
from medreview.domain.file_problems import plain_problem
from medreview.domain.item_outcome import standing_decisions
from medreview.domain.message import Message
from medreview.domain.outcome import reports_an_identifier
from medreview.domain.progress import Progress, no_progress
from medreview.domain.round import DECOYS, Assignment, FirstAnswer, Purpose
from medreview.domain.sample import Region
from medreview.rounds.item_returns import ItemReturns
from medreview.rounds.packets.messages import check_messages
from medreview.rounds.packets.records import listed_correction
from medreview.rounds.packets.returns import ReturnedWork, read_work
from medreview.rounds.packets.writing import fingerprint_today
from medreview.runtime.thread_tuning import as_background_work
from medreview.store.project import Project

_LONGEST_READ_SECONDS = 1e9
_Entries = dict[str, tuple[str, Purpose]]  # By its uid in the packet: a sample's own uid, and its purpose.


@dataclass(frozen=True)
class PacketState:
    file: str
    reader: str
    read: int
    assigned: int
    finished: bool
    items_checked: int = 0
    items_assigned: int = 0

    def __str__(self) -> str:
        done = f"{self.read} of {self.assigned} read"
        if self.items_assigned:
            done = f"{self.items_checked} of {self.items_assigned} items checked"
        return f"{self.reader}: {done}{', finished' if self.finished else ''}."


@dataclass(frozen=True)
class MergeReport:
    added: int
    first_answers: int
    packets: list[PacketState]
    fixed_since: int = 0  # Samples that these packets judge, and that a fix has since changed or dropped.
    questions: int = 0  # New in the inbox.

    def __str__(self) -> str:
        answers = f" New first answers: {self.first_answers}." if self.first_answers else ""
        lines = [*map(str, self.packets), f"New decisions: {self.added}.{answers}"]
        if self.questions:
            lines.append(f"New questions in the inbox: {self.questions}.")
        if self.fixed_since:
            lines.append(
                f"Changed or dropped by a fix or a version since they were handed out: {self.fixed_since}. "
                "Their verdicts are kept, and do not count."
            )
        return "\n".join(lines)


def merge_packets(project: Project, paths: Sequence[Path], progress: Progress = no_progress) -> MergeReport:
    if project.packet:
        raise MedReviewError(f"{project.path.name} is a reader's packet. Name the lead's project first.")
    names, states = {reader.id: reader.name for reader in project.decisions.readers()}, []
    with as_background_work():
        merge, judged = Merge(project), set[str]()
        for done, path in enumerate(paths):
            progress(f"Reading {path.name}", done, len(paths))
            try:
                work = read_work(path)
            except MedReviewError as error:
                named = str(error) if path.name in str(error) else f"{path.name}: {error}"
                raise MedReviewError(f"{named} Nothing was merged.") from error
            given = merge.add(path.name, work)
            assigned = set(given.uids())
            read = assigned.intersection(each.sample_uid for each in latest(work.decisions) if each.verdict)
            judged |= read
            items = set(given.uids(Purpose.ITEM))
            checked = items.intersection(each.item_id for each in standing_decisions(work.item_decisions))
            counts = len(read), len(assigned), work.finished, len(checked), len(items)
            states.append(PacketState(str(path), names[given.reader_id], *counts))
        progress("Merging", len(paths), len(paths))
        retired = project.samples.lineage().retired.intersection(
            project.samples.numbers_by_uid(judged).values()
        )
        return MergeReport(*merge.commit(), states, len(retired), len(merge.questions))


class Merge:
    """Nothing is written until `commit`. A packet is a stranger's file, and speaks for its reader only."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._assignments = {(each.round_id, each.reader_id): each for each in project.rounds.assignments()}
        self._known = {each.id: each for each in project.decisions.log()}
        self._decisions: list[Decision] = []
        self._item_returns = ItemReturns(project)
        self._item_decisions: list[ItemDecision] = []
        self._first_answers: list[FirstAnswer] = []
        self._finished: list[Assignment] = []
        self._decoy_reads: list[Decision] = []
        self._known_messages = {each.id for each in project.rounds.messages()}
        self.questions: dict[str, Message] = {}  # The new ones, by id.

    def add(self, name: str, work: ReturnedWork) -> Assignment:
        given = self._assignments.get((work.packet.round_id, work.packet.reader_id))
        if work.packet.project_id != self._project.id:
            raise _refusal(name, "it comes from another project")
        if given is None:
            raise _refusal(name, "its round was planned in another copy of this project")
        is_as_given = work.fingerprint == given.fingerprint
        if not is_as_given and work.fingerprint != fingerprint_today(self._project, given):
            raise _refusal(name, "its samples differ from those that were handed out")
        entries = given.by_entry_uid()
        try:
            new = self._new_among(work.decisions, given, entries)
            self._check_corrections(new)
            for each in work.item_decisions:
                _check_seconds(each.seconds)
            self._item_decisions += self._item_returns.new_among(work.item_decisions, given)
            self._first_answers += _first_answers(work.first_answers, given, entries)
            check_messages(work.questions, given.round_id, given.reader_id, entries)
            if not all(each.is_question for each in work.questions):
                raise ValueError("it holds a reply, which only the lead can give")
        except ValueError as error:
            raise _refusal(name, f"it is damaged or was altered ({plain_problem(error)})") from error
        self._decisions += new
        self.questions |= {each.id: each for each in work.questions if each.id not in self._known_messages}
        if work.finished:
            self._finished.append(given)
        return given

    def commit(self) -> tuple[int, int]:
        """Returns how many decisions and first answers were new."""
        # Of two first answers from two copies of a packet, the earlier is the one given blind.
        answers = sorted(self._first_answers, key=lambda each: (each.made_at, each.answer))
        return self._project.rounds.take_in(
            self._decisions,
            answers,
            finished=self._finished,
            item_decisions=self._item_decisions,
            decoy_reads=self._decoy_reads,
            messages=list(self.questions.values()),
        )

    def _new_among(self, decisions: list[Decision], given: Assignment, entries: _Entries) -> list[Decision]:
        sample_of, new = {each.id: each.sample_uid for each in decisions}, []
        # A practice or planted case with an identifier brings its whole history, so it can be taken back.
        reported = {each.sample_uid for each in decisions if reports_an_identifier(each)}
        for each in decisions:
            if each.reader_id != given.reader_id or each.sample_uid not in entries:
                raise ValueError("a decision is not this reader's to make")
            if each.kind is not Kind.INDEPENDENT or each.settles or each.round_id != given.round_id:
                raise ValueError("a decision is not a read of this round")
            if each.replaces is not None and sample_of.get(each.replaces) != each.sample_uid:
                raise ValueError("a decision replaces one that is not in the packet")
            _check_seconds(each.seconds)
            uid, purpose = entries[each.sample_uid]
            if purpose in DECOYS:
                self._decoy_reads.append(each)
            if purpose in (Purpose.PRACTICE, *DECOYS) and each.sample_uid not in reported:
                continue
            # As a repeat, such a verdict does not vote.
            votes = purpose in (Purpose.READ, Purpose.CARRIED)
            read = each if votes else replace(each, sample_uid=uid, kind=Kind.REPEAT)
            if purpose is Purpose.PLANTED:  # What it mends is no part of the sample.
                read = replace(read, correction={})
            if (known := self._known.setdefault(read.id, read)) is read:
                new.append(read)
            elif _comparable(known) != _comparable(read):
                raise ValueError("a decision differs from the one that was merged before")
        return new

    def _check_corrections(self, decisions: Sequence[Decision]) -> None:
        correcting, samples = [each for each in decisions if each.correction], self._project.samples
        numbers = samples.numbers_by_uid(each.sample_uid for each in correcting)
        originals = samples.each([numbers[each.sample_uid] for each in correcting])
        for decision, stored in zip(correcting, originals, strict=True):
            if not decision.correction.keys() <= set(CORRECTABLE_FIELDS):
                raise ValueError("a correction changes what a reader cannot")
            corrected(stored.sample, decision.correction)


def _first_answers(answers: Sequence[FirstAnswer], given: Assignment, entries: _Entries) -> list[FirstAnswer]:
    for each in answers:
        is_own = (each.round_id, each.reader_id) == (given.round_id, given.reader_id)
        if not is_own or each.sample_uid not in entries:
            raise ValueError("a first answer is not this reader's to give")
        _check_seconds(each.seconds)
        for image, box in each.boxes:
            Region(image=image, box=box)
    return [each for each in answers if entries[each.sample_uid][1] is Purpose.READ]


def _check_seconds(seconds: float) -> None:
    if not 0 <= seconds < _LONGEST_READ_SECONDS:
        raise ValueError("a read took an impossible time")


def _comparable(each: Decision) -> tuple[object, ...]:
    correction = listed_correction(each.correction)  # As a packet holds it.
    judged = each.verdict, each.reasons, correction, each.note, each.masks, each.trace_kept
    seen = each.saw_images, each.twin_of, each.edits_seen, each.answer_kept
    return each.sample_uid, each.reader_id, *seen, *judged


def _refusal(name: str, cause: str) -> MedReviewError:
    return MedReviewError(f"{name} was refused: {cause}. Nothing was merged.")


@dataclass(frozen=True)
class ReaderProgress:
    round: str
    reader: Reader
    read: int
    assigned: int
    finished: bool
    is_of_items: bool = False  # The counts are of items of evidence, and not of samples.


def round_progress(project: Project) -> list[ReaderProgress]:
    """How much of their packet each reader has sent back."""
    rounds = {each.id: each.name for each in project.rounds.all()}
    readers = {each.id: each for each in project.decisions.readers()}
    standing = (
        each for each in latest(project.decisions.log()) if each.verdict and each.kind is Kind.INDEPENDENT
    )
    read = {(each.reader_id, each.sample_uid) for each in standing}
    checks = standing_decisions(project.evidence.log())
    read |= {(each.reader_id, each.item_id) for each in checks if each.kind is Kind.INDEPENDENT}
    rows = []
    for given in project.rounds.assignments():
        items = given.uids(Purpose.ITEM)
        asked = items or given.uids()
        done = sum((given.reader_id, each) in read for each in asked)
        whose = rounds[given.round_id], readers[given.reader_id]
        rows.append(ReaderProgress(*whose, done, len(asked), given.finished, bool(items)))
    return sorted(rows, key=lambda each: (each.round, each.reader.name.casefold()))
