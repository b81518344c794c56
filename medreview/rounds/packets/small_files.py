"""The small files that go by mail between a reader and the lead: gzipped JSON."""

import gzip
import zlib
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from medreview.domain.errors import MedReviewError
from medreview.runtime.unfinished_folder import unfinished_folder
from medreview.store.errors import refuse_newer_values

T = TypeVar("T")
_LARGEST_UNPACKED = 256 * 1024**2


def write_small_file(path: Path, content: object) -> None:
    with unfinished_folder(path.parent) as unfinished:
        whole = unfinished / "work"
        whole.write_bytes(gzip.compress(to_json(content), mtime=0))
        whole.replace(path)


def read_small_file(path: Path, kind: type[T], in_words: str) -> T:
    try:
        with gzip.open(path) as unpacked:
            return TypeAdapter(kind).validate_json(unpacked.read(_LARGEST_UNPACKED))
    except (ValidationError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        if isinstance(error, ValidationError):
            refuse_newer_values(error, path.name)
        raise MedReviewError(
            f"{path.name} cannot be read as {in_words}. It is damaged or cut short."
        ) from error
