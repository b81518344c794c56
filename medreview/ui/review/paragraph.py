"""Wrapped words that change with each question."""

from math import ceil
from typing import NamedTuple
from unicodedata import bidirectional

from PySide6.QtCore import QEvent, QPointF, QSize, Qt
from PySide6.QtGui import (
    QFont,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QLabel

from medreview.ui.widgets.basic import let_wrap

_Words = tuple[str, str, str]  # Plain, bold, and plain again.
_NARROWEST = 40
_LINE_SEPARATOR = "\u2028"


class _Typeset(NamedTuple):
    height: int
    lines: QTextLayout | None = None  # None for markup.


class Paragraph(QLabel):
    """Qt's own label sets each new text at several trial widths, and has all around it laid out again.

    This one sets it once, and leaves the layout alone unless its height changes.
    It has no margin or alignment of its own.
    """

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._words: _Words | None = ("", "", "")  # None while it shows markup, which is left to Qt.
        self._by_width: dict[int, _Typeset] = {}
        self.setProperty("role", role)
        let_wrap(self)

    def text(self) -> str:
        return super().text() if self._words is None else "".join(self._words)

    def setText(self, text: str, bold: str = "", ending: str = "") -> None:
        """All three are plain text."""
        if (text, bold, ending) == self._words:
            return
        before = self._by_width.get(self.width())
        if self._words is None:
            self.clear()
            self.setTextFormat(Qt.TextFormat.PlainText)
        self._words, self._by_width = (text, bold, ending), {}
        self.setAccessibleName(self.text())
        self.update()
        if before is None or before.height != self.heightForWidth(self.width()):
            self.updateGeometry()

    def set_markup(self, markup: str) -> None:
        """Users' words in it must be escaped."""
        if not markup:
            self.setText("")
        elif self._words is not None or markup != self.text():
            self._words, self._by_width = None, {}
            self.setAccessibleName("")
            self.setTextFormat(Qt.TextFormat.RichText)
            super().setText(markup)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def heightForWidth(self, width: int) -> int:
        # A layout also asks at its own least width, where each letter would be set on a line of its own.
        return self._at(width).height if width >= _NARROWEST else self.minimumSizeHint().height()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._by_width = {}
        super().changeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """For any other width, the layout may remember the height of an earlier text."""
        if (width := event.size().width()) != event.oldSize().width():
            self._by_width = {width: self._at(width)}
            self.updateGeometry()

    def paintEvent(self, event: QPaintEvent) -> None:
        height, lines = self._at(self.width())
        if lines is None:
            super().paintEvent(event)
            return
        with QPainter(self) as painter:
            lines.draw(painter, QPointF(0, max((self.height() - height) // 2, 0)))

    def _at(self, width: int) -> _Typeset:
        if width not in self._by_width:
            self.ensurePolished()  # The style sheet gives it its font.
            if self._words is None:
                self._by_width[width] = _Typeset(super().heightForWidth(width))
            else:
                self._by_width[width] = _typeset(self._words, self.font(), width)
        return self._by_width[width]


def _typeset(words: _Words, font: QFont, width: int) -> _Typeset:
    plain, bold, ending = (part.replace("\r", "").replace("\n", _LINE_SEPARATOR) for part in words)
    lines, wrapping = QTextLayout(plain + bold + ending, font), QTextOption()
    wrapping.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    if _reads_leftwards(lines.text()):
        wrapping.setAlignment(Qt.AlignmentFlag.AlignRight)
    lines.setTextOption(wrapping)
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
    return _Typeset(height, lines)


def _reads_leftwards(text: str) -> bool:
    """Its first letter tells, as in Unicode's bidirectional algorithm."""
    return next((kind != "L" for kind in map(bidirectional, text) if kind in ("L", "R", "AL")), False)


def _length(text: str) -> int:
    """Qt counts in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
