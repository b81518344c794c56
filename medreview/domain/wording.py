"""Puts users' text into a flag's one sentence."""

_LONGEST = 60


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text if len(text) <= _LONGEST else text[: _LONGEST - 1] + '…'}”"
