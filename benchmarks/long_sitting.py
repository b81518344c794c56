"""One long sitting in the real window, to show any slowdown or growth. It needs a display; Xvfb will do."""

import argparse
import gc
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication
from real_window import DATA, ct_records, milliseconds, rest, window_on
from window_driver import Driver, wait_until

STRETCH = 250
CT_EVERY = 25
# The keys for ten samples in turn: a changed answer, a doubt, and eight that stand.
VERDICTS = [("Shift+B", "N", "A", "Return", "K"), ("U", "Return"), *[("Y",)] * 8]


def records(data: Path, count: int, folder: Path) -> list[dict[str, Any]]:
    """Each image has a path of its own, so the cache fills and must let go."""
    pictures = sorted((data / "qa" / "vqa-rad" / "VQA_RAD Image Folder").glob("*.jpg"))
    scans = ct_records(data, folder, count // CT_EVERY + 1)
    found = []
    for number in range(count + 1):
        if number % CT_EVERY == CT_EVERY - 1:
            found.append(scans.pop())
            continue
        picture = folder / f"picture-{number}.jpg"
        picture.symlink_to(pictures[number % len(pictures)].resolve())
        question = {"question": f"Is sign {number} there?", "options": {"A": "Yes", "B": "No"}, "key": "A"}
        found.append(question | {"images": [{"path": str(picture)}]})
    return found


def sizes(app: Driver) -> str:
    rest(app)
    window = psutil.Process()
    own, *workers = (each.memory_info().rss >> 20 for each in (window, *window.children()))
    qt_objects = sum(1 + len(each.findChildren(QObject)) for each in QApplication.topLevelWidgets())
    gc.collect()
    python_objects = len(gc.get_objects()) + gc.get_freeze_count()
    return (
        f"window {own} MB, workers {sum(workers)} MB, "
        f"{qt_objects:,} Qt objects, {python_objects:,} Python objects"
    )


def sit(data: Path, count: int, cache_megabytes: int) -> None:
    with window_on(partial(records, data, count)) as app:
        app.window.cache.limit_bytes = cache_megabytes << 20
        print(f"At the start: {sizes(app)}", flush=True)
        times = []
        for number in range(1, count + 1):
            wait_until(lambda: app.window.cache.is_idle)
            *correction, verdict = VERDICTS[number % len(VERDICTS)]
            app.press(*correction)
            times.append(milliseconds(partial(app.press, verdict)))
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # As the event loop would.
            if number % STRETCH == 0:
                print(f"After {number:,}: median {median(times[-STRETCH:]):.1f} ms, {sizes(app)}", flush=True)
        log = app.log()
        print(
            f"In the file: {len(log):,} decisions, {sum(bool(each.correction) for each in log):,} corrected"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verdicts", type=int, default=2000)
    parser.add_argument("--cache", type=int, default=512, help="MB for images; small, so that it fills early")
    parser.add_argument("--data", type=Path, default=DATA)
    options = parser.parse_args()
    sit(options.data, options.verdicts, options.cache)
