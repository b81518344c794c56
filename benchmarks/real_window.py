"""What the window benchmarks share: the tests' driver, real scans, and the clock."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the app sets it, before NumPy is imported.

import numpy as np
from PySide6.QtWidgets import QApplication

REPOSITORY = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(REPOSITORY / "tests"))

from small_projects import write_project  # noqa: E402
from window_driver import Driver, wait_until  # noqa: E402

from medreview.runtime.thread_tuning import share_the_interpreter  # noqa: E402

DATA = REPOSITORY.parent / "shared" / "data"
SCANS = ("IRCADb-17", "LIDC-IDRI-0001")  # 512 × 512, with 3 and 12 masks.
WINDOW_SIZE = (1920, 1080)


def ct_records(data: Path, folder: Path, count: int) -> list[dict[str, Any]]:
    """Each has a path of its own, so that no cache can tell that there are only two scans."""
    records = []
    for number in range(count):
        scan = folder / f"scan-{number}"
        scan.symlink_to((data / "deeptumorvqa" / "ct" / SCANS[number % 2]).resolve())
        masks = {path.name.split(".")[0]: str(path) for path in sorted(scan.glob("segmentations/*"))}
        question = {"question": f"Is finding {number} there?", "options": {"A": "Yes", "B": "No"}, "key": "A"}
        records.append(question | {"images": [{"path": str(scan / "ct.nii.gz"), "masks": masks}]})
    return records


@contextmanager
def project_of(records: Callable[[Path], list[dict[str, Any]]]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        os.environ["MEDREVIEW_HOME"] = name
        yield write_project(Path(name), records(Path(name)))


@contextmanager
def window_on(records: Callable[[Path], list[dict[str, Any]]]) -> Iterator[Driver]:
    share_the_interpreter()
    _ = QApplication.instance() or QApplication([])
    with project_of(records) as project:
        app = Driver(project, size=WINDOW_SIZE)
        try:
            yield app
        finally:
            app.close()


def rest(app: Driver) -> None:
    wait_until(lambda: app.window.is_settled and app.window.cache.is_idle)


def milliseconds(step: Callable[[], object]) -> float:
    """Until what it changed has been painted and handed to the screen."""
    start = time.perf_counter()
    step()
    QApplication.processEvents()
    return (time.perf_counter() - start) * 1000


def slice_steps(app: Driver, pause_ms: int = 30, count: int = 120) -> list[float]:
    """Fifteen down, fifteen up, and so on. A held key repeats about every 30 ms."""
    times = []
    for number in range(count):
        times.append(milliseconds(partial(app.press, "Up" if number // 15 % 2 else "Down", settle=False)))
        idle(pause_ms)
    return times


def idle(pause_ms: int) -> None:
    end = time.perf_counter() + pause_ms / 1000
    wait_until(lambda: time.perf_counter() >= end)


def report(name: str, times: list[float]) -> None:
    median, high, worst = np.percentile(times, (50, 95, 100))
    print(f"{name}: median {median:.1f} ms, p95 {high:.1f}, worst {worst:.1f} (n = {len(times)})", flush=True)
