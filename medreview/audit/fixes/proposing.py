"""Works out what a fix would change. Nothing is written."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from medreview.audit.fixes.remedies import Template, mended
from medreview.domain.correction import Correction, correction_between
from medreview.domain.decision import latest
from medreview.domain.errors import MedReviewError
from medreview.domain.fix import BY_HAND, BY_ID, FixKind
from medreview.domain.flag import Flag, Severity
from medreview.domain.progress import Progress, no_progress
from medreview.domain.sample import Sample
from medreview.domain.wording import counted, quoted
from medreview.runtime.thread_tuning import as_background_work
from medreview.stats.sampling import grouped_by
from medreview.store.project import Project
from medreview.store.samples import StoredSample


@dataclass(frozen=True)
class Selection:
    """The samples that fit every part that is given."""

    check: str = ""
    severity: Severity | None = None  # Of that check's flags.
    task: str = ""
    dataset: str = ""
    words: str = ""
    ids: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = (
            ("flagged", self.check),
            ("of the task", self.task),
            ("with the words", self.words),
            ("in", self.dataset),
        )
        said = [f"{lead_in} {quoted(name)}" for lead_in, name in parts if name]
        return " ".join([BY_ID, *said] if self.ids else said)


class Change(NamedTuple):
    old: StoredSample
    new: Sample
    correction: Correction  # What differs.


@dataclass(frozen=True)
class Proposal:
    kind: FixKind
    subject: str
    after_fix: int  # The last fix in the log when it was worked out.
    numbers: list[int]
    changes: dict[int, Change] = field(default_factory=dict)  # By number. A drop has none.
    check: str = ""  # The one that it mends.
    reasons: dict[str, str] = field(default_factory=dict)  # By uid, what that check said.
    read: frozenset[int] = frozenset()  # Of the project's samples, those with a verdict.
    handed_out: frozenset[int] = frozenset()  # Those in a packet that has not come back finished.

    def without(self, unticked: Collection[int]) -> "Proposal":
        kept = [number for number in self.numbers if number not in unticked]
        if 2 * len(kept) < len(self.numbers):
            return replace(self, numbers=kept, subject=f"{BY_HAND} among those {self.subject}")
        return replace(self, numbers=kept)

    @property
    def read_again(self) -> int:
        if self.kind is FixKind.DROP:
            return 0
        return len((self.read | self.handed_out).intersection(self.numbers))

    @property
    def traces_removed(self) -> int:
        changes = (self.changes[number] for number in self.numbers if number in self.changes)
        return sum("trace" in each.correction for each in changes)

    def consequences(self) -> list[str]:
        said = []
        read = len(self.read.intersection(self.numbers))
        handed_out = len(self.handed_out.intersection(self.numbers))
        if self.kind is FixKind.DROP:
            said.append("Dropped samples leave queues, draws and exports, and stay in frozen releases.")
            if read:
                said.append(f"The verdicts on {counted(read, 'sample')} stay in the log and in error rates.")
        elif read:
            said.append(f"Already read, and must be read again: {counted(read, 'sample')}.")
            said.append("Readers' corrections of those stay in the log, and are not carried over.")
        if handed_out:
            said.append(
                f"In packets that are out: {counted(handed_out, 'sample')}. "
                "Verdicts that come back on the old text are kept, and do not count."
            )
        if removed := self.traces_removed:
            said.append(
                f"Removed, as it may argue for the old text: the trace of {counted(removed, 'sample')}."
            )
        return said


@as_background_work()
def propose_mends(project: Project, selection: Selection, progress: Progress = no_progress) -> Proposal:
    """Of the selection's check."""
    start = _start(project, FixKind.MEND, selection)
    with_remedy = (flag for flag in _flags(project, selection) if flag.evidence.has_remedy)
    flags = grouped_by(with_remedy, lambda flag: flag.sample_uid)
    flagged = set(project.samples.numbers_by_uid(flags).values())
    numbers = [number for number in start.numbers if number in flagged]
    changes = _changes(project, numbers, lambda stored: mended(stored.sample, flags[stored.uid]), progress)
    if not changes:
        raise MedReviewError(
            f"The check {quoted(selection.check)} proposes no change to its "
            f"{counted(len(start.numbers), 'sample')}. Drop them, or have them read."
        )
    reasons = {uid: " ".join(flag.message for flag in own) for uid, own in flags.items()}
    return replace(start, numbers=list(changes), changes=changes, check=selection.check, reasons=reasons)


