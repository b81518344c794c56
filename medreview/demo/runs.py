"""Gives the demo two simulated runs."""

import tomllib
from typing import Any

from medreview.domain.run import Reply, Run
from medreview.runtime.resource_files import RESOURCES
from medreview.store.project import Project

_ADDED = "demo runs added"


def add_simulated_runs(project: Project) -> None:
    """Once, so that a run which the user removes stays away."""
    if project.setting(_ADDED):
        return
    from medreview.scoring.job import flag_agreements

    places = list(project.samples.places(project.samples.numbers_as_imported("demo")))
    present = {run.name for run in project.runs.all()}
    for script in tomllib.loads((RESOURCES / "demo_runs.toml").read_text(encoding="utf-8"))["runs"]:
        if script["name"] not in present:
            settings = {"boxes": script["boxes"], "simulated": True}
            written = script["replies"]
            replies = [_reply(place.uid, written[place.id]) for place in places if place.id in written]
            project.runs.add(Run(script["name"], places[0].dataset_id, "the demo", settings), replies)
    flag_agreements(project, "demo")
    project.save_setting(_ADDED, True)


def _reply(uid: str, written: str | dict[str, Any]) -> Reply:
    if isinstance(written, str):
        return Reply(uid, written)
    steps = [*(_call(*call) for call in written["calls"]), {"final_answer": written["text"]}]
    return Reply(
        uid, written["text"], trajectory=tuple({"step": n, **step} for n, step in enumerate(steps, 1))
    )


def _call(tool: str, target: str, measurement: str, value: float) -> dict[str, Any]:
    if not measurement:
        return {"tool": tool, "arguments": {"target": target}, "result": {"voxel_count": value}}
    arguments = {"target": target, "measurement_type": measurement}
    return {"tool": tool, "arguments": arguments, "result": {measurement: value}}
