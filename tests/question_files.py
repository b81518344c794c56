"""Writes question files, imports them, and judges their samples, as the tests of formats need."""

import csv
import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import openpyxl
import PIL.Image
import pyarrow as pa
import pyarrow.parquet as pq

from medreview.domain.correction import correction_between
from medreview.domain.decision import Decision
from medreview.domain.verdict import Verdict
from medreview.importing.job import ImportOptions, import_files
from medreview.release.exporting import export_test_set
from medreview.store.project import Project


def write(path: Path, records) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(records, str | bytes):
        path.write_bytes(records.encode() if isinstance(records, str) else records)
    elif path.suffix == ".json":
        path.write_text(json.dumps(records, indent=1), encoding="utf-8")
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    elif path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), path)
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in (list(records[0]), *(list(record.values()) for record in records)):
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(records[0]), delimiter="\t" if path.suffix == ".tsv" else ",")
            writer.writeheader()
            writer.writerows(records)
    return path


def read(path: Path):
    """By the libraries alone, with none of the product's reading."""
    if path.suffix == ".json":
        return json.loads(path.read_bytes())
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_bytes().splitlines()]
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    if path.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(path).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def stored_rows(path: Path):
    """What imports have put in a project's file, hidden or not."""
    tables = ("sample", "scan", "topic", "phrase", "identity", "embedded")
    with closing(sqlite3.connect(path)) as connection:
        return {table: connection.execute(f"SELECT * FROM {table}").fetchall() for table in tables}


def png(size=(40, 30), grey=0) -> bytes:
    data = io.BytesIO()
    PIL.Image.new("L", size, grey).save(data, "PNG")
    return data.getvalue()


class Bench:
    """A project, and the folder that its question files and exports go in."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.project = Project.create(folder / "study.medreview")

    def add(self, name, records=None, **options):
        path = self.folder / name if records is None else write(self.folder / name, records)
        return import_files(self.project, [path], ImportOptions(**options))[0]

    @property
    def stored(self):
        return list(self.project.samples.each(self.project.samples.numbers_as_imported()))

    @property
    def samples(self):
        return [each.sample for each in self.stored]

    def judge(self, index, verdict=Verdict.CONSISTENT, edit=None, reader="Ana"):
        stored = self.stored[index]
        correction = correction_between(stored.sample, edit(stored.sample)) if edit else {}
        reader_id = self.project.decisions.reader_named(reader).id
        self.project.decisions.append(Decision(stored.uid, reader_id, verdict, correction=correction))

    def reject(self, index):
        self.judge(index, Verdict.CONTRADICTORY)

    def correct(self, index, edit):
        self.judge(index, edit=edit)

    def export(self, format="source", unreviewed=True):
        return export_test_set(self.project, self.folder / "out", format=format, unreviewed=unreviewed)

    def exported(self, name):
        return read(self.folder / "out" / name)