@as_background_work()
def propose_rewording(
    project: Project, selection: Selection, old: str, new: str, progress: Progress = no_progress
) -> Proposal:
    template, start = Template(old, new), _start(project, FixKind.REWORD, selection)
    with_its_words = set(project.samples.numbers(template.words))
    likely = [number for number in start.numbers if number in with_its_words]
    questions = zip(likely, project.samples.questions(likely), strict=True)
    numbers = [number for number, question in questions if template.reworded(question) != question]
    if not numbers:
        raise MedReviewError(f"No question would change. The whole question must fit {quoted(old)}.")
    changes = _changes(project, numbers, lambda stored: template.applied(stored.sample), progress)
    subject = f"{selection} from “{old.strip()}” to “{new.strip()}”".strip()
    return replace(start, subject=subject, numbers=numbers, changes=changes)


def propose_drop(project: Project, selection: Selection) -> Proposal:
    if not str(selection):
        raise MedReviewError("Say which samples to drop, such as those of a check, a task or a dataset.")
    return _start(project, FixKind.DROP, selection)


def _start(project: Project, kind: FixKind, selection: Selection) -> Proposal:
    """A proposal for the whole selection, with no changes yet."""
    if project.packet:
        raise MedReviewError(f"{project.path.name} is a reader's packet. Fix the lead's project.")
    after_fix = project.samples.lineage().last_fix
    read = {each.sample_uid for each in latest(project.decisions.log()) if each.verdict}
    out = {uid for each in project.rounds.assignments() if not each.finished for uid in each.uids()}
    return Proposal(
        kind,
        str(selection),
        after_fix,
        _selected(project, selection),
        read=frozenset(project.samples.numbers_by_uid(read).values()),
        handed_out=frozenset(project.samples.numbers_by_uid(out).values()),
    )


def _selected(project: Project, selection: Selection) -> list[int]:
    samples = project.samples
    datasets = samples.datasets_named(selection.dataset)
    tasks = samples.values_of("task")
    if selection.task and selection.task not in tasks:
        known = ", ".join(tasks) or "none"
        raise MedReviewError(f"There is no task {selection.task!r}. This project has: {known}.")
    numbers = samples.numbers(selection.words, task=selection.task, dataset=selection.dataset)
    if selection.check:
        tallies = [tally for each in datasets for tally in project.flags.tallies(each.id, as_corrected=True)]
        own = [each for each in tallies if each.check == selection.check]
        if not own:
            known = ", ".join(sorted({each.check for each in tallies})) or "none. Run the audit first"
            raise MedReviewError(f"No sample is flagged {selection.check!r}. Checks with flags: {known}.")
        flagged = {n for each in own if selection.severity in (None, each.severity) for n in each.numbers}
        numbers = [number for number in numbers if number in flagged]
    if selection.ids:
        named = _named(project, selection)
        numbers = [number for number in numbers if number in named]
    if not numbers:
        raise MedReviewError(f"There is no sample {selection}".strip() + ".")
    return numbers


def _named(project: Project, selection: Selection) -> set[int]:
    by_id = project.samples.numbers_by_id(selection.dataset)
    for sample_id in selection.ids:
        if sample_id not in by_id:
            raise MedReviewError(f"No sample has the id {sample_id!r}.")
    return {number for sample_id in selection.ids for number in by_id[sample_id]}


def _flags(project: Project, selection: Selection) -> list[Flag]:
    return [
        flag
        for dataset in project.samples.datasets_named(selection.dataset)
        for flag in project.flags.doubts(dataset.id)
        if flag.check == selection.check and selection.severity in (None, flag.severity)
    ]


def _changes(
    project: Project, numbers: Sequence[int], fixed: Callable[[StoredSample], Sample], progress: Progress
) -> dict[int, Change]:
    changes = {}
    for done, stored in enumerate(project.samples.each(numbers)):
        if done % 1000 == 0:
            progress("Working out the changes", done, len(numbers))
        new = fixed(stored)
        if correction := correction_between(stored.sample, new):
            changes[stored.number] = Change(stored, new, correction)
    return changes
