"""Answers and options inside tags, as files for reinforcement learning write them."""

import re

from medreview.formats.files.source import Fields

_ANSWER = re.compile(r"<answer>\s*(.*?)\s*</answer>", re.DOTALL | re.IGNORECASE)
_BOXED = re.compile(r"\s*\$?\\boxed\{([^{}]*)\}\$?\s*")
_THOUGHT = re.compile(r"<(think|thinking|reasoning)>(.*?)</\1>", re.DOTALL | re.IGNORECASE)
_AROUND_OPTIONS = re.compile(r"\s*</?(?:question|options|choices)>\s*", re.IGNORECASE)
_OPTIONS_END = re.compile(r"</(?:options|choices)>", re.IGNORECASE)
_IMAGE_MARK = re.compile(r"^\s*(?:<image>\s*)+|(?:\s*<image>)+\s*$")


def tagged_answer(text: str) -> re.Match[str] | None:
    """Its first group is the answer."""
    return _ANSWER.search(text) or _BOXED.fullmatch(text)


def take_out_of_tags(sample: Fields) -> None:
    """What was thought before the answer becomes the trace."""
    text = sample["answer"]
    found = tagged_answer(text)
    if not found:
        return
    sample["answer"] = found[1].strip()
    lines = (line.strip() for _, thought in _THOUGHT.findall(text) for line in thought.splitlines())
    steps = [{"text": line} for line in lines if line]
    if steps:
        sample["trace"] = steps
    if isinstance(sample.get("question"), str):
        sample["question"] = _IMAGE_MARK.sub("", sample["question"])


def without_option_tags(question: str) -> str:
    """What follows the options' closing tag is an instruction, and no part of the last option."""
    end = _OPTIONS_END.search(question) if "</" in question else None
    return _AROUND_OPTIONS.sub("\n", question[: end.start()]).strip() if end else question
