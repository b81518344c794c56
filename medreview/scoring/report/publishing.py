"""Writes what a paper needs: the table in three formats, and every chart."""

from pathlib import Path
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress, no_progress, reported
from medreview.release.export_folder import check_place
from medreview.runtime.unfinished_folder import put_in_place, unfinished_folder
from medreview.scoring.analysis import Analysis
from medreview.scoring.report.charts import as_svg, is_chart
from medreview.scoring.report.files import named_figures
from medreview.scoring.report.paper_table import PaperTable, paper_table
from medreview.scoring.report.table_formats import as_latex, as_markdown, write_as_csv
from medreview.scoring.slices import TASK


def publish_analysis(
    analysis: Analysis, folder: Path, by: str = TASK, progress: Progress = no_progress
) -> tuple[PaperTable, dict[str, Any]]:
    """Returns the table, and what `publish --json` prints. A cancelled job changes no earlier file."""
    table, figures = paper_table(analysis, by), named_figures(analysis.topics)
    if by != TASK:
        figures |= named_figures([analysis.sliced(by)])
    charts = {f"{stem}.svg": each for stem, each in figures.items() if is_chart(each)}
    files = ["table.tex", "table.md", "table.csv", *charts]
    if folder.is_file():
        raise MedReviewError(f"{folder} is a file. The table and charts need a folder.")
    check_place(analysis.project, folder, files)
    with unfinished_folder(folder) as unfinished:
        (unfinished / "table.tex").write_text(as_latex(table), encoding="utf-8")
        (unfinished / "table.md").write_text(as_markdown(table), encoding="utf-8")
        write_as_csv(table, unfinished / "table.csv")
        for name, figure in reported(charts.items(), progress, "Drawing charts"):
            (unfinished / name).write_text(as_svg(figure), encoding="utf-8")
        put_in_place(unfinished, folder, files)
    return table, table.to_record() | {"files": files, "warnings": analysis.warnings}
