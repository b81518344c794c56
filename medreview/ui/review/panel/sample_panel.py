"""The sample beside its images: history, question, answer, trace, boxes, masks and reports."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

from medreview.domain.sample import Sample
from medreview.review.loop import Review
from medreview.ui.review.panel.answer_section import AnswerSection, QuestionSection
from medreview.ui.review.panel.editable_text import EditableText
from medreview.ui.review.panel.flag_section import FlagSection
from medreview.ui.review.panel.reads_section import ReadsSection
from medreview.ui.review.panel.region_section import RegionSection
from medreview.ui.review.panel.report_section import ReportSection
from medreview.ui.review.panel.section import Section
from medreview.ui.review.panel.silver_section import SilverSection
from medreview.ui.review.panel.structure_section import StructureSection
from medreview.ui.review.panel.trace_section import TraceSection
from medreview.ui.review.queue_panel import state_of
from medreview.ui.review.replies.section import ReplySection
from medreview.ui.viewer.viewer import Viewer
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import STRETCH, cancel_clicks, column, label, show_text
from medreview.ui.widgets.services import Services


class HistorySection(Section):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__(viewer)
        self._text = label(wrap=True)
        self.lay_out("HISTORY", [], self._text)

    def show_sample(self, sample: Sample, original: Sample) -> None:
        self._text.setText(sample.context or "")
        self.setVisible(bool(sample.context))


class SamplePanel(QScrollArea):
    def __init__(self, services: Services, viewer: Viewer) -> None:
        super().__init__(widgetResizable=True)
        self._actions, self._viewer = services.actions, viewer
        self._review: Review | None = None
        self.title, self.standing = label(role="quiet", wrap=True), label(wrap=True)
        self.question, self.answer = QuestionSection(viewer), AnswerSection(viewer)
        self.trace, self.boxes = (
            TraceSection(viewer, services.actions),
            RegionSection(viewer, services.actions),
        )
        self.structures = StructureSection(viewer, services)
        self.reads = ReadsSection(viewer, services)
        self.flags, self.replies = FlagSection(viewer, services), ReplySection(viewer, services)
        self.silver, self.reports = SilverSection(viewer, services), ReportSection(viewer)
        self._sections = (
            HistorySection(viewer),
            self.question,
            self.answer,
            self.flags,
            self.replies,
            self.silver,
            self.reads,
            self.trace,
            self.boxes,
            self.structures,
            self.reports,
        )
        self._content = QWidget()
        self._content.setLayout(
            column(
                column(self.title, self.standing, spacing=2), *self._sections, STRETCH, margin=10, spacing=9
            )
        )
        self.setWidget(self._content)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocusProxy(viewer)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(330)
        self.trace.chosen_row.connect(self._scroll_to)
        self.replies.chosen_row.connect(self._scroll_to)
        viewer.region_selected.connect(self._region_selected)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._focus_moved)

    def set_review(self, review: Review | None) -> None:
        self._review = review
        self.replies.close_look()
        handlers: dict[str, Handler] = {
            "answer": self.answer.edit_answer,
            "question": self.question.text.edit,
            "delete": self._delete,
            **self.trace.handlers(),
            **self.reads.handlers(),
        }
        self._actions.bind(handlers)
        self._actions.enable(dict.fromkeys(handlers, review))

    def open_sample(self) -> None:
        # An open text box belongs to the sample before, and must not write into this one.
        for text in self.findChildren(EditableText):
            text.stop(quietly=True)
        cancel_clicks(self)  # Nor may a click that began there: the rows are used again.
        self.trace.chosen = None
        self.refresh()
        self.verticalScrollBar().setValue(0)

    def refresh(self) -> None:
        review = self._review
        self._content.setVisible(bool(review and review.current))
        if review is None or review.current is None or review.edited is None:
            self.replies.close_look()
            return
        sample, number = review.edited, review.current.number
        facts = (
            sample.id,
            "" if review.work.project.packet else review.current.dataset.name,
            sample.modality,
            sample.anatomy,
            sample.task,
        )
        self.title.setText(" · ".join(filter(None, facts)))
        sign, _, state = state_of(review.work, number)
        decision = review.work.standing(number)
        more = [", ".join(decision.reasons), decision.note] if decision else []
        show_text(
            self.standing,
            " · ".join(filter(None, [f"{sign} {state.capitalize()}", *more])) if decision else "",
        )
        for section in self._sections:
            section.show_sample(sample, review.current.sample)
        self.trace.setVisible(not review.is_blind)
        self._actions.enable(
            dict.fromkeys(("question", "step.add", "measure.trace"), False)
            if review.is_blind
            else {"question": True, "step.add": True}
        )

    def _region_selected(self) -> None:
        if self._viewer.viewing and self._viewer.viewing.selected_region is not None:
            self.trace.chosen = None
        self.refresh()

    def _delete(self) -> None:
        if self._viewer.viewing and (index := self._viewer.viewing.selected_region) is not None:
            self.boxes.delete(index)
        else:
            self.trace.delete_chosen()

    def _focus_moved(self, old: QWidget | None, new: QWidget | None) -> None:
        if new is not None and self._content.isAncestorOf(new):
            self._scroll_to(new)

    def _scroll_to(self, widget: QWidget) -> None:
        QTimer.singleShot(20, self, lambda: self.ensureWidgetVisible(widget, 0, 30))  # Once it is laid out.
