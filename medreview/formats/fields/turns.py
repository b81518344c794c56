"""A trace and an answer as the turns of a ShareGPT conversation, and back."""

import json
import re
from collections.abc import Sequence
from itertools import groupby

from medreview.domain.sample import Step
from medreview.formats.fields.options import structured
from medreview.formats.files.source import Fields

Turn = tuple[str, str]  # Who speaks (human, gpt, function_call, observation or system), and what they say.

_THOUGHT = re.compile(r"\s*<think>(.*?)</think>\s*", re.DOTALL)


def reply_turns(trace: Sequence[Step], answer: str) -> list[Turn]:
    """Each tool call comes after the thoughts that lead to it."""
    turns: list[Turn] = []
    thoughts: list[str] = []
    for step in trace:
        if step.text and not (step.tool and step.text == _call_as_text(step.tool)):
            thoughts.append(step.text)
        if step.tool:
            call = {"name": step.tool.get("name", ""), "arguments": step.tool.get("arguments", {})}
            result = step.tool.get("result", "")
            turns.append(("function_call", _after(thoughts, json.dumps(call, ensure_ascii=False))))
            turns.append(
                ("observation", result if isinstance(result, str) else json.dumps(result, ensure_ascii=False))
            )
            thoughts = []
    return [*turns, ("gpt", _after(thoughts, answer))]


def trace_and_answer(turns: Sequence[Turn]) -> tuple[list[Fields], str]:
    steps: list[Fields] = []
    waiting: list[Fields] = []  # Calls that have no result yet.
    answer = ""
    for are_results, run in groupby(enumerate(turns), key=lambda each: each[1][0] == "observation"):
        if are_results:
            steps += _unpaired(waiting, [said.strip() for _, (_, said) in run])
            waiting = []
            continue
        for index, (speaker, said) in run:
            thought, text = thought_and_rest(said)
            steps += [{"text": line.strip()} for line in thought.splitlines() if line.strip()]
            if speaker == "function_call":
                calls = structured(text)
                for call in calls if isinstance(calls, list) else [calls]:
                    waiting.append(dict(call) if isinstance(call, dict) else {"name": str(call)})
                    steps.append({"text": _call_as_text(waiting[-1]), "tool": waiting[-1]})
            elif speaker == "gpt" and index == len(turns) - 1:
                answer = text
            elif text:
                steps.append({"text": text})
    return steps, answer


def _unpaired(calls: list[Fields], texts: list[str]) -> list[Fields]:
    """Gives each call its result, in order. Where their numbers differ, the results become steps."""
    results = list(map(structured, texts))
    if len(calls) > 1 and len(results) == 1 and isinstance(results[0], list):
        results = results[0]
    if len(results) != len(calls):
        return [{"text": text} for text in texts if text]
    for call, result in zip(calls, results, strict=True):
        call["result"] = result
    return []


def thought_and_rest(text: str) -> tuple[str, str]:
    found = _THOUGHT.match(text)
    return (found[1], text[found.end() :].strip()) if found else ("", text.strip())


def _after(thoughts: list[str], text: str) -> str:
    return "\n".join(("<think>", *thoughts, "</think>", "", text)) if thoughts else text


def _call_as_text(tool: Fields) -> str:
    arguments = structured(tool.get("arguments", ""))
    listed = ", ".join(map(str, arguments.values())) if isinstance(arguments, dict) else arguments
    return f"{tool.get('name', '')}({listed})"
