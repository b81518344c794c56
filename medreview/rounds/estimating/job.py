"""Estimates the share of wrong answers, and says what each task needs next."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from medreview.domain.errors import MedReviewError
from medreview.domain.outcome import Rule
from medreview.domain.wording import counted
from medreview.rounds.estimating.findings import findings_of, pools_of, retired_for_their_reads
from medreview.rounds.ledger import Ledger
from medreview.rounds.progress import Work
from medreview.rounds.reading_history import reading_history
from medreview.rounds.steering import NO_TASK, known_samples
from medreview.stats.intervals import Estimate
from medreview.stats.sampling import grouped_by
from medreview.stats.unread import Findings, Found, WrongShare
from medreview.store.catalogue import Numbers
from medreview.store.database import StoreError
from medreview.store.project import Project

DEFAULT_LIMIT, LIMIT_SETTING = 0.05, "limit of wrong answers"


class Next(StrEnum):
    READY = "ready"
    READ = "read more"
    FINISH = "finish the round"  # It needs samples that have only some of their reads, which no draw takes.
    MEND = "mend or drop"
    ADJUDICATE = "adjudicate"  # Only rulings on samples that were read can move it.


@dataclass(frozen=True)
class Shares:
    wrong: Estimate  # As the answers came.
    remaining: Estimate  # Still unmended, among the samples that were not rejected.
    wrong_unread: Estimate  # Among the unread samples alone.
    samples: int
    random_reads: int
    unread: int
    unreached: int  # Of the unread, those that no random read stands for.
    waiting: int  # Of the unread, those that were drawn, and are short of reads.
    undecided: int
    before_fixes: int  # Of the random reads, those of samples that have since been changed or dropped.


@dataclass(frozen=True)
class TaskEstimate:
    task: str
    shares: Shares
    next: Next
    more: int = 0
    with_readers: int = 0  # Of its waiting samples, those that some reader is still expected to read.

    @property
    def advice(self) -> str:
        return f"read {self.more:,} more" if self.next is Next.READ else self.next.value


@dataclass(frozen=True)
class Estimates:
    overall: Shares
    tasks: list[TaskEstimate]
    limit: float
    notes: list[str]

    def to_record(self) -> dict[str, Any]:
        tasks = [
            {"task": each.task, **asdict(each.shares), "next": each.next, "more": each.more}
            for each in self.tasks
        ]
        return asdict(self.overall) | {"limit": self.limit, "tasks": tasks, "notes": self.notes}

    def __str__(self) -> str:
        lines, overall = [], self.overall
        if overall.wrong.value is not None:
            lines += [
                f"Wrong as they came: {_text(overall.wrong)}. Still wrong: {_text(overall.remaining)}.",
                f"95% intervals. Samples: {overall.samples:,}. Drawn and read: {overall.random_reads:,}.",
            ]
        lines += [*self.notes, f"By task, with a limit of {100 * self.limit:g}%:"]
        for each in self.tasks:
            shares, figures = each.shares, "no estimate"
            if shares.wrong.value is not None:
                figures = f"{_text(shares.wrong)} as they came, {_text(shares.remaining)} still wrong"
            reads = f"{shares.random_reads - shares.before_fixes:,} of {shares.samples:,} drawn and read"
            if shares.before_fixes:
                reads += f", and {shares.before_fixes:,} that a fix has since changed or dropped"
            lines.append(f"  {each.task}: {figures}; {reads}. Next: {each.advice}.")
        return "\n".join(lines)


def limit_of(project: Project) -> float:
    kept = project.setting(LIMIT_SETTING)
    return kept if isinstance(kept, float) and 0 < kept < 1 else DEFAULT_LIMIT


def keep_limit(project: Project, limit: float) -> None:
    with suppress(StoreError):  # A project that cannot be written can still be estimated.
        project.save_setting(LIMIT_SETTING, limit)


def estimate(ledger: Ledger, rule: Rule, dataset: str | None = None, limit: float | None = None) -> Estimates:
    """The ledger is of the whole project, whichever dataset is named."""
    project = ledger.project
    if project.packet:
        raise MedReviewError(f"{project.path.name} is a reader's packet. Estimate in the lead's project.")
    limit = limit_of(project) if limit is None else limit
    if not 0 < limit < 1:
        raise MedReviewError(f"The limit is a fraction of 1, such as 0.05, not {limit}.")
    project.samples.datasets_named(dataset)  # It refuses an unknown name.
    outcomes = ledger.outcomes(rule) if ledger.carried else {}
    settled = [number for number in ledger.carried if outcomes[number].is_passed]
    if revived := retired_for_their_reads(ledger):
        ledger = Ledger(project, revived=revived)
    history = reading_history(ledger)
    draws = history.draws
    findings, numbers = findings_of(ledger, rule, draws), project.samples.number_array(dataset=dataset or "")
    _add_settled(findings, settled)
    retired = _retired_by_task(project, findings, dataset)
    chosen = findings.among(np.concatenate([numbers, *retired.values()]))
    overall = _shares(chosen, WrongShare(chosen))
    notes = _notes(overall)
    if overall.wrong.value is not None:
        notes += _notes_on_fixes(ledger, int(chosen.is_retired.sum()))
    elif ledger.retired_reads:
        causes = project.samples.lineage().causes
        notes.append(f"What {causes} changed counts as unread, and no earlier read stands for it.")
    if aside := [ledger.readers[each].name for each in ledger.panel.set_aside]:
        notes.append(f"Set aside, and in no figure here: the reads of {', '.join(aside)}.")
    if history.cancelled_rounds:
        cancelled = counted(history.cancelled_rounds, "cancelled round")
        notes.append(f"The reads of {cancelled} count only for themselves.")
    unusable = sum(not pools_of(project, draw) for draw in draws)
    if unusable:
        notes.append(
            f"The samples of {counted(unusable, 'round')} count only for themselves: a filter chose them, "
            "or what they were drawn from is not known."
        )
    by_task = _by_task(project, numbers, dataset or "")
    is_free = findings.found == Found.UNREAD  # To be drawn.
    is_free[list(known_samples(ledger))] = False
    is_with_readers = np.zeros_like(is_free)
    is_with_readers[Work(ledger).with_readers()] = True
    is_with_readers &= findings.is_waiting
    tasks = []
    for task, its in by_task.items():
        if len(its):
            own = findings.among(np.concatenate([its, retired.get(task, its[:0])]))
            advised = _task(task, own, limit, free=int(is_free[its].sum()))
            tasks.append(replace(advised, with_readers=int(is_with_readers[its].sum())))
    return Estimates(overall, tasks, limit, notes)


def _add_settled(findings: Findings, numbers: list[int]) -> None:
    """A version made these as readers had corrected them, so they are known to be right."""
    unread = [number for number in numbers if findings.found[number] == Found.UNREAD]
    findings.found[unread], findings.is_mended[unread] = Found.RIGHT, True
    findings.is_waiting[unread] = False


def _retired_by_task(project: Project, findings: Findings, dataset: str | None) -> dict[str, Numbers]:
    every = project.samples.each(np.flatnonzero(findings.is_retired).tolist())
    wanted = (each for each in every if not dataset or each.dataset.name == dataset)
    by_task = grouped_by(wanted, lambda each: each.sample.task or NO_TASK)
    return {task: np.array([each.number for each in its]) for task, its in by_task.items()}


def _by_task(project: Project, numbers: Numbers, dataset: str) -> dict[str, Numbers]:
    samples = project.samples
    tasks = {task: samples.number_array(task=task, dataset=dataset) for task in samples.values_of("task")}
    with_task = np.concatenate([numbers[:0], *tasks.values()])
    return {**tasks, NO_TASK: tasks.get(NO_TASK, numbers[~np.isin(numbers, with_task, kind="table")])}


def _shares(findings: Findings, share: WrongShare) -> Shares:
    return Shares(
        share.as_they_came(),
        share.remaining(),
        share.among_unread(),
        int((~findings.is_retired).sum()),
        share.random_reads,
        share.unread,
        share.unreached,
        waiting=int(findings.is_waiting.sum()),
        undecided=int((findings.found == Found.OPEN).sum()),
        before_fixes=int((findings.is_random & findings.is_retired).sum()),
    )


def _task(task: str, findings: Findings, limit: float, free: int) -> TaskEstimate:
    share = WrongShare(findings)
    shares = _shares(findings, share)
    low, high = shares.remaining.low, shares.remaining.high
    if high is not None and high <= limit:
        return TaskEstimate(task, shares, Next.READY)
    if (findings.is_dropped | findings.is_retired).all() or (
        shares.unread and low is not None and low > limit
    ):
        return TaskEstimate(task, shares, Next.MEND)
    more = share.reads_to_decide(limit)
    if not more:
        return TaskEstimate(task, shares, Next.ADJUDICATE)
    if more > free:
        return TaskEstimate(task, shares, Next.FINISH)
    return TaskEstimate(task, shares, Next.READ, more)


def _notes(shares: Shares) -> list[str]:
    notes = []
    if shares.wrong.value is None and not shares.random_reads:
        notes.append("Nothing can be said of the unread samples until a random draw has been read.")
    elif shares.wrong.value is None and shares.unreached:
        notes.append(
            f"Nothing can be said of the whole: no random read stands for {shares.unreached:,} samples. "
            "A new random draw from the whole project would reach them."
        )
    elif shares.wrong.value is None:
        notes.append("Nothing can be said until some of the random reads are decided.")
    elif shares.unreached:
        notes.append(
            f"No random read stands for {counted(shares.unreached, 'sample')}. "
            "The interval allows for all or none to be wrong."
        )
    if shares.waiting:
        notes.append(
            f"Drawn, and still short of reads: {shares.waiting:,}. They are taken to be like those read."
        )
    if shares.undecided:
        notes.append(
            f"Uncertain or split: {shares.undecided:,}. The interval allows for all or none to be wrong."
        )
    return notes


def _notes_on_fixes(ledger: Ledger, still_counted: int) -> list[str]:
    lineage, notes = ledger.project.samples.lineage(), []
    causes = lineage.causes
    if still_counted:
        notes.append(f"Read, then changed or dropped by {causes}, and still counted here: {still_counted:,}.")
    if ledger.retired & lineage.outdated.keys():
        notes.append("“As they came” starts from the set as its newest version left it.")
    if ledger.project.fixes.standing() and ledger.retired - lineage.outdated.keys():
        notes.append(
            "“As they came” starts from the set as bulk fixes left it. What a fix changed counts as unread."
        )
    if ledger.retired_reads:
        notes.append(
            f"Reads of {counted(len(ledger.retired_reads), 'sample')} went with {causes}. "
            "If those reads prompted it, the estimate is too low."
        )
    return notes


def _text(share: Estimate) -> str:
    if share.value is not None and share.low == share.high:
        return f"{share.value:.1%} (counted)"
    return share.text(".1%")
