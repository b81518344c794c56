"""Scores a project's runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from medreview.domain.progress import Progress, no_progress
from medreview.domain.run import Run
from medreview.domain.sample_filter import SampleFilter
from medreview.scoring import consensus, ranking, traps
from medreview.scoring.board import Board
from medreview.scoring.figures import Topic
from medreview.scoring.marking import item_of
from medreview.scoring.results import NOT_ASKED, Item, Result, Status
from medreview.scoring.topics import topics_of
from medreview.store.project import Project
from medreview.store.samples import StoredSample
from medreview.workflows.scoring_marks import CurationIntervals, ImageSizes, Replies
from medreview.workflows.scoring_sources import (
    CORRECTED,
    ORIGINAL,
    Answers,
    against_choices,
    answers_of,
    runs_named,
    runs_of,
)

__all__ = ["CORRECTED", "ORIGINAL", "Analysis", "against_choices", "analyse", "flag_agreements", "runs_of"]

FLAG_SOURCE = "models"


@dataclass
class _Scored:
    """Against one version of the answers. Both go by sample number, in the same order."""

    items: dict[int, Item]
    results: dict[str, dict[int, Result]]  # By run name.
    kept: dict[Any, Any] = field(default_factory=dict)


class Analysis:
    """It holds the samples that any of its runs has a reply to."""

    def __init__(self, project: Project, runs: Sequence[Run], against: str) -> None:
        self.project, self.against = project, against
        self.runs = list({run.name: run for run in runs}.values())
        self.items: dict[int, Item] = {}  # By sample number.
        self.results: dict[str, dict[int, Result]] = {}  # By run name, then sample number.
        self.unanswered: list[int] = []  # The other samples of its datasets.
        self.topics: list[Topic] = []
        self.warnings: list[str] = []
        self.board = Board([], [], CurationIntervals())
        self._sizes = ImageSizes()
        self._stored: dict[int, StoredSample] = {}
        self._replies: dict[str, Replies] = {}
        self._versions: dict[str, _Scored] = {}
        self._twins: list[Board] = []

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(item.dataset for item in self.items.values()))

    def result(self, run_name: str, number: int) -> Result:
        return self.results.get(run_name, {}).get(number, NOT_ASKED)

    def stored(self, number: int) -> StoredSample:
        return self._stored[number]

    def rescore(self, run_name: str, number: int) -> Result:
        """After a mark or a grade was saved. The figures follow at `redraw`."""
        for version in self._versions.values():
            if item := version.items.get(number):
                version.results[run_name][number] = self._replies[run_name].results(self.project, [item])[0]
        return self.result(run_name, number)

    def redraw(self, progress: Progress = no_progress) -> list[Topic]:
        """Makes the figures again from the results. On many replies it belongs in a job."""
        boards = {name: self._board(version) for name, version in self._versions.items()}
        board = boards[self.against]
        more = {
            "Compare": ranking.figures(boards),
            "None of the above": traps.paired_figures(board, self._twins),
        }
        self.board, self.topics = board, topics_of(board, more, progress)
        return self.topics

    def _board(self, version: _Scored) -> Board:
        results = [(run, list(version.results[run.name].values())) for run in self.runs]
        return Board(list(version.items.values()), results, CurationIntervals(), version.kept)

    def _fetch(self, runs: Sequence[Run], among: Sequence[int], progress: Progress) -> None:
        for done, run in enumerate(self.runs):
            progress("Reading replies", done, len(self.runs))
            namesakes = [each for each in runs if each.name == run.name]
            self._replies[run.name] = Replies.fetch(self.project, namesakes, self._sizes)
        uids = set().union(*(each.by_uid for each in self._replies.values()))
        replied = set(self.project.samples.numbers_by_uid(uids).values())
        self._stored = {
            each.number: each for each in self.project.samples.each([n for n in among if n in replied])
        }
        self._sizes.datasets = {number: each.dataset for number, each in self._stored.items()}

    def _score(self, name: str, answers: Answers, progress: Progress) -> _Scored:
        """Only the samples whose answer differs from the first version's are marked again."""
        first = next(iter(self._versions.values()), _Scored({}, {}))
        items, changed = {}, []
        for number in filter(answers.holds, self._stored):
            correction, item = answers.corrections.get(number, {}), first.items.get(number)
            if item is None or item.correction != correction:
                changed.append(item := item_of(self._stored[number], correction))
            items[number] = item
        results = {}
        for done, (run_name, replies) in enumerate(self._replies.items()):
            progress(f"Scoring {run_name}", done, len(self._replies))
            fresh = zip(
                (item.number for item in changed), replies.results(self.project, changed), strict=True
            )
            known = first.results.get(run_name, {}) | dict(fresh)
            results[run_name] = {number: known[number] for number in items}
        self._versions[name] = _Scored(items, results)
        return self._versions[name]


