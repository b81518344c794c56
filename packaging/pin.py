"""Rewrites constraints.txt with the newest versions that pyproject.toml allows.

It resolves a fresh install with uv, kept in a temporary environment. `pip freeze` would miss what only
Windows or macOS needs, and pip cannot tell whether another system or Python has a wheel of everything.
"""

import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from installer.commands import ROOT
from installer.environment import program
from installer.pins import CONSTRAINTS, PYTHONS_LINE

REQUIRED_PYTHONS = ["3.11", "3.12", "3.13"]
NEWER_PYTHONS = ["3.14", "3.15"]
SYSTEMS = ["x86_64-manylinux_2_34", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"]
OLDEST_MACOS = "14.0"  # Qt has no wheel for an older one.


def main() -> None:
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    project = pyproject["project"]
    wanted = pyproject["build-system"]["requires"] + project["dependencies"]
    extras = project["optional-dependencies"]
    del extras["train"]  # Its torch depends on the GPU, and must not decide which Pythons the app runs on.
    wanted += [each for extra in extras.values() for each in extra]
    with tempfile.TemporaryDirectory() as folder:
        uv = _install_uv(Path(folder))
        # "fewest" gives every Python the same version of a package, so one test run speaks for all.
        result = _resolve(uv, "\n".join(wanted), REQUIRED_PYTHONS[0], "--universal", "--fork-strategy=fewest")
        if result.returncode:
            sys.exit(result.stderr)
        pythons = _pythons_with_wheels(uv, result.stdout)
    header = f"# Written by packaging/pin.py.\n{PYTHONS_LINE} {' '.join(pythons)}\n"
    (ROOT / CONSTRAINTS).write_text(header + result.stdout, encoding="utf-8", newline="\n")
    print(f"Pinned {len(result.stdout.splitlines())} packages for Python {', '.join(pythons)}.")


def _install_uv(folder: Path) -> Path:
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([program(folder, "python"), "-m", "pip", "install", "--quiet", "uv"], check=True)
    return program(folder, "uv")


def _resolve(uv: Path, requirements: str, python: str, *options: str) -> subprocess.CompletedProcess[str]:
    command = [str(uv), "pip", "compile", "-", "--no-header", "--no-annotate", "--only-binary=:all:"]
    command += ["--python", sys.executable, "--python-version", python, *options]
    settings = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    return subprocess.run(command, input=requirements, env=settings, capture_output=True, encoding="utf-8")


def _pythons_with_wheels(uv: Path, pins: str) -> list[str]:
    pythons: list[str] = []
    for python in REQUIRED_PYTHONS + NEWER_PYTHONS:
        for system in SYSTEMS:
            result = _resolve(uv, pins, python, "--python-platform", system)
            if result.returncode:
                print(f"Python {python} on {system} cannot install these:\n{result.stderr}", file=sys.stderr)
                if python in REQUIRED_PYTHONS:
                    sys.exit(f"{CONSTRAINTS} is unchanged.")
                return pythons
        pythons.append(python)
    return pythons


if __name__ == "__main__":
    main()
