"""The checkout's .venv: made once, and brought up to date when what it should hold changes."""

import hashlib
import json
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

from installer.messages import SetupError, say
from installer.pins import CONSTRAINTS


def program(venv: Path, name: str) -> Path:
    return venv / "Scripts" / f"{name}.exe" if sys.platform == "win32" else venv / "bin" / name


class Environment:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = root / ".venv"
        self._record = self._folder / "medreview-setup.json"
        self.python = program(self._folder, "python")

    def prepare(self, dev: bool) -> None:
        pyproject = tomllib.loads((self._root / "pyproject.toml").read_text(encoding="utf-8"))
        # A virtual environment holds absolute paths, so it survives neither a move nor another Python.
        origin = [str(self._root), sys.base_prefix, sys.version_info.minor]
        record = self._read_record()
        if record.get("origin") != origin or not self.python.exists():
            if record or not self._has_pip():  # One that the user made is taken over as it is.
                self._create(clear=bool(record))
            record = {"origin": origin}
            self._write_record(record)
        dev = dev or bool(record.get("dev"))
        wanted = {"origin": origin, "dev": dev, "content": self._fingerprint(pyproject)}
        if record != wanted:
            # An install that is cut short must not pass for the last complete one.
            self._write_record(record | {"content": None})
            self._install(pyproject["build-system"]["requires"], dev)
            self._write_record(wanted)

    def add(self, extra: str) -> None:
        self._pip("--quiet", "--no-build-isolation", "--editable", f".[{extra}]")

    def _fingerprint(self, pyproject: dict[str, Any]) -> str:
        """Code is installed in place, and the linters' settings install nothing, so neither counts."""
        tables = [pyproject["build-system"], pyproject["project"], pyproject["tool"]["setuptools"]]
        return hashlib.sha256(
            json.dumps(tables).encode() + (self._root / CONSTRAINTS).read_bytes()
        ).hexdigest()

    def _has_pip(self) -> bool:
        ask = [str(self.python), "-m", "pip", "--version"]
        return self.python.exists() and subprocess.run(ask, capture_output=True).returncode == 0

    def _create(self, clear: bool) -> None:
        say(f"Making {self._folder}")
        self._run(
            [sys.executable, "-m", "venv", *(["--clear"] if clear else []), str(self._folder)],
            f"{self._folder} could not be made.",
        )

    def _install(self, build_tools: list[str], dev: bool) -> None:
        say(
            f"Installing MedReview{' and its test tools' if dev else ''}. The first time takes a few minutes."
        )
        # pip's isolated builds ignore the constraints, so the pinned build tools are installed first.
        self._pip(*build_tools)
        self._pip("--no-build-isolation", "--editable", ".[dev]" if dev else ".")
        # pip compiles what it copies, and the checkout is not copied. This only speeds up the first start.
        subprocess.call([self.python, "-m", "compileall", "-qq", "medreview"], cwd=self._root)

    def _pip(self, *arguments: str) -> None:
        pip = [str(self.python), "-m", "pip", "install", "--disable-pip-version-check", "--compile"]
        pip += ["--only-binary", ":all:", "--constraint", str(CONSTRAINTS)]
        problem = (
            "pip could not install the packages; its reason is above. Check the network and the free disk "
            "space, then run this command again. docs/install.md lists the systems that have them."
        )
        self._run([*pip, *arguments], problem)

    def _run(self, command: list[str], problem: str) -> None:
        if subprocess.call(command, cwd=self._root, stdout=sys.stderr):
            raise SetupError(problem)

    def _read_record(self) -> dict[str, Any]:
        try:
            return json.loads(self._record.read_text(encoding="utf-8"))
        except (OSError, ValueError):
            return {}

    def _write_record(self, record: dict[str, Any]) -> None:
        self._record.write_text(json.dumps(record), encoding="utf-8")
