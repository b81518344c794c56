"""Charts in which every mark stands for samples, and a click opens them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from medreview.domain.verdict import Verdict
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import plain_tip

OpenSamples = Callable[[str, Sequence[int]], object]  # Gets a title, and sample numbers.
_LEFT, _CENTRE = Qt.AlignmentFlag.AlignVCenter, Qt.AlignmentFlag.AlignCenter


@dataclass(frozen=True)
class ChartMark:
    area: QRectF
    title: str
    samples: Sequence[int]


@dataclass(frozen=True)
class Interval:
    name: str
    text: str
    value: float | None
    low: float | None
    high: float | None
    samples: Sequence[int]


class Chart(QWidget):
    def __init__(self, open_samples: OpenSamples) -> None:
        super().__init__()
        self._open = open_samples
        self.marks: list[ChartMark] = []
        self.setMouseTracking(True)

    @property
    def line(self) -> int:
        return self.fontMetrics().height() + 12

    def set_rows(self, count: int) -> None:
        self.setFixedHeight(count * self.line + 2)
        self.update()

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def text(
        self,
        painter: QPainter,
        area: QRectF,
        text: str,
        colour: str = theme.TEXT,
        align: Qt.AlignmentFlag = _LEFT,
    ) -> None:
        painter.setPen(QColor(colour))
        shortened = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(area.width()) - 2)
        painter.drawText(area, align, shortened)

    def paintEvent(self, event: QPaintEvent) -> None:
        self.marks = []
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if mark := self._mark_at(event):
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            self.setToolTip(plain_tip(f"{mark.title}\nSamples: {len(mark.samples):,}"))
        else:
            self.unsetCursor()
            self.setToolTip("")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if mark := self._mark_at(event):
            self._open(mark.title, mark.samples)

    def _mark_at(self, event: QMouseEvent) -> ChartMark | None:
        return next(
            (mark for mark in self.marks if mark.samples and mark.area.contains(event.position())), None
        )


class IntervalChart(Chart):
    """One row for each figure: its name, a dot with its interval, and its numbers."""

    rows: Sequence[Interval] = ()

    def show_rows(self, rows: Sequence[Interval]) -> None:
        self.rows = rows
        self.set_rows(len(rows) + 1)

    def draw(self, painter: QPainter) -> None:
        width, line = self.width(), self.line
        lowest = -1 if any((row.low or row.value or 0) < 0 for row in self.rows) else 0

        def x(value: float) -> float:
            return width * (0.42 + 0.24 * (max(value, lowest) - lowest) / (1 - lowest))

        for tick in (lowest, (lowest + 1) / 2, 1):
            painter.setPen(QColor(theme.BORDER))
            painter.drawLine(QPointF(x(tick), 0), QPointF(x(tick), line * len(self.rows)))
            below = QRectF(x(tick) - 20, line * len(self.rows), 40, line)
            self.text(painter, below, f"{tick:g}", theme.QUIET, _CENTRE)
        for at, row in enumerate(self.rows):
            top, middle = at * line, (at + 0.5) * line
            self.marks.append(ChartMark(QRectF(0, top, width, line), row.name, row.samples))
            self.text(painter, QRectF(0, top, width * 0.41, line), row.name)
            colour = theme.QUIET if row.value is None else theme.TEXT
            self.text(painter, QRectF(width * 0.68, top, width * 0.32, line), row.text, colour)
            painter.setPen(QPen(QColor(theme.ACCENT), 2))
            painter.setBrush(QColor(theme.ACCENT))
            if row.low is not None and row.high is not None:
                painter.drawLine(QPointF(x(row.low), middle), QPointF(x(row.high), middle))
            if row.value is not None:
                painter.drawEllipse(QPointF(x(row.value), middle), 3, 3)


class VerdictBars(Chart):
    """Each reader's verdicts, as shares of their reads."""

    rows: Sequence[tuple[str, dict[Verdict, list[int]]]] = ()

    def show_rows(self, rows: Sequence[tuple[str, dict[Verdict, list[int]]]]) -> None:
        self.rows = rows
        self.set_rows(len(rows))

    def draw(self, painter: QPainter) -> None:
        for at, (name, verdicts) in enumerate(self.rows):
            left, top, total = self.width() * 0.3, at * self.line, sum(map(len, verdicts.values()))
            self.text(painter, QRectF(0, top, left, self.line), name)
            present = {verdict: samples for verdict, samples in verdicts.items() if samples}
            room = self.width() - left - 46 * len(present)  # Even one sample's mark can be read and clicked.
            for verdict, samples in present.items():
                sign, colour = theme.VERDICT_MARKS[verdict]
                area = QRectF(left, top + 1, 45 + room * len(samples) / total, self.line - 2)
                painter.fillRect(area, QColor(colour))
                self.text(painter, area, f"{sign} {len(samples)}", theme.PANEL, _CENTRE)
                self.marks.append(ChartMark(area, f"{name}: {verdict}", samples))
                left = area.right() + 1


class PairTable(Chart):
    """Two readers' verdicts against each other."""

    readers: tuple[str, str] = ("", "")
    table: Sequence[Sequence[Sequence[int]]] = ()

    def show_pair(self, readers: tuple[str, str], table: Sequence[Sequence[Sequence[int]]]) -> None:
        self.readers, self.table = readers, table
        self.set_rows(len(table) + 1)

    def draw(self, painter: QPainter) -> None:
        cell, line = self.width() / 4, self.line
        most = max((len(samples) for cells in self.table for samples in cells), default=1)
        for at, (first, cells) in enumerate(zip(Verdict, self.table, strict=False), start=1):
            name = f"{theme.VERDICT_MARKS[first][0]} {first}"
            self.text(painter, QRectF(0, at * line, cell, line), name, theme.QUIET)
            self.text(painter, QRectF(at * cell, 0, cell, line), name, theme.QUIET, _CENTRE)
            for place, (second, samples) in enumerate(zip(Verdict, cells, strict=True), start=1):
                area, shade = QRectF(place * cell, at * line, cell - 2, line - 2), QColor(theme.ACCENT)
                shade.setAlphaF(0.06 + 0.5 * (len(samples) / max(most, 1)) ** 0.5)
                painter.fillRect(area, shade)
                self.text(painter, area, str(len(samples)), align=_CENTRE)
                self.marks.append(
                    ChartMark(area, f"{self.readers[0]}: {first}; {self.readers[1]}: {second}", samples)
                )
