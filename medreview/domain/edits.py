"""The edits that a reader can make. Each returns a new sample whose references still hold."""

from itertools import count
from string import ascii_uppercase
from typing import Any

from medreview.domain.sample import Box, Region, Sample, Step


def choose_option(sample: Sample, letter: str) -> Sample:
    if letter not in sample.options:
        return sample
    return sample.replace(key=letter, answer=sample.options[letter])


def option_for(options: dict[str, str], answer: str) -> str | None:
    """The letter of the one option whose text is this answer."""
    wanted = answer.strip().casefold()
    letters = [letter for letter, text in options.items() if text.strip().casefold() == wanted]
    return letters[0] if len(letters) == 1 else None


def set_answer(sample: Sample, text: str) -> Sample:
    """The key follows the answer: to the option that says so, else the keyed option is reworded.

    Where no option is keyed, one is added.
    """
    if letter := option_for(sample.options, text):
        return choose_option(sample, letter)
    if sample.key is not None:
        return set_option(sample, sample.key, text)
    free = _free_letter(sample)
    if sample.options and free:
        return choose_option(set_option(sample, free, text), free)
    return sample.replace(answer=text)


def set_option(sample: Sample, letter: str, text: str) -> Sample:
    answer = text if letter == sample.key else sample.answer
    return sample.replace(options=sample.options | {letter: text}, answer=answer)


def add_option(sample: Sample) -> Sample:
    if not sample.options:
        return sample.replace(options={"A": sample.answer, "B": ""}, key="A")
    letter = _free_letter(sample)
    return sample if letter is None else set_option(sample, letter, "")


def delete_option(sample: Sample, letter: str) -> Sample:
    """Later options move up a letter, because evaluation code expects no gap. The keyed one stays."""
    if letter == sample.key:
        return sample
    kept = [old for old in sample.options if old != letter]
    new_letters = dict(zip(kept, sample.options, strict=False))
    options = {new_letters[old]: sample.options[old] for old in kept}
    return sample.replace(options=options, key=new_letters.get(sample.key or ""))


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


def _free_letter(sample: Sample) -> str | None:
    return next((letter for letter in ascii_uppercase if letter not in sample.options), None)


def _free_region_id(sample: Sample) -> str:
    taken = {region.id for region in sample.regions}
    return next(name for number in count(1) if (name := f"box-{number}") not in taken)
