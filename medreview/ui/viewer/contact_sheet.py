"""Beside a case of many images: all of them as thumbnails. A click shows one large."""

from math import ceil

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QHelpEvent, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QToolTip

from medreview.imaging.image import Image
from medreview.ui.viewer.lettering import draw_label
from medreview.ui.viewer.state import ViewerState
from medreview.ui.viewer.thumbnail import thumbnail_of
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import plain_tip
from medreview.viewing.arrangement import PaneSpec
from medreview.viewing.image_view import ImageView
from medreview.viewing.pane_content import title_of

_GAP = 4
_MOST_COLUMNS = 3
_DRAWN_SIDE = 160
_AT_A_TIME = 6  # So that fifty never hold up a key.


class ContactSheet(QAbstractScrollArea):
    def __init__(self, state: ViewerState) -> None:
        super().__init__()
        self._state = state
        self._views: list[ImageView] = []
        self._shown: set[int] = set()
        self.thumbnails: dict[tuple[Image, int], QImage] = {}  # By image and frame.
        self._soon = QTimer(self, singleShot=True, interval=10)
        self._soon.timeout.connect(self._draw_some)
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # Or it would change the cells.
        self.setAccessibleName("The case’s images")
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def show_images(self, views: list[ImageView], shown: set[int]) -> None:
        """`shown` are those that have a pane."""
        has_moved = (views, shown) != (self._views, self._shown)
        self._views, self._shown = list(views), shown
        wanted = {_key(view) for view in views}
        self.thumbnails = {key: each for key, each in self.thumbnails.items() if key in wanted}
        if views:
            self._fit()
            self._soon.start()
            self.viewport().update()
        if views and shown and has_moved:
            self._scroll_to(max(shown))

    def cell_rect(self, index: int) -> QRect:
        columns, step = self._grid()
        line, place = divmod(index, columns)
        top = _GAP + line * step - self.verticalScrollBar().value()
        return QRect(_GAP + place * step, top, step - _GAP, step - _GAP)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        viewing = self._state.viewing
        boxed = {region.image_index for region in viewing.sample.regions} if viewing else set()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing
            )
            for index, view in enumerate(self._views):
                if self.cell_rect(index).intersects(event.rect()):
                    self._draw_cell(painter, index, view, index in boxed)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        viewing, index = self._state.viewing, self._index_at(event.position().toPoint())
        self._state.focus_wanted.emit()
        if viewing and index is not None:
            self._state.bring_to_front(PaneSpec(index, viewing.plane))

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        viewing, index, tip = self._state.viewing, self._index_at(event.pos()), ""
        if viewing and index is not None:
            view = viewing.views[index]
            tip = view.problem or view.ref.caption or title_of(viewing, index)
        QToolTip.showText(event.globalPos(), plain_tip(tip), self)
        return True

    def _draw_cell(self, painter: QPainter, index: int, view: ImageView, has_box: bool) -> None:
        cell = self.cell_rect(index)
        painter.fillRect(cell, Qt.GlobalColor.black)
        key = _key(view)
        if key and key in self.thumbnails:
            painter.drawImage(cell, self.thumbnails[key])
        number, colour = str(index + 1), theme.SECONDARY
        if view.problem:
            number, colour = f"{number} ⚠", theme.WARNING
        elif has_box:
            number, colour = f"{number} ▢", theme.BOX
        if 0 <= cell.top() < self.viewport().height() - theme.scaled(16):
            draw_label(painter, number, cell.left(), cell.top(), (0, 0), colour)
        if index in self._shown:
            painter.setPen(QPen(QColor(theme.BLUE.text), 2))
            painter.drawRoundedRect(QRectF(cell).adjusted(-1, -1, 1, 1), 3, 3)

    def _grid(self) -> tuple[int, int]:
        """The fewest columns that need no scrolling, and the pixels from one to the next."""
        room = self.viewport().size()
        for columns in range(1, _MOST_COLUMNS + 1):
            step = max((room.width() - _GAP) // columns, 2 * _GAP)
            if ceil(len(self._views) / columns) * step + _GAP <= room.height():
                break
        return columns, step

    def _fit(self) -> None:
        columns, step = self._grid()
        bar, height = self.verticalScrollBar(), self.viewport().height()
        bar.setRange(0, max(ceil(len(self._views) / columns) * step + _GAP - height, 0))
        bar.setPageStep(height)
        bar.setSingleStep(step // 3)
        bar.setEnabled(bar.maximum() > 0)

    def _scroll_to(self, index: int) -> None:
        cell, bar = self.cell_rect(index), self.verticalScrollBar()
        above, below = cell.top() - _GAP, cell.bottom() + _GAP - self.viewport().height()
        bar.setValue(bar.value() + min(above, max(below, 0)))

    def _index_at(self, point: QPoint) -> int | None:
        return next(
            (index for index in range(len(self._views)) if self.cell_rect(index).contains(point)), None
        )

    def _draw_some(self) -> None:
        waiting = [key for key in map(_key, self._views) if key and key not in self.thumbnails]
        for image, frame in waiting[:_AT_A_TIME]:
            self.thumbnails[image, frame] = thumbnail_of(image, _DRAWN_SIDE, frame)
        if waiting:
            self.viewport().update()
            self._soon.start()


def _key(view: ImageView) -> tuple[Image, int] | None:
    return (view.image, view.ref.frame or 0) if view.image else None
