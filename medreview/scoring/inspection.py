"""Models' replies beside the images: how each is put to the reviewer, and what the reviewer says of it."""

import json
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from medreview.domain.case_stages import CaseStage, case_stages
from medreview.domain.decision import Decision, Kind, Reader, now
from medreview.domain.run import AnswerKind, Parsed, Reading, ReplyMark, Run
from medreview.domain.sample import Region
from medreview.domain.sample_filter import SampleFilter
from medreview.review.second_look import SecondLook
from medreview.review.visible import Lifted, Replies
from medreview.rounds.adjudicating import CasesOnDemand
from medreview.runtime.jobs import JobRunner
from medreview.scoring.results import ReplyStatus, Result, ScoredSample
from medreview.stats.box_overlap import iou
from medreview.store.catalogue import Numbers
from medreview.store.project import Project

if TYPE_CHECKING:  # The Review page imports this module, and must open without the scorers.
    from medreview.scoring.analysis import Analysis

REPORT_CASES = "report cases"  # A setting: sample uids, in the order in which they were picked.
_CLOSED_ANSWERS = {AnswerKind.YES_NO: ("yes", "no"), AnswerKind.CHANGE: ("improved", "stable", "worsened")}


@dataclass(frozen=True)
class ShownReply:
    """One run's reply to one sample. A mark is made on this, never on whatever happens to be open."""

    run: Run
    item: ScoredSample
    result: Result
    mark: ReplyMark  # This reviewer's own.

    @property
    def takes_marks(self) -> bool:
        """Readers' first answers are scored as runs, but are not stored as such."""
        return self.run.id > 0 and self.result.reply is not None

    @property
    def grade(self) -> bool | None:
        return self.item.grade_in(self.mark)

    @property
    def is_agents(self) -> bool:
        return bool(self.result.reply and self.result.reply.trajectory)

    def boxes(self) -> list[tuple[Region, float]]:
        """Each predicted box, and its IoU with the true box that it fits best."""
        found = []
        for image, box in self.result.boxes(self.item):
            ious = [iou(box, true) for its_image, true in self.item.true_boxes if its_image == image]
            found.append((Region.model_construct(image=image, box=tuple(box)), max(ious, default=0)))
        return found


