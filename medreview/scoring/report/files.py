"""An analysis as CSV tables, and as one HTML page that needs no other file."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from medreview.domain.decision import now
from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress, no_progress, reported
from medreview.formats.files.spreadsheet import write_csv
from medreview.release.export_folder import check_place
from medreview.release.report import TEMPLATES
from medreview.runtime.unfinished_folder import unfinished_folder
from medreview.scoring.analysis import Analysis
from medreview.scoring.figure import CellGrid, Figure, RunPlot, Scatter, Topic
from medreview.scoring.report.cases import cases_of
from medreview.scoring.report.plots import plot_of
from medreview.scoring.results import ReplyStatus, Result, ScoredSample

_GRID_COLUMNS = ("row", "column", "value", "low", "high", "text", "samples")
_POINT_COLUMNS = ("run", "id", "true", "predicted")
_SAMPLE_COLUMNS = (
    *("run", "dataset", "id", "task", "question", "reference", "reply", "parsed", "status", "correct"),
    *("iou", "decided_by", "harness_correct", "tool_faults", "tags", "first_wrong_step", "note"),
)


def sample_record(item: ScoredSample, result: Result) -> dict[str, Any]:
    """What `score --json` says of one sample."""
    return {
        "id": item.sample.id,
        "dataset": item.dataset.name,
        "parsed": list(map(list, result.parsed.boxes)) or result.parsed.value,
        "correct": result.correct,
        "status": result.status.value,
        "iou": result.iou,
        "decided_by": result.decided_by or None,
        "harness_correct": result.harness_correct,
        "tool_faults": None if result.faults is None else [fault.kind.value for fault in result.faults],
    }


def named_figures(topics: Sequence[Topic]) -> dict[str, Figure]:
    """By the name of each one's file, without its ending."""
    found: dict[str, Figure] = {}
    for topic in topics:
        for figure in topic.figures:
            key = figure.key_of(figure.title) if isinstance(figure, CellGrid) else figure.title
            stem = re.sub(r"[\W_]+", "-", f"{topic.key} {key}".lower())[:70].strip("-")
            found[stem if stem not in found else f"{stem}-{len(found) + 1}"] = figure
    return found


def write_tables(analysis: Analysis, folder: Path, progress: Progress = no_progress) -> list[Path]:
    """One file for each figure, and `samples.csv` with every reply."""
    tables: dict[str, tuple[Sequence[str], Iterator[dict[str, Any]]]] = {
        "samples.csv": (_SAMPLE_COLUMNS, _sample_rows(analysis, progress))
    }
    for stem, figure in named_figures(analysis.topics).items():
        columns = _POINT_COLUMNS if isinstance(figure, Scatter) else _GRID_COLUMNS
        tables[f"{stem}.csv"] = columns, figure_rows(analysis, figure)
    check_place(analysis.project, folder, list(tables))
    if folder.is_file():
        raise MedReviewError(f"{folder} is a file. The tables need a folder.")
    with unfinished_folder(folder) as unfinished:  # A cancelled job leaves earlier tables as they are.
        for name, (headings, rows) in tables.items():
            write_csv(unfinished / name, headings, rows)
        return [(unfinished / name).replace(folder / name) for name in tables]


def write_report(
    analysis: Analysis, file: Path, cases: Sequence[int] | None = None, progress: Progress = no_progress
) -> Path:
    """`cases` are sample numbers. By default, those that reviewers marked, and then the worst failures."""
    from medreview.scoring.report.charts import chart_address  # Matplotlib is slow to import.

    if file.suffix.lower() not in (".html", ".htm"):
        raise MedReviewError(f"The report is a web page, so {file.name} must end in .html.")
    page = TEMPLATES.get_template("analysis.html").render(
        analysis=analysis,
        project=analysis.project.path.stem,
        made_at=now(),
        cases=cases_of(analysis, cases, progress),
        plot_of=plot_of,
        chart_address=chart_address,
    )
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(page, encoding="utf-8", errors="replace")
    return file


def figure_rows(analysis: Analysis, figure: Figure) -> Iterator[dict[str, Any]]:
    if isinstance(figure, RunPlot):
        figure = figure.as_grid()
    if isinstance(figure, CellGrid):
        for row, cells in zip(figure.rows, figure.cells, strict=True):
            for column, cell in zip(figure.columns, cells, strict=True):
                yield vars(cell) | {"row": row, "column": figure.key_of(column), "samples": len(cell.samples)}
    else:
        for point in figure.points:
            sample_id = analysis.items[point.sample].sample.id
            yield {"run": point.run, "id": sample_id, "true": point.x, "predicted": point.y}


def _sample_rows(analysis: Analysis, progress: Progress) -> Iterator[dict[str, Any]]:
    for run, results in reported(analysis.results.items(), progress, "Writing tables"):
        for number, result in results.items():
            if result.status is ReplyStatus.NOT_ASKED or not result.reply:
                continue
            item, step = analysis.items[number], result.first_wrong_step
            yield sample_record(item, result) | {
                "run": run,
                "task": item.sample.task,
                "question": item.sample.question,
                "reference": item.reference.boxes or item.sample.key or item.sample.answer,
                "reply": result.reply.text or result.reply.failure,
                "tool_faults": "; ".join(f"{fault.kind}: {fault.text}" for fault in result.faults or ()),
                "tags": ", ".join(dict.fromkeys(tag for mark in result.marks for tag in mark.tags)),
                "first_wrong_step": None if step is None else step + 1,
                "note": "; ".join(mark.note for mark in result.marks if mark.note),
            }
