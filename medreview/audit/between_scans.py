"""Conflicting answers on the same images that no one scan shows, as between two imports."""

from collections.abc import Collection, Iterable, Iterator

from medreview.domain.flag import Flag
from medreview.domain.progress import Progress
from medreview.evidence.rules import load_rules
from medreview.release.conflicting_answers import CONFLICT, Conflicts
from medreview.release.twins import repeated_questions
from medreview.store.project import Project


def conflicts_between_scans(
    project: Project, dataset_ids: Collection[int], known: Iterable[Flag], progress: Progress
) -> Iterator[tuple[int, Flag]]:
    """Each with its dataset's id. A sample whose conflict is among the `known` flags gets no second one."""
    flagged = {flag.sample_uid for flag in known if flag.check == CONFLICT}
    datasets = [each for each in project.samples.datasets() if each.id in dataset_ids]
    numbers = [number for each in datasets for number in project.samples.scan_keys(each)[0]]
    rules = load_rules("audit")
    for group in repeated_questions(project, numbers, {}, progress, between_scans=True):
        conflicts = Conflicts(rules)
        for each in group:
            conflicts.add(each.uid, each.sample)
        dataset_of = {each.uid: each.dataset.id for each in group}
        for flag in conflicts.flags():
            if dataset_of[flag.sample_uid] in dataset_ids and flag.sample_uid not in flagged:
                yield dataset_of[flag.sample_uid], flag
