"""Shows what a new version would change, before anything is stored."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDialog, QTabBar, QWidget

from medreview.domain.wording import counted
from medreview.importing.versions.report import Difference, Differences, VersionReport
from medreview.ui.widgets.basic import STRETCH, column, frame, label, row, show_text
from medreview.ui.widgets.forms import Table, dialog_buttons, lay_out_dialog
from medreview.ui.widgets.sample_texts import changed_texts

MOST_SHOWN = 200  # Of each kind.
_LONGEST = 400


class VersionPreview(QDialog):
    def __init__(self, parent: QWidget, file: str, report: VersionReport, found: Differences) -> None:
        super().__init__(parent)
        self.setWindowTitle("Preview the new version")
        self._totals = (report.changed, report.new, report.removed)
        self.tables = (
            _table(("Sample", "Question", "As it is", "In the new version", "Read"), found.changed),
            _table(("Sample", "Question", "Answer"), found.new),
            _table(("Sample", "Question", "Answer", "Read"), found.removed),
        )
        self.kinds = QTabBar(expanding=False, drawBase=False)
        for name in ("Changed", "New", "Removed"):
            self.kinds.addTab(name)
        self._more = label(role="quiet", wrap=True)
        notes = [*report.notes, *report.skipped[:3]]
        if report.images_missing:
            notes.append(f"Not found: {counted(report.images_missing, 'image')}.")
        self.notes = label(role="warning", wrap=True)
        figures = row(
            _figure(report.unchanged, "unchanged", report.unchanged_read, "Those reads stand."),
            _figure(
                report.changed, "changed", report.changed_read, "Each is settled if it is now as corrected."
            ),
            _figure(report.new, "new", 0, ""),
            _figure(report.removed, "removed", report.removed_read, "Those reads stay in the log."),
            spacing=12,
        )
        purpose = "Old rows leave the queue and exports, and stay in frozen releases. To go back, import the "
        body = column(
            label(f"{file} as version {report.version} of {report.dataset}", "title", wrap=True),
            label(f"{purpose}earlier file as the next version.", "quiet", wrap=True),
            figures,
            self.notes,
            row(self.kinds, STRETCH),
            *self.tables,
            self._more,
            STRETCH,
            spacing=10,
        )
        cancel, self.import_button = dialog_buttons(self, f"Import as version {report.version}")
        lay_out_dialog(self, body, STRETCH, cancel, self.import_button, width=1100, height=700)
        show_text(self.notes, "\n".join(notes))
        self.kinds.setCurrentIndex(next((place for place, total in enumerate(self._totals) if total), 0))
        self.kinds.currentChanged.connect(self._show_kind)
        self._show_kind(self.kinds.currentIndex())

    def _show_kind(self, chosen: int) -> None:
        total = self._totals[chosen]
        for place, table in enumerate(self.tables):
            table.setVisible(place == chosen and total > 0)
        if total > MOST_SHOWN:
            show_text(self._more, f"These are the first {MOST_SHOWN} of {total:,}.")
        else:
            show_text(self._more, "" if total else f"No sample is {self.kinds.tabText(chosen).lower()}.")


def _figure(count: int, what: str, read: int, fate: str) -> QWidget:
    said = f"{read:,} of them read. {fate}" if read else ""
    lines = column(label(f"{count:,} {what}", "heading"), label(said, "quiet", wrap=True), STRETCH, margin=12)
    return frame(lines)


def _table(headings: Sequence[str], differences: Sequence[Difference]) -> Table:
    table = Table(*headings, most_rows=8)
    table.setTabKeyNavigation(False)
    table.fill([cell[:_LONGEST] for cell in _cells(each)[: len(headings)]] for each in differences)
    return table


def _cells(difference: Difference) -> tuple[str, ...]:
    old, new, other_images, was_read = difference
    read = "Yes" if was_read else ""
    if old is None or new is None:
        only = old or new
        assert only is not None
        return only.id, only.question, only.given_answer, read
    texts = changed_texts(old, new)
    before = [f"{name}: {text or 'none'}" for name, text, _ in texts]
    after = [f"{name}: {text or 'none'}" for name, _, text in texts]
    if other_images:
        after.append("Other images")
    name = old.id if old.id == new.id else f"{old.id} → {new.id}"
    return name, new.question, "\n".join(before), "\n".join(after), read
