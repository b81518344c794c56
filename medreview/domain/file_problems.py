"""What is wrong in a user's file, in plain words. The one place that reads a parser's or pydantic's error.

Each function gives a clause with no full stop, for the caller to put after the file's name and line.
"""

import json
import re
from collections.abc import Sequence
from tomllib import TOMLDecodeError

from pydantic import ValidationError
from pydantic_core import ErrorDetails

Place = Sequence[str | int]  # The names and list positions that lead to a value.

_LONGEST_SHOWN = 50
# By pydantic's type of error, or by the first word of it. Braces are filled from the error's context.
_WANTED = {
    "string": "text",
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    **dict.fromkeys(("list", "tuple", "set", "frozen_set_type"), "a list in [ ]"),
    **dict.fromkeys(("dict", "model", "dataclass"), "named values in {{ }}"),
    **dict.fromkeys(("literal", "enum"), "{expected}"),
    "greater_than_equal": "{ge} or more",
    "less_than_equal": "{le} or less",
    "string_too_short": "filled in",
    "string_too_long": "at most {max_length} characters long",
    "too_short": "a list of {min_length} or more",
    "too_long": "a list of at most {max_length}",
}
# Where a field may have one of several types, pydantic adds the type that it tried to the place.
_TYPE_TRIED = re.compile(r"str|int|float|bool|MaskRef|(function-\w+|list|tuple|dict)\[.*\]")
# By how the message of Python's JSON parser starts.
_JSON_FAULTS = {
    "Expecting ','": "a comma or a closing bracket is missing",
    "Expecting ':'": "a colon is missing",
    "Expecting property name": "a name in double quotes must come",
    "Expecting value": "a value must come, such as a number or text in double quotes,",
    "Extra data": "more follows the closing bracket",
    "Illegal trailing comma": "there is one comma too many",
    "Invalid control": "a line break or tab inside quotes must be written as \\n or \\t",
    "Invalid \\": "a backslash must be doubled",
    "Unterminated": "a quote is never closed",
}


def plain_problem(error: Exception) -> str:
    """A ValueError of our own is already plain."""
    if isinstance(error, ValidationError):
        return _validation_problem(error.errors())
    if isinstance(error, json.JSONDecodeError):
        return f"on line {error.lineno}, {json_fault(error)}"
    if isinstance(error, TOMLDecodeError):
        return _toml_problem(str(error))
    if isinstance(error, UnicodeDecodeError):
        return "it is not UTF-8 text. Save it as UTF-8"
    if isinstance(error, RecursionError):
        return "its values are nested too deeply"
    if isinstance(error, OSError):
        return error.strerror or "the file is damaged"
    if "surrogates not allowed" in str(error):
        return "some text holds half of a \\u escape pair, which is no character"
    return str(error)


def wrong_value(place: Place, found: object, wanted: str) -> str:
    """As in: images[0].frame is "first", but must be a whole number."""
    return f"{_named(place)} is {_shown(found)}, but must be {wanted}"


def json_fault(error: json.JSONDecodeError) -> str:
    """It leaves out the line, for a caller that parsed only a piece of the file."""
    faults = (plain for start, plain in _JSON_FAULTS.items() if error.msg.startswith(start))
    fault = next(faults, "it cannot be read")
    there = error.doc[error.pos : error.pos + 20].partition("\n")[0]
    if not there:
        return f"{fault} at its end"
    return f"{fault} at {there!r}"


def _validation_problem(faults: list[ErrorDetails]) -> str:
    # A value that fits none of its field's types has a fault for each. The deepest came nearest to fitting.
    start = _place_of(faults[0])
    fault = max(
        (each for each in faults if _place_of(each)[: len(start)] == start),
        key=lambda each: len(_place_of(each)),
    )
    place = _place_of(fault)
    if place[-1:] == ["[key]"]:
        return wrong_value([f"a name in {_named(place[:-2])}"], fault["input"], _wanted(fault))
    if fault["type"] == "missing":
        return f"{_named(place)} is missing"
    if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"{_named(place)} is not a name that MedReview knows. Check its spelling, or remove it"
    if fault["type"] == "json_invalid":
        return f"{_named(place)} is not valid JSON"
    if fault["type"] == "value_error":
        own_words = str(fault["ctx"]["error"])
        if not place:
            return own_words
        return f"{_named(place)} is {_shown(fault['input'])}, but {own_words}"
    wanted = dict.fromkeys(_wanted(each) for each in faults if _place_of(each) == _place_of(fault))
    if "a number" in wanted:
        wanted.pop("a whole number", None)
    return wrong_value(place, fault["input"], " or ".join(wanted))


def _place_of(fault: ErrorDetails) -> list[str | int]:
    return [part for part in fault["loc"] if not _TYPE_TRIED.fullmatch(str(part))]


def _wanted(fault: ErrorDetails) -> str:
    kind = fault["type"]
    wanted = _WANTED.get(kind) or _WANTED.get(kind.partition("_")[0], "another kind of value")
    return wanted.format_map(fault.get("ctx", {})).replace("'", '"')


def _named(place: Place) -> str:
    name = ""
    for part in place:
        if isinstance(part, int):
            name += f"[{part}]"
        else:
            name += f".{part}"
    return name.removeprefix(".") or "its content"


def _shown(value: object) -> str:
    """As the file has it."""
    if value is None or value == "":
        return "empty"
    text = json.dumps(value, ensure_ascii=False, default=str)
    if len(text) > _LONGEST_SHOWN:
        return text[:_LONGEST_SHOWN] + "…"
    return text


def _toml_problem(message: str) -> str:
    place = "its last line"
    if line := re.search(r"line \d+", message):
        place = line[0]
    if message.startswith(("Cannot", "Duplicate")):
        return f"{place} repeats a name or a [heading]. Keep one of the two"
    return f'{place} cannot be read. Write a [heading], or a setting such as size = 1.5 or words = ["a", "b"]'
