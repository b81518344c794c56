"""The left column: search, filters, the cases, and how many of them are done."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QModelIndex, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QBoxLayout, QLineEdit, QToolButton, QWidget

from medreview.domain.sample_filter import SampleFilter
from medreview.review.loop import Review
from medreview.review.queue import Queue
from medreview.review.visible import Lifted
from medreview.ui.review.case_list import CaseList
from medreview.ui.review.filters import FilterChips, FilterChoices
from medreview.ui.widgets.basic import column, divider, label, row, tool_button
from medreview.ui.widgets.icons import icon
from medreview.viewing.thumbnails import Thumbnails

_ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_LEAVING_KEYS = (*_ENTER_KEYS, Qt.Key.Key_Escape, Qt.Key.Key_Tab)


class QueuePanel(QWidget):
    def __init__(self, home: QWidget, thumbnails: Thumbnails) -> None:
        """The keyboard's focus goes back to `home` after anything but typing, so that Y is a verdict."""
        super().__init__()
        self.review: Review | None = None
        self._home = home
        self._is_searching = False
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocusProxy(home)
        self._typing = QTimer(self, singleShot=True, interval=200)
        self._typing.timeout.connect(self._search)
        self.search = self._search_box()
        self.filter_button = tool_button("", tip="Filter the cases")
        self.filter_button.setIcon(icon("funnel-simple"))
        self.filter_button.setIconSize(QSize(18, 18))
        self.filter_button.setCheckable(True)
        self.filter_button.toggled.connect(self._unfold)
        self.choices = FilterChoices()
        self.choices.hide()
        self.chips = FilterChips(QBoxLayout.Direction.TopToBottom)
        self.choices.chosen.connect(self.choose)
        self.chips.chosen.connect(self.choose)
        self.list = CaseList(thumbnails)
        self.list.pressed.connect(self._go_to)
        self.progress_text = label(role="caption", wrap=True)
        foot = row(self.progress_text)
        foot.setContentsMargins(16, 12, 8, 16)
        top = QWidget()
        top.setMinimumHeight(43)
        top.setLayout(row(self.search, self.filter_button, margin=6, spacing=0))
        parts = column(top, divider(), self.choices, self.chips, spacing=0)
        parts.addSpacing(6)
        self.setLayout(column(parts, self.list, foot, grow=self.list, spacing=0))

    def set_review(self, review: Review | None) -> None:
        self.review = review
        self._typing.stop()
        self.list.show_queue(None)

    def load_facets(self) -> None:
        assert self.review
        self.choices.load_facets(self.review)
        may_search = Lifted.QUEUE_DETAILS in self.review.lifted
        self.search.setEnabled(may_search)
        self.search.setPlaceholderText("Find a case" if may_search else "No search")
        tip = "A case’s name, a sample’s id, or words from a question, an answer or your notes"
        self.search.setToolTip(
            tip if may_search else "A search would hint at the answers that you are to give."
        )

    def show_queue(self) -> None:
        assert self.review
        wanted = self.review.queue.filter
        if self.search.text() != wanted.text:
            self.search.setText(wanted.text)
        self.choices.show_filter(self.review)
        self.chips.show_filter(replace(wanted, text=""))  # That shows in its box.
        self.list.show_queue(self.review)

    def refresh(self) -> None:
        assert self.review
        self.list.refresh()
        self.progress_text.setText(_progress(self.review.queue))

    def leave_search(self) -> None:
        """For when a sample opens, unless it is the typing that opened it."""
        if self.search.hasFocus() and not self._is_searching:
            self._home.setFocus()

    def choose(self, wanted: SampleFilter) -> None:
        self.filter_button.setChecked(False)
        self._home.setFocus()
        if self.review is None:
            return
        if wanted.flagged_first and not self.review.queue.filter.flagged_first:
            self.review.start_over(wanted)
        else:
            self.review.set_filter(wanted)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() not in _LEAVING_KEYS:
            return False
        self._search()
        self._home.setFocus()
        if self.review and event.key() in _ENTER_KEYS:
            self.review.open_id(self.search.text())
        return True

    def _search_box(self) -> QLineEdit:
        box = QLineEdit(clearButtonEnabled=True)
        box.setProperty("role", "find")
        box.setAccessibleName("Find a case")
        box.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        for clear_button in box.findChildren(QToolButton):
            clear_button.setIcon(icon("x"))
            clear_button.clicked.connect(self._clear_search)
        box.addAction(icon("magnifying-glass"), QLineEdit.ActionPosition.LeadingPosition)
        box.textEdited.connect(lambda: self._typing.start())
        box.installEventFilter(self)
        return box

    def _search(self) -> None:
        self._typing.stop()
        if self.review is None or self.search.text() == self.review.queue.filter.text:
            return
        if self.review.saving:
            self._typing.start()
            return
        self._is_searching = True
        self.review.set_filter(replace(self.review.queue.filter, text=self.search.text()))
        self._is_searching = False

    def _clear_search(self) -> None:
        self.search.clear()
        self._search()
        self._home.setFocus()

    def _unfold(self, is_unfolded: bool) -> None:
        self._search()
        self._home.setFocus()
        if self.review and is_unfolded:
            self.choices.show_filter(self.review)  # An audit may have brought new flags.
        self.choices.setVisible(is_unfolded)

    def _go_to(self, index: QModelIndex) -> None:
        self._home.setFocus()
        if self.review:
            self.review.go_to_case(index.row())


def _progress(queue: Queue) -> str:
    if not len(queue):
        return "No cases yet" if queue.filter == SampleFilter() else "No case matches"
    cases = "case" if queue.case_count == 1 else "cases"
    return f"{queue.cases_done:,} of {queue.case_count:,} {cases} done"
