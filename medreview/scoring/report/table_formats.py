"""A paper's table as LaTeX, Markdown and CSV. Names stay text in each."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from medreview.formats.files.spreadsheet import write_csv
from medreview.scoring.figure import Cell
from medreview.scoring.report.paper_table import Column, PaperTable

_MOST_COLUMNS = 13  # More are set as several blocks, one under the other.
_LONG_HEADING = 11  # Letters. A longer one is broken between its words.
_GREEK = "alpha beta gamma delta epsilon kappa mu pi sigma tau phi omega"
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # At the start of a row they would belong to the \\ before it.
    | {'"': "''", "“": "``", "”": "''", "’": "'", "≤": r"$\leq$", "≥": r"$\geq$", "−": "$-$"}
    | {unicodedata.lookup(f"GREEK SMALL LETTER {name}"): f"$\\{name}$" for name in _GREEK.split()}
)
_BEYOND_PDFLATEX = re.compile("[^\0-\u017f–—…]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&$~]")


def as_latex(table: PaperTable) -> str:
    blocks = [*_blocks([*table.parts, *table.totals]), *_blocks(table.protocol)]
    tabulars = [_tabular(table, columns) for columns in blocks]
    body = "\n".join(
        [
            r"\begin{table*}[t]",
            r"\centering",
            rf"\caption{{{latex_text(table.caption)}}}",
            r"\label{tab:accuracy}",
            r"\smallskip",
            r"\small\setlength{\tabcolsep}{3pt}",
            "\n\\par\\medskip\n".join(tabulars),
            r"\end{table*}",
        ]
    )
    needs = [r"% Needs \usepackage{booktabs,graphicx}."]
    if _BEYOND_PDFLATEX.search(body):
        needs.append("% Some names need XeLaTeX or LuaLaTeX, and a font that has their letters.")
    return "\n".join([*needs, body, ""])


def as_markdown(table: PaperTable) -> str:
    def text(column: Column, cell: Cell) -> str:
        value = f"**{percent(cell)}**" if column.is_best(cell) else percent(cell)
        return " ".join(filter(None, (value, brackets(cell), own_count(column, cell))))

    headings = [" ".join(filter(None, (_markdown_text(each.name), size(each)))) for each in table.columns]
    rows = [["Model", *headings], [":--", *["--:"] * len(headings)]]
    for at, run in enumerate(table.runs):
        rows.append([_markdown_text(run), *(text(column, column.cells[at]) for column in table.columns)])
    return "\n".join([*(f"| {' | '.join(row)} |" for row in rows), "", _markdown_text(table.caption), ""])


def write_as_csv(table: PaperTable, path: Path) -> None:
    """A row for each run. Shares are fractions of 1, and are not rounded."""
    rows: dict[str, dict[str, object]] = {run: {"model": run} for run in table.runs}
    for cell in table.to_record()["cells"]:
        name = cell["column"]
        rows[cell["model"]][f"{name} value" if name == "model" else name] = cell["value"]
        for key in ("low", "high", "right", "scored"):
            rows[cell["model"]][f"{name} {key}"] = cell[key]
    headings = [key for key in rows[table.runs[0]] if any(row[key] is not None for row in rows.values())]
    write_csv(path, headings, rows.values())


def percent(cell: Cell) -> str:
    return "–" if cell.value is None else f"{100 * cell.value:.1f}"


def brackets(cell: Cell) -> str:
    if cell.low is None or cell.high is None:
        return ""
    return f"[{100 * cell.low:.1f}, {100 * cell.high:.1f}]"


def size(column: Column) -> str:
    """For its heading, where every run shares it."""
    return (
        f"(n = {column.questions:,})"
        if column.questions and (column.is_accuracy or _has_intervals(column))
        else ""
    )


def own_count(column: Column, cell: Cell) -> str:
    """Where the heading cannot give it."""
    if cell.value is None or column.questions or not (column.is_accuracy or _has_intervals(column)):
        return ""
    return f"n = {len(cell.samples):,}"


def latex_text(text: str) -> str:
    return re.sub("-(?=-)", "-{}", _one_line(text).translate(_LATEX))


def _blocks(columns: Sequence[Column]) -> list[Sequence[Column]]:
    """Of about equal width."""
    if not columns:
        return []
    width = math.ceil(len(columns) / math.ceil(len(columns) / _MOST_COLUMNS))
    return [columns[start : start + width] for start in range(0, len(columns), width)]


def _has_intervals(column: Column) -> bool:
    return any(cell.low is not None for cell in column.cells)


def _tabular(table: PaperTable, columns: Sequence[Column]) -> str:
    def line(first: str, cells: Sequence[str], end: str = r"\\") -> str:
        return " & ".join([first, *cells]) + f" {end}"

    def small(texts: Sequence[str], end: str = r"\\") -> list[str]:
        cells = [rf"{{\scriptsize {text.replace('n = ', '$n$ = ')}}}" if text else "" for text in texts]
        return [line("", cells, end)] if any(texts) else []

    lines = [r"\toprule", line("Model", [_heading(each.name) for each in columns])]
    lines += [*small([size(each).strip("()") for each in columns]), r"\midrule"]
    for at, run in enumerate(table.runs):
        cells = [(column, column.cells[at]) for column in columns]
        values = [
            rf"\textbf{{{percent(cell)}}}" if its.is_best(cell) else percent(cell) for its, cell in cells
        ]
        lines += [r"\addlinespace[2pt]"] if at else []
        lines.append(line(latex_text(run), [value.replace("–", "--") for value in values], r"\\[-2pt]"))
        lines += small([brackets(cell) for _, cell in cells])
        lines += small([own_count(column, cell) for column, cell in cells])
    return "\n".join(
        [
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{l{'c' * len(columns)}}}",
            *lines,
            r"\bottomrule",
            r"\end{tabular}}",
        ]
    )


def _heading(name: str) -> str:
    lines = textwrap.wrap(re.sub("_", "_\u200b ", name), _LONG_HEADING, break_long_words=False)
    lines = [latex_text(each.replace("\u200b ", "").replace("\u200b", "")) for each in lines]
    if len(lines) < 2:
        return latex_text(name)
    return r"\begin{tabular}[b]{@{}c@{}}" + r"\\".join(lines) + r"\end{tabular}"


def _markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", _one_line(text))


def _one_line(text: str) -> str:
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())
