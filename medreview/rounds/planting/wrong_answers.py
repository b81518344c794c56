"""Gives a sample an answer that is surely wrong if its own is right, and that nothing else in it betrays."""

import re
from decimal import Decimal

from medreview.domain.sample import Sample, Step
from medreview.domain.wording import in_style_of
from medreview.evidence.synonyms import canonical, spelling
from medreview.stats.sampling import shuffled

_OPPOSITE = {"yes": "no", "no": "yes", "left": "right", "right": "left"}
_SIDE = re.compile(r"\b(left|right)\b", re.IGNORECASE)
_ASKS_FOR_A_SIDE = re.compile(r"\b(side|where|located|location|left or right|right or left)\b")
# Any of several things may answer these, and the other side's is one of them.
_ASKS_FOR_AN_EXAMPLE = re.compile(r"\b(name|example|one of|an? (organ|structure|finding))\b")
_ASKS_FOR_AN_AMOUNT = re.compile(r"\b(how (many|much|large|big|long|wide)|number of|size|volume|diameter)\b")
_AMOUNT = re.compile(r"(\d{1,9}(?:\.\d{1,6})?)( ?(?:[mc]m(?:\^?[23]|[²³])?|ml|cc)?\.?)", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
# Such an option may hold beside another one, or says nothing that an image could refute.
_NO_RIVAL = re.compile(
    r"\b(above|all|both|neither|none|bilateral\w*|multiple|other|unknown|uncertain|unclear|indeterminate"
    r"|cannot|unable|insufficient|applicable|[a-h] (and|or) [a-h])\b"
)
_NAMES_A_LETTER = re.compile(r"\b[B-H]\b|\(A\)|\bA\b(?! [a-z])")
_ONE_SIDED = re.compile(r"\b(middle|lingula\w*|both|bilateral\w*|and|or|than|to)\b")
_LONGEST_SIDED_ANSWER = 5  # Words.
_CLEARLY_APART = 1.5  # The ratio of two measurements that no careful reader would take for the same.


def with_wrong_answer(sample: Sample, seed: str) -> Sample | None:
    """None if there is no such answer. The same seed gives the same one."""
    if sample.keys or sample.other_answers or any(each.role == "answer" for each in sample.regions):
        return None
    wrong = _with_another_option(sample, seed) if sample.options else _with_another_text(sample)
    if wrong is None or _boxes_tell(sample):
        return None
    trace = _trace_for(sample, wrong.given_answer)
    return None if trace is None else wrong.replace(trace=trace)


def _with_another_option(sample: Sample, seed: str) -> Sample | None:
    right = sample.given_answer
    if sample.key is None or spelling(sample.answer) not in ("", spelling(right)):
        return None
    rivals = [letter for letter, text in sample.options.items() if _exclude_each_other(right, text)]
    if not rivals:
        return None
    letter = shuffled(rivals, seed)[0]
    return sample.replace(key=letter, answer=sample.options[letter] if sample.answer else "")


def _exclude_each_other(right: str, other: str) -> bool:
    spelt = spelling(right), spelling(other)
    if canonical(right) == canonical(other) or any(map(_NO_RIVAL.search, spelt)):
        return False
    words, other_words = (set(each.split()) for each in spelt)
    if words <= other_words or other_words <= words:  # "Lung" and "left lung".
        return False
    measured = [_NUMBER.findall(each) for each in (right, other)]
    is_a_count = right.strip().isdecimal() and other.strip().isdecimal() and int(right) < 10
    if not is_a_count and all(len(each) == 1 for each in measured):
        low, high = sorted(float(each[0]) for each in measured)
        return high > low * _CLEARLY_APART
    return True


def _with_another_text(sample: Sample) -> Sample | None:
    answer, question = sample.answer.strip(), spelling(sample.question)
    if spelling(answer) in ("yes", "no"):
        return sample.replace(answer=in_style_of(answer, _OPPOSITE[spelling(answer)]))
    amount = _AMOUNT.fullmatch(answer)
    if amount and _ASKS_FOR_AN_AMOUNT.search(question):
        value = Decimal(amount[1])
        return sample.replace(answer=f"{max(2 * value, value + 2)}{amount[2]}")
    if _asks_for_its_side(question, answer):
        other = _SIDE.sub(lambda side: in_style_of(side[0], _OPPOSITE[side[0].lower()]), answer)
        return sample.replace(answer=other)
    return None


def _asks_for_its_side(question: str, answer: str) -> bool:
    if len(_SIDE.findall(answer)) != 1 or len(answer.split()) > _LONGEST_SIDED_ANSWER:
        return False
    if _ONE_SIDED.search(answer.lower()) or _ASKS_FOR_AN_EXAMPLE.search(question):
        return False
    names_one_side = len(set(_SIDE.findall(question))) == 1
    return bool(_ASKS_FOR_A_SIDE.search(question)) and not names_one_side


def _boxes_tell(sample: Sample) -> bool:
    """A box around the finding belies a "no", and its label may name the true answer."""
    shown = [each for each in sample.regions if each.role != "prompt"]
    if shown and spelling(sample.given_answer) in ("yes", "no"):
        return True
    told = set(spelling(sample.given_answer).split()) - set(spelling(sample.question).split())
    return any(told.intersection(spelling(each.label.replace("_", " ")).split()) for each in sample.regions)


def _trace_for(sample: Sample, new: str) -> tuple[Step, ...] | None:
    """It must end in the new answer, or its text alone would show the plant. None if it cannot."""
    if not sample.trace:
        return ()
    old, new = sample.given_answer.strip(" ."), new.strip(" .")
    if spelling(old) in ("yes", "no") or any(step.tool for step in sample.trace):
        return None
    names_old = re.compile(rf"(?<![\w.]){re.escape(old)}(?!\w|\.\d)", re.IGNORECASE)
    if not names_old.search(sample.trace[-1].text):
        return None
    rest = names_old.sub(" ", " ".join(step.text for step in sample.trace))
    if _NUMBER.search(old) and _NUMBER.search(rest):  # The sums that lead to the old number.
        return None
    if sample.options and _NAMES_A_LETTER.search(rest):
        return None
    differing = set(spelling(old).split()) ^ set(spelling(new).split())
    if differing.intersection(spelling(rest).split()):
        return None

    def reworded(found: re.Match[str]) -> str:
        is_plain_word = new[1:].islower()
        return in_style_of(found[0], new) if is_plain_word else new

    return tuple(step.replace(text=names_old.sub(reworded, step.text)) for step in sample.trace)
