"""Picks the frame of a run's boxes, and shows where it puts them on the image."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import Box
from medreview.evidence.replies.boxes import FRAMES, RESIZED
from medreview.imaging.image import Image
from medreview.imaging.plane import Plane, ScreenMap, Viewport
from medreview.scoring.runs.preview import Example
from medreview.ui.viewer.thumbnail import thumbnail_of
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import STRETCH, column, label, row, show_text, tool_button
from medreview.ui.widgets.forms import SideBySide
from medreview.ui.widgets.services import Services
from medreview.viewing.image_cache import ImageCache

_SIDE = 380


class BoxPreview(QWidget):
    changed = Signal()

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._cache: ImageCache | None = None  # Most runs have no boxes, and need none.
        self._examples: Sequence[Example] = ()
        self._place, self.is_waiting = 0, False
        self.frames = QComboBox()
        self.frames.addItem("Choose the frame…", "")
        for name, frame in FRAMES.items():
            self.frames.addItem(frame.label, name)
        self.frames.currentIndexChanged.connect(self._frame_chosen)
        self.resized = QLineEdit(placeholderText="max_pixels, or 1120x1400, if not the default")
        self.resized.textChanged.connect(self._frame_chosen)
        self.resized.hide()
        self.picture = label()
        self.picture.setFixedSize(_SIDE, _SIDE)
        self.picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._question, self._reply = label(role="strong", wrap=True), label(wrap=True)
        self.notes, self._count = label(role="warning", wrap=True), label(role="quiet")
        steps = row(
            tool_button("‹ Previous", lambda: self._step(-1), role="link"),
            self._count,
            tool_button("Next ›", lambda: self._step(1), role="link"),
            STRETCH,
        )
        key = label("The reference is solid yellow; the model’s box is dashed blue.", "quiet", wrap=True)
        words = column(
            self.frames, self.resized, key, steps, self._question, self._reply, self.notes, STRETCH, spacing=8
        )
        self.setLayout(column(SideBySide(column(self.picture, STRETCH), words, (0, 1)), margin=8))

    @property
    def frame(self) -> str | None:
        name, size = self.frames.currentData(), self.resized.text().replace("×", "x").replace(" ", "")
        if name == RESIZED and size:
            return f"{name}:{size}"
        return name or None

    def choose(self, frame: str) -> None:
        name, _, size = frame.partition(":")
        self.resized.setText(size)
        self.frames.setCurrentIndex(max(0, self.frames.findData(name)))

    def show_examples(self, examples: Sequence[Example]) -> None:
        self._examples, self._place = examples, 0
        if examples:
            self._step(0)

    def stop(self) -> None:
        self._examples = ()
        if self._cache:
            self._cache.close()

    def _frame_chosen(self) -> None:
        self.resized.setVisible(self.frames.currentData() == RESIZED)
        self._draw()
        self.changed.emit()

    def _step(self, by: int) -> None:
        self._place = (self._place + by) % len(self._examples)
        example = self._examples[self._place]
        self._count.setText(f"{self._place + 1} of {len(self._examples)}")
        self._question.setText(example.stored.sample.question[:200])
        self._reply.setText(" ".join(example.reply.text[-300:].split()))
        self._cache = self._cache or ImageCache(lambda: self._services.main_thread.post(self._draw))
        self._cache.want([example.box_image])
        self._draw()

    def _draw(self) -> None:
        if not (self._examples and self._cache):
            return
        example = self._examples[self._place]
        loaded = self._cache.get(example.box_image)
        self.is_waiting = loaded is None
        image = loaded.image if loaded else None
        if image is None or image.is_volume:
            self.picture.setText("Loading the image…" if self.is_waiting else "")
            self.notes.hide()
            if loaded:
                show_text(self.notes, loaded.problem or "A box on a volume is read only in pixels.")
            return
        try:
            reference, said = example.boxes(self.frame, (image.grid.size[0], image.grid.size[1]))
        except MedReviewError:
            show_text(self.notes, "Give a number of pixels, or a width and height as in 1120x1400.")
            return
        show_text(self.notes, " ".join(said.notes) if self.frame else "")
        self.picture.setPixmap(_with_boxes(image, reference.boxes, said.boxes, self.devicePixelRatioF()))


def _with_boxes(image: Image, true: Sequence[Box], said: Sequence[Box], ratio: float) -> QPixmap:
    picture = QPixmap.fromImage(thumbnail_of(image, round(_SIDE * ratio)))
    picture.setDevicePixelRatio(ratio)
    screen, painter = ScreenMap(Plane(image), _SIDE, _SIDE, Viewport()), QPainter(picture)
    solid, dashed = QPen(QColor(theme.BOX), 2), QPen(QColor(theme.READERS[0]), 2, Qt.PenStyle.DashLine)
    for boxes, pen in ((true, solid), (said, dashed)):
        painter.setPen(pen)
        for box in (box for box in boxes if len(box) == 4):
            corners = (QPointF(*screen.to_screen((*corner, 0.5))) for corner in (box[:2], box[2:]))
            painter.drawRect(QRectF(*corners))
    painter.end()
    return picture
