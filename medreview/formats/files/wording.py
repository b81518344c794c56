"""Whether a text reads as a question, for files whose names do not say where their questions are."""

import re
from collections.abc import Callable, Sequence
from typing import Any

_OPENING = re.compile(r"(what|which|where|when|why|who|how|is|are|was|were|does|do|did|can|describe) ", re.I)
_MARK = re.compile(r"[?\uff1f](\s|$|[A-Z(<])")  # Not that of a web address.
_WORDS_IN_A_SENTENCE = 8


def asks(value: Any) -> bool:
    return isinstance(value, str) and bool(_OPENING.match(value.lstrip()) or _MARK.search(value))


def may_ask(value: Any) -> bool:
    """An exam's question is often a sentence that its options complete."""
    return asks(value) or (isinstance(value, str) and value.strip().count(" ") + 1 >= _WORDS_IN_A_SENTENCE)


def share(test: Callable[[Any], object], values: Sequence[Any]) -> float:
    return sum(bool(test(value)) for value in values) / max(1, len(values))
