"""JPEG 2000 (ITU-T T.800, annexes A and I) with only the segments and boxes that a decoder needs."""

from medreview.imaging.image import ImageError

_START, _TILE, _DATA, _END = b"\xff\x4f", b"\xff\x90", b"\xff\x93", b"\xff\xd9"
# CAP SIZ COD COC, CPF, QCD QCC RGN POC PPM PPT, CRG, and part 2's colour transforms.
# The tables of lengths are optional, and would be wrong once a comment is gone.
_SEGMENTS = {*range(0x50, 0x54), 0x59, *range(0x5C, 0x62), 0x63, *range(0x74, 0x79)}
_BOXES = (b"jP  ", b"ftyp", b"ihdr", b"bpcc", b"pclr", b"cmap", b"cdef")


def listed_segments(data: bytes) -> bytes:
    if data[4:8] == b"jP  ":  # DICOM forbids this wrapping, but some writers use it.
        return _listed_boxes(data)
    if not data.startswith(_START):
        raise ImageError("its JPEG 2000 data is damaged")
    header, start = _header(data, 2, _TILE)
    kept = [_START, header]
    while data[start : start + 2] == _TILE:
        length = int.from_bytes(data[start + 6 : start + 10])
        header, pixels = _header(data, start + 12, _DATA)
        end = start + length if length else data.index(_END, pixels)
        if end <= pixels:
            raise ImageError("its JPEG 2000 data is damaged")
        new_length = (12 + len(header) + end - pixels).to_bytes(4)
        kept += [data[start : start + 6], new_length, data[start + 10 : start + 12], header, data[pixels:end]]
        start = end
    return b"".join([*kept, _END])


def _header(data: bytes, start: int, until: bytes) -> tuple[bytes, int]:
    """Its listed segments, and where it ends."""
    kept = []
    while data[start : start + 2] != until:
        if data[start : start + 1] != b"\xff":
            raise ImageError("its JPEG 2000 data is damaged")
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        if data[start + 1] in _SEGMENTS:
            kept.append(data[start:end])
        start = end
    return b"".join(kept), start


def _listed_boxes(data: bytes) -> bytes:
    kept, start = [], 0
    while start + 8 <= len(data):
        length, kind = int.from_bytes(data[start : start + 4]), data[start + 4 : start + 8]
        end = start + length if length else len(data)
        body, start = data[start + 8 : end], end
        is_named_colour_space = kind == b"colr" and body.startswith(b"\x01")  # A profile holds text.
        if kind == b"jp2h":
            body = _listed_boxes(body)
        elif kind == b"jp2c":
            body = listed_segments(body)
        elif kind not in _BOXES and not is_named_colour_space:
            continue
        kept.append((8 + len(body)).to_bytes(4) + kind + body)
    return b"".join(kept)
