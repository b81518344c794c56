from PySide6.QtWidgets import QLabel, QPushButton, QToolButton
from round_helpers import command, hand_out, judge, queue, study
from small_projects import picture_records, write_project
from test_rounds_in_the_window import answer_folder_dialogs, curate
from window_driver import wait_until

from medreview.ui.curate.reader_dialog import ReaderDialog


def says(step, text):
    wait_until(
        lambda: step.cards.isVisible() and any(text in x.text() for x in step.cards.findChildren(QLabel))
    )


def pick(step, menu, caption):
    """The round's own menu is the first, and its readers' follow."""
    buttons = sorted(
        step.cards.findChildren(QToolButton), key=lambda each: each.mapTo(step, each.rect().center()).y()
    )
    next(each for each in buttons[menu].menu().actions() if each.text() == caption).trigger()


def answer(app, text):
    (dialog,) = [each for each in app.window.findChildren(ReaderDialog) if each.isVisible()]
    dialog.line.setText(text)
    dialog.accept_button.click()


def test_a_misnamed_reader_and_a_careless_one(tmp_path, open_window, capsys, monkeypatch):
    path = study(tmp_path)
    packets = hand_out(path, ["Anm", "Ben"])
    for packet in packets:
        judge(packet)
    command(capsys, "merge", path, *packets)
    app = open_window(path)
    step = curate(app, "rounds")
    says(step, "Round 1, finished")
    pick(step, 1, "Rename…")
    answer(app, "Ann")
    says(step, "Ann")
    pick(step, 2, "Set aside…")
    answer(app, "Too fast")
    says(step, "Nobody is left to complete 12 samples")

    answer_folder_dialogs(monkeypatch, tmp_path / "later")
    for choice in ("Back", "Choose a folder…"):
        assert not (tmp_path / "later").exists()
        next(each for each in step.cards.findChildren(QPushButton) if each.text() == "Hand over 12…").click()
        answer(app, "Cy")
        assert "Cy: 12 to judge, about 6 minutes." in app.choose(choice)
    app.dismiss_message()
    assert len(queue(tmp_path / "later" / "Cy - Round 1 part 2.medreview")) == 12
    says(step, "12 handed over, set aside")
    pick(step, 0, "Close…")
    assert "A late return merges" in app.choose("Close the round")
    says(step, "Round 1, closed")


def test_a_round_that_went_out_as_one_file_is_handed_over_as_one(tmp_path, open_window, monkeypatch):
    path = write_project(tmp_path, picture_records(tmp_path))
    hand_out(path, ["Ann"], one_file=True)
    app = open_window(path)
    step = curate(app, "rounds")
    says(step, "Round 1, under way")
    answer_folder_dialogs(monkeypatch, tmp_path / "later")
    pick(step, 1, "Replace…")
    answer(app, "Cy")
    app.choose("Choose a folder…")
    app.dismiss_message()
    assert [each.name for each in (tmp_path / "later").iterdir()] == ["Cy - Round 1 part 2.medpacket"]
