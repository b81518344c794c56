"""A sample as a model is taught it: the question as `ask` words it, and a reply that `score` reads."""

import json
from collections.abc import Callable, Container
from dataclasses import dataclass
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.domain.run import AnswerKind
from medreview.domain.sample import Sample
from medreview.domain.wording import quoted
from medreview.evidence.replies.reading import answer_kind, read_reference
from medreview.imaging.outgoing.blackouts import Blackouts
from medreview.imaging.readers import image_size
from medreview.llm.prompts import Prompt
from medreview.served.pictures import pictures_of
from medreview.served.prompting import AskOptions, question_parts, to_be_drawn
from medreview.store.samples import StoredSample
from medreview.training.folder import Example, Part
from medreview.training.settings import TrainSettings

NO_ANSWER = "it has no answer"
BOX_IN_3D = "its answer is a 3D box, which a model that sees slices cannot give"


@dataclass(frozen=True)
class ExampleMaker:
    settings: TrainSettings
    # Reasoning is asked for by task. By sample, the prompt would tell the answer wherever only the
    # abnormal cases have a trace.
    traced_tasks: Container[str]
    prompt: Prompt
    blackouts: Blackouts
    keep_picture: Callable[[bytes], str]

    def question(self, stored: StoredSample) -> Example:
        sample = stored.sample.with_paths(stored.dataset.locate)
        options = AskOptions(reasoning=self._asks_for_reasoning(sample))
        shown = to_be_drawn(sample, ())
        black = [self.blackouts.areas(image.path) for image in shown.images]
        try:
            pictures = pictures_of(shown, self.settings.slices, self.settings.pixels, black)
        except MedReviewError as error:
            raise MedReviewError(
                f"The sample {quoted(sample.id)} cannot be shown to a model, so nothing was trained. {error}"
            ) from error
        parts: list[Part] = [
            {"text": part} if isinstance(part, str) else {"picture": self.keep_picture(part)}
            for part in question_parts(sample, pictures, options, self.prompt)
        ]
        return {"number": stored.number, "id": sample.id, "question": parts}

    def answered(self, stored: StoredSample) -> Example:
        example = self.question(stored)
        sample = stored.sample.with_paths(stored.dataset.locate)
        example["reply"] = _answer(sample)
        if self._asks_for_reasoning(sample):
            example["reply"] = "\n".join([*_steps(sample), f"Answer: {example['reply']}"])
        return example

    def _asks_for_reasoning(self, sample: Sample) -> bool:
        return not self.settings.without_traces and (sample.task or "") in self.traced_tasks


def why_not_taught(sample: Sample) -> str | None:
    reference = read_reference(sample)
    if any(len(box) == 6 for box in reference.boxes):
        return BOX_IN_3D
    if reference.value is None and not reference.boxes:
        return NO_ANSWER
    return None


def _steps(sample: Sample) -> list[str]:
    """The model has no tools, so it is not taught to call them."""
    texts = (" ".join(step.text.split()) for step in sample.trace if not step.wrong and not step.tool)
    return [f"{place}. {text}" for place, text in enumerate(filter(None, texts), start=1)]


def _answer(sample: Sample) -> str:
    kind = answer_kind(sample)
    if kind is AnswerKind.CHOICE:
        return ", ".join(sample.keys) or str(read_reference(sample).value)
    if kind is AnswerKind.BOXES:
        return _boxes_in_thousandths(sample)
    return sample.answer.strip()


def _boxes_in_thousandths(sample: Sample) -> str:
    image = sample.images[next(each.image_index for each in sample.regions if each.role == "answer")]
    size = image_size(Path(image.path), image.series)
    assert size, "The image has just been drawn."
    boxes = (
        [min(max(round(1000 * edge / side), 0), 1000) for edge, side in zip(box, size * 2, strict=True)]
        for box in read_reference(sample).boxes
    )
    return ", ".join(map(json.dumps, boxes))
