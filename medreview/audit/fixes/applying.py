"""Applies a proposal, or undoes a fix. The audit's flags follow at once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from medreview.audit.fixes.proposing import Change, Proposal
from medreview.audit.registry import ITEM_CHECKS
from medreview.domain.errors import MedReviewError
from medreview.domain.fix import Fix, FixKind
from medreview.domain.flag import AUDIT, Flag
from medreview.domain.progress import Progress, no_progress
from medreview.domain.sample import Sample, sample_uid
from medreview.evidence.rules import Rules, load_rules
from medreview.runtime.thread_tuning import as_background_work
from medreview.stats.sampling import grouped_by
from medreview.store.fixes import Replacement
from medreview.store.project import Project


@as_background_work()
def apply_fix(project: Project, proposal: Proposal, lead: str, progress: Progress = no_progress) -> Fix:
    if not proposal.numbers:
        raise MedReviewError("No sample is chosen, so nothing was changed.")
    fix = Fix(proposal.after_fix + 1, proposal.kind, proposal.subject, len(proposal.numbers), _name(lead), "")
    if proposal.kind is FixKind.DROP:
        return project.fixes.append(fix, dropped=proposal.numbers)
    rules, audited, earlier = load_rules("audit"), project.flags.audited(), _audit_flags(project)
    replacements: list[Replacement] = []
    flags: list[Flag] = []
    for done, number in enumerate(proposal.numbers):
        if done % 1000 == 0:
            progress("Fixing", done, len(proposal.numbers))
        old, new, correction = change = proposal.changes[number]
        uid = sample_uid(old.uid, f"fix {fix.number}", repr(correction).encode())
        replacements.append(Replacement(number, old.dataset.id, uid, new, correction))
        if old.dataset.id in audited:
            own = _flags_of_text(uid, new, rules)
            renewed = {proposal.check, *(flag.check for flag in own)}
            others = [flag for flag in earlier.get(old.uid, ()) if flag.check not in renewed]
            flags += (*own, *_carried_over(others, change, uid, rules))
    progress("Saving the fix", 0, 0)
    return project.fixes.append(fix, replacements, flags=flags)


@as_background_work()
def undo_fix(project: Project, number: int | None, lead: str) -> Fix:
    """With no number, the last fix that stands."""
    last, standing = project.samples.lineage().last_fix, project.fixes.standing()
    chosen = [each for each in standing if number in (None, each.number)]
    if not chosen:
        raise MedReviewError(f"There is no fix {number} to undo." if number else "There is no fix to undo.")
    fix = chosen[-1]
    changes = project.fixes.changes(fix)
    made = set(changes.values())
    for later in reversed(standing):
        if later.number > fix.number and not made.isdisjoint(project.fixes.changes(later)):
            raise MedReviewError(f"Fix {later.number} changed some of these samples again. Undo that first.")
    # Samples that were retired before their dataset's first audit have not been checked.
    rules, audited, flagged = load_rules("audit"), project.flags.audited(), _audit_flags(project)
    flags = [
        flag
        for stored in project.samples.each(list(changes) if audited else [])
        if stored.dataset.id in audited and stored.uid not in flagged
        for flag in _flags_of_text(stored.uid, stored.sample, rules)
    ]
    undoing = replace(fix, number=last + 1, kind=FixKind.UNDO, lead=_name(lead), undoes=fix.number)
    return project.fixes.append(undoing, flags=flags)


def _name(lead: str) -> str:
    if not lead.strip():
        raise MedReviewError("A fix is logged under the lead's name, so give one.")
    return " ".join(lead.split())


def _audit_flags(project: Project) -> dict[str, list[Flag]]:
    flags = (flag for each in project.samples.datasets() for flag in project.flags.of(each.id, AUDIT))
    return grouped_by(flags, lambda flag: flag.sample_uid)


def _flags_of_text(uid: str, sample: Sample, rules: Rules) -> list[Flag]:
    return [flag for check in ITEM_CHECKS for flag in check(uid, sample, rules)]


def _carried_over(flags: Sequence[Flag], change: Change, uid: str, rules: Rules) -> Iterator[Flag]:
    """Doubts from images and other samples stand until the next audit: a fix must not hide another fault."""
    if not flags:
        return
    old = change.old.sample
    checked_again = {flag.check for flag in _flags_of_text(uid, old, rules)}
    for flag in flags:
        # A note that the evidence agrees is about the old question and answer.
        still_applies = flag.is_doubt or (old.question, old.answer) == (
            change.new.question,
            change.new.answer,
        )
        if still_applies and flag.check not in checked_again:
            evidence = flag.evidence.without_remedy()
            yield replace(flag, sample_uid=uid, message=f"Before a fix: {flag.message}", evidence=evidence)
