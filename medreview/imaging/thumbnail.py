"""An image at a glance: a picture, or a volume's middle axial slice, the way up that the viewer shows it."""

import numpy as np

from medreview.imaging.grid import Array
from medreview.imaging.image import Image
from medreview.imaging.plane import Plane, ScreenMap, Viewport
from medreview.imaging.rendering import Look, PaneRenderer

_FINER = 2  # It is drawn larger and averaged, or noise would show as speckle.


def thumbnail(image: Image, frame: int, side: int) -> Array:
    """0xFFRRGGBB pixels."""
    plane = Plane(image)
    screen = ScreenMap(plane, side * _FINER, side * _FINER, Viewport())
    look = Look(image.window_at(frame), min(frame, image.frames - 1))
    channels = PaneRenderer().render(image, screen, plane.slices // 2, look).view(np.uint8)
    averaged = channels.reshape(side, _FINER, side, _FINER, 4).mean(axis=(1, 3)).round().astype(np.uint8)
    pixels: Array = averaged.view(np.uint32)[..., 0]
    return pixels
