"""The bar across the window: the menu, the pages, how far the reader is, and whether their work is saved."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QLabel, QProgressBar, QToolButton, QWidget

from medreview.domain.wording import counted
from medreview.ui.shell.main_menu import MainMenu
from medreview.ui.widgets import theme
from medreview.ui.widgets.actions import Actions
from medreview.ui.widgets.basic import (
    STRETCH,
    divider,
    label,
    plain_caption,
    plain_tip,
    row,
    set_role,
    set_tone,
    show_text,
    tool_button,
)
from medreview.ui.widgets.icons import icon

if TYPE_CHECKING:
    from medreview.review.loop import Review

PAGES = {"page.review": "Review", "page.curate": "Curate", "page.models": "Models"}
PACKET = {"instructions": "Instructions", "finish": "Finish…"}
_ROOM_FOR_ALL = 1150  # A laptop at 200% has less, and gets icons in place of some words.
_LONGEST_NAME = 150
_SLACK = 4  # Digits differ in width.
_SAVE_STATES = {
    "Saved": ("check", "", "Every verdict and edit is in the project’s file."),
    "Draft saved": ("pencil-simple", "", "Your edits are kept, but count only once you give a verdict."),
    "Saving…": ("dots-three", "", "Your latest work is being written."),
    "Not saved": ("warning", "red", "Your latest work is not in the project’s file."),
}


class _SteadyLabel(QLabel):
    """It changes at each verdict. Unless its size is fixed, Qt then lays the whole window out again."""

    def __init__(self, role: str, room_for: str = "") -> None:
        super().__init__()
        self._room_for = room_for
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def setText(self, text: str) -> None:
        super().setText(text)
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit()

    def _fit(self) -> None:
        metrics = self.fontMetrics()
        needed = max(map(metrics.horizontalAdvance, (self.text(), self._room_for))) + 1
        if not (needed <= self.minimumWidth() <= needed + 2 * _SLACK and self.height() == metrics.height()):
            self.setFixedSize(needed + _SLACK, metrics.height())


class SaveState(QWidget):
    """It asks the review itself, so that what it says cannot outlive the facts."""

    def __init__(self) -> None:
        super().__init__()
        self._review: Review | None = None
        self._is_file_lost = False
        self._sign, self.words = label(), _SteadyLabel("quiet", room_for="Saving…")
        self._sign.setFixedSize(16, 16)
        self.setLayout(row(self._sign, self.words, STRETCH, spacing=5))
        # Drafts are written at each key, and a word that flickered with them would tire the eye.
        self._soon = QTimer(self, singleShot=True, interval=150)
        self._soon.timeout.connect(lambda: self._say(counting_drafts=True))
        self.hide()

    def follow(self, review: "Review | None") -> None:
        self._review = review
        self._say(counting_drafts=False)

    def set_file_lost(self, is_lost: bool) -> None:
        self._is_file_lost = is_lost
        self._say(counting_drafts=False)

    def _say(self, counting_drafts: bool) -> None:
        review = self._review
        self.setVisible(review is not None)
        if review is None:
            return
        work = review.work
        if not (work.all_written or self._soon.isActive()):
            self._soon.start()
        is_slow = counting_drafts or self.words.text() in ("Saving…", "Not saved")
        if review.save_failed or work.problem or self._is_file_lost:
            state = "Not saved"
        elif review.saving or (is_slow and not work.all_written):
            state = "Saving…"
        elif review.has_draft:
            state = "Draft saved"
        else:
            state = "Saved"
        if state != self.words.text():
            sign, tone, tip = _SAVE_STATES[state]
            self._sign.setPixmap(icon(sign, theme.RED.text if tone else theme.QUIET).pixmap(16))
            self.words.setText(state)
            set_tone(self.words, tone)
            self.setToolTip(tip)


class _ReadAndSettled(QProgressBar):
    settled = 0  # It follows what was read, in a dimmer blue.

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.settled:
            each = self.width() / self.maximum()
            with QPainter(self) as painter:
                span = QRectF(self.value() * each, 0, self.settled * each, self.height())
                painter.fillRect(span, QColor(theme.SETTLED))


class TopBar(QFrame):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("topBar")
        self.menu = MainMenu(actions, self)
        self.menu_button = _with_icon(tool_button("Menu", tip="Menu"), "list")
        self.menu_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        self.menu_button.setMenu(self.menu)
        self.menu_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        actions.bind({"menu": self.menu_button.showMenu})
        self._name = label("MedReview", "title")
        self._name.setMinimumWidth(138)  # The pages then start where the images do.
        self.buttons = {each: actions.button(each, text, "page") for each, text in (PAGES | PACKET).items()}
        self.round, self.count = label(role="secondary"), _SteadyLabel("secondary")
        self.bar = _ReadAndSettled(textVisible=False)
        self.bar.setFixedWidth(96)
        self._progress = QWidget()
        self._progress.setLayout(row(self.round, self.bar, self.count, divider(upright=True), spacing=10))
        self.save_state = SaveState()
        self.keys = _with_icon(tool_button("Keys", actions["help"].trigger, "Keys and mouse"), "keyboard")
        self.reader = _with_icon(tool_button("", actions["reader"].trigger), "user-circle")
        tabs = row(*self.buttons.values(), spacing=4)
        status = (self._progress, self.save_state, self.keys, self.reader)
        layout = row(self.menu_button, self._name, tabs, STRETCH, *status, spacing=8)
        layout.setContentsMargins(8, 5, 8, 6)
        self.setLayout(layout)
        for widget in (*self.buttons.values(), self._progress, self.reader):
            widget.hide()
        self._review: Review | None = None

    def show_project(self, reader: str, is_packet: bool) -> None:
        self.menu.is_for_packet = is_packet
        for each, button in self.buttons.items():
            button.setVisible((each in PACKET) == is_packet)
        self.reader.setText(plain_caption(self._shortened(reader)))
        advice = "" if is_packet else " Click to change the reader."
        self.reader.setToolTip(plain_tip(f"You are reading as {reader}.{advice}"))
        self.reader.show()

    def show_review(self, review: "Review | None") -> None:
        """Called at each change in the review on screen. None on the other pages."""
        self._review = review
        self.save_state.follow(review)
        self._progress.setVisible(review is not None and review.progress.total > 0)
        if review is None:
            return
        progress = review.progress
        show_text(self.round, "" if self._is_narrow else self._shortened(progress.title))
        self.bar.setRange(0, progress.total)
        if progress.settled != self.bar.settled:
            self.bar.settled = progress.settled
            self.bar.update()
        if progress.done != self.bar.value():
            # Otherwise the bar paints at once, and with it the whole window before that is laid out.
            self.bar.setUpdatesEnabled(False)
            self.bar.setValue(progress.done)
            self.bar.setUpdatesEnabled(True)
        total = f"{progress.total:,}" if self._is_narrow else counted(progress.total, "question")
        if progress.settled:
            self.count.setText(f"{progress.done:,} read, {progress.settled:,} settled of {total}")
        else:
            self.count.setText(f"{progress.done:,} of {total}")
        is_finished = progress.done == progress.total and not review.queue.filter.hides_any
        set_role(self.buttons["finish"], "primary" if is_finished else "page")

    def minimumSizeHint(self) -> QSize:
        """It sheds words as the window narrows, so it must not hold the window wide."""
        return QSize(0, super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        for widget in (self._name, self.bar):
            widget.setHidden(self._is_narrow)
        style = Qt.ToolButtonStyle
        self.keys.setToolButtonStyle(
            style.ToolButtonIconOnly if self._is_narrow else style.ToolButtonTextBesideIcon
        )
        self.show_review(self._review)

    @property
    def _is_narrow(self) -> bool:
        return self.width() < theme.scaled(_ROOM_FOR_ALL)

    def _shortened(self, text: str) -> str:
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _LONGEST_NAME)


def _with_icon(button: QToolButton, name: str) -> QToolButton:
    button.setIcon(icon(name))
    button.setIconSize(QSize(20, 20))
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button
