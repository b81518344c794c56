"""What a training did, and how the test set scores before and after it."""

from dataclasses import dataclass

from medreview.domain.progress import Progress
from medreview.domain.wording import counted
from medreview.scoring.board import Sheet
from medreview.scoring.figures.comparison import discordant
from medreview.scoring.job import analyse
from medreview.scoring.results import ReplyStatus
from medreview.scoring.sources import against_choices
from medreview.stats.mcnemar import mcnemar
from medreview.store.project import Project


@dataclass(frozen=True)
class RunScore:
    run: str
    right: int
    scored: int  # Prose that nobody has graded is not.
    accuracy: float | None
    unreadable: int  # Of those scored: replies that were cut off, or gave no answer. They count as wrong.

    def __str__(self) -> str:
        if self.accuracy is None:
            return f"The run {self.run!r} has no reply that can be marked until it is graded."
        text = f"The run {self.run!r} has {self.right:,} of {self.scored:,} right ({self.accuracy:.1%})."
        if self.unreadable:
            text += f" Replies that were cut off or could not be read: {self.unreadable:,}."
        return text


@dataclass(frozen=True)
class Comparison:
    before: RunScore
    after: RunScore
    gained: int
    lost: int
    p: float  # McNemar's exact test.


@dataclass(frozen=True)
class TrainReport(Comparison):
    release: str
    examples: int
    left_out: dict[str, int]  # Of the chosen tasks, by the reason why.
    steps: int
    resumed_from: int  # A step, or 0.
    adapter: str
    warnings: list[str]

    def __str__(self) -> str:
        resumed = f", resuming after step {self.resumed_from:,}" if self.resumed_from else ""
        chance = "p < 0.001" if self.p < 0.001 else f"p = {self.p:.3f}"
        return "\n".join(
            [
                f"Tuned on {counted(self.examples, 'sample')} of release {self.release} in "
                f"{counted(self.steps, 'step')}{resumed}. The adapter is in {self.adapter}.",
                f"Before: {self.before}",
                f"After: {self.after}",
                f"Test samples gained: {self.gained:,}. Lost: {self.lost:,} ({chance}).",
            ]
        )


def compare(project: Project, release: str, base: str, tuned: str, progress: Progress) -> Comparison:
    names = project.releases.names()
    against = against_choices(project)[-len(names) :][names.index(release)]
    board = analyse(project, None, [base, tuned], against, progress=progress).board
    sheets = {sheet.name: sheet for sheet in board.sheets}
    _, gained, lost = discordant(sheets[tuned], sheets[base])
    chance = mcnemar(len(gained), len(lost)).p_exact
    return Comparison(_score(sheets[base]), _score(sheets[tuned]), len(gained), len(lost), chance)


def _score(sheet: Sheet) -> RunScore:
    unreadable = sheet.having(ReplyStatus.UNPARSED, ReplyStatus.MISSING) & sheet.counted
    right, scored = int(sheet.right.sum()), int(sheet.counted.sum())
    return RunScore(sheet.name, right, scored, sheet.accuracy(), int(unreadable.sum()))
