"""The sample beside its images: history, question, answer, trace, boxes, masks and reports."""

from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

from medreview.review.visible import Visible
from medreview.ui.review.marks import state_mark
from medreview.ui.review.panel.answer_section import AnswerSection, QuestionSection
from medreview.ui.review.panel.editable_text import EditableText
from medreview.ui.review.panel.flag_section import FlagSection
from medreview.ui.review.panel.reads_section import ReadsSection
from medreview.ui.review.panel.region_section import RegionSection
from medreview.ui.review.panel.reply_section import ReplySection
from medreview.ui.review.panel.report_section import ReportSection
from medreview.ui.review.panel.section import Section
from medreview.ui.review.panel.silver_section import SilverSection
from medreview.ui.review.panel.structure_section import StructureSection
from medreview.ui.review.panel.trace_section import TraceSection
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import STRETCH, cancel_clicks, column, label, show_text

SomeSection = TypeVar("SomeSection", bound=Section)
_LAYOUT_MS = 20  # A part that has just been filled has no place yet to scroll to.


class HistorySection(Section):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(tools)
        self._text = label(wrap=True)
        self.lay_out("HISTORY", [], self._text)

    def show_sample(self, visible: Visible) -> None:
        self._text.setText(visible.edited.context or "")
        self.setVisible(bool(visible.edited.context))


class SamplePanel(QScrollArea):
    def __init__(self, tools: PanelTools) -> None:
        super().__init__(widgetResizable=True)
        self._tools, self._actions, self._viewer = tools, tools.actions, tools.viewer
        self._visible: Visible | None = None
        self._sections: list[Section] = []
        self._handlers: dict[str, Handler] = {"delete": self._delete}
        self.title, self.standing = label(role="quiet", wrap=True), label(wrap=True)
        self._layout = column(column(self.title, self.standing, spacing=2), STRETCH, margin=10, spacing=9)
        self._content = QWidget()
        self._content.setLayout(self._layout)
        self.add(HistorySection)
        self.question = self.add(QuestionSection)
        self.answer = self.add(AnswerSection)
        self.flags = self.add(FlagSection)
        self.replies = self.add(ReplySection)
        self.silver = self.add(SilverSection)
        self.reads = self.add(ReadsSection)
        self.trace = self.add(TraceSection)
        self.boxes = self.add(RegionSection)
        self.structures = self.add(StructureSection)
        self.reports = self.add(ReportSection)
        self.setWidget(self._content)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(330)
        self.silver.top_wanted.connect(self._scroll_to_top_of)
        self._viewer.region_selected.connect(self._region_selected)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._focus_moved)

    def add(self, kind: type[SomeSection]) -> SomeSection:
        """Makes a section, and puts it below the others."""
        section = kind(self._tools)
        section.scroll_wanted.connect(self._scroll_to)
        self._sections.append(section)
        self._handlers |= section.handlers()
        self._layout.insertWidget(len(self._sections), section)
        return section

    def open_sample(self, visible: Visible | None) -> None:
        # An open text box belongs to the sample before, and must not write into this one.
        for text in self.findChildren(EditableText):
            text.stop(quietly=True)
        cancel_clicks(self)  # Nor may a click that began there: the rows are used again.
        self.trace.chosen = None
        self.show_sample(visible)
        self.verticalScrollBar().setValue(0)

    def show_sample(self, visible: Visible | None) -> None:
        if visible is None:
            self._actions.enable(dict.fromkeys(self._handlers, False))
        elif self._visible is None:
            self._actions.bind(self._handlers)
        self._visible = visible
        for section in self._sections:
            section.visible = visible
        self._content.setVisible(visible is not None)
        if visible is None:
            return
        sample = visible.edited
        facts = (sample.id, visible.dataset_name, sample.modality, sample.anatomy, sample.task)
        self.title.setText(" · ".join(filter(None, facts)))
        show_text(self.standing, _own_verdict(visible))
        for section in self._sections:
            section.show_sample(visible)

    def _region_selected(self) -> None:
        if self._selected_region is not None:
            self.trace.chosen = None
        self.trace.refresh()
        self.boxes.refresh()

    @property
    def _selected_region(self) -> int | None:
        return self._viewer.viewing.selected_region if self._viewer.viewing else None

    def _delete(self) -> None:
        if self._selected_region is not None:
            self.boxes.delete(self._selected_region)
        else:
            self.trace.delete_chosen()

    def _focus_moved(self, old: QWidget | None, new: QWidget | None) -> None:
        if new is not None and self._content.isAncestorOf(new):
            self._scroll_to(new)

    def _scroll_to(self, widget: QWidget) -> None:
        QTimer.singleShot(_LAYOUT_MS, self, lambda: self.ensureWidgetVisible(widget, 0, 30))

    def _scroll_to_top_of(self, section: QWidget) -> None:
        QTimer.singleShot(_LAYOUT_MS, self, lambda: self.verticalScrollBar().setValue(section.y()))


def _own_verdict(visible: Visible) -> str:
    decision = visible.decision
    if decision is None:
        return ""
    mark = state_mark(decision, visible.has_draft)
    reasons = ", ".join(reason.label for reason in decision.reasons)
    parts = (f"{mark.sign} {mark.words.capitalize()}", reasons, decision.note)
    return " · ".join(filter(None, parts))