class ReplyInspection(SecondLook):
    """Made once for a visit to the Models page, then turned to each figure, so that a click reads nothing."""

    analysis: "Analysis"
    keeps_its_order = True

    def __init__(self, project: Project, reader: Reader, jobs: JobRunner) -> None:
        super().__init__(project, reader, jobs, (), Kind.UNBLINDED, "")
        self.run_name: str | None = None  # Whose reply is in front.
        self.picked: list[str] = project.setting(REPORT_CASES) or []
        self.changes = 0  # Marks and decisions, either of which may move a score.
        self._marks: dict[tuple[str, int], ReplyMark] = {}  # They may be newer than the analysis.
        self._runs = {(run.name, run.dataset_id): run for run in project.runs.all()}
        self._waiting: dict[object, Callable[[], object]] = {}

    def turn_to(
        self,
        analysis: "Analysis",
        title: str,
        numbers: Sequence[int],
        run_name: str | None,
        first: int | None = None,
    ) -> None:
        """It opens at the sample `first`, or else at the start."""
        self.analysis, self.title, self.run_name = analysis, title, run_name
        self.cases, self.place = CasesOnDemand(self.project, numbers), {}
        if first is not None:
            self.place = {"sample": self.sample(first).uid}

    def numbers(self, wanted: SampleFilter) -> Numbers:
        """In the figure's order, which has the failures first."""
        numbers = np.fromiter(self.cases, np.int64)
        if wanted == SampleFilter():
            return numbers
        return numbers[np.isin(numbers, super().numbers(wanted))]

    def note_seen(self, numbers: Iterable[int], then: Callable[[], object]) -> None:
        """For replies that show outside the viewer. `then` is called once that is in the file, or refused."""
        self._seen.update(
            self.sample(each).uid for number in numbers for each in (number, *self.twins_of(number))
        )

        def write() -> None:
            self.project.save_setting(self._seen_key, sorted(self._seen.copy()))

        def failed(_: Exception) -> None:
            self._write(self._seen_key, write)
            then()

        self.jobs.write(write, lambda _: then(), failed)

    def _past_of(self, number: int) -> Hashable:
        """Twins stay apart here, since each has replies of its own."""
        return number

    @property
    def lifted(self) -> Lifted:
        return super().lifted | Lifted.REPLIES

    @property
    def purpose(self) -> str:
        if self.is_alone_in_the_demo:
            return "In the demo, your verdict decides even with the replies in view."
        return "Once you have seen its replies, your verdict on a sample is no vote."

    def replies(self, number: int) -> Replies[ShownReply] | None:
        """In front is the chosen run's, or else a wrong one."""
        answers = self.answers(number)
        if not answers:
            return None
        front = min(
            answers, key=lambda each: (each.run.name != self.run_name, each.result.correct is not False)
        )
        uid = front.item.uid
        return Replies(
            answers,
            front,
            is_picked=uid in self.picked,
            bring_forward=self._bring_forward,
            mark=self.mark,
            is_readable=self._is_readable,
            toggle_pick=partial(self.toggle_pick, uid),
        )

    def answers(self, number: int) -> list[ShownReply]:
        found, item = [], self.analysis.items[number]
        for first in self.analysis.runs:
            run = self._runs.get((first.name, item.dataset.id), first)  # One name scores as one.
            result = self.analysis.result(run.name, number)
            if result.status is ReplyStatus.NOT_ASKED:
                continue
            own = [mark for mark in result.marks if mark.reader_id == self.reader.id]
            mark = own[0] if own else ReplyMark(run.id, item.uid, self.reader.id)
            if (newer := self._marks.get((run.name, number), mark)) != mark:
                mark, result = newer, self._scored_with(ShownReply(run, item, result, mark), newer)
            found.append(ShownReply(run, item, result, mark))
        return found

    def signed(self, number: int, decision: Decision) -> Decision:
        self.changes += 1
        return super().signed(number, decision)

    def _bring_forward(self, answer: ShownReply) -> None:
        self.run_name = answer.run.name
        self.on_change()

    def _is_readable(self, answer: ShownReply, reading: str) -> bool:
        result = self._scored_with(answer, replace(answer.mark, reading=reading))
        return result.parsed.reading is Reading.PARSED

    def mark(self, answer: ShownReply, **changes: Any) -> None:
        key = (answer.run.name, answer.item.number)
        self._marks[key] = mark = replace(self._marks.get(key, answer.mark), made_at=now(), **changes)
        self.changes += 1
        self._write(key, partial(self.project.runs.save_mark, mark))
        if self.run_name is None:
            self.run_name = answer.run.name  # Or a reply that is graded right would give way to a wrong one.
        self.on_change()

    def toggle_pick(self, uid: str) -> None:
        if uid in self.picked:
            self.picked = [each for each in self.picked if each != uid]
        else:
            self.picked = [*self.picked, uid]
        self._write(REPORT_CASES, partial(self.project.save_setting, REPORT_CASES, self.picked))
        self.on_change()

    @property
    def all_written(self) -> bool:
        return super().all_written and not self._waiting

    def flush(self) -> None:
        """A mark that could not be written waits for the next try, unless a newer one has replaced it."""
        super().flush()
        if self.is_writing or not self._waiting:
            return
        writes, self._waiting, self._flushing = self._waiting, {}, True

        def written(_: object) -> None:
            self._end_flush(None)
            self.flush()

        def failed(error: Exception) -> None:
            self._waiting = writes | self._waiting
            self._end_flush(str(error))

        self.jobs.write(lambda: [write() for write in writes.values()], written, failed)

    def _write(self, key: object, write: Callable[[], object]) -> None:
        self._waiting[key] = write
        self.flush()

    def _scored_with(self, answer: ShownReply, mark: ReplyMark) -> Result:
        from medreview.scoring.marking import Scorer

        others = (each for each in answer.result.marks if each.reader_id != mark.reader_id)
        result, marks = answer.result, (*others, mark)
        is_alike = (mark.reading, answer.item.grade_in(mark)) == (answer.mark.reading, answer.grade)
        if result.reply is None or is_alike:
            return replace(result, marks=marks)
        return Scorer(answer.run, self.analysis.sizes).result(answer.item, result.reply, marks, result.grades)


