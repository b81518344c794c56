"""What a training is asked to do."""

import math
from dataclasses import dataclass

from medreview.domain.errors import MedReviewError

PRECISIONS = ("bfloat16", "float32")


@dataclass(frozen=True)
class TrainSettings:
    """Each field has the name of its flag."""

    base: str  # A model's name on the Hugging Face Hub, or its folder.
    release: str | None = None  # None: the newest.
    task: tuple[str, ...] = ()  # With none, all together.
    without_traces: bool = False
    pixels: int = 768
    slices: int = 8
    epochs: int = 1
    batch: int = 8  # Samples in one step, over all GPUs.
    learning_rate: float = 1e-4
    rank: int = 16
    precision: str = "bfloat16"
    seed: int = 0
    save_every: int = 100  # Steps.
    max_tokens: int = 1024

    def __post_init__(self) -> None:
        if not self.base.strip():
            raise MedReviewError("Name the model to tune with --base.")
        for name in ("epochs", "batch", "rank", "save_every", "max_tokens"):
            if getattr(self, name) < 1:
                raise MedReviewError(f"{flag_of(name)} must be 1 or more.")
        if not (1 <= self.slices <= 256 and 32 <= self.pixels <= 4096):
            raise MedReviewError("Give 1 to 256 slices, and 32 to 4,096 pixels.")
        if not (math.isfinite(self.learning_rate) and self.learning_rate > 0):
            raise MedReviewError("The learning rate must be above 0, such as 0.0001.")
        if not 0 <= self.seed < 2**32:
            raise MedReviewError(f"The seed must be from 0 to {2**32 - 1}.")
        if self.precision not in PRECISIONS:
            raise MedReviewError(f"The precision must be {' or '.join(PRECISIONS)}.")


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"
