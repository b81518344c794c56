"""MedReview and napari on the same CT and radiograph, each in a 1920 × 1080 window. Needs a display."""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent
from real_window import DATA, SCANS, ct_records, milliseconds, project_of, rest, slice_steps, window_on
from review_loop import start_times
from window_driver import LEFT

RUNS_OF_START = 5


def napari(python: str, job: str, path: Path) -> Any:
    command = [python, str(Path(__file__).with_name("napari_side.py")), job, str(path)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout)


def compare(name: str, ours: list[float], theirs: list[float]) -> None:
    own, other = np.median(ours), np.median(theirs)
    print(f"{name}: MedReview {own:.1f} ms, napari {other:.1f} ms, {other / own:.1f}×", flush=True)


def main(data: Path, python: str) -> None:
    scan, radiograph = data / "deeptumorvqa" / "ct" / SCANS[0], data / "imaging/cxr/patient_263/0a7faa2a.jpg"
    with window_on(lambda folder: ct_records(data, folder, 1)) as app:
        rest(app)
        three_planes = slice_steps(app)
        app.press("Z")
        rest(app)
        enlarged = slice_steps(app)
    theirs = napari(python, "slice", scan)
    compare("Slice step with masks, the large pane and two small", three_planes, theirs)
    compare("Slice step with masks, one enlarged pane", enlarged, theirs)

    with window_on(
        lambda _: [{"question": "Normal?", "images": [{"path": str(radiograph.resolve())}]}]
    ) as app:
        rest(app)
        pane = app.panes[0]
        app.mouse(pane, QEvent.Type.MouseButtonPress, (300, 300), LEFT, LEFT)
        moves = [(305 + abs(n % 120 - 60), 300) for n in range(600)]
        ours = [
            milliseconds(lambda to=to: app.mouse(pane, QEvent.Type.MouseMove, to, held=LEFT)) for to in moves
        ]
    compare("Windowing a radiograph", ours, napari(python, "window", radiograph))

    ours, theirs = [], []
    with project_of(lambda folder: ct_records(data, folder, 1)) as project:
        for _ in range(RUNS_OF_START):
            ours.append(start_times(project)[1])
            start = time.time()
            theirs.append((napari(python, "start", scan) - start) * 1000)
    compare("Process start to the first CT, with masks", ours, theirs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument(
        "--napari-python", default=sys.executable, help="a Python that has napari and nibabel"
    )
    options = parser.parse_args()
    main(options.data, options.napari_python)
