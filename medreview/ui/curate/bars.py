"""The overview's two small drawings. The figures that they show always stand beside them in words."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from medreview.stats.intervals import Estimate
from medreview.ui.widgets import theme

_DOT = 4.5


class PartsBar(QWidget):
    def __init__(self, parts: Sequence[tuple[int, str]], height: int) -> None:
        """Each part is a count and a colour."""
        super().__init__()
        self._parts = [(count, colour) for count, colour in parts if count]
        self.setFixedHeight(height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        total, left, outline = sum(count for count, _ in self._parts), 0.0, QPainterPath()
        outline.addRoundedRect(QRectF(self.rect()), 3, 3)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipPath(outline)
            for count, colour in self._parts:
                width = self.width() * count / total
                painter.fillRect(QRectF(left, 0, width, self.height()), QColor(colour))
                left += width


class IntervalBar(QWidget):
    """A share and its interval on a scale from 0 to `most`, with the limit as a dotted line."""

    def __init__(self, share: Estimate, limit: float, most: float, colour: str) -> None:
        super().__init__()
        self._share, self._limit, self._most, self._colour = share, limit, most, colour
        self.setMinimumSize(40, 28)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        share, faint = self._share, QColor(self._colour)
        faint.setAlpha(120)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.DIVIDER), 2))
            painter.drawLine(self._at(0), self._at(self._most))
            painter.setPen(QPen(QColor(theme.QUIET), 1, Qt.PenStyle.DotLine))
            across = self._at(self._limit).x()
            painter.drawLine(QLineF(across, 0, across, self.height()))
            if share.value is None or share.low is None or share.high is None:
                return
            painter.setPen(QPen(faint, 6, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            painter.drawLine(self._at(share.low), self._at(share.high))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self._colour))
            painter.drawEllipse(self._at(share.value), _DOT, _DOT)

    def _at(self, share: float) -> QPointF:
        return QPointF(_DOT + (self.width() - 2 * _DOT) * min(share / self._most, 1), self.height() / 2)
