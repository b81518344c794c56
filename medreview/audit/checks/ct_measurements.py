"""Flags what a CT's masks say of each answer."""

from collections.abc import Mapping
from pathlib import Path

from medreview.domain.flag import Evidence, Flag
from medreview.domain.sample import Sample
from medreview.domain.wording import sentence
from medreview.evidence.ct.asked import asked_by
from medreview.evidence.ct.judging import judge
from medreview.evidence.ct.plain_questions import plain_question
from medreview.evidence.ct.scan import Scan
from medreview.evidence.ct.subtypes import subtype_named

CHECK = "ct measurement"


def applies(sample: Sample) -> bool:
    has_masks = len(sample.images) == 1 and sample.images[0].masks
    return bool(has_masks and (subtype_named(sample.task) or plain_question(sample)))


def check(samples: Mapping[str, Sample]) -> list[Flag]:
    flags: list[Flag] = []
    scan = None
    for uid, sample in samples.items():
        asked = asked_by(sample)
        if not asked or not Path(sample.images[0].path).exists():  # A missing image has a check of its own.
            continue
        if scan is None or scan.ref != sample.images[0]:
            scan = Scan(sample.images[0])
        judged = judge(sample, asked, scan)
        if result := judged.judgement:
            masks = tuple(judged.work.structures)
            evidence = Evidence(0, structures=masks, label=result.label, mend=result.mend)
            flags.append(Flag(uid, CHECK, result.severity, sentence(result.message), evidence))
    return flags
