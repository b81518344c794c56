"""Keeps the walk to its own folder and its own server.

The walk only ever types its own paths and its own server's address. This is the second line, for what the
app might do by itself. It sees what Python does in this process, and not what Qt or a worker does.
"""

import os
import sys
from pathlib import Path

from PySide6.QtGui import QDesktopServices

from medreview.runtime import desktop_entry
from random_walk import note

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_CHANGES = {"os.mkdir": 1, "os.remove": 1, "os.rmdir": 1, "os.rename": 2, "shutil.rmtree": 1}  # Their paths.


def confine(folder: Path, server: tuple[str, int]) -> None:
    def watch(event, arguments):
        if problem := trespass(event, arguments, folder, server):
            if problem == "running uname":  # Python's `platform` module asks it, and does without.
                note("held back", problem)
            else:
                note("finding", f"The walk was stopped from {problem}.")
            raise PermissionError(problem)

    sys.addaudithook(watch)
    QDesktopServices.openUrl = lambda url: note("held back", "handing a file to the desktop")
    desktop_entry.register = lambda: note("held back", "registering with the desktop") or "Held back."


def trespass(event: str, arguments: tuple, folder: Path, server: tuple[str, int]) -> str | None:
    """The events are those of Python's audit table."""
    paths = arguments[: _CHANGES.get(event, 0)]
    if event == "open" and arguments[2] & _WRITING:
        paths = arguments[:1]
    for path in paths:
        if not isinstance(path, int) and path != os.devnull:
            place = Path(os.fsdecode(path)).resolve()
            if not place.is_relative_to(folder) and not (event == "os.mkdir" and place.is_dir()):
                return f"changing {place}"
    if event in ("socket.connect", "socket.sendto") and arguments[1] != server:
        return f"calling {arguments[1]}"
    if event == "socket.getaddrinfo" and arguments[0] not in (server[0], server[0].encode()):
        return f"looking up {arguments[0]}"
    if event == "os.system" or (event == "subprocess.Popen" and arguments[0] != sys.executable):
        return f"running {arguments[0]}"
    return None
