"""EuroRadQA's stages before the diagnosis: each image's reading, the joined findings and the differential."""

from collections.abc import Collection
from dataclasses import dataclass

from medreview.domain.sample import Sample

IMAGE, FINDINGS, DIFFERENTIAL = "image", "findings", "differential"
_DISCUSSION = "discussion"


@dataclass(frozen=True)
class CaseStage:
    key: str  # "image 1", "findings" or "differential". Grades are stored under it.
    reference: str
    image: int | None = None

    @property
    def question(self) -> str:
        if self.image is not None:
            return f"Did it read image {self.image + 1} rightly?"
        return "Are its joined findings right?" if self.key == FINDINGS else "Is its differential sound?"


def findings_of(sample: Sample) -> str:
    return _text_under(sample, FINDINGS)


def case_stages(sample: Sample, hints: Collection[str] = ()) -> list[CaseStage]:
    """Those that the case has a reference for. One that the model was given as a hint is not graded."""
    if not any(_text_under(sample, stage) for stage in (IMAGE, FINDINGS, DIFFERENTIAL, _DISCUSSION)):
        return []
    stages = []
    if "captions" not in hints:
        for index, image in enumerate(sample.images):
            reading = _text_under(sample, IMAGE, index) or image.caption or ""
            stages.append(CaseStage(f"{IMAGE} {index + 1}", reading, index))
    if FINDINGS not in hints:
        stages.append(CaseStage(FINDINGS, findings_of(sample)))
    differential = _text_under(sample, DIFFERENTIAL)
    if not differential and sample.options:
        differential = f"The candidates are {'; '.join(sample.options.values())}."
    stages.append(CaseStage(DIFFERENTIAL, f"{differential}\n{_text_under(sample, _DISCUSSION)}".strip()))
    return [stage for stage in stages if stage.reference]


def _text_under(sample: Sample, stage: str, image: int | None = None) -> str:
    """Of the trace's steps with that heading, apart from any that a reader marked wrong."""
    steps = (step for step in sample.trace if (step.stage or "").strip().lower() == stage and not step.wrong)
    return "\n".join(step.text for step in steps if image in (None, step.image)).strip()
