"""Commands about this copy of MedReview, not about a project."""

import json
from argparse import Namespace
from collections.abc import Callable

from medreview.cli.declaring import Declare


def declare(command: Declare) -> None:
    check = command("self-check", "open a demo, draw a slice and 3D, save a decision and export")
    check.add_argument("--without-3d", action="store_true", help="for a machine with no OpenGL")
    command("register", "make .medreview files open by double-click, for this user")


def _register(options: Namespace) -> None:
    from medreview.runtime.desktop_entry import register

    message = register()
    print(json.dumps({"message": message}) if options.json else message)


COMMANDS: dict[str, Callable[[Namespace], None]] = {"register": _register}
