"""A file's records as columns, with a row for each question, so that a field can be told by its content."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from string import ascii_uppercase
from typing import Any

from medreview.formats.conversion.mapping import NESTED, fields_for, names_in, nested_questions
from medreview.formats.fields.answers import letters_named
from medreview.formats.fields.conversations import prompt_text
from medreview.formats.fields.listed_answers import texts_in
from medreview.formats.fields.options import (
    options_in,
    options_in_columns,
    split_options,
    structured,
)
from medreview.formats.fields.tags import tagged_answer, without_option_tags
from medreview.formats.files.source import Fields

_LONGEST_ANSWER = 20_000


class Columns:
    def __init__(self, records: Iterable[Fields], mapping: Mapping[str, str]) -> None:
        self.rows = list(question_rows(records, mapping))
        self._options: dict[tuple[str | None, ...], list[tuple[Fields, dict[str, Any]]]] = {}
        self.filled: dict[str, list[Any]] = {}
        for row in self.rows:
            for name, value in row.items():
                values = self.filled.setdefault(name, [])
                if is_filled(value):
                    values.append(value)

    def of(self, spec: str) -> list[Any]:
        return [value for name in fields_for(spec, self.filled) for value in self.filled[name]]

    def with_options(self, mapping: Mapping[str, str]) -> list[tuple[Fields, dict[str, Any]]]:
        """The rows that have options by this mapping, each with them."""
        specs = mapping.get("options"), mapping.get("question")
        if specs not in self._options:
            rows = ((row, options_of(row, mapping)) for row in self.rows)
            self._options[specs] = [(row, options) for row, options in rows if len(options) > 1]
        return self._options[specs]

    def unused(self, mapping: Mapping[str, str]) -> list[str]:
        """Fields that hold something and are not mapped, nor inside one that is."""
        specs = [*mapping.values(), *(name for spec in mapping.values() for name in names_in(spec))]
        used = {name for spec in specs for name in fields_for(spec, self.filled)}
        free = (name for name, values in self.filled.items() if values and name not in used)
        holders = {name.partition(".")[0] for name in used}
        return [name for name in free if name not in holders and name.partition(".")[0] not in used]


def question_rows(records: Iterable[Fields], mapping: Mapping[str, str]) -> Iterator[Fields]:
    for record in records:
        nested = next(iter(fields_for(mapping.get(NESTED, ""), record)), None)
        inner = structured(record[nested]) if nested else None
        outer = {name: value for name, value in record.items() if name != nested}
        for question in nested_questions(inner) if isinstance(inner, list | dict) else [{}]:
            row = outer | question
            row |= {name: prompt_text(row[name]) for name in fields_for(mapping.get("question", ""), row)}
            objects = ((name, value) for name, value in row.items() if isinstance(value, dict))
            yield row | {f"{name}.{part}": item for name, value in objects for part, item in value.items()}


def is_filled(value: Any) -> bool:
    return bool(value.strip()) if isinstance(value, str) else value not in (None, [], {})


def options_of(row: Fields, mapping: Mapping[str, str]) -> dict[str, Any]:
    """Near enough to what the converter will read for a vote. A row that makes no sense has none."""
    spec = mapping.get("options") or mapping.get("question", "")
    names = fields_for(spec, row)
    with suppress(ValueError):
        if "options" not in mapping and names:
            return split_options(without_option_tags(str(row[names[0]])), loosely=True).options
        if "," in spec and spec not in row:
            cells = zip(ascii_uppercase, (value_of(row, name) for name in spec.split(",")), strict=False)
            options = options_in_columns(dict(cells))
        else:
            options = options_in(row[names[0]]).options if names else {}
        return {letter: text for letter, text in options.items() if is_filled(text)}
    return {}


def value_of(row: Fields, spec: str) -> Any:
    return row[spec] if spec in row else next((row[name] for name in fields_for(spec, row)), None)


def answer_texts(value: Any) -> list[str]:
    tagged = tagged_answer(value) if isinstance(value, str) else None
    return texts_in(value) or [tagged[1] if tagged else str(value).strip()]


def names_an_option(value: Any, options: dict[str, Any]) -> bool:
    if isinstance(value, str) and len(value) > _LONGEST_ANSWER:
        return False
    texts = answer_texts(value)
    # A list of all the options is no answer.
    return len(texts) < max(2, len(options)) and all(letters_named(text, options) for text in texts)


def words_in(name: str) -> set[str]:
    """`im_1_correct`, `Answer Choice` and `answerKey` are each several words."""
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[\u4e00-\u9fff]+", name)}
