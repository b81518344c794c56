"""A dataset's samples, as a row of replies is checked against them."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from medreview.domain.correction import ANSWER_FIELDS, Correction, answer_part
from medreview.domain.progress import Progress
from medreview.evidence.replies.wording import repaired, words_of
from medreview.formats.files.source import Fields
from medreview.formats.runs.rows import Row
from medreview.stats.sampling import grouped_by
from medreview.store.dataset import Dataset
from medreview.store.project import Project

_QUESTION_END = re.compile(r"[?？\n]")
_IMAGE_TOKEN = re.compile(r"<image[ _\d]{0,4}>")
_MOST_VALUES = 12  # Of a field that parts a dataset into splits or languages.


@lru_cache(131_072)
def normalised(text: str) -> str:
    """Harnesses change case, spacing and punctuation. A number keeps its value."""
    text = _IMAGE_TOKEN.sub("", repaired(text))
    try:
        return repr(float(text.strip()))
    except ValueError:
        return words_of(text) or text.strip()


@dataclass(slots=True, eq=False)
class Question:
    uid: str
    id: str
    scan: int
    content: Fields
    correction: Correction = field(default_factory=Correction)
    corrected: Sequence["Question"] = ()  # A run on a released test set saw one of these.

    @property
    def text(self) -> str:
        return str(self.content["question"])


class Questions:
    def __init__(self, project: Project, dataset: Dataset, progress: Progress) -> None:
        self._project, self.dataset = project, dataset
        numbers = project.samples.numbers_as_they_came(dataset.name)
        self.all: list[Question] = []
        for place, (*_, content) in zip(
            project.samples.places(numbers), project.samples.contents(numbers), strict=True
        ):
            if len(self.all) % 5000 == 0:
                progress(f"Reading {dataset.name}", len(self.all), len(numbers))
            self.all.append(Question(place.uid, place.id, place.scan, json.loads(content)))
        self._add_corrections()

    @cached_property
    def by_id(self) -> dict[str, list[Question]]:
        found = grouped_by(self.all, lambda question: question.id)
        # Nested questions with ids of their own are also known by their record's id and their place in it.
        places: Counter[str] = Counter()
        for question in self.all:
            if (record := question.content.get("source_id")) is not None:
                places[str(record)] += 1
                found.setdefault(f"{record}-{places[str(record)]}", [question])
        return dict(found)

    def with_id(self, name: str) -> list[Question]:
        """pandas writes 18812 as 18812.0."""
        return self.by_id.get(name) or self.by_id.get(name.removesuffix(".0"), [])

    def asked_in(self, prompt: str) -> list[Question]:
        """The prompt may have instructions and options round the question."""
        if found := self._by_text.get(normalised(prompt)):
            return found
        ends = [found.end() for found in _QUESTION_END.finditer(prompt, 0, 20_000)][:12]
        pieces = {
            prompt[start:end] for start in (0, *ends[:4]) for end in (*ends, len(prompt)) if start < end
        }
        keys = (normalised(piece.strip().removeprefix("Question:")) for piece in pieces)
        return self._by_text.get(max((key for key in keys if key in self._by_text), key=len, default=""), [])

    def parts(self) -> list[list[list[Question]]]:
        """For each field with few values, such as a split or a language, the questions with each value."""
        fields: dict[str, dict[Any, list[Question]]] = defaultdict(lambda: defaultdict(list))
        for question in self.all:
            for name, value in question.content.items():
                if isinstance(value, str | int) and len(fields[name]) <= _MOST_VALUES:
                    fields[name][value].append(question)
        few = (values for name, values in fields.items() if name not in ("id", *ANSWER_FIELDS))
        return [list(values.values()) for values in few if len(values) <= _MOST_VALUES]

    def version_for(self, row: Row, question: Question) -> Question | None:
        """The question as the row has it: as it came, or as a reader corrected it."""
        if not question.corrected:
            return None if self.difference(row, question) else question
        fitting = (each for each in (question, *question.corrected) if not self.difference(row, each))
        return max(fitting, key=lambda each: _closeness(row, each), default=None)

    def difference(self, row: Row, question: Question) -> str:
        """Empty if nothing that the row says of its sample is untrue of this one."""
        content = question.content
        if row.question and row.question != content["question"] and not _holds(row.question, question.text):
            return f"asks {row.question[:80]!r}, and that sample {question.text[:80]!r}"
        for reference in (row.reference, row.key):
            if reference and not _is_answer(reference, content):
                answer = str(content.get("key" if len(reference) == 1 and "key" in content else "answer"))
                return f"has the answer {reference[:60]!r}, and that sample {answer[:60]!r}"
        for letter, text in row.options.items():
            own = content.get("options", {}).get(letter, text)
            if own != text and text.strip() and normalised(own) != normalised(text):
                return f"has {text[:60]!r} as option {letter}, and that sample {own[:60]!r}"
        if row.image and not self._known_names(row.image) <= self._path_names.get(question.scan, set()):
            return f"is on the image {row.image[-80:]!r}, and that sample is not"
        return ""

    @cached_property
    def _by_text(self) -> dict[str, list[Question]]:
        found = defaultdict(list)
        for question in self.all:
            for key in {normalised(version.text) for version in (question, *question.corrected)}:
                found[key].append(question)
        return dict(found)

    @cached_property
    def _path_names(self) -> dict[int, set[str]]:
        scans = self._project.samples.scans(self.dataset)
        return {
            scan: {name for image in json.loads(images) for name in _names_in(image["path"])}
            for scan, images in scans.items()
        }

    @cached_property
    def _all_path_names(self) -> set[str]:
        return set().union(*self._path_names.values())

    def _known_names(self, path: str) -> set[str]:
        """A harness keeps the images in folders of its own, and may rename them."""
        return self._all_path_names.intersection(_names_in(path)[-2:])

    def _fixed_versions(self) -> dict[str, tuple[str, Correction]]:
        """By the uid of each sample that a fix made: that of the sample as it came, and what differs."""
        samples, fixes = self._project.samples, self._project.fixes.corrections()
        originals = samples.places(list(map(samples.lineage().origin, fixes)))
        return {
            fixed.uid: (original.uid, answer_part(fixes[fixed.number]))
            for fixed, original in zip(samples.places(list(fixes)), originals, strict=True)
        }

    def _add_corrections(self) -> None:
        corrections: dict[str, list[Correction]] = defaultdict(list)
        fixed = self._fixed_versions()
        for decision in reversed(self._project.decisions.log()):
            uid, fix = fixed.get(decision.sample_uid, (decision.sample_uid, Correction()))
            if change := answer_part(decision.correction):
                corrections[uid].append(fix | change)
        for uid, fix in reversed(fixed.values()):
            corrections[uid].append(fix)
        for question in self.all if corrections else ():
            question.corrected = [
                Question(question.uid, question.id, question.scan, question.content | _filled(change), change)
                for change in corrections.get(question.uid, ())
            ]


def _filled(change: Correction) -> Fields:
    """An emptied field becomes empty text, or no options."""
    filled: Fields = {name: value or "" for name, value in change.items()}
    if "options" in change:
        filled["options"] = change["options"] or {}
    return filled


def options_lettered(row: Row, question: Question) -> int:
    """How many of its options the row's prompt shows under the same letter."""
    options = question.content.get("options", {})
    return sum(_holds(row.question, f"{letter} {text}") for letter, text in options.items())


def _closeness(row: Row, question: Question) -> tuple[int, int]:
    """A prompt that holds the corrected wording may hold the original too, and a deleted option's double."""
    if not row.question:
        return 0, 0
    shown: Iterable[str] = (question.text, *question.content.get("options", {}).values())
    return options_lettered(row, question), sum(len(text) for text in shown if _holds(row.question, text))


def _holds(prompt: str, question: str) -> bool:
    is_unspaced = not question.isascii() and " " not in question  # As Chinese is.
    return f" {normalised(question)} " in f" {normalised(prompt)} " or (is_unspaced and question in prompt)


def _is_answer(reference: str, content: Mapping[str, Any]) -> bool:
    answer, key = str(content.get("answer", "")), content.get("key") or ""
    if reference in (answer, key) or not (answer or key):
        return True
    forms = (answer, key, f"{key} {answer}", content.get("options", {}).get(key, ""))
    return not reference.strip() or normalised(reference) in map(normalised, forms)


def _names_in(path: str) -> list[str]:
    *folders, file = path.replace("\\", "/").casefold().split("/")
    return [*folders, re.sub(r"(?:\.[a-z][a-z0-9]{1,3}){1,2}$", "", file)]
