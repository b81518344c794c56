"""Renames a reader or sets one aside, and ends a round. Nothing here takes a decision out of the log."""

from medreview.domain.decision import Reader
from medreview.domain.errors import MedReviewError
from medreview.domain.panel import Act, RoundState
from medreview.domain.round import Round
from medreview.store.project import Project

SETTING_ASIDE = (
    "Their reads and their decisions on evidence stay in the log, and count in no outcome, figure or export. "
    "A release says so. An identifier that they reported still bars its sample. You can bring them back."
)
CLOSING = (
    "No more reads are awaited. Each sample is decided by the reads that it has, and those with none can be "
    "drawn again. The reads still stand for the unread in the estimate. A late return merges and votes."
)
CANCELLING = (
    "No more reads are awaited, and the round is no longer a random draw. The reads that were made are kept "
    "and decide their own samples, but stand for no others in the estimate. A late return merges and votes."
)


def reader_called(project: Project, name: str) -> Reader:
    refuse_a_packet(project)
    readers = project.decisions.readers()
    reader = project.rounds.panel().find(readers, name)
    if reader is None:
        names = ", ".join(each.name for each in readers) or "none"
        raise MedReviewError(f"There is no reader {name!r}. This project has: {names}.")
    return reader


def round_called(project: Project, name: str) -> Round:
    """By its name or its number. An empty name will do where there is only one."""
    refuse_a_packet(project)
    rounds = [each for each in project.rounds.all() if each.id == each.first_id]
    if not name and len(rounds) == 1:
        return rounds[0]
    for each in rounds:
        if each.name.casefold() in (name.strip().casefold(), f"round {name.strip()}"):
            return each
    problem = f"There is no round {name!r}." if name else "Say which round."
    raise MedReviewError(f"{problem} This project has: {', '.join(each.name for each in rounds) or 'none'}.")


def last_readers(project: Project) -> list[Reader]:
    """Of the newest round, without those who were set aside, or whose samples went to another."""
    rounds = project.rounds.all()
    firsts = [each.id for each in rounds if each.id == each.first_id]
    parts = {each.id: each for each in rounds if each.first_id in firsts[-1:]}
    ids = {each.reader_id for each in project.rounds.assignments() if each.round_id in parts}
    gone = {each.design.get("relieves") for each in parts.values()}.union(project.rounds.panel().set_aside)
    return [each for each in project.decisions.readers() if each.id in ids - gone]


def refuse_a_packet(project: Project) -> None:
    if project.packet:
        raise MedReviewError(f"{project.path.name} is a reader's packet. Rounds are in the lead's project.")


def rename_reader(project: Project, old: str, new: str) -> str:
    reader, name = reader_called(project, old), " ".join(new.split())
    if not name:
        raise MedReviewError("A reader needs a name.")
    other = project.rounds.panel().find(project.decisions.readers(), name)
    if other and other.id != reader.id:
        raise MedReviewError(f"{name!r} is or was the name of another reader. Choose a different one.")
    if name != reader.name:
        project.rounds.rename(reader, name)
    return f"{reader.name} is now {name}. Packets that are out keep the old name, and merge under the new."


def set_aside(project: Project, name: str, why: str = "") -> str:
    reader = reader_called(project, name)
    if reader.id in project.rounds.panel().set_aside:
        raise MedReviewError(f"{reader.name} is already set aside.")
    project.rounds.change(Act.SET_ASIDE, reader.id, why.strip())
    return f"{reader.name} is set aside. {SETTING_ASIDE}"


def bring_back(project: Project, name: str) -> str:
    reader = reader_called(project, name)
    if reader.id not in project.rounds.panel().set_aside:
        raise MedReviewError(f"{reader.name} is not set aside.")
    project.rounds.change(Act.BRING_BACK, reader.id)
    return f"The decisions of {reader.name} count again."


def close_round(project: Project, name: str) -> str:
    return f"{_move(project, name, Act.CLOSE, RoundState.CLOSED)} {CLOSING}"


def cancel_round(project: Project, name: str) -> str:
    return f"{_move(project, name, Act.CANCEL, RoundState.CANCELLED)} {CANCELLING}"


def reopen_round(project: Project, name: str) -> str:
    return f"{_move(project, name, Act.REOPEN, RoundState.OPEN)} Its samples wait for their planned reads."


def _move(project: Project, name: str, act: Act, state: RoundState) -> str:
    round_ = round_called(project, name)
    if project.rounds.panel().state_of(round_) is state:
        raise MedReviewError(f"{round_.name} is already {state}.")
    project.rounds.change(act, round_.id)
    return f"{round_.name} is {state}."
