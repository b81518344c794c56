"""The column's two scrolling parts: the questions around the open card, and the drawer below them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QPoint, QSize, Qt, QTimer
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from medreview.domain.verdict import Verdict
from medreview.review.visible import CaseQuestion
from medreview.ui.review.panel.question_rows import QuestionRows
from medreview.ui.widgets.basic import STRETCH, column, finish_layouts, frame, laid_out_later

_LAYOUT_MS = 20  # A part that has just been filled has no place yet to scroll to.
_MARGIN, _PADDING = 8, 16
_ROWS_ABOVE = 3
_LOW_VIEW = 190  # It has room only for the question and its answer, so it starts at the question.
_DRAWERS_SHARE = 0.36  # Of the window's height.


class _QuestionScroll(QScrollArea):
    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setWidget(content)
        self._content = content


class QuestionList(_QuestionScroll):
    def __init__(self, open_question: Callable[[int], object]) -> None:
        super().__init__(QWidget())
        self.question: QWidget | None = None  # Its place in the card.
        self._current: CaseQuestion | None = None
        self._follows_card = True  # Until the reader scrolls.
        self.before, self.after = QuestionRows(open_question), QuestionRows(open_question)
        self._sections = column(spacing=0)
        self._sections.setContentsMargins(_PADDING, 12, _PADDING, 2)
        self.card = frame(self._sections, role="open card")
        self._column = column(self.before, self.card, self.after, STRETCH, spacing=6)
        self._column.setContentsMargins(_MARGIN, _MARGIN, 0, 0)
        self._content.setLayout(self._column)
        # The scrollbar stands in the right margin, so that no line breaks anew when it is needed.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setProperty("role", "margin")
        self.verticalScrollBar().setEnabled(False)
        self.verticalScrollBar().rangeChanged.connect(self._range_changed)
        self.verticalScrollBar().actionTriggered.connect(self.stay)

    @property
    def room_in_card(self) -> int:
        return self.width() - 2 * (_MARGIN + _PADDING + 1)

    def add_to_card(self, section: QWidget) -> None:
        self._sections.addWidget(section)

    @contextmanager
    def filling_card(self) -> Iterator[None]:
        """The card and the column are laid out once, and not for each part whose size changes."""
        with laid_out_later(self._sections, self._column):
            yield
            finish_layouts()
        self._sections.activate()
        self._column.activate()

    def show_case(self, case: Sequence[CaseQuestion]) -> None:
        current = next((index for index, each in enumerate(case) if each.is_current), 0)
        self.before.show_rows(case[:current])
        self.before.setVisible(current > 0)
        self.after.show_rows(case[current + 1 :])
        self.card.setVisible(bool(case))
        self._current = case[current] if case else None

    def draw_ahead(self) -> None:
        """The two lines that the likeliest verdict brings into sight."""
        if self._current and self.after.rows:
            in_sight = self.after.visibleRegion().boundingRect().height() // self.after.line
            judged = self._current._replace(is_current=False, verdict=Verdict.CONSISTENT)
            self.after.draw_ahead([judged, *self.after.rows[in_sight : in_sight + 2]])

    def follow_card(self) -> None:
        self._follows_card = True
        self._keep_card_in_sight()

    def stay(self) -> None:
        self._follows_card = False

    def scroll_to(self, widget: QWidget) -> None:
        self.stay()
        QTimer.singleShot(_LAYOUT_MS, self, lambda: self._reveal(widget))

    def scroll_to_top_of(self, section: QWidget) -> None:
        def scroll() -> None:
            self.stay()
            self.verticalScrollBar().setValue(section.mapTo(self._content, QPoint()).y())

        QTimer.singleShot(_LAYOUT_MS, self, scroll)

    def _range_changed(self, least: int, most: int) -> None:
        self.verticalScrollBar().setEnabled(most > least)
        self._keep_card_in_sight()

    def _reveal(self, widget: QWidget) -> None:
        if not self._follows_card:  # Otherwise another question has opened meanwhile.
            self.ensureWidgetVisible(widget, 0, 30)

    def _keep_card_in_sight(self) -> None:
        """It keeps one place as the questions go by, under as many of the last three as there is room for."""
        if not self._follows_card:
            return
        line = self.before.line
        spare = self.viewport().height() - self.card.height() - 3 * _MARGIN
        above = min(max(spare // line, 0), _ROWS_ABOVE)
        top = (len(self.before.rows) - above) * line
        if spare < 0 and self.question and self.viewport().height() < _LOW_VIEW:
            top = self.question.mapTo(self._content, QPoint()).y()
        elif spare < 0 and top:
            top += 2 * _MARGIN
        self.verticalScrollBar().setValue(top)


class Drawer(_QuestionScroll):
    """As tall as its section, which may be hidden or folded, but it leaves the questions most of the room."""

    def __init__(self, section: QWidget) -> None:
        super().__init__(QWidget())
        layout = column(section)
        layout.setContentsMargins(16, 0, 16, 0)
        self._content.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)

    def sizeHint(self) -> QSize:
        height = self._content.heightForWidth(self.viewport().width())
        if height < 0:
            height = self._content.sizeHint().height()
        return QSize(0, min(height, round(self.window().height() * _DRAWERS_SHARE)))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().event(event)