@dataclass(frozen=True)
class ReplyStep:
    text: str
    detail: str = ""  # What a tool gave back.
    targets: tuple[str, ...] = ()  # Its arguments, any of which may name a structure.
    fault: str = ""
    stage: CaseStage | None = None  # If it is a stage of the case, and no step of the reply's own.


def clipped(text: str, most: int) -> str:
    """Keeps both ends, because a reply's answer is often its last words."""
    text = text.strip()
    return text if len(text) <= most else f"{text[: most * 3 // 5]} […] {text[-most * 2 // 5 :]}"


def in_words(parsed: Parsed, item: ScoredSample) -> str:
    if parsed.reading is not Reading.PARSED:
        return "no answer"
    if count := len(parsed.boxes):
        return "1 box" if count == 1 else f"{count} boxes"
    if isinstance(parsed.value, int | float):
        return f"{parsed.value:,.10g}"
    option = item.sample.options.get(str(parsed.value))
    return clipped(f"{parsed.value}. {option}" if option else " ".join(str(parsed.value).split()), 120)


def reading_of(result: Result, item: ScoredSample) -> str:
    overlap = f", IoU {result.iou:.2f}" if result.iou is not None and result.parsed.boxes else ""
    return in_words(result.parsed, item) + overlap


def possible_readings(item: ScoredSample) -> dict[str, str]:
    """Each with its caption. An open question has none."""
    options = {letter: f"{letter}. {clipped(text, 60)}" for letter, text in item.sample.options.items()}
    return options or {word: word.capitalize() for word in _CLOSED_ANSWERS.get(item.kind, ())}


def remarks(result: Result) -> Iterator[str]:
    yield from result.parsed.notes
    if result.harness_differs and result.reply:
        said = result.reply.details.get("harness_answer")
        reading = f", reading it as “{clipped(str(said), 60)}”" if said else ""
        yield f"Its harness scored it {'right' if result.harness_correct else 'wrong'}{reading}."
    for grade in result.grades:
        verdict = {True: "right", False: "wrong", None: "no grade"}[grade.correct]
        yield f"Judge {grade.judge} (model-labelled): {verdict}. {clipped(grade.reason, 240)}".strip()
    for fault in result.faults or ():
        if fault.step is None:
            yield f"{fault.kind.capitalize()}: {fault.text}"


def steps_of(result: Result) -> list[ReplyStep]:
    """An agent's trajectory, or else the reply's reasoning. A bare answer has none."""
    from medreview.evidence.replies.reading import reasoning_steps

    if result.reply is None:
        return []
    if not result.reply.trajectory:
        texts = reasoning_steps(result.reply)
        return [ReplyStep(clipped(text, 700)) for text in texts] if len(texts) > 1 else []
    faults = {
        each.step: f"{each.kind.capitalize()}: {clipped(each.text, 200)}" for each in result.faults or ()
    }
    return [_agents_step(step, faults.get(at, "")) for at, step in enumerate(result.reply.trajectory)]


def steps_and_stages(answer: ShownReply) -> list[ReplyStep]:
    """The reply's steps, then the case's stages with their references. A bare answer has neither."""
    steps = steps_of(answer.result)
    stages = case_stages(answer.item.sample, answer.run.hints) if steps else []
    return steps + [ReplyStep(each.question, clipped(each.reference, 400), stage=each) for each in stages]


def _agents_step(step: dict[str, Any], fault: str) -> ReplyStep:
    if not step.get("tool"):
        return ReplyStep(clipped(_flat(step), 400).replace("final_answer", "Answer", 1), fault=fault)
    arguments = _decoded(step.get("arguments"))
    named = arguments if isinstance(arguments, dict) else {"": arguments}
    values = {name: clipped(_flat(value), 80) for name, value in named.items()}
    call = clipped(f"{step['tool']}({', '.join(values.values())})", 200)
    targets = tuple(value for name, value in values.items() if name != "query")
    return ReplyStep(call, clipped(_flat(_decoded(step.get("result"))), 160), targets, fault)


def _decoded(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def _flat(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}: {each}" for name, each in value.items())
    return "" if value is None else str(value)
