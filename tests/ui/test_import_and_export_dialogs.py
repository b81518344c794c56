import json
import shutil

import pytest
from plugin_packages import install_the_manuals_example
from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog
from small_projects import picture_records, write_picture, write_project
from window_driver import LEFT, PLAIN, pixels_of, wait_until

from medreview.ui.shell.destination_dialog import DestinationDialog
from medreview.ui.shell.export_dialog import ExportDialog
from medreview.ui.shell.import_dialog import ImportDialog


@pytest.fixture
def table(tmp_path):
    write_picture(tmp_path / "x.png", 77)
    path = tmp_path / "mine.csv"
    path.write_text(
        "id;picture;wording;answer\n007;x.png;Is it <b>big</b>?;None\n008;x.png;Is it small?;NA\n"
    )
    return path


def drop(app, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    place, copy = QPointF(300, 300), Qt.DropAction.CopyAction
    QApplication.sendEvent(app.window, QDragEnterEvent(place, copy, data, LEFT, PLAIN))
    QApplication.sendEvent(app.window, QDropEvent(place, copy, data, LEFT, PLAIN))


def import_dialog(app):
    wait_until(lambda: (dialog := app.window.findChild(ImportDialog)) and dialog.is_settled)
    return app.window.findChild(ImportDialog)


def shown(app, kind):
    wait_until(lambda: any(each.isVisible() for each in app.window.findChildren(kind)))
    return next(each for each in app.window.findChildren(kind) if each.isVisible())


def test_a_dropped_table_is_mapped_previewed_and_imported(open_window, table, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(table.with_name("new")), ""))
    app = open_window()
    drop(app, table)
    dialog = import_dialog(app)
    assert dialog.fields["answer"].currentText() == "answer"
    dialog.fields["question"].setCurrentText("wording")
    dialog.fields["images"].setCurrentText("picture")
    first = import_dialog(app).samples.item(0)
    assert first.text() == "007 · 1 image\nIs it <b>big</b>?\nAnswer: None"
    assert first.icon().pixmap(96).toImage().pixelColor(48, 48).red() == 77
    app.click(dialog.import_button)
    assert "2 added" in app.dismiss_message()
    app.settle()
    assert (app.sample_id, table.with_name("new.medreview").exists()) == ("007", True)


def test_the_preview_names_a_field_that_may_be_the_answer_until_it_is_chosen(open_window, table, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(table.with_name("new")), ""))
    table.write_text("picture,question,organ_label\nx.png,Which organ?,liver\n")
    app = open_window()
    drop(app, table)
    dialog = import_dialog(app)
    assert dialog.problem.text().endswith(
        "The unused field organ_label may hold the answer. If so, choose it."
    )
    dialog.fields["answer"].setCurrentText("organ_label")
    assert import_dialog(app).problem.text() == ""
    app.click(dialog.import_button)
    assert "the answer from organ_label; the images from picture" in app.dismiss_message()


def test_a_bad_record_stops_the_import_unless_it_is_skipped(open_window, tmp_path, monkeypatch):
    app = open_window(write_project(tmp_path, picture_records(tmp_path)))
    more = tmp_path / "more.jsonl"
    more.write_text('{"question": "Fine?"}\n{"question": ""}\n')
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(more)], ""))
    for skip, count in ((False, 4), (True, 5)):
        app.press("Ctrl+I")
        dialog = import_dialog(app)
        assert "line 2" in dialog.problem.text()
        dialog.skip_bad.setChecked(skip)
        app.click(dialog.import_button)
        app.click(shown(app, DestinationDialog).continue_button)
        assert "more.jsonl, line 2" in app.dismiss_message()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        assert len(app.review.queue) == count
    app.press("Right", "Right", "Right", "Right", "Y")  # A sample with no image can be judged.
    assert len(app.log()) == 1


def test_the_export_dialog_writes_the_chosen_format(open_window, tmp_path):
    records = picture_records(tmp_path)
    app = open_window(write_project(tmp_path, records))
    app.press("Y", "Ctrl+E")
    dialog = app.window.findChild(ExportDialog)
    dialog.format.setCurrentIndex(dialog.format.findData("source"))
    dialog.accept()
    assert "Left out 3: not reviewed" in app.dismiss_message()
    assert json.loads((tmp_path / "study-test-set" / "samples.jsonl").read_text()) == records[0]


def test_the_export_dialog_offers_a_plugins_format(open_window, tmp_path, monkeypatch):
    install_the_manuals_example(tmp_path, monkeypatch)
    app = open_window(write_project(tmp_path, picture_records(tmp_path)))
    app.press("Y", "Ctrl+E")
    dialog = app.window.findChild(ExportDialog)
    dialog.format.setCurrentText("prompts (a plug-in of mylab)")
    dialog.accept()
    assert "Exported 1" in app.dismiss_message()
    assert json.loads((tmp_path / "study-test-set" / "prompts.jsonl").read_text())["prompt"] == "Question 1?"


def test_moved_images_are_found_from_one_folder(open_window, tmp_path, monkeypatch):
    project = write_project(tmp_path, picture_records(tmp_path))
    (elsewhere := tmp_path / "drive" / "deep").mkdir(parents=True)
    for picture in list(tmp_path.glob("*.png")):
        shutil.move(picture, elsewhere)
    app = open_window(project)
    assert app.viewing.is_broken
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(elsewhere))
    app.window.services.actions["find"].trigger()
    assert "4 of the 4" in app.dismiss_message()
    app.settle()
    assert pixels_of(app.panes[0])[120, 700, 0] == 40
