"""Which of the samples that evidence settled get a blind read."""

import math
from collections.abc import Sequence

from medreview.domain.correction import corrected
from medreview.domain.errors import MedReviewError
from medreview.domain.outcome import BY_EVIDENCE, Status
from medreview.domain.round import BlindDraw, NewAnswer
from medreview.rounds.asked_items import scans_of
from medreview.settling.settlement import Settlement
from medreview.stats.sampling import shuffled
from medreview.store.project import Project

DEFAULT_SHARE = 0.1


class SettledSamples:
    """Those that evidence settles, and those that it had settled when they were drawn for a blind read.

    With the latter, the same plan draws the same samples again once their reads have come back.
    """

    def __init__(self, settlement: Settlement) -> None:
        self._settlement, self._project = settlement, settlement.index.project
        self._outcomes = settlement.settle().outcomes
        self._earlier = first_draws(self._project)
        self.numbers = {n for n, each in self._outcomes.items() if each.verified_by == BY_EVIDENCE}
        self.numbers.update(self._project.samples.numbers_by_uid(self._earlier).values())

    def left_out(self, pool: Sequence[int], share: float, seed: int) -> set[int]:
        """All that are settled, but for a random share, which is rounded up."""
        if not 0 <= share <= 1:
            raise MedReviewError(f"The share for a blind read is a fraction of 1, such as 0.1, not {share}.")
        settled = shuffled(self.numbers.intersection(pool), f"{seed} blind")
        return set(settled[math.ceil(round(share * len(settled), 6)) :])

    def record(self, pool: Sequence[int], drawn: Sequence[int]) -> BlindDraw | None:
        """With what the evidence says today, which a later edit must not bring into line with the reads."""
        chosen = sorted(self.numbers.intersection(drawn))
        if not chosen:
            return None
        new_answers = self._new_answers(chosen)
        said = {
            place.uid: self._earlier.get(place.uid, new_answers.get(place.number))
            for place in self._project.samples.places(chosen)
        }
        return BlindDraw(pool=len(self.numbers.intersection(pool)), samples=said)

    def _new_answers(self, numbers: list[int]) -> dict[int, NewAnswer]:
        """A number that moved within the audit's tolerance is not one that a reader should find wrong."""
        changed = {n for n in numbers if n in self._outcomes and self._outcomes[n].status is Status.CORRECTED}
        answers = {}
        for scan in scans_of(self._settlement.index, sorted(changed)):
            for number, _, followed in self._settlement.samples_on(scan):
                if number in changed and followed and not followed.is_slight:
                    sample = corrected(self._project.samples.get(number).sample, followed.correction)
                    share = followed.tolerance / abs(followed.number) if followed.number else 0.0
                    answers[number] = NewAnswer(text=sample.given_answer, tolerance=share)
        return answers


def first_draws(project: Project) -> dict[str, NewAnswer | None]:
    """By uid, what the evidence said of each sample when it was first drawn for a blind read."""
    said: dict[str, NewAnswer | None] = {}
    for each in project.rounds.all():
        if "blind" in each.design:
            said = each.design["blind"]["samples"] | said
    return said
