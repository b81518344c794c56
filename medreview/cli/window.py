"""The commands that open the window."""

from argparse import Namespace
from pathlib import Path

from medreview.cli.declaring import OpenWindow, argument, command
from medreview.cli.output import print_report


@command(
    "open",
    "open the window, as `medreview PROJECT` does",
    argument("project", type=Path, nargs="?", metavar="PROJECT"),
    prints=False,
)
def open_project(options: Namespace) -> OpenWindow:
    return OpenWindow(options.project)


@command(
    "demo",
    "open the demo project",
    argument("--to", type=Path, metavar="PROJECT", help="only write it, to this file"),
)
def demo(options: Namespace) -> OpenWindow | None:
    if options.to is None:
        return OpenWindow(demo=True)
    from medreview.demo.project import write_demo

    print_report(options, write_demo(options.to))
    return None
