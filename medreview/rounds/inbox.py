"""The lead's inbox: readers' questions, the replies to them, and the files that take those back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from medreview.domain.errors import MedReviewError
from medreview.domain.message import Message, checked_text
from medreview.domain.round import Purpose
from medreview.domain.wording import quoted
from medreview.rounds.managing import refuse_a_packet
from medreview.rounds.packets.messages import REPLY_SUFFIX, Replies
from medreview.rounds.packets.small_files import write_small_file
from medreview.rounds.planning import packet_name
from medreview.rounds.planting.wrong_answers import with_wrong_answer
from medreview.stats.sampling import grouped_by
from medreview.store.project import Project
from medreview.store.samples import StoredSample

_WRITTEN = "replies written"  # The ids of those that have gone into a file.
_DO_NOT_TELL = {
    Purpose.PLANTED: "This answer was planted: the reader saw {0}. Do not tell them so.",
    Purpose.FILLER: "It stands beside a planted answer, and its verdict does not count. Do not tell them so.",
    Purpose.REPEAT: "The reader had it as a hidden repeat. Do not tell them so.",
}


@dataclass(frozen=True)
class Thread:
    number: int  # From 1, in the order in which the questions came in.
    question: Message
    reader: str
    round: str
    stored: StoredSample
    purpose: Purpose
    replies: list[Message]

    @property
    def caution(self) -> str:
        sample = self.stored.sample
        if self.purpose is Purpose.PLANTED:
            sample = with_wrong_answer(sample, self.stored.uid) or sample
        return _DO_NOT_TELL.get(self.purpose, "").format(quoted(sample.given_answer))

    def to_record(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "reader": self.reader,
            "round": self.round,
            "sample": self.stored.sample.id,
            "dataset": self.stored.dataset.name,
            "planted": self.purpose is Purpose.PLANTED,
            "question": self.question.text,
            "asked_at": self.question.made_at,
            "replies": [each.text for each in self.replies],
        }

    def __str__(self) -> str:
        lines = [f"{self.number}. {self.reader}, {self.round}, on {self.stored.sample.id}:"]
        lines += [self.question.text, self.caution, *(f"Reply: {each.text}" for each in self.replies)]
        return "\n   ".join(filter(None, lines))


@dataclass(frozen=True)
class Inbox:
    threads: list[Thread]  # Those that wait for a reply come first.
    unwritten: int  # Replies that are in no file yet.

    @property
    def waiting(self) -> int:
        return sum(not each.replies for each in self.threads)

    @property
    def to_do(self) -> str:
        """Empty if there is nothing."""
        parts = {"Questions that wait for your reply": self.waiting, "Replies still to send": self.unwritten}
        return " ".join(f"{name}: {count:,}." for name, count in parts.items() if count)

    def to_record(self) -> dict[str, Any]:
        questions = [each.to_record() for each in self.threads]
        return {"waiting": self.waiting, "unwritten": self.unwritten, "questions": questions}

    def __str__(self) -> str:
        return "\n".join([*map(str, self.threads), self.to_do or "No question waits."])


def inbox_of(project: Project) -> Inbox:
    refuse_a_packet(project)
    messages = project.rounds.messages()
    if not messages:
        return Inbox([], 0)
    replies = grouped_by(messages, lambda each: each.replies_to)
    questions = replies.pop(None, [])
    asking = {(each.round_id, each.reader_id) for each in questions}
    entries = {
        (each.round_id, each.reader_id): each.by_entry_uid()
        for each in project.rounds.assignments()
        if (each.round_id, each.reader_id) in asking
    }
    about = [entries[each.round_id, each.reader_id][each.entry_uid] for each in questions]
    number_of = project.samples.numbers_by_uid(uid for uid, _ in about)
    samples = project.samples.each([number_of[uid] for uid, _ in about])
    readers, rounds = _names(project)
    threads = [
        Thread(at, asked, readers[asked.reader_id], rounds[asked.round_id], stored, why, replies[asked.id])
        for at, (asked, stored, (_, why)) in enumerate(zip(questions, samples, about, strict=True), 1)
    ]
    written = set(project.setting(_WRITTEN) or ())
    unwritten = sum(not each.is_question and each.id not in written for each in messages)
    return Inbox(sorted(threads, key=lambda each: bool(each.replies)), unwritten)


def reply(project: Project, number: int, text: str) -> None:
    threads = {each.number: each for each in inbox_of(project).threads}
    if number not in threads:
        raise MedReviewError(f"There is no question {number}. The inbox holds {len(threads):,}.")
    asked = threads[number].question
    answer = Message(asked.round_id, asked.reader_id, asked.entry_uid, checked_text(text), asked.id)
    project.rounds.add_messages([answer])


def write_replies(project: Project, folder: Path) -> list[Path]:
    """A file for each packet with new replies, or with none new, for each that has any.

    It holds all of that packet's so far, so it may take the place of an earlier one.
    """
    refuse_a_packet(project)
    messages, written = project.rounds.messages(), set(project.setting(_WRITTEN) or ())
    replies = [each for each in messages if not each.is_question]
    if not replies:
        raise MedReviewError("There is no reply to send yet.")
    news = [each for each in replies if each.id not in written] or replies
    wanted = {(each.round_id, each.reader_id) for each in news}
    by_packet = grouped_by(messages, lambda each: (each.round_id, each.reader_id))
    (readers, rounds), files = _names(project), []
    for given in project.rounds.assignments():
        whose = given.round_id, given.reader_id
        if whose in wanted:
            name = f"Replies for {packet_name(readers[given.reader_id])} - {rounds[given.round_id]}"
            files.append(folder / f"{name}{REPLY_SUFFIX}")
            write_small_file(files[-1], Replies(1, given.packet(project.id), by_packet[whose]))
    project.save_setting(_WRITTEN, [each.id for each in replies])
    return files


def _names(project: Project) -> tuple[dict[str, str], dict[str, str]]:
    """Of the readers and of the rounds, by id."""
    readers = {each.id: each.name for each in project.decisions.readers()}
    return readers, {each.id: each.name for each in project.rounds.all()}
