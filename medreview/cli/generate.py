"""The command that generates questions."""

from argparse import ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from medreview.cli.declaring import PROJECT, argument, command, dataset, from_flags, number, switch
from medreview.cli.output import opened, print_report, print_result, progress_line, warn

if TYPE_CHECKING:
    from medreview.generate.kinds import Request


def _share(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise ArgumentTypeError(f"{text!r} is not a share from 0 to 1")


@command(
    "generate",
    "add questions made from masks, reports or labels, or traps made from a dataset",
    argument("kind", choices=("ct", "mri", "longitudinal", "labels", "traps")),
    PROJECT,
    argument(
        "source",
        metavar="SOURCE",
        help="a folder of scans, a table of reports or labels, class folders, or for traps a dataset's name",
    ),
    number("--seed", default=0),
    dataset("the new dataset's name (default: generated-KIND, or SOURCE-traps)"),
    argument(
        "--tasks",
        action="append",
        default=[],
        metavar="A,B",
        help="only these tasks, each by its name or a part of it (default: all)",
    ),
    switch("--preview", "print a few of the questions, and store nothing"),
    switch("--none-of-the-above", "add this option"),
    argument(
        "--traps",
        type=_share,
        metavar="SHARE",
        help="take the true answer out of this share of questions (default: 0, and for traps 0.2)",
    ),
    number("--workers", "scans at a time (default: one per core)", least=1),
    argument("--phase", help="ct: the contrast phase, where the source does not say"),
    argument("--sequence", help="mri: the sequence, where the source does not say"),
    argument("--pathology", help="mri: the diagnosis, where the source does not say"),
    number("--span", "longitudinal: the most exams in a question", least=2),
    number("--findings", "longitudinal: the most findings in one", least=1),
    argument("--radgraph", type=Path, metavar="FILE", help="longitudinal: RadGraph's output for the reports"),
    argument("--modality", help="labels: the modality, where the source does not say"),
    argument("--anatomy", help="labels: the region of the body, where the source does not say"),
    argument(
        "--vocabulary", type=Path, metavar="FILE", help="labels: more terms, or an ontology’s CSV export"
    ),
    switch("--replace-vocabulary", "labels: use that file alone, without the built-in terms"),
)
def generate(options: Namespace) -> None:
    from medreview.generate.job import add_traps, generate_samples
    from medreview.generate.traps import trap_share

    if options.preview:
        _preview(options)
        return
    if options.kind == "traps":
        share = trap_share(options.traps, options.none_of_the_above)
        with opened(options) as (project, progress):
            report = add_traps(
                project, options.source, share, options.seed, options.dataset, progress, options.tasks
            )
    else:
        with progress_line() as progress:
            report = generate_samples(options.project, _request(options), progress)
    print_report(options, report)


def _preview(options: Namespace) -> None:
    from medreview.generate.preview import preview_samples, preview_traps
    from medreview.generate.traps import trap_share

    if options.kind == "traps":
        share = trap_share(options.traps, options.none_of_the_above)
        with opened(options) as (project, _):
            found = preview_traps(project, options.source, share, options.seed, options.tasks)
    else:
        with progress_line() as progress:
            found = preview_samples(_request(options), progress)
    print_result(options, found.to_record(), found)
    warn(*found.report.warnings)


def _request(options: Namespace) -> "Request":
    from medreview.generate.generator import GenerateOptions
    from medreview.generate.kinds import Request

    how = from_flags(GenerateOptions, options)
    return Request(options.kind, Path(options.source), how, options.dataset, options.workers, options.tasks)
