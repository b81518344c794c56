"""What a pane's corners say about its slice, window and scale."""

from functools import lru_cache
from math import floor, log10

import numpy as np

from medreview.evidence.calipers import with_caveat
from medreview.imaging.plane import Plane, ScreenMap
from medreview.imaging.windowing import PRESETS
from medreview.viewing.pane_content import PaneContent

_SCALE_SHARE, _LONGEST_SCALE = 0.25, 160  # Of the pane's width, and in pixels.


def position(content: PaneContent) -> list[str]:
    image, lines = content.image, []
    is_resampled = content.frame is not content.source  # Its slices are then another scan's.
    if image.is_volume and is_resampled:
        lines.append("Resliced to match")
    elif image.is_volume:
        lines.append(f"Slice {content.slice_index + 1} of {content.plane.slices}")
    if image.frames > 1:
        lines.append(f"{'Volume' if image.is_volume else 'Frame'} {content.look.frame + 1} of {image.frames}")
    if image.frame_names:
        lines.append(image.frame_names[content.look.frame])
    if content.look.slab_mm:
        lines.append(f"MIP, {content.look.slab_mm:g} mm thick")
    elif image.is_volume and image.calibrated and not is_resampled:
        lines.append(_thickness(content.plane, content.slice_index, image.slice_thickness))
    if not image.calibrated and abs(content.viewport.zoom - 1) > 0.01:  # There is no scale to tell it by.
        lines.append(f"Zoom {content.viewport.zoom:.0%}")
    return lines


def window(content: PaneContent) -> list[str]:
    shown, lines = content.look.window, []
    if content.image.in_hounsfield_units:
        lines += [f"{name} window" for name, preset in PRESETS.items() if preset == shown]
    if content.look.invert:
        lines.append("Inverted")
    width, level = shown.figures
    uptake = content.image.uptake
    if uptake and uptake.suv_factor:
        low, high = ((shown.level + side * shown.width / 2) * uptake.suv_factor for side in (-1, 1))
        lines.append(f"SUV {low:z.1f} to {high:z.1f}, by body weight")
    return [*lines, f"W {width}  L {level} {uptake.unit if uptake else ''}".strip()]


def scale_bar(content: PaneContent, screen: ScreenMap) -> tuple[str, int] | None:
    """A round length and its pixels. None where the file has no scale, or none for what the pane is on."""
    image = content.image
    if not (image.calibrated and content.frame.image and content.frame.image.calibrated):
        return None
    if image.calibrated_box:
        left, top, right, bottom = image.calibrated_box
        x, y, _ = screen.to_voxel(screen.size / 2, 0)
        if not (left <= x <= right and top <= y <= bottom):
            return None
    most = min(screen.size[0] * _SCALE_SHARE, _LONGEST_SCALE) / screen.scale
    decade = 10 ** floor(log10(most))
    millimetres = max(step * decade for step in (1, 2, 5) if step == 1 or step * decade <= most)
    text = f"{millimetres / 10:g} cm" if millimetres >= 10 else f"{millimetres:g} mm"
    return with_caveat(text, image.length_caveat), round(millimetres * screen.scale)


@lru_cache(maxsize=16)
def _thickness(plane: Plane, slice_index: int, in_the_file: float | None) -> str:
    """The step between slices here, unless the file states a thickness of its own."""
    faces = np.zeros((2, 3))
    faces[:, plane.axis] = slice_index, slice_index + 1
    near, far = plane.grid.to_lps(faces) @ plane.normal
    step = round(abs(far - near), 2)
    stated = in_the_file if plane.axis == 2 else None
    if stated is None or abs(stated - step) < 0.05 * step:
        return f"{stated or step:.3g} mm thick"
    return f"{stated:.3g} mm thick, {step:.3g} mm apart"
