"""Commands that add, list, change and remove models' runs."""

import json
from argparse import Namespace
from collections.abc import Callable

from medreview.cli.declaring import Declare, add_map_flag
from medreview.cli.output import print_report, progress_line, warn
from medreview.domain.errors import MedReviewError

_FRAME_HELP = (
    "the frame of the model's boxes: pixels, thousandths, fractions, qwen2.5-vl[:MAX_PIXELS], gemini, "
    "medgemma, paligemma or maira-2"
)


def declare(command: Declare) -> None:
    adding = command("predictions", "add a file of a model's replies as a run", "project", "file")
    adding.add_argument("--model", required=True, metavar="NAME", help="the run's name")
    add_map_flag(
        adding,
        "the field that holds id, response, question, reference or another key",
    )
    adding.add_argument("--dataset", metavar="NAME", help="needed only if the file fits several")
    adding.add_argument("--boxes", metavar="FRAME", help=_FRAME_HELP)
    adding.add_argument("--text-only", action="store_true", help="the model saw no images")
    adding.add_argument("--join", choices=("id", "position", "text"), help="where the file cannot tell")
    adding.add_argument("--replace", action="store_true", help="replace an unmarked run of this name")

    listing = command("runs", "list the runs, or change or remove one", "project")
    listing.add_argument("--model", metavar="NAME", help="only this run")
    listing.add_argument("--dataset", metavar="NAME", help="only on this dataset")
    change = listing.add_mutually_exclusive_group()
    change.add_argument("--boxes", metavar="FRAME", help=f"set {_FRAME_HELP}")
    change.add_argument(
        "--remove", action="store_true", help="remove it, unless reviewers marked its replies"
    )
    listing.add_argument("--discard-marks", action="store_true", help="remove it even so")


def predictions(options: Namespace) -> None:
    from medreview.scoring.runs.loading import LoadOptions, load_run
    from medreview.store.project import Project

    chosen = LoadOptions(
        options.model,
        dict(options.map),
        options.dataset,
        options.boxes,
        options.text_only,
        options.join,
        options.replace,
    )
    with Project.open(options.project) as project, progress_line() as progress:
        report = load_run(project, options.file, chosen, progress)
    print_report(options, report)
    warn(*report.warnings, *report.left_out[: min(5, report.mismatched + report.ambiguous)])


def runs(options: Namespace) -> None:
    from medreview.scoring.runs import managing as managing_runs
    from medreview.store.project import Project

    if (options.remove or options.boxes) and not options.model:
        raise MedReviewError("Name the run with --model.")
    with Project.open(options.project) as project:
        chosen = managing_runs.runs_named(project, options.model, options.dataset)
        if options.boxes:
            chosen = [managing_runs.with_frame(project, run, options.boxes) for run in chosen]
        listed = managing_runs.summaries(project, chosen)
        if options.remove:
            managing_runs.remove_runs(project, chosen, options.discard_marks)
    if options.json:
        print(json.dumps({"removed" if options.remove else "runs": [vars(each) for each in listed]}))
    else:
        print("\n".join(f"{'Removed ' * options.remove}{each}" for each in listed) or "There are no runs.")


COMMANDS: dict[str, Callable[[Namespace], None]] = {"predictions": predictions, "runs": runs}
