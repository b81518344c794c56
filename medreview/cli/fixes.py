"""The command for a lead's fixes."""

import getpass
from argparse import Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from medreview.cli.declaring import PROJECT, argument, at_most_one, command, dataset, group, switch
from medreview.cli.output import opened, print_result
from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress

if TYPE_CHECKING:
    from medreview.audit.fixes.proposing import Proposal, Selection
    from medreview.store.project import Project


@command(
    "fix",
    "mend, reword or drop many samples at once, or list or undo such fixes",
    PROJECT,
    group(
        "which samples",
        "Those that fit all that is given.",
        argument("--check", metavar="NAME", help="those that it flags; alone, applies what it proposes"),
        argument("--task", metavar="NAME", help="only this task"),
        dataset(),
        argument("--id", action="append", default=[], help="only this sample; may be repeated"),
    ),
    at_most_one(
        switch("--drop", "drop them"),
        argument("--reword", nargs=2, metavar=("OLD", "NEW"), help="a whole question; {name} is a blank"),
        argument("--undo", nargs="?", type=int, const=0, metavar="N", help="undo fix N, or the last"),
    ),
    switch("--dry-run", "show what would change, and change nothing"),
    argument("--lead", metavar="NAME", help="who makes the fix (default: your login name)"),
)
def fix(options: Namespace) -> None:
    from medreview.audit.fixes import applying, report
    from medreview.audit.fixes.proposing import Selection

    selection = Selection(
        check=options.check or "",
        task=options.task or "",
        dataset=options.dataset or "",
        ids=tuple(options.id),
    )
    with opened(options) as (project, progress):
        if options.undo is not None:
            if options.dry_run or str(selection):
                raise MedReviewError("--undo takes back a whole fix by its number, and takes only --lead.")
            undoing = applying.undo_fix(project, options.undo or None, _lead(options))
            record, text = asdict(undoing), f"{undoing}."
        elif options.drop or options.reword or str(selection):
            proposal = _proposal(project, selection, options, progress)
            made = (
                None if options.dry_run else applying.apply_fix(project, proposal, _lead(options), progress)
            )
            record = report.proposal_record(project, proposal, made) if options.json else {}
            text = report.proposal_text(project, proposal, made)
        else:
            record, text = report.log_record(project), report.log_text(project)
    print_result(options, record, text)


def _proposal(
    project: "Project", selection: "Selection", options: Namespace, progress: Progress
) -> "Proposal":
    from medreview.audit.fixes import proposing

    if options.drop:
        return proposing.propose_drop(project, selection)
    if options.reword:
        old, new = options.reword
        return proposing.propose_rewording(project, selection, old, new, progress)
    if not selection.check:
        raise MedReviewError("Say what to do with these samples: --check NAME, --drop or --reword OLD NEW.")
    return proposing.propose_mends(project, selection, progress)


def _lead(options: Namespace) -> str:
    try:
        return str(options.lead or getpass.getuser())
    except (KeyError, OSError) as error:
        raise MedReviewError("A fix is logged under the lead's name. Give it with --lead.") from error
