"""A pane's pixels, at the screen's own resolution. They are rendered again only when they would differ."""

from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QObject, QPoint, QRect, QSize, QTimer
from PySide6.QtGui import QImage, QPainter

from medreview.imaging.image import Image
from medreview.imaging.plane import Plane, Viewport, screen_map
from medreview.imaging.rendering import Look, PaneRenderer
from medreview.ui.viewer.lesion_plates import Naming, plates_of
from medreview.viewing.pane_content import PaneContent


class _Recipe(NamedTuple):
    image: Image
    plane: Plane
    slice_index: int
    viewport: Viewport
    look: Look
    size: tuple[int, int]
    ratio: float
    naming: Naming | None  # A small pane has no room for plates.

    @classmethod
    def of(cls, content: PaneContent, area: QSize, ratio: float, is_small: bool) -> "_Recipe":
        size = max(round(area.width() * ratio), 1), max(round(area.height() * ratio), 1)
        naming = None if is_small else Naming.of(content.source)
        return cls(
            content.image,
            content.plane,
            content.slice_index,
            content.viewport,
            content.look,
            size,
            ratio,
            naming,
        )


class _Buffer:
    def __init__(self) -> None:
        self.renderer = PaneRenderer()
        self.recipe: _Recipe | None = None
        self.picture = QImage()
        self.plates: list[tuple[QPoint, QImage]] = []

    def render(self, recipe: _Recipe) -> None:
        screen = screen_map(recipe.plane, *recipe.size, recipe.viewport)
        self.recipe, self.picture = None, QImage()
        look = replace(recipe.look, pixel_ratio=recipe.ratio)
        pixels = self.renderer.render(recipe.image, screen, recipe.slice_index, look)
        self.picture = QImage(pixels.data, *recipe.size, QImage.Format.Format_RGB32)  # It shares them.
        self.picture.setDevicePixelRatio(recipe.ratio)
        self.plates = []
        if recipe.naming:
            width, height = (side / recipe.ratio for side in recipe.size)
            pane, overlays = screen_map(recipe.plane, width, height, recipe.viewport), recipe.look.overlays
            self.plates = plates_of(overlays, pane, recipe.slice_index, recipe.naming, recipe.ratio)
        self.recipe = recipe

    def forget(self) -> None:
        self.recipe = None
        self.renderer.forget()


class PanePicture(QObject):
    """While the reader scrolls, the next slice is rendered in the pause after each step.

    A picture that was rendered ahead shows only if its recipe is the very one that is asked for.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._shown, self._spare, self._coming = _Buffer(), _Buffer(), _Buffer()
        self._expected: _Recipe | None = None
        self._pause = QTimer(self, singleShot=True, interval=2)
        self._pause.timeout.connect(self._look_ahead)

    def draw(self, painter: QPainter, content: PaneContent, area: QRect, is_small: bool) -> None:
        ratio = painter.device().devicePixelRatioF()
        self._bring_up(_Recipe.of(content, area.size(), ratio, is_small))
        painter.drawImage(area.topLeft(), self._shown.picture)

    @property
    def lesion_plates(self) -> list[tuple[QPoint, QImage]]:
        """Those of the picture that was last drawn."""
        return self._shown.plates

    def prepare(self, content: PaneContent, area: QSize, ratio: float, is_small: bool) -> None:
        """Renders what the coming question would show here. It outlasts `clear`."""
        recipe = _Recipe.of(content, area, ratio, is_small)
        if recipe not in (self._shown.recipe, self._coming.recipe):
            self._coming.render(recipe)

    def _bring_up(self, recipe: _Recipe) -> None:
        before = self._shown.recipe
        if recipe == before:
            return
        if recipe == self._spare.recipe:
            self._shown, self._spare = self._spare, self._shown
        elif recipe == self._coming.recipe:
            self._shown, self._coming = self._coming, self._shown
            self._coming.forget()
        else:
            self._shown.render(recipe)
        self._expected = None
        if before and before._replace(slice_index=recipe.slice_index) == recipe:
            self._expected = recipe._replace(slice_index=2 * recipe.slice_index - before.slice_index)
            self._pause.start()

    def clear(self) -> None:
        self._expected = None
        self._shown.forget()
        self._spare.forget()

    def forget_coming(self) -> None:
        """So that the cache can free its image."""
        self._coming.forget()

    def _look_ahead(self) -> None:
        if (recipe := self._expected) and 0 <= recipe.slice_index < recipe.plane.slices:
            self._spare.render(recipe)
