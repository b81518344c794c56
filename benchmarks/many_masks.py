"""How long a long CT takes to accept a verdict with many mask files, against with one. Needs a display."""

import argparse
import os
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from isal import igzip
from real_window import DATA, SCANS, project_of, rest, window_on
from window_driver import wait_until


def write_scan(data: Path, folder: Path, slices: int) -> None:
    """A real CT and its masks, with each slice repeated until there are that many."""
    source = data / "deeptumorvqa" / "ct" / SCANS[0]
    for path in (source / "ct.nii.gz", *source.glob("segmentations/*")):
        image = nibabel.load(path)
        count = image.shape[2]
        voxels = np.asarray(image.dataobj).T[np.arange(slices) * count // slices].T
        longer = nibabel.Nifti1Image(voxels, image.affine @ np.diag([1, 1, count / slices, 1]))
        (folder / path.name).write_bytes(igzip.compress(longer.to_bytes()))


def records_of(scan: Path, count: int, folder: Path) -> list[dict[str, Any]]:
    """The question's mask comes last in the list. The others are the liver's, under other paths."""
    masks = {}
    for number in range(count - 1):
        masks[f"rib_{number}"] = str(folder / f"rib_{number}.nii.gz")
        os.link(scan / "liver.nii.gz", masks[f"rib_{number}"])
    masks["liver_tumor"] = str(scan / "liver_tumor.nii.gz")
    image = {"path": str(scan / "ct.nii.gz"), "masks": masks}
    return [{"question": "How many liver tumors are there?", "answer": "2", "images": [image]}]


def seconds_to_open(scan: Path, count: int) -> float:
    """From asking for the project until a verdict is accepted."""
    with (
        window_on(lambda _: [{"question": "Ready?", "answer": "yes"}]) as app,
        project_of(partial(records_of, scan, count)) as project,
    ):
        rest(app)
        before, start = app.review, time.perf_counter()
        app.window.commands.open(project)
        wait_until(lambda: app.review not in (None, before) and app.review.images.name == "SHOWN")
        shown = time.perf_counter() - start
        app.close()  # Before its project's folder goes.
        return shown


def main(data: Path, slices: int, masks: int, runs: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        write_scan(data, Path(name), slices)
        times = [[seconds_to_open(Path(name), count) for count in (1, masks)] for _ in range(runs)]
    one, many = np.median(times, axis=0)
    print(f"{slices} slices, until a verdict is accepted: {one:.2f} s with 1 mask, {many:.2f} s with {masks}")
    print(f"That is {many / one:.2f} times.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--slices", type=int, default=400)
    parser.add_argument("--masks", type=int, default=60)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    main(options.data, options.slices, options.masks, options.runs)
