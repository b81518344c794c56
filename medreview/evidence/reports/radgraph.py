"""Findings from RadGraph's output, in its original labels or RadGraph-XL's.

RadGraph decides what is present, absent or uncertain, and which words belong to it.
The rules name the finding.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from medreview.domain.errors import MedReviewError
from medreview.domain.file_problems import plain_problem
from medreview.evidence.reports.mention import Change, Mention, State
from medreview.evidence.reports.reader import read_report, read_terms
from medreview.evidence.reports.sentences import finding_spans
from medreview.evidence.reports.vocabulary import Vocabulary, load_vocabulary

_STATES = {
    **dict.fromkeys(("dp", "definitely present"), State.PRESENT),
    **dict.fromkeys(("da", "definitely absent"), State.ABSENT),
    **dict.fromkeys(("u", "uncertain"), State.UNCERTAIN),
}


class _Entity(BaseModel):
    tokens: str
    label: str
    start_ix: int
    relations: list[tuple[str, str | int]] = []

    @property
    def state(self) -> State | None:
        return _STATES.get(self.label.lower().replace("::", "-").rpartition("-")[2])


class _Report(BaseModel):
    text: str
    entities: dict[str, _Entity]


class RadGraph:
    def __init__(self, path: Path) -> None:
        self._vocabulary = load_vocabulary()
        reports = list(_reports_in(path))
        self._by_text = {_letters(report.text): report for _, report in reports}
        self._by_exam = {Path(key).stem.removeprefix("s"): report for key, report in reports}

    def read(self, text: str, exam: str) -> tuple[str, list[Mention] | None]:
        """The report, which is RadGraph's own text if none was given; and None if RadGraph did not see it."""
        report = self._by_text.get(_letters(text)) if text else None
        report = report or (self._by_exam.get(exam.removeprefix("s")) if exam else None)
        text = text or (report.text if report else "")
        if report is None or (offset := _letters(text).find(_letters(report.text))) < 0:
            return text, None
        return text, list(dict.fromkeys(_mentions(report, text, offset, self._vocabulary)))

    def relations_in(self, text: str) -> set[tuple[str, ...]] | None:
        """Each entity's words and label, then any relation and its target's words. None without a graph."""
        report = self._by_text.get(_letters(text))
        if report is None:
            return None
        words = {key: entity.tokens.lower() for key, entity in report.entities.items()}
        found: set[tuple[str, ...]] = set()
        for key, entity in report.entities.items():
            own = (words[key], entity.label)
            found |= {(*own, kind, words.get(str(target), "")) for kind, target in entity.relations} or {own}
        return found


def _objects_in(path: Path) -> Iterator[object]:
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix.lower() != ".jsonl":
        content = json.loads(text)
        yield from content if isinstance(content, list) else [content]
        return
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield json.loads(line)
        except json.JSONDecodeError as error:
            error.lineno = number
            raise


def _reports_in(path: Path) -> Iterator[tuple[str, _Report]]:
    try:
        parts = list(map(TypeAdapter(dict[str, _Report]).validate_python, _objects_in(path)))
    except (OSError, ValueError, RecursionError) as error:
        raise MedReviewError(f"{path} cannot be read as RadGraph output: {plain_problem(error)}.") from error
    for key, report in (item for part in parts for item in part.items()):
        count = len(report.text.split())
        for name, entity in report.entities.items():
            place = f"{path}, report {key}, entity {name}"
            if entity.state is None:
                raise MedReviewError(f"{place}: {entity.label!r} is no RadGraph label.")
            if not 0 <= entity.start_ix < count:
                raise MedReviewError(f"{place}: it lies outside the report's text.")
        yield key, report


def _letters(text: str) -> str:
    """RadGraph changes a report's spacing, so places are counted in letters and digits."""
    return "".join(character.lower()[0] for character in text if character.isalnum())


def _mentions(report: _Report, text: str, offset: int, vocabulary: Vocabulary) -> Iterator[Mention]:
    places = [index for index, character in enumerate(text) if character.isalnum()] + [len(text)]
    starts = list(accumulate((len(_letters(token)) for token in report.text.split()), initial=offset))
    spans, built_in = list(finding_spans(text, vocabulary)), read_report(text, vocabulary)
    for entity, phrase in _observations(report.entities, vocabulary):
        place = places[starts[entity.start_ix]]
        if (span := next((each for each in spans if each[0] <= place < each[1]), None)) is None:
            continue
        for mention in read_terms(vocabulary.terms(phrase), vocabulary):
            # RadGraph often leaves out the words of change, and the "no" of "no change".
            ours = [each for each in built_in if each.span == span and each.finding == mention.finding]
            ours = [each for each in ours if each.side == mention.side] or ours
            change = ours[0].change if len(ours) == 1 else mention.change
            state = mention.state if entity.state is State.PRESENT else entity.state or State.UNKNOWN
            if change is Change.RESOLVED:
                state = State.ABSENT
            elif state is State.ABSENT and entity.state is State.ABSENT:
                if mention.change:  # "No new opacity" leaves open whether there is an old one.
                    continue
                change = None
            yield replace(mention, state=state, change=change, sentence=text[span[0] : span[1]], span=span)


def _observations(entities: dict[str, _Entity], vocabulary: Vocabulary) -> Iterator[tuple[_Entity, str]]:
    """Each observation, in one phrase with its modifiers and the anatomy where it lies."""
    parts: dict[str, set[str]] = defaultdict(set)
    for key, entity in entities.items():
        for relation, target in entity.relations:
            if relation == "modify":
                parts[str(target)].add(key)
            elif relation == "located_at" and str(target) in entities:
                parts[key].add(str(target))
    modifiers = {key for key, entity in entities.items() if "modify" in dict(entity.relations)}
    for key, entity in entities.items():
        names_finding = any(term.kind.startswith("finding") for term in vocabulary.terms(entity.tokens))
        if entity.label.lower().startswith("obs") and (names_finding or key not in modifiers):
            members = [key]
            for member in members:
                members += [each for each in parts[member] if each not in members]
            ordered = sorted((entities[each] for each in members), key=lambda each: each.start_ix)
            yield entity, " ".join(each.tokens for each in ordered)
