"""Lets the signs that survived verification enter the traces. Samples never change, so this adds a copy."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress, no_progress
from medreview.domain.sample import Sample, Step
from medreview.domain.wording import counted
from medreview.evidence.silver import SIGNS
from medreview.importing.generated import Part, add_samples, changed_copies, name_for
from medreview.served.silver.labels import Slice, imports_of, labelled_slices, slice_name
from medreview.store.project import Project


@dataclass(frozen=True)
class TraceReport:
    dataset: str
    added: int
    with_signs: int

    def __str__(self) -> str:
        return f"{self.dataset}: {self.added:,} added. Signs are in {counted(self.with_signs, 'trace')}."


def add_signs_to_traces(
    project: Project, dataset: str | None, progress: Progress = no_progress
) -> TraceReport:
    source = imports_of(project, dataset)[0].name
    texts = {name: text for name, each in labelled_slices(project, source).items() if (text := _words(each))}
    labels = hashlib.sha256(repr(sorted(texts.items())).encode()).hexdigest()[:12]
    recipe = {"kind": "silver", "source": source, "labels": labels}
    name, with_signs = name_for(project, None, f"{source}-silver", recipe, None), 0

    def with_steps(sample: Sample) -> Sample:
        nonlocal with_signs
        steps = [
            Step(text=texts[place], stage="morphology", image=index)
            for index, place in enumerate(map(slice_name, sample.images))
            if place in texts
        ]
        with_signs += bool(steps)
        trace = sample.trace  # It runs modality, location, morphology, pathology.
        at = next((n for n, step in enumerate(trace) if step.stage == "pathology"), len(trace))
        return sample.replace(trace=(*trace[:at], *steps, *trace[at:]))

    def parts() -> Iterator[Part]:
        yield from changed_copies(project, source, name, recipe, with_steps)
        if not with_signs:
            raise MedReviewError(f"No slice of {source} has a verified sign yet.")

    added = add_samples(project, parts(), progress)
    return TraceReport(name, added, with_signs)


def _words(labels: Slice) -> str:
    values = labels.verified.values if labels.verified and labels.verified.lesion else {}
    signs = "; ".join(f"{sign.replace('_', ' ')}: {values[sign]}" for sign in SIGNS if sign in values)
    origin = "model-labelled, verified by a clinician" if labels.is_by_a_clinician else "model-labelled"
    return signs and f"The lesion's signs ({origin}): {signs}."
