"""The option that rejects the others."""

import re

from medreview.domain.sample import Step

NONE_OF_THE_ABOVE = "None of the above"
_NONE_OF_THEM = re.compile(r"\bnone of the", re.IGNORECASE)


def rejects_the_others(option: str) -> bool:
    return _NONE_OF_THEM.search(option) is not None


def trap_ending(answer: str) -> Step:
    """The last step of a question whose true answer is not offered."""
    return Step(text=f"No option says “{answer}”, so the answer is “{NONE_OF_THE_ABOVE}”.")
