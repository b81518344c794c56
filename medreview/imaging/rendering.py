"""The picture in a pane: rescale, window, polarity, then masks. The window and `snapshot` both use it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from medreview.imaging.colours import Overlay
from medreview.imaging.grid import Array
from medreview.imaging.image import Image
from medreview.imaging.outlines import outline_pixels
from medreview.imaging.plane import ScreenMap
from medreview.imaging.resampling import Resampler, evenly_spaced
from medreview.imaging.windowing import Window

_OPAQUE = np.uint32(0xFF000000)


@dataclass(frozen=True)
class Look:
    window: Window
    frame: int = 0
    invert: bool = False
    slab_mm: float = 0.0  # Over 0: the maximum across a slab this thick.
    overlays: Sequence[Overlay] = ()
    fill: bool = False
    line_width: int = 1


class PaneRenderer:
    """Keeps its buffers and the last resampled slice, so that windowing repeats only the last step."""

    def __init__(self) -> None:
        self._resample_image = Resampler(outside=np.nan)
        self._resample_mask = Resampler(outside=0)
        self._resampled_for: object = None
        self._values = self._levels = np.empty(0, np.float32)
        self._picture = np.empty(0, np.uint32)

    def render(self, image: Image, screen: ScreenMap, slice_index: int, look: Look) -> Array:
        """0xFFRRGGBB pixels, valid until the next call."""
        wanted = (image, screen.plane.axis, *screen.matrix.flat, *screen.offset, *screen.size)
        wanted += (slice_index, look.frame, look.slab_mm)
        if wanted != self._resampled_for:
            self._values = self._resample(image, screen, slice_index, look)
            self._resampled_for = wanted
        self._apply_window(look.window, look.invert != image.inverted)
        for overlay in look.overlays:
            self._draw(overlay, screen, slice_index, look)
        return self._picture

    def forget(self) -> None:
        """Lets go of the last image, so that the cache can free it."""
        self._resampled_for = None

    def _resample(self, image: Image, screen: ScreenMap, slice_index: int, look: Look) -> Array:
        plane = screen.plane
        stack = np.moveaxis(image.shown_pixels[look.frame], 2 - plane.axis, 0)
        reach = int(look.slab_mm / 2 / plane.grid.spacing[plane.axis])
        slab = stack[max(slice_index - reach, 0) : slice_index + reach + 1]
        values, matrix = (np.fmax.reduce(slab) if len(slab) > 1 else slab[0]), screen.matrix
        for smaller in image.halvings:
            if np.abs(matrix).max() > 0.6:
                break
            values, matrix = smaller, matrix * 2
        width, height = screen.size.astype(int)
        return self._resample_image(*_placed(values, (0, 0), matrix, screen), width, height)

    def _apply_window(self, window: Window, inverted: bool) -> None:
        if self._levels.shape != self._values.shape:
            self._levels = np.empty_like(self._values)
            self._picture = np.empty(self._values.shape[:2], np.uint32)
        levels, picture = self._levels, self._picture
        gain = (-255 if inverted else 255) / window.width
        np.multiply(self._values, np.float32(gain), out=levels)
        levels += np.float32(128 - window.level * gain)
        levels.clip(np.float32(0), np.float32(255), out=levels)
        # NaN marks all that is outside the image. As an integer its low 24 bits are 0, which is black.
        with np.errstate(invalid="ignore"):
            if levels.ndim == 2:
                np.copyto(picture.view(np.int32), levels, casting="unsafe")
                picture *= np.uint32(0x010101)
            else:
                channels = picture.view(np.uint8).reshape(*picture.shape, 4)  # Blue first, in memory.
                channels[..., 2::-1] = levels.astype(np.int32)
        picture |= _OPAQUE

    def _draw(self, overlay: Overlay, screen: ScreenMap, slice_index: int, look: Look) -> None:
        structure, plane = overlay.structure, screen.plane
        if (
            not 0
            <= (depth := slice_index - structure.low[plane.axis])
            < structure.voxels.shape[2 - plane.axis]
        ):
            return
        section, start = structure.voxels.take(depth, 2 - plane.axis), structure.low[plane.in_plane]
        if not section.any():
            return
        if look.fill:
            self._tint(np.pad(section.view(np.uint8), 1), start - 1, screen, overlay.colour)
        rows, columns = outline_pixels(section, start, screen)
        for down, across in np.ndindex(look.line_width, look.line_width):
            self._picture[np.maximum(rows - down, 0), np.maximum(columns - across, 0)] = (
                0xFF000000 | overlay.colour
            )

    def _tint(self, section: Array, start: Array, screen: ScreenMap, colour: int) -> None:
        values, matrix, offset = _placed(section, start, screen.matrix, screen)
        reach = (np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * values.shape[::-1]) @ matrix.T + offset
        left, top = low = np.maximum(np.floor(reach.min(axis=0)), 0).astype(int)
        right, bottom = np.minimum(np.ceil(reach.max(axis=0)), screen.size).astype(int)
        if right > left and bottom > top:
            inside = self._resample_mask(values, matrix, offset - low, right - left, bottom - top) >= 0.5
            target = self._picture[top:bottom, left:right]
            # Three quarters image and one quarter colour, in all channels at once.
            tinted = ((target >> 2) & 0x3F3F3F) * 3 + ((colour >> 2) & 0x3F3F3F)
            np.copyto(target, tinted | _OPAQUE, where=inside)


def as_rgb(picture: Array) -> Array:
    return np.stack([(picture >> shift).astype(np.uint8) for shift in (16, 8, 0)], axis=-1)


def _placed(
    values: Array, start: Sequence[int] | Array, matrix: Array, screen: ScreenMap
) -> tuple[Array, Array, Array]:
    """Part of a slice that begins at voxel `start`, with the map from its own pixels to the screen."""
    plane, corner = screen.plane, np.array(start, float)
    if plane.grid.slice_stops is not None and plane.axis != 2:
        values, corner[1], step = evenly_spaced(values, int(start[1]), plane.grid)
        matrix = matrix * (1, step)
    return values, matrix, screen.matrix @ corner + screen.offset
