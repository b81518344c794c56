"""Where each slice stands on the way to a silver label, and the information rate after each step."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from medreview.domain.decision import Reader
from medreview.domain.errors import MedReviewError
from medreview.domain.sample import ImageRef
from medreview.evidence.silver import Action, Label, actions_between, fuse, information_rate, verify
from medreview.store.dataset import Dataset
from medreview.store.project import Project
from medreview.store.slice_labels import SliceLabel

OPINIONS = ("first", "second")
FUSED, VERIFIED = "fused", "verified"


@dataclass
class Slice:
    """Fusing and verifying are worked out afresh, so no stored label can break their rules."""

    rows: dict[str, SliceLabel] = field(default_factory=dict)  # By step.

    def stored(self, step: str) -> Label | None:
        return Label.from_record(self.rows[step].label) if step in self.rows else None

    @property
    def can_be_fused(self) -> bool:
        return FUSED in self.rows or all(step in self.rows for step in OPINIONS)

    @cached_property
    def fused(self) -> Label | None:
        first, second = map(self.stored, OPINIONS)
        return self.stored(FUSED) or (fuse(first, second) if first and second else None)

    @cached_property
    def verified(self) -> Label | None:
        if (given := self.stored(VERIFIED)) is None or not self.can_be_fused:
            return given
        if self.fused and not given.lesion:  # The lesion itself is erased.
            return Label(False)
        return self.fused and verify(self.fused, actions_between(self.fused, given))

    def after(self, step: str) -> Label | None:
        return self.fused if step == FUSED else self.verified if step == VERIFIED else self.stored(step)

    @property
    def can_be_verified(self) -> bool:
        return bool(self.fused and self.fused.lesion and self.fused.values)

    @property
    def is_by_a_clinician(self) -> bool:
        return VERIFIED in self.rows and "reader" in self.rows[VERIFIED].made_by


@dataclass(frozen=True)
class StepFigures:
    step: str
    by: list[str]
    slices: int
    with_lesion: int
    dropped: int
    air: float | None

    @property
    def cells(self) -> tuple[str, ...]:
        rate = "–" if self.air is None else f"{self.air:.1%}"
        counts = (f"{count:,}" for count in (self.slices, self.with_lesion, self.dropped))
        return (self.step.capitalize(), ", ".join(self.by) or "–", *counts, rate)


HEADINGS = ("Step", "By", "Slices", "With a lesion", "Dropped", "Information rate")


def slice_name(image: ImageRef) -> str:
    return image.path if image.frame is None else f"{image.path}#{image.frame}"


def imports_of(project: Project, name: str | None) -> list[Dataset]:
    """Each import under one name. The first holds the labels of all."""
    datasets, names = project.samples.datasets(), project.samples.values_of("dataset")
    recipes = ((each.name, each.header.get("generated")) for each in datasets)
    copies = {name for name, recipe in recipes if isinstance(recipe, dict) and recipe.get("kind") == "silver"}
    sources = [each for each in names if each not in copies]
    if (name := name or (sources[0] if len(sources) == 1 else None)) not in names:
        raise MedReviewError(
            f"Name the dataset of the slices. This project has: {', '.join(names) or 'none'}."
        )
    return [each for each in datasets if each.name == name]


def labelled_slices(project: Project, dataset: str | None, **equal: str) -> dict[str, Slice]:
    slices: dict[str, Slice] = defaultdict(Slice)
    rows = project.slice_labels.of(imports_of(project, dataset)[0].id, **equal)
    for row in sorted(rows, key=lambda row: "reader" in row.made_by):  # A clinician has the last word.
        slices[row.slice].rows[row.step] = row
    return dict(slices)


def step_figures(project: Project, dataset: str | None) -> list[StepFigures]:
    slices, figures = labelled_slices(project, dataset).values(), []
    for step in (*OPINIONS, FUSED, VERIFIED):
        labels = [label for each in slices if (label := each.after(step))]
        dropped = sum(each.can_be_fused and not each.fused for each in slices) if step == FUSED else 0
        lesions = sum(label.lesion for label in labels)
        figures.append(
            StepFigures(step, _authors(slices, step), len(labels), lesions, dropped, information_rate(labels))
        )
    return figures


def opinion_step(taken: dict[str, str], author: str) -> str:
    """Enters the author as the first or the second opinion, which must be two different models'."""
    own = (step for step in OPINIONS if taken.get(step) == author)
    if step := next(own, None) or next((step for step in OPINIONS if step not in taken), None):
        taken[step] = author
        return step
    raise MedReviewError(
        f"These slices have their two opinions: {' and '.join(taken.values())}. Forget one first."
    )


def forget_opinion(project: Project, dataset: str | None, step: str) -> None:
    """Makes room for another model. What verifiers said stays, and holds as far as the new fusion allows."""
    project.slice_labels.remove(imports_of(project, dataset)[0].id, step)


def opinions_taken(slices: Iterable[Slice]) -> dict[str, str]:
    return {step: row.author for each in slices for step, row in each.rows.items() if step in OPINIONS}


def slices_to_verify(project: Project, dataset: str | None) -> list[int]:
    """One sample for each slice that has a fused label."""
    slices = labelled_slices(project, dataset)
    waiting, numbers = {name for name, each in slices.items() if each.can_be_verified}, []
    for stored in project.samples.each(project.samples.numbers_as_imported(dataset)):
        if shown := waiting.intersection(map(slice_name, stored.sample.images)):
            waiting -= shown
            numbers.append(stored.number)
    return numbers


def clinicians_label(labels: Slice, reader: Reader, actions: dict[str, Action]) -> SliceLabel:
    assert labels.fused is not None
    any_row, label = next(iter(labels.rows.values())), verify(labels.fused, actions).to_record()
    return SliceLabel(any_row.dataset_id, any_row.slice, VERIFIED, reader.name, label, {"reader": reader.id})


def _authors(slices: Iterable[Slice], step: str) -> list[str]:
    return sorted({each.rows[step].author for each in slices if step in each.rows})
