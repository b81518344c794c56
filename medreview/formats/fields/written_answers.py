"""A corrected answer, written as its file wrote the first one."""

from typing import Any

from medreview.domain.sample import Sample
from medreview.formats.fields.answers import BETWEEN_LETTERS, letter_in, letters_named
from medreview.formats.fields.listed_answers import listed_like, texts_in
from medreview.formats.fields.options import structured
from medreview.formats.fields.tags import tagged_answer


def answer_as_written(original: Any, old: Sample, new: Sample) -> Any:
    tagged = tagged_answer(original) if isinstance(original, str) else None
    if tagged:
        inner = answer_as_written(tagged[1], old, new)
        return f"{original[: tagged.start(1)]}{inner}{original[tagged.end(1) :]}"
    listed = texts_in(original)
    if listed is not None:
        return listed_like(original, _listed(listed, old, new))
    if new.keys:
        between = BETWEEN_LETTERS.search(str(original))
        usual = "" if old.keys else ","
        return (between[0] if between else usual).join(new.keys)
    if new.key and old.keys:
        return new.key
    return _single(original, old, new)


def _listed(given: list[str], old: Sample, new: Sample) -> list[str]:
    if not new.key:
        return [new.answer, *new.other_answers]
    first_key = next(iter(letters_named(given[0], old.options)), old.key) if given else None
    if not first_key:
        return [*(new.keys or [new.key]), *new.other_answers]
    first = old.replace(key=first_key, answer=old.options[first_key])
    each_right = (new.replace(key=key, answer=new.options[key]) for key in new.keys or [new.key])
    return [*(_single(given[0], first, right) for right in each_right), *new.other_answers]


def _single(original: Any, old: Sample, new: Sample) -> Any:
    """A letter, a letter and its text, text or a number."""
    text = str(original).strip()
    if new.key and old.key and text != old.answer and letter_in(text, old.options):
        letter, _, _ = text.partition(old.answer) if len(text) > 3 else (text, "", "")
        rest = new.answer if letter != text else ""
        return letter.upper().replace(old.key.upper(), new.key, 1) + rest
    if new.key and old.key and text != old.answer and letters_named(text, old.options):
        before, letter, after = text.rpartition(old.key)
        if letter and old.answer.casefold() not in text.casefold():  # As in "The answer is B."
            return before + new.key + after
    if isinstance(original, int | float) and not isinstance(original, bool):
        number = structured(f"[{new.answer}]")
        if isinstance(number, list) and len(number) == 1 and str(number[0]) == new.answer:
            return number[0]
    return new.answer
