"""Under the images: a line for each reported finding, with its state at each visit."""

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from medreview.evidence.reports import Change, State, Trajectory
from medreview.ui.viewer.state import ViewerState
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import plain_tip

_FOLDED_LINES, _MOST_LINES = 3, 12
_LEADING = 3
_MARKS: dict[Change | State, tuple[str, str]] = {
    Change.NEW: ("+ new", theme.REMOVED),
    Change.WORSENED: ("▲ worse", theme.REMOVED),
    Change.STABLE: ("= stable", theme.TEXT),
    Change.IMPROVED: ("▼ better", theme.ADDED),
    Change.RESOLVED: ("○ resolved", theme.ADDED),
    State.PRESENT: ("● present", theme.TEXT),
    State.ABSENT: ("○ absent", theme.QUIET),
    State.UNCERTAIN: ("? possible", theme.WARNING),
    State.UNKNOWN: ("– not stated", theme.QUIET),
}


def cell_of(course: Trajectory, visit: int) -> tuple[str, str]:
    """Its text and colour. The first visit has nothing here to be compared with."""
    point = course.points[visit]
    is_compared = visit > 0 and point.state is not State.UNCERTAIN
    text, colour = _MARKS[point.change if point.change and is_compared else point.state]
    if point.state is State.ABSENT and course.rule.organ and not (point.change and is_compared):
        text = "○ normal"
    return ", ".join(filter(None, (text, course.rule.grade_word(point.grade)))), colour


class TrajectoryStrip(QWidget):
    """Painted whole, because making widgets would slow the step between samples."""

    sentence_chosen = Signal(int, str)  # An image, and a sentence of its report.

    def __init__(self, state: ViewerState) -> None:
        super().__init__()
        self._state = state
        self.courses: list[Trajectory] = []
        self._is_unfolded = False
        self.lines: list[list[tuple[str, str]]] = []
        self.setAccessibleName("Findings in the reports, visit by visit")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def update_controls(self) -> None:
        courses, viewing = self.courses, self._state.viewing
        shown = courses[: _MOST_LINES if self._is_unfolded else _FOLDED_LINES]
        lines = []
        if shown and viewing:
            more = "show fewer" if self._is_unfolded else f"{len(courses) - len(shown)} more…"
            corner = ("Reports", theme.QUIET)
            if len(courses) > _FOLDED_LINES:
                corner = (f"Reports: {more}", theme.ACCENT)
            lines = [[corner, *((visit.label, theme.QUIET) for visit in viewing.visits)]]
            lines += [
                [(each.name.capitalize(), theme.TEXT), *(cell_of(each, at) for at in range(len(each.points)))]
                for each in shown
            ]
        if lines != self.lines:
            self.lines = lines
            self.setAccessibleDescription(". ".join(", ".join(text for text, _ in line) for line in lines))
            self.updateGeometry()
            self.update()
        self.setVisible(bool(lines))

    def sizeHint(self) -> QSize:
        return QSize(0, len(self.lines) * (self.fontMetrics().height() + _LEADING))

    def cell_rect(self, line: int, column: int) -> QRect:
        metrics = self.fontMetrics()
        names = min(self.width() // 3, 24 + max(metrics.horizontalAdvance(each[0][0]) for each in self.lines))
        width, height = (self.width() - names) // (len(self.lines[0]) - 1), metrics.height() + _LEADING
        left = names + (column - 1) * width if column else 0
        return QRect(left, line * height, width if column else names, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for line, cells in enumerate(self.lines):
                for column, (text, colour) in enumerate(cells):
                    rect = self.cell_rect(line, column)
                    if line == 0:
                        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, QColor(theme.DIVIDER))
                    painter.setPen(QColor(colour))
                    text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width() - 8)
                    flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
                    painter.drawText(rect.adjusted(8, 0, 0, 0), flags, text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if found := self._sentence_at(event.position().toPoint()):
            self.sentence_chosen.emit(*found)
        elif self.lines and self.cell_rect(0, 0).contains(event.position().toPoint()):
            self._is_unfolded = not self._is_unfolded
            self.update_controls()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            found = self._sentence_at(event.pos())
            QToolTip.showText(event.globalPos(), plain_tip(found[1] if found else ""), self)
            return True
        return super().event(event)

    def _sentence_at(self, place: QPoint) -> tuple[int, str] | None:
        if viewing := self._state.viewing:
            for line, course in enumerate(self.courses[: max(0, len(self.lines) - 1)], 1):
                for column, (point, visit) in enumerate(zip(course.points, viewing.visits, strict=True), 1):
                    if point.mentions and self.cell_rect(line, column).contains(place):
                        return visit.images[0], point.mentions[0].sentence
        return None
