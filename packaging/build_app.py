"""Builds the self-contained app in dist/, then checks a copy of it elsewhere, with no Python in reach.

`bootstrap.py app` runs it with .venv's Python. Its arguments go to the self-check.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path

import PIL.Image
from check_install import needed_distributions
from installer.commands import ROOT
from windows.setup_program import build_installer

BUILD, DIST = ROOT / "build", ROOT / "dist"
APP = DIST / ("MedReview.app" if sys.platform == "darwin" else "MedReview")
COMMAND = {"linux": "medreview", "darwin": "Contents/MacOS/MedReview", "win32": "medreview-cli.exe"}
_LICENCE_FILES = ("licen", "copying", "notice", "copyright")
# What a program needs to find the screen and the system. PATH and Python's own settings are not among them.
_INHERITED = ("DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SYSTEMROOT", "TEMP", "TMPDIR")


def main() -> None:
    BUILD.mkdir(exist_ok=True)
    _draw_icon(BUILD / "icon.png")
    PIL.Image.open(BUILD / "icon.png").save(BUILD / "icon.ico")
    (BUILD / "LICENCES.txt").write_text("\n\n".join(_licences()), encoding="utf-8")
    command = [
        sys.executable,
        "-m",
        "PyInstaller",
        "--noconfirm",
        "--log-level=WARN",
        "--distpath",
        str(DIST),
    ]
    subprocess.run([*command, "--workpath", BUILD, ROOT / "packaging/app/medreview.spec"], check=True)
    if sys.platform != "darwin":
        for file in (BUILD / "icon.png", ROOT / "LICENSE", ROOT / "THIRD_PARTY.md"):
            shutil.copy(file, APP)
    _check_a_copy()
    size = sum(file.lstat().st_size for file in APP.rglob("*"))
    print(f"{APP} ({size / 1e6:.0f} MB) passed its self-check.")
    if sys.platform == "win32" and shutil.which("makensis"):
        print(build_installer(APP, BUILD / "icon.ico"))


def _draw_icon(path: Path) -> None:
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(ROOT / "resources/icon.svg"))
    reader.setScaledSize(QSize(512, 512))
    if not reader.read().save(str(path)):
        sys.exit(f"The icon could not be drawn: {reader.errorString()}")


def _licences() -> Iterator[str]:
    yield (ROOT / "THIRD_PARTY.md").read_text(encoding="utf-8")
    for folder in (sysconfig.get_path("stdlib"), sys.base_prefix):
        for file in Path(folder).glob("LICENSE*.txt"):
            yield f"# Python\n\n{file.read_text(encoding='utf-8')}"
    for each in sorted(needed_distributions(["medreview"]), key=lambda each: each.name.casefold()):
        yield f"# {each.name} {each.version}"
        yield from each.metadata.get_all("License-Expression") or each.metadata.get_all("License") or ()
        for name in each.files or []:
            if name.name.casefold().startswith(_LICENCE_FILES) and name.suffix not in (".py", ".pyc"):
                yield Path(name.locate()).read_text(encoding="utf-8", errors="replace")


def _check_a_copy() -> None:
    with tempfile.TemporaryDirectory() as home:
        copy = shutil.copytree(APP, Path(home) / "Müller 肺 (1)" / APP.name, symlinks=True)
        settings = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        settings |= {"PATH": "", "HOME": home, "USERPROFILE": home}
        if subprocess.run(
            [copy / COMMAND[sys.platform], "self-check", *sys.argv[1:]], cwd=home, env=settings
        ).returncode:
            sys.exit("The app failed its self-check.")


if __name__ == "__main__":
    main()
