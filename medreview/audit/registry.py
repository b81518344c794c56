"""The tables of checks. A new check is a module in `checks/`, and a row here."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from medreview.audit.checks import (
    alike_options,
    broken_text,
    giveaway,
    key,
    non_answers,
    none_of_the_above,
    unseen_sources,
)
from medreview.domain.errors import MedReviewError
from medreview.domain.flag import Flag, Severity
from medreview.domain.sample import Sample
from medreview.evidence.rules import Rules

UNCHECKED = "not checked"

# These read one sample's text.
ITEM_CHECKS: tuple[Callable[[str, Sample, Rules], Iterator[Flag]], ...] = (
    alike_options.check,
    key.check,
    none_of_the_above.check,
    giveaway.check,
    broken_text.check,
    non_answers.check,
    unseen_sources.check,
)


class ScanCheck(NamedTuple):
    """It runs in a worker process, on those samples of one scan that it applies to, by uid."""

    applies: Callable[[Sample], bool]
    check: Callable[[Mapping[str, Sample]], list[Flag]]
    reads_images: bool = True
    works_out_answer: bool = True  # From the evidence as it came.


@cache
def scan_checks() -> dict[str, ScanCheck]:
    """A function, because their libraries load slowly and the window imports this module."""
    from medreview.audit.checks import boxes_and_sides, ct_measurements, mri_attributes, report_evidence

    return {
        "boxes_and_sides": ScanCheck(boxes_and_sides.applies, boxes_and_sides.check, works_out_answer=False),
        "ct_measurements": ScanCheck(ct_measurements.applies, ct_measurements.check),
        "mri_attributes": ScanCheck(mri_attributes.applies, mri_attributes.check),
        "report_evidence": ScanCheck(report_evidence.applies, report_evidence.check, reads_images=False),
    }


def check_scan(samples: Mapping[str, Mapping[str, Sample]]) -> list[Flag]:
    """Takes each check's samples, by uid. One that fails on a bad file leaves the others to run."""
    flags: list[Flag] = []
    problems: dict[str, str] = {}
    for name, its_samples in samples.items():
        try:
            flags += scan_checks()[name].check(its_samples)
        except MedReviewError as error:
            problems |= dict.fromkeys(its_samples, str(error))
        except Exception as error:
            problems |= dict.fromkeys(its_samples, f"{type(error).__name__}: {error}")
    return flags + [unchecked(uid, problem) for uid, problem in problems.items()]


def unchecked(uid: str, problem: str) -> Flag:
    return Flag(uid, UNCHECKED, Severity.WARNING, f"Its evidence could not be checked: {problem}")