def analyse(
    project: Project,
    dataset: str | None = None,
    run_names: Sequence[str] | None = None,
    against: str = ORIGINAL,
    sample_filter: SampleFilter | None = None,
    progress: Progress = no_progress,
) -> Analysis:
    """`against` is one of `against_choices`. With no dataset, or no names, it takes all."""
    analysis = _scored(project, dataset, run_names, against, sample_filter or SampleFilter(), progress)
    for name in against_choices(project):
        if name != against and ((answers := answers_of(project, name)) != Answers() or name == ORIGINAL):
            analysis._score(name, answers, progress)
    if dataset is not None and any(map(traps.rejection_key, analysis.items.values())):
        analysis._twins = _twins(analysis, dataset, progress)
    analysis.redraw(progress)
    analysis.warnings = _warnings(analysis)
    return analysis


def flag_agreements(project: Project, dataset: str | None = None, progress: Progress = no_progress) -> int:
    """Flags the samples on which the models agree against the original key, and returns how many."""
    names = [run.name for run in runs_of(project, dataset) if consensus.votes(run)]
    names = names if len(set(names)) > 1 else []
    analysis = _scored(project, dataset, names, ORIGINAL, SampleFilter(), progress)
    flags = consensus.flags(analysis._board(analysis._versions[ORIGINAL]))
    for each in project.samples.datasets():
        own = [flag for number, flag in flags.items() if analysis.stored(number).dataset.id == each.id]
        if dataset in (None, each.name) and own != project.flags.of(each.id, FLAG_SOURCE):
            project.flags.replace(FLAG_SOURCE, each.id, own)
    return len(flags)


def _scored(
    project: Project,
    dataset: str | None,
    run_names: Sequence[str] | None,
    against: str,
    wanted: SampleFilter,
    progress: Progress,
) -> Analysis:
    runs, answers = runs_named(project, dataset, run_names), answers_of(project, against)
    facets = wanted.facets | ({"dataset": dataset} if dataset else {})
    among = sorted(project.samples.numbers(wanted.text, **facets))
    analysis = Analysis(project, runs, against)
    analysis._fetch(runs, among, progress)
    scored = analysis._score(against, answers, progress)
    analysis.items, analysis.results = scored.items, scored.results
    theirs = {n for name in analysis.datasets for n in project.samples.numbers_as_imported(name)}
    analysis.unanswered = [n for n in among if n in theirs and n not in scored.items and answers.holds(n)]
    return analysis


def _twins(analysis: Analysis, dataset: str, progress: Progress) -> list[Board]:
    """The same models on other datasets, which may hold the same questions without the option."""
    project, boards = analysis.project, []
    for other in project.samples.values_of("dataset"):
        names = [run.name for run in runs_of(project, other) if run.name in analysis.results]
        if names and other != dataset:
            twin = _scored(project, other, names, ORIGINAL, SampleFilter(), progress)
            boards.append(twin._board(twin._versions[ORIGINAL]))
    return boards


def _warnings(analysis: Analysis) -> list[str]:
    total, found = len(analysis.items) + len(analysis.unanswered), []
    if analysis.runs and not analysis.items:
        return ["None of the chosen samples has a reply."]
    if len(analysis.datasets) > 1:
        found.append(f"These figures span {len(analysis.datasets)} datasets.")
    fewer: dict[int, list[str]] = {}
    for sheet in analysis.board.sheets:
        fewer.setdefault(int((~sheet.having(Status.NOT_ASKED)).sum()), []).append(sheet.name)
    for asked, names in fewer.items():
        if asked < total:
            who = names[0] if len(names) == 1 else f"Each of {len(names)} runs"
            found.append(
                f"{who} has replies to {asked:,} of {total:,} samples, and is scored on those alone."
            )
    if simulated := [run.name for run in analysis.runs if run.settings.get("simulated")]:
        found.append(f"Simulated, and no evidence about any model: {', '.join(simulated)}.")
    return found
