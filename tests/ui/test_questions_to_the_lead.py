"""One file goes out, a question comes back, and its reply reaches the reader, all in the window."""

from PySide6.QtWidgets import QFileDialog, QPlainTextEdit, QPushButton
from round_helpers import NO, YES, hand_out, judge, queue
from small_projects import picture_records, write_project
from test_rounds_in_the_window import answer_folder_dialogs, curate
from window_driver import wait_until

from medreview.domain.round import FirstAnswer
from medreview.rounds.managing import rename_reader
from medreview.rounds.merging import merge_packets
from medreview.rounds.packets.reading import give_first_answer
from medreview.store.project import Project
from medreview.ui.shell.question_dialog import QuestionDialog
from medreview.ui.widgets import theme


def button(within, text):
    def found():
        return [each for each in within.findChildren(QPushButton) if each.text() == text and each.isVisible()]

    wait_until(lambda: found() and found()[0].isEnabled())
    return found()[0]


def test_a_question_and_its_reply(open_window, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda _, title, suggestion, kinds: (suggestion, ""))
    project = write_project(tmp_path, picture_records(tmp_path))
    hand_out(project, "A", one_file=True)
    app = open_window(tmp_path / "packets" / "A.medpacket", reader=None)
    app.dismiss_message()
    app.settle()
    asked_on = app.sample_id
    app.press("?", settle=False)
    dialog = app.window.findChild(QuestionDialog)
    dialog.text.setPlainText("Whose <b>left</b>?")
    app.click(dialog.save_button)
    wait_until(app.panel.messages.isVisible)
    app.click(app.panel.messages.send_button)
    assert str(tmp_path / "packets" / "A.medreturn") in app.dismiss_message()
    app.press("Y")
    assert not app.panel.messages.isVisible()

    app.window.commands.reader_name = "Lead"
    app.window.commands.open(project)
    app.settle()
    app.window.commands.take_files([tmp_path / "packets" / "A.medreturn"])
    assert "New questions in the inbox: 1" in app.dismiss_message()
    app.click(button(curate(app, "overview"), "Open"))
    inbox = app.window.commands.pages.curate.inbox
    button(inbox, "Open the sample")
    inbox.cards.findChild(QPlainTextEdit).setPlainText("The patient’s.")
    app.click(button(inbox, "Save the reply"))
    answer_folder_dialogs(monkeypatch, tmp_path / "back")
    app.click(button(inbox, "Write the replies’ files…"))
    app.dismiss_message()

    app.window.commands.open(next((tmp_path / "back").iterdir()))
    app.settle()
    assert app.sample_id == asked_on
    assert [each.text.text() for each in app.panel.messages.rows.shown] == [
        "Whose <b>left</b>?",
        "The patient’s.",
    ]
    app.press("N", "Return")
    assert [each.verdict for each in app.review.work.project.decisions.log()] == [YES, NO]


def test_adjudication_shows_first_answers_and_each_readers_own_colour(open_window, tmp_path):
    project = write_project(tmp_path, picture_records(tmp_path))
    packets = hand_out(project, answer_first=True, reads_per_sample=2)
    for packet, verdict in zip(packets, (YES, NO, "uncertain"), strict=True):
        with Project.open(packet) as own:
            for each in queue(packet):
                answer = FirstAnswer(each.uid, own.packet.reader_id, f"<{packet.stem}>", ((0, (1, 1, 9, 9)),))
                give_first_answer(own, answer)
        judge(packet, verdict)
    with Project.open(project) as lead:
        merge_packets(lead, packets)
        rename_reader(lead, "A", "Z")
    app = open_window(project, reader="Lead")
    app.click(button(curate(app, "adjudication"), "Adjudicate 4"))
    app.settle()
    for _ in range(4):
        rows = app.panel.reads.rows.shown
        for row, (box, colour) in zip(rows, app.viewing.readers_regions, strict=True):
            name = box.label.removesuffix(", first answer")
            assert colour == "ZBC".index(name)
            assert f"color:{theme.READERS[colour]}'>{name}<" in row.heading.text()
            assert f"Answered first: <b>&lt;{'ABC'[colour]}&gt;" in row.changes.text()
        assert len(rows) == 2
        app.press("Right")
