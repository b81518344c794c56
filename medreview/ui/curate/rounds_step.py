"""Each round with its readers' progress, and what a lead can do when a round does not go to plan."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout, QLayout, QMenu, QToolButton, QWidget

from medreview.checking.handing_out import prepare_handover
from medreview.checking.updating import current_ledger
from medreview.domain.outcome import Rule
from medreview.domain.panel import RoundState
from medreview.domain.round import Sequel
from medreview.domain.wording import counted
from medreview.rounds import managing
from medreview.rounds.handing_over import Handover, packets_again
from medreview.rounds.listing import Listing, list_rounds, what_is_left_out
from medreview.rounds.planning import Panellist
from medreview.rounds.progress import ReaderProgress, RoundProgress
from medreview.ui.curate.bars import PartsBar
from medreview.ui.curate.packet_writing import confirm_and_write
from medreview.ui.curate.reader_dialog import ReaderDialog
from medreview.ui.curate.step import CurateStep
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import (
    STRETCH,
    ask,
    column,
    divider,
    frame,
    label,
    menu_button,
    push_button,
    row,
    show_text,
)
from medreview.ui.widgets.forms import card
from medreview.ui.widgets.open_project import OpenProject
from medreview.ui.widgets.services import Services

_Choices = dict[str, Callable[[], object]]
_ASKING = {  # A dialog's title, and its purpose.
    Sequel.ADDED: ("Add a reader", "They get as large a share of {round} as the others."),
    Sequel.REPLACED: ("Replace a reader", "The new reader gets all that {source} was given in {round}."),
    Sequel.HANDED_OVER: ("Hand over", "Another reader gets what still waits for {source} in {round}."),
    Sequel.THIRD_READ: ("Ask for a third read", "They read, blind, what two readers of {round} disagree on."),
}


class RoundsStep(CurateStep):
    title, icon_name = "Rounds", "list-numbers"
    plan_wanted = Signal()
    votes_changed = Signal()

    def __init__(self, services: Services, opened: OpenProject) -> None:
        super().__init__(services, opened)
        self.status, self.cards = label(role="secondary", wrap=True), QWidget()
        self._column = column(self.status, self.cards, spacing=16)
        self._names: list[str] = []
        self.lay_out(
            "Progress counts what has been merged. Nothing here deletes a decision, and late returns "
            "always merge.",
            self._column,
        )

    def refresh(self) -> None:
        project = self.project
        self._say("Counting…")
        self.reading.start(
            lambda progress: list_rounds(current_ledger(project, Rule.UNANIMOUS, progress)),
            self._show,
            self._say,
        )

    def _say(self, text: str) -> None:
        show_text(self.status, text)
        self.cards.hide()

    def _show(self, listing: Listing) -> None:
        self._names = listing.readers
        cards = [self._round_card(each) for each in listing.rounds]
        if not cards:
            plan = row(push_button("Plan a round", self.plan_wanted.emit, "primary"), STRETCH)
            cards.append(card("No round has been planned", plan))
        if listing.set_aside:
            cards.append(self._set_aside_card(listing))
        in_rounds = {reader.name for each in listing.rounds for reader in each.readers}
        if others := [name for name in listing.readers if name not in in_rounds]:
            lines = [_line(label(name, wrap=True), _menu(self._for_reader(name))) for name in others]
            cards.append(card("Readers in no round", *lines))
        old, self.cards = self.cards, QWidget()
        self.cards.setLayout(column(*cards, spacing=16))
        self._column.replaceWidget(old, self.cards)
        old.hide()
        old.deleteLater()
        self.cards.show()
        show_text(self.status, "")

    def _round_card(self, round_: RoundProgress) -> QFrame:
        grid = QGridLayout()
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(0)
        grid.setColumnStretch(0, 2)
        grid.setColumnStretch(1, 3)
        for place, reader in enumerate(round_.readers):
            at, colour = 2 * place + 1, theme.QUIET if reader.set_aside else theme.ACCENT
            grid.addWidget(divider(), at - 1, 0, 1, 5)
            grid.setRowMinimumHeight(at, theme.scaled(44))
            grid.addWidget(label(reader.name, wrap=True), at, 0)
            parts = [(reader.done, colour), (reader.given - reader.done, theme.BORDER)]
            grid.addWidget(PartsBar(parts, 4), at, 1)
            grid.addWidget(label(reader.summary, "secondary"), at, 2)
            if reader.to_hand_over:
                hand_over = partial(self._ask_who, Sequel.HANDED_OVER, round_.name, reader.name)
                grid.addWidget(push_button(f"Hand over {reader.to_hand_over:,}…", hand_over), at, 3)
            grid.addWidget(_menu(self._for_reader_in(round_, reader)), at, 4)
        return card(
            f"{round_.name}, {round_.state}",
            grid,
            *self._findings(round_),
            purpose=round_.summary,
            corner=_menu(self._for_round(round_), "Change the round"),
        )

    def _findings(self, round_: RoundProgress) -> list[QFrame]:
        found = []
        if round_.stranded:
            words = (
                f"Nobody is left to complete {counted(round_.stranded, round_.asks_for)}. Hand them over, "
                "or close the round so that the reads which are in decide."
            )
            close = push_button("Close the round…", partial(self._close, round_.name))
            found.append(frame(_line(label(words, wrap=True), close, margin=12), tone="amber"))
        if round_.split:
            words = f"Two readers disagree on {counted(round_.split, round_.asks_for)}."
            third = push_button(
                "Ask for a third read…", partial(self._ask_who, Sequel.THIRD_READ, round_.name)
            )
            found.append(frame(_line(label(words, wrap=True), third, margin=12)))
        return found

    def _set_aside_card(self, listing: Listing) -> QFrame:
        lines = []
        for each in listing.set_aside:
            name = each.reader.name
            words = column(label(name, wrap=True), label(what_is_left_out(each), "caption", wrap=True))
            lines.append(
                _line(words, push_button("Bring back", partial(self._change, managing.bring_back, name)))
            )
        return card("Set aside", *lines)

    def _for_round(self, round_: RoundProgress) -> _Choices:
        name = round_.name
        if not round_.is_open:
            choices: _Choices = {"Reopen": partial(self._change, managing.reopen_round, name)}
        else:
            choices = {
                "Add a reader…": partial(self._ask_who, Sequel.ADDED, name),
                "Close…": partial(self._close, name),
            }
        if round_.state != RoundState.CANCELLED:
            choices["Cancel…"] = partial(self._cancel, name)
        return choices

    def _for_reader(self, name: str) -> _Choices:
        return {"Rename…": partial(self._rename, name), "Set aside…": partial(self.set_aside, name)}

    def _for_reader_in(self, round_: RoundProgress, reader: ReaderProgress) -> _Choices:
        choices = self._for_reader(reader.name)
        if reader.set_aside:
            del choices["Set aside…"]
            choices["Bring back"] = partial(self._change, managing.bring_back, reader.name)
        if round_.is_open:
            choices["Replace…"] = partial(self._ask_who, Sequel.REPLACED, round_.name, reader.name)
            choices["Write their packet again…"] = partial(self._write_again, round_.name, reader.name)
        return choices

    def _ask_who(self, sequel: Sequel, round_name: str, source: str = "") -> None:
        project, (title, purpose) = self.project, _ASKING[sequel]
        images = QCheckBox("Send the images too, without identifying headers")
        images.setChecked(managing.round_called(project, round_name).design.get("one_file", False))
        purpose = purpose.format(round=round_name, source=source)
        dialog = ReaderDialog(self, title, purpose, "Reader’s name", "Next", images)
        dialog.want_a_name([name for name in self._names if name != source])

        def plan(name: str) -> None:
            handover = Handover(sequel, Panellist(name), round_name, source)
            confirm_and_write(
                self, lambda progress: [prepare_handover(project, handover, progress)], images.isChecked()
            )

        dialog.ask(plan)

    def _write_again(self, round_name: str, name: str) -> None:
        project = self.project
        write = partial(confirm_and_write, self, lambda _: packets_again(project, round_name, name))
        text = f"In place of a lost packet of {name}. It starts from what has been merged."
        ask(self, "Write again", text, {"With images": lambda: write(True), "Without": lambda: write(False)})

    def _rename(self, name: str) -> None:
        purpose = "The reads stay theirs. Packets that are out keep the old name, and merge under the new."
        dialog = ReaderDialog(self, "Rename a reader", purpose, "New name", "Rename")
        dialog.want_a_name(start=name)
        dialog.ask(partial(self._change, managing.rename_reader, name))

    def set_aside(self, name: str) -> None:
        purpose = f"Set {name} aside, in every round? {managing.SETTING_ASIDE}"
        dialog = ReaderDialog(self, "Set a reader aside", purpose, "Reason, if you like", "Set aside")
        dialog.ask(partial(self._change, managing.set_aside, name))

    def _close(self, name: str) -> None:
        text = f"Close {name}? {managing.CLOSING} You can reopen it."
        close = partial(self._change, managing.close_round, name)
        ask(self, "Close a round", text, {"Close the round": close}, dismiss="Back")

    def _cancel(self, name: str) -> None:
        text = f"Cancel {name}? {managing.CANCELLING} You can reopen it."
        cancel = partial(self._change, managing.cancel_round, name)
        ask(self, "Cancel a round", text, {"Cancel the round": cancel}, dismiss="Back")

    def _change(self, change: Callable[..., str], *words: str) -> None:
        project = self.project

        def changed(_: str) -> None:
            self.votes_changed.emit()
            self.refresh()

        self.job_status.run("Saving the change", lambda _: change(project, *words), changed)


def _menu(choices: _Choices, text: str = "More") -> QToolButton:
    menu = QMenu()
    for name, chosen in choices.items():
        menu.addAction(name, chosen)
    button = menu_button(text, menu)
    menu.setParent(button, menu.windowFlags())
    return button


def _line(words: QWidget | QLayout, button: QWidget, margin: int = 0) -> QLayout:
    return row(words, button, grow=words, margin=margin, spacing=12)
