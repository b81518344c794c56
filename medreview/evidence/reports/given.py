"""RadGraph's findings travel with the image, so that questions, audit and strip rest on one reading."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from pydantic import TypeAdapter, ValidationError

from medreview.domain.sample import ImageRef
from medreview.evidence.reports.mention import Mention
from medreview.evidence.reports.reader import read_report
from medreview.evidence.reports.vocabulary import Vocabulary

FIELD = "report_findings"
_MENTIONS = TypeAdapter(list[Mention])
_LONGEST_REPORT = 20_000  # Reading more would hold up the step to the next sample.


def with_mentions(image: ImageRef, mentions: Sequence[Mention]) -> ImageRef:
    return image.replace(**{FIELD: _MENTIONS.dump_python(list(mentions), mode="json", exclude_defaults=True)})


def mentions_of(image: ImageRef, vocabulary: Vocabulary) -> list[Mention]:
    """The built-in reader's, unless the image brings findings that fit its report."""
    report = image.report or ""
    with suppress(ValidationError):
        given = _MENTIONS.validate_python((image.model_extra or {}).get(FIELD))
        if all(report[slice(*each.span)] == each.sentence for each in given):
            return given
    # Copies, because two visits may have one text, and a mention is traced to its image by identity.
    return [replace(each) for each in _read(report[:_LONGEST_REPORT], vocabulary)]


_read = lru_cache(256)(read_report)
