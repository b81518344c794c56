"""The researcher's commands, which add, list, change, remove, score and publish models' runs."""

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
_AGAINST = argument(
    "--against", default="original", metavar="ANSWERS", help="original (default), corrected or a release"
)
_PROTOCOL = (
    argument(
        "--protocol",
        metavar="NAME",
        help="also score as vqa-rad, slake, deeptumorvqa, medrcube or lomevqa do",
    ),
    argument("--radgraph", type=Path, metavar="FILE", help="for lomevqa: graphs of replies and references"),
)


@command(
    "predictions",
    "add a file of a model's replies as a run",
    PROJECT,
    path("file"),
    at_most_one(
        argument("--model", metavar="NAME", help="the run's name"),
        argument(
            "--columns",
            nargs="*",
            metavar="NAME",
            help="a run for each of these columns, such as 'gpt*'; alone, for all that read like replies",
        ),
    ),
    mapping("the field that holds id, response, question, reference or another key"),
    dataset("needed only if the file fits several"),
    argument("--boxes", metavar="FRAME", help=_FRAME_HELP),
    switch("--text-only", "the model saw no images"),
    argument("--join", choices=("id", "position", "text"), help="where the file cannot tell"),
    switch("--replace", "replace an unmarked run of this name"),
)
def predictions(options: Namespace) -> None:
    from medreview.scoring.runs.columns import load_columns
    from medreview.scoring.runs.loading import LoadOptions, load_run

    if options.model is None and options.columns is None:
        raise MedReviewError("Name the run with --model, or load a column for each model with --columns.")
    chosen = from_flags(LoadOptions, options, model=options.model or "", mapping=dict(options.map))
    if options.columns is not None:
        with opened(options) as (project, progress):
            reports = load_columns(project, options.file, options.columns, chosen, progress)
        print_result(options, {"runs": list(map(asdict, reports))}, "\n".join(map(str, reports)))
        warn(*dict.fromkeys(warning for report in reports for warning in report.warnings))
        return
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
    argument("--rename", metavar="NAME", help="give it this name"),
    argument("--size", metavar="SIZE", help="the model's parameters, such as 7B or 256M"),
    switch("--discard-marks", "with --remove, remove it even so"),
)
def runs(options: Namespace) -> None:
    from medreview.scoring.runs import managing

    is_changed = options.rename is not None or options.size is not None
    if (options.remove or options.boxes or is_changed) and not options.model:
        raise MedReviewError("Name the run with --model.")
    if options.remove and is_changed:
        raise MedReviewError("--remove does not go with --rename or --size. Nothing was changed.")
    if options.discard_marks and not options.remove:
        raise MedReviewError("--discard-marks only works with --remove. Nothing was changed.")
    with opened(options) as (project, _):
        chosen = managing.stored_runs(project, options.model, options.dataset)
        if options.boxes:
            managing.usual_frame_name(options.boxes)  # An unknown one is refused before anything changes.
        chosen = managing.change_runs(project, chosen, options.rename, options.size)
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
    _AGAINST,
    argument("--compare", action="append", default=[], metavar="NAME", help="another run; may be repeated"),
    *_PROTOCOL,
    switch("--compare-all", "compare it with every other run"),
    argument(
        "--by", action="append", default=[], metavar="FIELD", help="also slice by any field; may be repeated"
    ),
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
    from medreview.scoring.sources import runs_of

    protocol = protocol_choice(options.protocol, options.radgraph)
    with opened(options) as (project, progress):
        names = [options.model, *options.compare]
        if options.compare_all:
            names += [run.name for run in runs_of(project, options.dataset)]
        analysis = analyse(
            project, options.dataset, names, options.against, progress=progress, protocol=protocol
        )
        for field in reversed(dict.fromkeys(options.by)):
            analysis.slice_by(field)
        if options.report:
            cases = list(map(analysis.number_of, options.case)) if options.case else None
            write_report(analysis, options.report, cases, progress)
        if options.tables:
            write_tables(analysis, options.tables, progress)
        flag_agreements(project, options.dataset, progress)
        printed = json.dumps(summary_of(analysis)) if options.json else summary_text(analysis)
    print(printed)
    warn(*analysis.warnings)


@command(
    "tasks",
    "list the tasks that scores are given for, or merge or rename some",
    PROJECT,
    at_most_one(
        argument("--merge", nargs="+", metavar="TASK", help="score these as one, named by --into"),
        argument("--split", metavar="TASK", help="give its labels their own names back"),
    ),
    argument("--into", metavar="NAME", help="with --merge, the task's name"),
)
def tasks(options: Namespace) -> None:
    from medreview.domain.wording import aligned
    from medreview.scoring.task_labels import merge_tasks, split_tasks, tasks_in

    if bool(options.merge) != (options.into is not None):
        raise MedReviewError("--merge and --into go together. Nothing was changed.")
    with opened(options) as (project, _):
        if options.merge:
            merge_tasks(project, options.merge, options.into)
        if options.split:
            split_tasks(project, [options.split])
        listed = tasks_in(project)
    rows = [[task.name, f"{task.samples:,}", "; ".join(task.labels)] for task in listed]
    text = "\n".join(aligned([["Task", "Samples", "Labels"], *rows])) if rows else "No sample has a task."
    print_result(options, {"tasks": list(map(asdict, listed))}, text)


@command(
    "publish",
    "write a models-by-tasks table as LaTeX, Markdown and CSV, and charts as SVG",
    PROJECT,
    path("folder"),
    argument("--model", action="append", metavar="NAME", help="only this run; may be repeated"),
    dataset("default: every dataset that has replies"),
    _AGAINST,
    argument(
        "--by", default="task", metavar="FIELD", help="the field that gives the columns (default: task)"
    ),
    *_PROTOCOL,
)
def publish(options: Namespace) -> None:
    from medreview.scoring.job import analyse
    from medreview.scoring.protocols.registry import protocol_choice
    from medreview.scoring.report.publishing import publish_analysis
    from medreview.scoring.report.table_formats import as_markdown

    protocol = protocol_choice(options.protocol, options.radgraph)
    with opened(options) as (project, progress):
        analysis = analyse(
            project, options.dataset, options.model, options.against, progress=progress, protocol=protocol
        )
        table, record = publish_analysis(analysis, options.folder, options.by, progress)
    print_result(
        options, record, f"{as_markdown(table)}\nWrote {len(record['files'])} files to {options.folder}."
    )
    warn(*record["warnings"])
