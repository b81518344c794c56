"""Times the real window on a project of 476,000 questions. It needs a display; Xvfb will do."""

import argparse
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QApplication
from real_window import WINDOW_SIZE, milliseconds, report
from scale import write_questions
from window_driver import Driver

from medreview.domain.sample_filter import SampleFilter
from medreview.importing.job import import_files
from medreview.runtime.thread_tuning import share_the_interpreter

FILTERS = {
    "Filter by stage": SampleFilter(facets={"stage": "measurement"}),
    "Search, a sixth match": SampleFilter("spleen"),
    "Filter to those with no verdict": SampleFilter(state="to do"),
    "Whole queue": SampleFilter(),
}


def main(folder: Path, count: int) -> None:
    os.environ["MEDREVIEW_HOME"] = str(folder)
    project = folder / "large.medreview"
    if not project.exists():
        import_files(project, [write_questions(folder / "large.json", count)])
    share_the_interpreter()
    app = Driver(size=WINDOW_SIZE)
    start = time.perf_counter()
    app.window.commands.open(project)
    app.settle()
    print(f"Open, to the first sample: {time.perf_counter() - start:.2f} s")
    # The questions have no scans on the disk, so uncertain is the one verdict that they take.
    report(
        "Reasons, verdict and the next sample",
        [milliseconds(lambda: app.press("U", "Return")) for _ in range(40)],
    )
    for name, wanted in FILTERS.items():
        report(name, [milliseconds(lambda wanted=wanted: app.review.set_filter(wanted)) for _ in range(5)])
    bar = app.page.queue_panel.list.verticalScrollBar()
    places = range(0, bar.maximum(), bar.maximum() // 40)
    report("Scroll", [milliseconds(lambda place=place: bar.setValue(place)) for place in places])
    app.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=476_000)
    parser.add_argument("--keep", type=Path, help="a folder in which the project is kept between runs")
    options, application = parser.parse_args(), QApplication([])
    with TemporaryDirectory() as name:
        main(options.keep or Path(name), options.questions)
