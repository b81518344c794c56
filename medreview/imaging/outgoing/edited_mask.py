"""An edited mask as a file of an export. The same mask always gives the same bytes."""

import gzip
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

import numpy as np

from medreview.imaging.grid import Array, Grid
from medreview.imaging.image import Image, ImageError
from medreview.imaging.readers import explained, read_plain, reader_name
from medreview.imaging.structure import Structure


def write_edited_mask(
    structure: Structure | None,
    name: str,
    source: Path,
    stem: Path,
    salt: str = "",
    series: str | None = None,
) -> Path:
    """Writes at `stem`, with the ending of its kind, the mask of the image at `source`. None is an empty one.

    With the `salt` of the image's copy, a DICOM SEG refers to that copy. Raises ImageError.
    """
    kind = reader_name(source)
    with explained(source):
        image = read_plain(source, series)
    if structure and (structure.high > image.grid.size).any():
        raise ImageError(f"The edited mask {name} does not fit {source.name}.")
    voxels = np.zeros(image.grid.size[::-1], np.uint8)
    if structure:
        structure.box_in(voxels)[structure.voxels] = 1
    if kind == "dicom" and _suits_a_segmentation(image):
        from medreview.imaging.outgoing.dicom_seg import segmentation_bytes

        with explained(source):
            ending, content = ".dcm", segmentation_bytes(voxels, name, source, series, salt)
    elif kind in ("picture", "dicom") and not image.is_volume:
        ending, content = ".png", _png_bytes(voxels[0])
    elif image.grid.slice_stops is None:
        ending, content = ".nii.gz", nifti_bytes(voxels, image.grid, image.located)
    else:
        raise ImageError(f"The edited mask {name} cannot be written: NIfTI cannot hold uneven slices.")
    target = stem.with_name(stem.name + ending)
    target.write_bytes(content)
    return target


def nifti_bytes(voxels: Array, grid: Grid, located: bool) -> bytes:
    """Compressed, from [k, j, i]. States no orientation unless the grid is the patient's."""
    from nibabel.nifti1 import Nifti1Image

    affine = np.eye(4)
    affine[:3] = np.diag([-1, -1, 1]) @ np.c_[grid.axes, grid.to_lps([0.5, 0.5, 0.5])]
    volume = Nifti1Image(voxels.T, None)
    volume.header.set_zooms(grid.spacing)
    if located:
        volume.header.set_xyzt_units("mm")
        volume.set_sform(affine, "scanner")
        if not grid.is_sheared:  # A qform cannot say so.
            volume.set_qform(affine, "scanner")
    packed = gzip.compress(volume.to_bytes(), compresslevel=3, mtime=0)
    return packed[:9] + b"\xff" + packed[10:]  # That byte names the operating system.


def _suits_a_segmentation(image: Image) -> bool:
    is_radiograph = not image.is_volume and image.frames == 1
    return (image.located or is_radiograph) and find_spec("highdicom") is not None


def _png_bytes(pixels: Array) -> bytes:
    import PIL.Image

    content = BytesIO()
    PIL.Image.fromarray(pixels * np.uint8(255)).save(content, "PNG")
    return content.getvalue()
