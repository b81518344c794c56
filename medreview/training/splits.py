"""Which samples of a release a model is taught, and the refusal to teach it the test set's patients."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress
from medreview.domain.wording import counted, quoted
from medreview.release.freezing import frozen
from medreview.release.holding_back import export_eligibility
from medreview.release.leakage import OverlapIndex, PatientImages, patient_images
from medreview.release.manifest import Manifest, unpacked
from medreview.release.same_images import ImageFiles
from medreview.release.similar_images import SimilarImages
from medreview.served.selection import Chosen
from medreview.store.project import Project

CHANGED = "a fix or a new version has changed or dropped it"


@dataclass(frozen=True)
class TrainingSplit:
    samples: Chosen  # As corrected.
    tasks: tuple[str, ...]  # Those that were asked for, as the release spells them.
    traced_tasks: set[str]  # Those of the whole split in which any sample has a trace.
    withdrawn: dict[int, str]  # Since the release was frozen, each with the reason why.
    warnings: list[str]


def release_named(project: Project, name: str | None) -> Manifest:
    if not (names := project.releases.names()):
        raise MedReviewError(
            "This project has no release, so it has no development split to train on. "
            "Freeze one first, with: medreview export PROJECT DIR --release v1"
        )
    return frozen(project, name or names[-1])


def training_split(
    project: Project, manifest: Manifest, tasks: Sequence[str], progress: Progress
) -> TrainingSplit:
    progress("Choosing the samples", 0, 0)
    as_frozen = project.as_frozen(manifest.name)
    corrections = {number: correction for number, (_, correction) in manifest.reviewed.items()}
    task_of, traced = {}, set()
    for stored in Chosen(as_frozen, unpacked(manifest.development), corrections):
        task_of[stored.number] = stored.sample.task or ""
        if stored.sample.trace:
            traced.add(stored.sample.task or "")
    if not task_of:
        raise MedReviewError(
            f"The development split of release {manifest.name} is empty. "
            "Freeze a release whose test set holds fewer patients."
        )
    wanted = _tasks_named(tasks, set(task_of.values()))
    numbers = [number for number, task in task_of.items() if not wanted or task in wanted]
    warnings = _check_apart(project, manifest, numbers)
    withdrawn = _withdrawn(project, manifest, numbers, progress)
    kept = [number for number in numbers if number not in withdrawn]
    return TrainingSplit(Chosen(as_frozen, kept, corrections), wanted, traced, withdrawn, warnings)


def _tasks_named(wanted: Sequence[str], known: Collection[str]) -> tuple[str, ...]:
    found = set()
    for name in wanted:
        alike = {task for task in known if task and task.casefold() == name.strip().casefold()}
        if not alike:
            listed = ", ".join(map(quoted, sorted(filter(None, known)))) or "none"
            raise MedReviewError(f"The development split has no task {quoted(name)}. It has: {listed}.")
        found |= alike
    return tuple(sorted(found))


def _withdrawn(
    project: Project, manifest: Manifest, numbers: list[int], progress: Progress
) -> dict[int, str]:
    """A model cannot unlearn a rejected answer or a patient's name, so today's knowledge counts."""
    settings, lineage = manifest.settings, project.samples.lineage()
    reasons = dict.fromkeys([*lineage.retired, *lineage.outdated], CHANGED)
    reasons |= export_eligibility(project, settings.rule, settings.dataset, progress).held
    return {number: reasons[number] for number in numbers if number in reasons}


def _check_apart(project: Project, manifest: Manifest, numbers: list[int]) -> list[str]:
    """Freezing kept the splits apart, but files may have been found, replaced or paired since.

    Returns warnings.
    """
    images, as_frozen = ImageFiles(), project.as_frozen(manifest.name)
    shown = patient_images(as_frozen, None)
    test = _test_set(project, manifest)
    same, similar = OverlapIndex(test, images), SimilarImages(project, test, images)
    is_tested = cache(lambda each: same.overlaps(each) or similar.overlaps(each))
    if shared := [number for number in numbers if is_tested(shown[number])]:
        first = next(as_frozen.samples.names(shared[:1]))
        raise MedReviewError(
            f"The test set of release {manifest.name} shares a patient, an image or a similar image with "
            f"{counted(len(shared), 'sample')} of its development split, such as {quoted(first.id)}. "
            "Nothing was trained. Freeze a new release, which keeps them apart."
        )
    warnings, taught = [], Counter(shown[number] for number in numbers)
    if any(not each.patient for each in (*taught, *test)):
        warnings.append(
            "Some samples name no patient, so only their images were compared. "
            "Another scan of a test patient may be among those that the model is taught."
        )
    for name in project.releases.names():
        if name == manifest.name:
            continue
        other = OverlapIndex(_test_set(project, frozen(project, name)), images)
        if count := sum(samples for each, samples in taught.items() if other.overlaps(each)):
            warnings.append(
                f"The test set of release {name} shares a patient or an image with "
                f"{counted(count, 'training sample')}. Do not score the tuned model on that release."
            )
    return warnings


def _test_set(project: Project, manifest: Manifest) -> list[PatientImages]:
    shown = patient_images(project.as_frozen(manifest.name), None)
    return [shown[each.number] for each in manifest.test]
