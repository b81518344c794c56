"""Runs the audit, and lists what every check has found. A click on a row opens its samples."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QPushButton

from medreview.audit.fixes.proposing import Selection
from medreview.audit.job import audit
from medreview.audit.pictures.worklists import waiting
from medreview.audit.report import Overview, overview
from medreview.audit.suspect_import import SUSPECT_IMPORT
from medreview.domain.flag import AUDIT, UNBLINDING, Finding, Severity
from medreview.domain.sample_filter import SampleFilter
from medreview.domain.wording import capitalised
from medreview.imaging import burnt_in_text
from medreview.store.flags import FlagCount
from medreview.ui.curate.fixes_card import FixesCard
from medreview.ui.curate.pictures_card import PicturesCard
from medreview.ui.curate.step import CurateStep
from medreview.ui.review.marks import FLAG_MARKS
from medreview.ui.widgets.basic import STRETCH, label, push_button, row, show_text
from medreview.ui.widgets.forms import Table, card, choice, offer
from medreview.ui.widgets.latest_job import LatestJob
from medreview.ui.widgets.open_project import OpenProject, dataset_choices
from medreview.ui.widgets.services import Services

_Row = tuple[Severity, list[str], Callable[[], object]]


class _Results(Table):
    """The page scrolls, and the table does not."""

    def __init__(self, *headings: str) -> None:
        super().__init__("", *headings, most_rows=1000)
        self._on_click: list[Callable[[], object]] = []
        self.setSelectionMode(Table.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.cellClicked.connect(lambda at, _: self._on_click[at]())

    def show_rows(self, rows: list[_Row]) -> None:
        self._on_click = [on_click for *_, on_click in rows]
        self.setRowCount(0)  # Takes the buttons away too.
        self.fill([f"{FLAG_MARKS[severity][0]} {severity}", *cells] for severity, cells, _ in rows)
        for at, (severity, *_) in enumerate(rows):
            if item := self.item(at, 0):
                item.setForeground(QColor(FLAG_MARKS[severity][1]))


class AuditStep(CurateStep):
    title, icon_name = "Audit", "flag"

    def __init__(self, services: Services, opened: OpenProject) -> None:
        super().__init__(services, opened)
        self.dataset = choice({})
        self.dataset.activated.connect(self.refresh)
        self.run_button = push_button("Run the audit", self._audit, "primary")
        self.review_button = push_button(
            "Review, flagged first", lambda: self._review(self.dataset.currentData())
        )
        self.summary = label("", "strong", wrap=True)
        self.suspicion = label("", "warning", wrap=True)
        self.flags = _Results("Check", "Samples", "Dataset", "For example", "")
        # The button shows beside its count, where a narrow window does not hide it.
        self.flags.horizontalHeader().moveSection(self.flags.columnCount() - 1, 3)
        self.fixes = FixesCard(services, opened)
        self.pictures, self._counting = PicturesCard(services, opened), LatestJob(services.jobs)
        self.pictures.flags_changed.connect(self.refresh)
        self.read_text = QCheckBox("Read the text in pictures (about a second each)")
        self.read_text.setChecked(True)
        self.findings = _Results("Check", "Dataset", "Finding")
        self._cards = card("Flags on samples", self.flags), card("The set as a whole", self.findings)
        self.lay_out(
            "The audit finds faults that the text, pictures, masks and reports give away, before a "
            "radiologist reads. A flag is never a verdict. Click a row to see its samples.",
            row(self.dataset, self.run_button, self.review_button, STRETCH, spacing=8),
            self.read_text,
            self.summary,
            self.suspicion,
            self._cards[0],
            self.pictures,
            self.fixes,
            self._cards[1],
        )
        self.read_text.setVisible(burnt_in_text.is_installed())
        self._show(Overview([], [], []))

    def refresh(self) -> None:
        project = self.project
        offer(self.dataset, dataset_choices(project))
        name = self.dataset.currentData()
        self.reading.start(
            lambda _: overview(project, name),
            self._show,
            self.summary.setText,
        )
        self._counting.start(lambda _: waiting(project), self.pictures.show_counts, self.summary.setText)

    def _audit(self) -> None:
        self.job_status.run(
            "Auditing",
            partial(audit, self.project, self.dataset.currentData(), read_text=self.read_text.isChecked()),
            lambda _: self.refresh(),
        )

    def _show(self, found: Overview) -> None:
        flagged = len({number for _, tally in found.tallies for number in tally.numbers})
        parts = []
        if found.tallies or found.findings:
            parts.append(f"Flagged samples: {flagged:,} of {found.samples:,}.")
        if found.unaudited:
            parts.append(f"Not audited yet: {', '.join(found.unaudited)}.")
        self.summary.setText(" ".join(parts))
        # Above the flags that it explains, and before their buttons.
        suspects = [
            f"{name}: {each.message}" for name, each in found.findings if each.check == SUSPECT_IMPORT
        ]
        findings = [(name, each) for name, each in found.findings if each.check != SUSPECT_IMPORT]
        show_text(self.suspicion, "\n".join(suspects))
        self.review_button.setVisible(any(tally.source not in UNBLINDING for _, tally in found.tallies))
        tallies = sorted(found.tallies, key=lambda each: each[1].severity)
        self.flags.show_rows(
            [
                (
                    each.severity,
                    [check_name(each), f"{len(each.numbers):,}", name, each.example, ""],
                    partial(self.open_flagged, name, each),
                )
                for name, each in tallies
            ]
        )
        for at, (name, each) in enumerate(tallies):
            self.flags.put_button(at, self.flags.columnCount() - 1, self._fix_button(name, each))
        self.fixes.show_log(found.fixes)
        self.findings.show_rows(
            [
                (each.severity, [each.check, name, each.message], partial(self._open_finding, name, each))
                for name, each in findings
            ]
        )
        for holder, rows in zip(self._cards, (found.tallies, findings), strict=True):
            holder.setVisible(bool(rows))

    def _fix_button(self, dataset: str, tally: FlagCount) -> QPushButton:
        selection = Selection(tally.check, tally.severity, dataset=dataset)
        if not tally.mendable:
            return push_button("Drop…", partial(self.fixes.preview_drop, selection))
        return push_button(fixes_caption(tally), partial(self.preview_fixes, dataset, tally))

    def preview_fixes(self, dataset: str, tally: FlagCount) -> None:
        self.fixes.preview_mends(Selection(tally.check, tally.severity, dataset=dataset))

    def open_flagged(self, dataset: str, tally: FlagCount) -> None:
        """In the reader's own queue, where a verdict counts, unless the flag itself would unblind them."""
        if tally.source in UNBLINDING:
            self.samples_chosen.emit(capitalised(check_name(tally)), tally.numbers)
        else:
            self._review(dataset, tally.check)

    def _open_finding(self, dataset: str, finding: Finding) -> None:
        if finding.samples:
            numbers = self.project.samples.numbers_by_uid(finding.samples)
            self.samples_chosen.emit(capitalised(finding.check), sorted(numbers.values()))
        else:
            self._review(dataset)

    def _review(self, dataset: str, check: str = "") -> None:
        facets = {}
        if dataset and len(self.project.samples.datasets()) > 1:
            facets["dataset"] = dataset
        self.queue_chosen.emit(SampleFilter(facets=facets, flag=check, flagged_first=True))


def fixes_caption(tally: FlagCount) -> str:
    return "Preview 1 fix" if tally.mendable == 1 else f"Preview {tally.mendable:,} fixes"


def check_name(tally: FlagCount) -> str:
    if tally.model_labelled:
        return f"{tally.check} (model-labelled)"
    if tally.source != AUDIT:
        return f"{tally.check} (from {tally.source})"
    return tally.check
