import pytest
from PySide6.QtWidgets import QApplication
from small_projects import picture_records, write_project
from window_driver import wait_until

from medreview.ui.shell.command_search import CommandSearch
from medreview.ui.widgets.action_table import SPECS


@pytest.fixture
def app(open_window, tmp_path):
    return open_window(write_project(tmp_path, picture_records(tmp_path)))


def dialog_after(app, key):
    app.press(key, settle=False)
    wait_until(QApplication.activeModalWidget)
    dialog = QApplication.activeModalWidget()
    dialog.activateWindow()
    wait_until(dialog.isActiveWindow)
    return dialog


def close(app):
    app.press("Esc", settle=False)
    app.window.activateWindow()
    wait_until(app.window.isActiveWindow)


def listed(search):
    items = map(search.found.topLevelItem, range(search.found.topLevelItemCount()))
    return [(item.text(0).removesuffix("  ✓"), item.text(2)) for item in items]


def test_a_command_is_found_by_its_words_shows_its_key_and_runs(app):
    search = dialog_after(app, "Ctrl+K")
    app.type("consis")
    assert listed(search)[0] == ("Consistent", "Y")
    app.press("Down", "Up", "Return")
    wait_until(app.log)
    assert [decision.verdict for decision in app.log()] == ["consistent"]


def test_typing_and_a_stray_enter_give_no_verdict(app):
    search = dialog_after(app, "Ctrl+K")
    app.press("Return")
    app.type("yyy")
    app.press("Return")
    assert search.isVisible() and listed(search) == []
    close(app)
    assert app.log() == []


def test_every_command_that_can_be_run_comes_first_under_its_own_name(app):
    search, actions = dialog_after(app, "Ctrl+K"), app.window.services.actions
    for spec in SPECS.values():
        if actions[spec.id].isEnabled() and spec.id not in ("commands", "menu"):
            search.words.setText(spec.text)
            assert listed(search)[0] == (spec.text, actions.key(spec.id))
    close(app)


def test_only_options_and_reads_that_exist_are_offered(app):
    names = {name for name, _ in listed(dialog_after(app, "Ctrl+K"))}
    close(app)
    assert "Option C is right" in names
    assert not names & {"Option D is right", "Hide readers’ names"}


def test_the_curate_page_offers_nothing_that_needs_a_sample(app):
    app.press("Ctrl+2", settle=False)
    names = {name for name, _ in listed(dialog_after(app, "Ctrl+K"))}
    close(app)
    assert "Export the test set…" in names
    assert not names & {"Consistent", "Ruler", "Edit the answer", "Finish the packet…"}


def test_the_sheet_has_a_dozen_keys_of_the_page_in_view_and_leads_to_the_search(app):
    keys = dialog_after(app, "F1").keys
    assert len(keys) == 12 and keys["Contradictory"] == ["N"]
    close(app)
    app.press("Ctrl+2", settle=False)
    keys = dialog_after(app, "F1").keys
    assert "Contradictory" not in keys and keys["Review page"] == ["Ctrl+1"]
    app.press("Return", settle=False)
    wait_until(lambda: isinstance(QApplication.activeModalWidget(), CommandSearch))
    QApplication.activeModalWidget().reject()
