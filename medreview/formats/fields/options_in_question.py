"""Options that stand in the question's own text."""

from medreview.domain.sample import STRAY_KEY, Sample
from medreview.formats.fields.answers import complete_answer
from medreview.formats.fields.options import split_options
from medreview.formats.fields.tags import without_option_tags
from medreview.formats.files.source import Fields


def split_question(sample: Fields, answer_is: str = "", is_position: bool = False) -> None:
    """Takes options out of the question's text, where the answer is one of them."""
    question = sample.get("question")
    found = split_options(without_option_tags(question), loosely=True) if isinstance(question, str) else None
    if found and found.stem and found.options:
        trial = sample | {"question": found.stem, "options": found.options}
        complete_answer(trial, answer_is)
        if "key" in trial or STRAY_KEY in trial or is_position:
            sample |= trial
            return
    if "key" in sample:
        sample.setdefault("answer", sample.pop("key"))


def question_like(original: str, old: Sample, new: Sample) -> str:
    """A question whose text holds its options, as corrected. What stands around them stays."""
    found = split_options(without_option_tags(original), loosely=True)
    if not found.options:  # Its task gave the options, not its text.
        return new.question
    before, after = (str(found._replace(stem="", tail="", options=each.options)) for each in (old, new))
    head, listed, tail = original.rpartition(before)
    if listed and old.question in head:
        return head.replace(old.question, new.question, 1) + after + tail
    return str(found._replace(stem=new.question, options=new.options))
