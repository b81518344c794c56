"""The right column: the case's questions on a line each, the current one open as a card, and its masks."""

from typing import TypeVar

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QTabBar, QWidget

from medreview.domain.sample import Sample
from medreview.review.visible import Visible
from medreview.ui.review.panel.answer_section import AnswerSection
from medreview.ui.review.panel.evidence_section import EvidenceSection
from medreview.ui.review.panel.flag_section import FlagSection
from medreview.ui.review.panel.message_section import MessageSection
from medreview.ui.review.panel.question_list import Drawer, QuestionList
from medreview.ui.review.panel.question_section import HistorySection, PlaceSection, QuestionSection
from medreview.ui.review.panel.reads_section import ReadsSection
from medreview.ui.review.panel.region_section import RegionSection
from medreview.ui.review.panel.reply_section import ReplySection
from medreview.ui.review.panel.report_section import ReportSection
from medreview.ui.review.panel.section import Section, quiet_button
from medreview.ui.review.panel.silver_section import SilverSection
from medreview.ui.review.panel.structure_section import StructureSection
from medreview.ui.review.panel.trace_section import TraceSection
from medreview.ui.review.panel.version_section import VersionSection
from medreview.ui.review.panel_tools import PanelTools
from medreview.ui.widgets.actions import Handler
from medreview.ui.widgets.basic import ElidedLabel, cancel_clicks, column, frame, plain_tip, row

SomeSection = TypeVar("SomeSection", bound=Section)
_MORE = ("defect", "skip", "ask", None, "mend", "flip", None, "undo", "redo")
_MORE_ON_EVIDENCE = (
    "evidence.slicer",
    "evidence.snap",
    "evidence.take",
    None,
    "evidence.discard",
    "skip",
    "ask",
    "undo",
)
_OPTIONS_AHEAD, _FLAGS_AHEAD = 5, 2
_MASKS_OPEN = "masks_open"
_ROOM_FOR_MASKS = 160  # Above the reasons in a low window there is less, and the answer needs all of it.


