"""The turns that are sent, and what a server's reply must hold to count as one."""

import json
from base64 import b64encode
from typing import Any, TypeVar

from pydantic import AliasChoices, BaseModel, Field, ValidationError, field_validator

from medreview.domain.errors import MedReviewError

Turn = dict[str, Any]
Shape = TypeVar("Shape", bound=BaseModel)
_MOST_OBJECTS_TRIED = 20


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
    tool_calls: list[ToolCall] | None = None

    @field_validator("content", "thinking", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        if isinstance(value, list):
            return "".join(str(part.get("text") or "") for part in value if isinstance(part, dict))
        return "" if value is None else value

    @property
    def said(self) -> str:
        """Without the model's thoughts, closed or not."""
        return self.content.rpartition("</think>")[2].partition("<think>")[0].strip()


class _Choice(BaseModel):
    message: Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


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


def message_in(body: str, may_call_tools: bool) -> Message:
    try:
        choice = _Completion.model_validate_json(body).choices[0]
    except ValidationError:
        raise Unusable("the server's reply was not a chat completion") from None
    if choice.finish_reason == "length":
        raise Unusable("the reply was cut off at the limit on tokens")
    if choice.finish_reason in ("content_filter", "abort", "error"):
        raise Unusable(f"the server cut the reply off ({choice.finish_reason})")
    if not choice.message.said and not (may_call_tools and choice.message.tool_calls):
        raise Unusable("the reply was empty")
    return choice.message


def object_in(text: str, shape: type[Shape]) -> Shape:
    """The one JSON object in a reply, which may have words or a code fence round it."""
    found: list[Any] = []
    end = 0
    for _ in range(_MOST_OBJECTS_TRIED):
        if (start := text.find("{", end)) < 0:
            break
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(text, start)
            found += [] if value in found else [value]
        except (ValueError, RecursionError):
            end = start + 1
    if len(found) != 1:
        raise Unusable("the reply did not hold exactly one JSON object")
    try:
        return shape.model_validate_json(json.dumps(found[0]))
    except ValidationError as error:
        fault = error.errors()[0]
        raise Unusable(f"in the reply, {'.'.join(map(str, fault['loc']))}: {fault['msg'].lower()}") from None
