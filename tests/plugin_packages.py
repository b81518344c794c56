"""Installs packages of plug-ins for one test, as a module and a dist-info on the path."""

import re
import sys
import tomllib
from pathlib import Path

MANUAL = Path(__file__).parents[1] / "docs" / "python.md"


def install(folder, monkeypatch, package, code, entry_points):
    """`entry_points` is as in pyproject.toml: by group, then by name."""
    site = folder / f"site of {package}"
    info = site / f"{package}-1.0.dist-info"
    info.mkdir(parents=True)
    (site / f"{package}.py").write_text(code, encoding="utf-8")
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
    lines = []
    for group, points in entry_points.items():
        lines += [f"[{group}]", *(f"{name} = {target}" for name, target in points.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
    monkeypatch.syspath_prepend(site)
    sys.modules.pop(package, None)  # An earlier test's.
    return info


def install_the_manuals_example(folder, monkeypatch):
    section = MANUAL.read_text(encoding="utf-8").partition("## Plug-ins")[2]
    blocks = dict(re.findall(r"^```(\w+)\n(.*?)^```", section, re.M | re.S))
    project = tomllib.loads(blocks["toml"])["project"]
    install(folder, monkeypatch, project["name"], blocks["python"], project["entry-points"])
