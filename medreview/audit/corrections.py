"""Audits samples again as readers corrected them, and says what that changes.

The flags on samples as they came are kept as they are: a flag that went away would tell a blinded reader that
somebody has corrected the sample. What changes is stored under a source which such a reader never sees.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from medreview.checking.updating import current_ledger
from medreview.domain.correction import corrected
from medreview.domain.flag import Finding, Flag, Severity
from medreview.domain.outcome import Rule, Status
from medreview.domain.progress import Progress
from medreview.domain.sample import Sample
from medreview.evidence.rules import load_rules
from medreview.release.conflicting_answers import Conflicts
from medreview.release.twins import repeated_questions
from medreview.store.project import Project
from medreview.store.samples import StoredSample


class Corrections:
    """By all of a sample's readers, its adjudicator or its evidence. A disputed one mends nothing yet."""

    def __init__(self, project: Project, progress: Progress) -> None:
        self._project = project
        ledger = current_ledger(project, Rule.UNANIMOUS, progress)
        outcomes = ledger.outcomes(Rule.UNANIMOUS)
        self.by_number = {
            n: each.correction for n, each in outcomes.items() if each.is_passed and each.correction
        }
        # Their answers follow from the evidence as readers left it, which the files need not hold.
        self.remade = {number for number in self.by_number if outcomes[number].by_evidence}
        self._rejected = {n for n, each in outcomes.items() if each.status is Status.REJECTED}

    def applied(self, stored: StoredSample) -> Sample:
        return corrected(stored.sample, self.by_number.get(stored.number, {}))

    def conflicts(self, progress: Progress) -> dict[str, list[Flag]]:
        """By uid, for the samples that share a question with one that was corrected or rejected."""
        found: dict[str, list[Flag]] = {}
        settled = self._rejected | self.by_number.keys()
        if not settled:
            return found
        rules = load_rules("audit")
        reworded = {n: each["question"] for n, each in self.by_number.items() if "question" in each}
        for group in repeated_questions(self._project, settled, reworded, progress):
            if settled.isdisjoint(each.number for each in group):
                continue
            conflicts = Conflicts(rules)
            for each in group:
                found.setdefault(each.uid, [])
                if each.number not in self._rejected:
                    conflicts.add(each.uid, self.applied(each))
            for flag in conflicts.flags():
                found[flag.sample_uid] = [flag]
        return found


def changes(before: Iterable[Flag], after: Iterable[Flag]) -> Iterator[Flag]:
    """A note for each doubt that is gone, and a flag for each that is new or other than it was."""
    old, new = _doubts_by_check(before), _doubts_by_check(after)
    for key, flags in old.items():
        if key not in new:
            uid, check = key
            yield Flag(uid, check, Severity.NOTE, f"Readers have since mended this: {flags[0].message}")
    for key, flags in new.items():
        if [each.message for each in flags] != [each.message for each in old.get(key, ())]:
            for flag in flags:
                # The viewer shows the sample as it came, which need not have that box or option.
                evidence = replace(flag.evidence.without_remedy(), region=None)
                yield replace(flag, message=f"As corrected: {flag.message}", evidence=evidence)


def corrections_finding(samples: int, changed: list[Flag]) -> Iterator[Finding]:
    mended = [flag.sample_uid for flag in changed if not flag.is_doubt]
    if samples or mended:
        message = (
            f"Samples judged as readers corrected them: {samples:,}. "
            f"Faults that readers have mended, and that no longer count: {len(mended):,}."
        )
        figures = {"corrected": samples, "mended": len(mended)}
        yield Finding("corrections", Severity.NOTE, message, figures, tuple(dict.fromkeys(mended)))


def _doubts_by_check(flags: Iterable[Flag]) -> dict[tuple[str, str], list[Flag]]:
    found = defaultdict(list)
    for flag in flags:
        if flag.is_doubt:
            found[flag.sample_uid, flag.check].append(flag)
    return found
