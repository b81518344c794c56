"""The turns that are sent, and what a server's reply must hold to count as one."""

import json
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import AliasChoices, BaseModel, Field, ValidationError, field_validator

from medreview.domain.errors import MedReviewError
from medreview.domain.file_problems import plain_problem

Turn = dict[str, Any]
Shape = TypeVar("Shape", bound=BaseModel)
_OBJECT_START = re.compile(r"""\{\s*["']""")
_TAGGED = re.compile(r"<(\w{1,30})>([^<\n]*)</\1>")
_LABELLED_LINE = re.compile(r"""[-*#"\s]*(\w[\w ]{0,30})[*"]*:(.*)""")


class NoReply(MedReviewError):
    """One request failed for good. The job records that, and goes on."""


class Unusable(ValueError):
    """Says what is wrong with a reply. It is asked for again."""


class Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] = "{}"


class ToolCall(BaseModel):
    id: str | None = None
    function: Function


class Message(BaseModel):
    content: str = ""
    thinking: str = Field("", validation_alias=AliasChoices("thinking", "reasoning_content", "reasoning"))
    refusal: str = ""
    tool_calls: list[ToolCall] | None = None

    @field_validator("content", "thinking", "refusal", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        if isinstance(value, list):
            return "".join(str(part.get("text") or "") for part in value if isinstance(part, dict))
        return "" if value is None else value

    @property
    def said(self) -> str:
        """Without the model's thoughts, closed or not."""
        return self.content.rpartition("</think>")[2].partition("<think>")[0].strip()


class _Candidate(BaseModel):
    message: Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(BaseModel):
    choices: list[_Candidate] = Field(min_length=1)
    usage: _Usage = _Usage()
    system_fingerprint: object = None

    @field_validator("usage", mode="wrap")
    @classmethod
    def _if_readable(cls, value: Any, read: Callable[[Any], _Usage]) -> _Usage:
        """A reply is as good without its counts."""
        try:
            return read(value)
        except ValidationError:
            return _Usage()


def user_turn(*parts: str | bytes) -> Turn:
    """Of text and PNG pictures."""
    if all(isinstance(part, str) for part in parts):
        return {"role": "user", "content": "\n\n".join(map(str, parts))}
    content = [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{b64encode(part).decode()}"}}
        for part in parts
    ]
    return {"role": "user", "content": content}


def cut_off(limit: int) -> NoReply:
    return NoReply(
        f"the reply was cut off at the limit of {limit:,} tokens, which a model's reasoning also uses up. "
        "Allow more tokens (--max-tokens)"
    )


def shortened(words: str) -> str:
    return " ".join(words.split())[:200]


def message_in(completion: Completion, limit: int, may_call_tools: bool) -> Message:
    """Raises `NoReply` where the same request would end the same way, and be paid for again."""
    choice = completion.choices[0]
    if choice.message.refusal.strip():
        raise NoReply(f'the model refused: "{shortened(choice.message.refusal)}"')
    if choice.finish_reason == "content_filter":
        raise NoReply("the server's content filter withheld the reply")
    if choice.finish_reason == "length":
        written = completion.usage.completion_tokens
        if written and written < 0.9 * limit:  # Servers differ by a few tokens in what they count.
            raise NoReply(
                f"the server cut the reply off before the limit of {limit:,} tokens. "
                "The model's context window may be too small"
            )
        raise cut_off(limit)
    if choice.finish_reason in ("abort", "error"):
        raise Unusable(f"the server cut the reply off ({choice.finish_reason})")
    if not choice.message.said and not (may_call_tools and choice.message.tool_calls):
        raise Unusable("the reply was empty")
    return choice.message


def object_in(text: str, shape: type[Shape]) -> Shape:
    """The one JSON object in a reply, whatever is round it. Else its `Name: value` lines or tags."""
    found = _objects(text) or [_unrepeated(_labelled_lines(text))]
    if not found[0] or any(each != found[0] for each in found):
        raise Unusable("the reply did not hold exactly one JSON object")
    try:
        return shape.model_validate_json(json.dumps(found[0]))
    except ValidationError as error:
        raise Unusable(f"in the reply, {plain_problem(error)}") from None


def _objects(text: str) -> list[dict[str, Any]]:
    """A broken one spoils the reply: an object inside it would pass for the whole."""
    decoder, found, end = json.JSONDecoder(strict=False, object_pairs_hook=_unrepeated), [], 0
    while start := _OBJECT_START.search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            raise Unusable("the reply's JSON was malformed") from None
        found.append(value)
    return found


def _labelled_lines(text: str) -> Iterator[tuple[str, Any]]:
    for line in filter(None, map(_LABELLED_LINE.fullmatch, _TAGGED.sub(r"\n\1: \2\n", text).splitlines())):
        value = line[2].strip("*., \t")
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
        yield line[1], value


def _unrepeated(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in pairs:
        if values.setdefault("_".join(name.lower().split()), value) != value:
            raise Unusable("the reply gave two values for one key")
    return values
