"""Times generation on 512 × 512 CTs: python benchmarks/generating.py [SCAN_FOLDER] [--scans N]"""

import argparse
import resource
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import SimpleITK as sitk

from medreview.generate.ct import questions as ct
from medreview.generate.generator import GenerateOptions
from medreview.generate.job import Request, generate_samples

SCANS = Path(__file__).resolve().parents[2] / "shared" / "data" / "deeptumorvqa" / "ct"
OPTIONS = GenerateOptions(phase="unenhanced")  # The phase in which most rules apply.


def seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def against_reading(scan: Path, repeats: int) -> None:
    (unit,) = ct.units(scan, OPTIONS)
    files = sorted(scan.rglob("*.nii*"))
    questions = len(ct.generate(unit, OPTIONS).samples)  # Also warms the disk's cache and the imports.
    reading = seconds(lambda: [sitk.ReadImage(file).GetSize() for file in files], repeats)
    ours = seconds(lambda: ct.generate(unit, OPTIONS), repeats)
    size = " × ".join(map(str, sitk.ReadImage(scan / "ct.nii.gz").GetSize()))
    print(
        f"{scan.name} ({size}, {len(files) - 1} masks): {questions} questions in {ours:.2f} s; "
        f"SimpleITK reads it in {reading:.2f} s; {ours / reading:.2f}× (target: 3×)"
    )


def in_parallel(scan: Path, count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number in range(count):
            shutil.copytree(scan, folder / "scans" / f"scan-{number}")

        def whole_job(workers: int | None) -> float:
            request = Request("ct", folder / "scans", OPTIONS, workers=workers)
            return seconds(lambda: generate_samples(folder / f"{workers}.medreview", request), 1)

        one, every = whole_job(1), whole_job(None)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(
        f"{count} copies of {scan.name}, into a project: {one:.1f} s with one worker, {every:.1f} s on all "
        f"cores ({one / every:.2f}×); the largest worker took {peak:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scan", nargs="*", type=Path, default=[SCANS / "IRCADb-17", SCANS / "LIDC-IDRI-0001"])
    parser.add_argument("--scans", type=int, default=12, help="how many copies to run in parallel")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    in_parallel(given.scan[0], given.scans)  # First, because a child's peak counts its parent's.
    for scan in given.scan:
        against_reading(scan, given.repeats)


if __name__ == "__main__":
    main()
