"""Any other file, by its mapping."""

from codecs import BOM_UTF8
from functools import cached_property

from medreview.domain.sample import Sample
from medreview.formats.conversion.converter import Converter, MappedFields
from medreview.formats.fields.answers import POSITION_KEYS, check_not_a_position, choose_by_position
from medreview.formats.fields.bare_boxes import boxes_in, boxes_like, boxes_on_latest
from medreview.formats.fields.lomevqa_tasks import fit_to_task
from medreview.formats.fields.options import structured
from medreview.formats.files.source import Fields
from medreview.formats.files.spreadsheet import unescaped


class AnyTable(Converter):
    fits_tasks = True

    def convert(self, part: Fields) -> Fields:
        if self._may_be_our_csv:
            part = unescaped(part)
        sample = super().convert(part)
        fit_to_task(sample, self.named_task)
        if "question" not in sample and "question" not in self.mapping:
            fields = ", ".join(list(part)[:30])
            raise ValueError(f"question is missing. Map it to one of the fields: {fields}")
        return sample

    def add_options(self, sample: Fields, record: Fields, mapped: MappedFields) -> None:
        super().add_options(sample, record, mapped)
        for key, first in POSITION_KEYS.items():
            if key in mapped.names:
                return choose_by_position(sample, record[mapped.names[key][0]], first)
        if "options" in sample and "answer" in mapped.names and "key" not in mapped.names:
            check_not_a_position(sample, mapped.names["answer"][0], record, self.source.notes)
        return None

    @cached_property
    def _may_be_our_csv(self) -> bool:
        if self.source.path.suffix.lower() != ".csv" or not self.source.path.is_file():
            return False
        with self.source.path.open("rb") as file:
            return file.read(6) == BOM_UTF8 + b"id,"

    def changes(self, record: Fields, mapped: MappedFields, old: Sample, new: Sample) -> Fields:
        changes = super().changes(record, mapped, old, new)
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
