"""Gives the demo a finished round, by three simulated readers."""

import tomllib
from dataclasses import replace
from typing import Any

from medreview.domain import edits
from medreview.domain.correction import correction_between
from medreview.domain.decision import Decision
from medreview.domain.verdict import Reason, Verdict
from medreview.rounds.planning import Panellist, Plan, plan_round
from medreview.runtime.resource_files import RESOURCES
from medreview.store.project import Project
from medreview.store.samples import StoredSample


def add_simulated_round(project: Project, numbers: list[int]) -> None:
    script = tomllib.loads((RESOURCES / "demo_round.toml").read_text(encoding="utf-8"))
    panel = [Panellist(each["name"], simulated=True) for each in script["readers"]]
    planned = plan_round(project, Plan(panel, instructions=script["instructions"]), numbers)
    samples = list(project.samples.each(numbers))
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
        return Decision(
            stored.uid, reader_id, Verdict(habits["otherwise"].get(sample.id, Verdict.CONSISTENT))
        )
    finding = findings[sample.id]
    if "option" in finding:
        edited = edits.choose_option(sample, finding["option"])
    if "box" in finding:
        box = tuple(edge + habits["box_shift"] for edge in finding["box"])
        edited = sample.replace(regions=(sample.regions[0].replace(box=box), *sample.regions[1:]))
    reasons, correction = tuple(map(Reason, finding["reasons"])), correction_between(sample, edited)
    return Decision(stored.uid, reader_id, Verdict(finding["verdict"]), reasons, correction=correction)
