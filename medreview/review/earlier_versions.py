"""What a reader may see of the sample that a new version of its dataset has changed."""

from collections.abc import Mapping

from medreview.domain.decision import Decision, Kind
from medreview.review.visible import EarlierVersion
from medreview.settling.earlier_reads import carried_reads
from medreview.store.project import Project


def settled_by_own_reads(project: Project, newest: Mapping[int, Decision]) -> set[int]:
    """The changed samples that are now as one reader passed them. Others' reads would unblind."""
    outdated = project.samples.lineage().outdated
    own = {n: [each] for n, each in newest.items() if n in outdated and each.verdict}
    return set(carried_reads(project.samples, own))


def earlier_version(
    project: Project, number: int, reader_id: str, with_others: bool, is_settled: bool
) -> EarlierVersion | None:
    """The last in its place that has a verdict which may be shown, or else just the last."""
    lineage, found = project.samples.lineage(), []
    for earlier in lineage.predecessors(lineage.origin(number)):
        stored = project.samples.get(earlier.number)
        newest = project.rounds.panel().voting(project.decisions.about(stored.uid))
        verdicts = [each for each in newest if each.verdict and each.kind is not Kind.REPEAT]
        own = [each for each in verdicts if each.reader_id == reader_id]
        others = [each for each in verdicts if each.reader_id != reader_id and with_others]
        found.append(EarlierVersion(stored.sample, earlier.same_images, own, others, is_settled))
        if own or others:
            return found[-1]
    return found[0] if found else None
