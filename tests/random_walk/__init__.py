"""A seeded random walk of real keys and clicks through the window, in a process and a home of its own."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

_TESTS = Path(__file__).resolve().parent.parent


@dataclass
class Report:
    findings: list[str] = field(default_factory=list)
    moves: list[str] = field(default_factory=list)
    reached: dict[str, set[str]] = field(default_factory=dict)  # By kind: action, dialog, page, control.
    checked: list[str] = field(default_factory=list)  # What each check of a stored decision could compare.


def walk(folder: Path, seed: int, moves: int, *, haste: float = 0.0, places=(), fault: str = "") -> Report:
    """Makes `moves` moves from each starting place. A share `haste` of them waits for nothing."""
    folder = folder.resolve()
    for name in ("home", "temporary", "files"):
        (folder / name).mkdir(parents=True)
    # Nothing else is inherited, so it has no API key, proxy, display or desktop session.
    environment = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "LANG") if name in os.environ} | {
        "HOME": str(folder / "home"),
        "TMPDIR": str(folder / "temporary"),
        "XDG_RUNTIME_DIR": str(folder / "temporary"),
        "PATH": "",
        "PYTHONPATH": os.pathsep.join([str(_TESTS), str(_TESTS.parent)]),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONHASHSEED": "0",
        "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
        "QT_QPA_PLATFORM": "offscreen",
    }
    settings = {"seed": seed, "moves": moves, "haste": haste, "places": list(places), "fault": fault}
    command = [sys.executable, "-X", "faulthandler", "-m", "random_walk", json.dumps(settings)]
    done = subprocess.run(command, cwd=folder / "files", env=environment, capture_output=True, text=True)
    report = _read(done.stdout)
    if done.returncode or "end" not in report.reached:
        last = "\n".join(report.moves[-8:])
        report.findings.append(f"Crash, status {done.returncode}, after:\n{last}\n{done.stderr[-5000:]}")
    return report


def note(kind: str, text: str) -> None:
    """From the walk's process to the one that waits for it, at once, since a crash may follow."""
    print(json.dumps([kind, text]), flush=True)


def _read(output: str) -> Report:
    report = Report()
    for line in output.splitlines():
        if not line.startswith('["'):
            continue
        kind, text = json.loads(line)
        if kind == "finding":
            report.findings.append("\n".join([text, "After:", *report.moves[-6:]]))
        elif kind == "move":
            report.moves.append(text)
        elif kind == "checked":
            report.checked.append(text)
        else:
            report.reached.setdefault(kind, set()).add(text)
    return report
