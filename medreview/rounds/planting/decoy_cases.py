"""Adds cases with planted answers to a reader's queue. They come on top, so every sample keeps its reads."""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import blake2s
from itertools import cycle, groupby
from math import ceil

from medreview.domain.errors import MedReviewError
from medreview.domain.round import DECOYS, Purpose
from medreview.evidence.synonyms import spelling
from medreview.rounds.planting.wrong_answers import with_wrong_answer
from medreview.stats.sampling import grouped_by, shuffled
from medreview.store.project import Project
from medreview.store.samples import StoredSample

Queue = list[tuple[str, Purpose]]
LARGEST_SHARE = 0.5
_TOO_FEW = (
    "An error can be planted only in a choice, a yes or no, a side or a number, where no trace or box "
    "betrays it, and only in a case that its reader has not just seen."
)
_MOST_SAMPLES_TRIED = 20_000  # Of unseen cases, for one reader.


def check_share(share: float, show_flags: bool, evidence: bool) -> None:
    if not 0 <= share <= LARGEST_SHARE:
        raise MedReviewError(f"The planted share is a fraction from 0 to {LARGEST_SHARE}, not {share}.")
    if share and show_flags:
        raise MedReviewError("Flags would tell the readers which answers are planted. Leave one out.")
    if share and evidence:
        raise MedReviewError("A round that asks for evidence has no planted answers.")


class Planter:
    """It looks at the samples alone, and at no read, so that the same plan gives the same round."""

    def __init__(self, project: Project, pool: Sequence[int], share: float) -> None:
        self._samples, self._share = project.samples, share
        self._case_of: list[int] = project.samples.cases().tolist()
        self._members = grouped_by(pool, self._case_of.__getitem__)

    def planted_in(self, queue: Queue, seed: str) -> Queue:
        """With fewer than the share if too few answers can be made wrong."""
        number_of = self._samples.numbers_by_uid(uid for uid, _ in queue)
        practice = [each for each in queue if each[1] is Purpose.PRACTICE]
        runs = groupby(queue[len(practice) :], lambda each: (self._case_of[number_of[each[0]]], each[1]))
        blocks = [(case, list(entries)) for (case, _), entries in runs]
        own = [number_of[uid] for uid, purpose in queue if purpose is Purpose.READ]
        taken = {self._case_of[number_of[uid]] for uid, purpose in queue if purpose is not Purpose.READ}
        seed = f"{seed} {queue[-1][0]}"  # Or a later round would plant the same ones.
        left = _how_many(self._share, len(own))
        order = [(float(at), entries) for at, (_, entries) in enumerate(blocks)]
        for samples, earliest in self._candidates([case for case, _ in blocks], own, taken, seed):
            entries = _decoy_case(samples, left, seed)
            if entries:
                order.append(
                    (earliest + _fraction(f"{seed} {entries[0][0]}") * (len(blocks) - earliest), entries)
                )
                left -= sum(purpose is Purpose.PLANTED for _, purpose in entries)
            if not left:
                break
        return practice + [each for _, entries in sorted(order, key=lambda one: one[0]) for each in entries]

    def _candidates(
        self, cases: list[int], own: list[int], taken: set[int], seed: str
    ) -> Iterator[tuple[list[StoredSample], float]]:
        """Each with the first place at which it may come. Cases that the reader does not have are best."""
        given = grouped_by(own, self._case_of.__getitem__)
        for samples in self._unseen(given, taken, seed):
            yield samples, -1.0
        # Then the reader's own come again, as hidden repeats do: a third of the queue later, or more.
        gap, first_at = max(1, len(cases) // 3), {case: at for at, case in reversed(list(enumerate(cases)))}
        for case in shuffled(given.keys() - taken, seed):
            if first_at[case] + gap < len(cases):
                yield list(self._samples.each(given[case])), first_at[case] + gap

    def _unseen(
        self, given: dict[int, list[int]], taken: set[int], seed: str
    ) -> Iterator[list[StoredSample]]:
        """As long as the reader's own cases: whole if those are, and else cut to their sizes in turn."""
        are_whole = all(len(numbers) >= len(self._members.get(case, ())) for case, numbers in given.items())
        sizes = cycle(len(given[case]) for case in shuffled(given, seed))
        # Another dataset may ask about the same images.
        seen = {
            each.first_path for each in self._samples.places([n for each in given.values() for n in each])
        }
        tried = 0
        for case in shuffled(self._members.keys() - given.keys() - taken, seed):
            numbers = self._members[case]
            if not are_whole:
                numbers = sorted(shuffled(numbers, seed)[: next(sizes)])
            samples = list(self._samples.each(numbers))
            if seen.isdisjoint(image.path for each in samples for image in each.sample.images[:1]):
                yield samples
            tried += len(samples)
            if tried > _MOST_SAMPLES_TRIED:
                return


def _decoy_case(samples: list[StoredSample], most: int, seed: str) -> Queue:
    """Up to half of it is planted. It is empty if none can be."""
    most = min(most, ceil(len(samples) / 2))
    planted: list[StoredSample] = []
    for each in shuffled(samples, seed, lambda each: each.uid):
        is_new = not any(_asks_the_same(each, other) for other in planted)
        if len(planted) < most and is_new and with_wrong_answer(each.sample, each.uid):
            planted.append(each)
    entries = []
    for each in samples if planted else ():
        if each in planted:
            entries.append((each.uid, Purpose.PLANTED))
        elif not any(_asks_the_same(each, other) for other in planted):
            entries.append((each.uid, Purpose.FILLER))
    return entries


def _asks_the_same(one: StoredSample, other: StoredSample) -> bool:
    """A twin or a paraphrase, which would show the true answer beside the planted one."""
    if spelling(one.sample.given_answer) != spelling(other.sample.given_answer):
        return False
    words, other_words = (_telling_words(each.sample.question) for each in (one, other))
    return 2 * len(words & other_words) >= min(len(words), len(other_words))


def _telling_words(question: str) -> set[str]:
    idle = {"what", "which", "where", "there", "this", "that", "does", "image", "patient", "present", "seen"}
    return {word for word in spelling(question).split() if len(word) > 3} - idle


def _fraction(seed: str) -> float:
    """Evenly spread from 0 to 1, and the same on every machine."""
    return int.from_bytes(blake2s(seed.encode(), digest_size=4).digest()) / 2**32


def what_was_planted(queues: Sequence[Queue], share: float) -> tuple[str, ...]:
    """Sentences for the lead, of a round's queues."""
    if not share:
        return ()
    counts = [Counter(purpose for _, purpose in queue) for queue in queues]
    planted, fillers = (sum(each[purpose] for each in counts) for purpose in DECOYS)
    wanted = sum(_how_many(share, each[Purpose.READ]) for each in counts)
    notes = [f"Planted errors, for all readers together: {planted:,}."]
    if fillers:
        notes.append(f"Other questions in their cases, which do not count either: {fillers:,}.")
    if planted < wanted:
        notes.append(f"That is fewer than the {wanted:,} asked for. {_TOO_FEW}")
    if any(map(_comes_again, queues)):
        notes.append("Too few other cases were left, so some are in cases that come to their reader again.")
    return (" ".join(notes),)


def _comes_again(queue: Queue) -> bool:
    read = {uid for uid, purpose in queue if purpose is Purpose.READ}
    return any(uid in read for uid, purpose in queue if purpose is Purpose.PLANTED)


def _how_many(share: float, reads: int) -> int:
    return max(1, round(share * reads))
