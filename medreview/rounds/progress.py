"""How much of their packet each reader has sent back."""

from dataclasses import dataclass

from medreview.domain.decision import Kind, Reader, latest
from medreview.store.project import Project


@dataclass(frozen=True)
class ReaderProgress:
    round: str
    reader: Reader
    read: int
    assigned: int
    finished: bool


def round_progress(project: Project) -> list[ReaderProgress]:
    rounds = {each.id: each.name for each in project.rounds.all()}
    readers = {each.id: each for each in project.decisions.readers()}
    standing = (
        each for each in latest(project.decisions.log()) if each.verdict and each.kind is Kind.INDEPENDENT
    )
    read = {(each.reader_id, each.sample_uid) for each in standing}
    rows = [
        ReaderProgress(
            rounds[given.round_id],
            readers[given.reader_id],
            sum((given.reader_id, uid) in read for uid in given.uids()),
            len(given.uids()),
            given.finished,
        )
        for given in project.rounds.assignments()
    ]
    return sorted(rows, key=lambda each: (each.round, each.reader.name.casefold()))
