"""Finds out whether a server dropped a part of a prompt that was too long for it.

OpenAI, vLLM and llama.cpp refuse such a prompt. Ollama drops its first pictures and turns, then the start of
its text, and answers as usual. Only `usage.prompt_tokens` shows it, and we have no tokenizer to hold that
against. So a doubtful prompt is sent again with a few words before it. If the count does not grow, the
server does not read the start.
"""

import json
from typing import Any

from medreview.llm.completion import Completion, Turn
from medreview.llm.server import Settings

PROMPT_CUT = (
    "the server read only a part of the prompt, so its reply was not used. Give the model a larger context "
    "window (in Ollama, OLLAMA_CONTEXT_LENGTH), or send fewer or smaller pictures"
)
_OLLAMA = "fp_ollama"
_SMALLEST_WINDOW = 2048  # Ollama's lowest default, in tokens. A token is at least a byte.
_SMALLEST_CUT = 256  # No prompt is cut to fewer tokens. Some gateways give a dummy count, such as 1.
_MOST_CHARACTERS_PER_TOKEN = 6  # English has about 4.
_PADDING = "Read all of the following.\n"


def may_be_cut(request: Settings, completion: Completion) -> bool:
    counted = completion.usage.prompt_tokens
    if not counted:
        return False
    parts = [part for turn in request["messages"] for part in _parts(turn)]
    if completion.system_fingerprint == _OLLAMA:
        has_pictures = any(part["type"] != "text" for part in parts)
        return has_pictures or len(json.dumps(request)) > _SMALLEST_WINDOW
    words = [word for part in parts for word in part.get("text", "").split()]
    return _SMALLEST_CUT <= counted < len(" ".join(words)) / _MOST_CHARACTERS_PER_TOKEN


def probe_for(request: Settings) -> Settings:
    """The same request with a longer first user turn. Ollama always keeps a system turn."""
    turns = list(request["messages"])
    first = next(index for index, turn in enumerate(turns) if turn["role"] == "user")
    content = turns[first]["content"]
    padding = _PADDING if isinstance(content, str) else [{"type": "text", "text": _PADDING}]
    turns[first] = turns[first] | {"content": padding + content}
    probe = request | {"messages": turns}
    if "max_tokens" in probe:  # Not `max_completion_tokens`: a reasoning model fails on so low a limit.
        probe["max_tokens"] = 1
    return probe


def was_cut(completion: Completion, probe: Completion) -> bool:
    return 0 < (probe.usage.prompt_tokens or 0) <= (completion.usage.prompt_tokens or 0)


def _parts(turn: Turn) -> list[dict[str, Any]]:
    if isinstance(turn["content"], str):
        return [{"type": "text", "text": turn["content"]}]
    return list(turn["content"])
