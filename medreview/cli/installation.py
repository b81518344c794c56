"""Commands about this copy of MedReview, not about a project."""

from argparse import Namespace

from medreview.cli.declaring import RunSelfCheck, command, switch
from medreview.cli.output import print_result


@command(
    "self-check",
    "open a demo, draw a slice and 3D, save a decision and export",
    switch("--without-3d", "for a machine with no OpenGL"),
)
def self_check(options: Namespace) -> RunSelfCheck:
    return RunSelfCheck(options.json, with_3d=not options.without_3d)


@command("register", "make .medreview files open by double-click, for this user")
def register_file_type(options: Namespace) -> None:
    from medreview.runtime.desktop_entry import register

    message = register()
    print_result(options, {"message": message}, message)
