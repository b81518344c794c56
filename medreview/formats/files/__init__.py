"""Kinds of file, whatever their records mean: each module reads records, and writes them back alike."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.formats.files.source import Fields, SourceFile

_KINDS = {".csv": "delimited", ".tsv": "delimited", ".xlsx": "workbook", ".parquet": "parquet"}
_JSON_STARTS = (b"[", b"{")
ENDINGS = (".json", ".jsonl", *_KINDS)


def open_source(path: Path, known_names: frozenset[str]) -> SourceFile:
    """The known names, in `plain_name` form, tell a header from a title and records from their wrapping."""
    if not path.is_file():
        raise MedReviewError(f"There is no file at {path}.")
    if path.suffix.lower() == ".medreview":
        raise MedReviewError(f"{path} is a project, not a file of questions or replies. Choose another file.")
    if path.suffix.lower() in (".xls", ".ods", ".numbers", ".zip", ".gz"):
        raise MedReviewError(f"{path} cannot be read as it is. Unpack it, or save it as XLSX or CSV.")
    source = SourceFile(path, known_names)
    kind = source.shape["kind"] = _KINDS.get(path.suffix.lower()) or _kind_of_text(path)
    # Imported only now, because openpyxl and pyarrow load slowly.
    source.records = import_module(f"{__name__}.{kind}").read(source)
    return source


def write_records(path: Path, shape: Fields, records: Iterable[Fields], count: int) -> None:
    import_module(f"{__name__}.{shape['kind']}").write(path, shape, records, count)


def _kind_of_text(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(1024).lstrip(b"\xef\xbb\xbf \t\r\n")
    is_json = path.suffix.lower() in (".json", ".jsonl") or start.startswith(_JSON_STARTS)
    return "json_text" if is_json else "delimited"
