"""Works out whatever a settlement lacks, scan by scan in worker processes, and keeps it in the project."""

from functools import partial

from medreview.checking.worker_functions import contents_of, followed_with
from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import Item
from medreview.domain.outcome import Rule
from medreview.domain.progress import Progress, no_progress
from medreview.rounds.ledger import Ledger
from medreview.runtime.scan_workers import ScanWorkers
from medreview.settling.results import Following, Results, Slot
from medreview.settling.settlement import Settlement
from medreview.stats.sampling import grouped
from medreview.store.project import Project


def current_ledger(
    project: Project, rule: Rule, progress: Progress = no_progress, dataset: str | None = None
) -> Ledger:
    """One whose outcomes by this rule lack nothing that the files can tell."""
    ledger = Ledger(project, dataset)
    bring_up_to_date(ledger.settlement(rule), progress)
    return ledger


def bring_up_to_date(settlement: Settlement, progress: Progress = no_progress) -> None:
    """It takes turns: the files tell which decisions stand, and those tell which answers are wanted."""
    results = settlement.checked.results
    settlement.settle()
    with Updater(results, progress) as updater:
        while results.wanted_contents or results.wanted_following:
            updater.work_out()
            settlement.forget()
            settlement.settle()


class Updater:
    """No process starts unless something is wanted."""

    def __init__(self, results: Results, progress: Progress) -> None:
        self._results, self._progress = results, progress
        self._doing, self._done, self._total = "", 0, 0
        self.workers = ScanWorkers(self._report)

    def work_out(self) -> None:
        contents, following = self._results.take_wanted()
        by_image = grouped(contents.items(), lambda each: self._results.index.scans_with([each[1]])[0])
        tasks = [partial(self._find_contents, dict(group)) for group in by_image]
        tasks += [partial(self._follow, slot, wanted) for slot, wanted in following.items()]
        self._doing = "Working out answers from the evidence" if following else "Reading the evidence"
        self._total = len(tasks)
        for self._done, task in enumerate(tasks):
            self._report()
            self.workers.start(task)
            self._results.save()  # A stopped job goes on from here.
        self.workers.wait()
        self._results.save()

    def _report(self) -> None:
        self._progress(self._doing, self._done, self._total)

    def _find_contents(self, items: dict[Slot, Item]) -> None:
        chart = next(filter(None, map(self._results.index.chart_of, items.values())), None)
        try:
            contents = self.workers.call(contents_of, list(items.values()), chart)
        except MedReviewError as error:
            contents = [error] * len(items)
        for slot, content in zip(items, contents, strict=True):
            if isinstance(content, str):
                self._results.keep_content(slot, content)
            else:
                self._results.give_up(slot, str(content))

    def _follow(self, slot: Slot, wanted: Following) -> None:
        index = self._results.index
        samples = {
            each.uid: each.sample.with_paths(each.dataset.locate)
            for each in index.project.samples.each(index.numbers_on(wanted.scan))
        }
        items = index.items_on(wanted.scan)
        edits = {
            mask: (item, wanted.edits[item.id]) for mask, item in items.items() if item.id in wanted.edits
        }
        chart = index.chart_on(wanted.scan)
        try:
            self._results.keep_followed(slot, self.workers.call(followed_with, samples, edits, chart))
        except MedReviewError as error:
            self._results.give_up(slot, str(error))

    def __enter__(self) -> "Updater":
        return self

    def __exit__(self, *error: object) -> None:
        self.workers.__exit__()
        self._results.save()
