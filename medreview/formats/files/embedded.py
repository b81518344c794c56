"""Images that come inside a question file. A record keeps a short name in the place of each."""

import base64
import hashlib
import io
from collections.abc import Callable
from typing import Any

from medreview.domain.base64_pictures import with_pictures_replaced
from medreview.store.dataset import EMBEDDED


class Embedded:
    def __init__(self) -> None:
        self.waiting: dict[str, bytes] = {}
        self.waiting_bytes = 0

    def add(self, data: bytes) -> str:
        name = f"{hashlib.sha256(data).hexdigest()[:32]}.{_ending(data)}"
        self.waiting[name] = data
        self.waiting_bytes += len(data)
        return f"embedded:{name}"

    def take(self) -> dict[str, bytes]:
        taken, self.waiting, self.waiting_bytes = self.waiting, {}, 0
        return taken

    def without_base64(self, value: Any) -> Any:
        try:
            return with_pictures_replaced(value, lambda found: self.add(_whole(base64.b64decode(found[0]))))
        except ValueError as error:
            raise ValueError("the image's base64 text is damaged or cut short") from error


def with_images_back(value: Any, data_of: Callable[[str], bytes | None]) -> Any:
    """Undoes `without_base64`, and the Parquet reader's taking out of bytes."""
    if isinstance(value, list):
        return [with_images_back(item, data_of) for item in value]
    if isinstance(value, dict):
        if list(value) == ["embedded"] and (found := EMBEDDED.fullmatch(str(value["embedded"]))):
            return data_of(found[1])
        return {key: with_images_back(item, data_of) for key, item in value.items()}
    if isinstance(value, str) and "embedded:" in value:
        return EMBEDDED.sub(
            lambda found: base64.b64encode(data_of(found[1]) or b"").decode() or found[0], value
        )
    return value


def _whole(data: bytes) -> bytes:
    """A spreadsheet cuts a long cell, and what is left may still be valid base64."""
    for start, end in ((b"\x89PNG", b"IEND"), (b"\xff\xd8", b"\xff\xd9")):
        if data.startswith(start) and data.rfind(end) < 0:
            raise ValueError("the picture has no end")
    return data


def _ending(data: bytes) -> str:
    """The viewer chooses its reader by the ending, and tries DICOM for any that it does not know."""
    from PIL import Image

    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF")) as picture:
            return str(picture.format).lower().replace("mpo", "jpeg")
    except (OSError, ValueError, Image.DecompressionBombError):
        return "bin"
