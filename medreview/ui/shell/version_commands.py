"""Importing a file as a dataset's next version: comparing, previewing, and saying what came of it."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from medreview.domain.progress import Progress
from medreview.domain.wording import counted
from medreview.importing.job import ImportOptions
from medreview.importing.versions.comparing import Comparison, compare_version
from medreview.importing.versions.report import Differences, VersionReport, differences, report_of
from medreview.importing.versions.storing import store_version
from medreview.rounds.ledger import Ledger
from medreview.ui.shell.version_preview import MOST_SHOWN, VersionPreview
from medreview.ui.widgets.basic import ask, tell
from medreview.ui.widgets.open_project import OpenProject
from medreview.ui.widgets.services import Services


class _Stored(NamedTuple):
    report: VersionReport
    changed: list[int]
    settled: int


class VersionCommands(QObject):
    """The review is paused while samples are replaced, or a verdict could go to one that has just left."""

    replaced = Signal()
    not_replaced = Signal()
    samples_chosen = Signal(str, list)  # A title, and their numbers.

    def __init__(self, services: Services, opened: OpenProject, pause: Callable[[], bool]) -> None:
        """`pause` says whether the review could be left."""
        super().__init__()
        self._services, self._opened, self._pause = services, opened, pause

    def preview(self, dataset: str, path: Path, options: ImportOptions) -> None:
        project = self._opened.project

        def compare(progress: Progress) -> tuple[Comparison, VersionReport, Differences]:
            comparison = compare_version(project, dataset, path, options, progress)
            return comparison, report_of(comparison), differences(comparison, MOST_SHOWN)

        def show(found: tuple[Comparison, VersionReport, Differences]) -> None:
            comparison, report, samples = found
            dialog = VersionPreview(self._services.dialog_parent, path.name, report, samples)
            dialog.accepted.connect(partial(self._store, comparison))
            dialog.rejected.connect(comparison.close)
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

        self._services.job_status.run("Comparing", compare, show, self._refused)

    def _store(self, comparison: Comparison) -> None:
        if not self._pause():
            comparison.close()
            return

        def store(progress: Progress) -> _Stored:
            with closing(comparison):
                report = store_version(comparison, progress)
            changed = [row.number for row in comparison.matching.changed]
            carried = Ledger(comparison.project).carried if report.changed else {}
            return _Stored(report, changed, len(carried.keys() & changed))

        def failed(problem: str) -> None:
            comparison.close()
            self.not_replaced.emit()
            self._refused(problem)

        self._services.job_status.run("Importing", store, self._stored, failed)

    def _stored(self, stored: _Stored) -> None:
        self.replaced.emit()
        text, choices = stored.report.summary, {}
        if stored.settled:
            text += f"\n\nNow as readers corrected them, and so settled: {counted(stored.settled, 'sample')}."
        if stored.changed:
            title = f"Changed in version {stored.report.version}"
            choices["Show the changed samples"] = partial(self.samples_chosen.emit, title, stored.changed)
        skipped = "\n".join(stored.report.skipped)
        ask(self._services.dialog_parent, "Imported", text, choices, dismiss="OK", details=skipped)

    def _refused(self, problem: str) -> None:
        tell(self._services.dialog_parent, "Not imported", f"{problem}\n\nNothing was changed.")
