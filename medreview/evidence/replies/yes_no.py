"""Reads yes or no."""

import re

from medreview.evidence.replies.wording import DOUBT, NEGATION, announced, sentences

_YES = "yes yeah yep true sí sim oui ja はい 是 是的 有 有的 包含 可以 存在 对 对的 能 会"
_NO = "no nope false não nein いいえ 否 不 不是 不是的 没有 不包含 不可以 不存在 不对 不能 不会 无"
WORDS = dict.fromkeys(_YES.split(), "yes") | dict.fromkeys(_NO.split(), "no")

# "No" must stand apart: "No abnormality is seen" may well mean yes.
_OPENING = re.compile(r"[(\[' ]{0,3}(\w+)(?: ?(?:[,.:;!。、()\]'\n-]|$)| (?:it|there|the|this|they|i)\b)")
_BOTH = re.compile(r"\b(?:yes|no)(?: ?[/,] ?| or | and |\n)(?:yes|no)(?: ?[^\w ]|$)")
_CHINESE_QUESTION = re.compile("吗|是否")
_WORD = re.compile(r"[a-z0-9]+")
_HEDGE = re.compile(
    r"\b(?:if|may|might|could|would|possibl[ey]|but|however|although|or|assess|evaluate|determine|check"
    r"|question|unlikely|rule|ruled|exclude|excluded|used|can|doubt\w*|false|none|lack\w*|clear of|resol\w+"
    r"|remov\w+|history|denies|suspect\w*|suspicio\w+|risk)\b|\?"
)
_REFUSAL = re.compile(r"no\W{1,3}i(?: cannot| can't|(?: am|'m) (?:unable|not able) to) (?!see|find|identify)")
_DEFINITION = re.compile(r" (?:is an?|refers to|means|occurs when) ")
_EXPLANATION = re.compile(r", which (?:is an?|means) .*")
_THERE_IS = re.compile(r"\b(?:there (?:is|are)|shows?|no) $")
_BESIDE_THE_POINT = re.compile(
    r"\b(?:chang|increas|decreas|improve|worsen|progress|informat|mention|large|small|new|other|additional)"
)
_FILLER = frozenset(
    re.findall(
        r"\w+",
        "is are was were do does did has have can there a an the any this that these of in on at to be it "
        "image picture scan film patient s evidence sign signs present seen see visible shown show shows "
        "appear appears look you contain based according",
    )
)


def opening_word(text: str) -> str | None:
    found = _OPENING.match(text)
    return WORDS.get(found[1]) if found else None


def read_yes_no(text: str, question: str) -> str | None:
    """From plain text."""
    text = text.lower()
    for part in (*announced(text), text):
        if _REFUSAL.match(part):
            return None
        if both := _BOTH.match(part):
            return None if "yes" in both[0] and "no" in both[0] else both[0][:3].strip(" ,/\n")
        if word := opening_word(part) or ("yes" if part.startswith("yes ") else None):
            return word
    parts = [sentence[0].strip() for sentence in sentences(_BOTH.sub("", text))]
    # "Based on the image, yes."
    later = {opening_word(clause) for part in parts for clause in (part, *part.split(", ")[1:2])} - {None}
    if later:
        return later.pop() if len(later) == 1 and not DOUBT.search(text) else None
    return _restated(parts[0], question.lower()) if parts and not DOUBT.search(text) else None


def _restated(sentence: str, question: str) -> str | None:
    """A sentence that says all that the question asks, or denies it: "There is no effusion"."""
    if _CHINESE_QUESTION.search(question):
        claim = sentence.rstrip("。.的").removeprefix("不")
        is_asked = len(claim) > 1 and question.rstrip("?？吗的 ").endswith(claim) and "不" not in question
        return ("no" if sentence.startswith("不") else "yes") if is_asked else None
    sentence = _EXPLANATION.sub("", sentence)
    asked = _stems(question)
    # "The liver is abnormal" answers "Is the liver normal?".
    for word, opposite in (("normal", "abnormal"), ("abnormal", "normal")):
        if word in asked and opposite not in asked and _stems(sentence) == asked - {word} | {opposite}:
            return "no" if _restated(sentence, question.replace(word, opposite)) == "yes" else None
    if not asked or NEGATION.search(question) or " or " in question or _HEDGE.search(sentence):
        return None
    clauses = [clause for clause in re.split(r",| and | which ", sentence) if asked <= _stems(clause)]
    if len(clauses) != 1 or _echoes(sentence, question):
        return None
    if (defined := _DEFINITION.search(sentence)) and asked == _stems(sentence[: defined.start()]):
        return None
    denials = list(NEGATION.finditer(clauses[0]))
    if not denials:
        return "yes" if len(sentence.split()) > 2 and not NEGATION.search(sentence) else None
    # In "a mass without calcification", something else is denied.
    denied = _stems(clauses[0][denials[0].end() :])
    # "No change in the effusion" and "no large effusion" leave room for one.
    if any(_BESIDE_THE_POINT.match(word) for word in denied - asked):
        return None
    is_affirmed = asked <= _stems(clauses[0][: denials[0].start()])
    is_about_it = not is_affirmed if denied else denials[0][0] != "without"
    is_plain = denials[0][0] in ("no", "not", "n't", "absent") or asked <= denied
    return "no" if len(denials) == 1 and is_about_it and is_plain else None


def _echoes(sentence: str, question: str) -> bool:
    """ "There is evidence of a bleed" holds the question "Evidence of a bleed?", and yet answers it."""
    before, found, _ = sentence.partition(question.rstrip("? "))
    return bool(found) and not _THERE_IS.search(before)


def _stems(text: str) -> set[str]:
    return {
        word.removesuffix("s")
        for word in _WORD.findall(text.replace("x ray", "xray").replace("x-ray", "xray"))
        if word not in _FILLER
    }
