"""The audit's command."""

from argparse import Namespace

from medreview.cli.declaring import PROJECT, command, dataset
from medreview.cli.output import opened, print_result


@command("audit", "flag the faults that the text, masks and reports show", PROJECT, dataset())
def audit(options: Namespace) -> None:
    from medreview.audit import job, report

    with opened(options) as (project, progress):
        job.audit(project, options.dataset, progress)
        record = report.audit_record(project, options.dataset)
    print_result(options, record, report.audit_text(record))
