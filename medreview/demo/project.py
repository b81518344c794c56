"""The demo project: the samples that ship with the app, their audit, and a simulated round and runs."""

import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

from medreview.demo.stored_audit import add_stored_audit
from medreview.domain import edits
from medreview.domain.correction import correction_between
from medreview.domain.decision import Decision
from medreview.domain.errors import MedReviewError
from medreview.domain.run import Reply, Run
from medreview.domain.verdict import Reason, Verdict
from medreview.importing.job import ImportOptions, ImportReport, import_files
from medreview.rounds.planning import Panellist, Plan, plan_round
from medreview.runtime.resource_files import RESOURCES
from medreview.store.project import Project
from medreview.store.samples import StoredSample

_ADDED = "demo runs added"


def write_demo(project: Path) -> ImportReport:
    """Writing it again keeps the decisions that were made in it."""
    report = import_samples(project)
    with Project.open(project) as demo:
        # A user's own samples and verdicts are never mixed with simulated ones.
        if demo.samples.values_of("dataset") == ["demo"] and not demo.decisions.log():
            numbers = demo.samples.numbers_as_imported()
            demo.samples.fix_order(numbers)  # The file alternates CT, radiographs and MRI on purpose.
            add_simulated_round(demo, numbers)
        add_stored_audit(demo)
        add_simulated_runs(demo)
    return report


def import_samples(project: Path) -> ImportReport:
    samples = RESOURCES / "demo" / "samples.jsonl"
    if not samples.is_file():
        raise MedReviewError("This installation lacks its demo files. Install MedReview again.")
    return import_files(project, [samples], ImportOptions(dataset="demo"))[0]


def add_simulated_round(project: Project, numbers: list[int]) -> None:
    script = tomllib.loads((RESOURCES / "demo_round.toml").read_text(encoding="utf-8"))
    panel = [Panellist(each["name"], simulated=True) for each in script["readers"]]
    plan = Plan(panel, size=script["size"], seed=script["seed"], instructions=script["instructions"])
    planned = plan_round(project, plan, numbers)
    drawn = set(planned.assignments[0].uids())
    samples = [each for each in project.samples.each(numbers) if each.uid in drawn]
    decisions = [
        replace(_read(stored, reader.id, habits, script["findings"]), round_id=planned.round.id)
        for reader, habits in zip(planned.readers, script["readers"], strict=True)
        for stored in samples
    ]
    project.rounds.add(planned.round, planned.readers, planned.assignments)
    project.rounds.take_in(decisions, finished=planned.assignments)


def _read(stored: StoredSample, reader_id: str, habits: dict[str, Any], findings: dict[str, Any]) -> Decision:
    sample = edited = stored.sample
    if sample.id in habits["otherwise"] or sample.id not in findings:
        verdict = habits["otherwise"].get(sample.id, Verdict.CONSISTENT)
        return Decision(stored.uid, reader_id, Verdict(verdict))
    finding = findings[sample.id]
    if "option" in finding:
        edited = edits.choose_option(sample, finding["option"])
    if "box" in finding:
        box = tuple(edge + habits["box_shift"] for edge in finding["box"])
        edited = sample.replace(regions=(sample.regions[0].replace(box=box), *sample.regions[1:]))
    reasons, correction = tuple(map(Reason, finding["reasons"])), correction_between(sample, edited)
    return Decision(stored.uid, reader_id, Verdict(finding["verdict"]), reasons, correction=correction)


def add_simulated_runs(project: Project) -> None:
    """Once, so that a run which the user removes stays away."""
    if project.setting(_ADDED):
        return
    from medreview.scoring.job import flag_agreements  # Opening the demo again needs no scorer.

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
    numbered = tuple({"step": n, **step} for n, step in enumerate(steps, 1))
    return Reply(uid, written["text"], trajectory=numbered)


def _call(tool: str, target: str, measurement: str, value: float) -> dict[str, Any]:
    if not measurement:
        return {"tool": tool, "arguments": {"target": target}, "result": {"voxel_count": value}}
    arguments = {"target": target, "measurement_type": measurement}
    return {"tool": tool, "arguments": arguments, "result": {measurement: value}}
