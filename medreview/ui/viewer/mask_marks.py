"""What a mask's tool draws on a pane: the brush's ring, and the lasso, line or box under way."""

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from medreview.ui.viewer.gestures import mask_refusal, tool_in_hand
from medreview.ui.viewer.marks import draw_handles, draw_line
from medreview.ui.viewer.pane_snapshot import PaneSnapshot
from medreview.ui.viewer.state import ViewerState
from medreview.ui.widgets import theme

_SIGN = 3.5  # Half the width of the plus or minus in the ring.


def draw(painter: QPainter, pane: PaneSnapshot, state: ViewerState) -> None:
    editor, sign = state.editor, tool_in_hand(state).ring
    if editor.session is None or mask_refusal(state, pane):
        return
    if editor.trail is not None and editor.stroking == pane.spec:
        draw_line(painter, pane.screen.to_screen(editor.trail), theme.TEXT, Qt.PenStyle.DashLine, 1)
    first = editor.first_click
    if first is not None and int(first[pane.content.plane.axis]) == pane.content.slice_index:
        draw_handles(painter, pane.screen.to_screen([first]), theme.TEXT)
    if sign and pane.pointer is not None:
        _draw_ring(painter, QPointF(*pane.pointer), editor.radius * pane.screen.scale, sign)


def _draw_ring(painter: QPainter, centre: QPointF, radius: float, sign: str) -> None:
    arms = [QPointF(_SIGN, 0), QPointF(0, _SIGN)] if sign == "+" else [QPointF(_SIGN, 0)]
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(QColor(0, 0, 0, 200), 3.5), QPen(QColor(theme.TEXT), 1.5)):
        painter.setPen(pen)
        painter.drawEllipse(centre, radius, radius)
        painter.drawLines([QLineF(centre - arm, centre + arm) for arm in arms])
    painter.restore()
