"""What the `score` command prints."""

from dataclasses import asdict
from typing import Any

from medreview.domain.wording import aligned
from medreview.scoring.analysis import Analysis
from medreview.scoring.board import Sheet
from medreview.scoring.figure import Cell, CellGrid
from medreview.scoring.figures.comparison import discordant
from medreview.scoring.figures.cube import shortcuts, task_pairs
from medreview.scoring.figures.overview import headline, task_mean
from medreview.scoring.figures.reasoning import stage_cells
from medreview.scoring.report.files import sample_record
from medreview.scoring.results import ReplyStatus
from medreview.stats.mcnemar import mcnemar


def summary_of(analysis: Analysis) -> dict[str, Any]:
    """Of its first run, which is compared with each of the others."""
    board, (sheet, *others) = analysis.board, analysis.board.sheets
    accuracy = headline(board, sheet)
    luck, shortcut = shortcuts(board, sheet, task_pairs(board))
    counts = {status.name.lower(): int(sheet.having(status).sum()) for status in ReplyStatus}
    counts["not_asked"] += len(analysis.unanswered)
    records = {
        item.number: sample_record(item, result)
        for item, result in zip(board.items, sheet.results, strict=True)
    }
    blank = dict.fromkeys(next(iter(records.values()), ())) | {"status": ReplyStatus.NOT_ASKED.value}
    for name in analysis.project.samples.names(analysis.unanswered):
        records[name.number] = blank | {"id": name.id, "dataset": name.dataset.name}
    return {
        "model": sheet.name,
        "against": analysis.against,
        "accuracy": accuracy.value,
        "low": accuracy.low,
        "high": accuracy.high,
        "scored": len(accuracy.samples),
        "counts": counts,
        "task_mean": task_mean(board, sheet),
        "tasks": {task: sheet.accuracy(places) for task, places in board.tasks.items()},
        "luck_rate": luck.value,
        "shortcut_probability": shortcut.value,
        "case_stages": {key: cell.value for key, cell in stage_cells(board, sheet).items()},
        "protocol": analysis.protocol.values(sheet.name) if analysis.protocol else None,
        "comparisons": [_comparison(sheet, other) for other in others],
        "figures": {grid.key_of(grid.title): _values(grid) for grid in _grids(analysis)},
        "warnings": analysis.warnings,
        "samples": [records[number] for number in sorted(records)],
    }


def summary_text(analysis: Analysis) -> str:
    blocks, names = [], set(analysis.results)
    for grid in _grids(analysis):
        if grid.style == "heat" and not names.issuperset(grid.columns):  # A map is for the report.
            continue
        rows = [[grid.row_heading, *grid.columns]]
        rows += [[name, *map(_text, cells)] for name, cells in zip(grid.rows, grid.cells, strict=True)]
        blocks.append("\n  ".join([grid.title, *aligned(rows)]))
    return "\n\n".join(blocks)


def _grids(analysis: Analysis) -> list[CellGrid]:
    return [figure for topic in analysis.topics for figure in topic.figures if isinstance(figure, CellGrid)]


def _values(grid: CellGrid) -> dict[str, dict[str, float | None]]:
    return {
        row: {grid.key_of(column): cell.value for column, cell in zip(grid.columns, cells, strict=True)}
        for row, cells in zip(grid.rows, grid.cells, strict=True)
    }


def _text(cell: Cell) -> str:
    if cell.low is None or cell.high is None:
        return cell.text
    return f"{cell.text} [{cell.low:.0%}, {cell.high:.0%}]"


def _comparison(sheet: Sheet, other: Sheet) -> dict[str, Any]:
    shared, gained, lost = discordant(sheet, other)
    return {"model": other.name, "shared": shared, **asdict(mcnemar(len(gained), len(lost)))}
