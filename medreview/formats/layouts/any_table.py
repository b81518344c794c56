"""Any other file, by its mapping."""

import re
from codecs import BOM_UTF8
from functools import cached_property

from medreview.domain.sample import Sample
from medreview.formats.conversion.by_content import may_be_answer
from medreview.formats.conversion.converter import Converter, MappedFields
from medreview.formats.fields.answers import POSITION_KEYS, check_not_a_position, choose_by_position
from medreview.formats.fields.bare_boxes import boxes_in, boxes_like, boxes_on_latest
from medreview.formats.fields.listed_answers import listed_like, texts_in
from medreview.formats.fields.lomevqa_tasks import fit_to_task
from medreview.formats.fields.options import structured
from medreview.formats.files.source import Fields
from medreview.formats.files.spreadsheet import unescaped

_BETWEEN_ANSWERS = re.compile(r"(?<=\S)#(?=[^\s\d])")  # As ImageCLEF's tables write them. Not "rib #3".


class AnyTable(Converter):
    fits_tasks = True
    takes_any_file = True

    def convert(self, part: Fields) -> Fields:
        if self._may_be_our_csv:
            part = unescaped(part)
        sample = super().convert(part)
        fit_to_task(sample, self.named_task)
        if "other_answers" in self.mapping or self.source.shape.get("has_no_header"):
            self._add_other_answers(sample, self.flat(part))
        if "question" not in sample and "question" not in self.mapping:
            fields = ", ".join(list(part)[:30])
            raise ValueError(
                f"question is missing. Map it to one of the fields: {fields} (--map question=FIELD)"
            )
        return sample

    def add_options(self, sample: Fields, record: Fields, mapped: MappedFields) -> None:
        super().add_options(sample, record, mapped)
        for key, first in POSITION_KEYS.items():
            if key in mapped.names:
                return choose_by_position(sample, record[mapped.names[key][0]], first)
        if "options" in sample and "answer" in mapped.names and "key" not in mapped.names:
            check_not_a_position(sample, mapped.names["answer"][0], record, self.source.notes)
        return None

    def _add_other_answers(self, sample: Fields, record: Fields) -> None:
        cells = [record[name] for name in self.mapped(record).names.get("other_answers", ())]
        texts = [text for cell in cells if cell for text in texts_in(cell) or [str(cell).strip()]]
        if self.source.shape.get("has_no_header") and _BETWEEN_ANSWERS.search(str(sample.get("answer"))):
            sample["answer"], *others = _BETWEEN_ANSWERS.split(sample["answer"])
            texts = others + texts
        if any(texts):
            sample["other_answers"] = [*sample.get("other_answers", ()), *filter(None, texts)]

    @cached_property
    def _may_be_our_csv(self) -> bool:
        if self.source.path.suffix.lower() != ".csv" or not self.source.path.is_file():
            return False
        with self.source.path.open("rb") as file:
            return file.read(6) == BOM_UTF8 + b"id,"

    def changes(self, record: Fields, mapped: MappedFields, old: Sample, new: Sample) -> Fields:
        changes = super().changes(record, mapped, old, new)
        changes |= _repeats_of_answer(record, mapped, old, new)
        if new.other_answers != old.other_answers or new.answer != old.answer:
            changes |= _other_answers(record, mapped, old, new)
        for key, first in POSITION_KEYS.items():
            if (name := mapped.first(key)) and new.key:
                position = list(new.options).index(new.key) + first
                changes[name] = str(position) if isinstance(record[name], str) else position
        if new.regions != old.regions and (name := mapped.first("answer")):
            given = [tuple(box) for box in boxes_in(record[name])]
            is_empty = new.task == "DRG" and not structured(record[name]) and "regions" not in mapped.names
            if is_empty or (given and given == boxes_on_latest(old)):
                changes[name] = boxes_like(record[name], boxes_on_latest(new))
        return changes


def _repeats_of_answer(record: Fields, mapped: MappedFields, old: Sample, new: Sample) -> Fields:
    """A file may give the answer twice, as text and as a letter, and its own scoring may read either."""
    if not old.key or not new.key or (new.key, new.answer) == (old.key, old.answer):
        return {}
    said = {old.key: new.key, old.answer: new.answer}
    cells = {name: str(record[name]).strip() for _, name in mapped.others if may_be_answer(name)}
    return {
        name: said[cell] for name, cell in cells.items() if cell in said and isinstance(record[name], str)
    }


def _other_answers(record: Fields, mapped: MappedFields, old: Sample, new: Sample) -> Fields:
    names, answer = mapped.names.get("other_answers", []), mapped.first("answer")
    if len(names) == 1 and texts_in(record[names[0]]) is not None:
        return {names[0]: listed_like(record[names[0]], list(new.other_answers))}
    if answer and not names and old.other_answers and _BETWEEN_ANSWERS.search(str(record[answer])):
        return {answer: "#".join((new.answer, *new.other_answers))}
    return dict(zip(names, (*new.other_answers, *[""] * len(names)), strict=False))
