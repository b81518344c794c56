"""A file that is being read, one record at a time."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, TextIO

from medreview.domain.errors import MedReviewError
from medreview.formats.files.embedded import Embedded
from medreview.store.dataset import FileShape

Fields = dict[str, Any]  # A record of a user's file, of any shape.

MAX_RECORD_CHARACTERS = 32 * 1024**2
TOO_LARGE = "this record is larger than the limit of 32 MB, or never ends"


class BadRecord(MedReviewError):
    def __init__(self, path: Path, unit: str, number: int, problem: str) -> None:
        super().__init__(f"{path}, {unit} {number}: {problem.rstrip('.')}.")
        self._parts = path, unit, number, problem

    def __reduce__(self) -> tuple[Any, ...]:
        return BadRecord, self._parts


# A record comes after its line or row number. A fault that spoils one record comes in its place;
# one that spoils the rest of the file is raised.
Records = Generator[tuple[int, Fields | BadRecord], None, None]


@dataclass
class SourceFile:
    path: Path
    known_names: frozenset[str] = frozenset()
    holds_questions: bool = False  # Then they show where its records are, if it has no header or no list.
    records: Records = field(init=False)
    unit: str = "line"
    shape: FileShape = field(default_factory=FileShape)  # Whole once the last record has been read.
    embedded: Embedded = field(default_factory=Embedded)
    notes: list[str] = field(default_factory=list)
    _share_read: float = 0.0
    _text: TextIO | None = None

    @property
    def share_read(self) -> float:
        if self._text is not None and not self._text.closed:
            return self._text.buffer.tell() / max(1, self.path.stat().st_size)
        return self._share_read

    @share_read.setter
    def share_read(self, share: float) -> None:
        self._share_read = share

    def valid_records(self) -> Iterator[tuple[int, Fields]]:
        """For a file that is taken whole or not at all: a bad record is raised."""
        with closing(self.records):
            for number, record in self.records:
                if isinstance(record, BadRecord):
                    raise record
                yield number, record

    def fault(self, number: int, problem: str) -> BadRecord:
        return BadRecord(self.path, self.unit, number, problem)

    @contextmanager
    def text(self, newline: str | None = None) -> Iterator[TextIO]:
        try:
            with self.path.open(encoding="utf-8-sig", newline=newline) as self._text:
                yield self._text
        except UnicodeDecodeError as error:
            with self.path.open(encoding="utf-8", errors="replace") as file:
                line = next((number for number, text in enumerate(file, 1) if "\ufffd" in text), 1)
            raise self.fault(line, "this is not UTF-8 text. Save the questions as UTF-8") from error


@lru_cache(4096)
def plain_name(name: str) -> str:
    """`Image Path`, `image_path` and `imagePath` are one name."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", name).casefold()
