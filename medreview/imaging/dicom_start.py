"""Tells DICOM by its first bytes. Old archives and some exporters leave out the preamble (PS3.10 7.1)."""

import re
from pathlib import Path

# An early tag of the first group, then a VR or a short length.
_FIRST_ELEMENT = re.compile(
    rb"[\x02\x08]\0[\0-\x20]\0(?:UL|OB|CS|UI|DA|TM|SH|SQ|[\0-\x80]\0\0\0)"
    rb"|\0\x08\0[\0-\x20](?:UL|CS|UI|DA|TM|SH|SQ)"  # Big-endian.
)


def starts_as_dicom(data: bytes) -> bool:
    return data[128:132] == b"DICM" or _FIRST_ELEMENT.match(data) is not None


def is_dicom(path: Path) -> bool:
    with path.open("rb") as file:
        return starts_as_dicom(file.read(132))
