"""What a mask file's header says of its segments. No voxel is read."""

import html
import re
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from medreview.imaging.image import ImageError
from medreview.imaging.readers import explained, reader_name
from medreview.imaging.segment import LAYER_STEP, Segment, colour_fractions, packed_colour

_LONGEST_HEADER = 1 << 22
_SLICER_FIELD = re.compile(r"Segment(\d{1,6})_(\w+):=(.*)")
_NIFTI_LABEL = re.compile(r"<Label\s([^<>]{1,300})>\s*(?:<!\[CDATA\[(.{1,200}?)\]\]>|([^<>]{1,200}))")
_XML_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')


def segments_in(path: Path) -> list[Segment]:
    """Empty for a file that names none."""
    kind = reader_name(path)
    if kind == "nifti":
        return _nifti_segments(path)
    if path.suffix.lower() in (".nrrd", ".nhdr"):
        return _slicer_segments(path)
    if kind == "dicom" and path.is_file():
        from medreview.imaging.readers.dicom_segments import dicom_segments

        return dicom_segments(path)
    return []


def named_segments(path: Path) -> list[Segment]:
    """For looking through a folder: a file that cannot be read names nothing."""
    with suppress(ImageError), explained(path):
        return [each for each in segments_in(path) if each.name]
    return []


def slicer_fields(number: int, segment: Segment) -> list[str]:
    """The lines of an NRRD header that are read as this segment."""
    fields = {
        "ID": f"Segment_{number + 1}",
        "Name": " ".join(segment.name.split()).replace("\\", "\\\\"),
        "Layer": str(segment.layer),
        "LabelValue": str(segment.value),
        "Color": "" if segment.colour is None else " ".join(colour_fractions(segment.colour)),
        "Tags": segment.tags,
    }
    return [f"Segment{number}_{key}:={value}" for key, value in fields.items() if value]


def _slicer_segments(path: Path) -> list[Segment]:
    fields: dict[int, dict[str, str]] = {}
    with path.open("rb") as file:
        header = takewhile(bytes.strip, iter(lambda: file.readline(_LONGEST_HEADER), b""))
        for line in header:
            if found := _SLICER_FIELD.match(line.decode(errors="replace")):
                fields.setdefault(int(found[1]), {})[found[2]] = found[3].strip()
    segments = [_slicer_segment(number, each) for number, each in sorted(fields.items())]
    if len({each.label for each in segments}) < len(segments):
        raise ImageError("two of its segments have the same label")
    return segments


def _slicer_segment(number: int, fields: dict[str, str]) -> Segment:
    # Before Slicer 4.11 neither was written, and each segment had a layer to itself.
    layer = int(fields.get("Layer", 0 if "LabelValue" in fields else number))
    value = int(fields.get("LabelValue", 1))
    name = re.sub(r"\\([\\n])", lambda escape: escape[1].replace("n", " "), fields.get("Name", ""))
    colour = packed_colour(fields.get("Color", "").split(), full=1)
    return Segment(LAYER_STEP * layer + value, name, colour, layer, fields.get("Tags", ""))


def _nifti_segments(path: Path) -> list[Segment]:
    """TotalSegmentator and Connectome Workbench keep a table, as XML, between the header and the voxels."""
    from medreview.imaging.readers.nifti import open_nifti, read_header

    with open_nifti(path) as file:
        header = read_header(file)
        length = min(header.get_data_offset() - header.single_vox_offset, _LONGEST_HEADER)
        if length <= 0:
            return []
        file.seek(header.single_vox_offset)
        extensions = file.read(length).decode(errors="replace")
    segments = {}
    for attributes, literal, escaped in _NIFTI_LABEL.findall(extensions):
        stated = dict(_XML_ATTRIBUTE.findall(attributes))
        label = int(stated["Key"]) if stated.get("Key", "").isdecimal() else 0
        colour = packed_colour([stated.get(part) for part in ("Red", "Green", "Blue")], full=1)
        if label:
            segments[label] = Segment(label, (literal or html.unescape(escaped)).strip(), colour)
    return list(segments.values())
