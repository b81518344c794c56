"""Writes the replies that wait for a grade as a table, and takes in grades that were made elsewhere."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress, no_progress
from medreview.domain.run import AnswerKind, Reading, WordingGrade, wording_of
from medreview.domain.wording import counted, quoted
from medreview.formats.files import open_source
from medreview.formats.files.spreadsheet import unescaped, write_csv
from medreview.rounds.planning import reader_for
from medreview.rounds.verdict_tables import table_rows
from medreview.scoring.analysis import Analysis
from medreview.scoring.grading.cards import Card
from medreview.scoring.results import LONGEST_TERM, ReplyStatus, ScoredSample
from medreview.scoring.sources import ORIGINAL
from medreview.stats.sampling import grouped_by
from medreview.store.project import Project

_NAMES = {
    "id": "id sample sampleid qid questionid",
    "grade": "grade correct iscorrect",
    "model": "model run",
    "reply": "reply response prediction",
    "reader": "reader grader",
    "dataset": "dataset",
    "reference": "reference",
}
_COLUMNS = {name: ours for ours, names in _NAMES.items() for name in names.split()}
_GRADES = (
    dict.fromkeys(("right", "correct", "yes", "y", "true", "1", "1.0"), (True, False))
    | dict.fromkeys(("wrong", "incorrect", "no", "n", "false", "0", "0.0"), (False, False))
    | {"alternative": (True, True)}
)
_NOT_GRADABLE = (ReplyStatus.NOT_ASKED, ReplyStatus.STALE)


@dataclass(frozen=True)
class GradesReport:
    added: int  # Wordings.
    already_present: int
    replies: int  # Those that the added grades are about, in all runs.
    warnings: tuple[str, ...] = ()

    def __str__(self) -> str:
        added = f"Grades added: {self.added:,}. Replies that they grade: {self.replies:,}."
        return f"{added} Already in the project: {self.already_present:,}."


class _BadRow(Exception):
    """What is wrong with a row, in words that follow its line's number."""


def write_cards(path: Path, cards: Sequence[Card]) -> None:
    """With an empty column `grade`, to be filled in and taken in again."""
    if path.suffix.lower() != ".csv" or path.exists():
        raise MedReviewError(f"Nothing was written to {path}. Name a new file that ends in .csv.")
    columns = ("id", "dataset", "question", "reference", "reply", "replies", "grade")
    values = (
        (item.sample.id, item.dataset.name, item.sample.question, item.sample.answer, reply, len(runs), "")
        for item, reply, runs in ((card.item, card.reply, card.runs) for card in cards)
    )
    write_csv(path, columns, (dict(zip(columns, each, strict=True)) for each in values))


def import_grades(
    project: Project,
    table: Path,
    reader: str,
    dataset: str | None = None,
    against: str = ORIGINAL,
    progress: Progress = no_progress,
) -> GradesReport:
    """All rows or none. `reader` stands for the rows that name none."""
    source = open_source(table, frozenset(_COLUMNS))
    with closing(source.records):
        rows = list(table_rows(source, _COLUMNS, ("id", "grade"), filled="grade"))
    if not rows:
        raise MedReviewError(f"{table} holds no grades. Write right or wrong in its column “grade”.")
    analysis = Analysis(project, dataset, None, progress, against)
    items = grouped_by(analysis.items.values(), lambda item: item.sample.id)
    reader_named = cache(partial(reader_for, project, project.decisions.readers()))
    found: dict[tuple[int, str], tuple[int, Card, WordingGrade]] = {}
    readers, passed_over = set(), []
    for line, written in rows:
        cells = unescaped(written)
        try:
            card = _card(analysis, _item(items, cells), cells)
            if card is None:
                passed_over.append(line)
                continue
            name = cells.get("reader") or reader.strip()
            if not name:
                raise _BadRow("the reader is missing")
            grade = card.graded(reader_named(name).id, *_grade(cells["grade"], card))
        except _BadRow as problem:
            raise source.fault(line, str(problem)) from None
        first_line, _, first = found.setdefault((card.item.number, grade.wording), (line, card, grade))
        if not _says_the_same(first, grade):
            problem_text = f"the same reply has another grade on {source.unit} {first_line}"
            raise source.fault(line, f"{problem_text}. Keep one of the two")
        readers.add(reader_named(name))
    new = [(card, grade) for _, card, grade in found.values() if not _stands(analysis, card, grade)]
    project.runs.add_wording_grades([grade for _, grade in new], list(readers))
    if passed_over:
        source.notes.append(
            "Rows on multiple choice, boxes, empty replies or questions that were reworded since were passed "
            f"over: {len(passed_over)}, the first on {source.unit} {passed_over[0]}."
        )
    replies = sum(len(card.runs) for card, _ in new)
    return GradesReport(len(new), len(found) - len(new), replies, tuple(source.notes))


