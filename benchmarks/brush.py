"""How long the brush takes on a 512 × 512 × 400 CT, in the main thread's CPU time. Needs a display."""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from many_masks import write_scan
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication
from real_window import DATA, idle, report, rest, window_on
from window_driver import LEFT, Driver, wait_until

from medreview.imaging.plane import PlaneName

MASKS = ("liver_tumor", "liver", "portal_vein")
STROKES, MOVES = 5, 30


def records_of(scan: Path, folder: Path) -> list[dict[str, Any]]:
    image = {"path": str(scan / "ct.nii.gz"), "masks": {name: str(scan / f"{name}.nii.gz") for name in MASKS}}
    return [{"question": "How many liver tumors are there?", "answer": "2", "images": [image]}]


def cpu_milliseconds(step: Callable[[], object]) -> float:
    """Until what it changed has been painted."""
    start = time.thread_time()
    step()
    QApplication.processEvents()
    return (time.thread_time() - start) * 1000


def time_strokes(app: Driver, name: str, plane: PlaneName) -> None:
    """Quick arcs about the mask's middle, by turns erased and painted."""
    view = app.viewing.views[0]
    app.viewer.state.bring_to_front(next(pane.spec for pane in app.panes if pane.spec.plane is plane))
    rest(app)
    pane = next(pane for pane in app.panes if pane.spec.plane is plane)
    centre = pane.screen_map().to_screen(view.image.grid.to_voxel(view.cursor))
    moves, releases = [], []
    for stroke in range(STROKES):
        app.press("Ctrl+Shift+B" if stroke % 2 else "Ctrl+Shift+X")
        angles = np.linspace(0, 5, MOVES)
        points = centre + (40 + 25 * stroke) * np.column_stack([np.cos(angles), np.sin(angles)])
        mouse = partial(app.mouse, pane)
        moves.append(cpu_milliseconds(partial(mouse, QEvent.Type.MouseButtonPress, points[0], LEFT, LEFT)))
        for point in points[1:]:
            moves.append(cpu_milliseconds(partial(mouse, QEvent.Type.MouseMove, point, held=LEFT)))
            idle(8)
        releases.append(cpu_milliseconds(partial(mouse, QEvent.Type.MouseButtonRelease, points[-1], LEFT)))
        idle(300)
    assert name in view.edits
    report(f"{name}, {plane}: a move of the brush", moves)
    report(f"{name}, {plane}: lifting it", releases)


def main(data: Path, slices: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_scan(data, Path(folder), slices)
        with window_on(partial(records_of, Path(folder))) as app:
            rest(app)
            for name in MASKS[:2]:
                app.viewer.stop_editing()
                app.viewer.edit_wanted.emit(0, name)
                wait_until(lambda: app.viewer.is_editing)
                for plane in (PlaneName.AXIAL, PlaneName.CORONAL):
                    time_strokes(app, name, plane)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--slices", type=int, default=400)
    options = parser.parse_args()
    main(options.data, options.slices)
