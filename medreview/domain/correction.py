"""A correction holds the fields that a reader changed, whole, in the sample format."""

from typing import Any, Required, TypedDict, cast

from medreview.domain.sample import Role, Sample
from medreview.domain.stored_json import kept_as_stored

ANSWER_FIELDS = ("question", "options", "key", "keys", "answer", "other_answers")
CORRECTABLE_FIELDS = (*ANSWER_FIELDS, "trace", "regions")


class StepRecord(TypedDict, total=False):
    text: str
    stage: str
    image: int
    region: str
    tool: dict[str, Any]
    wrong: bool


class RegionRecord(TypedDict, total=False):
    id: str
    image: int
    box: Required[list[float]]
    label: str
    role: Role


@kept_as_stored
class Correction(TypedDict, total=False):
    """A field that is absent was not changed. One that is None was emptied."""

    question: str
    options: dict[str, str] | None
    key: str | None
    keys: list[str] | None
    answer: str | None
    other_answers: list[str] | None
    trace: list[StepRecord] | None
    regions: list[RegionRecord] | None


def correction_between(original: Sample, edited: Sample) -> Correction:
    changed = [name for name in CORRECTABLE_FIELDS if getattr(original, name) != getattr(edited, name)]
    if not changed:
        return {}
    record = edited.model_dump(mode="json", exclude_defaults=True, include=set(changed))
    return cast(Correction, {name: record.get(name) for name in changed})


def answer_part(correction: Correction) -> Correction:
    """Without its changes to the trace and the regions."""
    return cast(Correction, {name: value for name, value in correction.items() if name in ANSWER_FIELDS})


def corrected(original: Sample, correction: Correction) -> Sample:
    if not correction:
        return original
    record: dict[str, Any] = {**original.to_record(), **correction}
    for name in ("keys", "other_answers"):
        if name in correction and not record[name]:
            del record[name]
    keywords = record.get("eval_keywords")
    if "answer" in correction and isinstance(keywords, list):
        # A word that the correction took out of the answer must not earn a model marks.
        old, new = original.answer.casefold(), (correction["answer"] or "").casefold()
        record["eval_keywords"] = [
            each for each in keywords if str(each).casefold() in new or str(each).casefold() not in old
        ]
    return Sample.model_validate(record)
