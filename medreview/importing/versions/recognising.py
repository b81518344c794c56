"""Whether a file looks like a version of a dataset in the project, from its first samples."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import Sample
from medreview.formats.questions.checking import checked
from medreview.formats.questions.reading import open_question_file
from medreview.importing.job import ImportOptions, question_files
from medreview.importing.path_matching import Ending, parts_of
from medreview.store.dataset import Dataset
from medreview.store.project import Project
from medreview.store.sample_json import images_of

_LOOKED_AT = 100


def likely_replaced(project: Project, paths: Sequence[Path], options: ImportOptions) -> str | None:
    """The dataset that has at least half of those questions, on the same image or under the same id."""
    datasets = project.samples.datasets()
    if not datasets or len(paths) != 1:
        return None
    try:
        (file, name_in_tree), *others = question_files(paths[0])
        if others or not file.is_file():  # A pipe can be read only once.
            return None
        with open_question_file(file, options, name_in_tree) as reading:
            first = next(checked(reading.batches(_LOOKED_AT))).batch
    except (MedReviewError, OSError):  # The import says what is wrong.
        return None
    samples = first.as_they_would_open()
    known: dict[str, set[str]] = {each.name: set() for each in datasets}
    for dataset in datasets:
        known[dataset.name] |= _on_the_same_image(project, dataset, samples)
    for sample in samples:
        for stored in project.samples.each(project.samples.numbers_with_id(sample.id)):
            if stored.sample.question == sample.question:
                known[stored.dataset.name].add(sample.id)
    likely = [name for name, ids in known.items() if ids and 2 * len(ids) >= len(samples)]
    return max(likely, key=lambda name: (name == first.dataset.name, len(known[name])), default=None)


def _on_the_same_image(project: Project, dataset: Dataset, samples: Sequence[Sample]) -> set[str]:
    """Their ids. An image goes by its name, and by its folder too where that name repeats."""
    listed = ((scan, images_of(text)) for scan, text in project.samples.scans(dataset).items())
    paths = {scan: parts_of(images[0].path) for scan, images in listed if images}
    uses = Counter(path[-1:] for path in set(paths.values()))

    def name_of(path: Ending) -> Ending:
        return path[-2:] if uses[path[-1:]] > 1 else path[-1:]

    asked = {
        each.id: (name_of(parts_of(each.images[0].path)), each.question) for each in samples if each.images
    }
    wanted = {name for name, _ in asked.values()}
    names = {scan: name_of(path) for scan, path in paths.items() if name_of(path) in wanted}
    if not names:
        return set()
    numbers, scans, _ = project.samples.scan_keys(dataset)
    on = {number: names[scan] for number, scan in zip(numbers, scans, strict=True) if scan in names}
    stored = set(zip(on.values(), project.samples.questions(list(on)), strict=True))
    return {sample_id for sample_id, pair in asked.items() if pair in stored}
