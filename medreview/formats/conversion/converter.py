"""Turns a file's records into samples by a mapping, and samples back into records, as corrected."""

from collections.abc import Collection, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from medreview.domain.file_problems import wrong_value
from medreview.domain.sample import STRAY_KEY, Sample
from medreview.formats.conversion.mapping import NESTED, TEXT_KEYS, FileLayout, fields_for, names_in
from medreview.formats.fields.answers import complete_answer, letter_in
from medreview.formats.fields.bare_boxes import boxes_in, boxes_like, boxes_on_latest, place_boxes
from medreview.formats.fields.lomevqa_tasks import task_in_name
from medreview.formats.fields.options import (
    lettered,
    options_in,
    options_like,
    split_options,
    structured,
    trimmed,
    written_like,
)
from medreview.formats.fields.visit_order import in_order_of_time
from medreview.formats.files.source import Fields, SourceFile, plain_name
from medreview.store.dataset import WEB

DIAGNOSIS_QUESTION = "What is the most likely diagnosis?"
_NO_OPTIONS = ("", "-", "n/a", "na", "nan", "none", "null")

# A record that holds one question, after what its id gains when it has none of its own.
Part = tuple[str, Fields]


@dataclass(frozen=True)
class MappedFields:
    """The mapping, resolved for one set of field names."""

    names: dict[str, list[str]]  # By our key, or by a trace step's heading.
    texts: list[tuple[str, str]]  # Our key, their field.
    others: list[tuple[str, str]]  # The name that it is kept under, their field.

    def first(self, key: str) -> str | None:
        return self.names[key][0] if key in self.names else None


