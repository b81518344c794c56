"""A look at models' replies beside the images, and what the reviewer says of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from medreview.domain.decision import Decision, Kind, Reader, now
from medreview.domain.run import ReplyMark, Run
from medreview.domain.sample import Region
from medreview.domain.sample_filter import SampleFilter
from medreview.review.second_look import SecondLook
from medreview.rounds.adjudicating import CasesOnDemand
from medreview.runtime.jobs import JobRunner
from medreview.scoring.results import Item, Result, Status
from medreview.stats.box_overlap import iou, overlap
from medreview.store.project import Project

if TYPE_CHECKING:  # The Review page imports this module, and must open without the scorers.
    from medreview.scoring.job import Analysis
    from medreview.scoring.scoring_marks import ImageSizes

REPORT_CASES = "report cases"  # A setting: sample uids, in the order in which they were picked.


@dataclass(frozen=True)
class Answer:
    """One run's reply to one sample. A mark is made on this, never on whatever happens to be open."""

    run: Run
    item: Item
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
        item, reply = self.item, self.result.reply
        drawn = reply.details.get("drawn") if reply else None
        return [
            (
                Region.model_construct(image=image, box=tuple(box)),
                max((iou(box, true) for true in item.reference.boxes if image == item.box_image), default=0),
            )
            for image, box in drawn or [(item.box_image, box) for box in self.result.parsed.boxes]
        ]


class ReplyLook(SecondLook):
    """Made once for a visit to the Models page, then turned to each figure, so that a click reads nothing."""

    analysis: "Analysis"

    def __init__(self, project: Project, reader: Reader, jobs: JobRunner) -> None:
        super().__init__(project, reader, jobs, (), Kind.UNBLINDED, "")
        self.run_name: str | None = None  # Whose reply is in front.
        self.picked: list[str] = project.setting(REPORT_CASES) or []
        self.changes = 0  # Marks and decisions, either of which may move a score.
        self._marks: dict[tuple[str, int], ReplyMark] = {}  # They may be newer than the analysis.
        self._runs = {(run.name, run.dataset_id): run for run in project.runs.all()}
        self._waiting: dict[object, Callable[[], object]] = {}

    def turn_to(self, analysis: "Analysis", title: str, numbers: Sequence[int], run_name: str | None) -> None:
        self.analysis, self.title, self.run_name = analysis, title, run_name
        self.cases, self.place = CasesOnDemand(self.project, numbers), {}

    def numbers(self, wanted: SampleFilter) -> Sequence[int]:
        """In the figure's order, which has the failures first."""
        if wanted == SampleFilter():
            return list(self.cases)
        return list(filter(set(super().numbers(wanted)).__contains__, self.cases))

    def answers(self, number: int) -> list[Answer]:
        found, item = [], self.analysis.items[number]
        dataset = self.analysis.stored(number).dataset
        for first in self.analysis.runs:
            run = self._runs.get((first.name, dataset.id), first)  # Runs of one name are scored as one.
            result = self.analysis.result(run.name, number)
            if result.status is Status.NOT_ASKED:
                continue
            own = [mark for mark in result.marks if mark.reader_id == self.reader.id]
            mark = own[0] if own else ReplyMark(run.id, item.uid, self.reader.id)
            if (newer := self._marks.get((run.name, number), mark)) != mark:
                mark, result = newer, self._scored_with(Answer(run, item, result, mark), newer)
            found.append(Answer(run, item, result, mark))
        return found

    def signed(self, number: int, decision: Decision) -> Decision:
        self.changes += 1
        return super().signed(number, decision)

    def would_score(self, answer: Answer, **changes: Any) -> Result:
        return self._scored_with(answer, replace(answer.mark, **changes))

    def mark(self, answer: Answer, **changes: Any) -> None:
        key = (answer.run.name, answer.item.number)
        self._marks[key] = mark = replace(self._marks.get(key, answer.mark), made_at=now(), **changes)
        self.changes += 1
        self._write(key, partial(self.project.runs.save_mark, mark))

    def toggle_pick(self, uid: str) -> None:
        self.picked = (
            [each for each in self.picked if each != uid] if uid in self.picked else [*self.picked, uid]
        )
        self._write(REPORT_CASES, partial(self.project.save_setting, REPORT_CASES, self.picked))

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

    @cached_property
    def _sizes(self) -> "ImageSizes":
        from medreview.scoring.scoring_marks import ImageSizes

        return ImageSizes()

    def _write(self, key: object, write: Callable[[], object]) -> None:
        self._waiting[key] = write
        self.flush()

    def _scored_with(self, answer: Answer, mark: ReplyMark) -> Result:
        from medreview.scoring.marking import Marker

        others = (each for each in answer.result.marks if each.reader_id != mark.reader_id)
        result, marks = answer.result, (*others, mark)
        is_alike = (mark.reading, answer.item.grade_in(mark)) == (answer.mark.reading, answer.grade)
        if result.reply is None or is_alike:
            return replace(result, marks=marks)
        self._sizes.datasets[answer.item.number] = self.analysis.stored(answer.item.number).dataset
        return Marker(answer.run, self._sizes, overlap).result(
            answer.item, result.reply, marks, result.grades
        )
