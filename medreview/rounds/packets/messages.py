"""Asks the lead about a sample of a packet, and takes in the file with the replies."""

from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from medreview.domain.errors import MedReviewError
from medreview.domain.message import Message, checked_text
from medreview.domain.round import Packet
from medreview.rounds.packets.small_files import read_small_file
from medreview.store.project import Project

REPLY_SUFFIX = ".medreply"


@dataclass(frozen=True)
class Replies:
    format: Literal[1]
    packet: Packet
    messages: list[Message]  # With the questions, which another copy of the packet may lack.


def ask_the_lead(packet: Project, entry_uid: str, text: str) -> Message:
    if packet.packet is None:
        raise MedReviewError("Questions to the lead are asked in a packet.")
    question = Message(packet.packet.round_id, packet.packet.reader_id, entry_uid, checked_text(text))
    packet.rounds.add_messages([question])
    return question


def take_replies(path: Path, candidates: Iterable[Path]) -> tuple[Path, list[str]]:
    """Into the first of those files that they are for. Returns it, and the uids of the samples with news.

    If nothing is new, it gives every sample with a reply.
    """
    replies = read_small_file(path, Replies, "the lead’s replies")
    target = next((each for each in candidates if _packet_in(each) == replies.packet), None)
    if target is None:
        raise MedReviewError(f"Open the packet that {path.name} is for, and then open this file again.")
    with Project.open(target) as packet:
        held = packet.samples.numbers_by_uid(each.entry_uid for each in replies.messages)
        try:
            check_messages(replies.messages, replies.packet.round_id, replies.packet.reader_id, held)
        except ValueError as error:
            raise MedReviewError(
                f"{path.name} is damaged or was altered. Ask the lead for it again."
            ) from error
        known = {each.id for each in packet.rounds.messages()}
        packet.rounds.add_messages(replies.messages)
    answers = [each for each in replies.messages if not each.is_question]
    news = [each for each in answers if each.id not in known] or answers
    return target, list(dict.fromkeys(each.entry_uid for each in news))


def check_messages(messages: Sequence[Message], round_id: str, reader_id: str, held: Container[str]) -> None:
    """Raises ValueError, since they come in a stranger's file."""
    for each in messages:
        if (each.round_id, each.reader_id) != (round_id, reader_id) or each.entry_uid not in held:
            raise ValueError("a message is not about a sample of this packet")
        try:
            checked_text(each.text)
        except MedReviewError as error:
            raise ValueError("a message is empty or too long") from error


def _packet_in(path: Path) -> Packet | None:
    with suppress(MedReviewError, OSError), Project.open(path, leave_as_it_is=True) as project:
        return project.packet
    return None
