"""Shows what a release would hold, and its report, before it is frozen."""

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QTabWidget, QWidget

from medreview.domain.wording import counted
from medreview.release.freezing import ReleasePreview
from medreview.ui.widgets.basic import STRETCH, column, label, set_tone
from medreview.ui.widgets.forms import Table, dialog_buttons, lay_out_dialog, scrolling


class ReleasePreviewDialog(QDialog):
    def __init__(self, window: QWidget, preview: ReleasePreview) -> None:
        super().__init__(window)
        self.setWindowTitle("Preview of the release")
        self.headline = label(
            f"Release {preview.release}: {counted(preview.exported, 'test sample')}, "
            f"and {preview.development:,} for development",
            "title",
            wrap=True,
        )
        state = "Nothing is frozen yet." if preview.is_new else "This release is frozen already."
        self.left_out = _counts("Not in the test set", preview.left_out)
        self.held_back = _counts("Held back from both splits", preview.held_back)
        warnings = [label(text, wrap=True) for text in preview.warnings]
        for each in warnings:
            set_tone(each, "amber")
        tables = [each for each in (self.left_out, self.held_back) if each.rowCount()]
        self.report = QPlainTextEdit(preview.report, readOnly=True)
        self.tabs = QTabWidget()
        self.tabs.addTab(scrolling(column(*tables, *warnings, STRETCH, margin=12, spacing=12)), "Samples")
        self.tabs.addTab(self.report, "The report’s text")
        action = "Freeze and write…" if preview.is_new else "Write it again…"
        back, self.freeze_button = dialog_buttons(self, action)
        body = column(self.headline, label(state, "quiet"), self.tabs, grow=self.tabs, spacing=8)
        lay_out_dialog(self, body, STRETCH, back, self.freeze_button, width=860, height=680)


def _counts(heading: str, by_reason: dict[str, int]) -> Table:
    table = Table(heading, "Samples", most_rows=len(by_reason))
    table.fill((why[0].upper() + why[1:], f"{count:,}") for why, count in by_reason.items())
    return table
