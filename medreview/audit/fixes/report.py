"""A proposal and the log of fixes, as JSON and as text."""

from dataclasses import asdict
from typing import Any

from medreview.audit.fixes.proposing import Change, Proposal
from medreview.domain.correction import correction_between
from medreview.domain.fix import Fix
from medreview.domain.sample import Sample
from medreview.domain.wording import aligned, counted
from medreview.store.project import Project

_EXAMPLES = 5


def answer_text(sample: Sample) -> str:
    if sample.key:
        return f"{', '.join(sample.right_letters)}: {sample.given_answer}"
    return f"{sample.answer} (no key)" if sample.options else sample.answer


def old_and_new(change: Change) -> tuple[str, str]:
    """Only what differs."""
    old, new = _parts(change.old.sample), _parts(change.new)
    differing = [name for name in old if old[name] != new[name]]
    return "\n".join(old[name] for name in differing), "\n".join(new[name] for name in differing)


def _parts(sample: Sample) -> dict[str, str]:
    options = " · ".join(f"{letter}: {text}" for letter, text in sample.options.items())
    return {
        "question": sample.question,
        "options": f"Options {options}",
        "answer": f"Answer {answer_text(sample)}" if sample.key else f"Answer: {answer_text(sample)}",
        "trace": f"A trace of {counted(len(sample.trace), 'step')}" if sample.trace else "No trace",
    }


def proposal_record(project: Project, proposal: Proposal, made: Fix | None) -> dict[str, Any]:
    changes = []
    for name in project.samples.names(proposal.numbers):
        entry: dict[str, Any] = {"dataset": name.dataset.name, "id": name.id}
        if change := proposal.changes.get(name.number):
            entry["old"] = correction_between(change.new, change.old.sample)
            entry["new"] = change.correction
        changes.append(entry)
    return {
        "number": made.number if made else None,
        "kind": proposal.kind,
        "subject": proposal.subject,
        "samples": len(proposal.numbers),
        "read_again": proposal.read_again,
        "traces_removed": proposal.traces_removed,
        "changes": changes,
    }


def proposal_text(project: Project, proposal: Proposal, made: Fix | None) -> str:
    if made:
        return "\n".join([f"Fix {made.number}: {made}.", *proposal.consequences()])
    lines = [f"Would {proposal.kind} {counted(len(proposal.numbers), 'sample')} {proposal.subject}."]
    for stored in project.samples.each(proposal.numbers[:_EXAMPLES]):
        change = proposal.changes.get(stored.number)
        said = " → ".join(old_and_new(change)) if change else stored.sample.question
        lines.append(f"  {stored.sample.id}: {'; '.join(said.splitlines())}")
    if len(proposal.numbers) > _EXAMPLES:
        lines.append(f"  and {len(proposal.numbers) - _EXAMPLES:,} more, which --json lists")
    return "\n".join([*lines, *proposal.consequences()])


def log_record(project: Project) -> dict[str, Any]:
    standing = project.fixes.standing()
    return {"fixes": [asdict(each) | {"stands": each in standing} for each in project.fixes.log()]}


def log_text(project: Project) -> str:
    rows = [(str(each.number), each.made_at[:10], each.lead, str(each)) for each in project.fixes.log()]
    return "\n".join(aligned(rows)) if rows else "No fix has been made in this project."
