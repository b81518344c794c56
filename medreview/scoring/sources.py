"""What there is to score in a project, and which answers it can be scored against."""

from dataclasses import dataclass, field

from medreview.checking.updating import current_ledger
from medreview.domain.correction import Correction
from medreview.domain.outcome import Rule, Status
from medreview.domain.run import Reply, Run
from medreview.release.freezing import frozen
from medreview.stats.sampling import grouped_by
from medreview.store.project import Project

ORIGINAL, CORRECTED = "original", "corrected"
_RELEASE = "release:"


@dataclass(frozen=True)
class Answers:
    """By the number of each sample's latest version. Corrections are of the sample as it came."""

    corrections: dict[int, Correction] = field(default_factory=dict)
    rejected: frozenset[int] = frozenset()
    is_release: bool = False  # It holds only the samples of `corrections`.

    def holds(self, number: int) -> bool:
        return number in self.corrections if self.is_release else number not in self.rejected


def against_choices(project: Project) -> list[str]:
    own = (ORIGINAL, CORRECTED)
    return [*own, *(_RELEASE + name if name in own else name for name in project.releases.names())]


def answers_of(project: Project, against: str) -> Answers:
    if against == ORIGINAL:
        return Answers()
    lineage, fixes = project.samples.lineage(), project.fixes.corrections()
    if against == CORRECTED:
        outcomes = current_ledger(project, Rule.UNANIMOUS).outcomes(Rule.UNANIMOUS).items()
        corrections = {number: fix for number, fix in fixes.items() if number not in lineage.retired}
        for number, outcome in outcomes:
            if outcome.correction:
                corrections[number] = fixes.get(number, Correction()) | outcome.correction
        rejected = {number for number, outcome in outcomes if outcome.status is Status.REJECTED}
        return Answers(corrections, frozenset(rejected | lineage.dropped))
    name = _release_named(project, against)
    released = {
        lineage.latest(each.number): fixes.get(each.number, Correction()) | each.correction
        for each in frozen(project, name).test
    }
    return Answers(released, is_release=True)


def as_scored(project: Project, against: str) -> Project:
    """A release is scored whole, though a later version has replaced some of its samples."""
    return (
        project if against in (ORIGINAL, CORRECTED) else project.as_frozen(_release_named(project, against))
    )


def _release_named(project: Project, against: str) -> str:
    return against if against in project.releases.names() else against.removeprefix(_RELEASE)


def runs_of(project: Project, dataset: str | None = None) -> list[Run]:
    """Models' runs, then each reader's first answers. Runs of one name on several datasets score as one."""
    ids = {each.id for each in project.samples.datasets_named(dataset)}
    return [run for run in (*project.runs.all(), *_readers_runs(project)) if run.dataset_id in ids]


def replies_of(project: Project, run: Run) -> list[Reply]:
    if run.id > 0:
        return project.runs.replies(run.id)
    own = [each for each in project.rounds.first_answers() if each.reader_id == run.reader_id]
    replies = [Reply(each.sample_uid, each.answer, details={"drawn": each.boxes}) for each in own]
    return project.fixes.replies_to_originals(replies)


def _readers_runs(project: Project) -> list[Run]:
    aside = project.rounds.panel().set_aside
    answers = [each for each in project.rounds.first_answers() if each.reader_id not in aside]
    numbers = project.samples.numbers_by_uid({each.sample_uid for each in answers})
    dataset_of = {place.uid: place.dataset_id for place in project.samples.places(list(numbers.values()))}
    own = grouped_by((each for each in answers if each.sample_uid in dataset_of), lambda each: each.reader_id)
    return [
        Run(f"{reader.name} (reader)", dataset_id, "first answers", {"reader": reader.id}, id=-1)
        for reader in project.decisions.readers()
        for dataset_id in sorted({dataset_of[each.sample_uid] for each in own[reader.id]})
    ]
