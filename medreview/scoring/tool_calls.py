"""An agent's calls against the reference trace. Their order does not count."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from medreview.evidence.ct.names import SIDES, target_of
from medreview.scoring.results import Fault, ReplyStatus, Result, ScoredSample, ToolFault, is_close

_ORGANS = ("liver", "spleen", "pancreas", "kidney", "colon", "lung")
_TARGETS = ("target", "organ")
_NUMBER = re.compile(r"(?<![\w.])-?\d{1,15}(?:\.\d{1,20})?")
_FREELY_WORDED = "query"


class _Call(NamedTuple):
    tool: str
    arguments: dict[str, Any] | None  # None where the reference names only the tool.
    step: int | None = None
    result: Any = None

    def __str__(self) -> str:
        return f"{self.tool}({', '.join(map(str, (self.arguments or {}).values()))})"

    @property
    def failed(self) -> bool:
        if isinstance(self.result, dict):
            return bool(self.result.get("error"))
        return str(self.result).lstrip().startswith(("[ERROR]", '{"error"'))

    def serves(self, wanted: "_Call") -> bool:
        given = self.arguments or {}
        return self.tool == wanted.tool and all(
            name == _FREELY_WORDED or _meaning(name, given.get(name)) == _meaning(name, value)
            for name, value in (wanted.arguments or {}).items()
        )


def tool_faults(
    item: ScoredSample, result: Result, trajectory: Sequence[dict[str, Any]]
) -> tuple[ToolFault, ...] | None:
    reference = _reference_calls(item)
    if not reference:
        return None
    calls = [
        _Call(str(step["tool"]), _as_fields(step.get("arguments")), index, step.get("result"))
        for index, step in enumerate(trajectory)
        if step.get("tool")
    ]
    spare, unmet, faults = list(calls), [], []
    for wanted in reference:
        serving = [call for call in spare if call.serves(wanted) and not call.failed]
        if wanted.arguments is None and not any(_may_concern(call, item) for call in serving):
            serving = []
        if not serving:
            unmet.append(wanted)
        for call in serving if wanted.arguments is None else serving[:1]:
            spare.remove(call)
    for wanted in unmet:
        if instead := next((call for call in spare if call.tool == wanted.tool), None):
            spare.remove(instead)
            right = wanted if wanted.arguments else f"about the {item.sample.anatomy}"
            why = "failed" if instead.failed else f"should be {right}"
            faults.append(ToolFault(Fault.WRONG, instead.step, f"{instead} {why}."))
        else:
            faults.append(ToolFault(Fault.MISSING, None, f"{wanted} was not called."))
    for call in spare:
        if call.failed:
            faults.append(ToolFault(Fault.WRONG, call.step, f"{call} failed."))
        else:
            faults.append(ToolFault(Fault.NEEDLESS, call.step, f"{call} is not in the reference trace."))
    if result.status is ReplyStatus.WRONG:
        used = [call for call in calls if call not in spare and not call.failed]
        faults += _ignored(item, used, is_complete=not unmet and reference[0].arguments is not None)
    return tuple(faults)


def _may_concern(call: _Call, item: ScoredSample) -> bool:
    """Where the reference names only tools, only the sample's organ and lesion tell a wrong target."""
    organs = [target_of(name) for name in (item.sample.anatomy or "").split(",")]
    targets = [
        target_of(str(text)[:200]) for name, text in (call.arguments or {}).items() if name in _TARGETS
    ]
    if item.extra("lesion") is False and any(target.is_lesion for target in targets):
        return False
    return not targets or any(
        organ.site not in _ORGANS or (organ.site in target.site and {organ.side, target.side} != set(SIDES))
        for organ in organs
        for target in targets
    )


def _ignored(item: ScoredSample, calls: list[_Call], is_complete: bool) -> Iterator[ToolFault]:
    for call in calls:
        measured = _NUMBER.findall(str(call.result)[:2000]) if call.tool == "measure" else []
        if any(is_close(float(number), item) for number in measured):
            yield ToolFault(
                Fault.IGNORED, call.step, f"{call} gave the right value, but the answer is another."
            )
            return
    if is_complete and item.true_number is None:
        yield ToolFault(
            Fault.IGNORED, calls[-1].step, "Every needed call succeeded, but the answer is wrong."
        )


def _reference_calls(item: ScoredSample) -> list[_Call]:
    tools = [step.tool for step in item.sample.trace if step.tool and step.tool.get("name")]
    if tools:
        return [_Call(str(tool["name"]), _as_fields(tool.get("arguments"))) for tool in tools]
    required = item.extra("requires_tools")
    names = re.findall(r"\w+", str(required)) if isinstance(required, str | list) else []
    return [_Call(name, None) for name in dict.fromkeys(names)]


def _as_fields(arguments: Any) -> dict[str, Any]:
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    return arguments if isinstance(arguments, dict) else {}


def _meaning(name: str, value: Any) -> object:
    """Equal for "left kidney" and "kidney_left"."""
    text = str(value)[:200]
    return target_of(text) if name in _TARGETS else text.strip().lower()
