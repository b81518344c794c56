"""Multi-image ShareGPT as LLaMA-Factory reads it, with the entry that describes the file to it."""

import json
from collections.abc import Iterator

from medreview.domain.sample import Role, Sample, Step
from medreview.formats.fields.conversations import reply_turns
from medreview.formats.files import write_records
from medreview.formats.files.source import Fields
from medreview.formats.writers.curated_set import CuratedSet, why_not_a_picture

_COLUMNS = {"messages": "conversations", "images": "images", "tools": "tools"}


def write(curated: CuratedSet) -> None:
    write_records(
        curated.staging / "test.json", {"kind": "json_text"}, _records(curated), len(curated.numbers)
    )
    entry = {"medreview": {"file_name": "test.json", "formatting": "sharegpt", "columns": _COLUMNS}}
    (curated.staging / "dataset_info.json").write_text(json.dumps(entry, indent=2) + "\n", encoding="utf-8")


def _records(curated: CuratedSet) -> Iterator[Fields]:
    for each in curated.exported():
        sample = curated.rebased(each)
        problems = {why_not_a_picture(each.stored.dataset.locate(image.path)) for image in each.sample.images}
        curated.not_held.update(f"{problem} (only their paths)" for problem in problems if problem)
        curated.note_lost_parts(sample, but=("traces", "boxes"))
        turns = [("human", _question(sample)), *reply_turns(_reasoning(sample), _answer(sample))]
        # The trainer counts the marks, and wants one for each image.
        texts = [text.replace("<image>", "[image]") for _, text in turns]
        texts[0] = "<image>" * len(sample.images) + texts[0]
        yield {
            "id": sample.id,
            "conversations": [
                {"from": who, "value": text} for (who, _), text in zip(turns, texts, strict=True)
            ],
            "images": [image.path for image in sample.images],
            "tools": _tools(sample),
        }


def _question(sample: Sample) -> str:
    options = (f"{letter}. {text}" for letter, text in sample.options.items())
    return "\n".join(filter(None, (sample.context, sample.question, _boxes(sample, "prompt"), *options)))


def _answer(sample: Sample) -> str:
    return "\n".join(filter(None, (sample.lettered_answer, _boxes(sample, "answer"))))


def _reasoning(sample: Sample) -> list[Step]:
    """A step that a reader marked wrong is not taught."""
    steps = [step for step in sample.trace if not step.wrong]
    if evidence := _boxes(sample, "evidence"):
        steps.append(Step(text=evidence))
    return steps


def _boxes(sample: Sample, role: Role) -> str:
    boxes = [
        {"image": each.image_index + 1, f"bbox_{len(each.box) // 2}d": each.box, "label": each.label}
        for each in sample.regions
        if each.role == role
    ]
    return json.dumps(boxes, ensure_ascii=False) if boxes else ""


def _tools(sample: Sample) -> str:
    given = getattr(sample, "tools", None)
    if isinstance(given, str):
        return given
    parameters: dict[str, Fields] = {}
    for tool in (step.tool for step in sample.trace if step.tool):
        arguments = tool["arguments"] if isinstance(tool.get("arguments"), dict) else {}
        known = parameters.setdefault(str(tool.get("name", "")), {})
        known |= {name: {"type": _json_type(value)} for name, value in arguments.items()}
    tools = [
        {
            "name": name,
            "description": name.replace("_", " "),
            "parameters": {"type": "object", "properties": known},
        }
        for name, known in parameters.items()
    ]
    return json.dumps(tools, ensure_ascii=False) if tools else ""


def _json_type(value: object) -> str:
    types = {bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}
    return types.get(type(value), "string")
