"""A report's sentences, without those of its history, indication and like sections."""

import re
from collections.abc import Iterator

from medreview.evidence.reports.mention import Span
from medreview.evidence.reports.vocabulary import Vocabulary

# Reports are often wrapped at a fixed width, so a line's end alone does not end a sentence.
_END = re.compile(
    r"(?<!\bvs)(?<!\bDr)(?<!\be\.g)(?<!\bi\.e)(?<!\bapprox)(?:[.!](?=\s|$|[A-Z][a-z])|(?<=\S)\?(?=\s|$))"
    r"|\n(?=[ \t]{0,40}(?:\r?\n|[-*•]|\d{1,2}[.)]\s|[A-Z][a-z]|[A-Z][A-Z ()]{1,30}:))"
)
_LONGEST_HEADING = 40


def sentence_spans(text: str) -> Iterator[Span]:
    start = 0
    for end in (*(match.end() for match in _END.finditer(text)), len(text)):
        if span := _trimmed(text, start, end):
            yield span
        start = end


def finding_spans(text: str, vocabulary: Vocabulary) -> Iterator[Span]:
    kinds = {name: kind for kind, names in vocabulary.rules["sections"].items() for name in names}
    section, has_text, last_end = "read", False, 0
    for span in sentence_spans(text):
        is_new_paragraph, last_end = text.count("\n", last_end, span[0]) > 1, span[1]
        if has_text and (section == "brief" or is_new_paragraph):
            section = "read"
        for kind, part in _headed(text, span, kinds):
            if kind:
                section, has_text = kind, False
            if part:
                has_text = True
                if section in ("read", "parts"):
                    yield part


def _headed(text: str, span: Span, kinds: dict[str, str]) -> Iterator[tuple[str | None, Span | None]]:
    """The sentence in parts, each with the kind of heading that opens it."""
    start, end = span
    first_line = text[start:end].partition("\n")[0]
    kind = kinds.get(first_line.strip().lower())
    start += len(first_line) if kind else 0
    for at in [index for index in range(start, end) if text[index] == ":"]:
        before = max(start, at - _LONGEST_HEADING)
        for word in re.finditer(r"\b\w", text[before:at]):
            opening = before + word.start()
            if named := kinds.get(" ".join(text[opening:at].lower().split())):
                if named != "parts" or opening == span[0]:
                    yield kind, _trimmed(text, start, opening)
                    kind, start = named, opening if named == "parts" else at + 1
                break
    yield kind, _trimmed(text, start, end)


def _trimmed(text: str, start: int, end: int) -> Span | None:
    part = text[start:end]
    if not any(map(str.isalpha, part)):
        return None
    return end - len(part.lstrip()), start + len(part.rstrip())
