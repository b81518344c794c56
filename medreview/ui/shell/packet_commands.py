"""What a reader with a packet needs beside the review: the instructions, and Finish."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from medreview.domain.sample_filter import SampleFilter
from medreview.review.loop import Review
from medreview.review.queue import TO_DO
from medreview.rounds.merging import RETURN_SUFFIX
from medreview.rounds.packets.reading import briefing_of, finish, loose_ends
from medreview.ui.widgets.basic import ask, offer_to_open, tell

if TYPE_CHECKING:
    from medreview.ui.shell.project_commands import ProjectCommands

_IDS_LISTED = 12


class PacketCommands:
    def __init__(self, projects: "ProjectCommands", review: Review) -> None:
        self._projects, self._window, self._review = projects, projects.window, review
        self._packet = review.work.project

    def show_instructions(self) -> None:
        if briefing := briefing_of(self._packet):
            key = self._window.services.actions.key
            parts = (
                f"{briefing.round.name}, for {briefing.reader.name}.",
                briefing.round.instructions,
                f"Practice cases come first ({len(briefing.practice)}), and do not count."
                * bool(briefing.practice),
                "Give your own answer first. Then the sample’s answer shows, and you judge it."
                * briefing.round.answer_first,
                "Each verdict is saved at once, so you can stop and go on later. At the end, choose Finish, "
                f"at the top right. {key('instructions')} shows this again.",
            )
            tell(self._window, "Instructions", "\n\n".join(filter(None, parts)))

    def finish(self) -> None:
        if not self._projects.may_leave():
            return
        ends = loose_ends(self._packet)
        unseen = [number for number in ends.unread if number not in ends.skipped]
        lists = {
            "Skipped": ends.skipped,
            "Drafts that no verdict has saved": ends.drafts,
            "No verdict yet": unseen,
        }
        lines = [
            f"{name} ({len(numbers)}): {self._ids(numbers)}" for name, numbers in lists.items() if numbers
        ]
        if not lines:
            self._write()
            return
        unfinished = SampleFilter(state=TO_DO if ends.unread else "draft")
        ask(
            self._window,
            "Finish",
            "\n\n".join([*lines, "These will not count. You can finish again later."]),
            {"Show them": lambda: self._review.set_filter(unfinished), "Finish anyway": self._write},
            default="Show them",
        )

    def _write(self) -> None:
        title, suggestion = "Save the file to send back", str(self._packet.path.with_suffix(RETURN_SUFFIX))
        name, _ = QFileDialog.getSaveFileName(
            self._window, title, suggestion, f"Finished work (*{RETURN_SUFFIX})"
        )
        if name:
            self._window.job_status.run(
                "Finishing",
                lambda _: finish(self._packet, Path(name)),
                self._written,
                lambda problem: tell(self._window, "Not written", problem),
            )

    def _written(self, path: Path) -> None:
        text = f"Send this file to the study lead:\n\n{path}"
        offer_to_open(self._window, "Finished", text, "Open its folder", path.parent)

    def _ids(self, numbers: list[int]) -> str:
        ids = [self._review.work.sample(number).sample.id for number in numbers[:_IDS_LISTED]]
        return ", ".join(ids) + ", …" * (len(numbers) > _IDS_LISTED)
