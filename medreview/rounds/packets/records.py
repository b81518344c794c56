"""What a packet holds of a sample. Any other field may hold a name, a model's reply or somebody's verdict."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, cast

from medreview.domain.correction import Correction
from medreview.domain.flag import Flag
from medreview.domain.sample import Sample
from medreview.evidence.reports.mention import Mention
from medreview.evidence.reports.reader import FIELD as REPORT_FINDINGS
from medreview.imaging.outgoing import with_copied_pictures
from medreview.imaging.outgoing.blackouts import Blackouts

_SAMPLE = (
    *("id", "patient", "modality", "anatomy", "task", "stage", "split", "context", "images"),
    *("question", "options", "key", "keys", "answer", "other_answers", "trace", "regions"),
)
_IMAGE = (
    *("path", "series", "frame", "exam", "time", "day", "view", "phase", "caption", "report", "simulated"),
    "masks",
)
_MASK = ("path", "label")
_FINDING = tuple(each.name for each in fields(Mention))
_STEP = ("text", "stage", "image", "region", "tool", "wrong")
_TOOL = ("name", "arguments", "result")
_REGION = ("id", "image", "box", "label", "role")


def listed_sample(sample: Sample, blackouts: Blackouts) -> Sample:
    record = _with_listed_parts(_only(_SAMPLE, sample.to_record()), blackouts)
    record["images"] = [_image(each) for each in record.get("images", ())]
    return Sample.model_validate(record)


def listed_correction(correction: Correction) -> Correction:
    """A correction holds the whole trace or all regions, and so their other fields too."""
    return cast(Correction, _with_listed_parts(correction, Blackouts()))  # Its reader has seen its pictures.


def _with_listed_parts(record: Mapping[str, Any], blackouts: Blackouts) -> dict[str, Any]:
    listed = dict(record)
    if listed.get("trace"):
        listed["trace"] = [_step(each, blackouts) for each in listed["trace"]]
    if listed.get("regions"):
        listed["regions"] = [_only(_REGION, each) for each in listed["regions"]]
    return listed


def listed_flag(flag: Flag, sample_uid: str) -> Flag:
    """Links to other samples stay behind: they would tell a repeat from its original."""
    made_by = _only(("model",), flag.evidence.made_by)
    evidence = replace(flag.evidence, others=(), made_by=made_by)
    return Flag(sample_uid, flag.check, flag.severity, flag.message, evidence)


def _image(image: dict[str, Any]) -> dict[str, Any]:
    listed = _only(_IMAGE, image)
    for name, mask in listed.get("masks", {}).items():
        if isinstance(mask, dict):
            listed["masks"][name] = _only(_MASK, mask)
    findings = image.get(REPORT_FINDINGS)
    if isinstance(findings, list) and all(isinstance(each, dict) for each in findings):
        listed[REPORT_FINDINGS] = [_only(_FINDING, each) for each in findings]
    return listed


def _step(step: dict[str, Any], blackouts: Blackouts) -> dict[str, Any]:
    listed = _only(_STEP, step)
    if listed.get("tool"):
        listed["tool"] = with_copied_pictures(_only(_TOOL, listed["tool"]), blackouts)
    return listed


def _only(names: tuple[str, ...], record: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in record.items() if name in names}
