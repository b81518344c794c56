"""Readers' questions, each with its sample and a box for the reply."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFrame, QLayout, QPlainTextEdit, QWidget

from medreview.domain.wording import quoted
from medreview.rounds.inbox import Inbox, Thread, inbox_of, reply, write_replies
from medreview.ui.curate.step import CurateStep
from medreview.ui.widgets import theme
from medreview.ui.widgets.basic import (
    STRETCH,
    column,
    frame,
    label,
    offer_to_open,
    push_button,
    row,
    tool_button,
)
from medreview.ui.widgets.file_dialogs import ask_folder
from medreview.ui.widgets.forms import card
from medreview.ui.widgets.open_project import OpenProject
from medreview.ui.widgets.services import Services

_AT_ONCE = 30


class InboxStep(CurateStep):
    title, icon_name = "Inbox", "chat-text"

    def __init__(self, services: Services, opened: OpenProject) -> None:
        super().__init__(services, opened)
        self._drafts: dict[str, str] = {}  # By the question's id. They outlast a look at the sample.
        self.status, self.cards = label(role="strong", wrap=True), QWidget()
        self.write_button = push_button("Write the replies’ files…", self._write, "primary")
        self.write_button.hide()
        self._column = column(row(self.status, self.write_button, grow=self.status), self.cards, spacing=16)
        self.lay_out(
            "Readers’ questions come in with the files that you merge. A verdict after your reply still "
            "counts as the reader’s own, so explain the task and leave the verdict to them.",
            self._column,
        )

    def refresh(self) -> None:
        project = self.project
        self.cards.setEnabled(False)  # They may be another project's.
        self.reading.start(lambda _: inbox_of(project), self._show, self.status.setText)

    def _show(self, inbox: Inbox, most: int = _AT_ONCE) -> None:
        at_rest = "Every question has its reply." if inbox.threads else "No reader has asked anything."
        self.status.setText(inbox.to_do or at_rest)
        self.write_button.setVisible(inbox.waiting < len(inbox.threads))
        cards: list[QWidget | QLayout] = [self._card(each) for each in inbox.threads[:most]]
        if len(inbox.threads) > most:
            cards.append(row(push_button("Show more", partial(self._show, inbox, most + _AT_ONCE)), STRETCH))
        old, self.cards = self.cards, QWidget()
        self.cards.setLayout(column(*cards, spacing=16))
        self._column.replaceWidget(old, self.cards)
        old.hide()
        old.deleteLater()
        self.cards.show()

    def _card(self, thread: Thread) -> QFrame:
        sample, its_id = thread.stored.sample, thread.question.id
        box = QPlainTextEdit(self._drafts.get(its_id, ""), placeholderText="Your reply", tabChangesFocus=True)
        box.setFixedHeight(theme.scaled(64))
        save = push_button("Save the reply", lambda: self._reply(thread, box.toPlainText()))
        save.setEnabled(bool(box.toPlainText().strip()))

        def typed() -> None:
            self._drafts[its_id] = box.toPlainText()
            save.setEnabled(bool(box.toPlainText().strip()))

        box.textChanged.connect(typed)
        form = QWidget()
        form.setLayout(column(box, row(save, STRETCH), spacing=8))
        lines: list[QWidget | QLayout] = [label(thread.question.text, wrap=True)]
        if thread.caution:
            lines.append(label(thread.caution, "warning", wrap=True))
        for each in thread.replies:
            said = column(label("You replied", "caption"), label(each.text, wrap=True), margin=8, spacing=2)
            lines.append(frame(said, role="inset"))
        if thread.replies and not box.toPlainText():
            form.hide()
            more = tool_button("Add to your reply", form.show, role="link")
            more.clicked.connect(more.hide)
            lines.append(row(more, STRETCH))
        title = f"Question of {thread.reader}"
        look = push_button(
            "Open the sample", partial(self.samples_chosen.emit, title, [thread.stored.number])
        )
        about = f"{thread.round} · {sample.id} · {sample.question} Answer: {quoted(sample.given_answer)}"
        return card(f"{thread.reader} asks", *lines, form, purpose=about, corner=look)

    def _reply(self, thread: Thread, text: str) -> None:
        project = self.project

        def saved(_: None) -> None:
            self._drafts.pop(thread.question.id, None)
            self.refresh()

        self.job_status.run("Saving the reply", lambda _: reply(project, thread.number, text), saved)

    def _write(self) -> None:
        project, folder = self.project, ask_folder(self, "Write the replies into", self.opened.folder)
        if folder is None:
            return

        def written(files: list[Path]) -> None:
            names = "\n".join(each.name for each in files)
            text = (
                f"Send each reader their file. They open it in MedReview, as they did the packet.\n\n{names}"
            )
            offer_to_open(self, "Replies", text, "Open the folder", folder)
            self.refresh()

        self.job_status.run("Writing the replies", lambda _: write_replies(project, folder), written)