class Converter:
    """All that a layout needs when it is only a mapping. One that is more overrides a step."""

    is_case = False  # Its records hold no question, and ask for the diagnosis.
    fits_tasks = False  # Then it places bare boxes itself, because their role depends on the task.

    def __init__(self, layout: FileLayout, mapping: Mapping[str, str], source: SourceFile) -> None:
        self.layout, self.mapping, self.source = layout, mapping, source
        self.named_task = task_in_name(source.path)
        self._specs = {**self.layout.steps, **self.mapping}
        self._opened = {
            plain_name(name.partition(".")[0])
            for spec in self._specs.values()
            for name in names_in(spec)
            if "." in name
        }
        self.has_option_columns = "," in self.mapping.get("options", "")
        self._has_trace = self.is_case or "trace" in self.mapping or bool(self.layout.steps)
        self._mapped_by_names: dict[tuple[str, ...], MappedFields] = {}
        self._option_columns: dict[tuple[str, ...], dict[str, str]] = {}
        self._last_fields: tuple[str, ...] = ()
        self._last_mapped = MappedFields({}, [], [])

    def parts(self, record: Fields) -> list[Part]:
        """One record for each question, as it is stored: with no image data in it."""
        mapped = self.mapped(record)
        for images in mapped.names.get("images", ()):
            record[images] = self.source.embedded.without_base64(record[images])
        if (name := mapped.first(NESTED)) is None:
            return [("", record)]
        if not isinstance(record[name], list) or not all(isinstance(each, dict) for each in record[name]):
            raise ValueError(wrong_value([name], record[name], "a list of questions, each in { }"))
        return [
            ("" if "id" in self.mapped(question).names else f"-{n}", record | {name: [question]})
            for n, question in enumerate(record[name], 1)
        ]

    def convert(self, part: Fields) -> Fields:
        """The record in the sample format. Raises ValueError for one that makes no sense."""
        record = self.flat(part)
        mapped = self.mapped(record)
        sample: Fields = dict(self.layout.constants)
        for key, name in mapped.texts:
            value = record[name]
            if isinstance(value, str):
                value = value.strip()
            elif isinstance(value, float) and value.is_integer() and key != "answer":
                value = int(value)
            if value is not None and value != "":
                sample[key] = value
        for kept, name in mapped.others:
            if record[name] != "":
                sample[kept] = record[name]
        sample["images"] = self.images(record, mapped)
        self.add_options(sample, record, mapped)
        if self._has_trace and (trace := self.trace(sample, record, mapped)):
            sample["trace"] = trace
        if "regions" in mapped.names and (regions := structured(record[mapped.names["regions"][0]])):
            sample["regions"] = regions
            if not self.fits_tasks:
                place_boxes(sample, boxes_in(regions))
        if self.is_case:
            sample.setdefault("question", DIAGNOSIS_QUESTION)
        return sample

    def images(self, record: Fields, mapped: MappedFields) -> list[Fields]:
        images: list[Fields] = []
        for name in mapped.names.get("images", ()):
            images += self._images_in(structured(record[name]))
        if self.layout.times and len(images) == len(self.layout.times):
            return [image | {"time": time} for image, time in zip(images, self.layout.times, strict=True)]
        return images

    def beside(self, path: str, file: Path) -> Fields:
        """The masks and regions that lie beside an image's file."""
        return {}

    def add_options(self, sample: Fields, record: Fields, mapped: MappedFields) -> None:
        names = mapped.names.get("options", ())
        if self.has_option_columns and names:
            options = trimmed({letter: record[name] for letter, name in self.option_columns(names).items()})
        elif names:
            stem, options = options_in(record[names[0]])[:2]
            is_question_field = names == mapped.names.get("question")
            may_hold_question = "question" not in sample and (options or "question" not in self.mapping)
            if stem and (is_question_field or may_hold_question):
                sample["question"] = stem
            elif not options and "question" in sample and self._should_be_options(stem, sample):
                raise ValueError(
                    f"the options cannot be told apart in {stem[:60]!r}. Letter them, as in A: …"
                )
        else:
            return split_question(sample, self.layout.answer_is)
        if options:
            sample["options"] = options
            complete_answer(sample, self.layout.answer_is)
        if not sample.get("options") and "key" in sample:
            sample.setdefault("answer", sample.pop("key"))
        return None

    def trace(self, sample: Fields, record: Fields, mapped: MappedFields) -> list[Any]:
        steps: list[Any] = [
            {"stage": "Image", "image": index, "text": image["caption"]}
            for index, image in enumerate(sample["images"] if self.is_case else ())
            if image.get("caption")
        ]
        for heading in self.layout.steps:
            if heading in mapped.names and (text := str(record[mapped.names[heading][0]] or "").strip()):
                steps.append({"stage": heading, "text": text})
        if "trace" in mapped.names and (given := structured(record[mapped.names["trace"][0]])):
            items = given if isinstance(given, list) else str(given).strip().splitlines()
            steps += [{"text": item} if isinstance(item, str) else item for item in items if item]
        return steps

    def mapped(self, record: Fields) -> MappedFields:
        fields = tuple(record)
        if fields == self._last_fields:  # Quicker than hashing each name.
            return self._last_mapped
        if (mapped := self._mapped_by_names.get(fields)) is None:
            names = {key: found for key, spec in self._specs.items() if (found := fields_for(spec, fields))}
            used = {name for found in names.values() for name in found}
            mapped = self._mapped_by_names[fields] = MappedFields(
                names,
                [(key, names[key][0]) for key in (*TEXT_KEYS, "answer", "key") if key in names],
                [(_kept_name(name), name) for name in fields if name not in used and not self.reads(name)],
            )
        self._last_fields, self._last_mapped = fields, mapped
        return mapped

    def reads(self, name: str) -> bool:
        """Whether a field that the mapping does not name is converted all the same."""
        return False

    def flat(self, part: Fields) -> Fields:
        """The record with its one nested question, and the objects that are mapped, spread out."""
        if NESTED in self.mapping and (nested := self.mapped(part).first(NESTED)):
            part = {name: value for name, value in part.items() if name != nested} | part[nested][0]
        if not self._opened:
            return part
        record: Fields = {}
        for name, value in part.items():
            opened = isinstance(value, dict) and plain_name(name) in self._opened
            record |= {f"{name}.{inner}": item for inner, item in value.items()} if opened else {name: value}
        return record

    def _should_be_options(self, text: str, sample: Fields) -> bool:
        if text == sample["question"] or text.strip().casefold() in _NO_OPTIONS:
            return False
        return "key" in sample or not self.layout.marks

    def _images_in(self, value: Any) -> list[Fields]:
        if isinstance(value, str | int):
            path = str(value).strip()
            if "embedded:" in path:  # Perhaps after "data:image/png;base64,".
                return [{"path": path[path.index("embedded:") :]}]
            if path.startswith(WEB):
                return [{"path": path.rpartition("/")[2] if self.layout.images_by_name else path}]
            return [{"path": self.layout.image_path.format(path)}] if path else []
        if isinstance(value, list):
            return [image for item in value for image in self._images_in(item)]
        if not isinstance(value, dict):
            if value is not None:
                raise ValueError(wrong_value(["the image"], value, "the path of a file"))
            return []
        if "bytes" in value or "embedded" in value:  # As Hugging Face stores an image.
            return self._images_in(value.get("embedded") or value.get("bytes") or value.get("path"))
        if "path" in value:
            return [value]
        visits = in_order_of_time(list(value))
        return [
            image | {"time": time, "exam": time} for time in visits for image in self._images_in(value[time])
        ]

    def option_columns(self, present: Sequence[str]) -> dict[str, str]:
        found = self._option_columns.get(tuple(present))
        if found is None:
            by_plain_name = {plain_name(name): name for name in present}
            columns = lettered([plain_name(name) for name in self.mapping["options"].split(",")])
            found = {letter: by_plain_name[name] for letter, name in columns.items() if name in by_plain_name}
            self._option_columns[tuple(present)] = found
        return dict(found)

    # The way back, for an export in the source's layout.

    def joined(self, parts: Sequence[Fields]) -> Fields:
        """Undoes `parts`, for those of them that are exported."""
        name = self.mapped(parts[0]).first(NESTED)
        return parts[0] if name is None else parts[0] | {name: [part[name][0] for part in parts]}

    def corrected(self, part: Fields, old: Sample, new: Sample) -> Fields:
        """The record with what a reader changed, as far as it has a place for that."""
        part = deepcopy(part)
        record = self.flat(part)
        mapped = self.mapped(record)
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
        if self.layout.answer_is == "letter" and new.key and old.key in (original, None):
            return new.key
        return _answer_like(original, old, new)

    def dropped(self, part: Fields, corrected: Fields) -> list[str]:
        """What the record lost by its correction, though no reader changed it."""
        return []

    def files_beside(self, part: Fields) -> dict[str, list[Fields]]:
        """Records for the JSON files that belong beside the question file, by file name."""
        return {}

    def _put(self, part: Fields, name: str, value: Any) -> None:
        nested = self.mapped(part).first(NESTED)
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
        if self.has_option_columns and ("options" in mapped.names or not old.options):
            columns = self.option_columns(self.mapping["options"].split(","))
            columns |= self.option_columns(mapped.names.get("options", ()))
            changed = [letter for letter in columns if new.options.get(letter) != old.options.get(letter)]
            return changes | {columns[letter]: new.options.get(letter, "") for letter in changed}
        name = mapped.first("options") or (question if old.options else None)
        has_stem = name and reworded and all(options_in(record[name])[:2])  # Text before its options.
        if name and (new.options != old.options or has_stem):
            changes[name] = options_like(record[name], new.options, reworded)
        return changes

    def _trace_changes(self, record: Fields, mapped: MappedFields, old: Sample, new: Sample) -> Fields:
        changes: Fields = {}
        for heading in self.layout.steps:
            before, after = (
                [step.text for step in each.trace if step.stage == heading] for each in (old, new)
            )
            if (name := mapped.first(heading)) and before != after:
                changes[name] = "\n".join(after)
        if name := mapped.first("trace"):
            given, texts = structured(record[name]), [step.text for step in new.trace]
            if isinstance(given, list):
                whole = any(isinstance(item, dict) for item in given)
                steps = [step.to_record() for step in new.trace] if whole else texts
                changes[name] = written_like(record[name], steps)
            else:
                changes[name] = "\n".join(texts)
        return changes


def split_question(sample: Fields, answer_is: str = "") -> None:
    """Takes options out of the question's text, where the answer is one of them."""
    question = sample.get("question")
    found = split_options(question) if isinstance(question, str) else None
    if found and found.stem and found.options:
        trial = sample | {"question": found.stem, "options": found.options}
        complete_answer(trial, answer_is)
        if "key" in trial or STRAY_KEY in trial:
            sample |= trial
            return
    if "key" in sample:
        sample.setdefault("answer", sample.pop("key"))


def _kept_name(name: str) -> str:
    return f"source_{name}" if name in Sample.model_fields else name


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
