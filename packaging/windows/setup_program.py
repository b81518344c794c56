"""Packs the built Windows app into one setup program, with NSIS."""

import subprocess
import sys
import tomllib
from pathlib import Path

from installer.commands import ROOT


def build_installer(app: Path, icon: Path) -> str:
    """Returns what to tell the user."""
    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    setup = app.with_name(f"MedReview-{version}-setup.exe")
    values = {"APP": app, "ICON": icon, "VERSION": version, "SETUP": setup}
    defined = [f"-D{name}={value}" for name, value in values.items()]
    # A 64-bit Wine cannot start the usual 32-bit one, and NSIS for Windows makes no other.
    target = "x86-unicode" if sys.platform == "win32" else "amd64-unicode"
    command = ["makensis", "-V2", f"-XTarget {target}", *defined]
    subprocess.run([*command, Path(__file__).with_name("medreview.nsi")], check=True)
    return f"{setup} ({setup.stat().st_size / 1e6:.0f} MB) installs it."
