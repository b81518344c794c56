"""The command for the evidence that answers were made from."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from medreview.cli.declaring import PROJECT, argument, command
from medreview.cli.output import opened, print_result, warn


@command(
    "evidence",
    "list the masks and findings that samples rest on, or take in decisions on them",
    PROJECT,
    argument("--take", type=Path, metavar="TABLE", help="columns: item, reader, verdict, file and note"),
    argument("--rule", choices=("unanimous", "majority"), default="unanimous"),
)
def evidence(options: Namespace) -> None:
    from medreview.checking.listing import list_evidence
    from medreview.checking.tables import take_table
    from medreview.domain.outcome import Rule

    with opened(options) as (project, progress):
        taken = take_table(project, options.take, progress) if options.take else None
        listed = list_evidence(project, Rule(options.rule), progress)
    if taken:
        print_result(options, listed.to_record() | asdict(taken), f"{taken}\n{listed.summary}")
        warn(*taken.warnings)
    else:
        print_result(options, listed.to_record(), listed)
    warn(*listed.warnings)
