"""How commands print their results, progress and warnings."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from medreview.domain.progress import Progress, no_progress

if TYPE_CHECKING:
    from medreview.store.project import Project


def print_result(options: Namespace, record: object, text: object) -> None:
    print(json.dumps(record) if options.json else text)


def print_report(options: Namespace, report: Any) -> None:
    """A report is a dataclass that reads well as text. It may have warnings."""
    print_result(options, asdict(report), report)
    warn(*getattr(report, "warnings", ()))


@contextmanager
def opened(options: Namespace) -> Iterator[tuple["Project", Progress]]:
    """The command's project, and its line of progress. What a plug-in prints meanwhile goes to stderr."""
    from medreview.store.project import Project

    with Project.open(options.project) as project, progress_line() as progress, redirect_stdout(sys.stderr):
        yield project, progress


@contextmanager
def progress_line() -> Iterator[Progress]:
    """One line that is written over, on a terminal only."""
    if not sys.stderr.isatty():
        yield no_progress
        return

    def show(doing: str, done: int = 0, total: int = 0) -> None:
        share = f" {done / total:.0%}" if total else ""
        print(f"\r{doing[:70] + share:<76}\r", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        show("")


def warn(*warnings: str) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
