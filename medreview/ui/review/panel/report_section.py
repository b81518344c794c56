"""The reports that came with the images, with the sentences that bear on the question marked."""

import html
from collections.abc import Collection

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from medreview.domain.sample import Sample
from medreview.evidence.reports.sentences import sentence_spans
from medreview.review.visible import Visible
from medreview.ui.review.panel.section import Rows, Section
from medreview.ui.review.panel.trace_section import image_name
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import label, show_text

_SUPPORTING = f"color:{theme.TEXT}; text-decoration:underline"
_CHOSEN = f"color:white; background-color:{theme.PRIMARY}; font-weight:bold"


def marked(report: str, supporting: Collection[str], chosen: str = "") -> str:
    """As markup, with every character of the report escaped."""
    parts, done = [], 0
    for start, end in sentence_spans(report):
        sentence = report[start:end]
        # A sentence is known without the heading that opens it.
        wanted = [each for each in (chosen, *supporting) if each and sentence.endswith(each)]
        if wanted:
            start = end - len(wanted[0])
            style = _CHOSEN if wanted[0] == chosen else _SUPPORTING
            parts += [
                html.escape(report[done:start]),
                f"<span style='{style}'>{html.escape(wanted[0])}</span>",
            ]
            done = end
    return "".join(parts) + html.escape(report[done:])


class ReportSection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self.reports = Rows(lambda _: _report_label())
        self._problem = label(role="warning", wrap=True)
        self._sample: Sample | None = None
        self._images: list[int] = []  # For each row, the first image that has its report.
        self._chosen = (-1, "")
        self.lay_out("Reports", [], self.reports, self._problem, folded=True)
        self.viewer.sentence_chosen.connect(self.show_sentence)

    def show_sample(self, visible: Visible) -> None:
        original = visible.original
        if original is not self._sample:
            self._sample, self._chosen = original, (-1, "")
        firsts: dict[object, int] = {}
        for index, image in enumerate(original.images):
            if image.report:
                firsts.setdefault((image.exam or index, image.report), index)
        self._images = list(firsts.values())
        self._fill(original)
        show_text(self._problem, self.viewer.reported.problem)
        self.summary.setText(str(len(firsts)))
        if self.viewer.reported.problem:
            self.unfold()
        self.setVisible(bool(firsts))

    def show_sentence(self, image: int, sentence: str) -> None:
        """Picks out a sentence in the report of that image's exam, and scrolls to it."""
        sample = self._sample
        if sample is None or not 0 <= image < len(sample.images):
            return
        rows = [
            at for at, index in enumerate(self._images) if sentence in (sample.images[index].report or "")
        ]
        if not rows:
            return
        row = min(
            rows,
            key=lambda at: (
                sample.images[self._images[at]].exam != sample.images[image].exam,
                abs(self._images[at] - image),
            ),
        )
        self._chosen = (row, sentence)
        self.unfold()
        self._fill(sample)
        self.scroll_wanted.emit(self.reports.shown[row])

    def _fill(self, sample: Sample) -> None:
        for row, (text, index) in enumerate(
            zip(self.reports.resized(len(self._images)), self._images, strict=True)
        ):
            chosen = self._chosen[1] if self._chosen[0] == row else ""
            report = marked(sample.images[index].report or "", self.viewer.reported.supporting, chosen)
            name = html.escape(image_name(sample, index).capitalize())
            text.setText(f"<p style='white-space:pre-wrap'><b>{name}:</b> {report}</p>")


def _report_label() -> QLabel:
    text = label(role="secondary", wrap=True)
    text.setTextFormat(Qt.TextFormat.RichText)
    text.setContentsMargins(0, 0, 0, 6)
    return text
