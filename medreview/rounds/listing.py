"""A project's rounds, and the readers who were set aside."""

from dataclasses import dataclass

from medreview.domain.wording import counted
from medreview.rounds.ledger import Ledger
from medreview.rounds.managing import refuse_a_packet
from medreview.rounds.progress import RoundProgress, Work
from medreview.rounds.reading_history import SetAside, readers_set_aside


@dataclass(frozen=True)
class Listing:
    rounds: list[RoundProgress]  # The newest first.
    set_aside: list[SetAside]
    readers: list[str]  # The names of all the others, in a round or not.

    def __str__(self) -> str:
        lines = [str(each) for each in self.rounds] or ["No round has been planned."]
        lines += [f"Set aside: {each.reader.name}. {what_is_left_out(each)}" for each in self.set_aside]
        return "\n".join(lines)


def list_rounds(ledger: Ledger) -> Listing:
    refuse_a_packet(ledger.project)
    names = [each.name for each in ledger.readers.values() if each.id not in ledger.panel.set_aside]
    return Listing(Work(ledger).progress(), readers_set_aside(ledger), names)


def what_is_left_out(aside: SetAside) -> str:
    words = f"Not counted: {counted(aside.reads, 'read')}"
    if aside.item_decisions:
        words += f" and {counted(aside.item_decisions, 'decision')} on evidence"
    return f"{words}. Reason: {aside.why}" if aside.why else f"{words}."
