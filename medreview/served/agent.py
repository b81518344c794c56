"""A model that answers with DeepTumorVQA's tools. They can reach its own sample's scan, and no other file."""

import json
from base64 import b64decode
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from medreview.domain.run import Reply
from medreview.domain.sample import Sample
from medreview.evidence.ct.names import target_of
from medreview.evidence.ct.tools import TOOLS, AgentTool, call_tool
from medreview.llm.completion import Message, NoReply, Turn, Unusable, user_turn
from medreview.served.model_job import Session
from medreview.served.predicted_masks import scan_in
from medreview.served.prompting import VISION, AskOptions

_PICTURE_TOOL, _KNOWLEDGE_TOOL = "crop_organ", "lookup_medical_knowledge"
_AN_ORGAN = {"organ": {"type": "string", "description": "An organ, such as liver or kidney_left."}}


def reply_of(uid: str, message: Message) -> Reply:
    return Reply(uid, message.content, details={"thinking": message.thinking} if message.thinking else {})


async def act(session: Session, uid: str, sample: Sample, turns: list[Turn], options: AskOptions) -> Reply:
    """A failure keeps the trajectory as far as it came."""
    tools = _tools_for(options)
    names = [tool.name for tool in tools]
    offered = [{"type": "function", "function": asdict(tool)} for tool in tools]
    scan = scan_in(sample)
    steps: list[dict[str, Any]] = []
    try:
        while True:
            left = options.steps - len(steps)
            more = {"tools": offered} | ({} if left else {"tool_choice": "none"})
            message, calls = await session.chat.ask(uid, turns, partial(_with_calls, left), **more)
            if not calls:
                steps.append({"step": len(steps) + 1, "final_answer": message.content})
                return replace(reply_of(uid, message), trajectory=tuple(steps))
            made, answers, pictures = [], [], list[str | bytes]()
            for call_id, name, arguments in calls:
                if scan is None or name not in names:
                    result = {"error": f"The tools are {', '.join(names)}." if scan else "There is no scan."}
                else:
                    allowed = _whole_organ(arguments) if options.mode == VISION else arguments
                    result = await session.in_worker(call_tool, scan, name, allowed)
                if "masks" not in options.hints:  # Which masks a sample has often tells its answer.
                    result.pop("available_targets", None)
                if picture := result.pop("image_base64", None):
                    pictures += [f"The picture from {name}:", b64decode(picture)]
                steps.append({"step": len(steps) + 1, "tool": name, "arguments": arguments, "result": result})
                call_id = call_id or f"call_{len(steps)}"
                function = {"name": name, "arguments": json.dumps(arguments)}
                made.append({"id": call_id, "type": "function", "function": function})
                answers.append({"role": "tool", "tool_call_id": call_id, "content": json.dumps(result)})
            turns = [*turns, {"role": "assistant", "content": message.said, "tool_calls": made}, *answers]
            if pictures:  # A tool's own turn can hold only text.
                turns.append(user_turn(*pictures))
    except NoReply as problem:
        steps.append({"step": len(steps) + 1, "error": str(problem)})
        return Reply(uid, failure=str(problem), trajectory=tuple(steps))


def _tools_for(options: AskOptions) -> list[AgentTool]:
    if options.mode != VISION:
        return [tool for tool in TOOLS if not (options.text_only and tool.name == _PICTURE_TOOL)]
    crop, knowledge = ({tool.name: tool for tool in TOOLS}[name] for name in (_PICTURE_TOOL, _KNOWLEDGE_TOOL))
    return [replace(crop, parameters=crop.parameters | {"properties": _AN_ORGAN}), knowledge]


def _whole_organ(arguments: dict[str, Any]) -> dict[str, Any]:
    """A lesion's crop, or the lack of one, would tell an agent what it is meant to see for itself."""
    asked = arguments.get("organ")
    return arguments | {"organ": target_of(asked[:200]).organ.name} if isinstance(asked, str) else arguments


def _with_calls(left: int, message: Message) -> tuple[Message, list[tuple[str | None, str, dict[str, Any]]]]:
    if len(message.tool_calls or ()) > left:
        raise Unusable(f"it called more tools than the step limit allows, with {left} left before the answer")
    calls = []
    for call in message.tool_calls or ():
        given = call.function.arguments
        try:
            arguments = json.loads(given or "{}", parse_constant=str) if isinstance(given, str) else given
            json.dumps(arguments, ensure_ascii=False, allow_nan=False).encode()  # It must fit in a project.
        except (ValueError, RecursionError):
            arguments = None
        if not isinstance(arguments, dict):
            raise Unusable("a tool call's arguments were not a JSON object")
        calls.append((call.id, call.function.name, arguments))
    return message, calls
