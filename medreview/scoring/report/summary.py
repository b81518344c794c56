"""What the `score` command prints."""

from dataclasses import asdict
from statistics import fmean
from typing import Any

from medreview.domain.wording import aligned
from medreview.scoring.analysis import Analysis
from medreview.scoring.board import Board, Sheet
from medreview.scoring.figure import Cell, CellGrid, RunPlot, Scatter
from medreview.scoring.figures.comparison import discordant, lead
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
    tasks = {task: sheet.accuracy(places) for task, places in board.tasks.items()}
    shares = [share for share in tasks.values() if share is not None]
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
        "task_mean_of_all": fmean(shares) if shares else None,
        "tasks": tasks,
        "luck_rate": luck.value,
        "shortcut_probability": shortcut.value,
        "case_stages": {key: cell.value for key, cell in stage_cells(board, sheet).items()},
        "protocol": analysis.protocol.values(sheet.name) if analysis.protocol else None,
        "comparisons": [_comparison(board, sheet, other) for other in others],
        "figures": {grid.key_of(grid.title): _values(grid) for grid in _grids(analysis)},
        "warnings": analysis.warnings,
        "samples": [records[number] for number in sorted(records)],
    }


def summary_text(analysis: Analysis) -> str:
    blocks, names = [], set(analysis.results)
    for grid in _grids(analysis):
        is_map = grid.style == "heat" and not names.issuperset(grid.columns) and grid.rows != grid.columns
        if is_map:  # There is one for each run, and they are for the report.
            continue
        rows = [[grid.row_heading, *grid.columns]]
        rows += [[name, *map(_text, cells)] for name, cells in zip(grid.rows, grid.cells, strict=True)]
        blocks.append("\n  ".join([grid.title, *aligned(rows)]))
    return "\n\n".join(blocks)


def _grids(analysis: Analysis) -> list[CellGrid]:
    figures = [figure for topic in analysis.topics for figure in topic.figures]
    return [
        each.as_grid() if isinstance(each, RunPlot) else each
        for each in figures
        if not isinstance(each, Scatter)
    ]


def _values(grid: CellGrid) -> dict[str, dict[str, float | None]]:
    return {
        row: {grid.key_of(column): cell.value for column, cell in zip(grid.columns, cells, strict=True)}
        for row, cells in zip(grid.rows, grid.cells, strict=True)
    }


def _text(cell: Cell) -> str:
    if cell.low is None or cell.high is None:
        return cell.text
    return f"{cell.text} [{cell.low:.0%}, {cell.high:.0%}]"


def _comparison(board: Board, sheet: Sheet, other: Sheet) -> dict[str, Any]:
    ahead = lead(board, sheet, other)
    shared, gained, lost = discordant(sheet, other)
    return {
        "model": other.name,
        "shared": shared,
        **asdict(mcnemar(len(gained), len(lost))),
        "difference": {"value": ahead.value, "low": ahead.low, "high": ahead.high},
    }
