"""The commands and their flags. It imports nothing heavy, because the window starts after it."""

import argparse
import math
import re
from collections.abc import Sequence
from pathlib import Path

from medreview.cli.commands import FEATURES
from medreview.cli.declaring import add_map_flag


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="medreview",
        usage="medreview [PROJECT] | medreview COMMAND ...",
        description="Review medical VQA samples beside their images. With no command, opens the window.",
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", prog="medreview")

    def command(name: str, does: str, *positional: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=does, description=does)
        sub.add_argument("--json", action="store_true", help="print the result as JSON")
        for each in positional:
            sub.add_argument(each, type=Path, metavar=each.upper())
        return sub

    window = commands.add_parser("open", help="open the window, as `medreview PROJECT` does")
    window.add_argument("project", type=Path, nargs="?", metavar="PROJECT")

    demo = command("demo", "open the demo project")
    demo.add_argument("--to", type=Path, metavar="PROJECT", help="only write it, to this file")

    importing = command("import", "add samples, creating the project if need be", "project")
    importing.add_argument("paths", type=Path, nargs="+", metavar="PATH")
    importing.add_argument(
        "--images", type=Path, metavar="DIR", help="where image paths start (default: beside PATH)"
    )
    importing.add_argument("--format", metavar="NAME", help="default: recognised from the first record")
    add_map_flag(
        importing,
        "read our KEY from the file's FIELD, or from several joined by commas; KEY= reads it from none",
    )
    importing.add_argument("--dataset", metavar="NAME", help="default: the file's name")
    importing.add_argument("--skip-bad", action="store_true", help="leave out bad records, and list them")

    command("find-images", "look for the project's missing images under a folder", "project", "dir")

    samples = command("samples", "print the samples as they came, as JSON Lines", "project")

    export = command("export", "write the test set", "project", "dir")
    export.add_argument("--rule", choices=("unanimous", "majority"), help="default: unanimous")
    export.add_argument(
        "--format",
        metavar="NAME",
        default="medreview",
        help="medreview (default), source, vlmevalkit, sharegpt, coco or parquet",
    )
    export.add_argument("--unreviewed", action="store_true", help="also the samples that nobody has judged")
    _add_release_flags(export)

    decisions = command(
        "decisions", "take in a table of sample, reader, verdict and note", "project", "table"
    )
    assign = command("assign", "plan a round, and write one blinded packet per reader", "project")
    _add_round_flags(assign)
    merge = command("merge", "take in the readers' work", "project")
    merge.add_argument("packets", type=Path, nargs="+", metavar="PACKET")
    agreement = command("agreement", "print how far the readers agree", "project")
    for sub in (samples, export, decisions, assign, agreement):
        sub.add_argument("--dataset", metavar="NAME", help="only this dataset")

    for feature in FEATURES:
        feature.declare(command)

    inspect = command("inspect", "print an image's size, range, warnings and structures", "image")
    snapshot = command("snapshot", "save the picture that a pane shows, as PNG", "image", "out")
    snapshot.add_argument(
        "--plane", choices=("axial", "coronal", "sagittal"), type=str.lower, default="axial"
    )
    snapshot.add_argument("--at", type=_point, metavar="X,Y,Z", help="a point on the slice, in LPS mm")
    for sub in (inspect, snapshot):
        sub.add_argument("--mask", type=Path, action="append", default=[], metavar="PATH")
        sub.add_argument("--series", help="in a DICOM folder: a series' UID, number or description")

    arguments = _join_negative_points(arguments)
    if not arguments or (arguments[0] not in commands.choices and _looks_like_a_file(arguments[0])):
        arguments.insert(0, "open")
    return parser.parse_args(arguments)


def _add_round_flags(assign: argparse.ArgumentParser) -> None:
    add = assign.add_argument
    add("--readers", type=_readers, required=True, metavar="A,B,C", help="each as NAME or NAME:ROLE:YEARS")
    add("--out", type=Path, required=True, metavar="DIR")
    add("--size", type=int, metavar="N", help="draw so many samples at random (default: all)")
    add("--stratify", choices=("task", "modality", "anatomy"), help="keep its shares in the draw")
    add("--seed", type=int, default=0, metavar="N")
    add("--reads", type=int, metavar="N", help="readers per sample (default: all)")
    add("--repeats", type=float, default=0.0, metavar="SHARE", help="hidden repeats, as a fraction of 1")
    add(
        "--practice", type=_words, default=[], metavar="ID,ID", help="samples to read first, and not to count"
    )
    add("--instructions", type=Path, metavar="FILE", help="UTF-8 text for the readers")
    add("--answer-first", action="store_true", help="readers answer before they see the answer")
    add("--show-flags", action="store_true", help="put the automatic checks' flags in the packets")
    add("--with-images", action="store_true", help="copy the images to DIR, with their headers stripped")


def _add_release_flags(export: argparse.ArgumentParser) -> None:
    about = "Any of these freezes the test set, and adds a development split, a report and checksums."
    add = export.add_argument_group("a release", about).add_argument
    add("--release", metavar="NAME", help="default: v1, v2...; a name that is taken is written again")
    add("--size", type=int, metavar="N", help="balanced over task, modality and answer")
    add("--per-patient", type=int, metavar="N", help="at most so many samples of one patient")
    add("--seed", type=int, metavar="N")
    add("--training", type=Path, action="append", metavar="FILE", help="questions whose patients to avoid")
    add(
        "--without-source-training",
        action="store_true",
        default=None,
        help="keep samples of the source's own training split out of the test set",
    )
    add("--real-names", action="store_true", default=None, help="name the readers in the report")
    add("--compare", metavar="NAME", help="say what changed since that release")


def _words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def _readers(text: str) -> list[tuple[str, str, int | None]]:
    readers = []
    for word in _words(text):
        if not (found := re.fullmatch(r"([^:]+)(?::([^:]*)(?::\s*([0-9]{1,2}))?)?", word)):
            raise argparse.ArgumentTypeError(f"{word!r} is not NAME or NAME:ROLE:YEARS")
        readers.append((found[1], (found[2] or "").strip(), int(found[3]) if found[3] else None))
    return readers


def _looks_like_a_file(word: str) -> bool:
    return not word.startswith("-") and (bool(Path(word).suffix) or Path(word).exists())


def _join_negative_points(arguments: Sequence[str]) -> list[str]:
    """argparse takes "-12,5,8" for a flag unless it is joined to its own."""
    joined: list[str] = []
    for word in arguments:
        if joined[-1:] == ["--at"] and re.match(r"-[\d.]", word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _point(text: str) -> list[float]:
    try:
        point = [float(part) for part in text.split(",")]
    except ValueError:
        point = []
    if len(point) != 3 or not all(map(math.isfinite, point)):
        raise argparse.ArgumentTypeError(f"{text!r} is not three numbers, as in 12.5,-30,100")
    return point
