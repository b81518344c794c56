"""What a project holds, as DataFrames of plain values. A new column goes last: programs may count them."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import pandas as pd
from pydantic_core import to_jsonable_python

from medreview.audit.report import audit_record
from medreview.domain.correction import corrected
from medreview.domain.outcome import NOT_REVIEWED, Rule
from medreview.domain.progress import no_progress
from medreview.release.holding_back import export_eligibility
from medreview.scoring.figure import Scatter
from medreview.scoring.job import analyse
from medreview.scoring.marking import item_of
from medreview.scoring.protocols.registry import protocol_choice
from medreview.scoring.report.files import figure_rows, sample_record
from medreview.scoring.runs.managing import stored_runs, summaries
from medreview.scoring.sources import answers_of
from medreview.store.project import Project

_TEXTS = ["id", "patient", "modality", "anatomy", "task", "stage", "split", "context", "question", "key"]
_SAMPLE = [
    "dataset",
    *_TEXTS,
    "answer",
    "options",
    "images",
    "trace",
    "regions",
    "other",
    "outcome",
    "verified_by",
]
_DECISION = ["verdict", "reasons", "note", "correction", "kind", "seconds", "made_at"]
_FLAG = ["dataset", "id", "check", "severity", "message", "model_labelled"]
_RUN = ["model", "dataset", "origin", "replies", "marked", "boxes", "text_only", "billions"]
_FIGURE = ["figure", "row", "column", "value", "low", "high", "text", "samples"]
_SCORE = ["dataset", "id", "status", "parsed", "correct", "question", "task", "reference", "reply"]


def samples(project: Project, dataset: str | None, as_corrected: bool, rule: Rule) -> pd.DataFrame:
    outcomes = export_eligibility(project, rule, dataset, no_progress, passed_only=True).outcomes
    rows = []
    for stored in project.samples.each(project.samples.numbers_as_imported(dataset)):
        sample, outcome = stored.sample, outcomes.get(stored.number, NOT_REVIEWED)
        if as_corrected:
            sample = corrected(sample, outcome.correction)
        record = sample.with_paths(stored.dataset.locate).to_record()
        other = {name: record.pop(name) for name in sample.model_extra or ()}
        empty = {"answer": "", "options": {}, "images": [], "trace": [], "regions": []}
        judged = {"outcome": outcome.status.value, "verified_by": outcome.verified_by}
        rows.append(empty | record | {"dataset": stored.dataset.name, "other": other} | judged)
    return pd.DataFrame(rows, columns=_SAMPLE).astype(dict.fromkeys(_TEXTS, "str"))


def decisions(project: Project, dataset: str | None, history: bool) -> pd.DataFrame:
    log = project.decisions.log()
    standing = {each.id for each in project.rounds.panel().voting(log) if each.verdict}
    readers = {reader.id: reader.name for reader in project.decisions.readers()}
    numbers = project.samples.numbers_by_uid({each.sample_uid for each in log})
    lineage, among = project.samples.lineage(), set(project.samples.numbers_ever(dataset))
    chosen = sorted(number for number in numbers.values() if number in among)
    names = {name.number: name for name in project.samples.names(chosen)}
    rows = []
    for each in log:
        number = numbers[each.sample_uid]
        name, stands = names.get(number), each.id in standing and number not in lineage.retired
        if name and (history or stands):
            details = [to_jsonable_python(getattr(each, field)) for field in _DECISION]
            rows.append([name.dataset.name, name.id, readers[each.reader_id], stands, *details])
    return pd.DataFrame(rows, columns=["dataset", "id", "reader", "stands", *_DECISION])


def flags(project: Project, dataset: str | None) -> pd.DataFrame:
    records = to_jsonable_python(audit_record(project, dataset)["flags"])
    return pd.DataFrame([each | {"id": each["sample"]} for each in records], columns=_FLAG)


def runs(project: Project, dataset: str | None) -> pd.DataFrame:
    listed = summaries(project, stored_runs(project, None, dataset))
    return pd.DataFrame(map(asdict, listed), columns=_RUN)


def protocol_scores(
    project: Project, protocol: str, dataset: str | None, against: str, radgraph: Path | None
) -> pd.DataFrame:
    figures = analyse(project, dataset, None, against, protocol=protocol_choice(protocol, radgraph)).protocol
    rows = [
        [run, key, cell.value, cell.low, cell.high, len(cell.samples)]
        for run, cells in (figures.cells.items() if figures else ())
        for key, cell in cells.items()
    ]
    table = pd.DataFrame(rows, columns=["model", "figure", "value", "low", "high", "samples"])
    return table.astype(dict.fromkeys(("value", "low", "high"), float))


def figures(
    project: Project, models: Sequence[str] | None, dataset: str | None, against: str, by: str | None
) -> pd.DataFrame:
    analysis = analyse(project, dataset, models, against)
    if by is not None:
        analysis.slice_by(by)
    grids = [each for topic in analysis.topics for each in topic.figures if not isinstance(each, Scatter)]
    rows = [row | {"figure": grid.title} for grid in grids for row in figure_rows(analysis, grid)]
    return pd.DataFrame(rows, columns=_FIGURE)


def scores(project: Project, model: str, dataset: str | None, against: str) -> pd.DataFrame:
    analysis = analyse(project, dataset, [model], against)
    items, corrections = dict(analysis.items), answers_of(project, against).corrections
    for stored in project.samples.each(analysis.unanswered):
        items[stored.number] = item_of(stored, corrections.get(stored.number, {}))
    rows = []
    for number, item in sorted(items.items()):
        result, sample = analysis.result(model, number), item.sample
        row = sample_record(item, result) | {"question": sample.question, "task": sample.task}
        if item.reference.boxes:  # In the form of `parsed`, so that the two can be compared.
            row["reference"] = list(map(list, item.reference.boxes))
        else:
            row["reference"] = sample.key or sample.answer
        row["reply"] = result.reply.text if result.reply else None
        rows.append(row)
    return pd.DataFrame(rows, columns=_SCORE).astype({"correct": "boolean"})
