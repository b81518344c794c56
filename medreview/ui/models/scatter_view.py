"""Predicted against true values. A click opens a point's sample, and a drag all those that it encloses."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from medreview.imaging.grid import Array
from medreview.scoring.figure import Scatter
from medreview.ui.models.grid_view import OpenSamples
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import plain_tip

_SIGNS = "●▲■◆✚"
_REACH = 6  # Pixels from a point at which a click still means it.
_Align = Qt.AlignmentFlag


def run_marks(runs: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Each run's sign and colour. More runs than signs cannot be told apart, and look alike."""
    if len(runs) > len(_SIGNS):
        return dict.fromkeys(runs, ("●", theme.ACCENT))
    return dict(zip(runs, zip(_SIGNS, theme.READERS, strict=False), strict=False))


class ScatterView(QWidget):
    def __init__(self, figure: Scatter, marks: dict[str, tuple[str, str]], open_samples: OpenSamples) -> None:
        super().__init__(mouseTracking=True)
        self.figure, self._marks, self._open = figure, marks, open_samples
        self._values = np.array([(point.x, point.y) for point in figure.points], float).reshape(-1, 2)
        self._runs = np.array([point.run for point in figure.points])
        self._shown = np.arange(len(self._values))
        self._drag: QRectF | None = None
        self._low, self._high, self._is_log = _axis(self._values)
        self.setAccessibleName(figure.title)
        self.setFixedHeight(290)

    def show_run(self, run: str | None) -> None:
        self._shown = np.flatnonzero(self._runs == run) if run else np.arange(len(self._values))
        self.update()

    def places(self, values: Array) -> Array:
        """In pixels. What lies beyond the axes is drawn on their edge."""
        low, high = self._low, self._high
        values = values.clip(low, high)
        if self._is_log:
            values, low, high = np.log(values), np.log(low), np.log(high)
        plot = self._plot
        offsets = (values - low) / (high - low) * (plot.width(), -plot.height())
        return np.asarray(np.add(offsets, (plot.left(), plot.bottom())))

    def paintEvent(self, event: QPaintEvent) -> None:
        plot, line = self._plot, self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.fillRect(plot, self.palette().base())
            ticks = _ticks(self._low, self._high, self._is_log)
            for tick, (x, y) in zip(ticks, self.places(np.column_stack([ticks, ticks])), strict=True):
                painter.setPen(QColor(theme.DIVIDER))
                painter.drawLines(
                    [QLineF(x, plot.top(), x, plot.bottom()), QLineF(plot.left(), y, plot.right(), y)]
                )
                painter.setPen(QColor(theme.QUIET))
                painter.drawText(QRectF(x - 40, plot.bottom() + 2, 80, line), _Align.AlignCenter, f"{tick:g}")
                painter.drawText(
                    QRectF(0, y - line / 2, plot.left() - 5, line), _Align.AlignRight, f"{tick:g}"
                )
            below = QRectF(plot.left(), plot.bottom() + line + 2, plot.width(), line)
            x_label = f"{self.figure.x_label}, log scale" if self._is_log else self.figure.x_label
            painter.drawText(below, _Align.AlignCenter, x_label)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.QUIET), 1, Qt.PenStyle.DashLine))
            painter.drawLine(plot.bottomLeft(), plot.topRight())
            places, runs = self.places(self._values[self._shown]), self._runs[self._shown]
            for run, (sign, colour) in self._marks.items():
                painter.setPen(QColor(colour))
                for x, y in np.unique((places[runs == run] / 2).round() * 2, axis=0).tolist():
                    painter.drawText(QRectF(x - 10, y - 11, 20, 20), _Align.AlignCenter, sign)
            painter.setPen(QColor(theme.QUIET))
            if self._drag is not None:
                painter.drawRect(self._drag)
            painter.rotate(-90)
            painter.drawText(
                QRectF(-plot.bottom(), 0, plot.height(), line), _Align.AlignCenter, self.figure.y_label
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drag = QRectF(event.position(), event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag is not None:
            self._drag.setBottomRight(event.position())
            self.update()
            return
        near = [self.figure.points[at] for at in self._near(event.position())[:6]]
        self.setToolTip(plain_tip("\n".join(f"{each.run}: {each.y:g}, truly {each.x:g}" for each in near)))
        self.setCursor(Qt.CursorShape.PointingHandCursor if near else Qt.CursorShape.CrossCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag is None:
            return
        area, self._drag = QRectF(self._drag.topLeft(), event.position()).normalized(), None
        self.update()
        if max(area.width(), area.height()) < _REACH:
            chosen = self._near(event.position())
        else:
            places = self.places(self._values[self._shown])
            inside = (places >= (area.left(), area.top())) & (places <= (area.right(), area.bottom()))
            chosen = self._shown[inside.all(axis=1)].tolist()
        if points := [self.figure.points[at] for at in chosen]:
            self._open(self.figure.title, list(dict.fromkeys(each.sample for each in points)), points[0].run)

    @property
    def _plot(self) -> QRectF:
        line = self.fontMetrics().height()
        return QRectF(self.rect()).adjusted(
            line + self.fontMetrics().horizontalAdvance("00000") + 6, 8, -18, -2 * line - 6
        )

    def _near(self, place: QPointF) -> list[int]:
        """The nearest first."""
        distances = np.hypot(*(self.places(self._values[self._shown]) - (place.x(), place.y())).T)
        near = np.flatnonzero(distances <= _REACH)
        return list(self._shown[near[np.argsort(distances[near], kind="stable")]].tolist())


def _axis(values: Array) -> tuple[float, float, bool]:
    """Its ends, and whether it is logarithmic. One wild prediction must not squash all the others."""
    if not len(values):
        return 0, 1, False
    low, high = float(values[:, 0].min()), float(values[:, 0].max())
    if low > 0 and high > 100 * low:
        return low / 3, high * 3, True
    reach = max(high - low, abs(high), abs(low)) or 1
    low, high = max(float(values.min()), low - reach), min(float(values.max()), high + reach)
    margin = (high - low or reach) * 0.06
    return low - margin, high + margin, False


def _ticks(low: float, high: float, is_log: bool) -> Array:
    if is_log:
        powers = np.arange(np.ceil(np.log10(low)), np.log10(high))
        return 10.0 ** powers[:: len(powers) // 7 + 1]
    steps = 10 ** np.floor(np.log10((high - low) / 5)) * np.array([1, 2, 5, 10])
    step = steps[np.argmax(steps >= (high - low) / 5)]
    return np.asarray(np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0)
