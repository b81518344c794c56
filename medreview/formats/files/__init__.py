"""Kinds of file, whatever their records mean: each module reads records, and writes them back alike."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from medreview.domain.errors import MedReviewError
from medreview.formats.files import delimited, json_text
from medreview.formats.files.source import Fields, Records, SourceFile
from medreview.store.dataset import FileKind, FileShape

_KINDS: dict[str, FileKind] = {
    ".csv": "delimited",
    ".tsv": "delimited",
    ".xlsx": "workbook",
    ".parquet": "parquet",
}
_JSON_STARTS = (b"[", b"{")
ENDINGS = (".json", ".jsonl", *_KINDS)


class _FileModule(Protocol):
    def read(self, source: SourceFile) -> Records: ...
    def write(self, path: Path, shape: FileShape, records: Iterable[Fields], count: int) -> None: ...


def open_source(path: Path, known_names: Iterable[str] = (), *, holds_questions: bool = False) -> SourceFile:
    """The known names, in `plain_name` form, tell a header from a title and records from their wrapping."""
    if not path.is_file():
        raise MedReviewError(f"There is no file at {path}.")
    if path.suffix.lower() == ".medreview":
        raise MedReviewError(f"{path} is a project, not a file of questions or replies. Choose another file.")
    if path.suffix.lower() in (".xls", ".ods", ".numbers", ".zip", ".gz"):
        raise MedReviewError(f"{path} cannot be read as it is. Unpack it, or save it as XLSX or CSV.")
    if path.suffix.lower() in (".xml", ".pkl", ".pickle", ".arrow", ".docx", ".pdf"):
        raise MedReviewError(f"{path} cannot be read. Save its records as JSON, CSV, XLSX or Parquet.")
    source = SourceFile(path, frozenset(known_names), holds_questions)
    kind = source.shape["kind"] = _KINDS.get(path.suffix.lower()) or _kind_of_text(path)
    source.records = _module_for(kind).read(source)
    return source


def write_records(path: Path, shape: FileShape, records: Iterable[Fields], count: int) -> None:
    _module_for(shape["kind"]).write(path, shape, records, count)


def _module_for(kind: FileKind) -> _FileModule:
    """openpyxl and pyarrow load slowly, so they wait until a file needs them."""
    match kind:
        case "json_text":
            return json_text
        case "delimited":
            return delimited
        case "workbook":
            from medreview.formats.files import workbook

            return workbook
        case "parquet":
            from medreview.formats.files import parquet

            return parquet
    raise MedReviewError(f"Files of the kind {kind!r} need a newer MedReview. Export in another format.")


def _kind_of_text(path: Path) -> FileKind:
    with path.open("rb") as file:
        start = file.read(1024).lstrip(b"\xef\xbb\xbf \t\r\n")
    if path.suffix.lower() in (".json", ".jsonl") or start.startswith(_JSON_STARTS):
        return "json_text"
    return "delimited"
