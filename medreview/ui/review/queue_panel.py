"""The queue: search, filters, one row per sample, and progress."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from PySide6.QtCore import (
    QAbstractListModel,
    QEvent,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRect,
    Qt,
    QTimer,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from medreview.domain.decision import Decision
from medreview.domain.flag import Severity
from medreview.domain.sample_filter import ANY_FLAG, SampleFilter
from medreview.domain.verdict import Reason
from medreview.review.filtering import STATES, TO_DO
from medreview.review.loop import Review
from medreview.review.reader_work import ReaderWork
from medreview.review.visible import Lifted
from medreview.store.catalogue import Facet
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import column, label, plain_tip, row, tool_button

FACETS: tuple[Facet, ...] = ("dataset", "task", "stage", "modality", "anatomy", "patient")
FLAG_MARKS = {
    Severity.ERROR: ("⚑", theme.REMOVED),
    Severity.WARNING: ("⚐", theme.WARNING),
    Severity.NOTE: ("•", theme.QUIET),
}
_LEAVING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape, Qt.Key.Key_Tab)
_Index = QModelIndex | QPersistentModelIndex


class StateMark(NamedTuple):
    sign: str
    colour: str
    words: str


def state_mark(decision: Decision | None, has_draft: bool, is_skipped: bool = False) -> StateMark:
    """How far the reader has come with a sample."""
    if decision and decision.verdict:
        sign, colour = theme.VERDICT_MARKS[decision.verdict]
        if has_draft:
            return StateMark(f"{sign}✎", theme.ACCENT, f"{decision.verdict}, with an unsaved draft")
        if decision.correction:
            return StateMark(f"{sign}✎", colour, f"{decision.verdict}, corrected")
        return StateMark(sign, colour, decision.verdict)
    if has_draft:
        return StateMark("✎", theme.ACCENT, "draft")
    if is_skipped:
        return StateMark("»", theme.QUIET, "skipped")
    return StateMark("", theme.QUIET, "")


def _state(work: ReaderWork, number: int) -> StateMark:
    return state_mark(work.standing(number), work.has_draft(number), work.is_skipped(number))


def _shows_details(review: Review) -> bool:
    return Lifted.QUEUE_DETAILS in review.lifted


def _doubt(review: Review, number: int) -> Severity | None:
    return review.work.flags.severity(number) if _shows_details(review) else None


class _Rows(QAbstractListModel):
    """Samples are read only for the rows on screen."""

    review: Review | None = None
    count = 0

    def rowCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else self.count

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self.review is None or role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        number = self.review.queue.numbers[index.row()]
        sample = self.review.work.sample(number).sample
        if role == Qt.ItemDataRole.DisplayRole:
            return sample.id
        lines = [sample.question, _state(self.review.work, number).words]
        if doubt := _doubt(self.review, number):
            lines.append(f"Flagged: {doubt}")
        return plain_tip("\n".join(filter(None, lines)))


class _RowPainter(QStyledItemDelegate):
    def __init__(self, rows: _Rows) -> None:
        super().__init__(rows)
        self._rows = rows

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        if (review := self._rows.review) is None:
            return
        number, area, metrics = review.queue.numbers[index.row()], option.rect, option.fontMetrics
        sample, is_open = review.work.sample(number).sample, index.row() == review.queue.position
        sign, colour, _ = _state(review.work, number)
        if is_open:
            painter.fillRect(area, option.palette.highlight())
        if is_open and not sign:
            sign, colour = "▸", theme.TEXT
        indent = int(metrics.height() * 1.9)
        painter.setPen(QColor(colour))
        painter.drawText(QRect(area.x(), area.y(), indent, area.height()), Qt.AlignmentFlag.AlignCenter, sign)
        if doubt := _doubt(review, number):
            mark, mark_colour = FLAG_MARKS[doubt]
            painter.setPen(QColor(mark_colour))
            painter.drawText(
                area.adjusted(0, 0, -4, 0), Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, mark
            )
            area = area.adjusted(0, 0, -metrics.height(), 0)
        task = sample.task if _shows_details(review) else None
        name = metrics.elidedText(sample.id, Qt.TextElideMode.ElideMiddle, area.width() - indent - 4)
        for text, pen in (
            (name, theme.TEXT),
            (" ".join((task or sample.question[:80]).split()), theme.QUIET),
        ):
            rest = area.adjusted(indent, 0, -4, 0)
            painter.setPen(QColor(pen))
            painter.drawText(
                rest,
                Qt.AlignmentFlag.AlignVCenter,
                metrics.elidedText(text, Qt.TextElideMode.ElideRight, rest.width()),
            )
            indent += metrics.horizontalAdvance(text) + 8


class _Progress(QWidget):
    """Not a QProgressBar, which repaints the window at once, halfway through a change of sample."""

    share = 0.0

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(4)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().button())
            painter.fillRect(0, 0, round(self.width() * self.share), self.height(), QColor(theme.ACCENT))


class QueuePanel(QWidget):
    def __init__(self, home: QWidget) -> None:
        """The keyboard's focus goes back to `home` after a search."""
        super().__init__()
        self.review: Review | None = None
        self._home = home
        self._shown_position = 0
        self._flags_version: object = None
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._typing = QTimer(self, singleShot=True, interval=200)
        self._typing.timeout.connect(self._apply)
        self.search.textEdited.connect(lambda: self._typing.start())
        self.search.installEventFilter(self)
        self.filters = {name: self._filter_box() for name in ("state", "reason", *FACETS)}
        _offer(self.filters["state"], "All samples", (TO_DO, *STATES))
        self._more = QWidget()
        self._more.setLayout(column(*list(self.filters.values())[1:]))
        self._more.hide()
        self.more_button = tool_button("More", tip="More filters")
        self.more_button.setCheckable(True)
        self.more_button.toggled.connect(self._more.setVisible)
        self.flag_filter, self._checks = self._filter_box(), [""]
        self.flagged_first = tool_button("⚑ First", self._apply, "Put flagged samples first")
        self.flagged_first.setCheckable(True)
        self._rows = _Rows(self)
        self.list = self._list()
        self.list.pressed.connect(self._go_to)
        self.progress_text, self._progress = label(role="quiet", wrap=True), _Progress()
        top = row(self.filters["state"], self.more_button)
        flags = row(self.flag_filter, self.flagged_first)
        self.setLayout(
            column(
                self.search, top, flags, self._more, self.list, self._progress, self.progress_text, margin=6
            )
        )

    def load_facets(self) -> None:
        assert self.review
        for facet in FACETS:
            values = self.review.work.project.samples.values_of(facet)
            _offer(self.filters[facet], f"Any {facet}", values)
            self.filters[facet].setVisible(len(values) > 1 and _shows_details(self.review))
        self.search.setEnabled(_shows_details(self.review))

    def show_queue(self) -> None:
        assert self.review
        wanted = self.review.queue.filter
        if self.search.text() != wanted.text:
            self.search.setText(wanted.text)
        # A newer version may have left the queue filtered by a reason of its own.
        _offer(self.filters["reason"], "Any reason", dict.fromkeys(filter(None, (*Reason, wanted.reason))))
        for name, value in (
            dict.fromkeys(FACETS, "") | wanted.facets | {"state": wanted.state, "reason": wanted.reason}
        ).items():
            self.filters[name].setCurrentIndex(max(self.filters[name].findText(value), 0))
        if wanted.facets or wanted.reason:
            self.more_button.setChecked(True)
        self.flagged_first.setChecked(wanted.flagged_first)
        self._checks = [""]
        self._offer_flags()
        self._rows.beginResetModel()
        self._rows.review, self._rows.count = self.review, len(self.review.queue)
        self._rows.endResetModel()

    def _offer_flags(self) -> None:
        assert self.review
        wanted, checks = self.review.queue.filter, self.review.work.flags.checks()
        if checks == self._checks:
            return
        self._checks = checks
        _offer(self.flag_filter, "By flag…", dict.fromkeys(filter(None, (ANY_FLAG, *checks, wanted.flag))))
        self.flag_filter.setCurrentIndex(max(self.flag_filter.findText(wanted.flag), 0))
        self.flag_filter.view().setMinimumWidth(self.flag_filter.view().sizeHintForColumn(0) + 24)
        for widget in (self.flag_filter, self.flagged_first):
            widget.setVisible(bool(checks or wanted.flag) and _shows_details(self.review))

    def refresh(self) -> None:
        assert self.review
        self._offer_flags()
        if self._flags_version != self.review.work.flags.version:
            self._flags_version = self.review.work.flags.version
            self.list.viewport().update()
        queue = self.review.queue
        height = self.fontMetrics().height() + 8
        if height != self.list.verticalHeader().defaultSectionSize():
            self.list.verticalHeader().setDefaultSectionSize(height)
        for position in (self._shown_position, queue.position):
            self.list.update(self._rows.index(position))
        self._shown_position = queue.position
        self.list.scrollTo(self._rows.index(queue.position))
        self._progress.share = queue.decided / max(len(queue), 1)
        self._progress.update()
        place = f"{queue.position + 1:,} of {len(queue):,} · {queue.decided:,} done"
        self.progress_text.setText(place if len(queue) else "No sample matches")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.key() in _LEAVING_KEYS
        ):
            self._apply()
            self._home.setFocus()
            return True
        return False

    def _go_to(self, index: QModelIndex) -> None:
        self._home.setFocus()
        if self.review:
            self.review.go_to(index.row())

    def _apply(self) -> None:
        self._typing.stop()
        chosen = {
            name: box.currentText() if box.currentIndex() > 0 else "" for name, box in self.filters.items()
        }
        facets: dict[str, str] = {facet: chosen[facet] for facet in FACETS if chosen[facet]}
        flag = self.flag_filter.currentText() if self.flag_filter.currentIndex() > 0 else ""
        first = self.flagged_first.isChecked()
        wanted = SampleFilter(self.search.text(), facets, chosen["state"], chosen["reason"], flag, first)
        if self.review is None:
            return
        if first and not self.review.queue.filter.flagged_first:
            self.review.start_over(wanted)
        else:
            self.review.set_filter(wanted)

    def _filter_box(self) -> QComboBox:
        box = QComboBox(minimumContentsLength=6, maxVisibleItems=25)
        box.setStyleSheet("combobox-popup: 0")  # A list that scrolls, for thousands of patients.
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        box.activated.connect(lambda: self._apply())
        return box

    def _list(self) -> QTableView:
        """A table with fixed rows, because a list view lays out every one of half a million."""
        view = QTableView(showGrid=False)
        view.setModel(self._rows)
        view.setItemDelegate(_RowPainter(self._rows))
        view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        view.setSelectionMode(QTableView.SelectionMode.NoSelection)
        view.setFrameShape(QTableView.Shape.NoFrame)
        view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        view.horizontalHeader().hide()
        view.verticalHeader().hide()
        return view


def _offer(box: QComboBox, anything: str, values: Iterable[str]) -> None:
    box.clear()
    box.addItem(anything)
    box.addItems(list(values))
