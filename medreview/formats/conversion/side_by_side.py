"""Several questions to a record that are not nested: in numbered fields, or in lists of one length."""

from collections.abc import Mapping, Sequence

from medreview.formats.fields.options import structured, written_like
from medreview.formats.files.source import Fields

Names = Mapping[str, list[str]]  # The record's fields, by our key.

_OF_ONE_QUESTION = ("question", "answer", "key", "options", "task", "trace")


def by_slot(record: Fields, slots: list[list[str]]) -> list[tuple[str, Fields]]:
    """Each part lacks the other slots' fields. A slot with no question or image is unused."""
    parts = []
    for n, own in enumerate(slots, 1):
        others = {name for slot in slots for name in slot}.difference(own)
        if any(record.get(name) not in (None, "") for name in own):
            parts.append((f"-{n}", {name: value for name, value in record.items() if name not in others}))
    if not parts:
        raise ValueError(f"the record has no question: {', '.join(slots[0])} and the like are empty")
    return parts


def slots_in(names: Names) -> list[list[str]]:
    """One for each field of answers: with its question, or else with its image."""
    answers = names.get("answer", [])
    for key in ("question", "images") if len(answers) > 1 else ():
        if len(names.get(key, ())) == len(answers):
            return [list(pair) for pair in zip(names[key], answers, strict=True)]
    return []


def listed_fields(record: Fields, names: Names) -> list[str]:
    """Those with an item for each question, where the question's field is a list."""
    questions = structured(record[names["question"][0]]) if "question" in names else None
    if not isinstance(questions, list) or not all(isinstance(each, str) for each in questions):
        return []
    fields = []
    for key in (key for key in _OF_ONE_QUESTION if len(names.get(key, ())) == 1):
        items = structured(record[names[key][0]])
        fits = isinstance(items, list) and len(items) == len(questions)
        if fits and (key != "options" or all(isinstance(each, list | dict) for each in items)):
            fields.append(names[key][0])
        elif key in ("answer", "key") and items not in (None, "", []):
            raise ValueError(f"there are {len(questions)} questions, so {names[key][0]} must list as many")
    return fields


def by_item(record: Fields, fields: list[str]) -> list[tuple[str, Fields]]:
    rows = zip(*(structured(record[name]) for name in fields), strict=True)
    return [
        (f"-{n}", record | {name: written_like(record[name], [row[i]]) for i, name in enumerate(fields)})
        for n, row in enumerate(rows, 1)
    ]


def items_joined(parts: Sequence[Fields], fields: list[str]) -> Fields:
    lists = {name: [structured(part[name])[0] for part in parts] for name in fields}
    return {name: written_like(parts[0][name], items) for name, items in lists.items()}
