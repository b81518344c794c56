"""How a picture is recognised inside text."""

import re
from collections.abc import Callable
from typing import Any

# How PNG, JPEG, GIF, BMP, WebP and TIFF files start, in base64.
PICTURE_START = re.compile(r"iVBOR|/9j/|R0lGOD|Qk|UklGR|SUkq|TU0A")
# The whole text, or a data URL's, or one of a quoted list.
ENCODED_PICTURE = re.compile(
    r"""(?:^|(?<=base64,)|(?<=["']))"""
    rf"(?:{PICTURE_START.pattern})[A-Za-z0-9+/\r\n]{{60,}}={{0,2}}"
    r"""(?=\s*$|["'])"""
)


def with_pictures_replaced(value: Any, replacement: Callable[[re.Match[str]], str]) -> Any:
    """At any depth of plain JSON data."""
    if isinstance(value, str):
        return ENCODED_PICTURE.sub(replacement, value) if len(value) > 64 else value
    if isinstance(value, list):
        return [with_pictures_replaced(item, replacement) for item in value]
    if isinstance(value, dict):
        return {key: with_pictures_replaced(item, replacement) for key, item in value.items()}
    return value
