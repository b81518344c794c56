"""A served model's settings: those requested, what is sent for a refused one, and how that is recorded.

Only the server's own refusal decides. `max_tokens` is tried first because Ollama knows no other name for
the limit, and would ignore one without a word.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.llm.endpoint import Endpoint

Settings = dict[str, Any]  # By the names in a request. One that is None is not sent.
# Gateways pass OpenAI's sentence on, but often not its `code` and `param`.
_UNSUPPORTED = re.compile(r"Unsupported (?:parameter|value): \W{0,3}(\w+)", re.IGNORECASE)


@dataclass(frozen=True)
class Server:
    endpoint: Endpoint
    model: str
    temperature: float = 0.0
    max_tokens: int = 2048
    concurrency: int = 8
    timeout: float = 300.0  # Seconds for one reply.
    retries: int = 3

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise MedReviewError("Name the model, as the server knows it.")
        limits = {
            "temperature": (self.temperature, 0, 2),
            "number of tokens": (self.max_tokens, 1, 10**6),
            "number of requests at a time": (self.concurrency, 1, 256),
            "time-out": (self.timeout, 0.01, 86_400),
            "number of retries": (self.retries, 0, 10),
        }
        for name, (value, low, high) in limits.items():
            if not low <= value <= high:
                raise MedReviewError(f"The {name} must be from {low:,} to {high:,}.")

    @property
    def sampling(self) -> Settings:
        """The settings that shape a reply, as requested. `as_used` gives those to record."""
        return {"model": self.model, "temperature": self.temperature, "max_tokens": self.max_tokens}


def changes_after(error: object, sent: Settings) -> Settings:
    """What would mend a request that was refused with this error object. Empty if no setting would."""
    refused = None
    if isinstance(error, dict) and error.get("code") in ("unsupported_parameter", "unsupported_value"):
        refused = error.get("param")
    if not refused and (match := _UNSUPPORTED.search(str(error))):
        refused = match[1]
    if refused == "max_tokens" and "max_tokens" in sent:
        return {"max_tokens": None, "max_completion_tokens": sent["max_tokens"]}
    if refused == "temperature" and "temperature" in sent:
        return {"temperature": None}
    return {}


def as_used(settings: Settings, changes: Iterable[Settings]) -> Settings:
    """A record of the settings behind some replies. What was refused moves under `requested`."""
    requested = as_requested(settings)
    changed = {name: value for each in changes for name, value in each.items()}
    if not changed:
        return requested
    refused = {name: requested[name] for name in changed if name in requested}
    return requested | changed | {"requested": refused}


def as_requested(record: Settings) -> Settings:
    """Undoes `as_used`, so that the same command finds its run or dataset again."""
    requested: Settings = record | record.get("requested", {})
    for name in ("requested", "max_completion_tokens"):
        requested.pop(name, None)
    return requested


def notes_on(requested: Settings, changes: list[Settings]) -> list[str]:
    """For the user. `changes` has an entry for each thing that was asked."""
    sentences = {
        "temperature": f"The server refused a temperature of {requested['temperature']:g} and used its own, "
        "so asking again may give other replies.",
        "max_tokens": f"The limit of {requested['max_tokens']:,} tokens was sent as max_completion_tokens, "
        "which counts the model's hidden reasoning too.",
    }
    notes = []
    for name, sentence in sentences.items():
        count = sum(name in each for each in changes)
        if 0 < count < len(changes):
            notes.append(f"{sentence} That holds for {count:,} of {len(changes):,}.")
        elif count:
            notes.append(sentence)
    return notes
