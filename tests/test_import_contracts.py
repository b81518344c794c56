"""Plants circles in a tiny package of our name, and runs the project's own contracts on it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LINT = "from importlinter.cli import lint_imports_command; lint_imports_command()"


def lint(folder, way_back):
    """`shop/__init__.py` imports `a`, which imports `b`. `way_back` is the text of `b`."""
    files = {
        "__init__.py": "",
        "shop/__init__.py": "from medreview.shop.a import A",
        "shop/a.py": "from medreview.shop.b import B",
        "shop/b.py": way_back,
    }
    (folder / "medreview/shop").mkdir(parents=True)
    for name, text in files.items():
        (folder / "medreview" / name).write_text(text)
    options = ["--config", ROOT / "pyproject.toml", "--contract", "circles", "--contract", "package-circles"]
    return subprocess.run(
        [sys.executable, "-c", LINT, "--no-cache", *options],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )


def test_imports_in_one_direction_pass(tmp_path):
    assert "2 kept, 0 broken" in lint(tmp_path, "").stdout


@pytest.mark.parametrize(
    "way_back",
    [
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from medreview.shop.a import A",
        "def late():\n    from medreview.shop.a import A",
        "from medreview.shop import A",
    ],
    ids=["for types", "in a function", "through __init__.py"],
)
def test_a_circle_fails(tmp_path, way_back):
    result = lint(tmp_path, way_back)
    assert result.returncode == 1
    assert "1 kept, 1 broken" in result.stdout
