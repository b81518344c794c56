"""Which rule a sample's question asks for, and about what. No file is read."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from medreview.domain.sample import Sample
from medreview.evidence.ct.answer import Answer
from medreview.evidence.ct.plain_questions import plain_question
from medreview.evidence.ct.scan import NoEvidence
from medreview.evidence.ct.subjects import Mentions, Subject
from medreview.evidence.ct.subtypes import subtype_named

PLAIN = "plain question"


class Asked(NamedTuple):
    name: str
    stage: str
    answer: Callable[..., Answer]
    subject: Subject


def asked_by(sample: Sample) -> Asked | None:
    if len(sample.images) != 1 or not sample.images[0].masks:
        return None
    with suppress(NoEvidence):
        if subtype := subtype_named(sample.task):
            subject = subtype.subjects.meant(Mentions.of(sample))
            return Asked(subtype.name, subtype.stage, subtype.answer, subject)
    plain = plain_question(sample)
    return Asked(PLAIN, "measurement", plain.answer, (plain.target,)) if plain else None
