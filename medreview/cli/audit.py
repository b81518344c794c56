"""The audit's command."""

import json
from argparse import Namespace
from collections.abc import Callable

from medreview.cli.declaring import Declare
from medreview.cli.output import progress_line


def declare(command: Declare) -> None:
    sub = command("audit", "flag the faults that the text, masks and reports show", "project")
    sub.add_argument("--dataset", metavar="NAME", help="only this dataset")


def audit(options: Namespace) -> None:
    from medreview.audit import job, report
    from medreview.store.project import Project

    with Project.open(options.project) as project, progress_line() as progress:
        job.audit(project, options.dataset, progress)
        record = report.audit_record(project, options.dataset)
    print(json.dumps(record) if options.json else report.audit_text(record))


COMMANDS: dict[str, Callable[[Namespace], None]] = {"audit": audit}
