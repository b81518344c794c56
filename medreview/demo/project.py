"""The demo project, made from the samples and images that ship with the app."""

from pathlib import Path

from medreview.demo.round import add_simulated_round
from medreview.demo.runs import add_simulated_runs
from medreview.domain.errors import MedReviewError
from medreview.importing.job import ImportOptions, ImportReport, import_files
from medreview.runtime.resource_files import RESOURCES
from medreview.store.project import Project


def write_demo(project: Path) -> ImportReport:
    """Writing it again keeps the decisions that were made in it."""
    samples = RESOURCES / "demo" / "samples.jsonl"
    if not samples.is_file():
        raise MedReviewError("This installation lacks its demo files. Install MedReview again.")
    report = import_files(project, [samples], ImportOptions(dataset="demo"))[0]
    with Project.open(project) as demo:
        # A user's own samples and verdicts are never mixed with simulated ones.
        if demo.samples.values_of("dataset") == ["demo"] and not demo.decisions.log():
            numbers = demo.samples.numbers_as_imported()
            demo.samples.fix_order(numbers)  # The file alternates CT, radiographs and MRI on purpose.
            add_simulated_round(demo, numbers)
        add_simulated_runs(demo)
    return report
