"""The left column: cases, their thumbnails, search and filters."""

import pytest
from small_projects import picture_records, write_project
from window_driver import pixels_of, wait_until


@pytest.fixture
def app(tmp_path, open_window):
    records = picture_records(tmp_path)
    records[1]["images"] = records[0]["images"]
    return open_window(write_project(tmp_path, records))


def middle_of_row(panel, case):
    return 30, panel.list.rowViewportPosition(case) + panel.list.rowHeight(case) // 2


def test_each_case_shows_its_own_picture_and_opens_by_click_and_key(app):
    panel = app.page.queue_panel

    def greys():
        pixels = pixels_of(panel.list.viewport())
        return [pixels[middle_of_row(panel, case)[::-1]].tolist() for case in range(3)]

    wait_until(lambda: greys() == [[40] * 3, [120] * 3, [160] * 3])
    app.press("Y", "Ctrl+PgDown")
    assert app.sample_id == "s3"
    app.press("Ctrl+F")
    app.click(panel.list.viewport(), middle_of_row(panel, 0))
    app.settle()
    assert app.sample_id == "s2"
    app.press("Y")
    assert (panel.search.text(), panel.progress_text.text()) == ("", "1 of 3 cases done")


def test_a_filter_shows_as_a_chip_even_with_the_cases_hidden_and_leaves_y_a_verdict(app):
    panel = app.page.queue_panel
    app.press("Ctrl+F")
    app.type("question")
    app.click(panel.filter_button)
    box = panel.choices.boxes["task"]
    box.activated.emit(box.findText("even"))
    app.settle()
    app.press("Y")
    assert (panel.search.text(), len(app.log()), panel.choices.isVisible()) == ("question", 1, False)
    assert [chip.text() for chip in panel.chips.chips if chip.isVisible()] == ["Task: even"]
    app.press("Ctrl+B")
    assert [chip.text() for chip in app.page.chips.chips if chip.isVisible()] == ["“question”", "Task: even"]
    app.click(app.page.chips.chips[1])
    assert (len(app.review.queue), len(app.page.chips.chips)) == (4, 1)


def test_the_images_take_more_than_half_of_a_laptops_width(app):
    assert app.page.queue_panel.width() == 184
    assert app.viewer.width() >= 0.55 * app.window.width()
