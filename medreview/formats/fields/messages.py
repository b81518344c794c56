"""A conversation's turns as files write them: their text, or a list of text and image parts."""

from typing import Any

from medreview.formats.fields.turns import Turn
from medreview.formats.files.source import Fields

MARK = "<image>"

_SPEAKERS = {"user": "human", "assistant": "gpt", "tool_call": "function_call", "tool": "observation"}
_USUAL_FIELDS = ("from", "role", "value", "content")


def read_turn(turn: Any) -> Turn:
    said = turn.get(_text_field(turn)) if isinstance(turn, dict) else None
    if isinstance(said, list):
        said = "\n".join(_text_of(item) for item in said if not _is_image(item))
    if not isinstance(said, str | int | float):
        raise ValueError("each turn needs a speaker, in from or role, and text, in value or content")
    speaker = str(turn.get("from", turn.get("role"))).casefold()
    return _SPEAKERS.get(speaker, speaker), str(said)


def write_turn(turn: Fields, text: str) -> None:
    said = turn.get(name := _text_field(turn))
    if not isinstance(said, list):
        turn[name] = text
        return
    first = next((index for index, item in enumerate(said) if not _is_image(item)), len(said))
    turn[name] = [*said[:first], {"type": "text", "text": text}, *filter(_is_image, said[first:])]


def turn_like(model: Fields, speaker: str, text: str) -> Fields:
    if "from" in model:
        return {"from": speaker, "value": text}
    return {"role": "assistant" if speaker == "gpt" else speaker, "content": text}


def other_fields(turn: Fields) -> Fields:
    return {name: value for name, value in turn.items() if name not in _USUAL_FIELDS}


def image_parts(turns: list[Fields]) -> list[Fields]:
    lists = (said for turn in turns if isinstance(said := turn.get(_text_field(turn)), list))
    return [item for said in lists for item in said if _is_image(item)]


def path_in(item: Fields) -> Any:
    """None for a part that only marks an image's place."""
    path = next((item[name] for name in ("image", "image_url", "url", "path") if item.get(name)), None)
    return path.get("url", path) if isinstance(path, dict) else path


def marks_in(turns: list[Fields]) -> int:
    return len(image_parts(turns)) or sum(read_turn(turn)[1].count(MARK) for turn in turns)


def with_images_first(turn: Fields, items: list[Fields]) -> Fields:
    """A turn of plain text gains a mark for each part that names no image of its own."""
    said = turn[name := _text_field(turn)]
    if not isinstance(said, list):
        if not any(map(path_in, items)):
            return turn | {name: f"{MARK}\n" * len(items) + str(said)}
        said = [{"type": "text", "text": said}]
    return turn | {name: [*items, *said]}


def _text_field(turn: Fields) -> str:
    return "value" if "value" in turn else "content"


def _is_image(item: Any) -> bool:
    return isinstance(item, dict) and item.get("type") in ("image", "image_url", "input_image")


def _text_of(item: Any) -> str:
    if not isinstance(text := item.get("text") if isinstance(item, dict) else item, str):
        raise ValueError("each part of a turn must be text or an image")
    return text
