"""Wrapped words that change with each question."""

from functools import lru_cache
from math import ceil

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QResizeEvent, QTextCharFormat, QTextLayout
from PySide6.QtWidgets import QLabel, QSizePolicy

_Words = tuple[str, str, str]  # Plain, bold, and plain again.
_LINE_SEPARATOR = "\u2028"


class Paragraph(QLabel):
    """Qt's own label sets each new text at several trial widths, and has all around it laid out again.

    This one sets it once, and leaves the layout alone unless its height changes.
    """

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("role", role)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self._words: _Words | None = ("", "", "")  # None while it shows markup, which is left to Qt.

    def text(self) -> str:
        return super().text() if self._words is None else "".join(self._words)

    def setText(self, text: str, bold: str = "", ending: str = "") -> None:
        """All three are plain text."""
        before, words = self._words, (text, bold, ending)
        if words == before:
            return
        self._words = words
        if before is None:
            self.clear()
            self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAccessibleName(self.text())
        self.update()
        font, width = self.font(), self.width()
        if before is None or _typeset(before, font, width)[1] != _typeset(words, font, width)[1]:
            self.updateGeometry()

    def set_markup(self, markup: str) -> None:
        """Users' words in it must be escaped."""
        self._words = None
        self.setAccessibleName("")
        self.setTextFormat(Qt.TextFormat.RichText)
        super().setText(markup)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def heightForWidth(self, width: int) -> int:
        if self._words is None:
            return super().heightForWidth(width)
        return _typeset(self._words, self.font(), width)[1]

    def resizeEvent(self, event: QResizeEvent) -> None:
        """For any other width, the layout may remember the height of an earlier text."""
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._words is None:
            super().paintEvent(event)
            return
        lines, height = _typeset(self._words, self.font(), self.width())
        with QPainter(self) as painter:
            lines.draw(painter, QPointF(0, max((self.height() - height) // 2, 0)))


@lru_cache(maxsize=256)
def _typeset(words: _Words, font: QFont, width: int) -> tuple[QTextLayout, int]:
    """The lines, and their height."""
    plain, bold, _ = words
    lines = QTextLayout("".join(words).replace("\n", _LINE_SEPARATOR), font)
    lines.setCacheEnabled(True)
    if bold:
        stress, stressed = QTextCharFormat(), QTextLayout.FormatRange()
        stress.setFontWeight(QFont.Weight.Bold)
        stressed.start, stressed.length, stressed.format = _length(plain), _length(bold), stress
        lines.setFormats([stressed])
    height = 0
    lines.beginLayout()
    while (line := lines.createLine()).isValid():
        line.setLineWidth(width)
        line.setPosition(QPointF(0, height))
        height += ceil(line.height())
    lines.endLayout()
    return lines, height


def _length(text: str) -> int:
    """Qt counts in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
