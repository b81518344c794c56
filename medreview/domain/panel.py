"""What a lead did to readers and rounds. Changes are only ever appended, and the last one stands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

from medreview.domain.decision import Decision, Kind, Reader, latest, now
from medreview.domain.evidence import ItemDecision
from medreview.domain.outcome import reports_an_identifier
from medreview.domain.round import Round


class Act(StrEnum):
    RENAME = "rename"
    SET_ASIDE = "set aside"
    BRING_BACK = "bring back"
    CLOSE = "close"
    CANCEL = "cancel"
    REOPEN = "reopen"


class RoundState(StrEnum):
    OPEN = "open"
    CLOSED = "closed"  # No more reads are awaited, and it stays the draw that it was.
    CANCELLED = "cancelled"  # Likewise, but it is no draw: its reads count only for themselves.


_STATE_AFTER = {Act.CLOSE: RoundState.CLOSED, Act.CANCEL: RoundState.CANCELLED, Act.REOPEN: RoundState.OPEN}


@dataclass(frozen=True)
class PanelChange:
    act: Act
    subject: str  # A reader's id, or a round's.
    note: str = ""  # The name that a renamed reader had, or why one was set aside.
    made_at: str = field(default_factory=now)


@dataclass(frozen=True)
class Panel:
    set_aside: dict[str, PanelChange] = field(default_factory=dict)  # By reader id.
    former_names: dict[str, str] = field(default_factory=dict)  # A reader's id, by such a name in lower case.
    states: dict[str, RoundState] = field(default_factory=dict)  # By round id.

    @classmethod
    def after(cls, changes: Iterable[PanelChange]) -> Self:
        panel = cls()
        for change in changes:
            if change.act is Act.RENAME:
                panel.former_names[change.note.casefold()] = change.subject
            elif change.act is Act.SET_ASIDE:
                panel.set_aside[change.subject] = change
            elif change.act is Act.BRING_BACK:
                panel.set_aside.pop(change.subject, None)
            else:
                panel.states[change.subject] = _STATE_AFTER[change.act]
        return panel

    def find(self, readers: Sequence[Reader], name: str) -> Reader | None:
        """Who has that name, in any letter case, or else who had it."""
        wanted = " ".join(name.split()).casefold()
        found = [each for each in readers if each.name.casefold() == wanted]
        found += [each for each in readers if each.id == self.former_names.get(wanted)]
        return found[0] if found else None

    def state_of(self, round_: Round) -> RoundState:
        return self.states.get(round_.first_id, RoundState.OPEN)

    def voting(self, decisions: Iterable[Decision]) -> list[Decision]:
        """The latest ones, without those of readers who were set aside.

        Their report of an identifier still bars its sample. It stays as a repeat, which has no vote.
        """
        kept = []
        for each in latest(decisions):
            if each.reader_id not in self.set_aside:
                kept.append(each)
            elif reports_an_identifier(each):
                kept.append(replace(each, kind=Kind.REPEAT))
        return kept

    def voting_on_items(self, decisions: Iterable[ItemDecision]) -> list[ItemDecision]:
        return [each for each in decisions if each.reader_id not in self.set_aside]
