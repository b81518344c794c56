"""The two images that an alignment gives: the earlier exam laid on the later, and what changed."""

from dataclasses import replace

import numpy as np

from medreview.imaging.grid import Array, Grid
from medreview.imaging.image import Image
from medreview.imaging.readers.finishing import finished
from medreview.imaging.regridding import planes_on
from medreview.imaging.windowing import Window

AIR_HU = -1000
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_CT_CHANGE = Window(600, 0)
_SAMPLES = 200_000


def brightness(image: Image) -> Array:
    """[k, j, i] of the first frame: one value that is higher where the pane is brighter."""
    values = image.shown_pixels[0]
    if image.is_colour:
        return values @ _LUMA
    return -values.astype(np.float32) if image.inverted else values


def laid_on(later: Image, earlier: Image, later_to_earlier: Array) -> tuple[Image, Array]:
    """The earlier exam on the later's grid, and which voxels it covers."""
    darkest = np.nanmax if earlier.inverted else np.nanmin
    background = earlier.value_range[earlier.inverted]
    if earlier.in_hounsfield_units:
        background = max(background, AIR_HU)  # Lower values are padding.
    pixels, covered = _moved(earlier.pixels[0], background, earlier.grid, later.grid, later_to_earlier)
    voi = earlier.voi_pixels
    if voi is not None:
        voi, _ = _moved(voi[0], darkest(voi[0]), earlier.grid, later.grid, later_to_earlier)
    image = replace(
        _like(later, pixels),
        modality=earlier.modality,
        window=earlier.window,
        inverted=earlier.inverted,
        voi_pixels=voi,
        uptake=earlier.uptake,
    )
    return replace(finished(image), warnings=list(earlier.warnings)), covered


def difference(later: Image, aligned: Image, covered: Array, in_hounsfield_units: bool) -> Image:
    now, then = brightness(later), brightness(aligned)
    if now.dtype.kind == "f":
        covered = covered & np.isfinite(now)
    if in_hounsfield_units:
        change = np.empty(now.shape, np.result_type(now, then, np.int16))
        for k, plane in enumerate(change):  # Scanners pad with different values, all under that of air.
            first, second = (np.maximum(each[k].astype(change.dtype), AIR_HU) for each in (now, then))
            plane[:] = np.where(covered[k], first - second, 0)
        window = _CT_CHANGE
    else:
        change, window = _matched_difference(now, then, covered)
    image = replace(_like(later, change[None]), window=window, modality="CT" if in_hounsfield_units else "OT")
    return replace(finished(image), warnings=[])


def _matched_difference(now: Array, then: Array, covered: Array) -> tuple[Array, Window]:
    """In the later exam's units."""
    change = np.zeros(now.shape, np.float32)
    chosen = np.unravel_index(np.random.default_rng(0).integers(0, now.size, _SAMPLES), now.shape)
    new, old = (each[chosen][covered[chosen]].astype(float) for each in (now, then))
    if new.size == 0:
        return change, Window(1, 0)
    gain, offset = _exposure(old, new)
    for k, plane in enumerate(change):
        plane[:] = np.where(covered[k], now[k] - (then[k] * np.float32(gain) + np.float32(offset)), 0)
    # Never so narrow that noise fills it, or two like exams would seem to differ everywhere.
    reach = max(np.percentile(np.abs(new - old * gain - offset), 99), np.ptp(np.percentile(new, (1, 99))) / 4)
    return change, Window.spanning(-reach, reach)


def _exposure(old: Array, new: Array) -> tuple[float, float]:
    """The gain and offset that match mean and spread, on the voxels that changed least.

    Matching whole histograms would also cancel a large new opacity, which is what the reader looks for.
    """
    gain, offset, steady = 1.0, 0.0, np.ones(len(old), bool)
    for _ in range(5):
        if old[steady].std() > 0:
            gain = new[steady].std() / old[steady].std()
        offset = new[steady].mean() - gain * old[steady].mean()
        misfit = np.abs(new - old * gain - offset)
        # An MR's empty background always fits, and would leave no tissue in the steady part.
        tissue = misfit[old > old.min()]
        steady = misfit <= np.percentile(tissue if tissue.size else misfit, 75)
    return gain, offset


def _moved(
    values: Array, background: float, source: Grid, target: Grid, matrix: Array
) -> tuple[Array, Array]:
    moved = np.empty((*target.size[::-1], *values.shape[3:]), values.dtype)
    covered = np.empty(target.size[::-1], bool)
    for k, plane in enumerate(planes_on(target, values, source, matrix)):
        outside = np.isnan(plane)
        covered[k] = ~(outside if outside.ndim == 2 else outside[..., 0])
        plane[outside] = background
        moved[k] = plane if moved.dtype.kind == "f" else np.rint(plane)
    return moved[None], covered


def _like(later: Image, pixels: Array) -> Image:
    return Image(
        pixels,
        later.grid,
        later.grid.size,
        later.calibrated,
        later.oriented,
        later.located,
        calibrated_box=later.calibrated_box,
        length_caveat=later.length_caveat,
    )
