"""What loading a file of replies would do, with nothing stored."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress
from medreview.domain.run import AnswerKind, Parsed, Reading, Reply, Run
from medreview.evidence.replies.boxes import needs_a_frame
from medreview.evidence.replies.reading import answer_kind, read_reference, read_reply
from medreview.formats.runs.questions import Question
from medreview.formats.runs.rows import Row, RunFile, read_run_file
from medreview.scoring.runs.columns import free_columns, reply_columns
from medreview.scoring.runs.loading import JoinedFile, LoadOptions, RunLoader, reply_of
from medreview.store.project import Project
from medreview.store.samples import StoredSample
from medreview.viewing.image_cache import ImageRequest, requests_for

_EXAMPLES = 30
_NO_REPLIES = (
    "No field of replies was recognised. If this is the benchmark’s file of questions, click Cancel and "
    "load the file that the model wrote. Otherwise choose the field under Reply."
)


@dataclass(frozen=True)
class Example:
    stored: StoredSample
    reply: Reply

    @property
    def reading(self) -> str:
        sample = self.stored.sample
        parsed = read_reply(self.reply, sample)
        if parsed.reading is Reading.MISSING:
            return parsed.reading
        if (kind := answer_kind(sample)) in (AnswerKind.TEXT, AnswerKind.BOXES):
            return kind
        if isinstance(parsed.value, float):
            return f"{parsed.value:g}"
        return parsed.value or parsed.reading

    @property
    def box_image(self) -> ImageRequest:
        region = next(region for region in self.stored.sample.regions if region.role == "answer")
        image = requests_for(self.stored)[region.image_index]
        return ImageRequest(image.path, image.series)

    def boxes(self, frame: str | None, size: tuple[int, int]) -> tuple[Parsed, Parsed]:
        """The reference's, and the reply's."""
        return read_reference(self.stored.sample), read_reply(self.reply, self.stored.sample, frame, size)


@dataclass(frozen=True)
class RunPreview:
    problem: str = ""
    file: RunFile | None = None
    mapping: dict[str, str] = field(default_factory=dict)
    joined: JoinedFile | None = None
    examples: list[Example] = field(default_factory=list)
    with_boxes: list[Example] = field(default_factory=list)


def box_examples(project: Project, run: Run) -> list[Example]:
    """Of a run that is stored."""
    replies = [reply for reply in project.runs.replies(run.id) if needs_a_frame(reply.text)]
    numbers = project.samples.numbers_by_uid(reply.sample_uid for reply in replies)
    samples = project.samples.each([numbers[reply.sample_uid] for reply in replies])
    examples = map(Example, samples, replies)
    boxed = (each for each in examples if answer_kind(each.stored.sample) is AnswerKind.BOXES)
    return list(islice(boxed, _EXAMPLES))


class RunPreviewer:
    """Reads the file once, however often the choices change."""

    def __init__(self, project: Project, loader: RunLoader, path: Path) -> None:
        self._project, self._loader, self._path = project, loader, path
        self._file: RunFile | None = None
        self._one_at_a_time = threading.Lock()

    def preview(self, options: LoadOptions, progress: Progress) -> RunPreview:
        mapping: dict[str, str] = {}
        with self._one_at_a_time:
            try:
                self._file = self._file or read_run_file(self._path, progress)
                mapping = self._file.mapping(options.mapping, options.model)
                if "response" not in mapping:
                    return RunPreview(_NO_REPLIES, self._file, mapping)
                joined = self._loader.join(self._file, options, progress)
            except (MedReviewError, OSError) as error:
                return RunPreview(str(error).replace(str(self._path), self._path.name), self._file, mapping)
        matched = [pair for _, found in joined.joins for pair in found.matched]
        examples = self._examples(matched), self._examples(joined.with_boxes)
        return RunPreview("", self._file, mapping, joined, *examples)

    def columns(self, options: LoadOptions, progress: Progress) -> tuple[list[str], list[str]]:
        """Those that could each be a run, and those of them that read like replies."""
        free: list[str] = []
        likely: list[str] = []
        with self._one_at_a_time, suppress(MedReviewError, OSError):  # The preview says why.
            self._file = self._file or read_run_file(self._path, progress)
            free = free_columns(self._file, options.mapping)
            likely = reply_columns(self._loader, self._file, options, progress)
        return free, likely

    def _examples(self, pairs: list[tuple[Row, Question]]) -> list[Example]:
        """From all through the file, since a wrong join may start right."""
        samples, pairs = self._project.samples, pairs[:: max(1, len(pairs) // _EXAMPLES)][:_EXAMPLES]
        numbers = samples.numbers_by_uid(question.uid for _, question in pairs)
        return [
            Example(samples.get(numbers[question.uid]), reply_of(row, question)) for row, question in pairs
        ]
