"""Each run's accuracy against something else that is known of it. A click opens the run's samples."""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from medreview.scoring.figure import RunPlot, RunPoint
from medreview.scoring.report.plots import accuracy_axis, label_places, x_axis
from medreview.ui.models.grid_view import OpenSamples
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import plain_tip

_REACH = 10  # Pixels from a point at which a click still means it.
_Align = Qt.AlignmentFlag


class RunPlotView(QWidget):
    def __init__(self, figure: RunPlot, open_samples: OpenSamples) -> None:
        super().__init__(mouseTracking=True)
        self.figure, self._open = figure, open_samples
        self._left, self._right, self._ticks = x_axis(figure)
        self._bottom, self._top = accuracy_axis(figure)
        self.setAccessibleName(figure.title)
        self.setFixedHeight(theme.scaled(340))
        self.setMaximumWidth(theme.scaled(860))

    def place(self, x: float, accuracy: float | None) -> QPointF:
        scale = math.log if self.figure.is_log else float
        across = (scale(x) - scale(self._left)) / (scale(self._right) - scale(self._left))
        up = (100 * (accuracy or 0) - self._bottom) / (self._top - self._bottom)
        plot = self._plot
        return QPointF(plot.left() + across * plot.width(), plot.bottom() - up * plot.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint_axes(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.BLUE.border))
            for point in self.figure.points:
                if point.accuracy.low is not None:
                    painter.drawLine(
                        self.place(point.x, point.accuracy.low), self.place(point.x, point.accuracy.high)
                    )
            painter.setBrush(QColor(theme.ACCENT))
            for point in self.figure.points:
                painter.drawEllipse(self.place(point.x, point.accuracy.value), 4, 4)
            self._paint_names(painter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        near = self._near(event.position())
        lines = [f"{each.run}: {each.accuracy.text}, at {self.figure.x_text(each.x)}" for each in near[:8]]
        self.setToolTip(plain_tip("\n".join(lines)))
        self.setCursor(Qt.CursorShape.PointingHandCursor if near else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (near := self._near(event.position())):
            self._open(f"Accuracy: {near[0].run}", near[0].accuracy.samples, near[0].run)

    @property
    def _plot(self) -> QRectF:
        line = self.fontMetrics().height()
        return QRectF(self.rect()).adjusted(3 * line + 6, line / 2, -18, -2 * line - 8)

    def _near(self, place: QPointF) -> list[RunPoint]:
        def distance(point: RunPoint) -> float:
            return QLineF(place, self.place(point.x, point.accuracy.value)).length()

        return sorted((point for point in self.figure.points if distance(point) <= _REACH), key=distance)

    def _paint_axes(self, painter: QPainter) -> None:
        plot, line = self._plot, self.fontMetrics().height()
        xs = {self.place(tick, 0).x(): self.figure.x_text(tick) for tick in self._ticks}
        ys = {
            self.place(self._right, tick / 100).y(): str(tick)
            for tick in range(self._bottom, self._top + 1, 10)
        }
        painter.setPen(QColor(theme.DIVIDER))
        painter.drawLines([QLineF(x, plot.top(), x, plot.bottom()) for x in xs])
        painter.drawLines([QLineF(plot.left(), y, plot.right(), y) for y in ys])
        painter.setPen(QColor(theme.QUIET))
        for x, text in xs.items():
            painter.drawText(QRectF(x - 40, plot.bottom() + 3, 80, line), _Align.AlignCenter, text)
        for y, text in ys.items():
            painter.drawText(QRectF(0, y - line / 2, plot.left() - 6, line), _Align.AlignRight, text)
        below = QRectF(plot.left(), self.height() - line, plot.width(), line)
        painter.drawText(below, _Align.AlignCenter, self.figure.x_label)
        painter.rotate(-90)
        painter.drawText(QRectF(-plot.bottom(), 0, plot.height(), line), _Align.AlignCenter, "Accuracy, %")
        painter.rotate(90)

    def _paint_names(self, painter: QPainter) -> None:
        metrics, plot = self.fontMetrics(), self._plot
        names = [
            metrics.elidedText(each.run, Qt.TextElideMode.ElideMiddle, 220) for each in self.figure.points
        ]
        sizes = [(metrics.horizontalAdvance(name) + 4, metrics.height()) for name in names]
        points = [self.place(point.x, point.accuracy.value) for point in self.figure.points]
        area = plot.x(), plot.y(), plot.width(), plot.height()
        places = label_places([(each.x(), each.y()) for each in points], sizes, area)
        painter.setPen(QColor(theme.TEXT))
        for name, size, place in zip(names, sizes, places, strict=True):
            if place:
                painter.drawText(QRectF(*place, *size), _Align.AlignCenter, name)
