"""How a file of replies joins: the counts, some matched rows, the rows left out, and the boxes."""

from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QTableWidget, QTableWidgetItem, QTabWidget, QWidget

from medreview.scoring.runs.loading import LoadReport
from medreview.scoring.runs.preview import Example, RunPreview
from medreview.ui.models.box_preview import BoxPreview
from medreview.ui.widgets.basic import column, label, plain_tip, show_text
from medreview.ui.widgets.services import Services

_COLUMNS = ("Sample", "Its question", "Its answer", "Reply", "Read as")
_JOINED_BY = {"text": "question text"}


class JoinView(QWidget):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self.headline, self.counts = label("Reading…", "strong", wrap=True), label(wrap=True)
        self.problem = label(role="warning", wrap=True)
        self.matched = QTableWidget(0, len(_COLUMNS))
        self.matched.setHorizontalHeaderLabels(_COLUMNS)
        self.matched.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.matched.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.matched.setTabKeyNavigation(False)
        self.matched.verticalHeader().hide()
        self.matched.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().lineSpacing() + 10)
        self.matched.horizontalHeader().setDefaultSectionSize(self.fontMetrics().averageCharWidth() * 12)
        for wide in (1, 3):
            self.matched.horizontalHeader().setSectionResizeMode(wide, QHeaderView.ResizeMode.Stretch)
        self.left_out = QPlainTextEdit(readOnly=True)
        self.boxes = BoxPreview(services)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.matched, "Some matched rows")
        self.tabs.addTab(self.left_out, "Left out")
        self.tabs.addTab(self.boxes, "Boxes")
        self.setLayout(column(self.headline, self.counts, self.problem, self.tabs, spacing=8))
        self.show_preview(RunPreview())

    def show_preview(self, preview: RunPreview) -> None:
        self.matched.setRowCount(len(preview.examples))
        for place, example in enumerate(preview.examples):
            for index, text in enumerate(_cells(example)):
                item = QTableWidgetItem(" ".join(text[:300].split()))
                item.setToolTip(plain_tip(text[:1000]))
                self.matched.setItem(place, index, item)
        self.boxes.show_examples(preview.with_boxes)
        self.tabs.setTabVisible(2, bool(preview.with_boxes))
        self.tabs.setCurrentIndex(2 if preview.with_boxes else 0)
        self.show_report(None, preview.problem)

    def show_report(self, report: LoadReport | None, problem: str = "") -> None:
        problems, counts, left_out = [problem], "", []
        if report:
            problems, counts, left_out = report.warnings, _counts(report), report.left_out
        show_text(self.problem, "\n".join(f"⚠ {text}" for text in problems if text))
        show_text(self.counts, counts)
        self.left_out.setPlainText("\n".join(left_out))
        self.tabs.setTabVisible(1, bool(left_out))
        if report:
            way = _JOINED_BY.get(report.joined_by, report.joined_by)
            self.headline.setText(
                f"{report.matched:,} of {report.rows:,} rows match {report.dataset}, by {way}"
            )
        elif problem:
            self.headline.setText("This cannot be loaded yet")


def _counts(report: LoadReport) -> str:
    counts = {
        "Samples with no row": report.missing,
        "Extra rows": report.extra,
        "Ambiguous": report.ambiguous,
        "Mismatched": report.mismatched,
        "Empty or failed replies": report.empty,
    }
    return "  ·  ".join(f"{name}: {count:,}".replace(" ", "\u00a0") for name, count in counts.items())


def _cells(example: Example) -> tuple[str, ...]:
    sample, reply = example.stored.sample, example.reply
    answer = f"{', '.join(sample.right_letters)}: {sample.given_answer}" if sample.key else sample.answer
    return sample.id, sample.question, answer, reply.text or reply.failure, example.reading
