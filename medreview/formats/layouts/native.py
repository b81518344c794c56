"""Our own sample format, as JSON and inside our Parquet export."""

import json
from contextlib import suppress

from medreview.domain.correction import correction_between
from medreview.domain.file_problems import wrong_value
from medreview.domain.sample import Sample
from medreview.formats.conversion.converter import DIAGNOSIS_QUESTION, Converter, Part
from medreview.formats.conversion.mapping import TEXT_KEYS
from medreview.formats.fields.answers import complete_answer, join_right_options
from medreview.formats.fields.listed_answers import spread_answers
from medreview.formats.files.source import Fields

PARQUET_RECORD = "medreview_record"
PARQUET_TEXT_COLUMNS = (*TEXT_KEYS, "key", "answer")
_LABELS = ("id", "patient", "modality", "anatomy", "task", "stage", "split")


class Native(Converter):
    def parts(self, record: Fields) -> list[Part]:
        return [("", record)]

    def convert(self, part: Fields) -> Fields:
        """Accepts the short forms that people write."""
        sample = {_known_name(name): value for name, value in part.items()}
        sample = {name: value for name, value in sample.items() if not _is_absent(name, value)}
        sample |= {name: sample[name].strip() for name in _LABELS if isinstance(sample.get(name), str)}
        if "images" not in sample and sample.get("image") and isinstance(sample["image"], str):
            sample["images"] = [sample.pop("image")]
        if "question" not in sample and "context" in sample and sample.get("images"):
            sample["question"] = DIAGNOSIS_QUESTION
        for name, main_field in (("images", "path"), ("trace", "text")):
            if isinstance(items := sample.get(name), list):
                sample[name] = [{main_field: item} if isinstance(item, str) else item for item in items]
        is_listed = any(isinstance(sample.get(name), list) for name in ("key", "answer"))
        if is_listed:
            spread_answers(sample)
        if isinstance(sample.get("options"), dict):
            if isinstance(sample.get("keys"), list) and "key" not in sample and not sample.get("answer"):
                sample["key"] = ",".join(map(str, sample.pop("keys")))
            complete_answer(sample, self.layout.answer_is)
            if is_listed and ("keys" in sample or "other_answers" in sample):
                join_right_options(sample)
        return sample

    def corrected(self, part: Fields, old: Sample, new: Sample) -> Fields:
        changes: Fields = dict(correction_between(old, new))
        if "options" in changes and "answer" in part:  # It may be a letter, whose option has changed.
            changes |= {"answer": new.answer, "key": new.key}
        record = {_known_name(name): value for name, value in part.items()} | changes
        return {name: value for name, value in record.items() if value is not None or name not in changes}


class NativeInParquet(Native):
    def reads(self, name: str) -> bool:
        return name == PARQUET_RECORD

    def convert(self, part: Fields) -> Fields:
        record = part.get(PARQUET_RECORD)
        with suppress(ValueError):
            record = json.loads(str(record))
        if not isinstance(record, dict):
            raise ValueError(wrong_value([PARQUET_RECORD], record, "a whole sample as JSON, in { }"))
        return super().convert(record)

    def corrected(self, part: Fields, old: Sample, new: Sample) -> Fields:
        return part | parquet_row(new)


def parquet_row(sample: Sample) -> Fields:
    """A sample as a row of our Parquet export."""
    return {name: getattr(sample, name) for name in PARQUET_TEXT_COLUMNS} | {
        "options": [{"letter": letter, "text": text} for letter, text in sample.options.items()],
        "images": [image.path for image in sample.images],
        "trace": [step.text for step in sample.trace],
        "regions": [
            {"image": each.image_index, "box": list(each.box), "label": each.label, "role": each.role}
            for each in sample.regions
        ],
        PARQUET_RECORD: json.dumps(sample.to_record(), ensure_ascii=False),
    }


def _known_name(name: str) -> str:
    plain = name.strip().casefold()
    return plain if plain in Sample.__pydantic_fields__ else name


def _is_absent(name: str, value: object) -> bool:
    return (value is None and name in Sample.__pydantic_fields__) or (value == "" and name in ("id", "key"))
