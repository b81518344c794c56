"""The tables of checks. A new check is a module, and a row here."""

from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from types import ModuleType

from medreview.audit.checks import alike_options, giveaway, key, none_of_the_above
from medreview.domain.errors import MedReviewError
from medreview.domain.flag import Flag, Severity
from medreview.domain.sample import Sample
from medreview.evidence.rules import Rules

# These read one sample's text.
ITEM_CHECKS: tuple[Callable[[str, Sample, Rules], Iterator[Flag]], ...] = (
    alike_options.check,
    key.check,
    none_of_the_above.check,
    giveaway.check,
)
# These have `applies(sample)` and `check(samples)`, and run in a worker. With each: whether it reads images.
SCAN_CHECKS = {
    "boxes_and_sides": True,
    "ct_measurements": True,
    "mri_attributes": True,
    "report_evidence": False,
}
UNCHECKED = "not checked"


def scan_check(name: str) -> ModuleType:
    return import_module(f"medreview.audit.checks.{name}")


def check_scan(samples: Mapping[str, Mapping[str, Sample]]) -> list[Flag]:
    """Takes each check's samples, by uid. One that fails on a bad file leaves the others to run."""
    flags: list[Flag] = []
    problems: dict[str, str] = {}
    for name, its_samples in samples.items():
        try:
            flags += scan_check(name).check(its_samples)
        except Exception as error:
            problem = str(error) if isinstance(error, MedReviewError) else f"{type(error).__name__}: {error}"
            problems |= dict.fromkeys(its_samples, problem)
    return flags + [unchecked(uid, problem) for uid, problem in problems.items()]


def unchecked(uid: str, problem: str) -> Flag:
    return Flag(uid, UNCHECKED, Severity.WARNING, f"Its evidence could not be checked: {problem}")
