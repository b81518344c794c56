"""Runs a stage of the training through `accelerate launch`, which starts a process for each GPU."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from typing import Literal

import psutil

from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress
from medreview.training.folder import TrainingFolder

Stage = Literal["tune", "base", "tuned"]  # The last two ask that model the test set.

HOW_TO_INSTALL = (
    "Training needs an extra that is not part of the desktop app. In a copy of MedReview's source, and in a "
    'Python environment of its own, install it with: pip install ".[train]"'
)
_LIBRARIES = ("torch", "transformers", "trl", "peft", "accelerate", "datasets", "filelock")
_LAUNCHER = ("-m", "accelerate.commands.launch", "--module", "medreview.training.worker")
# TRL would otherwise tell Hugging Face of each training.
_ENVIRONMENT = {"HF_HUB_DISABLE_TELEMETRY": "1", "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
_PROGRESS, _PROBLEM = "medreview progress: ", "medreview problem: "


def check_installed() -> None:
    if not all(map(find_spec, _LIBRARIES)):
        raise MedReviewError(HOW_TO_INSTALL)


def report_progress(doing: str, done: int, total: int) -> None:
    """From a launched process. It fails once nobody reads it, which ends a killed command's processes."""
    sys.stdout.write(f"\n{_PROGRESS}{json.dumps([doing, done, total])}\n")


def report_problem(problem: str) -> None:
    sys.stdout.write(f"\n{_PROBLEM}{' '.join(problem.split())}\n")


def launch(stage: Stage, folder: TrainingFolder, progress: Progress) -> None:
    """What the libraries print goes to the folder's log."""
    progress("Loading the model", 0, 0)
    problem = ""
    with (
        folder.log.open("a", buffering=1, encoding="utf-8") as log,
        subprocess.Popen(
            [sys.executable, *_LAUNCHER, stage, str(folder.path)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | _ENVIRONMENT,
            encoding="utf-8",
            errors="replace",
        ) as launcher,
    ):
        try:
            for line in filter(str.strip, launcher.stdout or ()):
                log.write(line)
                if line.startswith(_PROGRESS):
                    progress(*json.loads(line.removeprefix(_PROGRESS)))
                elif line.startswith(_PROBLEM):
                    problem = problem or line.removeprefix(_PROBLEM).strip()
        except BaseException:
            _stop(launcher.pid)
            raise
    if launcher.returncode:
        problem = problem or "The model's process ended early, as it does when memory runs out."
        raise MedReviewError(f"{problem} The details are in {folder.log}.")


def _stop(launcher_id: int) -> None:
    with suppress(psutil.NoSuchProcess):
        launcher = psutil.Process(launcher_id)
        for process in (*launcher.children(recursive=True), launcher):
            with suppress(psutil.NoSuchProcess):
                process.kill()
