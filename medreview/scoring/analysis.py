"""Some runs' results against each version of the answers, and their figures."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import attrgetter
from weakref import WeakKeyDictionary

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress, reported
from medreview.domain.run import AnswerKind, Run
from medreview.domain.sample_filter import SampleFilter
from medreview.scoring.board import Board
from medreview.scoring.figure import Figure, Topic
from medreview.scoring.figures import (
    across_runs,
    comparison,
    cube,
    measurements,
    open_answers,
    overview,
    patterns,
    progression,
    reasoning,
    stages,
    traps,
)
from medreview.scoring.marking import ImageSizes, Scorer, item_of
from medreview.scoring.protocols.registry import ProtocolFigures
from medreview.scoring.results import NOT_ASKED, Result, ScoredSample
from medreview.scoring.runs.managing import runs_named
from medreview.scoring.slices import slices
from medreview.scoring.sources import ORIGINAL, Answers, answers_of, as_scored, replies_of, runs_of
from medreview.scoring.task_labels import given_names
from medreview.stats.sampling import grouped_by
from medreview.store.project import Project

_READ_AFRESH = (AnswerKind.BOXES, AnswerKind.TEXT)
_TOPICS: dict[str, Callable[[Board], list[Figure]]] = {
    "Scores": overview.figures,
    "Compare": comparison.figures,
    "Patterns": patterns.figures,
    "Across runs": across_runs.figures,
    "Stages": stages.figures,
    "Numbers": measurements.figures,
    "Tools": stages.tool_figures,
    "Anatomy and task": cube.figures,
    "None of the above": traps.figures,
    "Change": progression.change_figures,
    "Boxes": progression.box_figures,
    "Open answers": open_answers.figures,
    "Cases": reasoning.case_figures,
    "Errors": reasoning.error_figures,
}
_TOPIC_KEYS = {"Anatomy and task": "Cube"}


class RunReplies:
    """One run's. They never change, so each is read once, however often the figures are made."""

    def __init__(self, project: Project, run: Run) -> None:
        self.run, self.version = run, project.samples.lineage().last_version
        self.by_uid = {reply.sample_uid: reply for reply in replies_of(project, run)}
        self._unmarked: dict[str, Result] = {}  # Against the original answers.

    @classmethod
    def of(cls, project: Project, run: Run) -> "RunReplies":
        known = _FETCHED.setdefault(project, {})
        if run.id < 0:  # A reader may have answered more since.
            return cls(project, run)
        version = project.samples.lineage().last_version  # A new one copies replies to its samples.
        if run.id not in known or (known[run.id].run, known[run.id].version) != (run, version):
            known[run.id] = cls(project, run)
        return known[run.id]

    def results(
        self, project: Project, items: Sequence[ScoredSample], sizes: ImageSizes
    ) -> dict[int, Result]:
        """By sample number."""
        marks = grouped_by(project.runs.marks(self.run.id), attrgetter("sample_uid"))
        grades = grouped_by(project.runs.grades(self.run.id), attrgetter("sample_uid"))
        scorer, found = Scorer(self.run, sizes), {}
        for item in items:
            uid, reply = item.uid, self.by_uid.get(item.uid)
            if reply is None:
                continue
            # A box depends on its image's file, and a text on the user's synonyms.
            is_graded = item.graded or uid in marks or uid in grades
            if item.correction or is_graded or item.kind in _READ_AFRESH:
                result = scorer.result(item, reply, tuple(marks.get(uid, ())), tuple(grades.get(uid, ())))
            else:
                result = self._unmarked[uid] = self._unmarked.get(uid) or scorer.result(item, reply)
            found[item.number] = result
        return found


_FETCHED: WeakKeyDictionary[Project, dict[int, RunReplies]] = WeakKeyDictionary()


