"""MS-CXR-T: a row labels up to five findings on one pair of radiographs, and holds no question."""

from collections.abc import Sequence
from typing import ClassVar

from medreview.domain.sample import Sample
from medreview.formats.conversion.converter import Converter, MappedFields, Part
from medreview.formats.fields.answers import complete_answer
from medreview.formats.files.source import Fields

_LABEL, _QUALITY = "_progression", "_label_quality"
_OPTIONS = {"A": "improving", "B": "stable", "C": "worsening"}


class MsCxrT(Converter):
    own_sources: ClassVar = {
        "question": "our own wording",
        "answer": "each finding's progression",
        "options": "our own wording",
    }

    def reads(self, name: str) -> bool:
        return name.endswith(_LABEL)

    def parts(self, record: Fields) -> list[Part]:
        findings = _findings(record)

        def only(finding: str) -> Fields:
            others = (
                other + ending for other in findings if other != finding for ending in (_LABEL, _QUALITY)
            )
            return record | {name: "" for name in others if name in record}

        return [(f"-{n}", only(finding)) for n, finding in enumerate(findings, 1)]

    def convert(self, part: Fields) -> Fields:
        finding = _findings(part)[0]
        sample = super().convert(part) | {
            "question": f"How has the {finding.replace('_', ' ')} changed since the prior radiograph?",
            "options": _OPTIONS,
            "answer": str(part[finding + _LABEL]).strip(),
        }
        complete_answer(sample)
        return sample

    def joined(self, parts: Sequence[Fields]) -> Fields:
        return parts[0] | {name: cell for part in parts for name, cell in part.items() if cell}

    def changes(self, record: Fields, mapped: MappedFields, old: Sample, new: Sample) -> Fields:
        return {_findings(record)[0] + _LABEL: new.answer} if new.answer.strip() else {}


def _findings(record: Fields) -> list[str]:
    labelled = (name for name, cell in record.items() if name.endswith(_LABEL) and str(cell or "").strip())
    return [name.removesuffix(_LABEL) for name in labelled]
