"""Buttons that show their key."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from medreview.ui.widgets import theme
from medreview.ui.widgets.actions import Actions

PLAIN = theme.Tone(theme.TEXT, theme.BUTTON, theme.BORDER)
_CENTRED = Qt.AlignmentFlag.AlignCenter
_LEFT = Qt.AlignmentFlag.AlignVCenter


class KeyButton(QAbstractButton):
    """A line in a list of choices: an action's key, then its name."""

    def __init__(self, actions: Actions, action_id: str, text: str) -> None:
        super().__init__()
        self._actions, self._id = actions, action_id
        self.is_chosen = False
        self.setText(text)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self.run)
        actions.keys_changed.connect(self.update)

    def key(self) -> str:
        return self._actions.key(self._id)

    def run(self) -> None:
        self._actions[self._id].trigger()

    def set_chosen(self, chosen: bool) -> None:
        if chosen != self.is_chosen:
            self.is_chosen = chosen
            self.update()

    def sizeHint(self) -> QSize:
        words = self.fontMetrics().horizontalAdvance(self.text())
        return QSize(words + self._cap_width() + 12, theme.scaled(26))

    def minimumSizeHint(self) -> QSize:
        return QSize(self.sizeHint().width() * 3 // 4, theme.scaled(19))

    def paintEvent(self, event: QPaintEvent) -> None:
        tone = theme.BLUE if self.is_chosen else PLAIN
        with QPainter(self) as painter:
            if self.is_chosen or self.underMouse():
                draw_plate(painter, self.rect().adjusted(0, 1, -2, -1), tone.fill, tone.fill, 6)
            self._draw_cap(painter, 2, tone, "✓" if self.is_chosen else self.key())
            words = self.rect().adjusted(self._cap_width() + 8, 0, 0, 0)
            painter.setFont(self.font())
            painter.drawText(
                words,
                _LEFT,
                self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, words.width()),
            )

    def _cap_width(self) -> int:
        return max(theme.scaled(18), theme.text_width(self.key(), 11, 500) + 8)

    def _draw_cap(self, painter: QPainter, left: int, tone: theme.Tone, text: str) -> None:
        side = theme.scaled(18)
        cap = QRect(left, (self.height() - side) // 2, self._cap_width(), side)
        draw_plate(painter, cap, "transparent", tone.border, 4)
        painter.setPen(QColor(tone.text))
        painter.setFont(theme.font(11, 500))
        painter.drawText(cap, _CENTRED, text)


class DecisionButton(KeyButton):
    """A filled button, with its key after its name. In a narrow column the key gives way."""

    def __init__(
        self, actions: Actions, action_id: str, text: str, tone: theme.Tone = PLAIN, height: int = 44
    ) -> None:
        super().__init__(actions, action_id, text)
        self._tone, self._height = tone, height
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(self._words_width() + self._cap_width() + 24, theme.scaled(self._height))

    def minimumSizeHint(self) -> QSize:
        return QSize(self._words_width() + 8, theme.scaled(self._height))

    def paintEvent(self, event: QPaintEvent) -> None:
        tone, words = self._tone, self._words_width()
        whole = words + 7 + self._cap_width()
        shows_key = bool(self.key()) and whole + 8 <= self.width()
        left = (self.width() - (whole if shows_key else words)) // 2
        with QPainter(self) as painter:
            border = tone.text if self.is_chosen or self.underMouse() else tone.border
            draw_plate(painter, self.rect(), tone.border if self.is_chosen else tone.fill, border, 6)
            if self.is_chosen:
                tone = theme.Tone(theme.TEXT, tone.fill, tone.text)
            painter.setPen(QColor(tone.text))
            painter.setFont(theme.font(13, 500))
            painter.drawText(self.rect().adjusted(left, 0, 0, 0), _LEFT, self.text())
            if shows_key:
                self._draw_cap(painter, left + words + 7, tone, self.key())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """After the first click, another question is open."""

    def _words_width(self) -> int:
        return theme.text_width(self.text(), 13, 500)


class QuickButton(DecisionButton):
    """A small one in the card, which corrects the answer and saves."""

    def __init__(self, actions: Actions, action_id: str, text: str) -> None:
        super().__init__(actions, action_id, text, height=28)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def key(self) -> str:
        return super().key().replace("Shift+", "⇧").replace("Enter", "↵")


def draw_plate(painter: QPainter, area: QRect, fill: str, border: str, radius: int) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(border))
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(QRectF(area).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)
