"""Adds "None of the above", and traps: questions whose true answer is taken out, which makes it the key."""

import re
from functools import lru_cache
from random import Random

from medreview.domain.sample import Sample
from medreview.evidence.mri.names import may_both_hold, words_of
from medreview.evidence.none_of_the_above import NONE_OF_THE_ABOVE, trap_ending
from medreview.evidence.rules import load_rules
from medreview.evidence.synonyms import canonical, reload_synonyms
from medreview.generate.choices import ends_with_none, with_options

USUAL_SHARE = 0.2  # As in MM-NeuroOnco's published questions.
_FEWEST_OPTIONS = 3  # Between yes and no there is no third answer.
# Options such as "All of the above" or "Both A and B" lose their meaning when another one goes.
_ABOUT_OTHERS = re.compile(
    r"(?i:\b(?:all|none|both|neither|any) of (?:the above|these|them)\b)|\b[A-E](?: and| or|,| &) [A-E]\b"
)
_ALTERNATIVES = re.compile(r"/| or ")


class Traps:
    def __init__(self, share: float, seed: int) -> None:
        reload_synonyms()
        self._share, self._seed, self._rules = share, seed, load_rules("mri")
        self._overlap = lru_cache(50_000)(self._may_both_be_true)

    def applied_to(self, sample: Sample) -> Sample:
        """With traps, every question loses one option. Otherwise their number would give a trap away."""
        texts = list(sample.options.values())[: len(sample.options) - ends_with_none(sample)]
        if sample.key is None or len(texts) < _FEWEST_OPTIONS or any(map(_ABOUT_OTHERS.search, texts)):
            return sample
        if (right := list(sample.options).index(sample.key)) == len(texts):
            return sample if not self._share else self._shortened_trap(sample, texts)
        if not self._share:
            return with_options(sample, [*texts, NONE_OF_THE_ABOVE], right)
        random, answer = self._random(sample), texts[right]
        others = [at for at in range(len(texts)) if at != right]
        doubtful = [at for at in others if self._overlap(answer, texts[at])]
        if random.random() < self._share and not doubtful:
            return _trap(sample, texts[:right] + texts[right + 1 :], answer)
        gone = random.choice(doubtful or others)
        return with_options(
            sample, [*texts[:gone], *texts[gone + 1 :], NONE_OF_THE_ABOVE], right - (gone < right)
        )

    def _shortened_trap(self, sample: Sample, texts: list[str]) -> Sample:
        """One that came as a trap. The option that it loses is one that may be true, if it has one."""
        answer = str(getattr(sample, "meta_original_answer", ""))
        doubtful = [at for at, text in enumerate(texts) if answer and self._overlap(answer, text)]
        gone = doubtful or [self._random(sample).randrange(len(texts))]
        left = [text for at, text in enumerate(texts) if at not in gone]
        return with_options(sample, [*left, NONE_OF_THE_ABOVE], len(left)) if left else sample

    def _random(self, sample: Sample) -> Random:
        return Random(f"{self._seed} trap {sample.id}")

    def _may_both_be_true(self, answer: str, other: str) -> bool:
        """Synonyms; "Round" for "Round/Oval"; "cyst" for "simple cyst"; glioma for glioblastoma."""
        names = [{canonical(part) for part in (text, *_ALTERNATIVES.split(text))} for text in (answer, other)]
        if any(character.isdigit() for character in answer) and "/" in answer:  # As in "3 mg/dL".
            names = [{canonical(answer)}, {canonical(other)}]
        first, second = set(words_of(answer)), set(words_of(other))
        is_part = first < second or second < first
        return bool(names[0] & names[1]) or is_part or may_both_hold(answer, other, self._rules)


def _trap(sample: Sample, distractors: list[str], answer: str) -> Sample:
    return with_options(sample, [*distractors, NONE_OF_THE_ABOVE], len(distractors)).replace(
        answer=NONE_OF_THE_ABOVE,
        trace=(*sample.trace, trap_ending(answer)) if sample.trace else (),
        meta_trap=True,
        meta_original_answer=answer,
    )


def trap_share(given: float | None, none_of_the_above: bool) -> float:
    """For a copy of a dataset. Whoever asks only for the option gets no traps."""
    if given is not None:
        return given
    return 0.0 if none_of_the_above else USUAL_SHARE
