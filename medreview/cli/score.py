"""The researcher's `score` command."""

import json
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from medreview.cli.declaring import Declare
from medreview.cli.output import progress_line, warn


def declare(command: Declare) -> None:
    add = command("score", "score a model's replies", "project").add_argument
    add("--model", required=True, metavar="NAME", help="the run to score")
    add("--dataset", metavar="NAME", help="default: every dataset that it has replies to")
    add("--against", default="original", metavar="ANSWERS", help="original (default), corrected or a release")
    add("--compare", action="append", default=[], metavar="NAME", help="another run; may be repeated")
    add("--tables", type=Path, metavar="DIR", help="write every table as CSV")
    add("--report", type=Path, metavar="FILE", help="write the analysis as one HTML page")
    add("--case", action="append", metavar="ID", help="a sample to picture in the report; may be repeated")


def score(options: Namespace) -> None:
    from medreview.scoring import job as scoring
    from medreview.scoring.report.summary import summary_of, summary_text
    from medreview.store.project import Project

    with Project.open(options.project) as project, progress_line() as progress:
        names = [options.model, *options.compare]
        analysis = scoring.analyse(project, options.dataset, names, options.against, progress=progress)
        if options.report:
            cases = options.case and list(map(analysis.number_of, options.case))
            scoring.write_report(analysis, options.report, cases, progress)
        if options.tables:
            scoring.write_tables(analysis, options.tables, progress)
        scoring.flag_agreements(project, options.dataset, progress)
        printed = json.dumps(summary_of(analysis)) if options.json else summary_text(analysis)
    print(printed)
    warn(*analysis.warnings)


COMMANDS: dict[str, Callable[[Namespace], None]] = {"score": score}
