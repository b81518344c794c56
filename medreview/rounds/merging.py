"""Takes readers' packets into the lead's project, all of them or none."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from medreview.domain.decision import latest
from medreview.domain.errors import MedReviewError
from medreview.domain.progress import Progress, no_progress
from medreview.rounds.merge_checks import Merge
from medreview.rounds.packets.returns import RETURN_SUFFIX, read_work
from medreview.runtime.thread_tuning import as_background_work
from medreview.store.project import Project

__all__ = ["RETURN_SUFFIX", "MergeReport", "PacketState", "merge_packets"]


@dataclass(frozen=True)
class PacketState:
    file: str
    reader: str
    read: int
    assigned: int
    finished: bool


@dataclass(frozen=True)
class MergeReport:
    added: int
    first_answers: int
    packets: list[PacketState]

    def __str__(self) -> str:
        lines = [
            f"{each.reader}: {each.read} of {each.assigned} read{', finished' if each.finished else ''}."
            for each in self.packets
        ]
        answers = f" New first answers: {self.first_answers}." if self.first_answers else ""
        return "\n".join([*lines, f"New decisions: {self.added}.{answers}"])


def merge_packets(project: Project, paths: Sequence[Path], progress: Progress = no_progress) -> MergeReport:
    if project.packet:
        raise MedReviewError(f"{project.path.name} is a reader's packet. Name the lead's project first.")
    names, states = {reader.id: reader.name for reader in project.decisions.readers()}, []
    with as_background_work():
        merge = Merge(project)
        for done, path in enumerate(paths):
            progress(f"Reading {path.name}", done, len(paths))
            try:
                work = read_work(path)
            except MedReviewError as error:
                named = str(error) if path.name in str(error) else f"{path.name}: {error}"
                raise MedReviewError(f"{named} Nothing was merged.") from error
            given = merge.add(path.name, work)
            assigned = set(given.uids())
            read = assigned.intersection(each.sample_uid for each in latest(work.decisions) if each.verdict)
            states.append(
                PacketState(str(path), names[given.reader_id], len(read), len(assigned), work.finished)
            )
        progress("Merging", len(paths), len(paths))
        return MergeReport(*merge.commit(), states)
