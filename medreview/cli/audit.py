"""The audit's command."""

from argparse import Namespace

from medreview.cli.declaring import PROJECT, command, dataset, switch
from medreview.cli.output import opened, print_result


@command(
    "audit",
    "flag the faults that the text, pictures, masks and reports show",
    PROJECT,
    dataset(),
    switch("--skip-image-text", "do not read burnt-in text, which takes about a second a picture"),
)
def audit(options: Namespace) -> None:
    from medreview.audit import job, report

    with opened(options) as (project, progress):
        job.audit(project, options.dataset, progress, read_text=not options.skip_image_text)
        record = report.audit_record(project, options.dataset)
    print_result(options, record, report.audit_text(record))
