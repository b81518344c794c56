"""A NIfTI file's voxels, under a new header that has the listed fields alone."""

import gzip
import struct
from math import prod
from pathlib import Path

from medreview.imaging.image import ImageError, check_size
from medreview.imaging.outgoing.segment_names import kept_name
from medreview.imaging.readers.nifti import open_nifti, read_header
from medreview.imaging.readers.segments import segments_in
from medreview.imaging.segment import colour_fractions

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
        extension = _table_of_names(source, given.endianness)
        header["vox_offset"] = header.single_vox_offset + len(extension)
        old.seek(max(given.get_data_offset(), given.single_vox_offset))
        left = prod(map(int, given.get_data_shape())) * given.get_data_dtype().itemsize
        with gzip.GzipFile(filename="", mode="wb", compresslevel=1, fileobj=file, mtime=0) as new:
            new.write(header.binaryblock + bytes([bool(extension), 0, 0, 0]) + extension)
            while left:
                piece = old.read(min(left, _PIECE))
                if not piece:
                    raise ImageError("the file is cut short")
                left -= new.write(piece)
        old.read(1)  # The checksum is tested at the end of the stream, and the copy gets a new one.
    return target


def _table_of_names(source: Path, endianness: str) -> bytes:
    """The one extension that a copy has, laid out as TotalSegmentator's. Empty if no label is named."""
    rows = []
    for segment in segments_in(source):
        attributes = f'Key="{segment.label}"'
        if segment.colour is not None:
            red, green, blue = colour_fractions(segment.colour)
            attributes += f' Red="{red}" Green="{green}" Blue="{blue}" Alpha="1"'
        rows.append(f"<Label {attributes}><![CDATA[{kept_name(segment.name) or ' '}]]></Label>")
    if not rows:
        return b""
    table = f'<VolumeInformation Index="0"><LabelTable>{"".join(rows)}</LabelTable></VolumeInformation>'
    text = f'<?xml version="1.0" encoding="UTF-8"?><CaretExtension>{table}</CaretExtension>'.encode()
    text += b" " * (-(len(text) + 8) % 16)
    return struct.pack(f"{endianness}ii", len(text) + 8, 0) + text
