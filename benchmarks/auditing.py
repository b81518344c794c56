"""Times the audit's item checks at DeepTumorVQA's size: python benchmarks/auditing.py [--questions N]

The questions are those of `scale.py`. They have no scans on the disk, so no mask is measured.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from scale import milliseconds, run, verdict_times, write_questions

from medreview.audit.job import audit
from medreview.store.project import Project


def main(folder: Path, count: int) -> None:
    path = folder / "large.medreview"
    if not path.exists():
        run("-m", "medreview", "import", path, write_questions(folder / "large.json", count))
    seconds, processor, peak = run("-m", "medreview", "audit", path, "--json")
    print(f"audit {count}: {seconds:.1f} s ({processor:.1f} on the processor), {peak:.0f} MB")
    with Project.open(path) as project, ThreadPoolExecutor(1) as pool:
        print("verdict:", verdict_times(project, lambda made: made < 40))
        start, job = time.perf_counter(), pool.submit(audit, project)
        print("verdict during an audit:", verdict_times(project, lambda _: not job.done()))
        job.result()
        print(f"audit beside the verdicts: {time.perf_counter() - start:.1f} s")
        print(f"the queue's flags: {milliseconds(project.flags.doubted):.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=476_000)
    parser.add_argument("--keep", type=Path, help="a folder in which the project is kept between runs")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        main(options.keep or Path(name), options.questions)
