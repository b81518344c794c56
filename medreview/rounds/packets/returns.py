"""A reader's work on its way back, from a whole packet or from the small file that Finish writes."""

import gzip
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from medreview.domain.decision import Decision
from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import ItemDecision
from medreview.domain.round import FirstAnswer, Packet
from medreview.runtime.unfinished_folder import unfinished_folder
from medreview.store.errors import refuse_newer_values
from medreview.store.project import Project

RETURN_SUFFIX = ".medreturn"
FINISHED = "finished"
_LARGEST_UNPACKED = 256 * 1024**2


@dataclass(frozen=True)
class ReturnedWork:
    format: Literal[1, 2]  # 2 has what project format 3 adds, which an older MedReview would drop unseen.
    packet: Packet
    fingerprint: str
    finished: bool
    decisions: list[Decision]
    first_answers: list[FirstAnswer]
    item_decisions: list[ItemDecision] = field(default_factory=list)


def work_in(packet: Project) -> ReturnedWork:
    if packet.packet is None:
        raise MedReviewError(f"{packet.path.name} is a project, not a reader's packet.")
    finished, fingerprint = bool(packet.setting(FINISHED)), packet.samples.fingerprint()
    work = packet.decisions.log(), packet.rounds.first_answers(), packet.evidence.log()
    return ReturnedWork(2, packet.packet, fingerprint, finished, *work)


def write_return(path: Path, work: ReturnedWork) -> None:
    with unfinished_folder(path.parent) as unfinished:
        whole = unfinished / "work"
        whole.write_bytes(gzip.compress(to_json(work), mtime=0))
        whole.replace(path)


def read_work(path: Path) -> ReturnedWork:
    """Told apart by their first bytes, since mail programs rename files."""
    if path.is_dir():
        raise MedReviewError(f"{path} is a folder. Name the readers' files in it.")
    if not path.is_file():
        raise MedReviewError(f"There is no packet at {path}.")
    with path.open("rb") as file:
        is_small_file = file.read(2) == b"\x1f\x8b"
    if not is_small_file:
        with Project.open(path, leave_as_it_is=True) as packet:
            return work_in(packet)
    try:
        with gzip.open(path) as unpacked:
            return TypeAdapter(ReturnedWork).validate_json(unpacked.read(_LARGEST_UNPACKED))
    except (ValidationError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        if isinstance(error, ValidationError):
            refuse_newer_values(error, path.name)
        problem = "It is damaged or cut short"
        raise MedReviewError(f"{path.name} cannot be read as a reader's work. {problem}.") from error
