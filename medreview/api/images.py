"""A sample's image and masks, as arrays with their geometry."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from medreview.domain.errors import MedReviewError
from medreview.domain.sample import ImageRef
from medreview.imaging import image as imaging
from medreview.imaging import readers
from medreview.imaging.masks import Mask, read_mask


@dataclass(frozen=True, eq=False, kw_only=True)
class Image:
    """Arrays are [k, j, i] for a volume and [y, x] for a picture. Geometry and boxes go i, j, k or x, y.

    LPS is millimetres towards the patient's left, back and head. What the file does not say is None.
    """

    pixels: NDArray[Any]  # Rescaled, so CT is in HU. Colour has a last axis of red, green, blue.
    masks: dict[str, NDArray[np.bool_]]  # On the pixels' grid, wherever their files had them.
    spacing_mm: tuple[float, ...] | None  # Between unevenly spaced slices, the mean.
    direction_lps: NDArray[np.float64] | None  # A column for each axis: the unit vector along which it runs.
    slice_origins_lps: NDArray[np.float64] | None  # A row for each slice: the centre of its first voxel.
    inverted: bool  # Low values are meant to show white (MONOCHROME1).
    frames: int  # How many the file holds. `pixels` is one of them.
    warnings: tuple[str, ...]


def read_image(image: Mapping[str, Any]) -> Image:
    """Takes one of a sample's `images`. A mask that cannot be read is left out, with a warning."""
    try:
        ref = ImageRef.model_validate(image)
    except ValidationError as error:
        raise MedReviewError(
            'This needs one of a sample\'s images, such as {"path": "ct.nii.gz"}.'
        ) from error
    read, frame = readers.read_image(Path(ref.path), ref.series), ref.frame or 0
    if frame >= read.frames:
        raise MedReviewError(f"There is no frame {frame}: the image has {read.frames}, counted from 0.")
    pixels, grid, axes = read.pixels[frame], read.grid, 3
    masks, warnings = _masks(ref, read)
    if not read.is_volume:
        pixels, masks, axes = pixels[0], {name: mask[0] for name, mask in masks.items()}, 2
    has_one_scale = read.calibrated and read.calibrated_box is None  # Ultrasound has it only in a part.
    first_voxels = [(0.5, 0.5, k + 0.5) for k in range(grid.size[2])]
    return Image(
        pixels=pixels,
        masks=masks,
        spacing_mm=tuple(grid.spacing[:axes].tolist()) if has_one_scale else None,
        direction_lps=(grid.axes / grid.spacing)[:, :axes] if read.oriented else None,
        slice_origins_lps=grid.to_lps(first_voxels) if read.located else None,
        inverted=read.inverted,
        frames=read.frames,
        warnings=tuple(dict.fromkeys([*read.warnings, *warnings])),
    )


def _masks(ref: ImageRef, image: imaging.Image) -> tuple[dict[str, NDArray[np.bool_]], list[str]]:
    """Named as in the viewer: a file of several labels gives one mask for each."""
    files: dict[str, Mask] = {}
    arrays: dict[str, NDArray[np.bool_]] = {}
    warnings: list[str] = []
    shape = image.grid.size[::-1]
    for name in ref.masks:
        path, label = ref.mask(name).path, ref.mask(name).label
        try:
            if path not in files:
                files[path] = read_mask(Path(path), image.grid, image.located, image.sources)
        except imaging.ImageError as error:
            warnings.append(f"The mask {name} is left out. {error}")
            continue
        warnings += files[path].warnings
        structures = files[path].named(name, label)
        if not structures:
            arrays[name] = np.zeros(shape, bool)
        for each in structures:
            array = arrays.setdefault(each.name, np.zeros(shape, bool))
            if part := each.on_frame(ref.frame or 0):
                part.box_in(array)[part.voxels] = True
    return arrays, warnings
