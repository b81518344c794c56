"""Takes in verdicts that were made elsewhere, from a table with a row for each read."""

import json
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID, uuid5

from medreview.domain.decision import Decision, Kind, Reader, latest
from medreview.domain.errors import MedReviewError
from medreview.domain.verdict import Verdict
from medreview.formats.files import open_source
from medreview.formats.files.source import BadRecord, SourceFile, plain_name
from medreview.rounds.planning import reader_for
from medreview.stats.sampling import grouped_by
from medreview.store.project import Project

_REQUIRED = ("sample", "reader", "verdict")
_COLUMNS = {name: name for name in (*_REQUIRED, "note")} | {"sampleid": "sample", "notes": "note"}
_VERDICTS = {verdict.value: verdict for verdict in Verdict}
_ID_SPACE = UUID("5b1c8f0e-7d52-4c0b-9a55-0c6f2e1d9a47")  # Stored ids rest on it, so it never changes.


@dataclass(frozen=True)
class TableReport:
    added: int
    already_present: int
    readers: list[str]
    warnings: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"Verdicts added: {self.added}. Already in the project: {self.already_present}."


class _TableVerdict(NamedTuple):
    line: int
    number: int
    reader: Reader
    verdict: Verdict
    note: str


def import_verdicts(project: Project, table: Path, dataset: str | None = None) -> TableReport:
    """All rows or none. A reader's new verdict on a sample replaces their earlier one."""
    source = open_source(table, frozenset(_COLUMNS))
    with closing(source.records):
        rows = _distinct(source, _rows(project, source, dataset))
    if not rows:
        raise MedReviewError(f"{table} holds no verdicts. It needs the columns {', '.join(_REQUIRED)}.")
    log = project.decisions.log()
    known = {each.id for each in log}
    reads = (each for each in latest(log) if each.kind is Kind.INDEPENDENT)
    newest = grouped_by(reads, lambda each: (each.sample_uid, each.reader_id))
    rounds = {
        (uid, each.reader_id): each.round_id for each in project.rounds.assignments() for uid in each.uids()
    }
    rows = _on_the_text_read(project, source, rows, newest, rounds)
    new, outdated = [], []
    for row, place in zip(rows, project.samples.places([row.number for row in rows]), strict=True):
        key = place.uid, row.reader.id
        if any(_says_the_same(row, each) for each in newest[key]):
            continue
        its_id = str(uuid5(_ID_SPACE, json.dumps([*key, row.verdict, row.note])))
        if its_id in known:
            outdated.append(row.line)
            continue
        round_id = project.packet.round_id if project.packet else rounds.get(key)
        read = Decision(*key, row.verdict, note=row.note, round_id=round_id, id=its_id)
        new.append(_replacing(read, newest[key][0]) if newest[key] else read)
    if outdated:
        source.notes.append(
            f"Verdicts that were taken in before, and replaced since, stay replaced: {len(outdated)}, "
            f"the first on {source.unit} {outdated[0]}. To bring one back, give it a new note."
        )
    readers = list({row.reader.id: row.reader for row in rows}.values())
    added, _ = project.rounds.take_in(new, readers=readers)
    return TableReport(added, len(rows) - added, sorted(each.name for each in readers), tuple(source.notes))


def _on_the_text_read(
    project: Project,
    source: SourceFile,
    rows: list[_TableVerdict],
    newest: Mapping[tuple[str, str], list[Decision]],
    handed_out: Container[tuple[str, str]],
) -> list[_TableVerdict]:
    """A table names a sample by its id, which a fix does not change. Both go by uid and reader id."""
    lineage = project.samples.lineage()
    versions = grouped_by(lineage.origins, lineage.origin)
    placed, guessed = [], []
    for row in rows:
        origin = lineage.origin(row.number)
        if origin not in versions:
            placed.append(row)
            continue
        newest_first = project.samples.places([*reversed(versions[origin]), origin])
        keys = {place.number: (place.uid, row.reader.id) for place in newest_first}
        same = (n for n, key in keys.items() if any(_says_the_same(row, each) for each in newest[key]))
        given = (n for n, key in keys.items() if key in handed_out)
        number = next(chain(same, given), None)
        if number is None and row.number not in lineage.dropped:
            guessed.append(row.line)
        placed.append(row._replace(number=number or row.number))
    if retired := [row.line for row in placed if row.number in lineage.retired]:
        source.notes.append(
            f"Verdicts on text that a fix has changed or dropped are kept, and do not count: {len(retired)}, "
            f"the first on {source.unit} {retired[0]}."
        )
    if guessed:
        source.notes.append(
            f"Verdicts on fixed samples were taken to be on the text as it stands: {len(guessed)}, the first "
            f"on {source.unit} {guessed[0]}. Have them read again if their readers saw another."
        )
    return placed


