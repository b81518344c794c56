"""Reads of an earlier version that hold for a changed sample, since it is now as they corrected it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from medreview.domain.decision import Decision
from medreview.domain.outcome import Outcome, outcome_of
from medreview.domain.verdict import Verdict
from medreview.domain.version import reads_that_pass
from medreview.store.lineage import Lineage, Predecessor
from medreview.store.samples import SampleStore


def read_predecessors(lineage: Lineage, reads: Mapping[int, object]) -> dict[int, Predecessor]:
    """For each sample that a version changed, the last in its place that was read."""
    if lineage.outdated.keys().isdisjoint(reads):
        return {}
    found = {}
    for number in lineage.previous.keys() - lineage.outdated.keys():
        if earlier := next((each for each in lineage.predecessors(number) if each.number in reads), None):
            found[number] = earlier
    return found


def carried_reads(
    samples: SampleStore,
    reads: Mapping[int, Sequence[Decision]],
    outcome: Callable[[Sequence[Decision]], Outcome] = outcome_of,
) -> dict[int, list[Decision]]:
    """Both go by sample number. What it gives is never stored, so it follows a return that comes late."""
    lineage = samples.lineage()
    pairs = {
        number: earlier.number
        for number, earlier in read_predecessors(lineage, reads).items()
        if earlier.same_images and number not in lineage.retired
    }
    carried = {}
    for new, old in zip(samples.each(list(pairs)), samples.each(list(pairs.values())), strict=True):
        standing = reads[old.number]
        if passing := reads_that_pass(new.sample, old.sample, outcome(standing), standing):
            carried[new.number] = [_as_approval(each, new.uid) for each in passing]
    return carried


def _as_approval(read: Decision, uid: str) -> Decision:
    """As with a twin, another sample was on screen. So it counts neither in agreement nor as a drawn read."""
    return replace(
        read,
        sample_uid=uid,
        verdict=Verdict.CONSISTENT,
        reasons=(),
        correction={},
        masks=(),
        round_id=None,
        replaces=None,
        twin_of=read.sample_uid,
    )
