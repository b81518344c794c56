"""Finds the questions that a project asks more than once of the same images."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator

from medreview.domain.progress import Progress, reported
from medreview.domain.sample import Sample
from medreview.evidence.synonyms import spelling
from medreview.release.same_images import ImageFiles
from medreview.store.dataset import EMBEDDED, Dataset
from medreview.store.project import Project
from medreview.store.sample_json import images_of
from medreview.store.samples import StoredSample

_ScanKey = tuple[int, int]  # A dataset's id, and the number of one of its scans.


def repeated_questions(
    project: Project,
    around: Collection[int],
    reworded: dict[int, str],
    progress: Progress,
    between_scans: bool = False,
    with_retired: bool = False,
) -> Iterator[list[StoredSample]]:
    """Groups of samples, from any dataset, on the images of the samples numbered in `around`.

    A sample whose question was corrected, as given in `reworded`, counts under both wordings.
    With `between_scans`, images that only one scan of one dataset shows are passed over.
    """
    sets = _image_sets(project)
    on_images: dict[int, list[int]] = defaultdict(list)
    for dataset in project.samples.datasets():
        numbers, scans, _ = project.samples.scan_keys(dataset, with_retired)
        for number, scan in zip(numbers, scans, strict=True):
            on_images[sets[dataset.id, scan]].append(number)
    if between_scans:
        scans_showing = Counter(sets.values())
        on_images = {images: each for images, each in on_images.items() if scans_showing[images] > 1}
    wanted = set(around)
    shared = [each for each in on_images.values() if len(each) > 1 and not wanted.isdisjoint(each)]
    questions = project.samples.questions([number for each in shared for number in each])
    groups: list[list[int]] = []
    for numbers in reported(shared, progress, "Looking for repeated questions", every=100):
        asking = defaultdict(list)
        for number in numbers:
            question = next(questions)
            for wording in {spelling(question), spelling(reworded.get(number, question))}:
                asking[wording].append(number)
        groups += (each for each in asking.values() if len(each) > 1)
    samples = project.samples.each([number for group in groups for number in group])
    for group in reported(groups, progress, "Comparing repeated questions", every=1000):
        yield [next(samples) for _ in group]


def twin_key(sample: Sample) -> Hashable:
    """Among samples on the same images, equal for twins: case, spacing and option order do not count."""
    answer = frozenset(spelling(sample.options[each]) for each in sample.keys) or spelling(
        sample.given_answer
    )
    options = frozenset(map(spelling, sample.options.values()))
    boxes = frozenset(
        (one.role, one.image_index, one.box) for one in sample.regions if one.role != "evidence"
    )
    return spelling(sample.question), spelling(sample.context or ""), options, answer, boxes


def _image_sets(project: Project) -> dict[_ScanKey, int]:
    """A number for each scan, which is equal where the images are the same files, or copies of them."""
    shown: dict[_ScanKey, list[tuple[str, str | None, int | None]]] = {}
    patients: dict[_ScanKey, str | None] = {}
    for dataset in project.samples.datasets():
        patient_of = project.samples.scan_patients(dataset)
        for scan, text in project.samples.scans(dataset, with_outdated=True).items():
            images = images_of(text)
            shown[dataset.id, scan] = [(_file(dataset, one.path), one.series, one.frame) for one in images]
            patients[dataset.id, scan] = patient_of[scan]
    original = ImageFiles().originals({file for images in shown.values() for file, _, _ in images})
    numbers: dict[Hashable, int] = {}
    sets = {}
    for key, listed in shown.items():
        content = tuple((original.get(file, file), series, frame) for file, series, frame in listed)
        # With no image, the patient is all that a question can be about.
        sets[key] = numbers.setdefault(content or patients[key], len(numbers))
    return sets


def _file(dataset: Dataset, path: str) -> str:
    """An image inside the project is named after its content, so it need not be unpacked."""
    if EMBEDDED.fullmatch(path):
        return path
    return dataset.locate(path)
