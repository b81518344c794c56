"""The edits that a reader can make. Each returns a new sample whose references still hold."""

from itertools import count
from string import ascii_uppercase
from typing import Any

from medreview.domain.sample import Box, Region, Sample, Step


def choose_option(sample: Sample, letter: str) -> Sample:
    if letter not in sample.options:
        return sample
    return _keyed(sample, [letter])


def toggle_option(sample: Sample, letter: str) -> Sample:
    """For a question with several right options. One always stays."""
    letters = sorted({*sample.right_letters} ^ {letter})
    return _keyed(sample, letters) if letters and letter in sample.options else sample


def write_answer(sample: Sample, text: str) -> Sample:
    """Alternatives were accepted for the old answer, so they go with it."""
    if sample.other_answers and text.casefold().strip(" .") != sample.answer.casefold().strip(" ."):
        return sample.replace(answer=text, other_answers=())
    return sample.replace(answer=text)


def set_other_answers(sample: Sample, lines: str) -> Sample:
    texts = tuple(dict.fromkeys(filter(None, map(str.strip, lines.splitlines()))))
    return sample if texts == sample.other_answers else sample.replace(other_answers=texts)


def option_for(options: dict[str, str], answer: str) -> str | None:
    """The letter of the one option whose text is this answer."""
    wanted = answer.strip().casefold()
    letters = [letter for letter, text in options.items() if text.strip().casefold() == wanted]
    return letters[0] if len(letters) == 1 else None


def set_answer(sample: Sample, text: str) -> Sample:
    """The key follows the answer: to the option that says so, else the keyed option is reworded.

    Where no option is keyed, or several are, one is added.
    """
    if letter := option_for(sample.options, text):
        return choose_option(sample, letter)
    if sample.key is not None and not sample.keys:
        return set_option(sample, sample.key, text)
    free = _free_letter(sample)
    if sample.options and free:
        return choose_option(set_option(sample, free, text), free)
    return write_answer(sample, text)


def set_option(sample: Sample, letter: str, text: str) -> Sample:
    sample = sample.replace(options=sample.options | {letter: text})
    return write_answer(sample, text) if letter == sample.key else sample


def add_option(sample: Sample) -> Sample:
    if not sample.options:
        return sample.replace(options={"A": sample.answer, "B": ""}, key="A")
    letter = _free_letter(sample)
    return sample if letter is None else set_option(sample, letter, "")


def delete_option(sample: Sample, letter: str) -> Sample:
    """Later options move up a letter, because evaluation code expects no gap. A right one stays."""
    if letter in sample.right_letters:
        return sample
    kept = [old for old in sample.options if old != letter]
    new_letters = dict(zip(kept, sample.options, strict=False))
    options = {new_letters[old]: sample.options[old] for old in kept}
    keys = {"keys": [new_letters[old] for old in sample.keys]} if sample.keys else {}
    return sample.replace(options=options, key=new_letters.get(sample.key or ""), **keys)


def add_step(sample: Sample, position: int, text: str = "") -> Sample:
    return sample.replace(trace=(*sample.trace[:position], Step(text=text), *sample.trace[position:]))


def change_step(sample: Sample, index: int, **changes: Any) -> Sample:
    trace = list(sample.trace)
    trace[index] = trace[index].replace(**changes)
    return sample.replace(trace=tuple(trace))


def delete_step(sample: Sample, index: int) -> Sample:
    return sample.replace(trace=sample.trace[:index] + sample.trace[index + 1 :])


def move_step(sample: Sample, index: int, position: int) -> Sample:
    trace = list(sample.trace)
    trace.insert(max(position, 0), trace.pop(index))
    return sample.replace(trace=tuple(trace))


def tie_step_to_region(sample: Sample, index: int, region_index: int) -> Sample:
    region = sample.regions[region_index]
    region_id = region.id or _free_region_id(sample)
    sample = change_region(sample, region_index, id=region_id)
    return change_step(sample, index, image=region.image_index, region=region_id)


def add_region(sample: Sample, image: int, box: Box) -> Sample:
    # Where boxes are the answer, one more box is more of the answer.
    answers = any(region.role == "answer" for region in sample.regions)
    region = Region(
        id=_free_region_id(sample), image=image, box=box, role="answer" if answers else "evidence"
    )
    return sample.replace(regions=(*sample.regions, region))


def change_region(sample: Sample, index: int, **changes: Any) -> Sample:
    regions = list(sample.regions)
    regions[index] = regions[index].replace(**changes)
    return sample.replace(regions=tuple(regions))


def delete_region(sample: Sample, index: int) -> Sample:
    gone = sample.regions[index].id
    trace = tuple(step.replace(region=None) if step.region == gone else step for step in sample.trace)
    return sample.replace(regions=sample.regions[:index] + sample.regions[index + 1 :], trace=trace)


def without_blanks(sample: Sample, original: Sample) -> Sample:
    """Drops the options and steps that were added or emptied and never filled in."""
    for letter in reversed(list(sample.options)):
        if not sample.options[letter].strip():
            sample = delete_option(sample, letter)
    steps = (step for step in sample.trace if step.text.strip() or step.tool or step in original.trace)
    return sample.replace(trace=tuple(steps))


def _keyed(sample: Sample, letters: list[str]) -> Sample:
    keys = {"keys": letters if len(letters) > 1 else ()} if sample.keys or len(letters) > 1 else {}
    return write_answer(sample.replace(key=letters[0], **keys), sample.options[letters[0]])


def _free_letter(sample: Sample) -> str | None:
    return next((letter for letter in ascii_uppercase if letter not in sample.options), None)


def _free_region_id(sample: Sample) -> str:
    taken = {region.id for region in sample.regions}
    return next(name for number in count(1) if (name := f"box-{number}") not in taken)
