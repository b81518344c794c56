"""Options as objects, such as [{"letter": "A", "content": "Liver"}], or as two lists side by side."""

from string import ascii_uppercase
from typing import Any

from medreview.formats.files.source import Fields, plain_name

_MARK_NAMES = ("letter", "label", "key", "id", "aid", "index", "idx", "option", "choice", "optionid")
_TEXT_NAMES = ("text", "content", "value", "answer", "option", "choice", "label", "name")
_RIGHT_NAMES = ("correct", "iscorrect", "right", "isright", "isanswer")
_LONGEST_MARK = 2


def are_objects(value: Any) -> bool:
    return bool(_objects(value))


def options_of_objects(value: Any) -> dict[str, Any]:
    items = _objects(value)
    if _are_pairs(items):
        return {letter: text for item in items for letter, text in item.items()}
    mark, text = _names(items)
    marks = [str(item[mark]).strip(" .)") for item in items] if mark else _letters(len(items))
    return {letter: item.get(text) for letter, item in zip(marks, items, strict=True)}


def marked_right(value: Any) -> list[str]:
    """The letters of those that say of themselves that they are right."""
    items = _objects(value)
    flag = _named(items, _RIGHT_NAMES)
    if not flag:
        return []
    letters = zip(options_of_objects(value), items, strict=True)
    return [letter for letter, item in letters if str(item[flag]).casefold() in ("true", "1", "yes")]


def objects_like(original: Any, options: dict[str, str], right: tuple[str, ...] | None = None) -> Any:
    items = _objects(original)
    if _are_pairs(items):
        return [{letter: text} for letter, text in options.items()]
    (mark, text), flag = _names(items), _named(items, _RIGHT_NAMES)
    given = dict(zip(options_of_objects(original), items, strict=True))
    written = []
    for letter, option in options.items():
        item = given.get(letter, dict.fromkeys(items[0])) | {text: option}
        if mark and letter not in given:
            item[mark] = int(letter) if letter.isdecimal() else letter
        if flag and right is not None:
            item[flag] = int(letter in right) if type(items[0][flag]) is int else letter in right
        written.append(item)
    if isinstance(original, dict):
        return {name: [item[name] for item in written] for name in original}
    return written


def _objects(value: Any) -> list[Fields]:
    if isinstance(value, list) and all(isinstance(item, dict) and item for item in value):
        return value
    if isinstance(value, dict) and all(isinstance(column, list) for column in value.values()):
        return [dict(zip(value, row, strict=False)) for row in zip(*value.values(), strict=False)]
    return []


def _are_pairs(items: list[Fields]) -> bool:
    """As in [{"A": "Liver"}, {"B": "Spleen"}]."""
    return all(len(item) == 1 for item in items) and len({name for item in items for name in item}) > 1


def _named(items: list[Fields], usual: tuple[str, ...], but: str = "") -> str:
    shared = (name for name in items[0] if all(name in item for item in items)) if items else ()
    names = {plain_name(name): name for name in shared if name != but}
    return next((names[each] for each in usual if each in names), "")


def _names(items: list[Fields]) -> tuple[str, str]:
    """The field of the letters, which may be none, and that of the texts."""
    marks = (_named(items, (usual,)) for usual in _MARK_NAMES if len(items[0]) > 1)
    mark = next((name for name in marks if name and _are_marks([item[name] for item in items])), "")
    texts = [name for name, value in items[0].items() if name != mark and isinstance(value, str)]
    text = _named(items, _TEXT_NAMES, but=mark) or (texts[0] if len(texts) == 1 else "")
    if not text:
        raise ValueError(f"no field of an option is its text: {', '.join(items[0])}. Name that one text")
    return mark, text


def _are_marks(values: list[Any]) -> bool:
    marks = {str(value).strip(" .)") for value in values}
    return len(marks) == len(values) and all(0 < len(mark) <= _LONGEST_MARK for mark in marks)


def _letters(count: int) -> list[str]:
    """Too many are refused later, with the limit."""
    return [*ascii_uppercase, *map(str, range(len(ascii_uppercase), count))][:count]
