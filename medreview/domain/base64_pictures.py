"""How a picture is recognised inside text."""

import re

# How PNG, JPEG, GIF, BMP, WebP and TIFF files start, in base64.
PICTURE_START = re.compile(r"iVBOR|/9j/|R0lGOD|Qk|UklGR|SUkq|TU0A")
# The whole text, or a data URL's, or one of a quoted list.
ENCODED_PICTURE = re.compile(
    r"""(?:^|(?<=base64,)|(?<=["']))"""
    rf"(?:{PICTURE_START.pattern})[A-Za-z0-9+/\r\n]{{60,}}={{0,2}}"
    r"""(?=\s*$|["'])"""
)
