"""A sample as a model gets it: with nothing that gives the answer away, unless that is a hint."""

from dataclasses import dataclass

from medreview.domain.case_stages import findings_of
from medreview.domain.errors import MedReviewError
from medreview.domain.sample import Region, Sample
from medreview.evidence.replies.reading import answer_kind
from medreview.llm.completion import Turn, user_turn
from medreview.llm.prompts import Prompt
from medreview.served.model_job import Session
from medreview.served.selection import visit_names
from medreview.served.worker_functions import pictures_of

HINTS = ("masks", "boxes", "reports", "captions", "findings")
PREDICTED, VISION = "predicted", "vision"


@dataclass(frozen=True)
class AskOptions:
    text_only: bool = False
    hints: tuple[str, ...] = ()
    slices: int = 8
    pixels: int = 768  # The most along a picture's longer side.
    reasoning: bool = False
    agent: bool = False
    steps: int = 8  # The most tool calls.
    mode: str | None = None  # An agent's: PREDICTED or VISION. None: all its tools, on the true masks.
    predicted_masks: str | None = None  # Their folder.

    def __post_init__(self) -> None:
        if self.text_only and {"masks", "boxes"} & set(self.hints):
            raise MedReviewError("Masks and boxes are drawn on the images, which a text-only run lacks.")
        if self.mode == PREDICTED and not self.predicted_masks:
            raise MedReviewError("Name the folder that holds the predicted masks.")
        if self.predicted_masks and self.mode != PREDICTED:
            raise MedReviewError("Only an agent in the predicted mode reads predicted masks.")
        if self.mode == VISION and self.text_only:
            raise MedReviewError("An agent that only looks needs pictures, which a text-only run lacks.")
        if not (1 <= self.slices <= 256 and 32 <= self.pixels <= 4096 and 1 <= self.steps <= 100):
            raise MedReviewError("Give 1 to 256 slices, 32 to 4,096 pixels, and 1 to 100 steps.")

    @property
    def sends(self) -> str:
        things = ["questions, options and clinical histories"]
        if not self.text_only:
            things.append("rendered images (no headers, but any text burnt into them)")
        if self.agent and self.mode != VISION:
            things.append("what the tools measure on the scans")
        return "; ".join([*things, *self.hints])


async def question_turn(session: Session, sample: Sample, options: AskOptions, prompt: Prompt) -> Turn:
    pictures = []
    if not options.text_only and sample.images:
        shown = to_be_drawn(sample, options.hints)
        black = [session.blackouts.areas(image.path) for image in shown.images]
        pictures = await session.in_worker(pictures_of, shown, options.slices, options.pixels, black)
    return user_turn(*question_parts(sample, pictures, options, prompt))


def question_parts(
    sample: Sample, pictures: list[list[tuple[str, bytes]]], options: AskOptions, prompt: Prompt
) -> list[str | bytes]:
    """The sample's paths, id and labels may all name the diagnosis, so none of them is sent."""
    visits = visit_names(sample)
    names = {n: f"Image {n + 1}{f', {visit}' if visit else ''}" for n, visit in visits.items()}
    parts: list[str | bytes] = []
    for index, of_image in enumerate(pictures):
        for note, png in of_image:
            caption = ": ".join(filter(None, (names[index] if len(pictures) > 1 else "", note)))
            parts += [caption, png] if caption else [png]
    hints = []
    for index, image in enumerate(sample.images):
        caption = ", ".join(filter(None, (image.view, image.phase, image.caption)))
        for hint, text in (("captions", caption), ("reports", image.report)):
            if text and hint in options.hints:
                hints.append(f"{names[index]}, {hint.removesuffix('s')}: {text}")
    if "findings" in options.hints and (findings := findings_of(sample)):
        hints.append(f"Imaging findings: {findings}")
    answered_on = (region.image_index + 1 for region in sample.regions if region.role == "answer")
    text = prompt.filled(
        question=sample.question,
        options=sample.options,
        context=sample.context,
        hints=hints,
        kind=answer_kind(sample).value,
        several_are_right=bool(sample.keys),
        box_image=next(answered_on, None) if len(sample.images) > 1 else None,
        reasoning=options.reasoning,
    )
    return [*parts, text]


def to_be_drawn(sample: Sample, hints: tuple[str, ...]) -> Sample:
    """Only this reaches the renderer, so nothing else can choose a slice or a window."""
    regions: list[Region] = []
    for region in sample.regions:
        if region.role == "prompt":
            is_named = region.label.casefold() in sample.question.casefold()
            regions.append(region.replace(label=(is_named and region.label) or "the region in question"))
        elif region.role == "evidence" and "boxes" in hints:
            regions.append(region)
    images = tuple(image if "masks" in hints else image.replace(masks={}) for image in sample.images)
    return Sample(
        id="", question=sample.question, anatomy=sample.anatomy, images=images, regions=tuple(regions)
    )
