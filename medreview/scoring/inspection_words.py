"""How a reply, its reading and its steps are put to the reviewer."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from medreview.domain.run import AnswerKind, Parsed, Reading
from medreview.evidence.replies import reasoning_steps
from medreview.scoring.results import Item, Result

_CLOSED_ANSWERS = {AnswerKind.YES_NO: ("yes", "no"), AnswerKind.CHANGE: ("improved", "stable", "worsened")}


@dataclass(frozen=True)
class ReplyStep:
    text: str
    detail: str = ""  # What a tool gave back.
    targets: tuple[str, ...] = ()  # Its arguments, any of which may name a structure.
    fault: str = ""


def clipped(text: str, most: int) -> str:
    """Keeps both ends, because a reply's answer is often its last words."""
    text = text.strip()
    return text if len(text) <= most else f"{text[: most * 3 // 5]} […] {text[-most * 2 // 5 :]}"


def in_words(parsed: Parsed, item: Item) -> str:
    if parsed.reading is not Reading.PARSED:
        return "no answer"
    if count := len(parsed.boxes):
        return f"{count} box{'es' * (count > 1)}"
    if isinstance(parsed.value, int | float):
        return f"{parsed.value:,.10g}"
    option = item.sample.options.get(str(parsed.value))
    return clipped(f"{parsed.value}. {option}" if option else " ".join(str(parsed.value).split()), 120)


def reading_of(result: Result, item: Item) -> str:
    overlap = f", IoU {result.iou:.2f}" if result.iou is not None and result.parsed.boxes else ""
    return in_words(result.parsed, item) + overlap


def possible_readings(item: Item) -> dict[str, str]:
    """Each with its caption. An open question has none."""
    options = {letter: f"{letter}. {clipped(text, 60)}" for letter, text in item.sample.options.items()}
    return options or {word: word.capitalize() for word in _CLOSED_ANSWERS.get(item.kind, ())}


def remarks(result: Result) -> Iterator[str]:
    yield from result.parsed.notes
    if result.harness_differs and result.reply:
        said = result.reply.details.get("harness_answer")
        reading = f", reading it as “{clipped(str(said), 60)}”" if said else ""
        yield f"Its harness scored it {'right' if result.harness_correct else 'wrong'}{reading}."
    for grade in result.grades:
        verdict = {True: "right", False: "wrong", None: "no grade"}[grade.correct]
        yield f"Judge {grade.judge} (model-labelled): {verdict}. {clipped(grade.reason, 240)}".strip()
    yield from (
        f"{fault.kind.capitalize()}: {fault.text}" for fault in result.faults or () if fault.step is None
    )


def steps_of(result: Result) -> list[ReplyStep]:
    """An agent's trajectory, or else the reply's reasoning. A bare answer has none."""
    if result.reply is None:
        return []
    if not result.reply.trajectory:
        texts = reasoning_steps(result.reply)
        return [ReplyStep(clipped(text, 700)) for text in texts] if len(texts) > 1 else []
    faults = {
        each.step: f"{each.kind.capitalize()}: {clipped(each.text, 200)}" for each in result.faults or ()
    }
    return [_agents_step(step, faults.get(at, "")) for at, step in enumerate(result.reply.trajectory)]


def _agents_step(step: dict[str, Any], fault: str) -> ReplyStep:
    if not step.get("tool"):
        return ReplyStep(clipped(_flat(step), 400).replace("final_answer", "Answer", 1), fault=fault)
    arguments = _decoded(step.get("arguments"))
    named = arguments if isinstance(arguments, dict) else {"": arguments}
    values = {name: clipped(_flat(value), 80) for name, value in named.items()}
    call = clipped(f"{step['tool']}({', '.join(values.values())})", 200)
    targets = tuple(value for name, value in values.items() if name != "query")
    return ReplyStep(call, clipped(_flat(_decoded(step.get("result"))), 160), targets, fault)


def _decoded(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def _flat(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}: {each}" for name, each in value.items())
    return "" if value is None else str(value)
