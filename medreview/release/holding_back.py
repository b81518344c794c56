"""Decides what is known to be unsound, and so is held back. Every export and every release asks here.

A new reason for holding back belongs in `_Knowledge.doubts`, and then holds in every format and split.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from medreview.domain.correction import corrected
from medreview.domain.decision import Decision
from medreview.domain.flag import AUDIT, CORRECTIONS, Severity
from medreview.domain.outcome import (
    NOT_REVIEWED,
    UNSEEN,
    Rule,
    Status,
    correctors,
    finds_a_fault,
    is_found_so_far,
    is_rejected_so_far,
    refutes,
)
from medreview.domain.progress import Progress
from medreview.domain.sample import Sample
from medreview.domain.stale_trace import stale_step
from medreview.domain.verdict import Verdict
from medreview.evidence.conflicts import CONFLICT, Conflicts
from medreview.evidence.rules import load_rules
from medreview.release.clearance import Clearance
from medreview.release.identifiers import SHOWS_IDENTIFIER, identifier_check
from medreview.release.manifest import Manifest, unpacked
from medreview.release.overlap import ImageFiles, shown_by_number
from medreview.release.reported_masks import on_wrong_masks, standing_marks
from medreview.release.twins import repeated_questions, twin_key
from medreview.rounds.ledger import Ledger
from medreview.store.dataset import is_there
from medreview.store.project import Project
from medreview.store.samples import StoredSample

REJECTED = "rejected"
REJECTED_SO_FAR = "rejected so far, and not yet settled"
FAULTY = "a reader found a fault that is not yet mended"
WRONG_MASK = "it rests on a mask that a reader marked wrong"
UNNAMED_MASK = "a reader marked one of its masks wrong, and did not say which"
REFUTED_TWIN = "a reader found the same question and answer wrong in another sample"
FAULTY_TWIN = "a reader found a fault in an identical sample"
CONFLICTING = "the same question on the same images has a different answer in another sample"
REPLACED = "a later import of the same file gives it a different answer"
AUDIT_ERROR = "the audit found an error, and no reader has passed it"

Doubts = Iterator[tuple[int, str]]  # A sample's number, and why it is held back.


def clear_for_export(
    project: Project, rule: Rule, dataset: str | None, progress: Progress, *, passed_only: bool = False
) -> Clearance:
    """With `passed_only`, the caller takes accepted and corrected samples alone, which spares a search."""
    progress("Choosing the samples", 0, 0)
    known = _Knowledge(project, rule)
    numbers = set(project.samples.numbers_as_imported(dataset))
    wanted = numbers & known.passed if passed_only else numbers
    for number, why in known.doubts(wanted, progress):
        known.held.setdefault(number, why)
    return Clearance(
        {number: outcome for number, outcome in known.outcomes.items() if number in numbers},
        known.held,
        known.without_trace,
        _with_errors(project, as_corrected=True) & known.passed,
    )


def held_since_freezing(project: Project, manifest: Manifest, progress: Progress) -> list[str]:
    """Warnings. A frozen release is written again as it was, whatever has been learnt since."""
    clearance = clear_for_export(project, manifest.settings.rule, manifest.settings.dataset, progress)
    splits = {
        "test set": [each.number for each in manifest.test],
        "development split": unpacked(manifest.development),
    }
    return [
        f"Today {count} of its {name} would be held back: {why}. Freeze a new release to leave them out."
        for name, numbers in splits.items()
        for why, count in Counter(filter(None, map(clearance.held.get, numbers))).most_common()
    ]


class _Knowledge:
    """The whole project counts, whichever dataset is exported: datasets share images, masks and questions."""

    def __init__(self, project: Project, rule: Rule) -> None:
        self._project, self._rule, self._ledger = project, rule, Ledger(project)
        self._audit_rules = load_rules("audit")
        self.outcomes = {n: each for n, each in self._ledger.outcomes(rule).items() if each != NOT_REVIEWED}
        self.held: dict[int, str] = {}
        self.without_trace: set[int] = set()
        changed = [number for number, each in self.outcomes.items() if each.status is Status.CORRECTED]
        for stored in project.samples.each(changed):
            self._check_correction(stored)
        self.passed = {
            number
            for number, each in self.outcomes.items()
            if each.status in (Status.ACCEPTED, Status.CORRECTED)
        }
        self.audit_errors = _with_errors(project, as_corrected=False)

    def doubts(self, wanted: set[int], progress: Progress) -> Doubts:
        """The first reason that a sample is given stands. Later ones see what is `held` so far."""
        yield from self._rejected()
        yield from self._showing_identifiers()
        yield from self._unmended()
        yield from self._on_wrong_masks()
        reworded = {
            number: each.correction["question"]
            for number, each in self.outcomes.items()
            if "question" in each.correction
        }
        for group in repeated_questions(self._project, wanted, reworded, progress):
            yield from self._twins(group)
            yield from self._conflicting(group)
        yield from ((number, AUDIT_ERROR) for number in self.audit_errors - self.passed)

    def _check_correction(self, stored: StoredSample) -> None:
        """The window asks about the trace and notes the images. Earlier versions did neither."""
        outcome = self.outcomes[stored.number]
        authors = correctors(self._ledger.standing(stored.number), outcome.correction)
        if not any(map(_surely_saw_images, authors)) and not _has_its_images(stored):
            self.outcomes[stored.number] = UNSEEN
        elif not any(each.trace_kept for each in authors):
            edited = corrected(stored.sample, outcome.correction)
            if any(stale_step(stored.sample, edited, each.verdict) is not None for each in authors):
                self.outcomes[stored.number] = replace(
                    outcome, correction=outcome.correction | {"trace": None}
                )
                self.without_trace.add(stored.number)

    def _rejected(self) -> Doubts:
        for number, outcome in self.outcomes.items():
            if outcome.status is Status.REJECTED:
                yield number, REJECTED
            elif number not in self.passed and is_rejected_so_far(self._ledger.standing(number), self._rule):
                yield number, REJECTED_SO_FAR

    def _showing_identifiers(self) -> Doubts:
        if self._ledger.identified:
            shows_identifier = identifier_check(self._project, self._ledger.identified, ImageFiles())
            for number, shown in shown_by_number(self._project, None).items():
                if shows_identifier(shown):
                    yield number, SHOWS_IDENTIFIER

    def _unmended(self) -> Doubts:
        for number in self.outcomes.keys() - self.passed:
            if is_found_so_far(self._ledger.standing(number), self._rule, finds_a_fault):
                yield number, FAULTY

    def _on_wrong_masks(self) -> Doubts:
        for resting in on_wrong_masks(self._project, standing_marks(self._ledger)):
            yield resting.stored.number, WRONG_MASK if resting.is_named else UNNAMED_MASK

    def _twins(self, group: list[StoredSample]) -> Doubts:
        """A refuted answer counts against a twin that was passed too: its readers contradict each other."""
        refuted, faulty = {}, []
        for each in group:
            standing = self._ledger.standing(each.number)
            if is_found_so_far(standing, self._rule, refutes):
                refuted[twin_key(each.sample)] = each.number
            elif is_found_so_far(standing, self._rule, finds_a_fault):
                faulty.append(_with_evidence(each.sample))
        if not refuted and not faulty:
            return
        for each in group:
            sample = self._as_exported(each)
            if refuted.get(twin_key(sample), each.number) != each.number:
                yield each.number, REFUTED_TWIN
            elif each.number not in self.passed and _with_evidence(sample) in faulty:
                yield each.number, FAULTY_TWIN

    def _conflicting(self, group: list[StoredSample]) -> Doubts:
        """An answer that readers passed stands against one that they did not."""
        left = [each for each in group if each.number not in self.held]
        unpassed = self._in_conflict(left) - self.passed
        # A row that its author mended and imported again stands against the row as it was.
        newest = {_row(each): each.dataset.id for each in sorted(left, key=lambda each: each.dataset.id)}
        replaced = {each.number for each in left if newest[_row(each)] != each.dataset.id} & unpassed
        if replaced:
            unpassed = self._in_conflict([each for each in left if each.number not in replaced]) - self.passed
        passed = self._in_conflict([each for each in left if each.number in self.passed])
        yield from ((number, REPLACED) for number in replaced)
        yield from ((number, CONFLICTING) for number in unpassed | passed)

    def _in_conflict(self, samples: list[StoredSample]) -> set[int]:
        conflicts = Conflicts(self._audit_rules)
        for each in samples:
            conflicts.add(each.uid, self._as_exported(each))
        uids = {flag.sample_uid for flag in conflicts.flags() if flag.severity is Severity.ERROR}
        return {each.number for each in samples if each.uid in uids}

    def _as_exported(self, stored: StoredSample) -> Sample:
        return corrected(stored.sample, self.outcomes.get(stored.number, NOT_REVIEWED).correction)


def _with_errors(project: Project, as_corrected: bool) -> set[int]:
    """By the last audit. Conflicts are found afresh instead, since a reader may have settled one since."""
    sources = (AUDIT, CORRECTIONS) if as_corrected else (AUDIT,)
    return {
        number
        for dataset in project.samples.datasets()
        for tally in project.flags.tallies(dataset.id, as_corrected)
        if tally.source in sources and tally.severity is Severity.ERROR and tally.check != CONFLICT
        for number in tally.numbers
    }


def _row(stored: StoredSample) -> tuple[str, str]:
    return stored.dataset.origin, stored.sample.id


def _with_evidence(sample: Sample) -> object:
    return twin_key(sample), sample.trace, sample.regions


def _surely_saw_images(decision: Decision) -> bool:
    """Without them, uncertain is the only verdict that the window has ever taken."""
    return bool(decision.saw_images) or decision.verdict is not Verdict.UNCERTAIN


def _has_its_images(stored: StoredSample) -> bool:
    return all(is_there(stored.dataset.locate(image.path)) for image in stored.sample.images)
