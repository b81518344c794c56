"""Finds the questions that a project asks more than once of the same images."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator

from medreview.domain.progress import Progress
from medreview.domain.sample import Sample
from medreview.evidence.synonyms import spelling
from medreview.release.overlap import ImageFiles
from medreview.release.same_images import image_sets
from medreview.store.project import Project
from medreview.store.samples import StoredSample


def repeated_questions(
    project: Project,
    around: Collection[int],
    reworded: dict[int, str],
    progress: Progress,
    between_scans: bool = False,
) -> Iterator[list[StoredSample]]:
    """Groups of samples, from any dataset, on the images of the samples numbered in `around`.

    A sample whose question was corrected, as given in `reworded`, counts under both wordings.
    With `between_scans`, images that only one scan of one dataset shows are passed over.
    """
    sets = image_sets(project, ImageFiles())
    on_images: dict[int, list[int]] = defaultdict(list)
    for dataset in project.samples.datasets():
        numbers, scans, _ = project.samples.scan_keys(dataset)
        for number, scan in zip(numbers, scans, strict=True):
            on_images[sets[dataset.id, scan]].append(number)
    if between_scans:
        scans_showing = Counter(sets.values())
        on_images = {images: each for images, each in on_images.items() if scans_showing[images] > 1}
    wanted = set(around)
    shared = [each for each in on_images.values() if len(each) > 1 and not wanted.isdisjoint(each)]
    questions = project.samples.questions([number for each in shared for number in each])
    groups: list[list[int]] = []
    for done, numbers in enumerate(shared):
        if done % 100 == 0:
            progress("Looking for repeated questions", done, len(shared))
        asking = defaultdict(list)
        for number in numbers:
            question = next(questions)
            for wording in {spelling(question), spelling(reworded.get(number, question))}:
                asking[wording].append(number)
        groups += (each for each in asking.values() if len(each) > 1)
    samples = project.samples.each([number for group in groups for number in group])
    for done, group in enumerate(groups):
        if done % 1000 == 0:
            progress("Comparing repeated questions", done, len(groups))
        yield [next(samples) for _ in group]


def twin_key(sample: Sample) -> Hashable:
    """Among samples on the same images, equal for twins: case, spacing and option order do not count."""
    answer = sample.answer if sample.key is None else sample.options[sample.key]
    options = frozenset(map(spelling, sample.options.values()))
    boxes = frozenset(
        (one.role, one.image_index, one.box) for one in sample.regions if one.role != "evidence"
    )
    return spelling(sample.question), spelling(sample.context or ""), options, spelling(answer), boxes