class Analysis:
    """It holds the samples that any of its runs has a reply to."""

    def __init__(
        self,
        project: Project,
        dataset: str | None,
        run_names: Sequence[str] | None,
        progress: Progress,
        against: str = ORIGINAL,
        sample_filter: SampleFilter | None = None,
    ) -> None:
        project = as_scored(project, against)
        runs, answers = runs_named(runs_of(project, dataset), run_names), answers_of(project, against)
        wanted = sample_filter or SampleFilter()
        facets = wanted.facets | ({"dataset": dataset} if dataset else {})
        lineage = project.samples.lineage()
        among = sorted(project.samples.numbers_with_dropped(wanted.text, **facets), key=lineage.origin)
        terms = (wanted.text, *(f"{facet} {value}" for facet, value in wanted.facets.items() if value))
        self.project, self.against = project, against
        self.runs = list({run.name: run for run in runs}.values())
        self.filtered_by = ", ".join(filter(None, terms))
        self.topics: list[Topic] = []
        self.warnings: list[str] = []
        self.protocol: ProtocolFigures | None = None  # If one was chosen.
        self.sizes = ImageSizes()
        self._replies = [RunReplies.of(project, run) for run in reported(runs, progress, "Reading replies")]
        uids = set().union(*(each.by_uid for each in self._replies))
        replied = set(project.samples.numbers_by_uid(uids).values())
        as_they_came = project.samples.each([n for n in map(lineage.origin, among) if n in replied])
        # Each goes by its latest version's number, which is what opens in the window.
        self._samples = [replace(each, number=lineage.latest(each.number)) for each in as_they_came]
        self._wording_grades = grouped_by(project.runs.wording_grades(), attrgetter("sample_uid"))
        self.items: dict[int, ScoredSample] = {}  # By sample number.
        self.results: dict[str, dict[int, Result]] = {}  # By run name, then sample number.
        self.items, self.results = self._scored(answers, progress)
        self.board = self._board(self.items, self.results)
        self.boards = {against: self.board}  # By the version of the answers.
        theirs = {n for name in self.datasets for n in project.samples.numbers_as_imported(name)}
        # The other samples of its datasets.
        self.unanswered = [n for n in among if n in theirs and n not in self.items and answers.holds(n)]

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(item.dataset.name for item in self.items.values()))

    def result(self, run_name: str, number: int) -> Result:
        return self.results.get(run_name, {}).get(number, NOT_ASKED)

    def number_of(self, sample_id: str) -> int:
        numbers = [number for number, item in self.items.items() if item.sample.id == sample_id]
        if len(numbers) != 1:
            why = "Several samples have" if numbers else "No sample with a reply has"
            raise MedReviewError(f"{why} the id {sample_id!r}.")
        return numbers[0]

    def also_score(self, name: str, answers: Answers, progress: Progress) -> None:
        self.boards[name] = self._board(*self._scored(answers, progress))

    def draw(self, other_datasets: Sequence[Board], progress: Progress) -> None:
        """A topic that the dataset gives nothing to is left out."""
        from_several_boards = {
            "Compare": comparison.ranking_figures(self.boards),
            "None of the above": traps.paired_figures(self.board, other_datasets),
        }
        for title, figures_of in reported(_TOPICS.items(), progress, "Drawing figures"):
            if self.items and (figures := [*figures_of(self.board), *from_several_boards.get(title, ())]):
                self.topics.append(Topic(title, figures, _TOPIC_KEYS.get(title, title)))

    def slice_by(self, field: str) -> None:
        self.topics.insert(0, self.sliced(field))

    def sliced(self, field: str) -> Topic:
        """The accuracy for each of that field's values."""
        grid = self.board.accuracy_by(f"By {field}", field, slices(self.board, field))
        return Topic(grid.title, [grid], "Slice")

    def _board(self, items: dict[int, ScoredSample], results: dict[str, dict[int, Result]]) -> Board:
        sheets = [(run, list(results[run.name].values())) for run in self.runs]
        return Board(list(items.values()), sheets, given_names(self.project))

    def _scored(
        self, answers: Answers, progress: Progress
    ) -> tuple[dict[int, ScoredSample], dict[str, dict[int, Result]]]:
        """Only the samples whose answer differs from that in `items` are scored again."""
        items, changed = {}, []
        for stored in self._samples:
            number = stored.number
            if not answers.holds(number):
                continue
            correction, item = answers.corrections.get(number, {}), self.items.get(number)
            if item is None or item.correction != correction:
                item = item_of(stored, correction, self._wording_grades.get(stored.uid, ()))
                changed.append(item)
            items[number] = item
        blank = dict.fromkeys(items, NOT_ASKED)
        known = {run.name: blank | self.results.get(run.name, {}) for run in self.runs}
        for done, replies in enumerate(self._replies):
            progress(f"Scoring {replies.run.name}", done, len(self._replies))
            known[replies.run.name] |= replies.results(self.project, changed, self.sizes)
        return items, {run: {number: own[number] for number in items} for run, own in known.items()}
