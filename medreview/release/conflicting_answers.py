"""The same question on the same images, with different answers."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from medreview.domain.flag import Evidence, Flag, Severity
from medreview.domain.sample import Sample
from medreview.domain.wording import quoted
from medreview.evidence.rules import Rules
from medreview.evidence.synonyms import canonical, is_none_of_the_above, spelling, true_answer, words_of

CONFLICT = "conflicting answers"
_MOST_OTHERS = 10
_YES_OR_NO = {"yes", "no"}
# As `words_of` spells them. No two words of one set can both be the answer.
_OPPOSITES = (
    _YES_OR_NO,
    {"left", "right"},
    {"upper", "lower"},
    {"improved", "stable", "worsened"},
    {"increased", "stable", "decreased"},
    {"larger", "smaller"},
    {"present", "absent"},
    {"normal", "abnormal"},
    {"benign", "malignant"},
)


class _Answered(NamedTuple):
    uid: str
    answer: str
    offered: tuple[str, ...]
    has_images: bool


class Conflicts:
    """Among the samples that show one list of images."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._has_open_answers = False
        # By what is asked, then by what the answer means.
        self._asked: dict[object, dict[str, list[_Answered]]] = defaultdict(lambda: defaultdict(list))

    def add(self, uid: str, sample: Sample) -> None:
        if not (answer := true_answer(sample, self._rules)):
            return
        offered = tuple(sample.options.values())
        self._has_open_answers |= not offered
        marked = tuple((each.image_index, each.box) for each in sample.regions if each.role == "prompt")
        # With no image, the options are all that tells "Which is true?" from the next.
        subject = marked if sample.images else (frozenset(offered), self._case_of(sample))
        asked = (spelling(sample.question), sample.context, subject)
        self._asked[asked][canonical(answer)].append(_Answered(uid, answer, offered, bool(sample.images)))

    def _case_of(self, sample: Sample) -> tuple[str | None, str | None]:
        """With no image, "Is there ascites?" may be about anybody, so only its own row can contradict it."""
        is_long = sample.question.count(" ") + 1 >= self._rules["conflicts"]["own_case_words"]
        return sample.patient, None if sample.patient or sample.context or is_long else sample.id

    def flags(self) -> Iterator[Flag]:
        for answers in self._asked.values():
            if len(answers) > 1:
                # "None of the above" may be refuted, but says nothing of another question's options.
                telling = {each: alike for each, alike in answers.items() if not is_none_of_the_above(each)}
                for meaning, alike in answers.items():
                    for each in alike:
                        yield from self._flag(each, meaning, telling)

    def _flag(self, own: _Answered, meaning: str, answers: dict[str, list[_Answered]]) -> Iterator[Flag]:
        """Among options, another answer conflicts only if it is offered here too, and called wrong."""
        closed = list(map(canonical, own.offered)) or (_YES_OR_NO if meaning in _YES_OR_NO else ())
        rivals = [answers[each] for each in closed if each != meaning and each in answers]
        severity = Severity.ERROR
        if not rivals and (not own.offered or self._has_open_answers):
            compared = [alike for each, alike in islice(answers.items(), _MOST_OTHERS) if each != meaning]
            rivals = [alike for alike in compared if _are_opposite(own, alike[0])]
            if not rivals and not closed:
                rivals = [alike for alike in compared if self._differ(own, alike[0])]
                severity = Severity.WARNING
        if rivals:
            others = tuple(each.uid for alike in rivals for each in alike[:_MOST_OTHERS])[:_MOST_OTHERS]
            message = (
                f"The answer is {quoted(own.answer)} here, but {quoted(rivals[0][0].answer)} "
                f"where the same question is asked of the same {'images' if own.has_images else 'case'}."
            )
            yield Flag(own.uid, CONFLICT, severity, message, Evidence(others=others))

    def _differ(self, one: _Answered, other: _Answered) -> bool:
        """Both are short, and neither is the other with more detail."""
        first, second = set(words_of(one.answer)), set(words_of(other.answer))
        is_short = max(len(first), len(second)) <= self._rules["conflicts"]["short_answer_words"]
        return is_short and not (first <= second or second <= first)


def _are_opposite(one: _Answered, other: _Answered) -> bool:
    """As "left" and "the right lung" are. With two lists of options, it may be two questions."""
    if one.offered and other.offered:
        return False
    first, second = set(words_of(one.answer)), set(words_of(other.answer))
    for words in _OPPOSITES:
        if first & words and second & words and (first & words).isdisjoint(second):
            return first - words <= second or second - words <= first
    return False
