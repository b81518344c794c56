"""Some runs' results against each version of the answers, and their figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress
from medreview.domain.run import AnswerKind, Run
from medreview.scoring.board import Board
from medreview.scoring.figure import Topic
from medreview.scoring.figures import ranking, traps
from medreview.scoring.figures.topics import topics_of
from medreview.scoring.marking import ImageSizes, Marker, item_of
from medreview.scoring.results import NOT_ASKED, Item, Result
from medreview.scoring.sources import Answers, by_sample, replies_of
from medreview.store.project import Project
from medreview.store.samples import StoredSample

_READ_AFRESH = (AnswerKind.BOXES, AnswerKind.TEXT)


class Replies:
    """One run's. They never change, so each is read once, however often the figures are made."""

    def __init__(self, project: Project, run: Run) -> None:
        self.run = run
        self.by_uid = {reply.sample_uid: reply for reply in replies_of(project, run)}
        self._unmarked: dict[str, Result] = {}  # Against the original answers.

    @classmethod
    def of(cls, project: Project, run: Run) -> "Replies":
        known = _FETCHED.setdefault(project, {})
        if run.id < 0:  # A reader may have answered more since.
            return cls(project, run)
        if run.id not in known or known[run.id].run != run:
            known[run.id] = cls(project, run)
        return known[run.id]

    def results(self, project: Project, items: Sequence[Item], sizes: ImageSizes) -> dict[int, Result]:
        """By sample number."""
        marks = by_sample(project.runs.marks(self.run.id))
        grades = by_sample(project.runs.grades(self.run.id))
        marker, found = Marker(self.run, sizes), {}
        for item in items:
            uid, reply = item.uid, self.by_uid.get(item.uid)
            if reply is None:
                continue
            # A box depends on its image's file, and a text on the user's synonyms.
            if item.correction or uid in marks or uid in grades or item.kind in _READ_AFRESH:
                result = marker.result(item, reply, marks.get(uid, ()), grades.get(uid, ()))
            else:
                result = self._unmarked[uid] = self._unmarked.get(uid) or marker.result(item, reply)
            found[item.number] = result
        return found


_FETCHED: WeakKeyDictionary[Project, dict[int, Replies]] = WeakKeyDictionary()


@dataclass
class _Scored:
    """Against one version of the answers. Both go by sample number, in the same order."""

    items: dict[int, Item]
    results: dict[str, dict[int, Result]]  # By run name.


class Analysis:
    """It holds the samples that any of its runs has a reply to."""

    def __init__(self, project: Project, runs: Sequence[Run], against: str) -> None:
        self.project, self.against = project, against
        self.runs = list({run.name: run for run in runs}.values())
        self.items: dict[int, Item] = {}  # By sample number.
        self.results: dict[str, dict[int, Result]] = {}  # By run name, then sample number.
        self.unanswered: list[int] = []  # The other samples of its datasets.
        self.filtered_by = ""  # The filter, in words.
        self.topics: list[Topic] = []
        self.warnings: list[str] = []
        self.board = Board([], [])
        self.sizes = ImageSizes()
        self._samples: list[StoredSample] = []
        self._replies: list[Replies] = []
        self._versions: dict[str, _Scored] = {}
        self.twins: list[Board] = []  # The same models on other datasets.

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

    def draw(self, progress: Progress) -> None:
        boards = {name: self.board_against(name) for name in self._versions}
        board = boards[self.against]
        more = {
            "Compare": ranking.figures(boards),
            "None of the above": traps.paired_figures(board, self.twins),
        }
        self.board, self.topics = board, topics_of(board, more, progress)

    def board_against(self, name: str) -> Board:
        version = self._versions[name]
        results = [(run, list(version.results[run.name].values())) for run in self.runs]
        return Board(list(version.items.values()), results)

    def fetch(self, runs: Sequence[Run], among: Sequence[int], progress: Progress) -> None:
        for done, run in enumerate(runs):
            progress("Reading replies", done, len(runs))
            self._replies.append(Replies.of(self.project, run))
        uids = set().union(*(each.by_uid for each in self._replies))
        replied = set(self.project.samples.numbers_by_uid(uids).values())
        self._samples = list(self.project.samples.each([n for n in among if n in replied]))

    def score(self, name: str, answers: Answers, progress: Progress) -> None:
        """Only the samples whose answer differs from the first version's are marked again."""
        first = next(iter(self._versions.values()), _Scored({}, {}))
        items, changed = {}, []
        for stored in self._samples:
            number = stored.number
            if not answers.holds(number):
                continue
            correction, item = answers.corrections.get(number, {}), first.items.get(number)
            if item is None or item.correction != correction:
                item = item_of(stored, correction)
                changed.append(item)
            items[number] = item
        blank = dict.fromkeys(items, NOT_ASKED)
        known = {run.name: blank | first.results.get(run.name, {}) for run in self.runs}
        for done, replies in enumerate(self._replies):
            progress(f"Scoring {replies.run.name}", done, len(self._replies))
            known[replies.run.name] |= replies.results(self.project, changed, self.sizes)
        results = {run: {number: own[number] for number in items} for run, own in known.items()}
        self._versions[name] = _Scored(items, results)
        if name == self.against:
            self.items, self.results = items, results
