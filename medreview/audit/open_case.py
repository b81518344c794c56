"""The audit's checks of single samples, on the case that a reader has open. It runs in a worker process."""

from collections import defaultdict
from collections.abc import Mapping

from medreview.audit.checks.non_answers import EMPTY_ANSWER
from medreview.audit.registry import ITEM_CHECKS, UNCHECKED, check_scan, scan_checks
from medreview.domain.flag import Flag
from medreview.domain.sample import Sample
from medreview.evidence.rules import load_rules


def check_case(samples: Mapping[str, Sample]) -> list[Flag]:
    """Takes them by uid, with their files located. Nobody asked, so a check that cannot run says nothing."""
    rules = load_rules("audit")
    flags: list[Flag] = []
    # A check reads one list of images at a time, and a case's samples may each list others.
    work: dict[str, dict[str, dict[str, Sample]]] = defaultdict(lambda: defaultdict(dict))
    for uid, sample in samples.items():
        for item_check in ITEM_CHECKS:
            flags += item_check(uid, sample, rules)
        for name, check in scan_checks().items():
            if check.applies(sample):
                work[repr(sample.images)][name][uid] = sample
    for on_the_same_images in work.values():
        flags += check_scan(on_the_same_images)
    # A reader sees unaided that there is no answer.
    return [flag for flag in flags if flag.check not in (UNCHECKED, EMPTY_ANSWER)]
