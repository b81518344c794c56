"""The Eurorad table: history and findings share a cell, and commas part options that may hold commas."""

import re

from medreview.domain.sample import Sample
from medreview.formats.conversion.converter import Converter, MappedFields
from medreview.formats.fields.answers import complete_answer
from medreview.formats.fields.options import lettered
from medreview.formats.files.source import Fields

_HISTORY, _FINDINGS = "Clinical History:", "Imaging Findings:"
# Not inside brackets, and not before a lower-case word, which carries on the same diagnosis.
_BETWEEN_OPTIONS = re.compile(r",(?![^(\[]*[)\]])\s*(?!\s|[a-z]+\b(?!-))")
_ANY_COMMA = re.compile(r",(?![^(\[]*[)\]])")


class Eurorad(Converter):
    is_case = True

    def convert(self, part: Fields) -> Fields:
        sample = super().convert(part)
        history, _, findings = str(sample.pop("context", "")).partition(_FINDINGS)
        steps = [{"stage": "Findings", "text": findings.strip()}] if findings.strip() else []
        if "id" in sample:
            sample["id"] = sample["patient"] = str(sample["id"]).removesuffix(".0")
        return sample | {"context": history.removeprefix(_HISTORY).strip(), "trace": steps}

    def add_options(self, sample: Fields, record: Fields, mapped: MappedFields) -> None:
        if name := mapped.first("options"):
            sample["options"] = lettered(_candidates(str(record[name] or ""), str(sample.get("answer", ""))))
            complete_answer(sample, self.layout.answer_is)

    def changes(self, record: Fields, mapped: MappedFields, old: Sample, new: Sample) -> Fields:
        changes = super().changes(record, mapped, old, new)
        if name := mapped.first("options"):
            changes[name] = ", ".join(new.options.values()) if new.options != old.options else record[name]
        if (name := mapped.first("context")) and new.trace != old.trace:
            findings = "\n".join(step.text for step in new.trace)
            changes[name] = f"{str(record[name]).partition(_FINDINGS)[0]}{_FINDINGS} {findings}"
        return changes


def _candidates(text: str, diagnosis: str) -> list[str]:
    """The diagnosis is known to be one option, whatever commas it holds."""
    whole = re.search(rf"(?:^|,)\s*({re.escape(diagnosis)})\s*(?:,|$)", text) if diagnosis else None
    if whole:
        return [*_candidates(text[: whole.start()], ""), whole[1], *_candidates(text[whole.end() :], "")]
    comma = _ANY_COMMA if text.islower() else _BETWEEN_OPTIONS
    return [option.strip() for option in comma.split(text) if option.strip()]
