"""The constraints against pyproject.toml, and the wheel check's own judgement."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "packaging"))

from check_install import ESSENTIAL, missing_from_wheel, needed_distributions  # noqa: E402

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
RUNTIME = PYPROJECT["project"]["dependencies"]
DEV = PYPROJECT["project"]["optional-dependencies"]["dev"]
LINES = (ROOT / "packaging" / "constraints.txt").read_text(encoding="utf-8").splitlines()
PINS = [line for line in LINES if not line.startswith("#")]
VERSIONS = dict(line.split()[0].split("==") for line in PINS)


def test_each_constraint_is_one_version_and_names_no_place():
    assert [line for line in PINS if not re.fullmatch(r"[a-z0-9-]+==[\w.]+( ; [^/\\@]+)?", line)] == []


def test_the_pins_satisfy_pyproject():
    wanted = map(Requirement, PYPROJECT["build-system"]["requires"] + RUNTIME + DEV)
    stale = [
        str(each)
        for each in wanted
        if not (version := VERSIONS.get(canonicalize_name(each.name))) or version not in each.specifier
    ]
    assert stale == [], "Run packaging/pin.py."


def test_what_the_dependencies_need_is_pinned_too():
    names = {canonicalize_name(each.name) for each in needed_distributions(RUNTIME + DEV)}
    assert names - VERSIONS.keys() == set(), "Run packaging/pin.py."


def test_the_wheel_is_tried_with_indirect_dependencies_and_without_test_tools():
    names = {
        canonicalize_name(each.name) for each in needed_distributions([*RUNTIME, 'ruff; extra == "dev"'])
    }
    assert {"vtk", "shiboken6"} <= names
    assert not {"pytest", "ruff", "medreview"} & names


def test_a_forgotten_module_resource_or_licence_is_named():
    tracked = ["medreview/audit/registry.py", "resources/icon.svg", "tests/phantom.py"]
    shipped = ["medreview/audit/registry.py", "medreview/resources/icon.svg"]
    assert missing_from_wheel(tracked, [*ESSENTIAL]) == [*shipped, "LICENSE"]
    assert missing_from_wheel(tracked, [*ESSENTIAL, *shipped, "m.dist-info/licenses/LICENSE"]) == []


def test_the_packaging_folders_do_not_shadow_the_library():
    for folder in (ROOT, ROOT / "tests"):
        code = "import packaging.version"
        assert subprocess.run([sys.executable, "-c", code], cwd=folder).returncode == 0
