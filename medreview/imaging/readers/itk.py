"""NRRD and MetaImage, through SimpleITK, whose world is LPS like ours."""

from pathlib import Path

import numpy as np
import SimpleITK as sitk

from medreview.imaging.grid import Grid
from medreview.imaging.image import Image, ImageError, check_size


def read_volume(path: Path) -> sitk.Image:
    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    try:
        reader.ReadImageInformation()
        check_size((*reader.GetSize(), reader.GetNumberOfComponents()))
        return reader.Execute()
    except RuntimeError as error:
        raise ImageError("it is damaged, or is not the kind of file that its name says") from error


def read(path: Path) -> Image:
    volume = read_volume(path)
    dimensions = volume.GetDimension()
    spatial = min(dimensions, 3)
    size = (*volume.GetSize(), 1)[:3]
    pixels = sitk.GetArrayFromImage(volume).reshape(-1, *size[::-1], volume.GetNumberOfComponentsPerPixel())
    if pixels.shape[-1] != 3 or pixels.dtype != np.uint8:  # Not colour: each component is a volume.
        pixels = np.ascontiguousarray(np.moveaxis(pixels, -1, 0)).reshape(-1, *size[::-1])
    axes = np.eye(3)
    steps = np.reshape(volume.GetDirection(), (dimensions, dimensions)) * volume.GetSpacing()
    axes[:spatial, :spatial] = steps[:spatial, :spatial]
    grid = Grid.from_first_centre(size, (*volume.GetOrigin(), 0)[:3], axes)
    is_nrrd = path.suffix.lower() in (".nrrd", ".nhdr")
    placed = dimensions > 2 and (not is_nrrd or volume.HasMetaDataKey("NRRD_space"))
    calibrated = placed or any(step != 1 for step in volume.GetSpacing())
    image = Image(pixels, grid, volume.GetSize(), calibrated, oriented=placed, located=placed)
    if image.is_volume and not placed:
        image.warnings.append("The file gives no orientation: left and right are unknown.")
    return image
