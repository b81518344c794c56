"""Which samples a job is about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from medreview.domain.correction import Correction, corrected
from medreview.domain.errors import MedReviewError
from medreview.domain.sample import Sample
from medreview.domain.visits import visits_of
from medreview.release.freezing import frozen
from medreview.store.project import Project
from medreview.store.samples import StoredSample

_RELATIVE_TIME = re.compile(r"(day|week|month) ?[-−+]?[\d.]{1,4}|baseline|prior|current", re.IGNORECASE)


@dataclass(frozen=True)
class Scope:
    dataset: str | None = None
    release: str | None = None
    limit: int | None = None

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise MedReviewError("The limit must be 1 or more.")


@dataclass(frozen=True)
class Chosen:
    project: Project
    numbers: list[int]
    corrections: dict[int, Correction] = field(default_factory=dict)

    def __iter__(self) -> Iterator[StoredSample]:
        for stored in self.project.samples.each(self.numbers):
            yield replace(stored, sample=corrected(stored.sample, self.corrections.get(stored.number, {})))

    def under_originals(self) -> "Chosen":
        """The same questions, each as a correction of the sample as it came. Replies are kept under that."""
        origin, fixes = self.project.samples.lineage().origin, self.project.fixes.corrections()
        corrections = {
            origin(number): fixes.get(number, Correction()) | self.corrections.get(number, Correction())
            for number in self.numbers
            if number in fixes or number in self.corrections
        }
        return Chosen(self.project, list(map(origin, self.numbers)), corrections)


def choose(project: Project, scope: Scope) -> Chosen:
    """A release gives its test set, as corrected. Samples on one scan come together, so it is read once."""
    project.samples.datasets_named(scope.dataset)  # Refuses a name that is not there.
    numbers = project.samples.numbers(dataset=scope.dataset or "")
    corrections = {}
    if scope.release:
        corrections = {entry.number: entry.correction for entry in frozen(project, scope.release).test}
        # As they were frozen, whatever has been fixed, dropped or replaced since.
        project = project.as_frozen(scope.release)
        released = {project.samples.lineage().latest(number): number for number in corrections}
        every = project.samples.numbers_with_dropped(dataset=scope.dataset or "")
        numbers = [released[number] for number in every if number in released]
    if not numbers:
        raise MedReviewError("There are no such samples in this project.")
    return Chosen(project, numbers[: scope.limit], corrections)


def visit_names(sample: Sample) -> dict[int, str]:
    """By image, in time order. A date can identify a patient, so it is told only if the question has it."""
    names: dict[int, str] = {}
    for place, visit in enumerate(visits := visits_of(sample.images), start=1):
        name = f"visit {place} of {len(visits)}" if len(visits) > 1 else ""
        is_told = _RELATIVE_TIME.fullmatch(visit.label) or visit.label in sample.question
        when = visit.label if is_told else visit.interval
        names |= dict.fromkeys(visit.images, f"{name} ({when})" if name and when else name)
    return names
