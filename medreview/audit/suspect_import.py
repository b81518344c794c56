"""A fault in most of a dataset's samples is more often in how its file was read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from medreview.audit.registry import UNCHECKED
from medreview.domain.flag import PLUGIN_MARK, Finding, Flag, Severity
from medreview.domain.wording import quoted
from medreview.evidence.rules import Rules

SUSPECT_IMPORT = "suspect import"
_OF_FILES = (UNCHECKED, "missing image", "missing mask")  # Their own words say what to do.


def suspect_import(flags: Iterable[Flag], samples: int, rules: Rules) -> Iterator[Finding]:
    """One finding, however many checks fire. The flags stay, so errors still hold their samples back."""
    flagged = defaultdict(set)
    for flag in flags:
        if flag.is_doubt and flag.check not in _OF_FILES and not flag.check.endswith(PLUGIN_MARK):
            flagged[flag.check].add(flag.sample_uid)
    limits = rules["suspect_import"]
    most = max(limits["samples"], limits["share"] * samples)
    counts = {check: len(uids) for check, uids in flagged.items() if len(uids) > most}
    if counts:
        said = " and ".join(f"{quoted(check)} flags {count:,}" for check, count in counts.items())
        message = (
            f"Of {samples:,} samples, {said}. With so many, suspect the import. Before you fix or drop any, "
            "check which fields were taken for the question, options, answer and images."
        )
        yield Finding(SUSPECT_IMPORT, Severity.WARNING, message, {"samples": samples, "checks": counts})
