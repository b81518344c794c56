"""JPEG (ITU-T T.81) and JPEG-LS (T.87) with only the segments that a decoder needs."""

import re

from medreview.imaging.image import ImageError

_START, _END, _SCAN, _LS_FRAME = b"\xff\xd8", 0xD9, 0xDA, 0xF7
# Frames and their tables, scans, quantisation, line count, restarts, hierarchy; JPEG-LS's frame and presets.
_SEGMENTS = {*range(0xC0, 0xC8), *range(0xC9, 0xD0), *range(0xDA, 0xE0), _LS_FRAME, 0xF8}
# Any but a restart. Inside a scan of either kind, FF is never followed by one of these.
_MARKER = re.compile(rb"\xff([\xc0-\xcf\xd9-\xfe])")


def listed_segments(data: bytes) -> bytes:
    if not data.startswith(_START):
        raise ImageError("its JPEG data is damaged")
    kept, marker = [_START], _MARKER.search(data, 2)
    while marker:
        code = marker[1][0]
        if code == _END:
            kept.append(marker[0])
            break
        body = marker.end() + 2
        end = marker.end() + int.from_bytes(data[marker.end() : body])
        following = _MARKER.search(data, end)
        if code == _SCAN:  # The coded pixels follow its header.
            end = following.start() if following else len(data)
        if code in _SEGMENTS:
            kept.append(data[marker.start() : end])
        elif colours := _colour_model(code, data[body:end]):
            kept.append(marker[0] + (len(colours) + 2).to_bytes(2) + colours)
        marker = following
    return b"".join(kept)


def _colour_model(code: int, body: bytes) -> bytes:
    """Three application segments tell a decoder what the channels mean. They are written anew."""
    if code == 0xE0 and body.startswith(b"JFIF\0"):
        return b"JFIF\0\x01\x01\0\0\x01\0\x01\0\0"  # Version 1.1, no density, no thumbnail.
    if code == 0xEE and body.startswith(b"Adobe"):
        return b"Adobe\0\x64\0\0\0\0" + body[11:12]
    if code == 0xE8 and body.startswith(b"mrfx"):
        return body[:5]
    return b""
