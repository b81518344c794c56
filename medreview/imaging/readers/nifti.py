"""NIfTI-1 and NIfTI-2. nibabel reads the header; isal inflates the voxels, about twice as fast as zlib."""

from io import BufferedIOBase
from pathlib import Path
from typing import Any

import numpy as np
from isal import igzip

from medreview.imaging.grid import Array, Grid, box_corners
from medreview.imaging.image import Image, ImageError, check_size, rescaled
from medreview.imaging.readers.lean_import import without

with without("pydicom"):  # nibabel wants it for header extensions only, and it is most of the import's time.
    from nibabel.nifti1 import Nifti1Header
    from nibabel.nifti2 import Nifti2Header

_RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0])
_MILLIMETRES = {1: 1000.0, 3: 0.001}  # By the header's unit code: metres, microns.
_PIECE = 1 << 18


def read(path: Path) -> Image:
    with open_nifti(path) as file:
        header = read_header(file)
        shape = tuple(int(length) for length in header.get_data_shape())
        check_size(shape)
        stored = _voxels(file, header, shape)
    size = (*shape, 1, 1)[:3]
    if stored.dtype.names:  # RGB or RGBA
        pixels = np.ascontiguousarray(
            stored.view(np.uint8).reshape(-1, *size[::-1], stored.dtype.itemsize)[..., :3]
        )
    else:
        slope, intercept = header.get_slope_inter()
        pixels = rescaled(stored, slope or 1, intercept or 0).reshape(-1, *size[::-1])
    grid, warnings = _grid(header, size)
    placed = bool(header["sform_code"] or header["qform_code"])
    calibrated = placed or bool((header["pixdim"][1:3] > 0).all())
    return Image(pixels, grid, shape, calibrated, oriented=placed, located=placed, warnings=warnings)


def open_nifti(path: Path) -> BufferedIOBase:
    with path.open("rb") as plain:
        compressed = plain.read(2) == b"\x1f\x8b"  # Datasets misname both kinds.
    return igzip.open(path, "rb") if compressed else path.open("rb")


def read_header(file: BufferedIOBase) -> Any:
    start = file.read(Nifti2Header.sizeof_hdr + 4)
    for kind in (Nifti1Header, Nifti2Header):
        if kind.may_contain_header(start):
            # Unchecked, because nibabel's check quietly turns a spacing of 0 into 1.
            return kind(start[: kind.sizeof_hdr], check=False)
    raise ImageError("it is not a NIfTI file")


def _voxels(file: BufferedIOBase, header: Any, shape: tuple[int, ...]) -> Array:
    stored = np.empty(int(np.prod(shape)), header.get_data_dtype())
    file.seek(max(header.get_data_offset(), header.single_vox_offset))
    buffer = memoryview(stored.view(np.uint8).data)
    for start in range(0, len(buffer), _PIECE):
        piece = buffer[start : start + _PIECE]
        if file.readinto(piece) != len(piece):
            raise ImageError("the file is cut short")
    file.read(1)  # The checksum is tested at the end of the stream.
    if stored.dtype.kind == "c":
        return np.abs(stored)
    return stored.astype(stored.dtype.newbyteorder("="), copy=False)


def _grid(header: Any, size: tuple[int, ...]) -> tuple[Grid, list[str]]:
    """The sform rules where there is one, for images and masks alike."""
    unit = _MILLIMETRES.get(int(header["xyzt_units"]) & 7, 1.0)
    stated = [name for name in ("sform", "qform") if header[f"{name}_code"]]
    if not stated:
        spacing = [step * unit if step > 0 else 1.0 for step in header["pixdim"][1:4]]
        return Grid.unplaced(size, spacing), ["The file gives no orientation: left and right are unknown."]
    forms = {name: _form(header, name, size) for name in stated}
    placed = [form * unit for form in forms.values() if form is not None]
    if not placed:
        raise ImageError("its header gives an impossible orientation")
    axes, centre = placed[0][:, :3], placed[0][:, 3]
    ends = np.c_[box_corners((0, 0, 0), np.array(size) - 1), np.ones(8)]
    apart = np.linalg.norm(ends @ (placed[0] - placed[-1]).T, axis=1).max()
    warnings = [
        f"The file's {name} is impossible, and is ignored." for name, form in forms.items() if form is None
    ]
    if apart > 1:
        mirrored = np.linalg.det(axes) * np.linalg.det(placed[-1][:, :3]) < 0
        how = "are mirror images, so check left and right" if mirrored else f"differ by up to {apart:.0f} mm"
        warnings.append(f"The file's sform and qform {how}. The sform is used.")
    return Grid.from_first_centre(size, centre, axes), warnings


def _form(header: Any, name: str, size: tuple[int, ...]) -> Array | None:
    """3 × 4, from a voxel's index to LPS. None if it describes no grid."""
    header["pixdim"][0] = -1 if header["pixdim"][0] < 0 else 1
    header["pixdim"][1:4] = np.abs(header["pixdim"][1:4])
    try:
        form = _RAS_TO_LPS @ (header.get_sform() if name == "sform" else header.get_qform())[:3]
    except ValueError:  # A quaternion longer than 1.
        return None
    if size[2] == 1 and not form[:, 2].any():
        form[:, 2] = np.cross(form[:, 0], form[:, 1])
    return form if np.isfinite(form).all() and np.linalg.matrix_rank(form[:, :3]) == 3 else None
