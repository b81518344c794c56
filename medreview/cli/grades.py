"""The command for grades of open answers."""

import getpass
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from medreview.cli.declaring import PROJECT, argument, command, dataset
from medreview.cli.output import opened, print_result, warn


@command(
    "grades",
    "count the open answers that wait for a grade, write them as a table, or take in grades",
    PROJECT,
    argument("--out", type=Path, metavar="FILE", help="write the waiting replies as CSV, to be filled in"),
    argument("--take", type=Path, metavar="TABLE", help="columns: id, reply or model, and grade"),
    argument("--reader", metavar="NAME", help="who graded rows that name nobody (default: your login name)"),
    dataset("default: every dataset"),
    argument(
        "--against", default="original", metavar="ANSWERS", help="original (default), corrected or a release"
    ),
)
def grades(options: Namespace) -> None:
    from medreview.scoring.analysis import Analysis
    from medreview.scoring.grading.cards import cards_of
    from medreview.scoring.grading.tables import import_grades, write_cards

    with opened(options) as (project, progress):
        taken = None
        if options.take:
            reader = options.reader or getpass.getuser()
            taken = import_grades(project, options.take, reader, options.dataset, options.against, progress)
        cards = cards_of(Analysis(project, options.dataset, None, progress, options.against))
    if options.out:
        write_cards(options.out, cards)
    replies = sum(len(card.runs) for card in cards)
    record = {"waiting": replies, "wordings": len(cards)}
    lines = [f"Replies that wait for a grade: {replies:,}. Different wordings among them: {len(cards):,}."]
    if options.out:
        lines.append(f"They are in {options.out}.")
    if taken:
        print_result(options, record | asdict(taken), "\n".join([str(taken), *lines]))
        warn(*taken.warnings)
    else:
        print_result(options, record, "\n".join(lines))
