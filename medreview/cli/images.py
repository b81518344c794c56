"""Commands about one image, which need no project."""

import json
import math
from argparse import ArgumentTypeError, Namespace
from pathlib import Path

from medreview.cli.declaring import argument, command, path
from medreview.cli.output import print_result, warn

_MASKS = argument("--mask", type=Path, action="append", default=[], metavar="PATH")
_SERIES = argument("--series", help="in a DICOM folder: a series' UID, number or description")


@command("inspect", "print an image's size, range, warnings and structures", path("image"), _MASKS, _SERIES)
def inspect(options: Namespace) -> None:
    from medreview.viewing.inspection import inspect_image

    facts = inspect_image(options.image, options.mask, options.series)
    print(json.dumps(facts, indent=None if options.json else 2, ensure_ascii=False))
    warn(*facts["warnings"])


def _point(text: str) -> list[float]:
    try:
        point = [float(part) for part in text.split(",")]
    except ValueError:
        point = []
    if len(point) != 3 or not all(map(math.isfinite, point)):
        raise ArgumentTypeError(f"{text!r} is not three numbers, as in 12.5,-30,100")
    return point


@command(
    "snapshot",
    "save the picture that a pane shows, as PNG",
    path("image"),
    path("out"),
    argument("--plane", choices=("axial", "coronal", "sagittal"), type=str.lower, default="axial"),
    argument("--at", type=_point, metavar="X,Y,Z", help="a point on the slice, in LPS mm"),
    argument("--frame", type=int, metavar="N", help="which volume, or frame of a cine, counted from 0"),
    _MASKS,
    _SERIES,
)
def snapshot(options: Namespace) -> None:
    from medreview.viewing.inspection import save_snapshot

    warnings = save_snapshot(
        options.image, options.out, options.mask, options.plane, options.at, options.series, options.frame
    )
    print_result(options, {"path": str(options.out), "warnings": warnings}, options.out)
    warn(*warnings)
