"""What a reader asks the lead about a sample, and what the lead replies."""

from dataclasses import dataclass, field
from uuid import uuid4

from medreview.domain.decision import now
from medreview.domain.errors import MedReviewError

LONGEST_MESSAGE = 4000


@dataclass(frozen=True)
class Message:
    """It never changes, so taking messages in is a set union, in the project and in the packet."""

    round_id: str
    reader_id: str  # Whose packet it belongs to, also in a reply.
    entry_uid: str  # The sample's uid in that packet, where a repeat has its own.
    text: str
    replies_to: str | None = None  # The id of a question. None in a question itself.
    id: str = field(default_factory=lambda: str(uuid4()))
    made_at: str = field(default_factory=now)

    @property
    def is_question(self) -> bool:
        return self.replies_to is None


def checked_text(text: str) -> str:
    text = text.strip()
    if not text:
        raise MedReviewError("The message is empty.")
    if len(text) > LONGEST_MESSAGE:
        raise MedReviewError(f"A message can have up to {LONGEST_MESSAGE:,} characters, not {len(text):,}.")
    return text
