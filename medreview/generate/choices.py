"""Options for generated questions, and where their keys go."""

from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random
from string import ascii_uppercase

from medreview.domain.sample import Sample
from medreview.evidence.none_of_the_above import NONE_OF_THE_ABOVE

_ALL = object()


def with_options(sample: Sample, texts: Sequence[str], right: int) -> Sample:
    options = dict(zip(ascii_uppercase, texts, strict=False))
    return sample.replace(options=options, key=ascii_uppercase[right])


def with_choices(sample: Sample, answer: str, distractors: Iterable[str]) -> Sample:
    """Takes distractors in order, without repeats, up to four options. The key is A until it is spread.

    A sample that has no answer yet gets this one.
    """
    distinct = {" ".join(answer.casefold().split()): answer}
    for text in distractors:
        if len(distinct) == 4:
            break
        distinct.setdefault(" ".join(text.casefold().split()), text)
    if len(distinct) < 2:
        raise ValueError(f"the question {sample.id} has no distractor")
    return with_options(sample.replace(answer=sample.answer or answer), list(distinct.values()), 0)


def ends_with_none(sample: Sample) -> bool:
    last = list(sample.options.values())[-1:]
    return [text.strip(" .").casefold() for text in last] == [NONE_OF_THE_ABOVE.casefold()]


class KeySpreader:
    """Puts each key where its task, and then the whole set, has had the fewest. "None of the above" stays."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._keys = Counter[tuple[object, int, int]]()

    def spread(self, sample: Sample) -> Sample:
        if sample.key is None:
            return sample
        texts, right = list(sample.options.values()), list(sample.options).index(sample.key)
        if right >= (count := len(texts) - ends_with_none(sample)):
            return sample
        random, others = Random(f"{self._seed} key {sample.id}"), texts[:count]
        answer = others.pop(right)
        random.shuffle(others)
        place = min(
            random.sample(range(count), count),
            key=lambda at: (self._keys[sample.task, count, at], self._keys[_ALL, count, at]),
        )
        return with_options(sample, [*others[:place], answer, *others[place:], *texts[count:]], place)

    def count(self, sample: Sample) -> None:
        if sample.key is not None:
            count = len(sample.options) - ends_with_none(sample)
            place = list(sample.options).index(sample.key)
            self._keys.update([(sample.task, count, place), (_ALL, count, place)])


def without_option_order(sample: Sample) -> tuple[object, ...]:
    """Equal for two samples that differ only in the order of their options."""
    rest = sample.replace(options={}, key=None).to_record()
    return rest, sorted(sample.options.values()), sample.options.get(sample.key or "")


def without_distractors(sample: Sample) -> object:
    """Equal for two samples that differ only in their wrong options."""
    return sample.replace(options={}, key=None).to_record()
