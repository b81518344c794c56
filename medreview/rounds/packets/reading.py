"""What a reader's window needs from a packet: its briefing, first answers, and Finish."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from medreview.domain.decision import Reader, latest
from medreview.domain.errors import MedReviewError
from medreview.domain.evidence import Item
from medreview.domain.item_outcome import standing_decisions
from medreview.domain.round import FirstAnswer, Round
from medreview.rounds.asked_items import asked_items, scans_of
from medreview.rounds.packets.returns import FINISHED, RETURN_SUFFIX, work_in, write_return
from medreview.settling.items import ItemIndex
from medreview.store.project import Project


@dataclass(frozen=True)
class Briefing:
    reader: Reader
    round: Round  # With the instructions, `answer_first` and `show_flags`.
    practice: list[int]  # The numbers of the practice cases.
    evidence: bool  # The round asks for decisions on the items, and not for reads.


@dataclass(frozen=True)
class LooseItem:
    item: Item
    sample: int  # The number of the first on its scan.


@dataclass(frozen=True)
class LooseEnds:
    """Sample numbers, in the queue's order."""

    skipped: list[int]
    drafts: list[int]
    unread: list[int]  # Every sample with no verdict, the skipped too. A round of evidence asks for none.
    unchecked: list[LooseItem] = field(default_factory=list)
    item_drafts: list[LooseItem] = field(default_factory=list)


def briefing_of(project: Project) -> Briefing | None:
    """None unless the project is a packet."""
    if (packet := project.packet) is None:
        return None
    if not (rounds := [each for each in project.rounds.all() if each.id == packet.round_id]):
        raise MedReviewError(f"{project.path.name} is damaged.")
    practice = project.samples.numbers()[: packet.practice]
    return Briefing(project.decisions.reader_named(""), rounds[0], practice, packet.evidence)


def first_answers(packet: Project) -> dict[str, FirstAnswer]:
    """By sample uid."""
    return {each.sample_uid: each for each in packet.rounds.first_answers()}


def give_first_answer(packet: Project, answer: FirstAnswer) -> None:
    if packet.packet is None:
        raise MedReviewError("First answers are given in a packet.")
    if not answer.answer.strip() and not answer.boxes:
        raise MedReviewError("Give an answer, or draw a box.")
    _, added = packet.rounds.take_in(first_answers=[replace(answer, round_id=packet.packet.round_id)])
    if not added:
        raise MedReviewError("This sample has its first answer, which cannot be changed.")


def loose_ends(packet: Project) -> LooseEnds:
    if packet.packet is None:
        raise MedReviewError("Only a packet can be finished.")
    reader = packet.decisions.reader_named("")
    decided = {each.sample_uid: each for each in latest(packet.decisions.log(reader.id)) if each.verdict}
    drafts, ends = packet.decisions.drafts(reader.id), LooseEnds([], [], [])
    for place in packet.samples.places(packet.samples.numbers()):
        decision, draft = decided.get(place.uid), drafts.get(place.uid)
        if decision is None and not packet.packet.evidence:
            ends.unread.append(place.number)
        if draft and draft.skipped and decision is None:
            ends.skipped.append(place.number)
        if draft and draft.goes_beyond(decision):
            ends.drafts.append(place.number)
    if packet.packet.evidence:
        _add_loose_items(packet, reader, ends)
    return ends


def _add_loose_items(packet: Project, reader: Reader, ends: LooseEnds) -> None:
    index, drafts = ItemIndex(packet), packet.evidence.drafts(reader.id)
    decided = {each.item_id for each in standing_decisions(packet.evidence.log(reader.id))}
    seen: set[str] = set()
    for scan in scans_of(index, packet.samples.numbers()):
        asked = {item.id for item in asked_items(index, [scan])}
        for item in index.items_on(scan).values():
            if item.id in seen:
                continue
            seen.add(item.id)
            if item.id in asked and item.id not in decided:
                ends.unchecked.append(LooseItem(item, index.numbers_on(scan)[0]))
            if item.id in drafts:
                ends.item_drafts.append(LooseItem(item, index.numbers_on(scan)[0]))


def finish(packet: Project, to: Path | None = None) -> Path:
    """Writes the file to send back, by default beside the packet. The reader may go on, and finish again."""
    path = _return_path(to or packet.path)
    write_return(path, replace(work_in(packet), finished=True))
    packet.save_setting(FINISHED, True)
    return path


def send_so_far(packet: Project, to: Path) -> Path:
    """The same file, without saying that the work is done."""
    path = _return_path(to)
    write_return(path, work_in(packet))
    return path


def _return_path(path: Path) -> Path:
    if path.suffix == RETURN_SUFFIX:
        return path
    return path.with_name(path.name.removesuffix(".medreview") + RETURN_SUFFIX)