def _item(items: Mapping[str, list[ScoredSample]], cells: Mapping[str, str]) -> ScoredSample:
    sample_id, dataset = cells.get("id", ""), cells.get("dataset")
    named = items.get(sample_id) or items.get(sample_id.removesuffix(".0"), [])  # As pandas writes numbers.
    found = [each for each in named if dataset in (None, "", each.dataset.name)]
    if not found:
        where = f" in {quoted(dataset)}" if dataset else ""
        raise _BadRow(
            f"no sample{where} with a reply has the id {sample_id!r}. Keep ids as text in a spreadsheet"
        )
    if len(found) > 1:
        raise _BadRow(f"{counted(len(found), 'sample')} have the id {sample_id!r}. Add a column “dataset”")
    answer = found[0].sample.answer
    if cells.get("reference") and wording_of(cells["reference"]) != wording_of(answer):
        problem = f"its reference is {quoted(cells['reference'])}, but the sample's is {quoted(answer)}"
        raise _BadRow(f"{problem}. Choose the answers that it was graded against")
    return found[0]


def _card(analysis: Analysis, item: ScoredSample, cells: Mapping[str, str]) -> Card | None:
    """Of the reply that the row means. None if that takes no grade."""
    model, reply = cells.get("model", ""), wording_of(cells.get("reply", ""))
    results = {run.name: analysis.result(run.name, item.number) for run in analysis.runs}
    if item.kind in (AnswerKind.CHOICE, AnswerKind.BOXES):
        return None
    if model not in results:
        model = next((name for name in results if name.casefold() == model.casefold()), model)
    if model and model not in results:
        raise _BadRow(f"there is no run {quoted(model)}. This project has: {', '.join(results)}")
    if not (model or reply or len(results) == 1):
        raise _BadRow(
            "it does not say which reply is meant. Give it in a column “reply”, or its run in “model”"
        )
    meant = [each for name, each in results.items() if each.reply and model in ("", name)]
    if reply:
        meant = [e for e in meant if e.reply and reply in map(wording_of, (e.said(item), e.reply.text))]
    if not meant:
        who = f"the run {quoted(model)} did not give" if model else "no run gave"
        raise _BadRow(f"{who} {'this' if reply else 'a'} reply to the sample {item.sample.id!r}")
    gradable = [e for e in meant if e.status not in _NOT_GRADABLE and e.parsed.reading is not Reading.MISSING]
    if not gradable:
        return None
    said = gradable[0].said(item)
    alike = (name for name, each in results.items() if wording_of(each.said(item)) == wording_of(said))
    return Card(item, said, [name for name in alike if results[name].status not in _NOT_GRADABLE])


def _grade(word: str, card: Card) -> tuple[bool, bool]:
    """Whether the reply is right, and whether it becomes an alternative."""
    if word.casefold() not in _GRADES:
        raise _BadRow(f"{word!r} is no grade. Write right, wrong or alternative")
    correct, is_alternative = _GRADES[word.casefold()]
    if is_alternative and not card.may_be_alternative:
        raise _BadRow(f"an alternative has at most {LONGEST_TERM} words. Write right")
    return correct, is_alternative


def _says_the_same(one: WordingGrade, other: WordingGrade) -> bool:
    return (one.correct, one.is_alternative) == (other.correct, other.is_alternative)


def _stands(analysis: Analysis, card: Card, grade: WordingGrade) -> bool:
    """It was given before, and no grade of a single reply has overruled it since."""
    earlier = card.item.graded.get(grade.wording)
    if earlier is None or not _says_the_same(earlier, grade):
        return False
    return all(analysis.result(name, card.item.number).correct is grade.correct for name in card.runs)