class SamplePanel(QWidget):
    def __init__(self, tools: PanelTools, evidence_tab: QWidget) -> None:
        super().__init__()
        self._tools, self._actions, self._viewer = tools, tools.actions, tools.viewer
        self._visible: Visible | None = None
        self._shape = (0, False)
        self._sections: list[Section] = []
        self._handlers: dict[str, Handler] = {"delete": self._delete}
        self.questions = QuestionList(tools.commands.go_to)
        self.place = self.add(PlaceSection)
        self.history = self.add(HistorySection)
        self.question = self.add(QuestionSection)
        self.questions.question = self.question
        self.answer = self.add(AnswerSection)
        self.messages = self.add(MessageSection)
        self.by_evidence = self.add(EvidenceSection)
        self.earlier = self.add(VersionSection)
        self.flags = self.add(FlagSection)
        self.replies = self.add(ReplySection)
        self.silver = self.add(SilverSection)
        self.reads = self.add(ReadsSection)
        self.trace = self.add(TraceSection)
        self.boxes = self.add(RegionSection)
        self.reports = self.add(ReportSection)
        # The masks belong to the case, so they stay where they are while its questions go by.
        self.structures = self._make(StructureSection)
        self.structures.keep_open(tools.preferences.get(_MASKS_OPEN, False))
        self.structures.toggled.connect(lambda is_open: tools.preferences.set(_MASKS_OPEN, is_open))
        self._drawer = Drawer(self.structures)
        self._evidence_tab = evidence_tab
        evidence_tab.hide()
        layout = column(self._header(), self.questions, evidence_tab, self._drawer, spacing=0)
        for body in (self.questions, evidence_tab):
            layout.setStretchFactor(body, 1)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumWidth(320)
        self.silver.top_wanted.connect(self.questions.scroll_to_top_of)
        self._viewer.region_selected.connect(self._region_selected)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._focus_moved)

    def add(self, kind: type[SomeSection]) -> SomeSection:
        """Makes a section, and puts it in the open card, below the others."""
        section = self._make(kind)
        section.scroll_wanted.connect(self.questions.scroll_to)
        section.toggled.connect(self.questions.stay)
        self.questions.add_to_card(section)
        return section

    def open_sample(self, visible: Visible | None) -> None:
        # An open text box belongs to the sample before, and must not write into this one.
        for text in list(self._tools.being_edited):
            text.stop(quietly=True)
        cancel_clicks(self)  # Nor may a click that began there: the rows are used again.
        for section in self._sections:
            section.start_afresh()
        self.show_sample(visible)
        self.questions.follow_card()

    def show_sample(self, visible: Visible | None) -> None:
        if visible is None:
            self._actions.enable(dict.fromkeys(self._handlers, False))
        elif self._visible is None:
            self._actions.bind(self._handlers)
        self._visible = visible
        for section in self._sections:
            section.visible, section.room = visible, self.questions.room_in_card
        self.questions.show_case(visible.case if visible else ())
        self._show_drawer()
        if visible is None:
            self.title.setText("")
            return
        sample = visible.edited
        facts = list(
            filter(None, (sample.id, sample.task, visible.dataset_name, sample.modality, sample.anatomy))
        )
        self.title.setText(" · ".join(filter(None, (sample.id, sample.task))))
        self.title.setToolTip(plain_tip(" · ".join(facts)))
        with self.questions.filling_card():
            for section in self._sections:
                section.show_sample(visible)
        if self._tools.being_edited:  # Its box grows, and may take the caret out of sight.
            self._focus_moved(None, QApplication.focusWidget())

    def prepare_for(self, coming: Sample) -> None:
        """While the reader thinks. It shows nothing of that question."""
        self.questions.draw_ahead()
        self.answer.chips.make_ahead(min(len(coming.options), _OPTIONS_AHEAD))
        self.answer.options.make_ahead(min(len(coming.options), _OPTIONS_AHEAD))
        self.flags.rows.make_ahead(_FLAGS_AHEAD)

    def show_tabs(self, questions: int, items: int | None, on_evidence: bool) -> None:
        """With None for `items` there is no Evidence tab, and with 0 they are still to be counted."""
        for index, (name, count) in enumerate((("Questions", questions), ("Evidence", items))):
            text = f"{name}  {count}" if count else name
            if self.tabs.tabText(index) != text:
                self.tabs.setTabText(index, text)
        with QSignalBlocker(self.tabs):
            if self.tabs.isTabVisible(1) != (items is not None):
                self.tabs.setTabVisible(1, items is not None)
                self.tabs.setTabToolTip(1, self._actions["evidence"].toolTip())
            self.tabs.setCurrentIndex(int(on_evidence))
        if on_evidence == self._evidence_tab.isHidden():
            self.questions.setHidden(on_evidence)
            self._evidence_tab.setVisible(on_evidence)
            self.more_button.setMenu(self._menus[on_evidence])

    def resizeEvent(self, event: QResizeEvent) -> None:
        """What fits on a line has changed. The bars below change only its height, and often."""
        self._show_drawer()
        shape = (self.width(), self.place.is_cramped)
        if shape != self._shape:
            self._shape = shape
            self._show_again()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            QTimer.singleShot(0, self, self._show_again)  # Once its parts have their new fonts too.

    def _show_drawer(self) -> None:
        self._drawer.setVisible(self._visible is not None and self.height() >= _ROOM_FOR_MASKS)

    def _show_again(self) -> None:
        if self._visible:
            self.show_sample(self._visible)

    def _make(self, kind: type[SomeSection]) -> SomeSection:
        section = kind(self._tools)
        self._sections.append(section)
        self._handlers |= section.handlers()
        return section

    def _header(self) -> QWidget:
        self.tabs = QTabBar(drawBase=False, usesScrollButtons=False, expanding=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.addTab("Questions")
        self.tabs.addTab("Evidence")
        self.tabs.setTabVisible(1, False)
        self._menus = [self.place.menu_of(_MORE), self.place.menu_of(_MORE_ON_EVIDENCE)]
        self.title = ElidedLabel("caption", Qt.AlignmentFlag.AlignRight)
        self.more_button = quiet_button("", "dots-three", tip="More", menu=self._menus[0])
        layout = row(self.tabs, self.title, self.more_button, grow=self.title, spacing=8)
        layout.setContentsMargins(16, 0, 12, 0)
        return frame(layout, role="head")

    def _region_selected(self) -> None:
        if self._selected_region is not None:
            self.trace.chosen = None
        self.trace.refresh()
        self.boxes.refresh()

    @property
    def _selected_region(self) -> int | None:
        return self._viewer.viewing.selected_region if self._viewer.viewing else None

    def _delete(self) -> None:
        if self._viewer.delete_measurement():
            return
        if self._selected_region is not None:
            self.boxes.delete(self._selected_region)
        else:
            self.trace.delete_chosen()

    def _focus_moved(self, old: QWidget | None, new: QWidget | None) -> None:
        if new is not None and self.questions.card.isAncestorOf(new):
            self.questions.scroll_to(new)
