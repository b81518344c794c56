"""Adds a model's replies to the test set as a run, one for each dataset that the test set draws on."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.domain.run import Reply, ReplyDetails, Run
from medreview.llm.completion import cut_off
from medreview.served.selection import Chosen
from medreview.store.project import Project
from medreview.training.folder import Model, TrainingFolder


@dataclass(frozen=True)
class PlannedRun:
    model: Model
    name: str
    origin: str
    settings: dict[str, Any]

    def is_stored_as(self, run: Run) -> bool:
        """Whatever that run has been named since, and whichever frame its boxes were given."""
        same = all(run.settings.get(key) == value for key, value in self.settings.items() if key != "boxes")
        return same and run.origin == self.origin


def plan_runs(project: Project, folder: TrainingFolder, name: str | None) -> tuple[PlannedRun, PlannedRun]:
    """Trainings that put the same questions to the same base model share its run."""
    settings, record = folder.settings(), folder.record()
    asked = {
        "model": settings.base,
        "model_files": record.get("model_files"),
        "release": settings.release,
        "questions": hashlib.sha256(folder.questions.read_bytes()).hexdigest(),
        "prompt": record["prompt"],
        "precision": settings.precision,
        "max_tokens": settings.max_tokens,
        "temperature": 0,
        "boxes": "thousandths",
    }
    tuning = {"training": record["training"], "tuned_with": record["settings"]}
    runs, short = project.runs.all(), Path(settings.base).name
    taken, wanted = {run.name for run in runs}, (name or "").strip()

    def planned(model: Model, default: str, origin: str, settings: dict[str, Any]) -> PlannedRun:
        free = (
            each for each in chain([default], (f"{default} ({n})" for n in count(2))) if each not in taken
        )
        plan = PlannedRun(model, next(free), origin, settings)
        stored = [run.name for run in runs if plan.is_stored_as(run)]
        if not stored and model == "tuned" and wanted in taken:
            raise MedReviewError(f"The name {wanted!r} belongs to another run. Choose another with --name.")
        taken.add(plan.name)
        return replace(plan, name=stored[0]) if stored else plan

    base = planned("base", short, "training's base model", asked)
    return base, planned("tuned", wanted or f"{short} + {folder.path.name}", "training", asked | tuning)


def datasets_without(project: Project, plan: PlannedRun, test: Chosen) -> set[int]:
    needed = {place.dataset_id for place in test.project.samples.places(test.numbers)}
    return needed - {run.dataset_id for run in project.runs.all() if plan.is_stored_as(run)}


def add_run(project: Project, plan: PlannedRun, test: Chosen, folder: TrainingFolder) -> None:
    given, replies = folder.replies(plan.model), defaultdict(list)
    for stored in test:
        details = ReplyDetails()
        if correction := test.corrections.get(stored.number):
            details["asked"] = correction
        reply = given[stored.number]
        failure = str(cut_off(plan.settings["max_tokens"])) if reply["is_cut"] else ""
        replies[stored.dataset.id].append(Reply(stored.uid, reply["text"], failure, details=details))
    for dataset_id in sorted(datasets_without(project, plan, test)):
        project.runs.add(Run(plan.name, dataset_id, plan.origin, plan.settings), replies[dataset_id])
