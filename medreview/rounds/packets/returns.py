"""A reader's work on its way back, from a whole packet or from the small file that Finish writes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from medreview.domain.decision import Decision
from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import ItemDecision
from medreview.domain.message import Message
from medreview.domain.round import FirstAnswer, Packet
from medreview.rounds.packets.one_file import is_one_file
from medreview.rounds.packets.small_files import read_small_file, write_small_file
from medreview.store.project import Project

RETURN_SUFFIX = ".medreturn"
FINISHED = "finished"


@dataclass(frozen=True)
class ReturnedWork:
    # 2 has what project format 3 adds, and 3 has questions. An older MedReview would drop those unseen.
    format: Literal[1, 2, 3]
    packet: Packet
    fingerprint: str
    finished: bool
    decisions: list[Decision]
    first_answers: list[FirstAnswer]
    item_decisions: list[ItemDecision] = field(default_factory=list)
    questions: list[Message] = field(default_factory=list)


def work_in(packet: Project) -> ReturnedWork:
    if packet.packet is None:
        raise MedReviewError(f"{packet.path.name} is a project, not a reader's packet.")
    finished, fingerprint = bool(packet.setting(FINISHED)), packet.samples.fingerprint()
    work = packet.decisions.log(), packet.rounds.first_answers(), packet.evidence.log()
    questions = [each for each in packet.rounds.messages() if each.is_question]
    return ReturnedWork(3 if questions else 2, packet.packet, fingerprint, finished, *work, questions)


def write_return(path: Path, work: ReturnedWork) -> None:
    write_small_file(path, work)


def read_work(path: Path) -> ReturnedWork:
    """Told apart by their first bytes, since mail programs rename files."""
    if path.is_dir():
        raise MedReviewError(f"{path} is a folder. Name the readers' files in it.")
    if not path.is_file():
        raise MedReviewError(f"There is no packet at {path}.")
    if is_one_file(path):
        raise MedReviewError(
            f"{path.name} is the packet as it went out, with no work. Ask for the file that Finish writes."
        )
    with path.open("rb") as file:
        is_small_file = file.read(2) == b"\x1f\x8b"
    if not is_small_file:
        with Project.open(path, leave_as_it_is=True) as packet:
            return work_in(packet)
    return read_small_file(path, ReturnedWork, "a reader's work")
