"""The researcher's commands, which add, list, change, remove and score models' runs."""

import json
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from medreview.cli.declaring import (
    PROJECT,
    argument,
    at_most_one,
    command,
    dataset,
    from_flags,
    mapping,
    path,
    switch,
)
from medreview.cli.output import opened, print_report, print_result, warn
from medreview.domain.errors import MedReviewError

_FRAME_HELP = (
    "the frame of the model's boxes: pixels, thousandths, fractions, qwen2.5-vl[:MAX_PIXELS], gemini, "
    "medgemma, paligemma or maira-2"
)


@command(
    "predictions",
    "add a file of a model's replies as a run",
    PROJECT,
    path("file"),
    argument("--model", required=True, metavar="NAME", help="the run's name"),
    mapping("the field that holds id, response, question, reference or another key"),
    dataset("needed only if the file fits several"),
    argument("--boxes", metavar="FRAME", help=_FRAME_HELP),
    switch("--text-only", "the model saw no images"),
    argument("--join", choices=("id", "position", "text"), help="where the file cannot tell"),
    switch("--replace", "replace an unmarked run of this name"),
)
def predictions(options: Namespace) -> None:
    from medreview.scoring.runs.loading import LoadOptions, load_run

    chosen = from_flags(LoadOptions, options, mapping=dict(options.map))
    with opened(options) as (project, progress):
        report = load_run(project, options.file, chosen, progress)
    print_report(options, report)
    warn(*report.left_out[: min(5, report.mismatched + report.ambiguous)])


@command(
    "runs",
    "list the runs, or change or remove one",
    PROJECT,
    argument("--model", metavar="NAME", help="only this run"),
    dataset("only on this dataset"),
    at_most_one(
        argument("--boxes", metavar="FRAME", help=f"set {_FRAME_HELP}"),
        switch("--remove", "remove it, unless reviewers marked its replies"),
    ),
    switch("--discard-marks", "with --remove, remove it even so"),
)
def runs(options: Namespace) -> None:
    from medreview.scoring.runs import managing

    if (options.remove or options.boxes) and not options.model:
        raise MedReviewError("Name the run with --model.")
    if options.discard_marks and not options.remove:
        raise MedReviewError("--discard-marks only works with --remove. Nothing was changed.")
    with opened(options) as (project, _):
        chosen = managing.stored_runs(project, options.model, options.dataset)
        if options.boxes:
            chosen = [managing.with_frame(project, run, options.boxes) for run in chosen]
        listed = managing.summaries(project, chosen)
        key, lines = "runs", list(map(str, listed))
        if options.remove:
            managing.remove_runs(project, chosen, options.discard_marks)
            key, lines = "removed", [f"Removed {line}" for line in lines]
    print_result(options, {key: list(map(asdict, listed))}, "\n".join(lines) or "There are no runs.")


@command(
    "score",
    "score a model's replies",
    PROJECT,
    argument("--model", required=True, metavar="NAME", help="the run to score"),
    dataset("default: every dataset that it has replies to"),
    argument(
        "--against", default="original", metavar="ANSWERS", help="original (default), corrected or a release"
    ),
    argument("--compare", action="append", default=[], metavar="NAME", help="another run; may be repeated"),
    argument(
        "--protocol",
        metavar="NAME",
        help="also score as vqa-rad, slake, deeptumorvqa, medrcube or lomevqa do",
    ),
    argument("--radgraph", type=Path, metavar="FILE", help="for lomevqa: graphs of replies and references"),
    argument("--tables", type=Path, metavar="DIR", help="write every table as CSV"),
    argument("--report", type=Path, metavar="FILE", help="write the analysis as one HTML page"),
    argument(
        "--case", action="append", metavar="ID", help="a sample to picture in the report; may be repeated"
    ),
)
def score(options: Namespace) -> None:
    from medreview.scoring.job import analyse, flag_agreements
    from medreview.scoring.protocols.registry import protocol_choice
    from medreview.scoring.report.files import write_report, write_tables
    from medreview.scoring.report.summary import summary_of, summary_text

    protocol = protocol_choice(options.protocol, options.radgraph)
    with opened(options) as (project, progress):
        names = [options.model, *options.compare]
        analysis = analyse(
            project, options.dataset, names, options.against, progress=progress, protocol=protocol
        )
        if options.report:
            cases = list(map(analysis.number_of, options.case)) if options.case else None
            write_report(analysis, options.report, cases, progress)
        if options.tables:
            write_tables(analysis, options.tables, progress)
        flag_agreements(project, options.dataset, progress)
        printed = json.dumps(summary_of(analysis)) if options.json else summary_text(analysis)
    print(printed)
    warn(*analysis.warnings)
