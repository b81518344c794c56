"""The walk's own process, which `random_walk.walk` starts."""

import json
import sys
import traceback
from pathlib import Path
from random import Random

from loopback_server import LoopbackServer
from window_driver import wait_until

from medreview.domain.errors import MedReviewError
from medreview.runtime.resource_files import home_folder
from medreview.ui.shell.application import _open_window
from medreview.ui.widgets.preferences import Preferences
from random_walk import faults, note
from random_walk.confinement import confine
from random_walk.scene import write_scene
from random_walk.walker import Walker

_PLACES = ("review", "evidence", "replies", "adjudication", "packet", "models", "curate")


def report_errors():
    """All that the app would answer with its notice of an unexpected error."""
    show, seen = sys.excepthook, set()

    def hook(kind, error, trace):
        place = "".join(traceback.format_tb(trace))
        if not isinstance(error, MedReviewError | OSError) and place not in seen:
            seen.add(place)
            note("finding", "Unexpected error:\n" + "".join(traceback.format_exception(error)))
        show(kind, error, trace)

    sys.excepthook = hook
    return seen


def main(seed, moves, haste, places, fault):
    files = Path.cwd()
    assert home_folder().is_relative_to(files.parent), (
        "Start it with random_walk.walk, which gives it a home."
    )
    with LoopbackServer() as server:
        confine(files.parent, server.server_address)
        project, packet = write_scene(files)
        for name, value in {"reader": "Walker", "served/endpoint": server.url, "served/model": "m"}.items():
            Preferences().set(name, value)
        if fault:
            getattr(faults, fault)()
        window = _open_window()
        wait_until(lambda: window.commands)
        errors = report_errors()
        Walker(window, Random(seed), files, server.url, haste).run(project, packet, places or _PLACES, moves)
        window.close()
        if server.requests:
            note("server", "its own")
    log = home_folder() / "errors.log"
    if log.exists() and not errors:  # One from a thread, or one that the app caught and noted.
        note("finding", f"Unexpected error:\n{log.read_text(encoding='utf-8')}")
    note("end", "")


main(**json.loads(sys.argv[1]))
