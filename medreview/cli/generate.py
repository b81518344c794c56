from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from medreview.cli.declaring import Declare
from medreview.cli.output import print_report, progress_line, warn


def declare(command: Declare) -> None:
    add = command(
        "generate", "add questions made from masks or reports, or traps made from a dataset"
    ).add_argument
    add("kind", choices=("ct", "mri", "longitudinal", "traps"))
    add("project", type=Path, metavar="PROJECT")
    add(
        "source",
        metavar="SOURCE",
        help="a folder of scans, a table of reports, or for traps a dataset's name",
    )
    add("--seed", type=int, default=0)
    add("--dataset", metavar="NAME", help="the new dataset's name (default: generated-KIND, or SOURCE-traps)")
    add("--none-of-the-above", action="store_true", help="add this option")
    add(
        "--traps",
        type=_share,
        metavar="SHARE",
        help="take the true answer out of this share of questions (default: 0, and for traps 0.2)",
    )
    add("--workers", type=partial(_at_least, 1), metavar="N", help="scans at a time (default: one per core)")
    add("--phase", help="ct: the contrast phase, where the source does not say")
    add("--sequence", help="mri: the sequence, where the source does not say")
    add("--pathology", help="mri: the diagnosis, where the source does not say")
    add("--span", type=partial(_at_least, 2), metavar="N", help="longitudinal: the most exams in a question")
    add("--findings", type=partial(_at_least, 1), metavar="N", help="longitudinal: the most findings in one")
    add("--radgraph", type=Path, metavar="FILE", help="longitudinal: RadGraph's output for the reports")


def _generate(given: Namespace) -> None:
    from dataclasses import fields

    from medreview.generate.generator import GenerateOptions
    from medreview.generate.job import Request, add_traps, generate_samples
    from medreview.generate.traps import USUAL_SHARE
    from medreview.store.project import Project

    with progress_line() as progress:
        if given.kind == "traps":
            usual = 0.0 if given.none_of_the_above else USUAL_SHARE
            share = usual if given.traps is None else given.traps
            with Project.open(given.project) as project:
                report = add_traps(project, given.source, share, given.seed, given.dataset, progress)
        else:
            values = {each.name: getattr(given, each.name) for each in fields(GenerateOptions)}
            options = GenerateOptions(**{name: value for name, value in values.items() if value is not None})
            request = Request(given.kind, Path(given.source), options, given.dataset, given.workers)
            report = generate_samples(given.project, request, progress)
    print_report(given, report)
    warn(*report.warnings)


def _share(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise ArgumentTypeError(f"{text!r} is not a share from 0 to 1")


def _at_least(least: int, text: str) -> int:
    if not text.isdecimal() or int(text) < least:
        raise ArgumentTypeError(f"{text!r} is not a whole number of {least} or more")
    return int(text)


COMMANDS: dict[str, Callable[[Namespace], None]] = {"generate": _generate}
