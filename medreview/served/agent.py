"""A model that answers with DeepTumorVQA's tools. They can reach its own sample's scan, and no other file."""

import json
from base64 import b64decode
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from medreview.domain.run import Reply
from medreview.domain.sample import Sample
from medreview.evidence.ct.tools import TOOLS, call_tool
from medreview.llm.completion import Message, NoReply, Turn, Unusable, user_turn
from medreview.served.model_job import Session
from medreview.served.prompting import AskOptions

_PICTURE_TOOL = "crop_organ"


def reply_of(uid: str, message: Message) -> Reply:
    return Reply(uid, message.content, details={"thinking": message.thinking} if message.thinking else {})


async def act(session: Session, uid: str, sample: Sample, turns: list[Turn], options: AskOptions) -> Reply:
    """A failure keeps the trajectory as far as it came."""
    tools = [tool for tool in TOOLS if not (options.text_only and tool.name == _PICTURE_TOOL)]
    names = [tool.name for tool in tools]
    offered = [{"type": "function", "function": asdict(tool)} for tool in tools]
    scan = next((image for image in sample.images if image.masks), next(iter(sample.images), None))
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
                    result = await session.in_worker(call_tool, scan, name, arguments)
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
