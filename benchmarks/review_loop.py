"""Times the real window on 512 × 512 CTs with masks. It needs a display; Xvfb will do."""

import argparse
import json
import subprocess
import sys
import time
from functools import partial
from itertools import cycle, pairwise
from pathlib import Path
from typing import Any

import psutil
from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication
from real_window import DATA, ct_records, idle, milliseconds, project_of, report, rest, slice_steps, window_on
from window_driver import LEFT, Driver, wait_until

from medreview.ui.widgets.preferences import Preferences


def judge(app: Driver) -> None:
    before = app.sample_id
    app.press("Y", settle=False)
    while app.sample_id == before or app.review.images.name == "LOADING":
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def questions(data: Path) -> None:
    def records(folder: Path, names_masks: bool) -> list[dict[str, Any]]:
        (record,) = ct_records(data, folder, 1)
        subjects = cycle(record["images"][0]["masks"] if names_masks else ["it"])
        return [record | {"question": f"Has {next(subjects)} finding {number}?"} for number in range(51)]

    for names_masks, name in ((False, "next question"), (True, "next question, on another mask,")):
        with window_on(partial(records, names_masks=names_masks)) as app:
            times = []
            for _ in range(50):
                idle(100)
                rest(app)
                times.append(milliseconds(lambda: judge(app)))
            report(f"Verdict key to the case's {name} painted, commit included", times)


def deeptumorvqa(data: Path) -> None:
    """Its questions differ in their options, flags and evidence, so the card is laid out anew for each."""

    def records(folder: Path) -> list[dict[str, Any]]:
        source, copies = data / "deeptumorvqa", []
        questions = json.loads((source / "test_qa.json").read_text(encoding="utf-8"))["questions"]
        (folder / "ct").mkdir()
        for copy in "abcde":
            for scan in {each["image_id"] for each in questions}:
                (folder / "ct" / f"{scan}{copy}").symlink_to((source / "ct" / scan).resolve())
            copies += [each | {key: each[key] + copy for key in ("qid", "image_id")} for each in questions]
        return copies

    with window_on(records) as app:
        within: list[float] = []
        between: list[float] = []
        for _ in range(len(app.review.queue) - 1):
            idle(300)
            rest(app)
            wait_until(lambda: not app.page.checker.is_checking)
            idle(100)
            case, took = app.review.queue.case, milliseconds(lambda: judge(app))
            (within if app.review.queue.case == case else between).append(took)
        report("DeepTumorVQA: verdict key to the case's next question painted, commit included", within)
        report("DeepTumorVQA: verdict key to the next scan painted, commit included", between)


def verdicts(data: Path) -> None:
    with window_on(lambda folder: ct_records(data, folder, 62)) as app:
        times = []
        rest(app)
        for number in range(60):
            idle(20)  # Prefetching starts after the paint.
            # Half the time the reader is quick, and the 3D pane and the measuring are still at work.
            rest(app) if number % 2 else wait_until(lambda: app.window.cache.is_idle)
            times.append(milliseconds(lambda: judge(app)))
        report("Verdict key to the next scan painted, commit included", times)


def slices(data: Path) -> None:
    with window_on(lambda folder: ct_records(data, folder, 2)) as app:
        for masks in (3, 12):
            rest(app)
            report(f"Slice step with {masks} masks, at a held key's pace", slice_steps(app))
            report(f"Slice step with {masks} masks, with no pause", slice_steps(app, pause_ms=0))
            app.press("Right")


def stalls(data: Path) -> None:
    with window_on(lambda folder: ct_records(data, folder, 200)) as app:
        ticks: list[float] = []
        timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start()
        for position in range(10, 200, 10):  # Beyond what is prefetched.
            app.review.go_to(position)
            app.settle()
        timer.stop()
        report("Gaps in the main thread over 19 cold loads", [1000 * (b - a) for a, b in pairwise(ticks)])


def turning(data: Path) -> None:
    with window_on(lambda folder: ct_records(data, folder, 2)) as app:
        pane = app.viewer.grid.volume_pane
        for masks in (3, 12):
            rest(app)
            app.mouse(pane, QEvent.Type.MouseButtonPress, (0, 200), LEFT, LEFT)
            start, frames = time.perf_counter(), pane.frames_shown
            while (seconds := time.perf_counter() - start) < 5:
                app.mouse(pane, QEvent.Type.MouseMove, (seconds * 120, 200), held=LEFT)
                QApplication.processEvents()
                time.sleep(0.008)
            rate = (pane.frames_shown - frames) / seconds
            print(f"3D drag, volume and {masks} masks: {rate:.1f} frames a second")
            app.mouse(pane, QEvent.Type.MouseButtonRelease, (600, 200), LEFT)
            app.press("Right")


def memory(data: Path) -> None:
    with window_on(lambda folder: ct_records(data, folder, 501)) as app:
        for number in range(1, 501):
            app.press("Y")
            if number % 100 == 0:
                rest(app)
                window = psutil.Process()
                own, *workers = (each.memory_info().rss >> 20 for each in (window, *window.children()))
                print(f"After {number} scans: window {own} MB, workers {sum(workers)} MB", flush=True)


def start_times(project: Path) -> tuple[float, float]:
    """Milliseconds from a process's start until its window takes input, and until it shows the images."""
    command = [sys.executable, str(Path(__file__).with_name("timed_start.py")), str(project)]
    Preferences().set("reader", "benchmark")
    start = time.time()
    window, images = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    return (float(window) - start) * 1000, (float(images) - start) * 1000


def starting(data: Path) -> None:
    with project_of(lambda folder: ct_records(data, folder, 1)) as project:
        windows, images = zip(*(start_times(project) for _ in range(7)), strict=True)
    report("Process start to a window that takes input", list(windows))
    report("Process start to the first CT, with masks", list(images))


PARTS = {
    part.__name__: part
    for part in (questions, deeptumorvqa, verdicts, slices, stalls, starting, turning, memory)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: all of {', '.join(PARTS)}")
    parser.add_argument("--data", type=Path, default=DATA)
    options = parser.parse_args()
    for name in options.parts or PARTS:
        PARTS[name](options.data)
