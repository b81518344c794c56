"""Takes in decisions on evidence that were made elsewhere, from a table with a row for each."""

from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from medreview.checking.updating import Updater
from medreview.checking.worker_functions import edit_in
from medreview.domain.decision import Kind, Reader
from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import Item, ItemDecision, ItemKind, ItemVerdict
from medreview.domain.item_outcome import standing_decisions
from medreview.domain.progress import Progress, no_progress, reported
from medreview.formats.files import open_source
from medreview.formats.files.source import SourceFile
from medreview.rounds.planning import reader_for
from medreview.rounds.verdict_tables import TableReport, table_rows
from medreview.settling.items import ItemIndex
from medreview.settling.results import Results
from medreview.stats.sampling import grouped_by
from medreview.store.dataset import is_there
from medreview.store.project import Project

_REQUIRED = ("item", "reader", "verdict")
_COLUMNS = {name: name for name in (*_REQUIRED, "file", "note")} | {"itemid": "item", "notes": "note"}
_VERDICTS = {verdict.value: verdict for verdict in ItemVerdict}


class _Row(NamedTuple):
    line: int
    item: Item
    reader: Reader
    verdict: ItemVerdict
    file: Path | None
    note: str


def take_table(project: Project, table: Path, progress: Progress = no_progress) -> TableReport:
    """All rows or none. Each is about its item as it is now, and replaces its reader's earlier decision."""
    index, source = ItemIndex(project), open_source(table, frozenset(_COLUMNS))
    with closing(source.records):
        rows = _rows(index, source)
    if not rows:
        raise MedReviewError(f"{table} holds no decisions. It needs the columns {', '.join(_REQUIRED)}.")
    own = (each for each in standing_decisions(project.evidence.log()) if each.kind is Kind.INDEPENDENT)
    standing = grouped_by(own, lambda each: (each.item_id, each.reader_id))
    new = [
        decision
        for decision in _decisions(index, source, rows, progress)
        if not any(_repeats(decision, each) for each in standing[decision.item_id, decision.reader_id])
    ]
    readers = list({row.reader.id: row.reader for row in rows}.values())
    project.evidence.append(new, readers)
    return TableReport(
        len(new), len(rows) - len(new), sorted(each.name for each in readers), tuple(source.notes)
    )


def _rows(index: ItemIndex, source: SourceFile) -> list[_Row]:
    project, cells_by_line = index.project, list(table_rows(source, _COLUMNS, _REQUIRED))
    items = index.find(cells.get("item", "") for _, cells in cells_by_line)
    reader_named = cache(partial(reader_for, project, project.decisions.readers()))
    rows: dict[tuple[str, str], _Row] = {}
    for line, cells in cells_by_line:
        item_id, name, word = (cells.get(column, "") for column in _REQUIRED)
        verdict, item = _VERDICTS.get(word.casefold()), items.get(item_id)
        if verdict is None:
            raise source.fault(line, f"{word!r} is no verdict. Write one of: {', '.join(_VERDICTS)}")
        if not name:
            raise source.fault(line, "the reader is missing")
        if item is None:
            raise source.fault(line, f"no item has the id {item_id!r}. “medreview evidence” lists them")
        if project.packet and reader_named(name).id != project.packet.reader_id:
            raise source.fault(line, f"this packet is not that of {name!r}")
        file = _edited_file(source, line, item, verdict, cells.get("file", ""))
        row = _Row(line, item, reader_named(name), verdict, file, cells.get("note", ""))
        first = rows.setdefault((item.id, row.reader.id), row)
        if first._replace(line=line, reader=row.reader) != row:
            problem = f"{name} decided this item otherwise on {source.unit} {first.line}"
            raise source.fault(line, f"{problem}. Keep one of the two")
    return list(rows.values())


def _edited_file(source: SourceFile, line: int, item: Item, verdict: ItemVerdict, name: str) -> Path | None:
    """From the table's folder, or else from where the command was given."""
    if verdict is not ItemVerdict.EDITED:
        if name:
            raise source.fault(line, f"it names a file, but its verdict is “{verdict}”. Write “edited”")
        return None
    if item.kind is not ItemKind.MASK:
        raise source.fault(line, "only a mask can be edited in a table. Change a finding in the window")
    if not name:
        raise source.fault(line, "an edited mask needs its file, in the column “file”")
    path = name.replace("\\", "/")
    for file in (source.path.parent / path, Path(path)):
        if is_there(file):
            return file.resolve()
    raise source.fault(line, f"there is no file at {source.path.parent / path}")


def _decisions(
    index: ItemIndex, source: SourceFile, rows: list[_Row], progress: Progress
) -> list[ItemDecision]:
    results, items = Results(index), list({row.item for row in rows})
    decisions = []
    with Updater(results, progress) as updater:
        results.contents(items)
        updater.work_out()
        contents = results.contents(items)
        for row in reported(rows, progress, "Reading the edited masks"):
            content, edit = contents[row.item.id], None
            if content is None:
                raise source.fault(
                    row.line, f"“{row.item.name}” cannot be read. {results.problem_of(row.item)}".rstrip(".")
                )
            if row.file:
                try:
                    edit = updater.workers.call(edit_in, row.file, row.item)
                except MedReviewError as error:
                    raise source.fault(row.line, str(error).rstrip(".")) from error
            decisions.append(ItemDecision(row.item.id, row.reader.id, row.verdict, content, edit, row.note))
    return decisions


def _repeats(new: ItemDecision, old: ItemDecision) -> bool:
    is_same = (new.verdict, new.content, new.edit) == (old.verdict, old.content, old.edit)
    return is_same and new.note in ("", old.note)
