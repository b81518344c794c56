"""An answer that is its option's position. Files count from 0 or from 1, so the mapping must say which."""

from typing import Any

from medreview.formats.files.source import Fields

POSITION_KEYS = {"position_from_0": 0, "position_from_1": 1}


def choose_by_position(sample: Fields, value: Any, first: int) -> None:
    letters = list(sample.get("options", ()))
    if value in (None, ""):
        return
    if (number := _whole_number(value)) is None or not 0 <= number - first < len(letters):
        raise ValueError(f"{value!r} is not the position of one of {len(letters)} options, from {first}")
    sample["key"] = letters[number - first]
    sample.setdefault("answer", sample["options"][sample["key"]])


def check_not_a_position(sample: Fields, name: str, record: Fields, notes: list[str]) -> None:
    number = _whole_number(record[name])
    if number is None or number > len(sample["options"]) or str(number) in sample["options"]:
        return
    fix = f"map {' or '.join(POSITION_KEYS)} to it, as in --map position_from_0={name}"
    if "key" not in sample:
        raise ValueError(f"the answer {number} is no option's letter or text. If it is a position, {fix}")
    if (
        note := f"Numbers in {name} were read as an option's text. If they are positions, {fix}."
    ) not in notes:
        notes.append(note)


def _whole_number(value: Any) -> int | None:
    text = str(value).strip().removesuffix(".0")
    return int(text) if text.isdecimal() and len(text) < 10 else None
