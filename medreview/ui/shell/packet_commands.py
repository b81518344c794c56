"""What a reader with a packet needs beside the review: the instructions, and Finish."""

from pathlib import Path

from medreview.domain.sample_filter import SampleFilter
from medreview.review.filtering import TO_DO
from medreview.review.loop import Review
from medreview.rounds.packets.reading import LooseEnds, LooseItem, briefing_of, finish, loose_ends
from medreview.rounds.packets.returns import RETURN_SUFFIX
from medreview.ui.widgets.basic import ask, offer_to_open, tell
from medreview.ui.widgets.file_dialogs import ask_new_file
from medreview.ui.widgets.services import Services

_IDS_LISTED = 12


class PacketCommands:
    def __init__(self, services: Services, review: Review) -> None:
        self._services, self._review = services, review
        self._packet = review.work.project

    def show_instructions(self) -> None:
        briefing = briefing_of(self._packet)
        if briefing is None:
            return
        parts = [f"{briefing.round.name}, for {briefing.reader.name}."]
        if briefing.round.instructions:
            parts.append(briefing.round.instructions)
        if briefing.evidence:
            parts.append(
                "Check each case’s masks and findings in the Evidence tab: approve, mend or reject each one. "
                "The questions need no verdict."
            )
        if briefing.practice:
            parts.append(f"Practice cases come first ({len(briefing.practice)}), and do not count.")
        if briefing.round.answer_first:
            parts.append("Give your own answer first. Then the sample’s answer shows, and you judge it.")
        parts.append(
            "Each verdict is saved at once, so you can stop and go on later. At the end, choose Finish, "
            f"at the top. {self._services.actions.key('instructions')} shows this again."
        )
        tell(self._services.dialog_parent, "Instructions", "\n\n".join(parts))

    def finish(self) -> None:
        """Lists what is unfinished, then writes the file to send back."""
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
        items = {"Evidence not yet checked": ends.unchecked, "Edits not yet approved": ends.item_drafts}
        lines += [f"{name} ({len(loose)}): {self._names(loose)}" for name, loose in items.items() if loose]
        if not lines:
            self._write()
            return
        ask(
            self._services.dialog_parent,
            "Finish",
            "\n\n".join([*lines, "These will not count. You can finish again later."]),
            {"Show them": lambda: self._show(ends), "Finish anyway": self._write},
            default="Show them",
        )

    def _show(self, ends: LooseEnds) -> None:
        loose = [*ends.item_drafts, *ends.unchecked]
        if loose:
            self._review.items.turn_to(evidence=True)
            self._review.items.go_to(loose[0].item, loose[0].sample)
        else:
            self._review.items.turn_to(evidence=False)
            self._review.set_filter(SampleFilter(state=TO_DO if ends.unread else "draft"))

    def _names(self, loose: list[LooseItem]) -> str:
        names = [each.item.name.replace("_", " ") for each in loose[:_IDS_LISTED]]
        if len(loose) > _IDS_LISTED:
            names.append("…")
        return ", ".join(names)

    def _write(self) -> None:
        parent, suggestion = self._services.dialog_parent, self._packet.path.with_suffix(RETURN_SUFFIX)
        kinds = f"Finished work (*{RETURN_SUFFIX})"
        if path := ask_new_file(parent, "Save the file to send back", suggestion, kinds):
            self._services.job_status.run(
                "Finishing",
                lambda _: finish(self._packet, path),
                self._written,
                lambda problem: tell(parent, "Not written", problem),
            )

    def _written(self, path: Path) -> None:
        text = f"Send this file to the study lead:\n\n{path}"
        offer_to_open(self._services.dialog_parent, "Finished", text, "Open its folder", path.parent)

    def _ids(self, numbers: list[int]) -> str:
        ids = [self._review.work.sample(number).sample.id for number in numbers[:_IDS_LISTED]]
        if len(numbers) > _IDS_LISTED:
            ids.append("…")
        return ", ".join(ids)
