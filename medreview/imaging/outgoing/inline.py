"""Pictures that lie in a record's other fields as base64, such as a mask or what a tool returned."""

import base64
import binascii
import re
from typing import Any

from medreview.domain.base64_pictures import ENCODED_PICTURE
from medreview.imaging.outgoing import copy_of_bytes, looks_like_an_image


def with_copied_pictures(value: Any) -> Any:
    """`value` is plain JSON data. A damaged picture is left out, since its metadata may be anywhere."""
    if isinstance(value, list):
        return [with_copied_pictures(item) for item in value]
    if isinstance(value, dict):
        return {key: with_copied_pictures(item) for key, item in value.items()}
    if isinstance(value, str) and len(value) > 64:
        return ENCODED_PICTURE.sub(_copied, value)
    return value


def _copied(found: re.Match[str]) -> str:
    try:
        data = base64.b64decode(found[0] + "==")
    except binascii.Error:  # Cut short, one letter into a group of four.
        data = base64.b64decode(found[0].rstrip("=\r\n")[:-1])
    copy = copy_of_bytes(data)
    if copy is None:
        return "" if looks_like_an_image(data) else found[0]
    return base64.b64encode(copy).decode()
