"""A NIfTI file's voxels, under a new header that has the listed fields alone."""

import gzip
from math import prod
from pathlib import Path

from medreview.imaging.image import ImageError, check_size
from medreview.imaging.readers.nifti import open_nifti, read_header

_FIELDS = (
    *("dim", "datatype", "bitpix", "intent_code", "scl_slope", "scl_inter", "cal_min", "cal_max"),
    *("pixdim", "xyzt_units", "qform_code", "sform_code", "srow_x", "srow_y", "srow_z"),
    *("quatern_b", "quatern_c", "quatern_d", "qoffset_x", "qoffset_y", "qoffset_z"),
)
_PIECE = 1 << 20


def write(source: Path, stem: Path) -> Path:
    target = stem.with_suffix(".nii.gz")
    with open_nifti(source) as old, target.open("wb") as file:
        given = read_header(old)
        check_size(given.get_data_shape())
        header = type(given)(endianness=given.endianness)
        for name in _FIELDS:
            header[name] = given[name]
        header["vox_offset"] = header.single_vox_offset  # With no extensions.
        old.seek(max(given.get_data_offset(), given.single_vox_offset))
        left = prod(map(int, given.get_data_shape())) * given.get_data_dtype().itemsize
        with gzip.GzipFile(filename="", mode="wb", compresslevel=1, fileobj=file, mtime=0) as new:
            new.write(header.binaryblock.ljust(header.single_vox_offset, b"\0"))
            while left:
                piece = old.read(min(left, _PIECE))
                if not piece:
                    raise ImageError("the file is cut short")
                left -= new.write(piece)
        old.read(1)  # The checksum is tested at the end of the stream, and the copy gets a new one.
    return target
