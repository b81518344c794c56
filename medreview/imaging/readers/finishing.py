"""What every image gets after reading: its range, a first window, and warnings about its geometry."""

import numpy as np

from medreview.imaging.grid import Array, Grid
from medreview.imaging.image import Image
from medreview.imaging.readers.real_values import real_values
from medreview.imaging.windowing import PRESETS, Window

OBLIQUE_DEGREES = 5.0
SHEAR_DEGREES = 0.5
_SMALLEST_HALVING = 512
_FEWEST_GREYS = 0.03  # As a share of all.


def finished(image: Image, checks_window: bool = False) -> Image:
    image.value_range = _range(image)
    real = real_values(image)
    image.lowest_real = float(real.min()) if real.size else image.value_range[0]
    if image.window is None or (checks_window and _hides_everything(image, real)):
        image.window = PRESETS["Soft tissue"] if image.in_hounsfield_units else _window_for(image, real)
    if image.is_volume and image.oriented:
        image.warnings += _geometry_warnings(image.grid)
    if image.is_volume and image.frames > 1:
        image.warnings.append(f"Holds {image.frames} volumes, shown one at a time.")
    if not image.is_volume and image.frames == 1:
        image.halvings = _halvings(image.shown_pixels[0, 0])
    return image


def _hides_everything(image: Image, real: Array) -> bool:
    """A header's window may have been made for another bit depth, or stretched over the padding."""
    if image.window is None or image.is_colour or image.voi_pixels is not None or not real.size:
        return False
    ends = np.array([real.min(), real.max()])
    darkest, brightest = np.clip((ends - image.window.level) / image.window.width, -0.5, 0.5)
    return bool(ends[0] < ends[1] and brightest - darkest < _FEWEST_GREYS and not image.in_hounsfield_units)


def _window_for(image: Image, sample: Array) -> Window:
    if sample.size == 0:
        return Window.spanning(0, 1)
    if image.pixels.dtype == np.uint8 and not image.is_volume:
        is_dim_dicom = image.modality is not None and 0 < np.ptp(sample) < 64
        if not is_dim_dicom:  # It was made to be seen as it is.
            return Window.spanning(0, 255)
    # The background is most of an MR, and would drag the bright end down.
    darkest = sample.max() if image.inverted else sample.min()
    tissue = sample[sample != darkest]
    if tissue.size == 0:
        return Window.spanning(*image.value_range)
    whole_range = sample.min(), sample.max()
    brightest = np.percentile(tissue, 0.1 if image.inverted else 99.9)
    darkest = np.percentile(sample, 99.9 if image.inverted else 0.1)
    if image.is_volume:  # Headroom, or white matter near the coil burns out.
        brightest += 0.2 * (brightest - darkest)
    return Window.spanning(*(sorted((darkest, brightest)) if darkest != brightest else whole_range))


def _range(image: Image) -> tuple[float, float]:
    low, high = float(image.pixels.min()), float(image.pixels.max())
    if np.isfinite(low) and np.isfinite(high):
        return low, high
    finite = np.isfinite(image.pixels)
    image.warnings.append(
        f"{finite.size - finite.sum():,} voxels hold no number (NaN or infinite), and show black."
    )
    image.pixels = np.where(finite, image.pixels, np.nan)
    return (float(np.nanmin(image.pixels)), float(np.nanmax(image.pixels))) if finite.any() else (0.0, 0.0)


def _geometry_warnings(grid: Grid) -> list[str]:
    directions = grid.axes / grid.spacing
    shear = np.degrees(np.arcsin(np.abs(directions.T @ directions - np.eye(3)).max()))
    if shear > SHEAR_DEGREES:
        return [
            f"Slices are sheared by {shear:.1f}° (gantry tilt), and shown at their true, oblique positions."
        ]
    angle = np.degrees(np.arccos(min(np.abs(directions).max(axis=0).min(), 1)))
    if angle > OBLIQUE_DEGREES:
        return [f"The scan is oblique by {angle:.0f}°. The planes are those of the scan."]
    return []


def _halvings(picture: Array) -> list[Array]:
    deep_colour = picture.ndim == 3 and picture.dtype != np.uint8  # Pillow cannot hold it.
    if max(picture.shape) < 2 * _SMALLEST_HALVING or deep_colour:
        return []
    import PIL.Image

    current = PIL.Image.fromarray(picture if picture.dtype == np.uint8 else picture.astype(np.float32))
    smaller = []
    while max(current.size) >= 2 * _SMALLEST_HALVING:
        current = current.reduce(2)
        smaller.append(np.array(current))
    return smaller
