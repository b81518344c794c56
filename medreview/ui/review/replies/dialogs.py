"""What a mark needs beyond a key. Each is tied to the reply that it was opened on."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QInputDialog, QMenu, QPlainTextEdit, QWidget

from medreview.domain.run import AnswerKind, Reading
from medreview.scoring.inspection import ReplyInspection, ShownReply, possible_readings
from medreview.ui.widgets.basic import column, plain_caption, tell

Mark = Callable[..., Any]  # Takes the answer, and the fields of its mark that change.


def offer_readings(button: QWidget, look: ReplyInspection, answer: ShownReply, mark: Mark) -> None:
    """Each line's first letter chooses it."""

    def typed(text: str) -> None:
        if look.would_score(answer, reading=text).parsed.reading is Reading.PARSED:
            mark(answer, reading=text)
        else:
            tell(button, "Not changed", f"“{text}” cannot be read as an answer to this question.")

    menu = QMenu(button)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    readings: dict[str | None, str] = {
        reading: f"&{plain_caption(caption)}" for reading, caption in possible_readings(answer.item).items()
    }
    if not readings:
        how = ", as boxes in this model’s own frame" * (answer.item.kind is AnswerKind.BOXES)
        ask = partial(_ask, button, f"What the reply says{how}:", answer.mark.reading or "", typed)
        menu.addAction("&Type what it says…").triggered.connect(lambda: ask())
    for reading, caption in (
        readings | {"": "&0  It gives no answer", None: "&=  MedReview’s own reading"}
    ).items():
        action = menu.addAction(caption)
        action.setCheckable(True)
        action.setChecked(reading == answer.mark.reading)
        action.triggered.connect(lambda _=False, reading=reading: mark(answer, reading=reading))
    menu.popup(button.mapToGlobal(button.rect().bottomLeft()))


def ask_note(parent: QWidget, answer: ShownReply, mark: Mark) -> None:
    _ask(parent, "Your note on this reply:", answer.mark.note, lambda note: mark(answer, note=note))


def show_whole(parent: QWidget, answer: ShownReply) -> None:
    if (reply := answer.result.reply) is None:
        return
    steps = [json.dumps(step, ensure_ascii=False, indent=2) for step in reply.trajectory]
    text = QPlainTextEdit(readOnly=True)
    text.setPlainText(
        "\n\n".join(
            filter(None, [str(reply.details.get("thinking") or ""), *steps, reply.text, reply.failure])
        )
    )
    dialog = QDialog(parent.window())
    dialog.setWindowTitle(f"{answer.run.name} on {answer.item.sample.id}")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(column(text, margin=8))
    dialog.resize(680, 520)
    dialog.open()


def _ask(parent: QWidget, question: str, text: str, done: Callable[[str], object]) -> None:
    dialog = QInputDialog(parent.window())
    dialog.setWindowTitle("Reply")
    dialog.setLabelText(question)
    dialog.setTextValue(text)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.textValueSelected.connect(lambda typed: done(typed.strip()))
    dialog.resize(460, dialog.sizeHint().height())
    dialog.open()
