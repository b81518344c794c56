"""A served model, and how it is to be called."""

import math
from dataclasses import dataclass
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.llm.endpoint import Endpoint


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
            if not (math.isfinite(value) and low <= value <= high):
                raise MedReviewError(f"The {name} must be from {low:,} to {high:,}.")

    @property
    def sampling(self) -> dict[str, Any]:
        """The settings that shape a reply, as requested. `settings.as_used` gives those to record."""
        return {"model": self.model, "temperature": self.temperature, "max_tokens": self.max_tokens}