def _says_the_same(row: _TableVerdict, read: Decision) -> bool:
    return read.verdict is row.verdict and row.note in ("", read.note)


def _replacing(read: Decision, earlier: Decision) -> Decision:
    """A table has no place for reasons or a correction, so a new note alone does not drop them."""
    if earlier.verdict is read.verdict:
        read = replace(read, reasons=earlier.reasons, correction=earlier.correction, seconds=earlier.seconds)
    return replace(read, replaces=earlier.id)


def table_rows(
    source: SourceFile, names: Mapping[str, str], required: Sequence[str], filled: str = "verdict"
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that has the cell `filled`, with its line. `names` gives our name for a column's plain one."""
    blank = 0
    for line, record in source.records:
        if isinstance(record, BadRecord):
            raise record
        cells = {
            names[plain_name(name)]: _text(cell) for name, cell in record.items() if plain_name(name) in names
        }
        columns = {names.get(plain_name(name)) for name in source.shape.get("columns", record)}
        if missing := [name for name in required if name not in columns]:
            raise MedReviewError(
                f"{source.path} has no column {missing[0]!r}. It needs {', '.join(required)}."
            )
        if cells.get(filled):
            yield line, cells
        else:
            blank += 1
    if blank:
        source.notes.append(f"Rows with no {filled} were passed over: {blank}.")


def _rows(project: Project, source: SourceFile, dataset: str | None) -> Iterator[_TableVerdict]:
    numbers, readers = project.samples.numbers_by_id(dataset), project.decisions.readers()
    for each in project.samples.names(sorted(project.samples.lineage().dropped)):
        if not dataset or each.dataset.name == dataset:
            numbers.setdefault(each.id, [each.number])
    reader_named = cache(partial(reader_for, project, readers))
    for line, cells in table_rows(source, _COLUMNS, _REQUIRED):
        sample, name, word = (cells.get(column, "") for column in _REQUIRED)
        if (verdict := _VERDICTS.get(word.casefold())) is None:
            raise source.fault(line, f"{word!r} is no verdict. Write one of: {', '.join(_VERDICTS)}")
        if not name:
            raise source.fault(line, "the reader is missing")
        if not (found := numbers.get(sample)):
            raise source.fault(line, f"no sample has the id {sample!r}. Keep ids as text in a spreadsheet")
        if len(found) > 1:
            advice = "its record was imported in two versions" if dataset else "name one with --dataset"
            raise source.fault(line, f"{len(found)} samples have the id {sample!r}: {advice}")
        if project.packet and reader_named(name).id != project.packet.reader_id:
            raise source.fault(line, f"this packet is not that of {name!r}")
        yield _TableVerdict(line, found[0], reader_named(name), verdict, cells.get("note", ""))


def _distinct(source: SourceFile, rows: Iterator[_TableVerdict]) -> list[_TableVerdict]:
    kept: dict[tuple[int, str], _TableVerdict] = {}
    for row in rows:
        first = kept.setdefault((row.number, row.reader.id), row)
        if (first.verdict, first.note) != (row.verdict, row.note):
            problem = f"{row.reader.name} judged this sample otherwise on {source.unit} {first.line}"
            raise source.fault(row.line, f"{problem}. Keep one of the two")
    return list(kept.values())


def _text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else str(cell).strip().strip("\u200b\ufeff")
