"""Turns samples back into the records that they came from, with what readers corrected."""

from collections.abc import Collection, Sequence
from copy import deepcopy
from typing import Any

from medreview.domain.sample import Sample
from medreview.formats.conversion.converter import Converter, MappedFields
from medreview.formats.conversion.mapping import NESTED
from medreview.formats.fields.answers import letter_in
from medreview.formats.fields.bare_boxes import boxes_in, boxes_like, boxes_on_latest
from medreview.formats.fields.options import options_in, options_like, structured, written_like
from medreview.formats.files.source import Fields, plain_name


class Restorer:
    """Undoes a converter. A layout that is more than a mapping overrides a step."""

    def __init__(self, converter: Converter) -> None:
        self.converter = converter

    def joined(self, parts: Sequence[Fields]) -> Fields:
        """Undoes `Converter.parts`, for those of them that are exported."""
        name = self.converter.mapped(parts[0]).first(NESTED)
        return parts[0] if name is None else parts[0] | {name: [part[name][0] for part in parts]}

    def corrected(self, part: Fields, old: Sample, new: Sample) -> Fields:
        """The record with what a reader changed, as far as it has a place for that."""
        part = deepcopy(part)
        record = self.converter.flat(part)
        mapped = self.converter.mapped(record)
        for name, value in self.changes(record, mapped, old, new).items():
            self._put(part, name, value)
        return part

    def changes(self, record: Fields, mapped: MappedFields, old: Sample, new: Sample) -> Fields:
        changes = self._question_changes(record, mapped, old, new)
        if (name := mapped.first("key")) and new.key != old.key:
            changes[name] = new.key or ""
        name = mapped.first("answer")
        if name and name != mapped.first("key") and (new.answer, new.key) != (old.answer, old.key):
            key_says_it = record[name] in (None, "") and new.key and "key" in mapped.names
            changes[name] = record[name] if key_says_it else self.answer_like(record[name], old, new)
        if new.trace != old.trace:
            changes |= self._trace_changes(record, mapped, old, new)
        if (name := mapped.first("regions")) and new.regions != old.regions:
            given = record[name]
            if boxes_in(given) or (not structured(given) and plain_name(name) != "regions"):
                changes[name] = boxes_like(given, boxes_on_latest(new))
            else:
                changes[name] = written_like(given, [region.to_record() for region in new.regions])
        return changes

    def standalone(self, record: Fields, sample: Sample, exported: Collection[str]) -> Fields:
        """The record without references to others, unless their ids are among those exported."""
        return record

    def answer_like(self, original: Any, old: Sample, new: Sample) -> Any:
        if self.converter.layout.answer_is == "letter" and new.key and old.key in (original, None):
            return new.key
        return _answer_like(original, old, new)

    def dropped(self, part: Fields, corrected: Fields) -> list[str]:
        """What the record lost by its correction, though no reader changed it."""
        return []

    def beside(self, part: Fields) -> dict[str, list[Fields]]:
        """Records for the JSON files that belong beside the question file, by file name."""
        return {}

    def _put(self, part: Fields, name: str, value: Any) -> None:
        nested = self.converter.mapped(part).first(NESTED)
        outer, _, inner = name.partition(".")
        for holder in (part[nested][0], part) if nested else (part,):
            if name in holder:
                holder[name] = value
                return
            if isinstance(holder.get(outer), dict):
                holder[outer][inner] = value
                return
        (part[nested][0] if nested else part)[name] = value

    def _question_changes(self, record: Fields, mapped: MappedFields, old: Sample, new: Sample) -> Fields:
        reworded = new.question if new.question != old.question else None
        question = mapped.first("question")
        changes: Fields = {question: reworded} if question and reworded else {}
        if self.converter.has_option_columns and ("options" in mapped.names or not old.options):
            columns = self.converter.option_columns(self.converter.mapping["options"].split(","))
            columns |= self.converter.option_columns(mapped.names.get("options", ()))
            changed = [letter for letter in columns if new.options.get(letter) != old.options.get(letter)]
            return changes | {columns[letter]: new.options.get(letter, "") for letter in changed}
        name = mapped.first("options") or (question if old.options else None)
        has_stem = name and reworded and all(options_in(record[name])[:2])  # Text before its options.
        if name and (new.options != old.options or has_stem):
            changes[name] = options_like(record[name], new.options, reworded)
        return changes

    def _trace_changes(self, record: Fields, mapped: MappedFields, old: Sample, new: Sample) -> Fields:
        changes: Fields = {}
        for heading in self.converter.layout.steps:
            before, after = (
                [step.text for step in each.trace if step.stage == heading] for each in (old, new)
            )
            if (name := mapped.first(heading)) and before != after:
                changes[name] = "\n".join(after)
        if name := mapped.first("trace"):
            given, texts = structured(record[name]), [step.text for step in new.trace]
            if isinstance(given, list):
                whole = any(isinstance(item, dict) for item in given)
                changes[name] = written_like(
                    record[name], [s.to_record() for s in new.trace] if whole else texts
                )
            else:
                changes[name] = "\n".join(texts)
        return changes


def _answer_like(original: Any, old: Sample, new: Sample) -> Any:
    """The new answer as the original was written: a letter, a letter and its text, text or a number."""
    text = str(original).strip()
    if new.key and old.key and text != old.answer and letter_in(text, old.options):
        letter, _, _ = text.partition(old.answer) if len(text) > 3 else (text, "", "")
        rest = new.answer if letter != text else ""
        return letter.upper().replace(old.key.upper(), new.key, 1) + rest
    if isinstance(original, int | float) and not isinstance(original, bool):
        number = structured(f"[{new.answer}]")
        if isinstance(number, list) and len(number) == 1 and str(number[0]) == new.answer:
            return number[0]
    return new.answer
